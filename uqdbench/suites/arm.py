"""The suites on the redundant arm."""

from dataclasses import replace

import uqdbench
from uqdbench.suites.suite import Entry, Suite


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
    showcase=lambda replay: uqdbench.plot_archives(replay(DESCRIPTOR_TASKS[1], "map-elites")),
)

# A setting's value on each of the method's tasks, in their order. It departs from the authors'
# default where that cut the optimality gap by a tenth or more, on seeds 100 and 101.
_TUNED: dict[tuple[str, str], tuple[float, ...]] = {
    ("map-elites-sampling", "samples"): (2, 2, 30, 30, 2, 30, 30, 30),
    ("map-elites-low-spread", "samples"): (2, 2, 32, 32, 2, 32, 32, 32),
    ("deep-grid-sampling", "samples"): (2, 2, 32, 8, 2, 8, 8, 8),
    ("archive-sampling", "samples"): (1, 1, 32, 32, 1, 32, 2, 8),
    ("archive-sampling-reproducibility", "samples"): (32, 8, 32),
    ("adaptive-sampling", "samples"): (1, 1, 32, 32, 32, 1, 1, 1),
    ("extract-map-elites", "samples"): (2, 2, 32, 32, 2, 8, 2, 2),
    ("cma-me", "samples"): (1, 2, 32, 32, 2, 32, 8, 1),
    ("cma-mae", "samples"): (1, 1, 32, 32, 2, 8, 8, 32),
    ("aria", "learning_rate"): (0.001, 0.001, 0.001, 0.01, 0.01, 0.01, 0.001, 0.01),
}

_PUBLISHED = (
    "random-search",
    "genetic-algorithm",
    "map-elites",
    "cvt-map-elites",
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


def _default(name: str) -> Entry:
    return Entry(
        name,
        tasks=REPRODUCIBILITY_TASKS if name.endswith("reproducibility") else ARM_TASKS,
        seeds=range(5) if name.startswith("cma") else None,
    )


UQD = Suite(
    "uqd",
    description=(
        "Every baseline on the eight uncertain arms, at 7,680,000 evaluations each, measured "
        "against the best-known archives."
    ),
    tasks=ARM_TASKS,
    seeds=range(10),
    entries=(
        Entry("steered-elites"),
        *map(_default, _PUBLISHED),
        *(
            replace(_default(name), settings={key: value}, label=f"{name}-tuned", tasks=[task])
            for (name, key), values in _TUNED.items()
            for task, value in zip(_default(name).tasks or (), values, strict=True)
        ),
    ),
    showcase=lambda replay: uqdbench.plot_loss(replay(DESCRIPTOR_TASKS[0], "extract-map-elites")),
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
        Entry("cvt-map-elites", _GAUSSIAN, label="cvt-map-elites"),
        Entry("genetic-algorithm"),
        Entry("random-search", {"batch_size": 100}, label="random-search"),
    ),
    columns=("corrected_coverage", "corrected_mean_fitness", "corrected_max_fitness"),
    showcase=lambda replay: uqdbench.plot_elites(replay("PlanarArm-v0", "map-elites-iso-line")),
)
