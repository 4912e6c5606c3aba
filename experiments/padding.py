"""What can an archive gain by filling its spare cells with solutions that it never evaluated?

python experiments/padding.py   Prints the table of docs/scores.md.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist
from tabulate import tabulate

import uqdbench
from uqdbench import Archives, Elites
from uqdbench.evaluation.scores import quality

SEED = 100
DESCRIPTOR_TASKS = [
    f"RedundantArm-{noise}Descriptor-v0" for noise in ("SmallGauss", "LargeGauss", "Bimodal")
]
RUNS = [
    *(
        (task, algorithm, budget)
        for task in DESCRIPTOR_TASKS
        for algorithm, budget in (
            ("map-elites", 2000),
            ("random-search", 76_800),
            ("map-elites-sampling", 76_800),
            ("random-search", 768_000),
            ("map-elites-sampling", 768_000),
            ("extract-map-elites", 768_000),
        )
    ),
    ("DeceptiveMaze-Hard-NoisyStart-v0[reevaluations=16]", "extract-map-elites", 30_000),
]


def paddings(archives: Archives, rng: np.random.Generator) -> Iterator[Elites]:
    """The illusory archive, with copies or mutants of its elites claimed for its empty cells."""
    spec, elites = archives.task.spec, archives.illusory
    assert elites is not None
    empty = spec.grid.centres_of(np.setdiff1d(np.arange(spec.grid.size), elites.cells))
    if not len(empty):
        return
    wanted, believed = empty / spec.grid.spacing, elites.descriptors / spec.grid.spacing
    apart, nearest = KDTree(believed).query(wanted, list(range(1, min(8, len(elites)) + 1)))
    worth = quality(spec, elites.fitness)
    promising = [(worth / (1 + cdist(c, believed))).argmax(1) for c in np.array_split(wanted, 10)]
    anyone = rng.integers(len(elites), size=len(empty))
    parents_and_sigmas = [
        *((rows, sigma) for rows in (nearest[:, 0], anyone) for sigma in (0, 0.003, 0.03)),
        (rng.permuted(nearest, axis=1)[:, 0], 0),
        (np.full(len(empty), worth.argmax()), 0),
        (np.concatenate(promising), 0),
    ]
    for parents, sigma in parents_and_sigmas:
        for filled in (apart[:, 0] >= 0, apart[:, 0] < 2, apart[:, 0] >= 2):
            rows = parents[filled]
            mutants = rng.normal(elites.solutions[rows], sigma).clip(0, 1)
            yield Elites(
                np.vstack([elites.solutions, mutants]),
                np.concatenate([elites.fitness, elites.fitness[rows]]),
                np.vstack([elites.descriptors, empty[filled]]),
            )


def best_gains(task: str, algorithm: str, budget: int) -> dict[str, Any]:
    """A run's look-up score, and the most that any padding adds to each score, as a share of it."""
    result = uqdbench.run(algorithm, task, seed=SEED, budget=budget, checkpoints=1, progress=False)
    plain = uqdbench.score(result.task, result.archives.illusory)
    rng = np.random.default_rng(SEED)
    padded = [
        uqdbench.score(result.task, *each, check=False) for each in paddings(result.archives, rng)
    ]

    def gain(name: str) -> float:
        return float(
            max(getattr(each, name) for each in [plain, *padded]) / getattr(plain, name) - 1
        )

    return {
        "Look-up score": plain.lookup_score,
        "Its gain": gain("lookup_score"),
        "Gain in corrected QD-score": gain("corrected_qd_score"),
    }


if __name__ == "__main__":
    table = [
        {"Task": f"`{task}`", "Algorithm": f"`{algorithm}`", "Budget": budget}
        | best_gains(task, algorithm, budget)
        for task, algorithm, budget in RUNS
    ]
    formats = ("", "", "", ",.0f", ".1%", ".0%")
    print(tabulate(table, "keys", "github", floatfmt=formats, intfmt=","))
