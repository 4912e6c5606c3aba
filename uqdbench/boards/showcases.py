"""The pictures on the pages of the stock suites. Each is drawn from a run made for it.

They import late, since listing or running a suite should not wait for matplotlib.
"""

from typing import TYPE_CHECKING

from uqdbench.evaluation.adaptation import trial_and_error
from uqdbench.evaluation.damage import GOAL, damage_cases

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from uqdbench.boards.suite import Replay


def illusion(replay: "Replay") -> "Figure":
    from uqdbench.boards.figures import plot_archives

    return plot_archives(replay("RedundantArm-LargeGaussDescriptor-v0", "map-elites"))


def loss(replay: "Replay") -> "Figure":
    from uqdbench.boards.figures import plot_loss

    return plot_loss(replay("RedundantArm-SmallGaussDescriptor-v0", "extract-map-elites"))


def arms(replay: "Replay") -> "Figure":
    from uqdbench.boards.scenes import plot_elites

    return plot_elites(replay("PlanarArm-v0", "map-elites-iso-line"))


def maze(replay: "Replay") -> "Figure":
    from uqdbench.boards.scenes import plot_maze

    return plot_maze(replay("DeceptiveMaze-Hard-v0", "neat-novelty", keep_samples=True))


def noisy_maze(replay: "Replay") -> "Figure":
    from uqdbench.boards.figures import plot_archives

    return plot_archives(replay("DeceptiveMaze-Hard-NoisyDynamics-v0", "map-elites"))


def recovery(replay: "Replay") -> "Figure":
    from uqdbench.boards.scenes import plot_recovery

    case, elites = damage_cases()[5], replay("DamageArm-v0", "map-elites").elites
    found = trial_and_error(elites, case.trial, case.performance, goal=GOAL)
    return plot_recovery(found, case)
