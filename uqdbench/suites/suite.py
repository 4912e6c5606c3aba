"""Suites: which algorithms run on which tasks, and how the results are ranked."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from itertools import islice
from typing import Any

from uqdbench.core.checks import as_count
from uqdbench.core.errors import InputError, unknown_name
from uqdbench.core.settings import Settings, label, parse_label
from uqdbench.evaluation.runner import Result
from uqdbench.recovery.table import TrialColumns
from uqdbench.search.discovery import algorithms, checked_name, name_of, resolve
from uqdbench.tasks.ids import TaskId
from uqdbench.tasks.registry import spec

MAX_SEEDS = 100_000

#: The setting of a generated task that chooses its instance.
INSTANCE = "instance"

Replay = Callable[..., Result]


@dataclass(frozen=True)
class Criterion:
    """A column of runs.csv to rank by.

    "lookup" stands for `lookup_gap`, or `lookup_score` on a task that has no best-known archive.
    "headline" stands for each task's headline score.
    """

    column: str = "lookup"
    _: KW_ONLY
    #: "median" or "mean", over the seeds.
    average: str = "median"
    #: Gaps, losses and counts of evaluations are always ranked so.
    lower_is_better: bool = False

    def __post_init__(self) -> None:
        if self.average not in ("median", "mean"):
            raise unknown_name("average", self.average, ("median", "mean"))


@dataclass(frozen=True)
class Entry:
    """An algorithm with its settings. Budget, tasks and seeds default to the suite's."""

    algorithm: str | type
    settings: Mapping[str, Any] = field(default_factory=Settings)
    _: KW_ONLY
    #: Fills the `algorithm` column. By default, the algorithm's name and the settings.
    label: str = ""
    budget: int | None = None
    tasks: Sequence[str] | None = None
    seeds: Sequence[int] | None = None
    #: Other settings for some tasks, whose results stand beside the default ones:
    #: `{task: settings}`, or `{budget: {task: settings}}` for a suite with a ladder of budgets.
    tuned: Mapping[Any, Mapping[str, Any]] = field(default_factory=Settings)

    def __post_init__(self) -> None:
        name = name_of(self.algorithm)
        object.__setattr__(self, "settings", Settings(self.settings))
        if not self.label:
            object.__setattr__(self, "label", label(name, self.settings))
        elif not checked_name(self.label.partition("[")[0]).startswith(name):
            raise InputError(f"The label {self.label!r} must begin with the name {name!r}.")
        if self.budget is not None:
            object.__setattr__(self, "budget", as_count("budget", self.budget))
        if self.tasks is not None:
            object.__setattr__(self, "tasks", _task_ids(self.tasks))
        if self.seeds is not None:
            object.__setattr__(self, "seeds", as_seeds(self.seeds))
        object.__setattr__(self, "tuned", _tuning(self.tuned, lambda task: spec(task).id))

    @property
    def tuned_label(self) -> str:
        name, bracket, rest = self.label.partition("[")
        return f"{name}-tuned{bracket}{rest}"

    def tuned_on(self, task: str, budget: int) -> Mapping[str, Any] | None:
        """Its tuned settings for this task and budget, if they differ from its usual ones."""
        own = self.tuned.get(budget, self.tuned).get(task, {})
        return (
            Settings({**self.settings, **own})
            if {**self.settings, **own} != self.settings
            else None
        )

    def with_settings(self, settings: Mapping[str, Any]) -> Entry:
        """The entry with these settings changed, under a label that says so."""
        name, spelled = parse_label(self.label) if settings else (self.label, {})
        merged = {**self.settings, **settings}
        tuned = {} if settings else self.tuned  # It was tuned beside other settings.
        return replace(
            self, settings=merged, label=label(name, spelled | dict(settings)), tuned=tuned
        )


