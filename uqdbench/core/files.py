"""Naming a file safely, and writing it whole or not at all."""

import hashlib
import io
import os
import re
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A buffer that takes the place of `path` once it is complete and on disk.

    A file that holds the same bytes already is left alone.
    """
    buffer = io.BytesIO()
    yield buffer
    content = buffer.getvalue()
    if path.is_file() and path.read_bytes() == content:
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid.uuid4().hex}.part")
    try:
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error
    finally:
        draft.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with replacing(path) as file:
        file.write(text.encode())


def file_stem(text: str) -> str:
    """Safe in a file's name. Different texts may give the same."""
    return re.sub(r"[^A-Za-z0-9=-]+", "_", text).strip("_")[:80]


def unique_stem(text: str) -> str:
    """`file_stem`, with a digest where that alone has lost something."""
    stem = file_stem(text)
    return stem if stem == text else f"{stem}-{hashlib.sha256(text.encode()).hexdigest()[:8]}"
