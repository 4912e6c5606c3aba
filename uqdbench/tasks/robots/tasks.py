"""The table of the robot tasks."""

from uqdbench.core.grid import Grid
from uqdbench.tasks.registry import add
from uqdbench.tasks.robots.ant import OmniAnt
from uqdbench.tasks.robots.biped import MARKS, MOTORS, Biped, OmniBiped
from uqdbench.tasks.robots.engine import TORSO
from uqdbench.tasks.robots.hexapod import LEGS, Hexapod, OmniHexapod
from uqdbench.tasks.robots.robot import Robot
from uqdbench.tasks.spec import TaskSpec
from uqdbench.tasks.uncertainty import Uncertainty


def _omni(
    name: str, robot: Robot, description: str, *noise: Uncertainty, reference: float
) -> TaskSpec:
    assert robot.descriptor_bounds is not None
    return TaskSpec(
        id=f"{name}-NoisyOmni-v0",
        environment=robot,
        grid=Grid((16, 16), robot.descriptor_bounds),
        budget=50_000,
        uncertainty=noise,
        reevaluations=64,
        reference_variance=reference,
        description=description,
    )


_BIPED_JOINTS = tuple(range(TORSO, TORSO + MOTORS))

# Each reference is the largest variance among 128 uniformly drawn solutions, at 32 samples each.
add(
    TaskSpec(
        id="Hexapod-v0",
        environment=Hexapod(),
        grid=Grid((5,) * LEGS, [(-0.125, 1.125)] * LEGS),
        budget=200_000,
        description="Can a map of gaits hold one that still works after damage?",
    ),
    TaskSpec(
        id="Biped-v0",
        environment=Biped(),
        # Novelty takes the whole path. The cells only keep results, by where the path ends.
        grid=Grid((1,) * (2 * MARKS - 2) + (64, 64), [(-64, 64)] * (2 * MARKS)),
        budget=500_000,
        description="Does the search learn to walk, where fitness rewards a long fall?",
    ),
    _omni(
        "Hexapod",
        OmniHexapod(),
        "Does a gait end where it should, with joints that are off and unsteady?",
        Uncertainty("phenotype", "gaussian", {"sigma": 0.05}),
        Uncertainty("dynamics", "gaussian", {"sigma": 0.15}),
        reference=0.0373,
    ),
    _omni(
        "Ant",
        OmniAnt(),
        "Does a policy end where it should, from more than one start?",
        Uncertainty("initial_state", "uniform", {"low": -0.1, "high": 0.1}),
        reference=2.28,
    ),
    _omni(
        "Biped",
        OmniBiped(),
        "Does a robot that is about to fall do the same thing twice?",
        Uncertainty(
            "initial_state", "uniform", {"low": -0.005, "high": 0.005, "axes": _BIPED_JOINTS}
        ),
        Uncertainty("dynamics", "gaussian", {"sigma": 0.01}),
        reference=0.515,
    ),
)
