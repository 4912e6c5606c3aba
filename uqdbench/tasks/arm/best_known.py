"""Which stored archive is the best for a variant of the redundant arm, if any is."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from uqdbench.core.checks import Floats
from uqdbench.core.folders import shipped
from uqdbench.core.grid import Grid
from uqdbench.tasks.arm.arms import Arm
from uqdbench.tasks.arm.noise import ContinuousVariance, TwoVariance
from uqdbench.tasks.best_known import BestKnown
from uqdbench.tasks.spec import TaskSpec
from uqdbench.tasks.uncertainty import OUTCOMES, Uncertainty

#: The arm, the cells and the phenotype noise that the archives were made for.
ARM = Arm()
GRID = Grid((100, 100))
JOINT_SIGMA = 0.2 * math.pi
SHAKY_JOINT = Uncertainty("phenotype", "gaussian", {"sigma": JOINT_SIGMA, "axes": (-2,)})


@dataclass(frozen=True)
class StoredArchives(BestKnown):
    """The archives in leaderboards/best-known/."""

    def __call__(self, spec: TaskSpec) -> Floats | None:
        name = archive_name(spec)
        return None if name is None else np.load(file_of(name), allow_pickle=False)

    def makers(self) -> Mapping[Path, Callable[[], Floats]]:
        from uqdbench.tasks.arm.optimum import MAKERS  # It loads scipy.

        return {file_of(name): maker for name, maker in MAKERS.items()}


def file_of(name: str) -> Path:
    return shipped("leaderboards") / "best-known" / f"{name}.npy"


def archive_name(spec: TaskSpec) -> str | None:
    arm = spec.environment
    if spec.grid != GRID or not isinstance(arm, Arm) or replace(arm, fitness=ARM.fitness) != ARM:
        return None
    outer = [each for each in spec.uncertainty if each.location in OUTCOMES]
    inner = [each for each in spec.uncertainty if each.location not in OUTCOMES]
    if not all(map(_keeps_the_cells_and_their_order, outer)):
        return None
    if not arm.flat_fitness:
        return None if inner else "even-angles"  # Either fitness falls with the angles' variance.
    if inner not in ([], [SHAKY_JOINT]):
        return None

    # With a flat fitness the steadiest solution is best, so all noises must agree on it.
    favoured = {
        _steadiest_under(each)
        for each in outer
        if each.location == "descriptor" and np.ndim(_moments(each)[1]) > 0
    }
    favoured |= {"short-tail"} if inner else set()
    return None if len(favoured) > 1 else next(iter(favoured), "even-angles")


def _keeps_the_cells_and_their_order(uncertainty: Uncertainty) -> bool:
    """Whether its mean is the same for all solutions, and moves a tip by whole cells."""
    mean = _moments(uncertainty)[0]
    if np.ndim(mean) > 0:
        return False
    cells = float(mean) / GRID.cell_widths[0]
    return uncertainty.location == "fitness" or bool(abs(cells - round(cells)) < 1e-9)


def _steadiest_under(uncertainty: Uncertainty) -> str | None:
    noise = uncertainty.noise
    if type(noise) is TwoVariance and noise.sigma1 <= noise.sigma2:
        return "steady-sign"
    return "even-angles" if type(noise) is ContinuousVariance else None


def _moments(uncertainty: Uncertainty) -> tuple[float | Floats, float | Floats]:
    """Each is an array where it depends on the solution, and else a number."""
    return uncertainty.noise.moments(np.full((1, ARM.genes), 0.5))
