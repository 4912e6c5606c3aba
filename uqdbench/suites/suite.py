"""Suites: which algorithms run on which tasks, and how the results are ranked."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Any

from uqdbench.core.checks import as_count
from uqdbench.core.errors import InputError, unknown_name
from uqdbench.core.settings import Settings, label, parse_label
from uqdbench.evaluation.runner import Result
from uqdbench.search.discovery import algorithms, checked_name, name_of, resolve
from uqdbench.tasks.registry import spec

MAX_SEEDS = 100_000

Replay = Callable[..., Result]


@dataclass(frozen=True)
class Criterion:
    """A column of runs.csv to rank by. "headline" stands for each task's headline score."""

    column: str = "headline"
    _: KW_ONLY
    #: "median" or "mean", over the seeds.
    average: str = "median"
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
            object.__setattr__(self, "seeds", _seeds(self.seeds))

    def with_settings(self, settings: Mapping[str, Any]) -> "Entry":
        """The entry with these settings changed, under a label that says so."""
        name, spelled = parse_label(self.label) if settings else (self.label, {})
        merged = {**self.settings, **settings}
        return replace(self, settings=merged, label=label(name, {**spelled, **settings}))


@dataclass(frozen=True)
class Suite:
    """Plain data that fixes an experiment."""

    name: str
    _: KW_ONLY
    tasks: Sequence[str]
    entries: Sequence[Entry]
    seeds: Sequence[int] = range(5)
    #: Later criteria break the ties of earlier ones.
    ranking: Sequence[Criterion] = (Criterion(),)
    #: For entries that set none. None leaves it to each task.
    budget: int | None = None
    checkpoints: int | None = None
    stop_when_solved: bool = False
    #: Gives further columns for a run's row.
    measure: Callable[[Result], Mapping[str, Any]] | None = None
    #: The columns that printed tables show beside those of the ranking.
    columns: Sequence[str] = (
        "optimality_gap",
        "illusory_coverage",
        "corrected_coverage",
        "corrected_mean_fitness",
        "placement_accuracy",
    )
    #: Draws the picture on the suite's page, from `replay(task, label)`, which makes a run.
    showcase: Callable[[Replay], Any] | None = None
    description: str = ""

    def __post_init__(self) -> None:
        checked_name(self.name.partition("[")[0])
        entries = (each if isinstance(each, Entry) else Entry(each) for each in self.entries)
        ranking = (c if isinstance(c, Criterion) else Criterion(c) for c in self.ranking)
        # The same entry given twice counts once.
        object.__setattr__(self, "entries", tuple(dict.fromkeys(entries)))
        object.__setattr__(self, "ranking", tuple(ranking))
        object.__setattr__(self, "tasks", _task_ids(self.tasks))
        object.__setattr__(self, "seeds", _seeds(self.seeds))
        object.__setattr__(self, "columns", tuple(self.columns))
        if not self.ranking:
            raise InputError("A suite needs at least one criterion to rank by.")
        places = Counter((e.label, task) for e in self.entries for task in self.tasks_of(e))
        for (name, task), count in places.items():
            if count > 1:
                raise InputError(f"Two entries on {task} have the label {name!r}. Rename one.")

    def tasks_of(self, entry: Entry) -> list[str]:
        return [task for task in self.tasks if entry.tasks is None or task in entry.tasks]

    def entering(self, *contenders: str | type) -> "Suite":
        """The suite with just these algorithms. Those it lists already keep their settings."""
        entries: list[Entry] = []
        for algorithm in contenders:
            listed = [entry for entry in self.entries if entry.label == algorithm]
            entries += listed or self._entries_of(Entry(algorithm))
        return replace(self, entries=entries)

    def _entries_of(self, newcomer: Entry) -> list[Entry]:
        namesakes = [entry for entry in self.entries if entry.label == newcomer.label]
        owners = [entry.algorithm for entry in namesakes]
        owners += [newcomer.label] if newcomer.label in algorithms else []
        if any(resolve(owner) is not resolve(newcomer.algorithm) for owner in owners):
            raise InputError(f"The name {newcomer.label!r} is taken. Give your algorithm another.")
        return namesakes or [newcomer]

    def varied(
        self, *, budget: int | None = None, task_settings: Mapping[str, Any] | None = None
    ) -> "Suite":
        """The suite at another budget, or on variants of its tasks.

        It gets another name, which keeps its runs off this suite's board.
        """
        settings = dict(task_settings or {})
        ids = {task: spec(task, **settings).id for task in self.tasks}
        changes = settings if any(old != new for old, new in ids.items()) else {}
        entries = [replace(e, tasks=[ids[task] for task in self.tasks_of(e)]) for e in self.entries]
        declared = {
            entry.budget or self.budget or spec(task).budget
            for entry in self.entries
            for task in self.tasks_of(entry)
        }
        if budget is not None and declared != {budget}:
            changes["budget"] = budget
            entries = [replace(entry, budget=budget) for entry in entries]
        if not changes:
            return self
        name, earlier = parse_label(self.name)
        return replace(
            self,
            name=label(name, earlier | changes),
            tasks=list(ids.values()),
            entries=entries,
            budget=budget or self.budget,
            showcase=None,
        )


def _task_ids(tasks: Sequence[str]) -> tuple[str, ...]:
    if isinstance(tasks, str):
        raise InputError(f"tasks must be a list of IDs, such as [{tasks!r}].")
    return tuple(dict.fromkeys(spec(task).id for task in tasks))


def _seeds(seeds: Sequence[int]) -> tuple[int, ...]:
    if not hasattr(seeds, "__len__") or not 0 < len(seeds) <= MAX_SEEDS:
        raise InputError(f"seeds must list 1 to {MAX_SEEDS:,} seeds, as range(5) does: {seeds!r}.")
    return tuple(sorted({as_count("A seed", seed, minimum=0) for seed in seeds}))
