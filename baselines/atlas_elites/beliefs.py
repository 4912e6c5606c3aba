"""What is known of each solution, and what follows from it."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

import uqdbench
from uqdbench import Floats, Integers

# A guess is loosened once the samples differ from it by this many of their variances.
_SURPRISES = (9.0, 5.0)


class Estimate(NamedTuple):
    outcome: Floats
    doubt: Floats


class Children(NamedTuple):
    """Solutions, with what is expected of them before any sample."""

    solutions: Floats
    guess: Estimate
    noise: Floats
    #: The sheet that each descends from, or 0.
    sheet: Integers


def rows_of[Table: tuple[Any, ...]](table: Table, rows: Integers) -> Table:
    """These rows of every array in a named tuple, and in those inside it."""
    return type(table)(
        *(
            rows_of(each, rows) if isinstance(each, tuple) else each.take(rows, axis=0)
            for each in table
        )
    )


def joined[Table: tuple[Any, ...]](tables: Sequence[Table]) -> Table:
    columns = zip(*tables, strict=True)
    return type(tables[0])(
        *(joined(each) if isinstance(each[0], tuple) else np.concatenate(each) for each in columns)
    )


def with_guess(own: Estimate, guess: Estimate, scales: Floats) -> Estimate:
    """A child is usually like its parent, but now and then quite unlike it."""
    return weighed(own, Estimate(guess.outcome, _loosened(*own, *guess, scales)))


def weighed(own: Estimate, other: Estimate) -> Estimate:
    """Two independent estimates as one. The first stands exactly if it has no doubt."""
    return Estimate(*_weighed(*own, *other))


@uqdbench.kernel
def _loosened(
    own: Floats, own_doubt: Floats, guess: Floats, guess_doubt: Floats, scales: Floats
) -> Floats:
    doubt = np.empty(own_doubt.shape)
    for row in range(len(own)):
        apart = 0.0
        for column in range(1, len(scales)):
            apart += (own[row, column] - guess[row, column]) ** 2 * scales[column]
        for part, square in enumerate(((own[row, 0] - guess[row, 0]) ** 2, apart)):
            surprise = square - _SURPRISES[part] * own_doubt[row, part]
            doubt[row, part] = max(guess_doubt[row, part], surprise)
    return doubt


@uqdbench.kernel
def _weighed(
    own: Floats, own_doubt: Floats, other: Floats, other_doubt: Floats
) -> tuple[Floats, Floats]:
    outcome, doubt = own.copy(), np.empty(own_doubt.shape)
    for row in range(len(own)):
        for part in range(2):
            weight = own_doubt[row, part] / (own_doubt[row, part] + other_doubt[row, part] + 1e-300)
            doubt[row, part] = weight * other_doubt[row, part]
            for column in range(part, own.shape[1] if part else 1):
                outcome[row, column] += weight * (other[row, column] - own[row, column])
    return outcome, doubt


@uqdbench.kernel
def chances(places: Floats, doubt: Floats, low: Floats, high: Floats, spacing: Floats) -> Floats:
    """The share of its worth that a solution delivers to the box that it is believed to be in.

    That is 1 / (1 + miss). Past a wall z deviations away, a normal variable is expected to lie by
    about 0.4 (1 − z / 3.3)⁴ deviations.
    """
    count, axes = places.shape
    shares = np.empty(count)
    for row in range(count):
        deviation, beyond = math.sqrt(doubt[row]), 0.0
        for axis in range(axes):
            scale = 1 / (3.3 * deviation * spacing[axis] + 1e-100)
            for room in (places[row, axis] - low[row, axis], high[row, axis] - places[row, axis]):
                beyond += max(1 - max(room, 0.0) * scale, 0.0) ** 4
        shares[row] = 1 / (1 + 0.4 * deviation * beyond * math.sqrt(2 / axes))
    return shares
