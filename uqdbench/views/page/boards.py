"""A board's part of the page: its tables, and the numbers of its curves."""

import contextlib
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from uqdbench.core.errors import InputError
from uqdbench.results.board import Board
from uqdbench.results.curves import Curve, curve_scores, curves_of
from uqdbench.results.migration import known_task
from uqdbench.views.page.packing import packed_json
from uqdbench.views.page.terms import Term, baselines_of, term_of, ways_of
from uqdbench.views.tables import Table, heading, short_names, tables_of


@dataclass(frozen=True)
class Sheet:
    """A table with what the page needs to explain and sort it."""

    table: Table
    #: One for each column.
    terms: list[Term]

    @property
    def name_column(self) -> int:
        return self.table.headings.index("algorithm")


@dataclass(frozen=True, eq=False)
class Rung:
    """A board at one budget."""

    board: Board
    #: The algorithms of the user's own runs, if published ones stand beside them.
    yours: Collection[str] = ()
    #: For each task of the user's own runs, its archives, or None if they cannot be drawn.
    archives: Mapping[str, Any] = field(default_factory=dict)

    @cached_property
    def tasks(self) -> list[str]:
        return self.board.leaderboard["task"].unique().tolist()

    @property
    def facts(self) -> str:
        counts = {"task": len(self.tasks), "algorithm": len(self.algorithms)}
        return " · ".join(f"{n:,} {word}{'s' * (n != 1)}" for word, n in counts.items())

    @cached_property
    def algorithms(self) -> list[str]:
        """From the first in the overall rank to the last, and then those that have none."""
        entrants = self.board.leaderboard
        usual = entrants.loc[~entrants["tunes"].isin(entrants["algorithm"]), "algorithm"]
        return list(dict.fromkeys([*self.board.overall["algorithm"], *usual]))

    @cached_property
    def sheets(self) -> dict[str, Any]:
        """`overall` and `ranks` if there are several tasks, `tasks`, and any `recoveries`."""
        tables = iter(tables_of(self.board))
        return {
            "overall": self._sheet(next(tables)) if len(self.board.rules.tasks) > 1 else None,
            "tasks": {task: self._sheet(next(tables)) for task in self.tasks},
            "recoveries": [self._sheet(part) for table in tables for part in _split(table)],
            "ranks": self._ranks() if len(self.tasks) > 1 else None,
        }

    def about(self, task: str) -> str:
        known = known_task(task)
        return known.spec.description if known else ""

    def terms(self) -> dict[str, list[Term]]:
        """Those that its tables and curves use, under their titles."""
        sheets = [self.sheets["overall"], *self.sheets["tasks"].values()]
        sheets += self.sheets["recoveries"]
        drawn = [term_of(heading(score), self.board.rules) for score in self._scores]
        columns = [term for sheet in sheets if sheet for term in sheet.terms] + drawn
        return {
            "Columns and scores": columns,
            "Ways of adapting": ways_of(self.board.rules),
            "Algorithms": baselines_of(self.board),
        }

    def data(self) -> dict[str, Any]:
        """What the page's scripts need."""
        tasks = [
            {"id": task, "curves": packed_json(self._curves(task))}
            | ({"archives": self.archives[task]} if task in self.archives else {})
            for task in self.tasks
        ]
        return {
            "description": self.board.rules.description,
            "budget": int(self.board.runs["budget"].max()),
            "yours": sorted(self.yours),
            "tasks": tasks,
        }

    def _sheet(self, table: Table) -> Sheet:
        terms = [term_of(name, self.board.rules) for name in table.headings]
        # A tuned value is of the kind that is ranked, which stands before its interval.
        for at, term in enumerate(terms):
            if term.name == "tuned":
                terms[at] = replace(term, better=terms[table.headings.index("interval") - 1].better)
        return Sheet(table, terms)

    def _ranks(self) -> Sheet:
        ranks = self.board.leaderboard.set_index(["algorithm", "task"])["rank"].to_dict()
        rows = [
            [name, *(str(ranks.get((name, task), "")) for task in self.tasks)]
            for name in self.algorithms
        ]
        terms = [Term(task, f"The rank on {task}.") for task in self.tasks]
        return Sheet(
            Table("Rank on each task", ["algorithm", *short_names(self.tasks).values()], rows),
            [term_of("algorithm", self.board.rules), *terms],
        )

    @cached_property
    def _scores(self) -> list[str]:
        return curve_scores(self.board)

    def _curves(self, task: str) -> list[dict[str, Any]]:
        """For each score that has curves on this task. The first is shown first."""
        found = [curves_of(self.board, tasks=task)]
        for score in self._scores:
            if not any(curve.score == score for curve in found[0]):
                with contextlib.suppress(InputError):  # Another task of the board has it.
                    found.append(curves_of(self.board, score, tasks=task))
        entrants = self.board.leaderboard
        measure = entrants.loc[entrants["task"] == task, "measure"].iloc[0]
        return [
            vars(term_of(heading(curves[0].score), self.board.rules))
            | {"steps": curves[0].steps, "ranks": curves[0].score == measure}
            | {"curves": list(map(_numbers, curves))}
            for curves in found
            if curves
        ]


def _split(table: Table) -> list[Table]:
    """Three names to a row leave a phone no room for numbers, so the first becomes a title."""
    if table.headings.index("algorithm") < 2:
        return [table]
    first, *headings = table.headings
    groups: dict[str, list[list[str]]] = {}
    for name, *row in table.rows:
        groups.setdefault(f"{first.capitalize()}: {name}", []).append(row)
    *parts, last = (Table(title, headings, rows) for title, rows in groups.items())
    return [*parts, replace(last, note=table.note)]


def _numbers(curve: Curve) -> dict[str, Any]:
    band = {"low": curve.low, "middle": curve.middle, "high": curve.high}
    return {
        "algorithm": curve.algorithm,
        "tuned": curve.tunes is not None,
        "seeds": curve.seeds,
        "evaluations": curve.evaluations,
    } | {name: [float(f"{value:.6g}") for value in values] for name, values in band.items()}
