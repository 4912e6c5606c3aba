"""Whether two boards put the same algorithms in the same order."""

from collections.abc import Hashable
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import stats

from uqdbench.core.checks import Floats
from uqdbench.core.errors import InputError
from uqdbench.results.board import Board
from uqdbench.results.overall import mean_over_tasks
from uqdbench.results.selection import scored
from uqdbench.results.significance import interval_over_seeds, share_instances

_FEWEST = 3


class Agreement(NamedTuple):
    #: Kendall's τ-b: 1 for the same order, and −1 for the reverse.
    tau: float
    #: The 95% bootstrap interval over seeds. It holds for these algorithms, and no others.
    low: float
    high: float
    algorithms: tuple[str, ...]


def rank_agreement(one: Board, other: Board) -> Agreement:
    """Of the overall rankings of the algorithms that are in both, at their default settings.

    An algorithm counts on a board if it ran on every task there, with however many seeds.
    """
    boards = (one, other)
    costs = [_costs(board) for board in boards]
    names = sorted(costs[0].keys() & costs[1].keys())
    if len(names) < _FEWEST:
        raise InputError(
            f"An order takes {_FEWEST} algorithms, but {len(names)} ran on every task of both "
            f"{one.rules.name} and {other.rules.name}."
        )
    samples: list[tuple[Hashable, pd.Series]] = [
        ((side, None if share_instances(board.runs) else name), on_task)
        for side, board in enumerate(boards)
        for name in names
        for on_task in costs[side][name]
    ]

    def tau(drawn: list[Floats]) -> Floats:
        rest = iter(drawn)
        means = [
            mean_over_tasks([next(rest) for _ in board.rules.tasks], board.rules.ranking[0].average)
            for board in boards
            for _ in names
        ]
        # Rounded, so that means that are equal on paper tie.
        return np.apply_along_axis(_tau, 0, np.round(means, 12))

    found = float(tau([each.to_numpy() for _, each in samples]))
    low, high = interval_over_seeds(tau, samples)
    return Agreement(found, float(low), float(high), tuple(names))


def _tau(both: Floats) -> float:
    """A board on which all tie has no order, and so agrees with nothing."""
    first, second = np.split(both, 2)
    return stats.kendalltau(first, second).statistic if np.ptp(first) and np.ptp(second) else 0.0


def _costs(board: Board) -> dict[str, list[pd.Series]]:
    """For each algorithm that ran on every task, each task's seeds. Lower is better."""
    runs = scored(board, board.rules.tasks, board.rules.ranking[0])
    runs = runs[runs["tunes"].isna()].dropna(subset="pooled").set_index("seed")
    return {
        str(name): [each["pooled"] * each["pooled_sign"] for _, each in own.groupby("task")]
        for name, own in runs.groupby("algorithm")
        if own["task"].nunique() == len(board.rules.tasks)
    }
