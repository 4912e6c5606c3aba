"""Figures of solutions in their world: elites on their archive, and a recovery."""

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from uqdbench.core.checks import Floats, as_count
from uqdbench.core.errors import InputError
from uqdbench.evaluation.correction import Archives
from uqdbench.evaluation.runner import Result
from uqdbench.recovery.adaptation import Recovery
from uqdbench.recovery.protocol import DamageCase
from uqdbench.tasks.spec import TaskSpec
from uqdbench.views.cells import colour_bar, colour_scale, draw_cells, shape_of
from uqdbench.views.figures import archives_of, panels, styled


def sketches_of(spec: TaskSpec, solutions: Floats) -> Floats:
    sketches = spec.environment.sketch(solutions.clip(0, 1))
    if sketches is None:
        raise InputError(f"The solutions of {spec.id} have no picture.")
    return sketches


def plot_elites(source: Result | Archives, count: int = 16) -> Figure:
    """The corrected archive, with some elites drawn on it: each the farthest from those before.

    Where the descriptor is not a place on the ground, they are drawn beside it.
    """
    archives = archives_of(source)
    spec, elites = archives.task.spec, archives.corrected
    chosen, apart = [], np.full(len(elites), np.inf)
    for _ in range(min(as_count("count", count), len(elites))):
        chosen.append(int(apart.argmax()))
        offsets = elites.descriptors - elites.descriptors[chosen[-1]]
        apart = np.minimum(apart, np.linalg.norm(offsets, axis=1))
    sketches = sketches_of(spec, elites.solutions[chosen])
    with styled():
        figure, (row,) = panels(1, 1 + (spec.grid.dimensions > 2), size=5, shape=shape_of(spec))
        ax, ground = row[0], row[-1]
        scale = colour_scale([elites.fitness])
        image = draw_cells(ax, spec, elites.cells, elites.fitness, scale)
        for colour, width in (("white", 2.6), ("black", 1.2)):
            ground.add_collection(LineCollection(list(sketches), colors=colour, linewidths=width))
        ground.plot(*sketches[:, -1].T, "o", color="crimson", mec="white")
        if ground is not ax:
            ground.set(xlabel="x", ylabel="y", aspect="equal", adjustable="datalim")
        ax.set_title(spec.id)
        colour_bar(image, ax, "fitness", extend="both", shrink=0.8)
    return figure


def plot_recovery(recovery: Recovery, case: DamageCase) -> Figure:
    """The trials of a recovery, as the robot's family pictures them."""
    if not isinstance(case, DamageCase):
        raise InputError(f"case must be a damage case, not {type(case).__name__}.")
    return case.picture(recovery)
