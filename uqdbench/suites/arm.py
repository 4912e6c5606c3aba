"""The suites on the redundant arm."""

import json
from pathlib import Path
from typing import Any

import uqdbench
from uqdbench.suites.suite import Criterion, Entry, Suite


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

#: Why `cvt-map-elites` is not ranked on a grid.
REGRIDDED = "its cells are not the task's, and moving its elites to those would decide its rank"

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


# experiments/tune.py writes it, from other seeds than the board's.
_TUNED = (
    json.loads(_F.read_bytes())
    if (_F := Path(__file__).with_name("arm_tuned.json")).exists()
    else []
)


def _entry(name: str) -> Entry:
    tuned: dict[int, dict[str, Any]] = {}
    for row in (each for each in _TUNED if each["algorithm"] == name):
        tuned.setdefault(row["budget"], {})[row["task"]] = row["settings"]
    return Entry(
        name,
        tasks=REPRODUCIBILITY_TASKS if name.endswith("reproducibility") else ARM_TASKS,
        seeds=range(5) if name.startswith("cma") else None,
        tuned=tuned,
    )


UQD = Suite(
    "uqd",
    description="The baselines on the eight uncertain arms, against the best-known archives.",
    tasks=ARM_TASKS,
    seeds=range(10),
    ladder=(76_800, 768_000),
    entries=[Entry("steered-elites"), *map(_entry, _PUBLISHED)],
    left_out={
        "cvt-map-elites": REGRIDDED,
        **dict.fromkeys(
            ("novelty-local-competition", "novelty-search", "random-selection"),
            "made for deception",
        ),
        **dict.fromkeys(("neat-fitness", "neat-novelty", "neat-random"), "NEAT needs a network"),
    },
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
    left_out={"cvt-map-elites": REGRIDDED},
    showcase=lambda replay: uqdbench.plot_elites(replay("PlanarArm-v0", "map-elites-iso-line")),
)
