import numpy as np
import pytest
from scipy import special, stats

import uqdbench
from uqdbench.core.draws import normals, uniform_at
from uqdbench.core.elementary import cos_sin_of_turns, expm1, log, sigmoid, sin_of_turns


def test_sine_and_cosine(rng):
    for turns in rng.uniform(-20, 20, 2000):
        angle = 2 * np.pi * (turns - round(turns))
        assert cos_sin_of_turns(turns) == pytest.approx((np.cos(angle), np.sin(angle)), abs=1e-15)
        assert sin_of_turns(turns) == pytest.approx(np.sin(angle), abs=1e-15)


def test_right_angles_are_exact():
    assert [cos_sin_of_turns(t) for t in (0.0, 0.25, 0.5, -0.25)] == [
        (1, 0),
        (0, 1),
        (-1, 0),
        (0, -1),
    ]


def test_logarithm(rng):
    for x in [*np.exp(rng.uniform(-40, 3, 2000)), 1.0, 1 - 2**-52]:
        assert log(x) == pytest.approx(np.log(x), rel=1e-15, abs=0)


def test_exponential(rng):
    for x in [*rng.uniform(-700, 700, 500), *rng.normal(size=1500), 0.0, 1e-300]:
        assert expm1(x) == pytest.approx(np.expm1(x), rel=1e-15, abs=0)


def test_sigmoid():
    for x in np.linspace(-100, 100, 2001, dtype=np.float32):
        assert sigmoid(x) == pytest.approx(special.expit(float(x)), abs=2e-7)


def test_uniforms_are_splitmix64():
    # The first outputs of the reference implementation for the seed 1234567.
    outputs = [6457827717110365317, 3203168211198807973, 9817491932198370423]
    assert [uniform_at(1234567, i) for i in range(3)] == [(z >> 12) / 2**52 for z in outputs]


def test_normals_are_normal_into_the_tails_and_independent():
    draws = normals(7, 2_000_000, 1.0)
    assert stats.kstest(draws[::5], "norm").pvalue > 0.001
    assert np.mean(np.abs(draws) > 4) == pytest.approx(2 * stats.norm.sf(4), rel=0.3)
    first, second = draws.reshape(2, -1)
    pairs = [
        (first, second),
        (first[1:], first[:-1]),
        (first, normals(8, 2_000_000, 1.0)[: len(first)]),
    ]
    for a, b in pairs:
        assert abs(np.corrcoef(a, b)[0, 1]) < 0.004
        assert abs(np.corrcoef(a**2, b**2)[0, 1]) < 0.004


def test_sample_statistics_agree_with_numpy(rng):
    samples = rng.normal(3, 2, (7, 30, 3))
    assert uqdbench.sample_mean(samples) == pytest.approx(samples.mean(axis=1))
    assert uqdbench.sample_mean(samples[:, :, 0]) == pytest.approx(samples[:, :, 0].mean(axis=1))
    assert uqdbench.sample_variance(samples) == pytest.approx(samples.var(axis=1, ddof=1))
    assert uqdbench.spread(samples) == pytest.approx(samples.std(axis=1, ddof=1).mean(axis=1))


def test_equal_samples_give_exactly_their_value(rng):
    values = rng.random((500, 1))
    assert (uqdbench.sample_mean(values.repeat(30, axis=1)) == values[:, 0]).all()
    assert not uqdbench.sample_variance(values.repeat(30, axis=1)).any()
