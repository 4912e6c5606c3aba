"""A suite taken apart into single runs."""

import importlib.util
import inspect
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from uqdbench.core.errors import InputError
from uqdbench.core.settings import check_keywords, label, without_addresses
from uqdbench.evaluation.runner import Result, run
from uqdbench.evaluation.scores import SCORE_NAMES
from uqdbench.execution.digests import digest, library_digest, users_modules
from uqdbench.execution.sources import Source
from uqdbench.search.discovery import resolve
from uqdbench.suites.suite import INSTANCE, Entry, Suite, as_seeds
from uqdbench.tasks.families import STOCK_IDS
from uqdbench.tasks.ids import TaskId
from uqdbench.tasks.registry import spec
from uqdbench.tasks.spec import TaskSpec, variant
from uqdbench.tasks.task import Task

MAX_RUNS = 1_000_000

_RUN_OPTIONS = set(inspect.signature(run).parameters) - {"settings"}


@dataclass(frozen=True, kw_only=True, eq=False)
class Plan:
    """One entry on one task: all of a run but its seed."""

    suite: str
    label: str
    #: For tuned settings: the label of the entry at its usual ones.
    tunes: str | None = None
    task: TaskSpec
    #: Whether seed k runs instance k of it.
    instances: bool
    #: Of the definition of a user's task. Empty for a stock one.
    task_digest: str
    source: Source
    settings: Mapping[str, Any]
    #: Keywords of `run`, the budget among them.
    options: Mapping[str, Any]
    measure: Callable[[Result], Mapping[str, Any]] | None
    #: Packages besides NumPy and numba that the result depends on.
    requires: tuple[str, ...]
    #: A digest of uqdbench's code, and of an installed algorithm's.
    library: str
    #: What a stored run stands for, with its seed. The suite and the label are no part of it.
    fingerprint: str
    #: These two are passed to `run`, and change no result.
    jobs: int | None = None
    progress: bool = False

    @property
    def written_settings(self) -> str:
        return without_addresses(repr(self.settings))

    @property
    def users_modules(self) -> list[str]:
        return users_modules(self.source.algorithm, self.task, self.settings, self.measure)

    @property
    def tenant(self) -> str:
        """Plans may share a process, and so the modules imported there, if this is the same."""
        return digest(self.source.files, self.users_modules)

    @property
    def terms(self) -> str:
        """A digest of what was asked for, which leaves all code aside."""
        measure = getattr(self.measure, "__name__", self.measure is not None)
        asked = self.task.id, self.source.reference, self.written_settings, dict(self.options)
        return digest(*asked, measure, *[INSTANCE] * self.instances)


class Job(NamedTuple):
    plan: Plan
    seed: int

    def __str__(self) -> str:
        return f"{self.plan.label} on {self.plan.task.id}, seed {self.seed}"

    @property
    def task(self) -> TaskSpec:
        """The plan's, or this seed's instance of it."""
        own = self.plan.task
        if not self.plan.instances:
            return own
        chosen, parsed = {INSTANCE: self.seed}, TaskId.parse(own.id)
        return replace(variant(own, chosen), id=label(parsed.registered, parsed.settings | chosen))

    def result(self, **options: Any) -> Result:
        plan = self.plan
        options = {**plan.options, "jobs": plan.jobs, "progress": plan.progress, **options}
        return run(plan.source.load(), Task(self.task, self.seed), **options, **plan.settings)


def jobs_of(suite: Suite, seeds: Iterable[int] | None = None) -> list[Job]:
    """Every run of a suite. A wrong name or setting is raised here, before any run starts."""
    chosen = None if seeds is None else as_seeds(seeds)
    if suite.measure is None:
        _check_columns(suite)
    tasks = {task: (spec(task), _task_digest(spec(task))) for task in suite.tasks}
    planned = [
        (plan, chosen or entry.seeds or suite.seeds)
        for entry in suite.entries
        for plan in _plans(suite, entry, tasks)
    ]
    if (count := sum(len(own) for _, own in planned)) > MAX_RUNS:
        raise InputError(f"A suite may have {MAX_RUNS:,} runs, but this one has {count:,}.")
    return [Job(plan, seed) for plan, own in planned for seed in own]


def _plans(suite: Suite, entry: Entry, tasks: dict[str, tuple[TaskSpec, str]]) -> Iterator[Plan]:
    cls, source = resolve(entry.algorithm), Source.of(entry.algorithm)
    code, library = digest(source.code, suite.measure), library_digest(cls)
    for task, task_digest in map(tasks.__getitem__, suite.tasks_of(entry)):
        budget = entry.budget or suite.budget or task.budget
        options = {
            "budget": budget,
            "checkpoints": suite.checkpoints,
            "reevaluations": suite.reevaluations,
            "stop_when_solved": suite.stop_when_solved,
        }
        both = {entry.label: entry.settings, entry.tuned_label: entry.tuned_on(task.id, budget)}
        for name, settings in both.items():
            if settings is None:
                continue
            _check_settings(entry.label.partition("[")[0], cls, settings)
            plan = Plan(
                suite=suite.name,
                label=name,
                tunes=None if name == entry.label else entry.label,
                task=task,
                task_digest=task_digest,
                instances=suite.instances,
                source=source,
                settings=settings,
                options=options,
                measure=suite.measure,
                requires=(*getattr(cls, "requires", ()), *task.environment.requires),
                library=library,
                fingerprint="",
            )
            # The letter keeps a spreadsheet from taking it for a number.
            yield replace(plan, fingerprint="f" + digest(plan.terms, code, task_digest, settings))


def _task_digest(task: TaskSpec) -> str:
    stock = TaskId.parse(task.id).registered in STOCK_IDS and not users_modules(task)
    return "" if stock else "t" + digest(task)


def _check_settings(name: str, cls: type, settings: Mapping[str, Any]) -> None:
    if taken := _RUN_OPTIONS.intersection(settings):
        raise InputError(f"{min(taken)!r} is an option of the run, not a setting of an algorithm.")
    check_keywords(name, cls, settings, skip=2)


def _check_columns(suite: Suite) -> None:
    known = [*SCORE_NAMES, "evaluations", "scoring_evaluations", "lookup", "headline"]
    if any(spec(task).solved_fitness is not None for task in suite.tasks):
        known += ["solved", "evaluations_to_solve"]
    for column in (*suite.columns, *(each.column for each in suite.ranking)):
        if column not in known:
            raise InputError(f"Unknown column {column!r}. Choose from: {', '.join(known)}.")


def require_packages(jobs: Iterable[Job]) -> None:
    for plan in dict.fromkeys(job.plan for job in jobs):
        for package in plan.requires:
            if importlib.util.find_spec(package) is None:
                name = plan.task.id if package in plan.task.environment.requires else plan.label
                raise InputError(f"{name} needs the package {package!r}: pip install {package}")
