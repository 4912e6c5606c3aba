"""The source files behind an algorithm or a task: to notice a change, and to send them on."""

import ast
import functools
import hashlib
import inspect
import sys
import sysconfig
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cloudpickle

from uqdbench.core.folders import PACKAGE, shipped
from uqdbench.core.user_files import MODULE_PREFIX
from uqdbench.search.discovery import algorithms, resolve

_STANDARD_LIBRARY = Path(sysconfig.get_path("stdlib")).resolve()


def digest_of(definition: Any) -> str:
    """Changes with the file of a class or function, those of its bases, and their local imports."""
    digest = hashlib.sha256(getattr(definition, "__qualname__", "").encode())
    if isinstance(definition, functools.partial):
        definition = definition.func
    owner = definition if hasattr(definition, "__qualname__") else type(definition)
    if _file_of(owner) is None:
        # Typed in, say into a notebook. Its pickle may differ needlessly, but never fails to.
        digest.update(cloudpickle.dumps(definition))
    # Line ends are levelled, since git may change them on checkout.
    for text in sorted(file.read_bytes().replace(b"\r\n", b"\n") for file in _files_of(owner)):
        digest.update(text)
    return digest.hexdigest()


def _file_of(definition: Any) -> Path | None:
    name = getattr(sys.modules.get(definition.__module__), "__file__", None)
    return Path(name).resolve() if name and Path(name).is_file() else None


def _is_library(file: Path) -> bool:
    """Whether the file belongs to Python or to uqdbench's core."""
    if file.is_relative_to(PACKAGE):
        return not file.is_relative_to(shipped("baselines"))
    return file.is_relative_to(_STANDARD_LIBRARY) and not _is_installed(file)


def _is_installed(file: Path) -> bool:
    return not {"site-packages", "dist-packages"}.isdisjoint(file.parts)


def _files_of(definition: Any) -> set[Path]:
    found: set[Path] = set()
    for part in inspect.getmro(definition) if isinstance(definition, type) else [definition]:
        file = _file_of(part)
        if file is None or _is_library(file):
            continue
        depth = part.__module__.count(".") + (file.name == "__init__.py")
        root = file.parents[min(depth, len(file.parents) - 1)]
        waiting = [file]
        while waiting:
            if (file := waiting.pop()) not in found and not _is_library(file):
                found.add(file)
                waiting += _imported_by(file, root) if file.suffix == ".py" else []
    return found


def _imported_by(file: Path, root: Path) -> Iterator[Path]:
    """The baselines, and the files of the same project, that this file imports."""
    for node in ast.walk(ast.parse(file.read_bytes())):
        if isinstance(node, ast.Import):
            start, names = root, [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            start, module = file.parents[node.level - 1] if node.level else root, node.module or ""
            names = [module, *(f"{module}.{alias.name}".lstrip(".") for alias in node.names)]
        else:
            continue
        for name in names:
            top = name.split(".")[0]
            if name.startswith("uqdbench.baselines."):
                places = [shipped("baselines") / name.split(".")[2]]
            elif _is_installed(start) and not file.is_relative_to(start / top):
                continue
            else:
                places = [each.joinpath(*name.split(".")) for each in (start, *_own_folders(file))]
            for place in places:
                yield from (p for p in (Path(f"{place}.py"), place / "__init__.py") if p.is_file())


def _own_folders(file: Path) -> list[Path]:
    """Where a user's file may import more of their code from, such as the working folder."""
    if _is_installed(file) or file.is_relative_to(shipped("baselines")):
        return []
    folders = [Path(each).resolve() for each in sys.path]
    return [each for each in folders if not _is_installed(each) and not _is_library(each)]


def send_by_value(definition: Any) -> None:
    """Have a user's class or function pickled whole, since a worker may not find its module."""
    module = getattr(definition, "__module__", "__main__")
    if module == "__main__" or module.startswith("uqdbench.") or module not in sys.modules:
        return
    file = _file_of(definition)
    if file and not _is_installed(file) and not _is_library(file):
        cloudpickle.register_pickle_by_value(sys.modules[module])


@dataclass(frozen=True)
class Source:
    """An algorithm in a form that another process, or another machine, can load."""

    algorithm: str | type
    #: How to name it on the command line.
    reference: str
    digest: str
    #: For a user's file: it and its local imports, as they were when the digest was taken.
    files: tuple[tuple[Path, bytes], ...] = ()

    @classmethod
    def of(cls, algorithm: str | type) -> "Source":
        resolved = resolve(algorithm)
        digest = digest_of(resolved)
        if isinstance(algorithm, str) and algorithm in algorithms:
            return cls(algorithm, algorithm, digest)
        main = _file_of(resolved) if resolved.__module__.startswith(MODULE_PREFIX) else None
        reference = f"./{main.name}" if main else resolved.__module__
        reference += f":{resolved.__qualname__}"
        if main and isinstance(algorithm, str):
            beside = [f for f in _files_of(resolved) - {main} if f.is_relative_to(main.parent)]
            files = tuple((file, file.read_bytes()) for file in (main, *beside))
            return cls(resolved.__name__, reference, digest, files)
        send_by_value(resolved)
        return cls(resolved, reference, digest)

    def load(self) -> str | type:
        if not self.files:
            return self.algorithm
        main = self.files[0][0]
        if not all(file.is_file() and file.read_bytes() == text for file, text in self.files):
            # This is another machine, or the file has been edited since the runs began.
            main = Path(_unpacked(self.files).name) / main.name
        return resolve(f"{main}:{self.algorithm}")


@functools.cache  # Which also keeps the folder for as long as the process lives.
def _unpacked(files: tuple[tuple[Path, bytes], ...]) -> tempfile.TemporaryDirectory[str]:
    folder = tempfile.TemporaryDirectory(prefix="uqdbench-")
    for file, text in files:
        copy = folder.name / file.relative_to(files[0][0].parent)
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_bytes(text)
    return folder
