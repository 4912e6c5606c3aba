"""The suite on the landscapes."""

import uqdbench
from uqdbench.suites.reasons import BLIND_TO_FITNESS, NEAT, REGRIDDED
from uqdbench.suites.suite import Entry, Suite
from uqdbench.suites.tuning import tuned_settings

_TASKS = (
    *("Smooth", "Patchy", "Narrow", "Bumpy", "Winding", "Chaotic"),
    *("Wide", "SixAxes", "Loud", "Tails", "Lure", "Risky"),
)
_ALGORITHMS = (
    "atlas-elites",
    "steered-elites",
    "random-search",
    "genetic-algorithm",
    "novelty-local-competition",
    "map-elites",
    "map-elites-sampling",
    "map-elites-low-spread",
    "deep-grid",
    "deep-grid-sampling",
    "archive-sampling",
    "parallel-adaptive-sampling",
    "adaptive-sampling",
    "extract-map-elites",
    "aria",
    "cma-me",
    "cma-mae",
)
_BY_SPREAD = ("archive-sampling-reproducibility", "map-elites-sampling-reproducibility")

LANDSCAPES = Suite(
    "landscapes",
    description="Twelve generated tasks with a known optimum, each hard in one way.",
    tasks=[f"Landscape-{name}-v0" for name in _TASKS],
    seeds=range(10),
    instances=True,
    ladder=(10_000, 100_000),
    entries=[Entry(name, tuned=tuned_settings("landscapes", name)) for name in _ALGORITHMS],
    left_out=REGRIDDED
    | NEAT
    | BLIND_TO_FITNESS
    | dict.fromkeys(_BY_SPREAD, BLIND_TO_FITNESS["novelty-search"]),
    showcase=lambda replay: uqdbench.plot_lookup(
        replay("Landscape-Patchy-v0", "extract-map-elites")
    ),
)
