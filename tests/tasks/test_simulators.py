"""Stochastic functions as tasks."""

import os
import pickle

import numpy as np
import pytest

import uqdbench
from uqdbench import Grid, InputError, SimulatorError, make, register, run
from uqdbench.cli.describe import description, listing
from uqdbench.core.user_files import pickled

SIZES = {"genes": 3, "grid": Grid((5, 5)), "fitness_bounds": (-1, 2), "budget": 600}
SEARCH = {"seed": 0, "batch_size": 50, "keep_samples": True}


def wobble(x, rng):
    """Takes one solution or a batch."""
    return x[..., 2] + rng.normal(0, 0.1, x.shape[:-1]), rng.normal(x[..., :2], 0.05)


def simulated(function=wobble, **options):
    register("Sim-v0", simulate=function, **SIZES | options)
    return make("Sim-v0", seed=0)


@pytest.mark.parametrize("batch_size", [None, 7])
def test_samples_follow_the_simulators_distribution(batch_size):
    task = simulated(batch_size=batch_size, bounds=[(0, 1), (-3, 3), (10, 20)])
    fitness, descriptors, variance = task.expected([[0.5, 0.25, 1]], reevaluations=3000)
    assert not task.exact
    assert (fitness[0], *descriptors[0]) == pytest.approx((20, 0.5, -1.5), abs=0.01)
    assert variance[0] == pytest.approx(2 * 0.05**2, rel=0.1)
    assert len(np.unique(task.evaluate([[0.5] * 3] * 2, 50)[0])) == 100


def test_a_samples_generator_follows_from_its_number():
    task, solutions = simulated(), np.full((6, 3), 0.5)
    at_once = make("Sim-v0", seed=0).evaluate(solutions)[0]
    in_parts = [task.evaluate(solutions[:1], 2)[0][0], task.evaluate(solutions[:2], [1, 3])[0]]
    assert np.array_equal(np.concatenate(in_parts), at_once)


@pytest.mark.parametrize(("reference", "measuring"), [(None, 256), (0.01, 0)])
def test_a_runs_calls_are_its_budget_and_the_scoring_that_it_reports(reference, measuring):
    calls = []
    simulated(lambda x, rng: (calls.append(1), wobble(x, rng))[1], reference_variance=reference)
    assert not calls
    result = run("map-elites", "Sim-v0", **SEARCH)
    assert result.scoring_evaluations == 32 * len(result.archives.illusory) + measuring
    assert len(calls) == 600 + result.scoring_evaluations


def test_declared_noise_comes_on_top_and_in_the_functions_units():
    noise = [("phenotype", "gaussian", {"sigma": 0.2}), ("descriptor", "gaussian", {"sigma": 0.3})]
    task = simulated(uncertainty=noise, bounds=(-50, 50), batch_size=4000)
    variance = task.expected([[0.5] * 3], reevaluations=20_000).variance[0]
    assert variance == pytest.approx(2 * (0.05**2 + 0.2**2 + 0.3**2), rel=0.03)


def test_its_own_randomness_is_listed_and_outlasts_a_variant():
    simulated(reference_variance=0.5)
    assert "simulator: inherent" in description("Sim-v0")
    assert "simulator: inherent" in listing()
    variant = make("Sim-v0", uncertainty=[("fitness", "gaussian", {"sigma": 1})])
    assert [each.location for each in variant.spec.uncertainty] == ["simulator", "fitness"]
    assert variant.reference_variance == 0.5
    assert uqdbench.spec(variant.spec.id) == variant.spec
    assert uqdbench.spec("Sim-v0", uncertainty=[]).id == "Sim-v0"
    with pytest.raises(InputError, match="go only together"):
        make("Sim-v0", uncertainty=[("fitness", "inherent")])


def test_genes_never_pass_their_bounds():
    seen = []
    simulated(lambda x, rng: (seen.append(x), (0, (0, 0)))[1], bounds=(-0.1, 0.2)).evaluate(
        [[0, 1, 7]]
    )
    assert seen[0].tolist() == [-0.1, 0.2, 0.2]  # -0.1 + (0.2 + 0.1) is above 0.2.


def test_a_descriptor_of_one_axis_may_be_a_number():
    task = simulated(lambda x, rng: (1, x[0]), grid=Grid((4,)))
    assert task.evaluate([[0.3, 0, 0]])[1].tolist() == [[0.3]]


def raising(x, rng):
    if (x[..., 0] > 5).any():
        raise RuntimeError("it fell over")
    return wobble(x, rng)


def diverging(x, rng):
    fitness, descriptor = wobble(x, rng)
    return np.where(x[..., 0] > 5, np.nan, fitness), descriptor


@pytest.mark.parametrize("batch_size", [None, 4])
@pytest.mark.parametrize(
    ("function", "cause"),
    [
        (raising, r"raised RuntimeError: it fell over \(test_simulators.py, line \d+, in raising"),
        (diverging, "returned the fitness nan"),
    ],
)
def test_a_failed_episode_names_the_solution_and_the_cause(function, cause, batch_size):
    task = simulated(function, bounds=(0, 10), batch_size=batch_size)
    with pytest.raises(SimulatorError, match=cause + r".*solution was \[7.5, 1.0, 2.0\]") as error:
        task.evaluate([[0.1] * 3, [0.75, 0.1, 0.2]])
    assert error.value.solution.tolist() == [7.5, 1, 2]


