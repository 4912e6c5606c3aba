"""Scores against evaluations, as plain numbers for whatever draws them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import stats

from uqdbench.core.checks import Floats
from uqdbench.core.errors import InputError, unknown_name
from uqdbench.core.settings import label
from uqdbench.evaluation.runner import Result
from uqdbench.evaluation.scores import SCORE_NAMES
from uqdbench.results import ranking
from uqdbench.results.board import Board, Rules
from uqdbench.results.migration import known_task
from uqdbench.results.selection import (
    STANDING_FOR_OTHERS,
    Names,
    chosen_algorithms,
    chosen_tasks,
    criterion_of,
)
from uqdbench.suites.suite import Criterion

SOLVED = "solved"


@dataclass(frozen=True, kw_only=True)
class Curve:
    """One algorithm on one task, over its seeds.

    `middle` is their median, between the quartiles `low` and `high`. For the score "solved" it is
    the share of the seeds that have solved the task, within its exact 95% interval.
    """

    task: str
    algorithm: str
    #: The algorithm of which this is a tuned copy, if it is one.
    tunes: str | None
    #: The column that is shown. It can differ from task to task.
    score: str
    lower_is_better: bool
    #: Whether each value holds until the next, so that the curve is drawn as stairs.
    steps: bool
    seeds: int
    evaluations: list[int]
    middle: list[float]
    low: list[float]
    high: list[float]


def curves_of(
    board: Board, score: str | None = None, *, algorithms: Names = None, tasks: Names = None
) -> list[Curve]:
    """Task by task, from the first in rank to the last, or in the order of `algorithms`.

    `score` is a column, or "lookup" or "headline" as for a `Criterion`. One that is not among
    `curve_scores` gives a single point. By default it is what the board ranks by, or the headline
    score where only that has a curve.
    """
    named = chosen_algorithms(algorithms, board.leaderboard["algorithm"])
    curves = []
    for task in chosen_tasks(tasks, board.runs["task"]):
        runs, points = (table[table["task"] == task] for table in (board.runs, board.history))
        points = _with_ends(_with_corrected_gap(points, runs), runs)
        column = _column(board, score, runs, points)
        sign = ranking.signs(criterion_of(column, board.rules.ranking), pd.Series([column]))
        entrants = board.leaderboard[board.leaderboard["task"] == task].set_index("algorithm")
        runs_of = runs.groupby("algorithm").indices
        scored = (
            points[["algorithm", "seed", "evaluations"]].assign(score=points.get(column)).dropna()
        )
        points_of = dict(list(scored.groupby("algorithm")))
        for name in (
            entrants.index if algorithms is None else filter(entrants.index.__contains__, named)
        ):
            if column == SOLVED:
                spent, band = _share_solved(
                    runs.iloc[runs_of[name]], runs["evaluations_to_solve"].min()
                )
            elif name in points_of:
                spent, band = _quartiles(points_of[name])
            else:
                continue
            tunes = entrants.at[name, "tunes"]
            curves.append(
                Curve(
                    task=task,
                    algorithm=name,
                    tunes=None if pd.isna(tunes) else tunes,
                    score=column,
                    lower_is_better=bool(sign.item() > 0),
                    steps=column == SOLVED,
                    seeds=len(runs_of[name]),
                    evaluations=spent.astype(int).tolist(),
                    **dict(zip(("low", "middle", "high"), band.tolist(), strict=True)),
                )
            )
    return curves


def curve_scores(board: Board) -> list[str]:
    """The scores that have a curve on one of the board's tasks at least."""
    found: set[str] = set()
    for task, runs in board.runs.groupby("task"):
        points = board.history[board.history["task"] == task]
        found.update(_scores(runs, _with_corrected_gap(points, runs)))
    return [name for name in (*SCORE_NAMES, SOLVED) if name in found]


def has_curves(board: Board) -> bool:
    """Whether what it shows by default is more than a point for each run."""
    return len(board.history) > len(board.runs) or board.rules.ranking[0].column == SOLVED


def board_of_results(results: Sequence[Result]) -> Board:
    """Runs that were made one by one, as much of a board as their curves need."""
    if not results or not all(isinstance(each, Result) for each in results):
        raise InputError("There are no results to draw: pass a board, or what uqdbench.run gives.")
    rows, histories = [], []
    for each in results:
        spec = each.task.spec
        key = {
            "task": spec.id,
            "algorithm": label(each.algorithm, each.settings),
            "seed": each.seed,
        }
        histories.append(each.history.assign(**key))
        row = histories[-1].iloc[-1].to_dict() | {"headline": spec.headline, "budget": each.budget}
        if spec.solved_fitness is not None:
            solved = each.evaluations_to_solve
            row |= {SOLVED: int(solved is not None), "evaluations_to_solve": solved or np.nan}
        rows.append(row)
    runs = pd.DataFrame(rows)
    rules = Rules(
        name="", description="", tasks=(*runs["task"].unique(),), ranking=(Criterion(),), columns=()
    )
    return Board(rules, runs, pd.concat(histories, ignore_index=True))


