"""The picture of a run in its maze."""

import numpy as np
from matplotlib.figure import Figure

from uqdbench.evaluation.correction import Archives
from uqdbench.evaluation.runner import Result
from uqdbench.views.cells import frame, shape_of
from uqdbench.views.figures import archives_of, panels, styled
from uqdbench.views.scenes import sketches_of


def plot_maze(source: Result | Archives) -> Figure:
    """The maze with the best path, and every end point of a run made with `keep_samples=True`.

    Without those, it shows the end point of each elite.
    """
    archives = archives_of(source)
    spec, elites = archives.task.spec, archives.corrected
    samples = source.samples if isinstance(source, Result) else None
    ends = (elites.descriptors if samples is None else samples[1])[:, -2:]
    with styled():
        figure, ((ax,),) = panels(1, 1, size=5, shape=shape_of(spec))
        ax.plot(*ends.T, ".", markersize=1.5 if len(ends) > 3000 else 4, alpha=0.5, mew=0)
        for path in sketches_of(spec, elites.solutions[np.argsort(-elites.fitness)[:1]]):
            ax.plot(*path.T, color="crimson", label="best path")
        frame(ax, spec)
        by = f": {source.algorithm}" if isinstance(source, Result) else ""
        ax.set_title(f"{spec.id}{by}, {len(ends):,} end points")
        figure.legend(loc="outside lower center", ncols=3, frameon=False)
    return figure