@dataclass(frozen=True)
class Suite:
    """Plain data that fixes an experiment."""

    name: str
    _: KW_ONLY
    tasks: Sequence[str]
    entries: Sequence[Entry]
    seeds: Sequence[int] = range(5)
    #: Whether seed k runs instance k of each task.
    instances: bool = False
    #: Later criteria break the ties of earlier ones.
    ranking: Sequence[Criterion] = (Criterion(),)
    #: For entries that set none. None leaves it to each task.
    budget: int | None = None
    #: Smaller budgets at which it is published too, each by runs of its own.
    ladder: Sequence[int] = ()
    checkpoints: int | None = None
    #: Samples that score each elite. None leaves it to each task.
    reevaluations: int | None = None
    stop_when_solved: bool = False
    #: Gives further columns for a run's row.
    measure: Callable[[Result], Mapping[str, Any]] | None = None
    #: Which of those columns hold the trials of recoveries from damage.
    trials: TrialColumns | None = None
    #: The columns that printed tables show beside those of the ranking.
    columns: Sequence[str] = (
        "lookup_score",
        "optimality_gap",
        "headline",
        "illusory_qd_score",
        "corrected_qd_score",
        "illusory_coverage",
        "corrected_coverage",
        "placement_accuracy",
    )
    #: Draws the picture on the suite's page, from `replay(task, label)`, which makes a run.
    showcase: Callable[[Replay], Any] | None = None
    description: str = ""
    #: Why some algorithms have no entry, by their names.
    left_out: Mapping[str, str] = field(default_factory=Settings)

    def __post_init__(self) -> None:
        checked_name(self.name.partition("[")[0])
        entries = [each if isinstance(each, Entry) else Entry(each) for each in self.entries]
        ranking = (c if isinstance(c, Criterion) else Criterion(c) for c in self.ranking)
        # The same entry given twice counts once.
        distinct = (each for at, each in enumerate(entries) if each not in entries[:at])
        object.__setattr__(self, "entries", tuple(distinct))
        object.__setattr__(self, "ranking", tuple(ranking))
        object.__setattr__(self, "tasks", _task_ids(self.tasks))
        object.__setattr__(self, "seeds", as_seeds(self.seeds))
        object.__setattr__(self, "ladder", tuple(as_count("A budget", b) for b in self.ladder))
        object.__setattr__(self, "left_out", Settings(self.left_out))
        if self.reevaluations is not None:
            as_count("reevaluations", self.reevaluations, minimum=2)
        object.__setattr__(self, "columns", tuple(self.columns))
        if not self.ranking:
            raise InputError("A suite needs at least one criterion to rank by.")
        for task in self.tasks if self.instances else ():
            if INSTANCE not in spec(task).environment_settings:
                raise InputError(f"The suite runs instances, but {task} has no setting {INSTANCE}.")
            if INSTANCE in TaskId.parse(task).settings:
                raise InputError(f"{task} names an instance, but the suite's seeds choose those.")
        places = Counter((e.label, task) for e in self.entries for task in self.tasks_of(e))
        for entry in self.entries:
            tuned = _tuned_tasks(entry.tuned)
            for task in tuned.difference(self.tasks_of(entry)):
                raise InputError(f"{entry.label} has settings for {task}, but does not run on it.")
            places.update((entry.tuned_label, task) for task in tuned)
        for (name, task), count in places.items():
            if count > 1:
                raise InputError(f"Two entries on {task} have the label {name!r}. Rename one.")

    def tasks_of(self, entry: Entry) -> list[str]:
        return [task for task in self.tasks if entry.tasks is None or task in entry.tasks]

    def rungs(self) -> list[Suite]:
        """The suite at each budget of its ladder, and then as it is."""
        return [*(self.varied(budget=budget) for budget in self.ladder), self]

    def entering(self, *contenders: str | type) -> Suite:
        """The suite with just these algorithms. Those it lists already keep their settings.

        Tuned settings come along under the label `name-tuned`.
        """
        entries: list[Entry] = []
        for algorithm in contenders:
            listed = [replace(e, tuned={}) for e in self.entries if e.label == algorithm]
            listed += [e for e in self.entries if e.tuned and e.tuned_label == algorithm]
            entries += listed or self._entries_of(Entry(algorithm))
        covered = [replace(entry, tuned={}) for entry in entries if entry.tuned]
        return replace(self, entries=[entry for entry in entries if entry not in covered])

    def _entries_of(self, newcomer: Entry) -> list[Entry]:
        namesakes = [entry for entry in self.entries if entry.label == newcomer.label]
        owners = [entry.algorithm for entry in namesakes]
        owners += [newcomer.label] if newcomer.label in algorithms else []
        if any(resolve(owner) is not resolve(newcomer.algorithm) for owner in owners):
            raise InputError(f"The name {newcomer.label!r} is taken. Give your algorithm another.")
        return namesakes or [newcomer]

    def varied(
        self,
        *,
        budget: int | None = None,
        reevaluations: int | None = None,
        task_settings: Mapping[str, Any] | None = None,
    ) -> Suite:
        """The suite at another budget, scored by other re-evaluations, or on variants of its tasks.

        It gets another name, which keeps its runs off this suite's board.
        """
        settings = dict(task_settings or {})
        fixed = self.instances and INSTANCE in settings
        ids = {task: spec(task, **settings).id for task in self.tasks}
        changes = settings if any(old != new for old, new in ids.items()) or fixed else {}
        entries = [
            replace(
                e, tasks=[ids[t] for t in self.tasks_of(e)], tuned=_tuning(e.tuned, ids.__getitem__)
            )
            for e in self.entries
        ]
        declared = {
            entry.budget or self.budget or spec(task).budget
            for entry in self.entries
            for task in self.tasks_of(entry)
        }
        if budget is not None and declared != {budget}:
            changes["budget"] = budget
            entries = [replace(entry, budget=budget) for entry in entries]
        if reevaluations not in (None, self.reevaluations):
            changes["reevaluations"] = reevaluations
        if not changes:
            return self
        name, earlier = parse_label(self.name)
        return replace(
            self,
            name=label(name, earlier | changes),
            tasks=list(ids.values()),
            entries=entries,
            budget=budget or self.budget,
            ladder=(),
            instances=self.instances and not fixed,
            reevaluations=reevaluations or self.reevaluations,
            showcase=None,
        )


