"""What a task declares about its scoring: re-evaluations and the reference variance."""

import tracemalloc

import numpy as np
import pytest

import uqdbench
from uqdbench import Grid, InputError, make, register, run

CONTINUOUS = "RedundantArm-ContinuousVariance-v0"
MAZE = "DeceptiveMaze-Mini-GaussPhenotype-v0"
SHAKY = [("phenotype", "gaussian", {"sigma": 0.1})]


@pytest.fixture
def counted():
    """Registers a sampled task, and gives the list of the batch sizes that it is called with."""
    calls = []

    def function(solutions):
        calls.append(len(solutions))
        return solutions[:, 2], solutions[:, :2]

    def add(**options):
        sizes = {"genes": 3, "grid": Grid((5, 5)), "fitness_bounds": (0, 1), "budget": 400}
        register("Counted-v0", function, uncertainty=SHAKY, **sizes, **options)
        return calls

    return add


@pytest.mark.parametrize(("reference", "measuring"), [(0.02, 0), (None, 256)])
def test_scoring_costs_what_is_declared_and_reported(counted, reference, measuring):
    counted(reevaluations=16, reference_variance=reference)
    task = make("Counted-v0")
    result = run("map-elites", task, seed=0, batch_size=50)
    assert result.scores.correction == "mean of 16"
    assert result.scoring_evaluations == 16 * len(result.archives.illusory) + measuring
    again = run("map-elites", task, seed=0, batch_size=50)
    assert again.scoring_evaluations == result.scoring_evaluations - measuring
    assert again.scores == result.scores


def test_a_measured_reference_is_near_the_true_variance(counted):
    counted()
    assert 0.02 < make("Counted-v0").reference_variance < 0.05  # The largest of 32 estimates.
    assert make("Counted-v0", sigma=0).reference_variance is None
    assert uqdbench.score(make("Counted-v0", sigma=0), [[0.5] * 3]).reproducibility_score is None


def test_reevaluations_is_a_setting():
    variant = make(MAZE, reevaluations=8)
    assert variant.spec.id == f"{MAZE}[reevaluations=8]"
    assert uqdbench.score(variant, [[0.5] * 20]).correction == "mean of 8"
    with pytest.raises(InputError, match="reevaluations must be a whole number of at least 2"):
        make(MAZE, reevaluations=1)


def test_equal_solutions_share_one_estimate():
    solutions = np.zeros((4, 20)) + np.array([[0.0], [0.6], [-0.0], [-3.0]])
    descriptors = make(MAZE).expected(solutions, reevaluations=4).descriptors
    assert (descriptors[[2, 3]] == descriptors[0]).all()
    assert (descriptors[1] != descriptors[0]).any()


def test_padding_with_copies_changes_no_estimate():
    task = make(MAZE, reevaluations=4)
    solutions, fitness, descriptors = run("map-elites", task, seed=0, budget=500).elites
    grid = task.spec.grid
    spare = np.setdiff1d(np.arange(grid.size), grid.index(descriptors))
    picks = np.random.default_rng(0).integers(len(solutions), size=len(spare))
    padded = uqdbench.correct(
        task,
        np.vstack([solutions, solutions[picks]]),
        np.r_[fitness, fitness[picks]],
        np.vstack([descriptors, grid.centres[spare]]),
    )
    plain = uqdbench.correct(task, solutions, fitness, descriptors)
    assert len(padded.illusory) == grid.size
    assert np.array_equal(padded.corrected.descriptors, plain.corrected.descriptors)
    assert np.array_equal(padded.corrected.fitness, plain.corrected.fitness)


def test_a_budget_scores_alike_as_an_option_and_as_a_variant():
    option = run("map-elites", CONTINUOUS, seed=0, budget=5000)
    assert run("map-elites", make(CONTINUOUS, budget=5000), seed=0).scores == option.scores


@pytest.mark.parametrize("task_id", [CONTINUOUS, MAZE])
def test_a_variant_with_the_same_scatter_keeps_the_reference(task_id):
    stock = uqdbench.spec(task_id)
    louder = [*stock.uncertainty, ("fitness", "gaussian", {"sigma": 1})]
    for settings in ({"grid": (5, 5)}, {"reevaluations": 9}, {"uncertainty": louder}):
        assert uqdbench.spec(task_id, **settings).reference_variance == stock.reference_variance


@pytest.mark.parametrize(
    ("task_id", "setting", "value"),
    [
        (CONTINUOUS, "eta", 0.01),
        ("RedundantArm-GaussPhenotype-v0", "sigma", 0.2 * np.pi),
        ("DeceptiveMaze-Hard-NoisyDynamics-v0", "sigma", 0.1),
        (MAZE, "sigma", 0.1),
    ],
)
def test_the_reference_moves_continuously_with_the_noise(task_id, setting, value):
    stock = make(task_id).reference_variance
    near, less = (make(task_id, **{setting: value * by}) for by in (1 + 1e-12, 0.1))
    assert near.reference_variance == pytest.approx(stock, rel=1e-6)
    assert 0 < less.reference_variance < stock


def test_the_reference_scales_as_the_variance_does():
    assert make(CONTINUOUS, eta=0.03).reference_variance == pytest.approx(
        2 * (0.01 * np.pi**2) ** 2
    )
    assert make("RedundantArm-TwoVariance-v0", sigma2=0.3).reference_variance == pytest.approx(0.18)
    other_kind = make(CONTINUOUS, uncertainty=[("descriptor", "gaussian", {"sigma": 0.5})])
    assert other_kind.reference_variance == pytest.approx(0.5)


def test_no_stock_task_samples_to_find_its_reference():
    for spec in uqdbench.registry.values():
        assert spec.reference_variance is not None or make(spec.id).exact


def test_a_long_arms_reference_takes_little_memory():
    task = make("RedundantArm-GaussPhenotype-v0", joints=10_000)
    task.expected(np.zeros((1, 10_000)))
    tracemalloc.start()
    reference = task.reference_variance
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 50e6  # The 1,024 solutions alone are 82 MB.
    assert reference == pytest.approx((1 - np.exp(-((0.2 * np.pi) ** 2))) / 10_000**2, rel=1e-4)
