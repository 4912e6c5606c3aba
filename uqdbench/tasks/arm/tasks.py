"""The table of the arm tasks."""

import math

from uqdbench.core.grid import Grid
from uqdbench.tasks.arm.arms import Arm, DamageArm, PlanarArm
from uqdbench.tasks.arm.best_known import GRID, JOINT_SIGMA, SHAKY_JOINT, StoredArchives
from uqdbench.tasks.arm.noise import ContinuousVariance, TwoVariance
from uqdbench.tasks.distributions import name_distribution
from uqdbench.tasks.registry import add
from uqdbench.tasks.spec import TaskSpec
from uqdbench.tasks.uncertainty import Uncertainty

name_distribution("two_variance", TwoVariance)
name_distribution("continuous_variance", ContinuousVariance)

_BIMODAL = {"alpha": 0.85, "sigma1": 0.01, "sigma2": 0.01}


def _redundant_arm(
    name: str,
    description: str,
    *uncertainty: Uncertainty,
    reference_variance: float | None = None,
    fitness: str = "angle_variance",
) -> TaskSpec:
    return TaskSpec(
        id=f"RedundantArm-{name}-v0" if name else "RedundantArm-v0",
        environment=Arm(fitness=fitness),
        grid=GRID,
        budget=2000 * 128 * 30,
        uncertainty=uncertainty,
        reference_variance=reference_variance,
        best_known=StoredArchives(),
        description=description,
    )


add(
    _redundant_arm("", "The arm without noise, as a control."),
    _redundant_arm(
        "GaussFitness",
        "Does a lucky fitness keep a poor solution in its cell?",
        Uncertainty("fitness", "gaussian", {"sigma": 0.1}),
    ),
    _redundant_arm(
        "BimodalFitness",
        "Do rare, large failures mislead an estimate of fitness?",
        Uncertainty("fitness", "bimodal", {**_BIMODAL, "shift": -1.0}),
    ),
    _redundant_arm(
        "SmallGaussDescriptor",
        "Do solutions land in a neighbour's cell?",
        Uncertainty("descriptor", "gaussian", {"sigma": 0.01}),
        reference_variance=2 * 0.01**2,
    ),
    _redundant_arm(
        "LargeGaussDescriptor",
        "Can solutions be placed when one sample misses by many cells?",
        Uncertainty("descriptor", "gaussian", {"sigma": 0.15}),
        reference_variance=2 * 0.15**2,
    ),
    _redundant_arm(
        "BimodalDescriptor",
        "Do rare, distant outcomes mislead an estimate of the descriptor?",
        Uncertainty("descriptor", "bimodal", {**_BIMODAL, "shift": 1.0}),
        reference_variance=0.2552,
    ),
    _redundant_arm(
        "TwoVariance",
        "Does the search prefer the steadier of two kinds of solution?",
        Uncertainty("descriptor", "two_variance", {"sigma1": 0.01, "sigma2": 0.1}),
        reference_variance=2 * 0.1**2,
        fitness="zero",
    ),
    _redundant_arm(
        "ContinuousVariance",
        "Can the search follow a slope towards steadier solutions?",
        Uncertainty("descriptor", "continuous_variance", {"eta": 0.01}),
        reference_variance=2 * (0.01 * math.pi**2 / 3) ** 2,
        fitness="zero",
    ),
    _redundant_arm(
        "GaussPhenotype",
        "Does the search find postures in which a shaky joint does no harm?",
        SHAKY_JOINT,
        reference_variance=(1 - math.exp(-(JOINT_SIGMA**2))) / 64,
        fitness="zero",
    ),
    TaskSpec(
        id="PlanarArm-v0",
        environment=PlanarArm(),
        grid=Grid((50, 50), [(-1, 1)] * 2),
        budget=100_000,
        description="What does an archive gain over a plain optimiser?",
    ),
    TaskSpec(
        id="DamageArm-v0",
        environment=DamageArm(),
        grid=Grid((200, 200), [(-0.7, 0.7)] * 2),
        budget=2_000_000,
        description="Does the archive hold a behaviour that still works after damage?",
    ),
)