def _task_ids(tasks: Sequence[str]) -> tuple[str, ...]:
    if isinstance(tasks, str):
        raise InputError(f"tasks must be a list of IDs, such as [{tasks!r}].")
    return tuple(dict.fromkeys(spec(task).id for task in tasks))


def _tuning(tuned: Any, renamed: Callable[[str], str]) -> Settings:
    mappings = isinstance(tuned, Mapping) and all(isinstance(v, Mapping) for v in tuned.values())
    if not mappings or len({isinstance(key, str) for key in tuned}) > 1:
        raise InputError(
            f"tuned must be {{task: settings}} or {{budget: {{task: settings}}}}: {tuned!r}."
        )
    if all(isinstance(key, str) for key in tuned):
        return Settings({renamed(task): settings for task, settings in tuned.items()})
    return Settings({budget: _tuning(own, renamed) for budget, own in tuned.items()})


def _tuned_tasks(tuned: Mapping[Any, Any]) -> set[str]:
    return {task for key, own in tuned.items() for task in ([key] if isinstance(key, str) else own)}


def as_seeds(seeds: Iterable[int]) -> tuple[int, ...]:
    listed = list(islice(seeds, MAX_SEEDS + 1)) if isinstance(seeds, Iterable) else []
    if not 0 < len(listed) <= MAX_SEEDS:
        raise InputError(f"seeds must list 1 to {MAX_SEEDS:,} seeds, as range(5) does.")
    return tuple(sorted({as_count("A seed", seed, minimum=0) for seed in listed}))
