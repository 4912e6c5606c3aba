import time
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


LADDERS = {
    rung.name: rung for name in ("landscapes", "uqd") for rung in uqdbench.suites[name].rungs()
}


def own_seconds(name, task, budget):
    """For one evaluation, with the task's time left out."""
    start, spent, theirs = time.perf_counter(), 0, 0.0
    search = uqdbench.algorithms[name](
        uqdbench.problem_of(task, budget), np.random.default_rng(100)
    )
    while spent < budget:
        request = search.ask()
        theirs -= time.perf_counter()
        fitness, descriptors = task.evaluate(*request)
        theirs += time.perf_counter()
        search.tell(fitness, descriptors)
        spent += fitness.size
    search.elites()
    return (time.perf_counter() - start - theirs) / spent


@pytest.mark.parametrize("ladder", LADDERS)
def test_own_time_of_atlas_elites(benchmark, peak_megabytes, ladder):
    """It reports the slowest task of each rung."""
    rung = LADDERS[ladder]
    tasks = [uqdbench.make(each, seed=100) for each in rung.tasks]
    budget = rung.budget or tasks[0].spec.budget
    own_seconds("atlas-elites", tasks[0], 20_000)  # Loads its kernels.
    slowest = max(tasks, key=lambda task: own_seconds("atlas-elites", task, budget))
    seconds = benchmark.pedantic(own_seconds, ("atlas-elites", slowest, budget), rounds=1)
    code = f"uqdbench.run('atlas-elites', {slowest.spec.id!r}, budget={budget}, checkpoints=1)"
    benchmark.extra_info.update(
        title=f"`atlas-elites`' own time an evaluation, slowest task of `{ladder}`",
        task=slowest.spec.id,
        seconds=seconds,
        calls=1,
        peers={},
        megabytes=peak_megabytes(code),
    )
