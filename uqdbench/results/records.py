"""What is kept of one run. docs/results.md describes the format."""

import functools
import hashlib
import json
import math
import platform
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from uqdbench.core.checks import Floats
from uqdbench.core.errors import InputError
from uqdbench.core.settings import Settings
from uqdbench.core.version import VERSION
from uqdbench.evaluation.correction import Archive, Archives, corrected_archive
from uqdbench.evaluation.runner import Result
from uqdbench.execution.digests import versions
from uqdbench.execution.inputs import files_read
from uqdbench.execution.jobs import Job, Plan
from uqdbench.tasks.environment import Expectation
from uqdbench.tasks.task import Task

FORMAT = 2

#: Curves need neither every score nor every digit, and there are many rows of them. New ones go
#: last, so that the checksums of earlier formats hold.
CURVES = (
    *("illusory_qd_score", "corrected_qd_score", "corrected_coverage", "reproducibility_score"),
    *("lookup_score", "lookup_gap"),
)

#: The cells of a row that say what the run is, and not how it went.
PROVENANCE = (
    *("instance", "headline", "cells", "suite", "tunes", "budget", "source", "settings"),
    *(
        "fingerprint",
        "task_digest",
        "library",
        "inputs",
        "version",
        "platform",
        "format",
        "checksum",
    ),
)

_BELIEVED = ("solutions", "fitness", "descriptors")
_EXPECTED = ("expected_fitness", "expected_descriptors", "variance")


class RunKey(NamedTuple):
    """Two rows with one key are of the same run."""

    task: str
    algorithm: str
    seed: int
    fingerprint: str

    @classmethod
    def of(cls, job: Job) -> RunKey:
        return cls(job.plan.task.id, job.plan.label, job.seed, job.plan.fingerprint)

    def __str__(self) -> str:
        return f"{self.algorithm} on {self.task}, seed {self.seed}"


@dataclass(frozen=True)
class Record:
    """A row of runs.csv without its empty cells, the curve, and perhaps the elites."""

    row: dict[str, Any]
    history: list[dict[str, Any]]
    arrays: Mapping[str, Floats] = field(default_factory=dict)

    def __post_init__(self) -> None:
        object.__setattr__(self, "row", _filled(self.row))
        object.__setattr__(self, "history", [_filled(point) for point in self.history])

    @property
    def key(self) -> RunKey:
        return RunKey(*(self.row[name] for name in RunKey._fields))

    @property
    def intact(self) -> bool:
        return bool(self.row.get("checksum") == _checksum(self.row, self.history))

    def stamped(self, **changes: Any) -> Record:
        """With these cells changed or, by None, emptied, and a checksum to match."""
        row = _filled(self.row | changes)
        row.pop("checksum", None)
        return replace(self, row=row | {"checksum": _checksum(row, self.history)})

    def standing_for(self, plan: Plan) -> Record:
        """The same run under the plan's suite, label and identity."""
        names = {"suite": plan.suite, "algorithm": plan.label, "tunes": plan.tunes}
        identity = {name: getattr(plan, name) for name in ("fingerprint", "task_digest", "library")}
        return self.stamped(**names, **identity)

    def agrees_with(self, other: Record) -> bool:
        """Whether two runs ended alike, in all that was measured of both."""
        shared = set(self.row).intersection(other.row).difference(PROVENANCE)
        return all(_alike(name, self.row[name], other.row[name]) for name in shared)

    def archives(self, task: Task) -> Archives:
        """The run's archives, without evaluating anything again."""
        believed = [self.arrays[name] for name in _BELIEVED]
        truth = Expectation(*(self.arrays[name] for name in _EXPECTED))
        illusory = Archive(task.spec.grid.index(believed[2]), *believed)
        corrected = corrected_archive(task.spec.grid, task.clipped(believed[0]), truth)
        return Archives(task, illusory, corrected, truth, self.row["correction"])


def _alike(column: str, one: Any, other: Any) -> bool:
    if isinstance(one, str) or isinstance(other, str):
        return str(one) == str(other)
    # A best-known archive that gains in its last digits moves the shares of it by as much.
    share = column in ("lookup_gap", "optimality_gap", "global_reliability")
    return math.isclose(one, other, abs_tol=1e-4 if share else 1e-12)


def record_of(job: Job) -> Record:
    """Make the run. A worker calls this."""
    plan, result = job.plan, job.result()
    row = {"task": plan.task.id, "algorithm": plan.label, "seed": job.seed}
    row |= measured(plan, result)
    row |= {
        "instance": job.seed if plan.instances else None,
        "headline": plan.task.headline,
        "cells": plan.task.grid.size,
        "suite": plan.suite,
        "tunes": plan.tunes,
        "budget": result.budget,
        "source": plan.source.reference,
        "settings": plan.written_settings,
        "fingerprint": plan.fingerprint,
        "task_digest": plan.task_digest,
        "library": plan.library,
        "inputs": files_read([file for file, _ in plan.source.files]),
        "version": VERSION,
        "platform": platform_name(plan.requires),
        "format": FORMAT,
    }
    believed = {name: getattr(result.archives.illusory, name) for name in _BELIEVED}
    arrays = believed | dict(zip(_EXPECTED, result.archives.truth, strict=True))
    return Record(row, curve_of(result), arrays).stamped()


def measured(plan: Plan, result: Result) -> dict[str, Any]:
    """The cells of a row that say how the run went."""
    row = {"evaluations": result.evaluations, **asdict(result.scores)}
    row["scoring_evaluations"] = result.scoring_evaluations
    if plan.task.solved_fitness is not None:
        row["solved"] = int(result.evaluations_to_solve is not None)
        row["evaluations_to_solve"] = result.evaluations_to_solve
    return row | dict(Settings(plan.measure(result)) if plan.measure else {})


def curve_of(result: Result) -> list[dict[str, Any]]:
    return [
        {"evaluations": spent} | curve_point(asdict(scores)) for spent, scores in result.checkpoints
    ]


def curve_point(scores: Mapping[str, Any]) -> dict[str, float]:
    return {name: float(f"{scores[name]:.6g}") for name in CURVES if scores.get(name) is not None}


def require_known_format(found: Any, path: Path) -> None:
    if found not in range(1, FORMAT + 1):
        later = isinstance(found, int | float) and found > FORMAT
        raise InputError(
            f"{path} has format {found}, but this uqdbench reads up to {FORMAT}. Upgrade uqdbench."
            if later
            else f"{path} is damaged: its format is {found!r}, where a number must stand."
        )


def _filled(cells: Mapping[str, Any]) -> dict[str, Any]:
    return {name: v for name, v in cells.items() if v is not None and v == v and v != ""}


def _checksum(row: Mapping[str, Any], history: list[dict[str, Any]]) -> str:
    """Shows an edit to a run at once. It is no proof against forgery: replaying the run is."""

    def plain(value: Any) -> Any:
        return value if isinstance(value, str) else float(value)

    cells = {name: plain(value) for name, value in row.items() if name != "checksum"}
    curve = [[plain(p[name]) for name in ("evaluations", *CURVES) if name in p] for p in history]
    text = json.dumps([cells, curve], sort_keys=True)
    return "c" + hashlib.sha256(text.encode()).hexdigest()[:11]


@functools.cache
def platform_name(requires: tuple[str, ...] = ()) -> str:
    """What can change the last bits of a result."""
    from llvmlite.binding import get_host_cpu_name

    packages = versions(("numpy", "numba", "scipy", *requires))
    return " ".join([platform.system(), platform.machine(), get_host_cpu_name(), *packages])
