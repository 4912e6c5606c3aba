from functools import partial

import numpy as np
import pytest

import uqdbench

ARM = "RedundantArm-SmallGaussDescriptor-v0"


def test_steered_elites_on_a_small_budget(race):
    run = partial(uqdbench.run, "steered-elites", ARM, seed=100, budget=4000, checkpoints=1)
    race("`steered-elites`, 4,000 evaluations", run, rounds=3)


@pytest.mark.parametrize("counted", [False, True])
def test_running_estimates(race, rng, counted):
    solutions, fitness = rng.random((4096, 8)), rng.random((4096, 8))
    samples = fitness, rng.random((4096, 8, 2))
    if counted:
        samples = fitness.ravel(), samples[1].reshape(-1, 2), np.full(4096, 8)
    title = f"`Entries.of`, 4,096 solutions, {'a count each' if counted else 'one count'}"
    race(title, partial(uqdbench.Entries.of, solutions, *samples))


@pytest.mark.parametrize(
    ("name", "side", "budget"),
    [
        ("deep-grid", 1000, 7_680_000),
        ("cvt-map-elites", 1000, 768_000),
        ("aria", 10_000, 7_680_000),
        ("atlas-elites", 10_000, 768_000),
        ("steered-elites", 10_000, 768_000),
        ("map-elites-low-spread", 10_000, 7_680_000),
    ],
)
def test_many_cells_fit_in_4_gigabytes(benchmark, peak_megabytes, name, side, budget):
    code = (
        "import resource; resource.setrlimit(resource.RLIMIT_AS, (4 * 10**9,) * 2); "
        f"task = uqdbench.make({ARM!r}, grid=({side}, {side})); "
        f"uqdbench.run({name!r}, task, seed=100, budget={budget}, checkpoints=1)"
    )
    megabytes = benchmark.pedantic(peak_megabytes, (code,), rounds=1)
    title = f"`{name}`, {budget:,} evaluations on {side**2:,} cells"
    benchmark.extra_info.update(title=title, megabytes=megabytes, calls=1, peers={})
    assert megabytes < 4000
