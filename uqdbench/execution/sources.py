"""An algorithm in a form that another process, or another machine, can load."""

import ast
import functools
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from uqdbench.core.user_files import MODULE_PREFIX
from uqdbench.execution.inputs import UNPACKED
from uqdbench.search.discovery import algorithms, resolve


@dataclass(frozen=True)
class Source:
    #: A registered name, a class, or the name of a class in the first of `files`.
    algorithm: str | type
    #: How to name it on the command line.
    reference: str
    #: For a user's file: it and the files beside it that it imports, as they were at the start.
    files: tuple[tuple[Path, bytes], ...] = ()

    @classmethod
    def of(cls, algorithm: str | type) -> Source:
        if isinstance(algorithm, str) and algorithm in algorithms:
            return cls(algorithm, algorithm)
        resolved = resolve(algorithm)
        if not resolved.__module__.startswith(MODULE_PREFIX):
            return cls(resolved, f"{resolved.__module__}:{resolved.__qualname__}")
        defining = Path(str(sys.modules[resolved.__module__].__file__))
        reference = f"./{defining.name}:{resolved.__qualname__}"
        if not isinstance(algorithm, str) or "." in resolved.__module__:
            return cls(resolved, reference)
        name = "" if algorithm.endswith(".py") else algorithm.rpartition(":")[2]
        return cls(name or resolved.__name__, reference, tuple(_with_imports(defining).items()))

    @property
    def code(self) -> object:
        """What to digest, which is all that travels."""
        return self.algorithm, [text for _, text in self.files]

    def load(self) -> str | type:
        if not self.files:
            return self.algorithm
        main = self.files[0][0]
        if not all(file.is_file() and file.read_bytes() == text for file, text in self.files):
            # This is another machine, or a file has been edited since the runs began.
            main = Path(_unpacked(self.files).name) / main.name
        return resolve(f"{main}:{self.algorithm}")


def _with_imports(main: Path) -> dict[Path, bytes]:
    found: dict[Path, bytes] = {}
    waiting = [main]
    while waiting:
        file = waiting.pop()
        if file not in found and file.is_file() and file.is_relative_to(main.parent):
            found[file] = file.read_bytes()
            waiting += _importable(found[file], file, main.parent)
    return found


def _importable(text: bytes, file: Path, root: Path) -> Iterator[Path]:
    """Each file that the import statements in a text could mean."""
    for node in ast.walk(ast.parse(text)):
        if isinstance(node, ast.Import | ast.ImportFrom):
            level, module = getattr(node, "level", 0), getattr(node, "module", None) or ""
            for alias in node.names:
                place = file.parents[level - 1] if level else root
                for part in f"{module}.{alias.name}".strip(".").split("."):
                    place /= part
                    yield from (Path(f"{place}.py"), place / "__init__.py")


@functools.cache  # Which also keeps the folder for as long as the process lives.
def _unpacked(files: tuple[tuple[Path, bytes], ...]) -> tempfile.TemporaryDirectory[str]:
    folder = tempfile.TemporaryDirectory(prefix=Path(UNPACKED).name)
    for file, text in files:
        copy = folder.name / file.relative_to(files[0][0].parent)
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_bytes(text)
    return folder
