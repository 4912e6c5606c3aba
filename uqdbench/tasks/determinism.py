"""Refusing a function with randomness of its own, whose lucky samples would pass for exact."""

from collections.abc import Callable, Mapping

import numpy as np

from uqdbench.core.checks import Floats
from uqdbench.core.errors import InputError

Outcome = tuple[Floats, Floats]

_FEWEST_ROWS, _MOST_ROWS = 16, 64
_ROUNDING, _SINGLE_ROUNDING = 1e-9, 1e-4


def require_deterministic(
    evaluate: Callable[..., Outcome], solutions: Floats, noise: Mapping[str, Floats], first: Outcome
) -> None:
    """Evaluate some of the solutions again, and raise unless they have their `first` outcome.

    They go into other rows, since a generator that is seeded inside repeats row by row.
    """
    if not len(solutions):
        return
    chosen = np.arange(len(solutions))[:: -(-len(solutions) // _MOST_ROWS)]
    rows = np.resize(chosen[::-1], max(len(chosen), _FEWEST_ROWS))

    def again() -> Floats:
        inputs = {name: each[rows] for name, each in noise.items()}
        return np.column_stack(evaluate(solutions[rows], **inputs))

    before, moved = np.column_stack([each[rows] for each in first]), again()
    if _alike(before, moved, _ROUNDING):
        return
    # Single precision rounds otherwise in another batch, but not in the same one.
    if not (_alike(before, moved, _SINGLE_ROUNDING) and _alike(moved, again(), _ROUNDING)):
        raise InputError(
            "The task's function gave two answers for one solution, so it is not deterministic. "
            "Register it with simulate=, which hands it a generator to draw from, or take its "
            "noise out and declare that with uncertainty=[...]."
        )


def _alike(left: Floats, right: Floats, tolerance: float) -> bool:
    """Whether no column differs by more than this share of its largest value, or of 0.001."""
    return bool((abs(left - right) <= tolerance * (abs(left).max(axis=0) + 1e-3)).all())


class Watched:
    """Calls a user's function, and tests it each time that the solutions seen have doubled."""

    def __init__(self, evaluate: Callable[..., Outcome]) -> None:
        self._evaluate = evaluate
        self._seen = self._due = 0

    def test_next(self) -> None:
        self._due = 0

    def __call__(self, solutions: Floats, **noise: Floats) -> Outcome:
        outcome = self._evaluate(solutions, **noise)
        self._seen += len(solutions)
        if self._seen >= self._due and len(solutions):
            require_deterministic(self._evaluate, solutions, noise, outcome)
            self._due = 2 * self._seen
        return outcome
