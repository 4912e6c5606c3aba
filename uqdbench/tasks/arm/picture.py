"""The picture of an arm's recovery from damage."""

import math

from matplotlib.colors import Normalize
from matplotlib.figure import Figure
from matplotlib.patches import Circle

from uqdbench.core.errors import InputError
from uqdbench.recovery.adaptation import Recovery
from uqdbench.tasks.ids import TaskId
from uqdbench.tasks.registry import spec as spec_of
from uqdbench.tasks.spec import TaskSpec
from uqdbench.views.cells import colour_bar, draw_cells
from uqdbench.views.figures import panels, styled
from uqdbench.views.scenes import sketches_of


def plot_trials(
    recovery: Recovery, damaged: TaskSpec, target: tuple[float, float], radius: float
) -> Figure:
    """A panel for each trial: the predicted map, the arm as if intact, and the damaged arm."""
    if not recovery.predictions:
        raise InputError("This recovery has no model, and so no predicted map to draw.")
    intact = spec_of(TaskId.parse(damaged.id).registered, joints=damaged.environment.genes)
    cells = intact.grid.index(recovery.elites.descriptors)
    tried = recovery.elites.solutions[recovery.tried]
    arms = {"intact": sketches_of(intact, tried), "damaged": sketches_of(damaged, tried)}
    columns = min(4, recovery.trials)
    with styled():
        figure, axes = panels(math.ceil(recovery.trials / columns), columns, size=2.7)
        for ax in axes.flat[recovery.trials :]:
            ax.set_visible(False)
        for trial, (ax, predicted) in enumerate(zip(axes.flat, recovery.predictions, strict=False)):
            image = draw_cells(ax, intact, cells, predicted, Normalize(-0.6, 0))
            for (name, lines), colour in zip(arms.items(), ("darkorange", "crimson"), strict=True):
                ax.plot(*lines[trial].T, ".-", color=colour, label=name)
            ax.add_patch(Circle(target, radius, fill=False, color="black", label="target"))
            ax.set_title(f"Trial {trial + 1}: {-recovery.performances[trial]:.3f} m away")
        colour_bar(image, axes, "predicted performance", extend="min", shrink=0.8)
        handles = axes.flat[0].get_legend_handles_labels()
        figure.legend(*handles, loc="outside lower center", ncols=3, frameon=False)
        figure.suptitle(damaged.id)
    return figure
