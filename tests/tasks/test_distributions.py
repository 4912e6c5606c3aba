from dataclasses import dataclass

import numpy as np
import pytest
from scipy import stats

import uqdbench
from uqdbench import InputError, Uncertainty, make

EXAMPLES = {
    "gaussian": {"sigma": 0.3, "mean": -1},
    "uniform": {"low": -1, "high": 3},
    "skew_normal": {"sigma": 0.5, "skew": -4, "mean": 2},
    "bimodal": {"alpha": 0.8, "sigma1": 0.1, "sigma2": 0.4, "shift": 2},
    "mixture": {
        "weights": [0.5, 0.3, 0.2],
        "components": [
            ("uniform", {"low": 0, "high": 1}),
            ("continuous_variance", {"eta": 0.5}),
            ("gaussian", {"sigma": 1, "mean": 3}),
        ],
    },
    "dependent_gaussian": {"sigma": lambda solutions: solutions[:, 0]},
    "two_variance": {"sigma1": 0.1, "sigma2": 1},
    "continuous_variance": {"eta": 0.1},
    "student_t": {"scale": 0.5, "df": 9},
    "sloped_gaussian": {"sigma_low": 0.1, "sigma_high": 1},
    "banded_gaussian": {"sigma": 1, "low": 0.2, "high": 0.8},
    "failure": {"probability": 0.1, "fitness": 0, "descriptor": 0},
    "reckless_failure": {"probability": 0.1, "risk": 1},
}


@pytest.mark.parametrize("name", uqdbench.distributions)
def test_moments_match_samples(name, rng):
    noise, solutions = uqdbench.distributions[name](**EXAMPLES[name]), rng.random((4, 8))
    if noise.given != "solutions":
        solutions = np.array([0.1, 0.3, 0.5, 0.9])  # Their fitness, or their chances.
    draws = noise.sample(solutions, (4, 50_000, 2), rng).reshape(4, -1)
    mean, variance = noise.moments(solutions)
    assert draws.mean(axis=1) == pytest.approx(mean, abs=0.03)
    assert draws.var(axis=1) == pytest.approx(variance, rel=0.04)
    expected = noise.characteristic(solutions, 1)
    assert (expected is None) == (name in ("student_t", "failure", "reckless_failure"))
    assert expected is None or np.exp(1j * draws).mean(axis=1) == pytest.approx(expected, abs=0.015)


def test_skew_normal_is_scipys(rng):
    shape = stats.skewnorm(5)
    noise = uqdbench.distributions["skew_normal"](sigma=shape.std(), skew=5, mean=shape.mean())
    draws = noise.sample(np.zeros((1, 1)), (1, 20_000, 1), rng).ravel()
    assert stats.kstest(draws, shape.cdf).pvalue > 0.001


def test_one_draw_picks_the_mode_of_both_axes():
    task = make("RedundantArm-BimodalDescriptor-v0", seed=0)
    far = task.evaluate(np.full((1, 8), 0.5), 20_000)[1][0] - (1, 0.5) > 0.5
    assert (far[:, 0] == far[:, 1]).all()
    assert far.mean() == pytest.approx(0.15, abs=0.01)


def test_noises_combine():
    noises = [
        Uncertainty("fitness", "uniform", {"low": 0, "high": 1}),
        Uncertainty("fitness", "gaussian", {"sigma": 0.1, "mean": 1}),
        Uncertainty("descriptor", "gaussian", {"sigma": 0.1}),
        Uncertainty("descriptor", "gaussian", {"sigma": 0.2, "mean": 1, "axes": [1]}),
    ]
    task, straight = make("RedundantArm-v0", uncertainty=noises), np.full((1, 8), 0.5)
    for expectation in (task.expected(straight), task.expected(straight, reevaluations=100_000)):
        assert np.hstack([e.ravel() for e in expectation]) == pytest.approx(
            [1.5, 1, 1.5, 0.06], rel=0.02
        )


def test_a_users_own_distribution():
    @dataclass(frozen=True, kw_only=True)
    class Exponential(uqdbench.Distribution):
        scale: uqdbench.NonNegative

        def sample(self, solutions, shape, rng):
            return rng.exponential(self.scale, shape)

        def moments(self, solutions):
            return self.scale, self.scale**2

    task = make("RedundantArm-v0", seed=0, uncertainty=[("fitness", Exponential, {"scale": 2})])
    assert task.expected(np.full((1, 8), 0.5)).fitness == 2
    assert task.evaluate(np.full((1, 8), 0.5), 20_000)[0].mean() == pytest.approx(2, rel=0.05)


def test_a_users_distribution_is_checked_inside_a_mixture():
    class Nothing(uqdbench.Distribution):
        def sample(self, solutions, shape, rng):
            return np.zeros(shape, int, order="F")

        def moments(self, solutions):
            return 0, 0

    mixture = {"weights": [1], "components": [(Nothing, {})]}
    task = make("RedundantArm-v0", uncertainty=[("descriptor", "mixture", mixture)])
    assert task.evaluate(np.full((3, 8), 0.5))[1].tolist() == [[1, 0.5]] * 3


@pytest.mark.parametrize(
    ("declaration", "cause"),
    [
        (("fitnes", "gaussian", {"sigma": 1}), "Did you mean 'fitness'"),
        (("fitness", "gausian", {"sigma": 1}), "Did you mean 'gaussian'"),
        (("fitness", "gaussian", {}), "needs the parameter 'sigma'"),
        (("fitness", "gaussian", {"sigma": np.nan}), "sigma must be a finite"),
        (("fitness", "gaussian", {"sigma": "1"}), "sigma must be a finite"),
        (("fitness", "uniform", {"low": 1, "high": 0}), "low below high"),
        (("fitness", "mixture", {**EXAMPLES["mixture"], "weights": [1, 1, 1]}), "sum to 1"),
        (("descriptor", "gaussian", {"sigma": 1, "axes": [2]}), "which has 2"),
        (("descriptor", "gaussian", {"sigma": 1, "axes": [1, -1]}), "distinct"),
        (("dynamics", "gaussian", {"sigma": 1}), "has no dynamics"),
    ],
)
def test_bad_declarations_name_their_cause(declaration, cause):
    with pytest.raises(InputError, match=cause):
        make("RedundantArm-v0", uncertainty=[declaration])
