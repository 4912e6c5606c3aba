"""The suites on the mazes."""

import math
from collections.abc import Iterator
from typing import Any

import uqdbench
from uqdbench.suites.suite import Criterion, Entry, Suite

MINI, MEDIUM, HARD, OPEN = (f"DeceptiveMaze-{n}-v0" for n in ("Mini", "Medium", "Hard", "Open"))
NOISY_DYNAMICS = "DeceptiveMaze-Hard-NoisyDynamics-v0"

_ON_MINI = {"sigma": 0.27 / math.tau, "wrap": True}
_ON_ROBOTS = {"population": 250, "sigma": 0.015, "initial_radius": 1 / 12}
_CAP = {"capacity": 250}


def _generational(name: str, label: str = "", **settings: Any) -> Iterator[Entry]:
    label = label or name
    yield Entry(name, _ON_MINI | settings, label=label, tasks=[MINI], seeds=range(30))
    yield Entry(name, _ON_ROBOTS | settings, label=label, tasks=[MEDIUM, HARD, OPEN])


def _neat(name: str, label: str = "", **settings: Any) -> Iterator[Entry]:
    yield Entry(name, settings, label=label, tasks=[MEDIUM, HARD], seeds=range(40))
    yield Entry(name, settings, label=label, tasks=[OPEN])


MAZES = Suite(
    "mazes",
    description="Deceptive mazes: how many runs reach the goal, and how soon. A run ends there.",
    tasks=(MINI, MEDIUM, HARD, OPEN),
    seeds=range(10),
    entries=(
        *_generational("genetic-algorithm"),
        *_generational("random-selection"),
        *_generational("novelty-search"),
        *_generational("novelty-search", "novelty-search-capped", **_CAP),
        *_generational("novelty-local-competition"),
        Entry("map-elites", tasks=[MINI], seeds=range(30)),
        Entry("map-elites", tasks=[MEDIUM, HARD, OPEN]),
        *_neat("neat-fitness"),
        *_neat("neat-random"),
        *_neat("neat-novelty"),
        *_neat("neat-novelty", "neat-novelty-capped", **_CAP),
    ),
    ranking=(
        Criterion("solved", average="mean"),
        Criterion("evaluations_to_solve", lower_is_better=True),
    ),
    stop_when_solved=True,
    checkpoints=1,
    columns=("corrected_coverage", "corrected_max_fitness"),
    showcase=lambda replay: uqdbench.plot_maze(replay(HARD, "neat-novelty", keep_samples=True)),
)

NOISY_MAZES = Suite(
    "noisy-mazes",
    description="Mazes with noise in the start, the motors or the moves, scored by 512 samples.",
    tasks=(
        "DeceptiveMaze-Hard-NoisyStart-v0",
        NOISY_DYNAMICS,
        "DeceptiveMaze-Mini-GaussPhenotype-v0",
    ),
    seeds=range(5),
    entries=(
        Entry("map-elites"),
        Entry("map-elites-sampling"),
        Entry("deep-grid"),
        Entry("deep-grid-sampling"),
        Entry("adaptive-sampling"),
        Entry("steered-elites"),
        Entry("atlas-elites"),
        Entry("archive-sampling"),
        Entry("extract-map-elites"),
    ),
    checkpoints=1,
    columns=(
        "illusory_qd_score",
        "corrected_qd_score",
        "illusory_coverage",
        "corrected_coverage",
        "placement_accuracy",
        "reproducibility_score",
        "corrected_max_fitness",
    ),
    showcase=lambda replay: uqdbench.plot_archives(replay(NOISY_DYNAMICS, "map-elites")),
)
