"""A suite taken apart into single runs, and the row that each run leaves."""

import contextlib
import functools
import hashlib
import importlib.util
import inspect
import platform
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import asdict, dataclass
from importlib.metadata import PackageNotFoundError, version
from typing import Any

from uqdbench.core.errors import InputError
from uqdbench.core.settings import Settings, check_keywords
from uqdbench.core.version import VERSION
from uqdbench.evaluation.best_known import best_known_digest
from uqdbench.evaluation.runner import Result, run
from uqdbench.evaluation.scores import SCORE_NAMES
from uqdbench.execution.sources import Source, digest_of, send_by_value
from uqdbench.results.records import FORMAT, Record, RunKey, checksum, curve_point, saved_arrays
from uqdbench.search.discovery import resolve
from uqdbench.suites.suite import Suite
from uqdbench.tasks.registry import spec
from uqdbench.tasks.spec import TaskSpec
from uqdbench.tasks.task import Task

#: Raise this when a change outside baselines/ alters results: every stored run is then out of date.
REVISION = 1

_RUN_OPTIONS = set(inspect.signature(run).parameters) - {"settings"}


@dataclass(frozen=True, kw_only=True)
class Job:
    suite: str
    task: TaskSpec
    label: str
    source: Source
    settings: Mapping[str, Any]
    budget: int
    checkpoints: int | None
    stop_when_solved: bool
    measure: Callable[[Result], Mapping[str, Any]] | None
    #: Packages besides NumPy and numba that the result depends on.
    requires: tuple[str, ...]
    #: A digest of all that decides the result, but the seed.
    fingerprint: str
    seed: int

    def __str__(self) -> str:
        return f"{self.label} on {self.task.id}, seed {self.seed}"

    @property
    def key(self) -> RunKey:
        return RunKey(self.task.id, self.label, self.seed, self.fingerprint)

    def result(self, *, keep_samples: bool = False) -> Result:
        return run(
            self.source.load(),
            Task(self.task, self.seed),
            budget=self.budget,
            checkpoints=self.checkpoints,
            stop_when_solved=self.stop_when_solved,
            keep_samples=keep_samples,
            **self.settings,
        )

    def execute(self) -> Record:
        result = self.result()
        row: dict[str, Any] = {"task": self.task.id, "algorithm": self.label, "seed": self.seed}
        row |= {"evaluations": result.evaluations, **asdict(result.scores)}
        if self.task.solved_fitness is not None:
            row["solved"] = int(result.evaluations_to_solve is not None)
            row["evaluations_to_solve"] = result.evaluations_to_solve
        row |= Settings(self.measure(result)) if self.measure else {}
        row |= {
            "headline": self.task.headline,
            "suite": self.suite,
            "budget": self.budget,
            "source": self.source.reference,
            "settings": _without_addresses(self.settings),
            "fingerprint": self.fingerprint,
            "version": VERSION,
            "platform": platform_name(self.requires),
            "format": FORMAT,
        }
        history = [curve_point(*checkpoint) for checkpoint in result.checkpoints]
        row["checksum"] = checksum(row, history)
        return Record(row, history, saved_arrays(result.archives), self.source.digest)


def jobs_of(suite: Suite, seeds: Iterable[int] | None = None) -> list[Job]:
    """Every run of a suite. A wrong name or setting is raised here, before any run starts."""
    chosen = None if seeds is None else list(seeds)
    send_by_value(suite.measure)
    if suite.measure is None:
        _check_columns(suite)
    jobs = []
    for entry in suite.entries:
        cls, source = resolve(entry.algorithm), Source.of(entry.algorithm)
        if taken := _RUN_OPTIONS.intersection(entry.settings):
            raise InputError(
                f"{min(taken)!r} is an option of the run, not a setting of an algorithm."
            )
        check_keywords(entry.label.partition("[")[0], cls, entry.settings, skip=2)
        for task in map(spec, suite.tasks_of(entry)):
            terms: dict[str, Any] = {
                "settings": entry.settings,
                "budget": entry.budget or suite.budget or task.budget,
                "checkpoints": suite.checkpoints,
                "stop_when_solved": suite.stop_when_solved,
            }
            codes = [suite.measure, *entry.settings.values()]
            decisive = [REVISION, suite.name, source.digest, _task_digest(task), terms]
            decisive += _code_digests(codes)
            fingerprint = hashlib.sha256(_without_addresses(decisive).encode()).hexdigest()[:16]
            jobs += [
                Job(
                    suite=suite.name,
                    task=task,
                    label=entry.label,
                    source=source,
                    measure=suite.measure,
                    requires=tuple(getattr(cls, "requires", ())),
                    fingerprint=fingerprint,
                    seed=seed,
                    **terms,
                )
                for seed in chosen or entry.seeds or suite.seeds
            ]
    return jobs


def _check_columns(suite: Suite) -> None:
    known = [*SCORE_NAMES, "evaluations"]
    if any(spec(task).solved_fitness is not None for task in suite.tasks):
        known += ["solved", "evaluations_to_solve"]
    for column in (*suite.columns, *(each.column for each in suite.ranking)):
        if column not in (*known, "headline"):
            raise InputError(f"Unknown column {column!r}. Choose from: {', '.join(known)}.")


def require_packages(jobs: Iterable[Job]) -> None:
    for label, package in {(job.label, package) for job in jobs for package in job.requires}:
        if importlib.util.find_spec(package) is None:
            raise InputError(f"{label} needs the package {package!r}: pip install {package}")


def _task_digest(task: TaskSpec) -> Any:
    if "[" not in task.id and task.environment.trusted:
        return task.id, best_known_digest(task)  # The ID's version stands for the definition.
    parts = [type(task.environment), *vars(task.environment).values()]
    for each in task.uncertainty:
        parts += [type(each.noise), *each.parameters.values()]
    return task, _code_digests(parts)


def _code_digests(values: Iterable[Any]) -> list[str]:
    codes = [each for each in values if callable(each)]
    for each in codes:
        send_by_value(each)
    return [digest_of(each) for each in codes]


def _without_addresses(value: Any) -> str:
    return re.sub(r" at 0x[0-9a-fA-F]+", "", repr(value))


@functools.cache
def platform_name(requires: tuple[str, ...] = ()) -> str:
    """What can change the last bits of a result."""
    from llvmlite.binding import get_host_cpu_name

    packages = []
    for name in ("numpy", "numba", "scipy", *requires):
        # Tables can be checked without an entry's package, and some go by another name in pip.
        with contextlib.suppress(PackageNotFoundError):
            packages.append(f"{name}-{version(name)}")
    return " ".join([platform.system(), platform.machine(), get_host_cpu_name(), *packages])
