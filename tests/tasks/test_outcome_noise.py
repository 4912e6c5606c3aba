"""Heavy tails, noise that follows the fitness, failure, and the settings that name a noise."""

import numpy as np
import pytest
from scipy import stats

import uqdbench
from uqdbench import InputError, Uncertainty

FAILURE = ("outcome", "failure", {"probability": 0.25, "fitness": -2, "descriptor": 1})
SLOPE = {"sigma_low": 0.4, "sigma_high": 0.1}
SHAKE = ("phenotype", "gaussian", {"sigma": 0.1})


@pytest.fixture
def plane():
    """Makes a task whose fitness is its first gene, and whose descriptor is the other two."""
    uqdbench.register(
        "Plane-v0",
        lambda solutions: (solutions[:, 0], solutions[:, 1:]),
        genes=3,
        grid=uqdbench.Grid((4, 4)),
        fitness_bounds=(0, 1),
    )
    return lambda *noises, **more: uqdbench.make("Plane-v0", seed=0, uncertainty=noises, **more)


@pytest.mark.parametrize("df", [2.01, 2.5, 8, 1e18])
def test_student_t_is_scipys(plane, df):
    task = plane(("descriptor", "student_t", {"scale": 0.3, "df": df}))
    reference = stats.t(df, scale=0.3)
    x, y = task.evaluate([[0, 0, 0]], 50_000)[1][0].T
    assert stats.kstest(x, reference.cdf).pvalue > 0.001
    assert (abs(x) > reference.isf(0.005)).mean() == pytest.approx(0.01, abs=0.002)
    assert abs(stats.spearmanr(abs(x), abs(y)).statistic) < 0.02
    assert task.expected([[0, 0, 0]]).variance == pytest.approx(2 * reference.var())


@pytest.mark.parametrize(
    ("distribution", "parameters", "sigmas"),
    [
        ("sloped_gaussian", SLOPE, [0.4, 0.325, 0.25, 0.1]),
        ("sloped_gaussian", {**SLOPE, "low": 0.25, "high": 0.75}, [0.4, 0.4, 0.25, 0.1]),
        ("banded_gaussian", {"sigma": 0.2, "low": 0.25, "high": 0.5}, [0, 0.2, 0.2, 0]),
    ],
)
def test_sigma_follows_the_fitness_before_its_noise(plane, distribution, parameters, sigmas):
    task = plane(("fitness", "gaussian", {"sigma": 5}), ("descriptor", distribution, parameters))
    solutions = [[fitness, 0, 0] for fitness in (0, 0.25, 0.5, 1)]
    assert task.expected(solutions).variance == pytest.approx(2 * np.square(sigmas))
    alike = task.evaluate(solutions, 10_000)[1]
    flat = task.evaluate(solutions, [10_000] * 4)[1].reshape(alike.shape)
    for descriptors in (alike, flat):
        assert descriptors.std(axis=(1, 2)) == pytest.approx(sigmas, rel=0.03)


def test_after_noise_on_the_genes_each_sample_has_its_own_sigma(plane):
    band = ("descriptor", "banded_gaussian", {"sigma": 0.2, "low": 0.5, "high": 9})
    task = plane(("phenotype", "gaussian", {"sigma": 0.1, "axes": [0]}), band)
    fitness, descriptors = task.evaluate([[0.5, 0, 0], [0.55, 0, 0]], 100)
    assert ((descriptors[:, :, 0] != 0) == (fitness >= 0.5)).all()
    assert uqdbench.make("RedundantArm-v0", uncertainty=[SHAKE]).exact
    assert not uqdbench.make("RedundantArm-v0", uncertainty=[SHAKE, band]).exact


def test_a_failure_spoils_both_outcomes_at_once(plane):
    fitness, descriptors = plane(FAILURE).evaluate([[0.5, 0, 0.5]], 10_000)
    outcomes, counts = np.unique(np.c_[fitness[0], descriptors[0]], axis=0, return_counts=True)
    assert outcomes.tolist() == [[-2, 1, 1], [0.5, 0, 0.5]]
    assert counts[0] == pytest.approx(2500, abs=150)


