"""A board's tables as people read them: in a terminal, in Markdown and on a page."""

import re
import textwrap
from collections import defaultdict
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from itertools import takewhile
from typing import Any

import pandas as pd
from tabulate import tabulate

from uqdbench.recovery.table import TrialColumns
from uqdbench.results.board import Board
from uqdbench.tasks.ids import TaskId

_LEGEND = (
    "Values are medians over the seeds, unless a heading says mean. A gap is the share of the best "
    "score that is missed, so lower is better. The interval is a 95% bootstrap interval. ~ marks a "
    "row that the seeds cannot tell apart from the next."
)
_TUNED = "Ranks are at the default settings. Tuned gives the value and (rank) with tuned ones."

MARK_LEGEND = "* marks your runs. The other rows are published."

#: The headings of the columns that hold words, and not numbers.
WORDS = ("algorithm", "adaptation", "damage", "task", "rival", "score", "verdict")

_HEADINGS = {
    "corrected_qd_score": "QD-score",
    "reproducibility_score": "reproducibility",
    "illusory_qd_score": "illusory QD-score",
    "lookup_score": "look-up score",
    "lookup_gap": "look-up gap",
    "optimality_gap": "corrected gap",
    "corrected_coverage": "coverage",
    "corrected_mean_fitness": "mean fitness",
    "corrected_max_fitness": "best fitness",
    "placement_accuracy": "placement",
}


@dataclass(frozen=True)
class Table:
    title: str
    headings: list[str]
    rows: list[list[str]]
    #: What a reader should know of the rows that are not there.
    note: str = ""

    def text(self, style: str = "simple") -> str:
        align = ["left" if heading in WORDS else "right" for heading in self.headings]
        # A terminal is narrow, so there each word of a heading gets a line.
        headings = [
            each.replace(" ", "\n") if style == "simple" else each for each in self.headings
        ]
        return tabulate(self.rows, headings, style, disable_numparse=True, colalign=align)

    def markdown(self) -> str:
        escaped = [[as_markdown(cell) for cell in row] for row in (self.headings, *self.rows)]
        body = Table(self.title, escaped[0], escaped[1:]).text("pipe")
        return f"## {as_markdown(self.title)}\n\n{body}\n\n{as_markdown(self.note)}".rstrip()


def legend(board: Board) -> str:
    return f"{_LEGEND} {_TUNED}" if "tunes" in board.runs else _LEGEND


def tables_of(board: Board, marked: Collection[str] = ()) -> list[Table]:
    """The overall table, if there are several tasks, then a table for each task."""
    tables = []
    for task, entrants in board.leaderboard.groupby("task", sort=False):
        tables.append(_task_table(str(task), entrants, board, marked))
    if len(board.rules.tasks) > 1:
        tables.insert(0, _overall_table(board, marked))
    elif tables:
        tables[0] = replace(tables[0], note=_left_out(board, {}))
    if board.rules.trials and len(board.recoveries):
        tables.append(_recovery_table(board.recoveries, board.rules.trials, marked))
    return tables


def _overall_table(board: Board, marked: Collection[str]) -> Table:
    table, tasks = board.overall, len(board.rules.tasks)
    usual = board.leaderboard[board.leaderboard["tunes"].isna()]
    counts = usual["algorithm"].value_counts().sort_index()
    partial = {
        name: f"run on only {n} of the {tasks} tasks" for name, n in counts.items() if n < tasks
    }
    if table.empty:
        return Table("Overall", [], [], f"No algorithm has run on all {tasks} tasks.")
    beside = [name for name in table if name.startswith("mean_")]
    beside = [name for name in beside if name != f"mean_{table['measure'].iloc[0]}"]
    tuned = set(board.leaderboard["tunes"].dropna()) if "tuned_mean" in table else None
    rows = [
        [
            str(row["rank"]),
            _name(row["algorithm"], marked),
            number(row["mean"]),
            _interval(row),
            *(
                [_tuned(row["tuned_mean"], row["tuned_rank"]) * (row["algorithm"] in tuned)]
                if tuned
                else []
            ),
            *(number(row[name]) for name in beside),
        ]
        for row in table.to_dict("records")
    ]
    headings = ["rank", "algorithm", f"mean {heading(table['measure'].iloc[0])}", "interval"]
    headings += ["tuned"] * bool(tuned) + [
        f"mean {heading(n.removeprefix('mean_'))}" for n in beside
    ]
    return Table("Overall", headings, rows, _left_out(board, partial))


def _left_out(board: Board, partial: dict[str, str]) -> str:
    present, by_reason = set(board.runs["algorithm"]), defaultdict(list)
    absent = {name: why for name, why in board.rules.left_out.items() if name not in present}
    for name, reason in (partial | absent).items():
        by_reason[reason].append(name)
    return " ".join(f"Left out: {', '.join(names)} ({why})." for why, names in by_reason.items())


def _interval(row: dict[str, Any]) -> str:
    return "" if pd.isna(row["ci_low"]) else f"{number(row['ci_low'])} to {number(row['ci_high'])}"


