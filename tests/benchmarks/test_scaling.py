"""Every baseline, task and reader, at sizes and shapes on both sides of the usual ones."""

import dataclasses
from functools import partial

import gymnasium
import numpy as np
import pytest

import uqdbench

ARM = "RedundantArm-SmallGaussDescriptor-v0"

BUDGETS = {"÷ 10": 0.1, "Usual": 1, "× 10": 10}
VARIANTS = {
    "3 joints": {"joints": 3},
    "100 joints": {"joints": 100},
    "10²": {"grid": (10, 10)},
    "1,000²": {"grid": (1000, 1000)},
}
BATCHES = [1, 37, 10_000]

ON_THE_ARM = [name for name, cls in uqdbench.algorithms.items() if not hasattr(cls, "check_task")]
SIZED_BY_THE_BUDGET = ("aria", "atlas-elites", "steered-elites")
BATCHED = [name for name in uqdbench.algorithms if name not in SIZED_BY_THE_BUDGET]


def usual(name):
    """The task and the budget. Novelty search and NEAT are made for budgets like the mazes'."""
    task = getattr(uqdbench.algorithms[name], "check_task", ARM)
    return task, 250_000 if name.startswith(("neat", "novelty")) else 7_680_000


@pytest.fixture
def time_run(benchmark):
    def start(name, column, task, budget, **settings):
        work = partial(uqdbench.run, name, task, seed=0, budget=budget, checkpoints=1, **settings)
        uqdbench.run(name, usual(name)[0], seed=0, budget=40_000)  # Loads its kernels.
        result = benchmark.pedantic(work, rounds=1)
        benchmark.extra_info.update(
            table="baselines", row=name, column=column, calls=result.evaluations
        )
        return benchmark.extra_info

    return start


@pytest.mark.parametrize("size", BUDGETS)
@pytest.mark.parametrize("name", uqdbench.algorithms)
def test_budgets(time_run, peak_megabytes, name, size):
    task, budget = usual(name)
    info = time_run(name, size, task, round(BUDGETS[size] * budget))
    if size == "Usual":
        code = f"uqdbench.run('{name}', '{task}', seed=0, budget={budget}, checkpoints=1)"
        info["megabytes"] = peak_megabytes(code)


@pytest.mark.parametrize("variant", VARIANTS)
@pytest.mark.parametrize("name", ON_THE_ARM)
def test_variants(time_run, name, variant):
    time_run(name, variant, uqdbench.make(ARM, **VARIANTS[variant]), usual(name)[1] // 10)


@pytest.mark.parametrize("name", ON_THE_ARM)
@pytest.mark.usefixtures("sphere")
def test_six_axes(time_run, name):
    time_run(name, "6 axes", "Six-v0", usual(name)[1] // 10)


@pytest.mark.parametrize("batch", BATCHES)
@pytest.mark.parametrize("name", BATCHED)
def test_batches(time_run, name, batch):
    defaults = {each.name: each.default for each in dataclasses.fields(uqdbench.algorithms[name])}
    setting = next(n for n in ("batch_size", "births", "generation", "population") if n in defaults)
    evaluations = batch * defaults.get("samples", 1)
    task, budget = usual(name)
    budget = max(min(budget // 10, 2000 * evaluations), 5 * evaluations)
    size = evaluations if setting == "generation" else batch
    time_run(name, f"Batch {batch:,}", task, budget, **{setting: size})


def evaluating(rows, samples=None):
    def prepare(task, draw):
        return partial(task.evaluate, draw(rows), samples)

    return prepare


def stepping(task, draw):
    env = gymnasium.make(f"uqdbench/{task.spec.id}")
    env.reset(seed=0)
    return partial(env.step, draw(1)[0])


def stepping_many(task, draw):
    envs = gymnasium.make_vec(f"uqdbench/{task.spec.id}", 128)
    envs.reset(seed=0)
    return partial(envs.step, draw(128))


CALLS = {
    **{f"{rows:,}": evaluating(rows) for rows in BATCHES},
    "128 × 30": evaluating(128, 30),
    "Gymnasium": stepping,
    "Vector of 128": stepping_many,
    "`score` of 100": lambda task, draw: partial(uqdbench.score, task, draw(100)),
}


@pytest.mark.parametrize("call", CALLS)
@pytest.mark.parametrize("task_id", uqdbench.registry)
def test_tasks(race, rng, task_id, call):
    task = uqdbench.make(task_id)
    work = CALLS[call](task, lambda rows: rng.random((rows, *task.solution_space.shape)))
    race(call, work, rounds=3).update(table="tasks", row=task_id, column=call)


def saved_as_npz(folder, elites):
    elites.save(folder / "a.npz")
    return folder / "a.npz"


def saved_by_qdax(folder, elites):
    for name, array in zip(("genotypes", "fitnesses", "descriptors"), elites, strict=True):
        np.save(folder / f"{name}.npy", array.astype(np.float32))
    return folder


def saved_by_pymap_elites(folder, elites):
    solutions, fitness, descriptors = elites
    np.savetxt(folder / "a.dat", np.column_stack([fitness, descriptors, descriptors, solutions]))
    return folder / "a.dat"


SAVERS = {".npz": saved_as_npz, "QDax's folder": saved_by_qdax, ".dat": saved_by_pymap_elites}


@pytest.mark.parametrize("rows", [800, 8000, 80_000])
@pytest.mark.parametrize("kind", SAVERS)
def test_scoring_files(race, rng, tmp_path, kind, rows):
    task, solutions = uqdbench.make(ARM, seed=0), rng.random((rows, 8))
    path = SAVERS[kind](tmp_path, uqdbench.Elites(solutions, *task.evaluate(solutions)))
    race(
        f"Reading and scoring {rows:,} elites from {kind}",
        lambda: uqdbench.score(task, *uqdbench.load_archive(path, task)),
    )
