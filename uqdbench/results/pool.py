"""The runs of several folders and of the published board, where they can be compared."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from uqdbench.core.errors import InputError, UnknownNameError, unknown_name
from uqdbench.core.folders import shipped
from uqdbench.core.settings import label, parse_label
from uqdbench.results.board import Board, Rules, published
from uqdbench.results.overall import overall
from uqdbench.results.records import Record
from uqdbench.results.selection import Names, chosen_algorithms
from uqdbench.search.discovery import baseline_names

#: A board, a results folder, or the name of a published board, such as "uqd[budget=76800]".
Source = Board | str | Path

#: Columns in which all runs on a task must agree, with what it means if they do not.
_TERMS = {
    "task_digest": "the task was defined differently",
    "correction": "the runs were scored differently",
    "cells": "the task had different cells",
}


@dataclass(frozen=True)
class Pool:
    #: The runs that were given.
    own: Board
    #: The same with the published ones, if they were made on the same terms.
    board: Board
    #: The algorithms of the first source, without their tuned copies.
    first: list[str]

    @classmethod
    def of(cls, sources: Source | Iterable[Source]) -> Pool:
        several = isinstance(sources, Iterable) and not isinstance(sources, str)
        listed = list(sources) if several else [sources]  # type: ignore[arg-type]
        if not listed:
            raise InputError("Give a results folder, a board, or the name of a published one.")
        boards = {
            f"board {at}" if isinstance(each, Board) else str(each): _opened(each)
            for at, each in enumerate(listed, 1)
        }
        place, first = next(iter(boards.items()))
        own = _merged(boards) if len(boards) > 1 else first
        rows = _untuned(first.runs)["algorithm"].unique()
        known = set(own.runs["algorithm"])
        names = [name if name in known else f"{name}@{place}" for name in rows]
        return cls(own, own.among_published, names)

    def algorithms(self, wanted: Names) -> list[str]:
        """`chosen_algorithms`, with the cause if a published algorithm is not among these runs."""
        try:
            return chosen_algorithms(wanted, self.board.runs["algorithm"])
        except UnknownNameError as error:
            raise UnknownNameError(f"{error} {self.lack()}".strip()) from None

    def lack(self) -> str:
        """Why there are no published runs here, if the suite has some on other terms."""
        suite, rungs = self.own.rules.name, _rungs(self.own.rules.name)
        if not rungs or suite in rungs:
            return ""
        return (
            f"No published run is at the budget and on the terms of {suite}: there are boards for "
            f"{', '.join(rungs)}. Run one of those, or run the rivals too."
        )

    def newcomer(self) -> str:
        """The one algorithm of the first source, or the one there that is not a baseline."""
        new = [name for name in self.first if name.partition("[")[0] not in baseline_names()]
        if len(found := new or self.first) > 1:
            raise InputError(f"Choose the algorithm to compare, from: {', '.join(found)}.")
        return found[0]

    def only(self, algorithms: Sequence[str]) -> Board:
        """Their runs. On a task where a tuned copy has none, those of its original count."""
        tables = []
        runs = self.board.runs if "tunes" in self.board.runs else self.board.runs.assign(tunes=None)
        originals = runs.dropna(subset="tunes").groupby("algorithm")["tunes"].first()
        for table in (runs, self.board.history):
            parts = [table[table["algorithm"].isin(algorithms)]]
            for name, original in originals[originals.index.isin(algorithms)].items():
                tuned = table["task"].isin(table.loc[table["algorithm"] == name, "task"])
                parts.append(
                    table[~tuned & (table["algorithm"] == original)].assign(algorithm=name)
                )
            tables.append(pd.concat(parts).sort_index().reset_index(drop=True))
        # Each now stands for itself.
        return Board(
            replace(self.board.rules, beside_published=False),
            tables[0].drop(columns="tunes"),
            tables[1],
        )

    def ranked(self, tasks: Sequence[str], *, own: bool = False) -> list[str]:
        """The algorithms at their default settings on these tasks, the best overall first.

        Those that lack a task come last.
        """
        board = self.own if own else self.board
        rows = _untuned(board.leaderboard[board.leaderboard["task"].isin(tasks)])
        by_rank = rows.groupby("algorithm")["rank"].mean().sort_values(kind="stable").index
        usual = board.runs[board.runs["algorithm"].isin(by_rank)].assign(tunes=None)
        whole = overall(usual, tasks, board.rules.ranking)["algorithm"] if len(tasks) > 1 else ()
        return list(dict.fromkeys([*whole, *by_rank]))


def _untuned(rows: pd.DataFrame) -> pd.DataFrame:
    """All of them, if there are tuned copies alone."""
    return rows[rows["tunes"].isna()] if "tunes" in rows and rows["tunes"].isna().any() else rows


def _opened(source: object) -> Board:
    if not isinstance(source, Board | str | Path):
        raise InputError(f"Expected a board, a folder or a suite's name, not {source!r}.")
    if isinstance(source, Board):
        board = source
    elif isinstance(source, Path) or (Path(source) / "runs.csv").exists():
        board = Board.read(source)
    else:
        board = _published_as(source) or Board.read(source)
    if board.runs.empty:
        raise InputError(f"{source} holds no finished run.")
    return board


def _published_as(text: str) -> Board | None:
    """None for a text that is more likely meant as a folder."""
    names = [each.parent.name for each in shipped("leaderboards").glob("*/runs.csv")]
    if text.partition("[")[0] not in names:
        if Path(text).exists() or Path(text).name != text:
            return None
        raise unknown_name("folder or published board", text, sorted(names))
    name, settings = parse_label(text)
    whole = set(settings) == {"budget"}
    board = published(name, budget=settings["budget"]) if whole else published(text)
    if board is None:
        raise InputError(f"{text} is not published. These are: {', '.join(_rungs(name))}.")
    return board


def _rungs(suite: str) -> list[str]:
    """The names of the published boards of a suite, at any budget."""
    root, name = shipped("leaderboards"), suite.partition("[")[0]
    files = [each for each in root.rglob("suite.json") if name in each.relative_to(root).parts]
    return sorted(Rules.read(each.parent).name for each in files)


def _merged(boards: dict[str, Board]) -> Board:
    (first, one), *others = boards.items()
    for place, other in others:
        _require_one_suite(first, one, place, other)
    for at, (place, other) in enumerate(others, 1):
        for earlier in list(boards)[:at]:
            _require_same_terms(earlier, boards[earlier], place, other)
    beside = any(each.rules.beside_published for each in boards.values())
    records = {place: board.records() for place, board in boards.items()}
    return Board.of(replace(one.rules, beside_published=beside), _told_apart(records))


def _require_one_suite(here: str, one: Board, there: str, other: Board) -> None:
    (name, settings), (other_name, other_settings) = (
        parse_label(each.rules.name) for each in (one, other)
    )
    if label(name, settings | {"budget": 0}) != label(other_name, other_settings | {"budget": 0}):
        raise InputError(
            f"These are of different suites: {here} is of {one.rules.name}, and {there} is of "
            f"{other.rules.name}. Only runs of one suite can be compared."
        )
    budgets = [set(each.runs["budget"]) for each in (one, other)]
    # A stock suite may itself give its entries different budgets.
    stock = one.rules.beside_published or other.rules.beside_published
    if settings != other_settings or not (stock or budgets[0] & budgets[1]):
        ours, theirs = (" and ".join(f"{b:,}" for b in sorted(each)) for each in budgets)
        raise InputError(
            f"The budgets differ: {here} has runs of {ours} evaluations, and {there} of {theirs}. "
            "Only runs at one budget can be compared."
        )


def _require_same_terms(here: str, one: Board, there: str, other: Board) -> None:
    for column, cause in _TERMS.items():
        if column in one.runs and column in other.runs:
            ours, theirs = (
                b.runs[["task", column]].dropna().drop_duplicates() for b in (one, other)
            )
            both = ours.merge(theirs, on="task")
            for task in both.loc[both[f"{column}_x"] != both[f"{column}_y"], "task"]:
                raise InputError(f"{here} and {there} cannot be compared: on {task}, {cause}.")
    if ("instance" in one.runs) != ("instance" in other.runs):
        raise InputError(f"In only one of {here} and {there} does each seed run its own instance.")


def _told_apart(records: dict[str, list[Record]]) -> list[Record]:
    """Where one name stands for other code or settings in two places, each gets its place."""
    versions = {(*r.key[:2], r.key.fingerprint) for each in records.values() for r in each}
    entrants = Counter(version[:2] for version in versions)
    clashing = {name for (_, name), count in entrants.items() if count > 1}
    return [
        record.stamped(
            **{
                column: f"{record.row[column]}@{place}"
                for column in ("algorithm", "tunes")
                if record.row.get(column) in clashing
            }
        )
        for place, each in records.items()
        for record in each
    ]
