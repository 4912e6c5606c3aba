"""A board's tables as people read them: in a terminal, in Markdown and on a page."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import pandas as pd
from tabulate import tabulate

from uqdbench.results.board import Board
from uqdbench.tasks.arm.damage import MAX_TRIALS

LEGEND = (
    "Values are medians over the seeds, unless a heading says mean. The interval is a 95% "
    "bootstrap interval. ~ marks a row that the seeds cannot tell apart from the next."
)

MARK_LEGEND = "* marks your runs. The other rows are published."

_HEADINGS = {
    "corrected_qd_score": "QD-score",
    "reproducibility_score": "reproducibility",
    "optimality_gap": "gap",
    "corrected_coverage": "coverage",
    "corrected_mean_fitness": "mean fitness",
    "corrected_max_fitness": "best fitness",
    "placement_accuracy": "placement",
    "mean_optimality_gap": "mean gap",
}


@dataclass(frozen=True)
class Table:
    title: str
    headings: list[str]
    rows: list[list[str]]

    def text(self, style: str = "simple") -> str:
        align = ["left" if heading == "algorithm" else "right" for heading in self.headings]
        return tabulate(self.rows, self.headings, style, disable_numparse=True, colalign=align)

    def markdown(self) -> str:
        escaped = [[as_markdown(cell) for cell in row] for row in (self.headings, *self.rows)]
        body = Table(self.title, escaped[0], escaped[1:]).text("pipe")
        return f"## {as_markdown(self.title)}\n\n{body}"


def tables_of(board: Board, marked: Collection[str] = ()) -> list[Table]:
    """The overall table, if there is one, then a table for each task."""
    tables = []
    if len(board.rules.tasks) > 1 and len(board.overall):
        rows = [
            [str(rank), _name(algorithm, marked), *map(number, values)]
            for algorithm, rank, *values in board.overall.itertuples(index=False)
        ]
        headings = ["rank", "algorithm", *map(heading, board.overall.columns[2:])]
        tables.append(Table("Overall", headings, rows))
    for task, entrants in board.leaderboard.groupby("task", sort=False):
        tables.append(_task_table(str(task), entrants, board, marked))
    if len(board.recoveries):
        tables.append(_recovery_table(board.recoveries, marked))
    return tables


def _recovery_table(recoveries: pd.DataFrame, marked: Collection[str]) -> Table:
    def trials(count: int) -> str:
        return str(count) if count <= MAX_TRIALS else f"over {MAX_TRIALS}"

    rows = [
        [
            heading(row.adaptation),
            _name(row.algorithm, marked),
            f"{row.success:.1%}",
            trials(row.median_trials),
            " to ".join(dict.fromkeys(map(trials, (row.p5_trials, row.p95_trials)))),
            "" if pd.isna(row.holds_working_elite) else f"{row.holds_working_elite:.1%}",
        ]
        for row in recoveries.itertuples()
    ]
    headings = ["adaptation", "algorithm", "success", "median trials", "5th to 95th percentile"]
    return Table("Ways of adapting", [*headings, heading("holds_working_elite")], rows)


def _task_table(task: str, entrants: pd.DataFrame, board: Board, marked: Collection[str]) -> Table:
    first, *others = board.rules.ranking
    measure = entrants["measure"].iloc[0]
    later = [each.column + "_mean" * (each.average == "mean") for each in others]
    wanted = dict.fromkeys([*later, *board.rules.columns])
    shown = [c for c in wanted if c != measure and c in entrants and entrants[c].notna().any()]
    rows = [
        [
            f"{row['rank']}{'~' if row['tied_with_next'] else ' '}",
            _name(row["algorithm"], marked),
            str(row["seeds"]),
            f"{row['budget']:,}",
            number(row[first.average]),
            ""
            if pd.isna(row["ci_low"])
            else f"{number(row['ci_low'])} to {number(row['ci_high'])}",
            *(number(row[column]) for column in shown),
        ]
        for row in entrants.to_dict("records")
    ]
    ranked_by = "mean " * (first.average == "mean") + heading(measure)
    headings = ["rank", "algorithm", "seeds", "budget", ranked_by, "interval"]
    return Table(task, headings + [heading(column) for column in shown], rows)


def as_text(board: Board, marked: Collection[str] = ()) -> str:
    tables = tables_of(board, marked)
    # In a terminal the last lines are the ones in sight.
    tables.sort(key=lambda table: table.title == "Overall")
    return "\n\n".join([*(f"{table.title}\n{table.text()}" for table in tables), LEGEND])


def heading(column: str) -> str:
    return _HEADINGS.get(column, re.sub(r"(.*)_mean$", r"mean \1", column).replace("_", " "))


def number(value: Any) -> str:
    if pd.isna(value):
        return ""
    if abs(value) >= 10_000:
        return f"{value:,.0f}"
    value = round(value, 4) + 0.0  # No "-0.0000".
    return f"{value:,.1f}" if abs(value) >= 100 else f"{value:.4f}"


def _name(algorithm: str, marked: Collection[str]) -> str:
    return f"{algorithm} *" if algorithm in marked else algorithm


def as_markdown(text: str) -> str:
    """Text that Markdown shows as it is."""
    return re.sub(r"([\\`*_\[\]<>|&$!#])", r"\\\1", " ".join(text.split()))