def _tuned(value: float, rank: int) -> str:
    return f"{number(value)} ({rank})"


def _recovery_table(recoveries: pd.DataFrame, ways: TrialColumns, marked: Collection[str]) -> Table:
    most, early = ways.max_trials, ways.early_trials

    def trials(count: int) -> str:
        return str(count) if count <= most else f"over {most}"

    def between(low: str, high: str, spell: Callable[[Any], str]) -> list[str]:
        ends = zip(recoveries[low], recoveries[high], strict=True)
        return [" to ".join(dict.fromkeys(map(spell, each))) for each in ends]

    def share(value: float) -> str:
        return "" if pd.isna(value) else f"{value:.1%}"

    columns = {"damage": recoveries["damage"]} if "damage" in recoveries else {}
    columns |= {
        "adaptation": recoveries["adaptation"].map(heading),
        "algorithm": [_name(each, marked) for each in recoveries["algorithm"]],
        "mean success": recoveries["success"].map(share),
        "median trials": recoveries["median_trials"].map(trials),
        "5th to 95th percentile": between("p5_trials", "p95_trials", trials),
    }
    note = (
        "Each row pools the damages of all seeds, and the algorithm is the one that built the map. "
        f"Success is the share of them that were overcome within {most} trials: higher is better, "
        "and so are fewer trials."
    )
    if "holds_working_elite" in recoveries:
        columns["mean holds working elite"] = recoveries["holds_working_elite"].map(share)
        note += " A map holds a working elite if any of its elites would succeed."
    if early:
        columns |= {
            f"performance in {early} trials": recoveries["median_early"].map(number),
            "quartiles": between("q1_early", "q3_early", number),
            "final performance": recoveries["median_final"].map(number),
            "trials spent": recoveries["median_spent"].map("{:g}".format),
        }
        note += " Higher performance is better. Trials are spent until a way stops by itself."
    rows = [list(row) for row in zip(*columns.values(), strict=True)]
    return Table("Ways of adapting", list(columns), rows, note)


def _task_table(task: str, entrants: pd.DataFrame, board: Board, marked: Collection[str]) -> Table:
    first, *others = board.rules.ranking
    measure = entrants["measure"].iloc[0]
    headline = board.runs.loc[board.runs["task"] == task, "headline"].iloc[0]
    later = [each.column + "_mean" * (each.average == "mean") for each in others]
    wanted = dict.fromkeys(
        headline if c == "headline" else c for c in (*later, *board.rules.columns)
    )
    shown = [c for c in wanted if c != measure and c in entrants and entrants[c].notna().any()]
    records, names = entrants.to_dict("records"), set(entrants["algorithm"])
    tuned = {
        row["tunes"]: _tuned(row[first.average], row["rank"])
        for row in records
        if row["tunes"] in names
    }
    rows = [
        [
            f"{row['rank']}{'~' if row['tied_with_next'] else ' '}",
            _name(row["algorithm"], marked),
            str(row["seeds"]),
            f"{row['budget']:,}",
            number(row[first.average]),
            _interval(row),
            *([tuned.get(row["algorithm"], "")] if tuned else []),
            *(number(row[column]) for column in shown),
        ]
        for row in records
        if row["tunes"] not in names
    ]
    ranked_by = "mean " * (first.average == "mean") + heading(measure)
    headings = ["rank", "algorithm", "seeds", "budget", ranked_by, "interval"]
    return Table(
        textwrap.shorten(task, 200, placeholder=" ...]"),
        headings + ["tuned"] * bool(tuned) + list(map(heading, shown)),
        rows,
    )


def as_text(board: Board, marked: Collection[str] = ()) -> str:
    tables = tables_of(board, marked)
    # In a terminal the last lines are the ones in sight.
    tables.sort(key=lambda table: table.title == "Overall")
    texts = ("\n".join(filter(None, [each.title, each.text(), each.note])) for each in tables)
    return "\n\n".join([*texts, legend(board)])


def heading(column: str) -> str:
    return _HEADINGS.get(column, re.sub(r"(.*)_mean$", r"mean \1", column).replace("_", " "))


def averaged(column: str, average: str) -> str:
    """Such as "median look-up gap"."""
    return (
        "share solved"
        if (column, average) == ("solved", "mean")
        else f"{average} {heading(column)}"
    )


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
    # It takes two tildes to strike out what lies between them.
    return re.sub(r"([\\`*_\[\]<>|&$!#]|~(?=.*~))", r"\\\1", " ".join(text.split()))


def short_names(tasks: Collection[str]) -> dict[str, str]:
    """The tasks without their version and the words that all begin with, if they stay apart."""
    parts = [TaskId.parse(task) for task in tasks]
    words = [each.name.split("-") for each in parts]
    shared = len(list(takewhile(lambda same: len(set(same)) == 1, zip(*words, strict=False))))
    shared = min(shared, min(map(len, words)) - 1)
    short = ["-".join(own[shared:]) + each.spelled for own, each in zip(words, parts, strict=True)]
    return dict(zip(tasks, short if 1 < len(set(short)) == len(tasks) else tasks, strict=True))
