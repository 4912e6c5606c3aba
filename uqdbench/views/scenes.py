"""Figures of solutions in their world: paths in a maze, arms on their archive, a recovery."""

import math

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.colors import Normalize
from matplotlib.figure import Figure
from matplotlib.patches import Circle

from uqdbench.core.checks import Floats, as_count
from uqdbench.core.errors import InputError
from uqdbench.evaluation.correction import Archives
from uqdbench.evaluation.runner import Result
from uqdbench.recovery.adaptation import Recovery
from uqdbench.tasks.arm.damage import GOAL, DamageCase
from uqdbench.tasks.registry import spec as spec_of
from uqdbench.tasks.spec import TaskSpec
from uqdbench.views.figures import archives_of, colour_scale, draw_cells, frame, panels, styled


def _sketches(spec: TaskSpec, solutions: Floats) -> Floats:
    sketches = spec.environment.sketch(solutions.clip(0, 1))
    if sketches is None:
        raise InputError(f"The solutions of {spec.id} have no picture.")
    return sketches


def plot_maze(source: Result | Archives) -> Figure:
    """The maze with the best path, and every end point of a run made with `keep_samples=True`.

    Without those, it shows the end point of each elite.
    """
    archives = archives_of(source)
    spec, elites = archives.task.spec, archives.corrected
    samples = source.samples if isinstance(source, Result) else None
    ends = (elites.descriptors if samples is None else samples[1])[:, -2:]
    with styled():
        figure, ((ax,),) = panels(1, 1, size=5)
        ax.plot(*ends.T, ".", markersize=1.5 if len(ends) > 3000 else 4, alpha=0.5, mew=0)
        for path in _sketches(spec, elites.solutions[np.argsort(-elites.fitness)[:1]]):
            ax.plot(*path.T, color="crimson", label="best path")
        for (name, place), marker in zip(spec.environment.landmarks().items(), "o*", strict=False):
            ax.plot(*place, marker, color="gold", markersize=11, mec="black", label=name)
        frame(ax, spec)
        by = f": {source.algorithm}" if isinstance(source, Result) else ""
        ax.set_title(f"{spec.id}{by}, {len(ends):,} end points")
        figure.legend(loc="outside lower center", ncols=3, frameon=False)
    return figure


def plot_elites(source: Result | Archives, count: int = 16) -> Figure:
    """The corrected archive, with some elites drawn on it: each the farthest from those before."""
    archives = archives_of(source)
    spec, elites = archives.task.spec, archives.corrected
    chosen, apart = [], np.full(len(elites), np.inf)
    for _ in range(min(as_count("count", count), len(elites))):
        chosen.append(int(apart.argmax()))
        offsets = elites.descriptors - elites.descriptors[chosen[-1]]
        apart = np.minimum(apart, np.linalg.norm(offsets, axis=1))
    sketches = _sketches(spec, elites.solutions[chosen])
    with styled():
        figure, ((ax,),) = panels(1, 1, size=5)
        scale = colour_scale([elites.fitness])
        image = draw_cells(ax, spec, elites.cells, elites.fitness, scale, "viridis")
        for colour, width in (("white", 2.6), ("black", 1.2)):
            ax.add_collection(LineCollection(list(sketches), colors=colour, linewidths=width))
        ax.plot(*sketches[:, -1].T, "o", color="crimson", mec="white")
        ax.set_title(spec.id)
        figure.colorbar(image, ax=ax, label="fitness", extend="both", shrink=0.8)
    return figure


def plot_recovery(recovery: Recovery, case: DamageCase) -> Figure:
    """A panel for each trial: the predicted map, the arm as if intact, and the damaged arm."""
    if not recovery.predictions:
        raise InputError("This recovery has no model, and so no predicted map to draw.")
    intact = spec_of(case.arm.spec.id.partition("[")[0], joints=case.arm.spec.environment.genes)
    cells = intact.grid.index(recovery.elites.descriptors)
    tried = recovery.elites.solutions[recovery.tried]
    arms = {"intact": _sketches(intact, tried), "damaged": _sketches(case.arm.spec, tried)}
    columns = min(4, recovery.trials)
    with styled():
        figure, axes = panels(math.ceil(recovery.trials / columns), columns, size=2.7)
        for ax in axes.flat[recovery.trials :]:
            ax.set_visible(False)
        for trial, (ax, predicted) in enumerate(zip(axes.flat, recovery.predictions, strict=False)):
            image = draw_cells(ax, intact, cells, predicted, Normalize(-0.6, 0), "mako")
            for (name, lines), colour in zip(arms.items(), ("gold", "crimson"), strict=True):
                ax.plot(*lines[trial].T, ".-", color=colour, label=name)
            ax.add_patch(Circle(case.target, -GOAL, fill=False, color="black", label="target"))
            ax.set_title(f"Trial {trial + 1}: {-recovery.performances[trial]:.3f} m away")
        figure.colorbar(image, ax=axes, label="predicted performance", extend="min", shrink=0.8)
        handles = axes.flat[0].get_legend_handles_labels()
        figure.legend(*handles, loc="outside lower center", ncols=3, frameon=False)
        figure.suptitle(case.arm.spec.id)
    return figure