def test_the_seed_in_an_error_repeats_the_episode():
    def unlucky(x, rng):
        raise ValueError(rng.random())

    with pytest.raises(SimulatorError) as error:
        simulated(unlucky).evaluate([[0] * 3])
    assert np.random.default_rng(error.value.seed).random() == error.value.__cause__.args[0]


@pytest.mark.parametrize(
    ("returned", "cause"),
    [
        (1.0, "of the type float, and not a pair"),
        ((1.0, (1, 2, 3)), r"shapes are \(\) and \(3,\)"),
        ((1.0, 0.5), r"shapes are \(\) and \(\)"),
        (([1.0, 2.0], (1, 2)), r"shapes are \(2,\) and \(2,\)"),
        ((None, (1, 2)), "fitness is None"),
        ((1.0, "far"), "descriptor must be .* real numbers"),
    ],
)
def test_a_wrong_shape_is_an_error_even_where_failure_is_declared(returned, cause):
    task = simulated(lambda x, rng: returned, failure=(0, (0, 0)))
    with pytest.raises(SimulatorError, match=cause + r".*solution was \[0.5, 0.5, 0.5\]"):
        task.evaluate([[0.5] * 3])


@pytest.mark.parametrize(
    ("function", "batch_size"), [(raising, None), (diverging, None), (diverging, 4)]
)
def test_a_declared_failure_is_an_outcome(function, batch_size):
    task = simulated(function, bounds=(0, 10), batch_size=batch_size, failure=(-1, (8, 9)))
    fitness, descriptors = task.evaluate([[0.1] * 3, [0.75] * 3])
    assert (fitness[1], *descriptors[1]) == (-1, 8, 9)
    assert fitness[0] == pytest.approx(1, abs=0.5)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"bounds": (3, -3)}, "bounds must have low below high"),
        ({"bounds": (0, np.inf)}, "bounds must be finite"),
        ({"bounds": [(0, 1)] * 2}, "bounds must be one pair .* 3 genes"),
        ({"failure": 0}, "failure must be"),
        ({"failure": (0, (1, 2, 3))}, "descriptor of failure must have shape"),
        ({"failure": (np.nan, (1, 2))}, "fitness of failure"),
        ({"batch_size": 0}, "batch_size must be"),
        ({"reevaluations": 1}, "reevaluations must be"),
        ({"environment": wobble}, "not both"),
        ({"genes": None}, "needs genes="),
        ({"genes": 10**12, "bounds": (0, 1)}, "100,000 genes"),
    ],
)
def test_a_bad_registration_names_its_cause(options, cause):
    with pytest.raises(InputError, match=cause):
        simulated(**options)
    assert "Sim-v0" not in uqdbench.registry


def test_a_simulator_travels_to_another_process(python, tmp_path):
    scale = 3
    task = simulated(lambda x, rng: (scale * rng.random(), x[:2]))
    (tmp_path / "task").write_bytes(pickled(task))
    wanted = task.expected([[0] * 3]).fitness[0]
    code = "import pickle; print(pickle.load(open('task', 'rb')).expected([[0] * 3]).fitness[0])"
    assert float(python("-c", code).stdout) == wanted


def same_bits(left, right):
    return left.scores == right.scores and all(
        map(np.array_equal, left.samples, right.samples, strict=True)
    )


@pytest.mark.parametrize("batch_size", [None, 8])
def test_processes_give_the_same_bits(batch_size, tmp_path):
    def signed(x, rng):
        (tmp_path / str(os.getpid())).touch()
        return x[..., 2] + rng.normal(size=x.shape[:-1]), rng.normal(x[..., :2], 0.05)

    simulated(signed, batch_size=batch_size, reevaluations=4)
    spread = run("map-elites", "Sim-v0", jobs=2, **SEARCH)
    assert str(os.getpid()) not in {each.name for each in tmp_path.iterdir()}
    alone = run("map-elites", "Sim-v0", **SEARCH)
    assert same_bits(spread, alone)
    assert spread.scoring_evaluations == alone.scoring_evaluations
    assert pickle.loads(pickled(spread)).scores == alone.scores


@pytest.mark.parametrize(
    ("function", "cause"),
    [(lambda x, rng: 1 / 0, "ZeroDivisionError.*solution was"), (lambda *_: os._exit(1), "lost")],
)
def test_a_failure_in_a_worker_stops_the_run(function, cause):
    simulated(function)
    with pytest.raises(SimulatorError, match=cause):
        run("map-elites", "Sim-v0", jobs=2, **SEARCH)


def test_dask_gives_the_same_bits():
    distributed = pytest.importorskip("distributed")
    simulated(reevaluations=4, budget=200)
    options = {"n_workers": 1, "threads_per_worker": 3, "processes": False}
    with distributed.LocalCluster(dashboard_address=None, **options) as cluster:
        spread = run("map-elites", "Sim-v0", scheduler=cluster.scheduler_address, **SEARCH)
        assert cluster.scheduler.n_tasks > 0
    assert same_bits(spread, run("map-elites", "Sim-v0", **SEARCH))
