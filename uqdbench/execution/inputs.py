"""The user's files that a worker reads, such as a configuration or a module imported late."""

import functools
import hashlib
import importlib.util
import json
import os
import stat
import sys
import sysconfig
import tempfile
import time
from collections.abc import Collection
from pathlib import Path
from typing import Any

from uqdbench.core.user_files import is_users

#: Files that travel with a run are unpacked into temporary folders whose names start so.
UNPACKED = os.path.join(os.path.realpath(tempfile.gettempdir()), "uqdbench-unpacked-")  # noqa: PTH118

_CACHES = (
    Path("~/.cache").expanduser(),
    *map(os.environ.get, ("XDG_CACHE_HOME", "NUMBA_CACHE_DIR")),
)
_NOT_INPUT = (
    # Imports look for a zipped standard library beside the usual one.
    str(Path(sysconfig.get_path("stdlib")).resolve().with_name("python")),
    *("/proc/", "/sys/", "/dev/", "/etc/", "/run/", "/usr/share/", "/usr/lib/", UNPACKED),
    *(f"{os.path.realpath(folder)}{os.sep}" for folder in _CACHES if folder),
)

_read: dict[str, str] = {}  # An empty digest stands for a file that was looked for in vain.
_rewritten: set[str] = set()
_digesting: set[str] = set()
_job_began = 0


def watch() -> None:
    """From now on, note each file that Python opens in this process."""
    sys.addaudithook(_note)


def begin_job() -> None:
    """Files that change from now on are the job's output, and not its input."""
    global _job_began
    _job_began = time.time_ns()


def _note(event: str, arguments: tuple[Any, ...]) -> None:
    if event != "open" or not isinstance(arguments[0], str | bytes | os.PathLike):
        return
    path = os.path.realpath(os.fsdecode(arguments[0]))
    if "__pycache__" in path and path.endswith(".pyc"):
        path = _source_of(path)
    if arguments[2] & (os.O_WRONLY | os.O_RDWR):
        _rewritten.update({path}.intersection(_read))
    elif path not in _digesting and _could_be_input(path):
        _digesting.add(path)
        try:
            _read[path] = _file_digest(Path(path))
        finally:
            _digesting.discard(path)


def _source_of(bytecode: str) -> str:
    try:
        return importlib.util.source_from_cache(bytecode)
    except ValueError:
        return bytecode


def _could_be_input(path: str) -> bool:
    if path.startswith(_NOT_INPUT) or "__pycache__" in path:
        return False
    try:
        status = Path(path).stat()
    except OSError:
        return is_users(path)
    return stat.S_ISREG(status.st_mode) and status.st_ctime_ns < _job_began and is_users(path)


def _file_digest(path: Path) -> str:
    """Empty if it is no file that can be read."""
    try:
        return _digest_at(path, path.stat().st_ctime_ns) if path.is_file() else ""
    except OSError:
        return ""


@functools.lru_cache(maxsize=1024)  # A simulator may open its model in every episode.
def _digest_at(path: Path, changed: int) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:16]


def files_read(travelling: Collection[Path]) -> str:
    """As JSON: the digest of each, by its path from the working folder. Empty if there is none."""
    skipped = _rewritten | set(map(str, travelling))
    found = {os.path.relpath(path): each for path, each in _read.items() if path not in skipped}
    return json.dumps(found, sort_keys=True) if found else ""


def still_hold(inputs: str) -> bool | None:
    """Whether those files are as they were. None if one cannot be seen from here."""
    pairs = [(_file_digest(Path(path)), then) for path, then in json.loads(inputs or "{}").items()]
    if any(now and now != then for now, then in pairs):
        return False
    return all(now == then for now, then in pairs) or None
