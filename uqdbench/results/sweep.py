"""Algorithms along one setting: of the task, of the algorithms, or the budget."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from uqdbench.core.errors import InputError, unknown_name
from uqdbench.core.settings import frozen
from uqdbench.results.board import Board
from uqdbench.results.experiment import run_suite
from uqdbench.suites.suite import INSTANCE, Entry, Suite
from uqdbench.tasks.ids import TaskId
from uqdbench.tasks.registry import spec


@dataclass(frozen=True)
class Sweep:
    """Which algorithms run on a task at each of `values` of one `setting`."""

    task: str
    algorithms: Sequence[str | type | Entry]
    setting: str
    values: Sequence[Any]
    #: Whose setting it is: the "task", of which `budget` is one, or the "algorithm".
    of: str = "task"

    def __post_init__(self) -> None:
        if self.of not in ("task", "algorithm"):
            raise unknown_name("owner of a setting", self.of, ("task", "algorithm"))
        if isinstance(self.algorithms, str) or not self.algorithms:
            raise InputError(f"algorithms must list one or more, not {self.algorithms!r}.")
        if isinstance(self.values, str) or not isinstance(self.values, Iterable):
            raise InputError(f"values must list the values of {self.setting}: {self.values!r}.")
        object.__setattr__(self, "values", tuple(dict.fromkeys(map(frozen, self.values))))
        if not self.values:
            raise InputError(f"There are no values of {self.setting} to sweep.")

    def points(self) -> list[tuple[str, Any, str, Entry]]:
        """Each algorithm's label and each value, with the task and the entry that they make."""
        entries = [each if isinstance(each, Entry) else Entry(each) for each in self.algorithms]
        return [
            (entry.label, value, spec(self.task, **change).id, entry)
            if self.of == "task"
            else (entry.label, value, spec(self.task).id, entry.with_settings(change))
            for entry in entries
            for value in self.values
            for change in [{self.setting: value}]
        ]

    def suite(self, name: str = "", **options: Any) -> Suite:
        """Seed k runs instance k, if the task has instances and none is named."""
        _, _, tasks, entries = zip(*self.points(), strict=True)
        named = {self.setting, *TaskId.parse(self.task).settings}
        instances = INSTANCE in spec(self.task).environment_settings and INSTANCE not in named
        return Suite(
            name or f"sweep-{self.setting}",
            tasks=tasks,
            entries=entries,
            instances=instances,
            checkpoints=1,
            description=f"{spec(self.task).id} along the {self.of}'s {self.setting}.",
            **options,
        )

    def table(self, board: Board) -> pd.DataFrame:
        """A row for each algorithm and value: the `measure`, its `median`, `q1` and `q3`."""
        points = pd.DataFrame(
            [(name, value, task, entry.label) for name, value, task, entry in self.points()],
            columns=["name", "value", "task", "algorithm"],
        )
        found = points.merge(board.leaderboard, on=["task", "algorithm"])
        table = found[["name", "value", "seeds", "measure", "median", "q1", "q3"]]
        return table.rename(columns={"name": "algorithm", "value": self.setting})


def sweep(
    task: str,
    algorithms: Sequence[str | type | Entry],
    along: Mapping[str, Iterable[Any]],
    *,
    of: str = "task",
    out: str | Path | None = None,
    **options: Any,
) -> pd.DataFrame:
    """Run algorithms along one setting, and return the table that `plot_sweep` draws.

        uqdbench.sweep("Landscape-Patchy-v0", ["map-elites", "aria"], {"genes": [8, 32, 128]})

    The setting is the task's, `budget` included, or with `of="algorithm"` the algorithms'. The
    other options are those of `run_suite`. A run that fails raises, after the others have ended.
    """
    if not isinstance(along, Mapping) or len(along) != 1:
        raise InputError(f"along must name one setting, as {{'genes': [8, 32]}} does: {along!r}.")
    ((setting, values),) = along.items()
    plan = Sweep(task, algorithms, setting, values, of)  # type: ignore[arg-type]
    board = run_suite(plan.suite(), out, **options)
    if board.failures:
        raise InputError(f"{len(board.failures)} runs of the sweep failed. {board.failures[0]}")
    return plan.table(board)
