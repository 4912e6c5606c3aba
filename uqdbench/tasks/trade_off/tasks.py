"""The table of the trade-off tasks, after Flageat and others (2024), arXiv 2409.13315."""

from uqdbench.core.grid import Grid
from uqdbench.tasks.registry import add
from uqdbench.tasks.spec import TaskSpec
from uqdbench.tasks.trade_off.ramp import PreferredFitness, Ramp
from uqdbench.tasks.uncertainty import Uncertainty

_PEAK = Uncertainty("descriptor", "banded_gaussian", {"sigma": 0.05, "low": 0.9, "high": 1.0})


def _trade_off(
    name: str,
    description: str,
    noise: Uncertainty,
    largest_sigma: float,
    deltas: tuple[float, float],
) -> TaskSpec:
    return TaskSpec(
        id=f"TradeOff-{name}-v0",
        environment=Ramp(delta_fitness=deltas[0], delta_spread=deltas[1]),
        grid=Grid((32, 32)),
        budget=8_000_000,
        uncertainty=(noise,),
        reference_variance=2 * largest_sigma**2,
        best_known=PreferredFitness(),
        description=description,
    )


add(
    _trade_off(
        "Linear",
        "Does the search accept spread that grows with the fitness, where that is worth it?",
        Uncertainty("descriptor", "sloped_gaussian", {"sigma_low": 0.0, "sigma_high": 0.2}),
        largest_sigma=0.2,
        deltas=(0.02, 0.02),
    ),
    _trade_off(
        "Deceptive",
        "Can it cross a band of unsteady solutions to reach the best?",
        Uncertainty("descriptor", "banded_gaussian", {"sigma": 0.1, "low": 0.6, "high": 0.7}),
        largest_sigma=0.1,
        deltas=(0.05, 0.05),
    ),
    _trade_off(
        "AvoidablePeak",
        "Does it stop short of an unsteady peak that the user does not want?",
        _PEAK,
        largest_sigma=0.05,
        deltas=(0.2, 0.02),
    ),
    _trade_off(
        "UnavoidablePeak",
        "Does it climb an unsteady peak that the user does want?",
        _PEAK,
        largest_sigma=0.05,
        deltas=(0.02, 0.02),
    ),
)
