"""The results of one suite as tables, and those tables as files."""

import contextlib
import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from uqdbench.core.errors import InputError
from uqdbench.core.files import write_text
from uqdbench.execution.workers import Failure
from uqdbench.results import ranking
from uqdbench.results.records import CURVES, FORMAT, Record, require_known_format
from uqdbench.suites.suite import Criterion, Suite
from uqdbench.tasks.arm.damage import TRIAL_COLUMNS

RUN = ["task", "algorithm", "seed"]

_TEXT = ("task", "algorithm", "suite", "fingerprint", "version")


@dataclass(frozen=True, kw_only=True)
class Rules:
    """As much of a suite as its tables need. It is stored beside them."""

    name: str
    description: str
    tasks: tuple[str, ...]
    ranking: tuple[Criterion, ...]
    columns: tuple[str, ...]

    @classmethod
    def of(cls, suite: Suite) -> "Rules":
        return cls(
            name=suite.name,
            description=suite.description,
            tasks=tuple(suite.tasks),
            ranking=tuple(suite.ranking),
            columns=tuple(suite.columns),
        )


@dataclass(frozen=True, eq=False)
class Board:
    rules: Rules
    #: A row for each run.
    runs: pd.DataFrame
    #: A row for each checkpoint of each run.
    history: pd.DataFrame
    failures: tuple[Failure, ...] = ()

    def __repr__(self) -> str:
        return f"<Board of {self.rules.name}: {len(self.runs)} runs, {len(self.failures)} failed>"

    @classmethod
    def of(cls, rules: Rules, records: Iterable[Record]) -> "Board":
        """The tables of these runs, whatever order they came in."""
        position = {task: i for i, task in enumerate(rules.tasks)}
        ours = [each for each in records if each.row["task"] in position]
        ours.sort(key=lambda each: (position[each.row["task"]], *each.key[1:]))
        runs = pd.DataFrame([each.row for each in ours], columns=None if ours else RUN)
        history = pd.DataFrame(
            [
                [*each.key[:3], point["evaluations"], *(point[name] for name in CURVES)]
                for each in ours
                for point in each.history
            ],
            columns=[*RUN, "evaluations", *CURVES],
        )
        empty = [name for name in runs if ours and runs[name].isna().all()]
        return cls(rules, runs.astype(dict.fromkeys(empty, float)), history)

    def records(self) -> list[Record]:
        """The inverse of `of`."""
        curves: dict[tuple[Any, ...], list[dict[str, Any]]] = {}
        for point in self.history.to_dict("records"):
            curves.setdefault(tuple(point.pop(name) for name in RUN), []).append(point)
        rows = self.runs.to_dict("records")
        return [Record(row, curves.get(tuple(row[name] for name in RUN), [])) for row in rows]

    @cached_property
    def leaderboard(self) -> pd.DataFrame:
        """A row for each task and algorithm."""
        if self.runs.empty:
            return pd.DataFrame(columns=[*ranking.ENTRANT, "rank", "seeds", "median", "q1", "q3"])
        return ranking.leaderboard(self.runs, self.rules.ranking)

    @cached_property
    def overall(self) -> pd.DataFrame:
        """A row for each algorithm that ran on every task."""
        return ranking.overall(self.leaderboard, self.rules.tasks)

    @cached_property
    def recoveries(self) -> pd.DataFrame:
        """For the suite `damage`: a row for each map builder and way of adapting."""
        return TRIAL_COLUMNS.table(
            self.runs if "holds_working_elite" in self.runs else self.runs[:0]
        )

    def beside(self, published: "Board") -> "Board":
        """These runs among the published ones on the same tasks, which give way to namesakes."""
        ours = self.records()
        entrants = {each.key[:2] for each in ours}
        tasks = {task for task, _ in entrants}
        theirs = [
            each
            for each in published.records()
            if each.row["suite"] == self.rules.name
            and each.key.task in tasks
            and each.key[:2] not in entrants
        ]
        return replace(Board.of(self.rules, ours + theirs), failures=self.failures)

    def texts(self) -> dict[str, str]:
        """The content of each of the board's files."""
        tables = {
            "history.csv": self.history,
            "leaderboard.csv": self.leaderboard,
            "overall.csv": self.overall,
        }
        if len(self.recoveries):
            tables["recoveries.csv"] = self.recoveries
        tables["runs.csv"] = self.runs  # Last, since the others can be rebuilt from it.
        rules = json.dumps({"format": FORMAT, **asdict(self.rules)}, indent=2) + "\n"
        return {"suite.json": rules} | {name: as_csv(table) for name, table in tables.items()}

    def write(self, folder: Path) -> None:
        for name, text in self.texts().items():
            write_text(folder / name, text)

    @classmethod
    def read(cls, folder: str | Path) -> "Board":
        """The board that `uqdbench run` or `uqdbench leaderboard` wrote into a folder."""
        folder = Path(folder)
        for name in ("runs.csv", "history.csv", "suite.json"):
            if not (folder / name).is_file():
                raise InputError(f"{folder} holds no results: it has no {name}.")
        try:
            stored = json.loads((folder / "suite.json").read_bytes())
            require_known_format(stored.pop("format"), folder / "suite.json")
            stored["ranking"] = [Criterion(**each) for each in stored["ranking"]]
            lists = {key: tuple(stored[key]) for key in ("tasks", "ranking", "columns")}
            rules = Rules(**stored | lists)
            runs, history = (_read_csv(folder / name) for name in ("runs.csv", "history.csv"))
            for found in runs["format"].unique() if len(runs) else ():
                require_known_format(found, folder / "runs.csv")
            return cls(rules, runs, history[[*RUN, "evaluations", *CURVES]])
        except InputError:
            raise
        except (ValueError, KeyError, TypeError) as error:
            raise InputError(f"The results in {folder} are damaged: {error!r}") from None


def as_csv(table: pd.DataFrame) -> str:
    return table.to_csv(index=False, lineterminator="\n")


def _read_csv(path: Path) -> pd.DataFrame:
    # Read as text, since pandas would take a name such as "None" for a gap, and before version 3.1
    # would get the last bit of a number wrong.
    table = pd.read_csv(path, dtype=object, keep_default_na=False, na_values=[""])
    for name in table.columns.difference(_TEXT):
        for kind in (int, float):
            with contextlib.suppress(ValueError, OverflowError):
                table[name] = table[name].to_numpy().astype(kind)
                break
    return table.infer_objects()
