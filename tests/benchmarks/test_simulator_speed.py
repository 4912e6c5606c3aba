"""What uqdbench adds to a simulator of 1 ms, and what a second core gains."""

import time

import numpy as np
import pytest

import uqdbench


def episode(solution, rng):
    """Burns a millisecond of processor time."""
    end = time.thread_time() + 1e-3
    outcome = -float(solution @ solution) + rng.normal(0, 0.1), rng.normal(solution[:2], 0.1)
    while time.thread_time() < end:
        pass
    return outcome


@pytest.fixture
def search():
    grid = uqdbench.Grid((16, 16), [(-3, 3)] * 2)
    sizes = {"genes": 12, "bounds": (-3, 3), "grid": grid, "fitness_bounds": (-108, 0)}
    uqdbench.register("Millisecond-v0", simulate=episode, budget=20_000, **sizes)

    def start(**options):
        return uqdbench.run("extract-map-elites", "Millisecond-v0", seed=0, **options)

    start(budget=1000, reevaluations=2)  # Loads its kernels.
    return start


def test_overhead(benchmark, search):
    result = benchmark.pedantic(search, rounds=1)
    calls = result.evaluations + result.scoring_evaluations
    solution, rng, start = np.zeros(12), np.random.default_rng(0), time.perf_counter()
    for _ in range(2000):
        episode(solution, rng)
    bare = (time.perf_counter() - start) / 2000
    title = "`run` on a simulator of 1 ms, each call"
    benchmark.extra_info.update(title=title, calls=calls, peers={"the bare call": bare})


def test_two_jobs(benchmark, search):
    """By the clock, the start of the workers included."""
    start = time.perf_counter()
    alone = search()
    middle = time.perf_counter()
    spread = benchmark.pedantic(search, kwargs={"jobs": 2}, rounds=1)
    assert spread.scores == alone.scores
    assert all(map(np.array_equal, spread.elites, alone.elites, strict=True))
    title = "A whole run on that simulator, with `jobs=2`"
    benchmark.extra_info.update(title=title, calls=1, peers={"one process": middle - start})