def _scores(runs: pd.DataFrame, points: pd.DataFrame) -> list[str]:
    kept = [name for name in SCORE_NAMES if name in points and points[name].notna().any()]
    return kept + [SOLVED] * bool(SOLVED in runs and runs[SOLVED].notna().all())


def _column(board: Board, score: str | None, runs: pd.DataFrame, points: pd.DataFrame) -> str:
    task = runs["task"].iloc[0]
    if score is None or score in STANDING_FOR_OTHERS:
        names = ranking.measure_names(runs, criterion_of(score, board.rules.ranking).column)
        column = SOLVED if names.iloc[0] == "evaluations_to_solve" else names.iloc[0]
        whole = column == SOLVED or (column in points and points[column].notna().all())
        return column if whole else runs["headline"].iloc[0]
    if score == "evaluations_to_solve":
        raise InputError(f"Only some runs have {score}. The score {SOLVED!r} shows it for all.")
    known = [name for name in ranking.measures(points) if name != "evaluations"]
    if score not in known:
        raise unknown_name("score", score, [*known, *STANDING_FOR_OTHERS])
    if points[score].isna().all():
        raise InputError(f"There is no {score} on {task}. Choose another score, or other tasks.")
    return score


def _with_ends(points: pd.DataFrame, runs: pd.DataFrame) -> pd.DataFrame:
    """What was measured only at the end of a run joins its last point."""
    final = [name for name in ranking.measures(runs) if name not in points]
    key = ["algorithm", "seed", "evaluations"]
    return points.merge(runs[key + final].drop_duplicates(key), "left", key)


def _with_corrected_gap(points: pd.DataFrame, runs: pd.DataFrame) -> pd.DataFrame:
    """A stored curve lacks `optimality_gap`, which follows from its headline score and its end."""
    if (
        "optimality_gap" in points
        or "optimality_gap" not in runs
        or runs["optimality_gap"].isna().any()
    ):
        return points
    task = known_task(runs["task"].iloc[0])
    if task is None or task.spec.environment.preference is not None:
        return points  # The gap is then of another sum than the headline score.
    headline = runs["headline"].iloc[0]
    best = runs[headline] / (1 - runs["optimality_gap"])
    # A run that ends with nothing does not tell the best score, but one with its seed may.
    best = best.groupby(runs["seed"]).first()
    reached = (points[headline] / points["seed"].map(best)).mask(points[headline] == 0, 0)
    return points.assign(optimality_gap=1 - reached)


def _quartiles(points: pd.DataFrame) -> tuple[Floats, Floats]:
    """Seeds reach their checkpoints at different counts, so they are read at common ones.

    A run that has ended keeps its last score, so that a curve ends at the table's median.
    """
    table = np.array([points[name].to_numpy(float) for name in ("evaluations", "score", "seed")])
    table = table[:, table[0].argsort()]
    runs = [table[:2, table[2] == seed] for seed in np.unique(table[2])]
    first, last = (max(spent[end] for spent, _ in runs) for end in (0, -1))
    marks = max((spent for spent, _ in runs), key=len)
    common = np.unique(np.r_[marks[:-1].clip(first), last])
    values = [np.interp(common, spent, scores) for spent, scores in runs]
    return common, np.percentile(values, [25, 50, 75], axis=0)


def _share_solved(runs: pd.DataFrame, earliest: float) -> tuple[Floats, Floats]:
    """From before the task's earliest solution to the budget, with Clopper and Pearson's band."""
    times, budget = np.sort(runs["evaluations_to_solve"].dropna()), runs["budget"].max()
    start = budget // 100 if np.isnan(earliest) else earliest // 2
    spent = np.unique([max(1, start), *times, budget])
    solved, tail = np.searchsorted(times, spent, side="right"), (1 - ranking.CONFIDENCE) / 2
    unsolved = len(runs) - solved
    low = np.where(solved, stats.beta.ppf(tail, solved, unsolved + 1), 0)
    high = np.where(unsolved, stats.beta.isf(tail, solved + 1, unsolved), 1)
    return spent, np.array([low, solved / len(runs), high])
