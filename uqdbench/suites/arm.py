"""The suites on the redundant arm."""

import uqdbench
from uqdbench.suites.reasons import BLIND_TO_FITNESS, NEAT, REGRIDDED
from uqdbench.suites.suite import Criterion, Entry, Suite
from uqdbench.suites.tuning import tuned_settings


def _arms(*names: str) -> tuple[str, ...]:
    return tuple(f"RedundantArm-{name}-v0" for name in names)


FITNESS_TASKS = _arms("GaussFitness", "BimodalFitness")
DESCRIPTOR_TASKS = _arms("SmallGaussDescriptor", "LargeGaussDescriptor", "BimodalDescriptor")
REPRODUCIBILITY_TASKS = _arms("TwoVariance", "ContinuousVariance", "GaussPhenotype")
ARM_TASKS = FITNESS_TASKS + DESCRIPTOR_TASKS + REPRODUCIBILITY_TASKS

UQD_2023 = Suite(
    "uqd-2023",
    description=(
        "The experiment of Flageat, Grillotti and Cully (2023): 2,000 generations of 128 "
        "solutions, so that sampling spends 30 times the evaluations of MAP-Elites."
    ),
    tasks=ARM_TASKS,
    seeds=range(5),
    entries=(
        Entry("map-elites", budget=256_000),
        Entry("map-elites-sampling"),
        Entry("map-elites-sampling-reproducibility", tasks=REPRODUCIBILITY_TASKS),
    ),
    ranking=[Criterion("headline")],
    showcase=lambda replay: uqdbench.plot_archives(replay(DESCRIPTOR_TASKS[1], "map-elites")),
)

_PUBLISHED = (
    "random-search",
    "genetic-algorithm",
    "map-elites",
    "map-elites-sampling",
    "map-elites-sampling-reproducibility",
    "map-elites-low-spread",
    "deep-grid",
    "deep-grid-sampling",
    "archive-sampling",
    "archive-sampling-reproducibility",
    "parallel-adaptive-sampling",
    "adaptive-sampling",
    "extract-map-elites",
    "aria",
    "cma-me",
    "cma-mae",
)


def _entry(name: str) -> Entry:
    return Entry(
        name,
        tasks=REPRODUCIBILITY_TASKS if name.endswith("reproducibility") else ARM_TASKS,
        seeds=range(5) if name.startswith("cma") else None,
        tuned=tuned_settings("uqd", name),
    )


UQD = Suite(
    "uqd",
    description="The baselines on the eight uncertain arms, against the best-known archives.",
    tasks=ARM_TASKS,
    seeds=range(10),
    ladder=(76_800, 768_000),
    entries=[Entry("atlas-elites"), Entry("steered-elites"), *map(_entry, _PUBLISHED)],
    left_out=REGRIDDED
    | NEAT
    | BLIND_TO_FITNESS
    | {"novelty-local-competition": "ranked on landscapes and mazes"},
    showcase=lambda replay: uqdbench.plot_lookup(replay(DESCRIPTOR_TASKS[0], "extract-map-elites")),
)

_PLANAR = {"batch_size": 100, "initial_solutions": 1000}
_GAUSSIAN = {**_PLANAR, "iso_sigma": 0.1, "line_sigma": 0.0}

PLANAR_ARM = Suite(
    "planar-arm",
    description="What an archive gains over a plain optimiser, on a 12-joint arm without noise.",
    tasks=["PlanarArm-v0"],
    seeds=range(30),
    entries=(
        Entry("map-elites", _GAUSSIAN, label="map-elites"),
        Entry("map-elites", _PLANAR, label="map-elites-iso-line"),
        Entry("genetic-algorithm"),
        Entry("random-search", {"batch_size": 100}, label="random-search"),
    ),
    ranking=[Criterion("headline")],
    columns=(
        "lookup_score",
        "corrected_coverage",
        "corrected_mean_fitness",
        "corrected_max_fitness",
    ),
    left_out=REGRIDDED,
    showcase=lambda replay: uqdbench.plot_elites(replay("PlanarArm-v0", "map-elites-iso-line")),
)
