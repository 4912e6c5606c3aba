"""The results of one suite as tables, and those tables as files."""

import json
import sys
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from uqdbench.core.errors import InputError
from uqdbench.core.files import unique_stem
from uqdbench.core.folders import shipped
from uqdbench.core.settings import frozen, label, parse_label
from uqdbench.evaluation.scores import SCORE_NAMES
from uqdbench.execution.children import Failure
from uqdbench.recovery.table import TrialColumns
from uqdbench.results import ranking
from uqdbench.results.migration import migrated, migrated_rules
from uqdbench.results.overall import overall
from uqdbench.results.records import CURVES, FORMAT, PROVENANCE, Record, require_known_format
from uqdbench.results.store import Store
from uqdbench.results.stored_tables import RUN, stored_records
from uqdbench.suites.suite import Criterion, Suite

_FIRST = (*RUN, "evaluations", *SCORE_NAMES, "correction", "scoring_evaluations")


@dataclass(frozen=True, kw_only=True)
class Rules:
    """As much of a suite as its tables need. It is stored beside them."""

    name: str
    description: str
    tasks: tuple[str, ...]
    ranking: tuple[Criterion, ...]
    columns: tuple[str, ...]
    trials: TrialColumns | None = None
    left_out: dict[str, str] = field(default_factory=dict)
    #: Whether the runs were made on the terms of the published board of this name.
    beside_published: bool = False

    @classmethod
    def of(cls, suite: Suite, *, beside_published: bool = False) -> Rules:
        return cls(
            name=suite.name,
            description=suite.description,
            tasks=tuple(suite.tasks),
            ranking=tuple(suite.ranking),
            columns=tuple(suite.columns),
            trials=suite.trials,
            left_out=dict(suite.left_out),
            beside_published=beside_published,
        )

    @classmethod
    def read(cls, folder: Path) -> Rules:
        path = folder / "suite.json"
        try:
            stored = json.loads(path.read_bytes())
            require_known_format(stored["format"], path)
            stored = migrated_rules(stored, folder)
            del stored["format"]
            stored["ranking"] = [Criterion(**each) for each in stored["ranking"]]
            stored["trials"] = stored.get("trials") and TrialColumns(**stored["trials"])
            return cls(
                **{name: frozen(v) if isinstance(v, list) else v for name, v in stored.items()}
            )
        except InputError:
            raise
        except (ValueError, KeyError, TypeError) as error:
            raise InputError(f"{path} is damaged, or is not uqdbench's: {error!r}") from None


