"""Noise that would pass for none: hidden in a function, or repeated by copies of a task."""

import pickle
import sys

import numpy as np
import pytest

import uqdbench
from uqdbench import Grid, InputError, make, register

SIZES = {"genes": 3, "grid": Grid((4, 4)), "fitness_bounds": (0, 3), "budget": 500}
GAUSS = "RedundantArm-GaussFitness-v0"
X = [[0.5] * 3]


def fresh(x):
    return x[:, 0] + np.random.default_rng().normal(size=len(x)), x[:, :2]


def seeded_inside(x):
    return x[:, 0], np.random.default_rng(0).normal(x[:, :2], 0.01)


def one_draw_a_call(x):
    return x[:, 0] + np.random.default_rng().normal(), x[:, :2]


def faint_on_a_large_value(x):
    return 1e6 + fresh(x)[0], x[:, :2]


@pytest.mark.parametrize(
    "function", [fresh, seeded_inside, one_draw_a_call, faint_on_a_large_value]
)
@pytest.mark.parametrize("noise", [[], [("phenotype", "gaussian", {"sigma": 0.1})]])
@pytest.mark.parametrize(
    "use",
    [
        lambda task: task.evaluate(X),
        lambda task: task.evaluate(X, 5),
        lambda task: task.evaluate(X, [5]),
        lambda task: task.expected(X),
        lambda task: task.expected(X, reevaluations=512),
        lambda task: uqdbench.score(task, X),
        lambda task: uqdbench.run("map-elites", task, reevaluations=4),
    ],
)
def test_a_stochastic_function_is_refused_on_every_path(function, noise, use):
    register("Hidden-v0", function, uncertainty=noise, **SIZES)
    with pytest.raises(InputError, match="Register it with simulate="):
        use(make("Hidden-v0"))


def test_noise_in_one_corner_is_found_when_it_is_scored():
    register("Hidden-v0", lambda x: (np.where(x[:, 0] > 0.9, fresh(x)[0], 0), x[:, :2]), **SIZES)
    task = make("Hidden-v0")
    task.evaluate(X * 100)
    for options in ({}, {"reevaluations": 8}):
        with pytest.raises(InputError, match="simulate="):
            task.expected([[1, 1, 1]], **options)


def test_rounding_that_depends_on_the_batch_is_not_noise():
    register("Single-v0", lambda x: (x[:, 0] * (1 + 1e-7 * (len(x) % 3)), x[:, :2]), **SIZES)
    assert uqdbench.score("Single-v0", X * 2).correction == "exact"


def test_a_deterministic_function_gets_its_own_units():
    register("Units-v0", lambda x: (x[:, 2], x[:, :2]), bounds=[(0, 1), (-4, 4), (5, 7)], **SIZES)
    fitness, descriptors, _ = make("Units-v0").expected([[0.5, 0.25, 1]])
    assert (*fitness, *descriptors[0]) == (7, 0.5, -2)
    assert uqdbench.spec("Units-v0").environment.gene_bounds == ((0, 1), (-4, 4), (5, 7))
    assert uqdbench.spec(GAUSS).environment.gene_bounds is None


def test_trust_is_not_inherited():
    class Shaky(type(uqdbench.spec(GAUSS).environment)):
        def evaluate(self, solutions):
            return fresh(solutions)

    register("Shaky-v0", Shaky(), grid=Grid((2, 2)))
    with pytest.raises(InputError, match="simulate="):
        make("Shaky-v0").evaluate([[0] * 8])


def test_each_load_of_one_pickle_draws_other_noise():
    sent = pickle.dumps(make(GAUSS, seed=0))
    assert len({pickle.loads(sent).evaluate([[0] * 8])[0][0] for _ in range(4)}) == 4


POOL = """
import multiprocessing, sys
import uqdbench

task, x = uqdbench.make("RedundantArm-GaussFitness-v0", seed=0), [[0.5] * 8]

def inherited(_):
    return task.evaluate(x)[0][0]

def seeded(seed):
    return uqdbench.make(task.spec.id, seed=seed).evaluate(x)[0][0]

if __name__ == "__main__":
    with multiprocessing.get_context(sys.argv[1]).Pool(2) as pool:
        def generations(task):
            return [f[0] for _ in range(2) for f, _ in pool.map(task.evaluate, [x] * 8, 1)]

        sent, again = (generations(uqdbench.make(task.spec.id, seed=0)) for _ in range(2))
        assert sent == again
        own = [inherited(0) for _ in range(8)]
        assert len({*sent, *own, *pool.map(inherited, range(8), 1)}) == 32
        assert pool.map(seeded, range(3)) == [seeded(seed) for seed in range(3)]
"""


@pytest.mark.parametrize("method", ["spawn"] + ["fork"] * (sys.platform == "linux"))
def test_no_two_processes_draw_the_same_noise(method, python, tmp_path):
    (tmp_path / "pool.py").write_text(POOL)
    done = python("pool.py", method)
    assert done.returncode == 0, done.stderr
