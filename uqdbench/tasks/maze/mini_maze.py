"""A miniature deceptive maze, for a point that makes 20 moves."""

import math
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from uqdbench.core.checks import Floats
from uqdbench.core.compiled import kernel
from uqdbench.core.elementary import cos_sin_of_turns
from uqdbench.tasks.environment import Environment

_SIDE, _MOVE, _START, _GOAL = 10.0, 2.0, 1.0, 9.0
_WALLS = ((0.0, 3.35, 7.0, 3.35), (1.5, 6.35, 10.0, 6.35))
_GAP = 1e-6


@dataclass(frozen=True, kw_only=True)
class MiniMaze(Environment, trusted=True):
    """Each gene is the absolute heading of one move. The descriptor is the end point.

    BibTeX: qualitydiversityarticle
    """

    phenotype_span: ClassVar[float] = math.tau

    @property
    def genes(self) -> int:
        return 20

    @property
    def dimensions(self) -> int:
        return 2

    @property
    def fitness_bounds(self) -> tuple[float, float]:
        return -9 * math.sqrt(2), 0.0

    def evaluate(self, solutions: Floats, **noise: Floats) -> tuple[Floats, Floats]:
        ends = _end_points(solutions)
        dx, dy = (ends - _GOAL).T
        return 0.0 - np.sqrt(dx * dx + dy * dy), ends

    def sketch(self, solutions: Floats) -> Floats:
        places = [_end_points(solutions[:, :moves].copy()) for moves in range(self.genes + 1)]
        return np.stack(places, axis=1)

    def scenery(self) -> Floats:
        return np.array(_WALLS)

    def landmarks(self) -> dict[str, tuple[float, float]]:
        return {"start": (_START, _START), "goal": (_GOAL, _GOAL)}


@kernel
def _end_points(solutions: Floats) -> Floats:
    count, moves = solutions.shape
    ends = np.empty((count, 2))
    scratch = np.empty((3, 128))
    genes, xs, ys = scratch[0], scratch[1], scratch[2]
    for first in range(0, count, len(genes)):
        block = solutions[first : first + len(genes)]
        for i in range(len(block)):
            xs[i] = ys[i] = _START
        for move in range(moves):
            for i in range(len(block)):
                genes[i] = block[i, move]
            for i in range(len(block)):
                cosine, sine = cos_sin_of_turns(genes[i] - 0.5)
                x, y = xs[i], ys[i]
                next_y = y + _MOVE * sine
                for wall in range(len(_WALLS)):
                    left, height, right, _ = _WALLS[wall]
                    crosses = (y - height) * (next_y - height) <= 0
                    # Clipped, or the point would slip round a wall outside the box.
                    at = min(max(x + (height - y) * cosine / sine, 0.0), _SIDE)
                    stop = height - _GAP if y < height else height + _GAP
                    next_y = stop if crosses & (left <= at) & (at <= right) else next_y
                xs[i] = min(max(x + _MOVE * cosine, 0.0), _SIDE)
                ys[i] = min(max(next_y, 0.0), _SIDE)
        for i in range(len(block)):
            ends[first + i, 0], ends[first + i, 1] = xs[i], ys[i]
    return ends
