"""What is kept of one run, and its file. docs/results.md describes the format."""

import hashlib
import json
import re
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from uqdbench.core.checks import Floats
from uqdbench.core.errors import InputError
from uqdbench.core.files import replacing
from uqdbench.evaluation.correction import Archive, Archives, corrected_archive
from uqdbench.evaluation.scores import Scores
from uqdbench.tasks.environment import Expectation
from uqdbench.tasks.task import Task

FORMAT = 1

# Curves need neither every score nor every digit, and there are many rows of them.
CURVES = ("illusory_qd_score", "corrected_qd_score", "corrected_coverage", "reproducibility_score")

_BELIEVED = ("solutions", "fitness", "descriptors")
_EXPECTED = ("expected_fitness", "expected_descriptors", "variance")


class RunKey(NamedTuple):
    """Two runs with one key are the same run."""

    task: str
    algorithm: str
    seed: int
    fingerprint: str

    @property
    def file_name(self) -> str:
        unique = hashlib.sha256(repr(tuple(self)).encode()).hexdigest()[:12]
        return f"{file_stem(self.task)}--{file_stem(self.algorithm)}--{self.seed}--{unique}.npz"


def file_stem(text: str) -> str:
    return re.sub(r"[^A-Za-z0-9=-]+", "_", text).strip("_")[:80]


@dataclass(frozen=True)
class Record:
    """A row of runs.csv, the scores at each checkpoint, and perhaps the elites."""

    row: dict[str, Any]
    history: list[dict[str, Any]]
    arrays: Mapping[str, Floats] = field(default_factory=dict)
    #: A digest of the algorithm's source alone, which is the same on every task.
    code: str = ""

    @property
    def key(self) -> RunKey:
        return RunKey(*(self.row[name] for name in RunKey._fields))

    @property
    def intact(self) -> bool:
        return bool(self.row.get("checksum") == checksum(self.row, self.history))

    def archives(self, task: Task) -> Archives:
        """The run's archives, without evaluating anything again."""
        believed = [self.arrays[name] for name in _BELIEVED]
        truth = Expectation(*(self.arrays[name] for name in _EXPECTED))
        illusory = Archive(task.spec.grid.index(believed[2]), *believed)
        corrected = corrected_archive(task.spec.grid, task.clipped(believed[0]), truth)
        return Archives(task, illusory, corrected, truth, self.row["correction"])

    def save(self, path: Path) -> None:
        text = json.dumps({"row": self.row, "history": self.history, "code": self.code})
        contents: dict[str, Any] = {"run": np.bytes_(text), **self.arrays}
        with replacing(path) as file:
            np.savez(file, **contents)


def curve_point(evaluations: int, scores: Scores) -> dict[str, Any]:
    rounded = {name: float(f"{getattr(scores, name):.6g}") for name in CURVES}
    return {"evaluations": evaluations, **rounded}


def saved_arrays(archives: Archives) -> dict[str, Floats]:
    believed = {name: getattr(archives.illusory, name) for name in _BELIEVED}
    return believed | dict(zip(_EXPECTED, archives.truth, strict=True))


def load_record(path: Path, *, arrays: bool = False) -> Record | None:
    """The run in a file, or None if the file is damaged and the run must be made again."""
    try:
        with path.open("rb") as file, np.load(file, allow_pickle=False) as saved:
            content = json.loads(saved["run"].item())
            names = set(saved.files) - {"run"} if arrays else ()
            loaded = {name: saved[name] for name in names}
            record = Record(content["row"], content["history"], loaded, content["code"])
    except (ValueError, KeyError, EOFError, zipfile.BadZipFile):
        return None
    require_known_format(record.row.get("format"), path)
    return record if record.intact else None


def require_known_format(found: Any, path: Path) -> None:
    if found != FORMAT:
        raise InputError(
            f"{path} has format {found}, but this uqdbench reads format {FORMAT}. Upgrade uqdbench."
        )


def checksum(row: Mapping[str, Any], history: list[dict[str, Any]]) -> str:
    """Shows an edit to a run at once. It is no proof against forgery: replaying the run is."""
    filled = {
        name: value if isinstance(value, str) else float(value)
        for name, value in row.items()
        if name != "checksum" and value is not None and value == value
    }
    curve = [[float(point[name]) for name in ("evaluations", *CURVES)] for point in history]
    text = json.dumps([filled, curve], sort_keys=True)
    return "c" + hashlib.sha256(text.encode()).hexdigest()[:11]
