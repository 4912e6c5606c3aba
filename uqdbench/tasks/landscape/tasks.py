"""The table of the landscapes. Each differs from Patchy in one thing."""

from typing import Any

from uqdbench.tasks.distributions import name_distribution
from uqdbench.tasks.landscape.landscape import CELL, Landscape
from uqdbench.tasks.landscape.optimum import OwnersSheets
from uqdbench.tasks.landscape.recklessness import RecklessFailure
from uqdbench.tasks.registry import add
from uqdbench.tasks.spec import TaskSpec
from uqdbench.tasks.uncertainty import Uncertainty

name_distribution("reckless_failure", RecklessFailure)


def _noise(
    distribution: str, on_fitness: dict[str, float], on_descriptor: dict[str, float]
) -> tuple[Uncertainty, ...]:
    return (
        Uncertainty("fitness", distribution, on_fitness),
        Uncertainty("descriptor", distribution, on_descriptor),
    )


_BASE_NOISE = _noise("gaussian", {"sigma": 0.1}, {"sigma": CELL})


def _landscape(
    name: str, description: str, noise: tuple[Uncertainty, ...] = _BASE_NOISE, **settings: Any
) -> TaskSpec:
    landscape = Landscape(**settings)
    return TaskSpec(
        id=f"Landscape-{name}-v0",
        environment=landscape,
        grid=landscape.usual_cells,
        budget=1_000_000,
        uncertainty=noise,
        best_known=OwnersSheets(),
        description=description,
    )


add(
    _landscape(
        "Smooth",
        "Does the search use what neighbouring cells have in common?",
        families=1,
        rough=0,
    ),
    _landscape("Patchy", "Does it find the best of six families for each region?"),
    _landscape(
        "Narrow", "Can it follow a valley that is steep in some directions?", condition=1000
    ),
    _landscape("Bumpy", "Can it leave local optima?", bumps=0.02),
    _landscape("Winding", "Can it follow good solutions along a sharply bent path?", bend=15),
    _landscape("Chaotic", "Can it aim at a cell when small steps jump far?", rough=4, pitch=30),
    _landscape("Wide", "Does it cope with 128 genes?", genes=128),
    _landscape(
        "SixAxes",
        "Does it cope with a descriptor of six axes?",
        _noise("gaussian", {"sigma": 0.1}, {"sigma": 0.315}),  # Still one cell: 0.315⁶ is 1/1,024.
        genes=36,
        axes=6,
    ),
    _landscape(
        "Loud",
        "Can it make progress when the noise is larger than the signal?",
        _noise("gaussian", {"sigma": 0.5}, {"sigma": 4 * CELL}),
    ),
    _landscape(
        "Tails",
        "Do rare, huge errors mislead its estimates?",
        _noise("student_t", {"scale": 0.1, "df": 2.5}, {"scale": CELL, "df": 2.5}),
    ),
    _landscape(
        "Lure",
        "Is it drawn to poor solutions, whose noise makes the luckiest samples?",
        _noise(
            "sloped_gaussian",
            {"sigma_low": 0.52, "sigma_high": 0.02},
            {"sigma_low": 4.25 * CELL, "sigma_high": 0.25 * CELL},
        ),
    ),
    _landscape(
        "Risky",
        "Is it drawn to reckless solutions, which look better until they fail?",
        (Uncertainty("outcome", "reckless_failure", {"risk": 2, "probability": 0.5}), *_BASE_NOISE),
    ),
)
