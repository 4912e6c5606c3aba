"""The papers behind a task or an algorithm.

Code names them in a docstring, in a line that starts with "BibTeX:" and lists their keys. So a
reference is no part of a task's definition, and never puts a published row out of date.
"""

import dataclasses
import logging
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from bibtexparser.entrypoint import parse_string

from uqdbench.core.errors import InputError, unknown_name
from uqdbench.core.folders import PACKAGE

FILE = "references.bib"

logging.getLogger("bibtexparser").addHandler(logging.NullHandler())  # `entries` raises instead.

# The keys go on in the next line after a comma.
_KEYS = re.compile(r"^[ \t]*BibTeX:[ \t]+([^\s,]+(?:,\s*[^\s,]+)*),?[ \t]*$", re.MULTILINE)


def references(*cited: Any) -> dict[str, str]:
    """The BibTeX entries, by key, that some algorithms' classes or tasks' environments name.

    A key is looked up in the `references.bib` beside the file that names it, and then in ours.
    """
    found: dict[str, str] = {}
    ours = entries(PACKAGE / FILE)
    for part in (part for each in cited for part in _parts(each)):
        module = sys.modules.get(getattr(part, "__module__", ""))
        if keys := _keys(part) + _keys(module):
            beside = Path(getattr(module, "__file__", FILE)).with_name(FILE)
            known = ours | (entries(beside) if beside.is_file() else {})
            for key in keys:
                if key not in known:
                    raise unknown_name(f"BibTeX key in {part.__name__}:", key, known)
                found.setdefault(key, known[key])
    return found


def entries(path: Path) -> dict[str, str]:
    """The entries of a BibTeX file by key, as they are written there."""
    try:
        library = parse_string(path.read_text("utf-8-sig"))
    except UnicodeDecodeError:
        raise InputError(f"{path} must be encoded as UTF-8.") from None
    if library.failed_blocks:
        line = (library.failed_blocks[0].start_line or 0) + 1
        raise InputError(f"The entry in line {line} of {path} is malformed, or repeats a key.")
    return {entry.key: str(entry.raw) for entry in library.entries}


def without_keys(docstring: str) -> str:
    return re.sub(r"\n{3,}", "\n\n", _KEYS.sub("", docstring)).strip()


def _keys(documented: Any) -> list[str]:
    return re.findall(r"[^\s,]+", ",".join(_KEYS.findall(documented.__doc__ or "")))


def _parts(value: Any) -> Iterator[Any]:
    """A class or a function, or an object's class and the functions that it holds as fields."""
    if hasattr(value, "__name__"):
        yield value
        return
    yield type(value)
    for field in dataclasses.fields(value) if dataclasses.is_dataclass(value) else ():
        if callable(held := getattr(value, field.name)):
            yield from _parts(held)