def test_other_noise_is_added_after_a_failure_whatever_the_order(plane):
    task = plane(("descriptor", "gaussian", {"sigma": 0.5, "mean": 1}), FAILURE)
    fitness, descriptors, variance = task.expected([[0.5, 0, 0.5]])
    assert (fitness[0], *descriptors[0]) == pytest.approx((-0.125, 1.25, 1.625))
    assert variance == pytest.approx(0.25 * 0.75 * (1 + 0.25) + 2 * 0.25)
    estimate = task.expected([[0.5, 0, 0.5]], reevaluations=100_000)
    for sampled, exact in zip(estimate, (fitness, descriptors, variance), strict=True):
        assert sampled == pytest.approx(exact, abs=0.015)


def test_failure_is_exact_on_top_of_shaky_joints(rng):
    task, solutions = (
        uqdbench.make("RedundantArm-v0", uncertainty=[SHAKE, FAILURE]),
        rng.random((2, 8)),
    )
    assert task.exact
    estimate = task.expected(solutions, reevaluations=100_000)
    for sampled, exact in zip(estimate, task.expected(solutions), strict=True):
        assert sampled == pytest.approx(exact, abs=0.01)


def test_a_location_tells_two_parameters_apart_and_noise_scales_all():
    task = uqdbench.make("Landscape-Risky-v0", noise=2, fitness_sigma=0.25)
    assert task.spec.id == "Landscape-Risky-v0[fitness_sigma=0.25, noise=2]"
    assert uqdbench.spec(task.spec.id) == task.spec
    failure, *added = (each.noise for each in task.spec.uncertainty)
    assert (failure.risk, *(each.sigma for each in added)) == (2, 0.5, 2 / 32)
    assert uqdbench.spec("Landscape-Risky-v0", noise=1).id == "Landscape-Risky-v0"


def test_one_change_has_one_id():
    arm = "RedundantArm-GaussFitness-v0"
    assert uqdbench.spec(arm, fitness_sigma=0.3) == uqdbench.spec(arm, sigma=0.3)


@pytest.mark.parametrize(
    ("distribution", "parameters"),
    [
        ("gaussian", {"sigma": 0.1, "mean": 1}),
        ("uniform", {"low": -1, "high": 2}),
        ("skew_normal", {"sigma": 0.1, "skew": 3, "mean": 1}),
        ("bimodal", {"alpha": 0.5, "sigma1": 0.1, "sigma2": 0.2, "shift": 1}),
        ("student_t", {"scale": 0.1, "df": 3}),
        ("sloped_gaussian", SLOPE),
        ("banded_gaussian", {"sigma": 0.1, "low": 0, "high": 1}),
        ("two_variance", {"sigma1": 0.1, "sigma2": 0.2}),
        ("continuous_variance", {"eta": 0.1}),
    ],
)
def test_noise_multiplies_every_draw(plane, distribution, parameters):
    once, thrice = (
        plane(("descriptor", distribution, parameters), noise=noise).evaluate([[0.4, 0, 0]], 9)[1]
        for noise in (1, 3)
    )
    assert once.all()
    assert thrice == pytest.approx(3 * once)


@pytest.mark.parametrize(
    ("declared", "cause"),
    [
        (("fitness", "student_t", {"scale": 1, "df": 2}), "df must be above 2"),
        (("fitness", *FAILURE[1:]), "location 'outcome'"),
        (("outcome", "gaussian", {"sigma": 1}), "location 'outcome'"),
        ((*FAILURE[:2], {**FAILURE[2], "probability": 1.5}), "probability must be from 0 to 1"),
        ((*FAILURE[:2], {**FAILURE[2], "axes": [0]}), "axes"),
        (("phenotype", "sloped_gaussian", SLOPE), "fitness or the descriptor"),
        (("fitness", "sloped_gaussian", {**SLOPE, "low": 1}), "low below high"),
        (
            ("fitness", "mixture", {"weights": [1], "components": [("sloped_gaussian", SLOPE)]}),
            "cannot be a component",
        ),
    ],
)
def test_bad_declarations_name_their_cause(declared, cause):
    with pytest.raises(InputError, match=cause):
        Uncertainty(*declared)


def test_noise_is_refused_where_it_could_not_act(plane):
    with pytest.raises(InputError, match="declares no noise"):
        plane(noise=2)
    with pytest.raises(InputError, match="cannot scale"):
        plane(("fitness", "dependent_gaussian", {"sigma": np.ones_like}), noise=2)
