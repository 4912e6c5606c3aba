import numpy as np
import pytest

import uqdbench
from uqdbench import Grid, InputError, Uncertainty, make, register

GAUSS = "RedundantArm-GaussFitness-v0"
SIZES = {"genes": 3, "grid": Grid((4, 4)), "fitness_bounds": (0, 3)}


def total(solutions):
    return solutions.sum(axis=1), solutions[:, :2]


@pytest.mark.parametrize(
    ("task_id", "settings", "cause"),
    [
        ("RedundantArm-GausFitness-v0", {}, f"Did you mean '{GAUSS}'"),
        ("RedundantArm-v7", {}, "versions of RedundantArm are: RedundantArm-v0"),
        ("no_such_module:A-v0", {}, "Cannot import"),
        (GAUSS, {"sigam": 1}, "Did you mean 'sigma'"),
        (GAUSS, {"sigma": -1}, "sigma must not be negative"),
        (GAUSS, {"joints": 0}, "joints must be a whole number"),
        (GAUSS, {"joints": 10**9}, "100,000 genes"),
        (GAUSS, {"seed": -1}, "seed"),
        (GAUSS, {"fitness": "std"}, "gene_std"),
        (GAUSS, {"grid": (3, 3, 3)}, "3 axes"),
        (GAUSS, {"grid": (3, 3), "cells": 4}, "not both"),
        (GAUSS + "[sigma=print(1)]", {}, "Cannot read"),
        ("RedundantArm-BimodalFitness-v0", {"alpha": 1}, "alpha must lie strictly between"),
        ("DeceptiveMaze-Hard-NoisyStart-v0", {"low": -1}, "ambiguous"),
    ],
)
def test_mistakes_name_their_cause(task_id, settings, cause):
    with pytest.raises(InputError, match=cause):
        make(task_id, **settings)


@pytest.mark.parametrize(
    "settings",
    [
        {"sigma": np.float64(0.3), "joints": 20},
        {"grid": [10, 20], "budget": 5000},
        {"cells": 30},
        {"grid": Grid((5, 5))},
        {"grid": Grid((5, 5), [(0, 2)] * 2)},
        {"grid": uqdbench.CVT(5, [(0, 2)] * 2)},
        {"uncertainty": []},
        {"uncertainty": [Uncertainty("descriptor", "gaussian", {"sigma": 0.2})], "sigma": 0.4},
    ],
)
def test_a_variants_id_rebuilds_it(settings):
    variant = uqdbench.spec(GAUSS, **settings)
    assert variant.id.startswith(GAUSS + "[")
    assert uqdbench.spec(variant.id) == variant
    assert variant.id not in uqdbench.registry


def test_stock_values_make_no_variant():
    assert uqdbench.spec(GAUSS, sigma=0.1, joints=8, grid=(100, 100)) is uqdbench.registry[GAUSS]


def test_a_variant_runs_what_it_declares():
    task = make(GAUSS, seed=0, sigma=0.3)
    assert task.spec.uncertainty == (Uncertainty("fitness", "gaussian", {"sigma": 0.3}),)
    assert task.evaluate(np.zeros((1, 8)), 20_000)[0].std() == pytest.approx(0.3, rel=0.03)


def test_a_function_becomes_a_task():
    noise = Uncertainty("descriptor", "gaussian", {"sigma": 0.5})
    register("Total-v0", total, **SIZES, uncertainty=[noise])
    fitness, descriptors, variance = make("Total-v0").expected([[0.1, 0.2, 2]])
    assert (fitness[0], *descriptors[0], variance[0]) == pytest.approx((1.3, 0.1, 0.2, 0.5))
    with pytest.raises(InputError, match="registered already"):
        register("Total-v0", total, **SIZES)


def test_noise_after_the_evaluation_computes_each_solution_once():
    rows = []
    counted = lambda solutions: (rows.append(len(solutions)), total(solutions))[1]  # noqa: E731
    register("Total-v0", counted, **SIZES, uncertainty=[("fitness", "gaussian", {"sigma": 1})])
    task = make("Total-v0")
    task.evaluate(np.zeros((100, 3)))  # The first call also tests that it is deterministic.
    rows.clear()
    task.evaluate(np.zeros((5, 3)), 30)
    assert rows == [5]


def test_phenotype_noise_on_a_function_is_estimated():
    register("Total-v0", total, **SIZES, uncertainty=[("phenotype", "gaussian", {"sigma": 0.1})])
    scores = uqdbench.score("Total-v0", [[0.6, 0.6, 0.6]])
    assert scores.correction == "mean of 512"
    assert scores.corrected_max_fitness == pytest.approx(1.8, abs=0.03)


@pytest.mark.parametrize(
    ("function", "cause"),
    [
        (lambda x: x.sum(axis=1), "the pair"),
        (lambda x: (x, x[:, :2]), "fitness from the task's function must have shape"),
        (lambda x: (x[:, 0] * np.nan, x[:, :2]), "finite"),
        (lambda x: (np.random.default_rng().random(len(x)), x[:, :2]), "deterministic"),
    ],
)
def test_a_faulty_function_is_caught(function, cause):
    register("Faulty-v0", function, **SIZES)
    with pytest.raises(InputError, match=cause):
        make("Faulty-v0").expected(np.zeros((3, 3)))


def test_an_environment_of_the_users_is_checked_too():
    class Careless(uqdbench.Environment):
        genes, dimensions, fitness_bounds = 3, 2, (0, 1)

        def evaluate(self, solutions):
            return solutions[:16, 0], solutions[:, :2]

    noise = ("descriptor", "gaussian", {"sigma": 1, "mean": 1})
    register("Careless-v0", Careless(), grid=Grid((2, 2)), uncertainty=[noise])
    solutions = np.zeros((3, 3))
    make("Careless-v0").expected(solutions)
    assert not solutions.any()
    with pytest.raises(InputError, match="must have shape"):
        make("Careless-v0").evaluate(np.zeros((20, 3)))


def test_a_variant_keeps_the_registered_grid():
    grid = Grid((10, 10), [(0, 60)] * 2)
    register("Corner-v0", uqdbench.spec("DeceptiveMaze-Hard-v0").environment, grid=grid)
    assert uqdbench.spec("Corner-v0", budget=1000).grid == grid


def test_a_tasks_noise_is_not_the_stream_of_default_rng():
    task = make(GAUSS, seed=0)
    assert (
        task.evaluate(np.zeros((1, 8)))[0]
        != task.evaluate(np.zeros((1, 8)), rng=np.random.default_rng(0))[0]
    )


def test_a_module_prefix_imports_it(tmp_path, monkeypatch):
    (tmp_path / "their_tasks.py").write_text(
        "import uqdbench\n"
        "uqdbench.register('Theirs-v1', lambda x: (x[:, 0], x), genes=2,"
        " grid=uqdbench.Grid((2, 2)), fitness_bounds=(0, 1))"
    )
    monkeypatch.syspath_prepend(tmp_path)
    assert make("their_tasks:Theirs-v1").spec.id == "Theirs-v1"


def test_a_bad_id_registers_nothing():
    with pytest.raises(InputError, match="Name-v0"):
        register("../Total", total, **SIZES)
    assert "../Total" not in uqdbench.registry
