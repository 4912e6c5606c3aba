"""Still pictures of gaits: footfalls, and a hexapod's recovery."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from uqdbench.recovery.adaptation import Recovery
from uqdbench.tasks.registry import as_task
from uqdbench.tasks.robots.damage import Limp, stages
from uqdbench.tasks.robots.robot import Motion, robot_of
from uqdbench.tasks.task import Task
from uqdbench.views.figures import NotebookFigure, styled

_COLOURS = ("#2a6f97", "#d1495b", "#2a9d8f")


def plot_footfalls(task: str | Task, solution: ArrayLike) -> Figure:
    """When each foot is on the ground, for one solution on one of the robots, without noise."""
    spec = as_task(task).spec
    motion = robot_of(spec).motion(solution)
    with styled():
        figure = NotebookFigure(figsize=(6.5, 2.2), layout="constrained")
        ax = figure.subplots()
        _draw_footfalls(ax, motion, _COLOURS[0])
        ax.set(title=spec.id, xlabel="seconds")
    return figure


def plot_trials(recovery: Recovery, case: Limp) -> Figure:
    """The footfalls and the path of each stage, and the speed in each trial."""
    gaits = stages(recovery, case)
    with styled():
        figure = NotebookFigure(figsize=(9.5, 5), layout="constrained")
        axes = figure.subplot_mosaic(
            [[str(row // 2), "paths" if row < 3 else "trials"] for row in range(6)],
            width_ratios=(3, 2),
        )
        for row, (title, (robot, solution)) in enumerate(gaits.items()):
            motion, ax = robot.motion(solution), axes[str(row)]
            _draw_footfalls(ax, motion, _COLOURS[row])
            ax.set(title=title, xlim=(0, robot.seconds))
            axes["paths"].plot(*motion.poses[:, :2].T, color=_COLOURS[row])
        ax.set_xlabel("seconds")
        axes["paths"].set(title="Paths from above", xlabel="metres forward", ylabel="metres left")
        axes["paths"].set_aspect("equal", "datalim")
        trials, ax = np.arange(1, recovery.trials + 1), axes["trials"]
        ax.bar(trials, recovery.elites.fitness[recovery.tried], color="#dddddd", label="intact")
        ax.bar(trials, recovery.performances, 0.5, color=_COLOURS[2], label="damaged")
        ax.set(title="The gaits tried", xlabel="trial", ylabel="m/s")
        ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
        ax.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
        figure.suptitle(case.robot.spec.id)
    return figure


def _draw_footfalls(ax: Axes, motion: Motion, colour: str) -> None:
    for leg, down in enumerate(motion.touches.T):
        ax.fill_between(motion.times, leg - 0.35, leg + 0.35, down > 0, color=colour, linewidth=0.5)
    ax.set(yticks=range(leg + 1), ylim=(leg + 0.6, -0.6), ylabel="leg", xlim=(0, motion.times[-1]))