@dataclass(frozen=True, eq=False)
class Board:
    """The runs of a suite, and the tables that follow from them, as pandas DataFrames.

        board = uqdbench.Board.read("results/uqd")
        print(board.overall[["algorithm", "rank", "mean"]])

    `run_suite` returns one for new runs, `published` for a leaderboard that ships with uqdbench,
    and `Board.read` for a results folder.
    """

    #: The suite's `name`, `description`, `tasks` and `ranking`.
    rules: Rules
    #: A row for each run.
    runs: pd.DataFrame
    #: A row for each checkpoint of each run.
    history: pd.DataFrame
    #: The runs that failed, each with its `run` and `cause`. Only `run_suite` fills this in.
    failures: tuple[Failure, ...] = ()

    def __repr__(self) -> str:
        return f"<Board of {self.rules.name}: {len(self.runs)} runs, {len(self.failures)} failed>"

    @classmethod
    def of(cls, rules: Rules, records: Iterable[Record]) -> Board:
        """The tables of these runs, whatever order they came in. Their tasks join the rules'."""
        ours = list({each.key: each for each in records}.values())
        tasks = dict.fromkeys([*rules.tasks, *sorted({each.key.task for each in ours})])
        position = {task: i for i, task in enumerate(tasks)}
        ours.sort(key=lambda each: (position[each.key.task], *each.key[1:]))
        present = {name for each in ours for name in each.row}
        present.update(["evaluations_to_solve"] if "solved" in present else [])
        further = sorted(present.difference(_FIRST, PROVENANCE))
        columns = [*_FIRST, *further, *(name for name in PROVENANCE if name in present)]
        runs = pd.DataFrame([each.row for each in ours], columns=columns)
        history = pd.DataFrame(
            [dict(zip(RUN, each.key, strict=False)) | p for each in ours for p in each.history],
            columns=[*RUN, "evaluations", *CURVES],
        )
        return cls(
            replace(rules, tasks=tuple(tasks)),
            runs.astype(dict.fromkeys(SCORE_NAMES, float)),
            history.astype(dict.fromkeys(CURVES, float)),
        )

    @classmethod
    def read(cls, folder: str | Path) -> Board:
        """The board that `uqdbench run` or `uqdbench leaderboard` wrote into a folder."""
        folder = Path(folder)
        for name in ("runs.csv", "history.csv", "suite.json"):
            if not (folder / name).is_file():
                raise InputError(f"{folder} holds no results: it has no {name}.")
        return cls.of(Rules.read(folder), checked_records(folder))

    def records(self) -> list[Record]:
        """The inverse of `of`."""
        curves: dict[tuple[Any, ...], list[dict[str, Any]]] = {}
        for point in self.history.to_dict("records"):
            curves.setdefault(tuple(point.pop(name) for name in RUN), []).append(point)
        rows = self.runs.to_dict("records")
        return [Record(row, curves.get(tuple(row[name] for name in RUN), [])) for row in rows]

    @cached_property
    def leaderboard(self) -> pd.DataFrame:
        """A row for each task and algorithm, ranked among these runs alone."""
        return ranking.leaderboard(self.runs, self.rules.ranking)

    @cached_property
    def overall(self) -> pd.DataFrame:
        """A row for each algorithm that ran on every task, ranked among the published too."""
        if self.among_published is self:
            return overall(self.runs, self.rules.tasks, self.rules.ranking)
        table = self.among_published.overall
        return table[table["algorithm"].isin(self.runs["algorithm"])].reset_index(drop=True)

    @cached_property
    def recoveries(self) -> pd.DataFrame:
        """For a suite on damage: a row for each map builder and way of adapting."""
        trials = self.rules.trials
        return trials.table(self.runs) if trials else pd.DataFrame()

    @cached_property
    def among_published(self) -> Board:
        """These runs with the published ones on the same tasks, which give way to namesakes.

        It is this very board if there are none.
        """
        theirs = published(self.rules.name) if self.rules.beside_published else None
        ours = self.records() if theirs else []
        entrants, tasks = {each.key[:2] for each in ours}, {each.key.task for each in ours}
        tuned = {each.row["tunes"] for each in ours if "tunes" in each.row}
        others = [
            each
            for each in (theirs.records() if theirs else ())
            if each.key.task in tasks and each.key[:2] not in entrants
            if each.row.get("tunes") not in tuned
        ]
        return (
            Board.of(replace(self.rules, beside_published=False), ours + others) if others else self
        )

    def texts(self) -> dict[str, str]:
        """The content of each of the board's files."""
        tables = {"leaderboard.csv": self.leaderboard, "overall.csv": self.overall}
        if len(self.recoveries):
            tables["recoveries.csv"] = self.recoveries
        if self.among_published is not self:
            tables["beside_published.csv"] = self.among_published.leaderboard
        tables |= {"history.csv": self.history, "runs.csv": self.runs}
        rules = json.dumps({"format": FORMAT, **asdict(self.rules)}, indent=2) + "\n"
        texts = {name: t.to_csv(index=False, lineterminator="\n") for name, t in tables.items()}
        return {"suite.json": rules} | texts


def checked_records(folder: Path) -> list[Record]:
    """The runs in a folder's tables. A row that was edited is read from its run's own file."""
    store, records, edited = Store(folder / "runs"), [], 0
    for stored in stored_records(folder):
        record = stored if stored.intact else store.get(stored.key)
        if record is None:
            raise InputError(
                f"In {folder}, the row or the curve of {stored.key} has been edited, or rounded by "
                "a spreadsheet: its checksum does not match. Restore runs.csv and history.csv."
            )
        edited += record is not stored
        records.append(migrated(record, store))
    if edited:
        print(f"{edited} rows in {folder} were edited, and are read from runs/.", file=sys.stderr)
    return records


def published_folder(suite: str, root: Path) -> Path:
    """A suite at another budget lies inside the suite's own folder."""
    name, settings = parse_label(suite)
    return root.joinpath(name, *(unique_stem(f"{key}={value}") for key, value in settings.items()))


def published(suite: str, *, budget: int | None = None) -> Board | None:
    """The leaderboard that ships with uqdbench for the suite of this name, or None.

    `budget` chooses among the budgets at which the suite is published.
    """
    root = shipped("leaderboards")
    folder = published_folder(suite, root)
    if folder / "runs.csv" not in root.rglob("runs.csv"):
        return None
    if budget is None:
        return Board.read(folder)
    if rung := published(label(suite, {"budget": budget})):
        return rung
    whole = Board.read(folder)
    return whole if (whole.runs["budget"] == budget).all() else None
