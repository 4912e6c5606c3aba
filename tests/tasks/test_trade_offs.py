import numpy as np
import pytest

import uqdbench
from uqdbench import InputError

AVOIDABLE = "TradeOff-AvoidablePeak-v0"


def with_fitness(*fitness):
    return np.c_[np.full((len(fitness), 2), 0.3), (0.5 + 0.4 * np.sqrt([fitness]).T).repeat(16, 1)]


def test_the_fitness_is_a_squared_ramp_without_noise():
    solutions = [[0.1, 0.7, *[a] * 8, *[b] * 8] for a, b in [(0, 0.9), (0.4, 0.8), (0.9, 1)]]
    task = uqdbench.make("TradeOff-Linear-v0")
    assert task.evaluate(solutions)[0] == pytest.approx([0, 0.25**2, 1])
    assert task.expected(solutions).descriptors.tolist() == [[0.1, 0.7]] * 3


@pytest.mark.parametrize(
    ("name", "deltas", "sigmas", "worths"),
    [
        ("Linear", (0.02, 0.02), [0.1, 0.13, 0.19], [0.4, 0.52, 0.76]),
        ("Deceptive", (0.05, 0.05), [0, 0.1, 0], [0.5, 0.55, 0.95]),
        ("AvoidablePeak", (0.2, 0.02), [0, 0, 0.05], [0.5, 0.65, 0.45]),
        ("UnavoidablePeak", (0.02, 0.02), [0, 0, 0.05], [0.5, 0.65, 0.9]),
    ],
)
def test_spread_preference_and_worth(name, deltas, sigmas, worths):
    task = uqdbench.make(f"TradeOff-{name}-v0", grid=(1, 1))
    solutions = with_fitness(0.5, 0.65, 0.95)
    assert task.expected(solutions).variance == pytest.approx(2 * np.square(sigmas))
    preference = uqdbench.problem_of(task).preference
    assert (preference.delta_fitness, preference.delta_spread) == deltas
    scores = [uqdbench.score(task, [each], [1], [each[:2]], check=False) for each in solutions]
    assert [each.lookup_score for each in scores] == pytest.approx(worths)
    assert [each.corrected_qd_score for each in scores] == pytest.approx([0.5, 0.65, 0.95])


def test_worth_is_floored_at_zero():
    task = uqdbench.make(AVOIDABLE, sigma=1)
    assert uqdbench.score(task, with_fitness(1), [1], [[0.3, 0.3]]).lookup_score == 0


def test_the_fittest_archive_has_a_gap_where_the_user_would_avoid_the_peak():
    centres = uqdbench.spec(AVOIDABLE).grid.centres
    scores = uqdbench.score(AVOIDABLE, np.c_[centres, np.ones((1024, 16))], np.ones(1024), centres)
    gaps = scores.lookup_gap, scores.optimality_gap, 1 - scores.global_reliability
    assert gaps == pytest.approx([1 - 0.5 / 0.9] * 3, abs=1e-6)


@pytest.mark.parametrize(
    ("name", "settings", "fitness", "worth"),
    [
        ("Linear", {}, 1, 0.8),
        ("Deceptive", {}, 1, 1),
        ("AvoidablePeak", {}, 0.9, 0.9),
        ("UnavoidablePeak", {}, 1, 0.95),
        ("UnavoidablePeak", {"noise": 3, "cells": 30}, 0.9, 0.9),
        ("AvoidablePeak", {"delta_fitness": 0, "fitness_genes": 3}, 1, 1),
        ("AvoidablePeak", {"low": 0.75, "fitness_genes": 1001}, 0.75, 0.75),
        ("Linear", {"low": 0.7, "noise": 2}, 0.7, 0.7),
    ],
)
def test_nothing_is_worth_more_than_the_optimum(name, settings, fitness, worth):
    task = uqdbench.make(f"TradeOff-{name}-v0", **settings)
    best = uqdbench.best_known(task).corrected
    assert best.fitness == pytest.approx(fitness, abs=1e-6)
    for solutions in (best.solutions, best.solutions.astype(np.float32)):
        scores = uqdbench.score(task, solutions, best.fitness, best.descriptors)
        assert scores.lookup_score / task.spec.grid.size == pytest.approx(worth, abs=1e-6)
        assert scores.lookup_gap == pytest.approx(0, abs=1e-12)
    truth = task.expected(np.linspace(0, 1, 2001)[:, None].repeat(best.solutions.shape[1], 1))
    preference = task.spec.environment.preference
    price = preference.delta_fitness / preference.delta_spread
    assert (truth.fitness - price * np.sqrt(truth.variance / 2)).max() <= worth + 1e-9


def test_other_tasks_state_no_preference():
    assert uqdbench.problem_of(uqdbench.make("RedundantArm-v0")).preference is None


@pytest.mark.parametrize(
    "settings", [{"delta_spread": 0}, {"delta_fitness": -1}, {"fitness_genes": 0}]
)
def test_nonsense_is_refused_by_name(settings):
    with pytest.raises(InputError, match=next(iter(settings))):
        uqdbench.make(AVOIDABLE, **settings)
