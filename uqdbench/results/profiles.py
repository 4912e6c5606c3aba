"""Performance profiles (Agarwal et al. 2021): the share of runs that reach each score."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from uqdbench.core.checks import Floats
from uqdbench.core.errors import InputError
from uqdbench.results.board import Board
from uqdbench.results.curves import SOLVED
from uqdbench.results.selection import criterion_of, scored
from uqdbench.results.significance import interval_over_seeds

# No figure shows more steps than this.
_MOST_THRESHOLDS = 400


@dataclass(frozen=True, kw_only=True)
class Profile:
    """At each threshold, the share of runs that are at least so good, with its 95% interval."""

    algorithm: str
    score: str
    lower_is_better: bool
    thresholds: Floats
    share: Floats
    low: Floats
    high: Floats


def profiles_of(
    board: Board, score: str | None, algorithms: Sequence[str], tasks: Sequence[str]
) -> list[Profile]:
    """Each task weighs the same, whatever its seeds. A run without the score reaches nothing."""
    criterion = criterion_of(score, board.rules.ranking)
    if criterion.column == SOLVED:  # A profile of noughts and ones would be flat.
        criterion = criterion_of("evaluations_to_solve", board.rules.ranking)
    runs = scored(board, tasks, criterion)
    name, sign = runs["pooled_name"].iloc[0], runs["pooled_sign"].iloc[0]
    costs = (sign * runs["pooled"]).set_axis(runs["seed"])
    if costs.isna().all():
        raise InputError(f"None of these runs has a value of {name}.")
    profiles = []
    for algorithm in algorithms:
        own = [
            costs[((runs["algorithm"] == algorithm) & (runs["task"] == t)).to_numpy()]
            for t in tasks
        ]
        for task in (task for task, each in zip(tasks, own, strict=True) if each.empty):
            raise InputError(
                f"A profile needs runs on every task, and {algorithm} has none on {task}. Choose "
                "other algorithms or tasks."
            )
        steps = np.unique([costs.min(), *pd.concat(own).dropna(), costs.max()])
        steps = steps[np.linspace(0, len(steps) - 1, min(len(steps), _MOST_THRESHOLDS)).astype(int)]
        share = partial(_share_within, steps)
        low, high = interval_over_seeds(share, [(None, each) for each in own], outputs=len(steps))
        profiles.append(
            Profile(
                algorithm=algorithm,
                score=name,
                lower_is_better=bool(sign > 0),
                thresholds=sign * steps,
                share=share([each.to_numpy() for each in own]),
                low=low,
                high=high,
            )
        )
    return profiles


def _share_within(limits: Floats, costs: list[Floats]) -> Floats:
    return np.mean([np.greater_equal.outer(limits, each).mean(axis=-1) for each in costs], axis=0)
