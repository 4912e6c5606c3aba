"""Making the best-known archives of the redundant arm, cell by cell. Not black-box, on purpose."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np
from scipy.optimize import minimize
from scipy.spatial import KDTree
from tqdm import tqdm

from uqdbench.core.checks import Floats, Integers
from uqdbench.evaluation.runner import run
from uqdbench.tasks.arm.best_known import ARM, GRID, JOINT_SIGMA
from uqdbench.tasks.registry import spec
from uqdbench.tasks.task import Task

_JOINTS = ARM.genes
_LINK, _HALF_CELL = 0.5 / _JOINTS, 0.005
# Tips stay this far inside their cells. Rounding the genes to float32 moves one by 4.3e-7 at most.
_MARGIN = 2e-6


def _nearest_points() -> Floats:
    """The point of each cell that is nearest the arm's base, relative to the base."""
    centres = GRID.centres - 0.5
    return np.sign(centres) * (np.abs(centres) - _HALF_CELL + _MARGIN)


def _cells_within(radius: float) -> Integers:
    return np.flatnonzero(np.hypot(*_nearest_points().T) < radius)


def _genes(headings: Floats) -> Floats:
    """The genes of arms whose links point in these directions."""
    turns = np.diff(headings, axis=1, prepend=0) / math.tau
    return (turns + 0.5) % 1


def _elbow(points: Floats, links: int, radius: Floats) -> Floats:
    """Headings of an even number of links, bent once, that reach `radius` towards each point."""
    bend = np.arccos(np.minimum(radius / (links * _LINK), 1))
    sides = np.repeat([1, -1], links // 2)
    return np.arctan2(points[:, 1], points[:, 0])[:, None] + bend[:, None] * sides


def steady_sign() -> Floats:
    """Optimal for TwoVariance: a straight joint makes the product of the angles 0."""
    points = _nearest_points()[_cells_within(0.5)]
    return _genes(_elbow(points, _JOINTS, np.hypot(*points.T)))


def short_tail() -> Floats:
    """Optimal for GaussPhenotype, whose variance grows with the span of the last two links.

    By the triangle inequality, no span is shorter than what the other links lack to reach the cell.
    """
    shrinkage, head = math.exp(-(JOINT_SIGMA**2) / 2), (_JOINTS - 2) * _LINK
    points = _nearest_points()[_cells_within(head + shrinkage * 2 * _LINK)]
    radius = np.hypot(*points.T)
    tail = _elbow(points, 2, np.maximum(radius - head, 0) / shrinkage)
    return _genes(np.hstack([_elbow(points, _JOINTS - 2, radius), tail]))


def even_angles() -> Floats:
    """The lowest variance of the angles in each cell, by SLSQP from many starts.

    Starts come from MAP-Elites, and then from each neighbour that improved, until none does.
    """
    cells = _cells_within(0.5)
    centres = GRID.centres[cells]
    solutions, fitness = np.zeros((len(cells), _JOINTS)), np.full(len(cells), -np.inf)

    def improve(row: int, start: Floats) -> bool:
        found = smoothest_in_cell(centres[row], start)
        value, tip = ARM.evaluate(found[None])
        better = GRID.index(tip)[0] == cells[row] and value[0] > fitness[row] + 1e-9
        if better:
            solutions[row], fitness[row] = found, value[0]
        return bool(better)

    # Its scores must not need the archive that is being made.
    unranked = Task(replace(spec("RedundantArm-v0"), budget=8_000_000, best_known=None))
    for seed in range(2):
        elites = run("map-elites", unranked, seed=seed, checkpoints=1).elites
        nearest = KDTree(elites.descriptors).query(centres)[1]
        for row in tqdm(range(len(cells)), f"starts from MAP-Elites, seed {seed}", unit="cell"):
            improve(row, elites.solutions[nearest[row]])

    tree = KDTree(centres)
    neighbours = tree.query_ball_point(centres, 2.1 * _HALF_CELL)
    mirrors = tree.query(centres * (1, -1) + (0, 1))[1]
    waiting = dict.fromkeys(np.flatnonzero(fitness > -np.inf).tolist())
    with tqdm(desc="starts from neighbours", unit="cell") as bar:
        while waiting:
            row = next(iter(waiting))
            del waiting[row]
            tries = [(other, solutions[row]) for other in neighbours[row] if other != row]
            for other, start in [*tries, (mirrors[row], 1 - solutions[row])]:
                if improve(other, start):
                    waiting[other] = None
            bar.update()
    return solutions[fitness > -np.inf]


def smoothest_in_cell(centre: Floats, start: Floats) -> Floats:
    """A local minimum of the variance of the angles, among arms whose tip lies in one cell."""
    offset, slack = complex(*(0.5 - centre)), _HALF_CELL - _MARGIN

    def variance(angles: Floats) -> tuple[float, Floats]:
        deviations = angles - angles.sum() / _JOINTS
        return float(deviations @ deviations) / _JOINTS, 2 / _JOINTS * deviations

    def room(angles: Floats) -> Floats:
        miss = offset + _LINK * np.exp(1j * angles.cumsum()).sum()
        return slack + np.array([miss.real, miss.imag, -miss.real, -miss.imag])

    def room_slopes(angles: Floats) -> Floats:
        moves = 1j * _LINK * np.exp(1j * angles.cumsum())[::-1].cumsum()[::-1]
        return np.array([moves.real, moves.imag, -moves.real, -moves.imag])

    found = minimize(
        variance,
        math.tau * (start - 0.5),
        jac=True,
        method="SLSQP",
        bounds=[(-math.pi, math.pi)] * _JOINTS,
        constraints={"type": "ineq", "fun": room, "jac": room_slopes},
        options={"ftol": 1e-12, "maxiter": 200},
    )
    return np.clip(found.x / math.tau + 0.5, 0, 1)


#: What makes each archive that `archive_name` can name.
MAKERS: dict[str, Callable[[], Floats]] = {
    "steady-sign": steady_sign,
    "short-tail": short_tail,
    "even-angles": even_angles,
}
