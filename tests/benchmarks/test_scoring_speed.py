from functools import partial

import numpy as np
import pytest

import uqdbench

TASK = "RedundantArm-SmallGaussDescriptor-v0"


def scoring(task, elites):
    return partial(uqdbench.score, task, *elites, check=False)


def full_archive(side, rng, share=1.0):
    """Random solutions, each believed to be in a cell of its own."""
    task = uqdbench.make(TASK, grid=(side, side))
    believed = task.spec.grid.centres[rng.random(side**2) < share]
    believed += rng.uniform(-0.5, 0.5, believed.shape) / side
    return task, (rng.random((len(believed), 8)), np.zeros(len(believed)), believed)


@pytest.mark.parametrize("budget", [512, 8000, 256_000])
def test_a_checkpoint(race, budget):
    elites = uqdbench.run("map-elites", TASK, seed=0, budget=budget).elites
    title = f"`score`, MAP-Elites' archive after {budget:,} evaluations"
    race(title, scoring(uqdbench.make(TASK), elites))


@pytest.mark.parametrize("share", [0.01, 0.5, 1.0])
@pytest.mark.parametrize("side", [100, 316, 1000])
def test_growth_with_the_cells(race, rng, side, share):
    title = f"`score`, {share:.0%} of {side:,} × {side:,} cells"
    race(title, scoring(*full_archive(side, rng, share)), rounds=3)


def test_the_most_cells_fit_in_memory(peak_megabytes):
    task = f"uqdbench.make({TASK!r}, grid=(10_000, 10_000))"
    assert peak_megabytes(f"uqdbench.run('map-elites', {task}, seed=0, budget=256_000)") < 2000
