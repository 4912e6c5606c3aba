"""Defaults give way to a small budget. The user's settings do not."""

import numpy as np
import pytest

import uqdbench

ARM = "RedundantArm-SmallGaussDescriptor-v0"


def start(name, budget, task=None, **settings):
    problem = uqdbench.problem_of(task or uqdbench.make(ARM), budget)
    return uqdbench.algorithms[name](problem, np.random.default_rng(0), **settings)


@pytest.mark.parametrize("cells", [{"grid": (5, 5)}, {"cells": 25}], ids=["grid", "cvt"])
@pytest.mark.parametrize("name", sorted(uqdbench.algorithms))
def test_a_thousand_evaluations_on_25_cells(name, cells):
    task = uqdbench.make(getattr(uqdbench.algorithms[name], "check_task", ARM), **cells)
    search, spent, generations = start(name, 1000, task), 0, 0
    noise = np.random.default_rng(1)
    while True:
        solutions, samples = search.ask()
        outcome = task.evaluate(solutions, samples, rng=noise)
        if spent + outcome[0].size > 1000:
            break
        search.tell(*outcome)
        spent, generations = spent + outcome[0].size, generations + 1
    assert generations >= 10
    assert spent >= 900
    assert len(search.elites().solutions) >= 8


@pytest.mark.parametrize(
    ("name", "budget", "values"),
    [
        ("map-elites", 256_000, {"batch_size": 128}),
        ("map-elites", 1000, {"batch_size": 31}),
        ("map-elites-sampling", 384_000, {"batch_size": 128, "samples": 30}),
        ("map-elites-sampling", 1000, {"batch_size": 15, "samples": 4}),
        ("deep-grid", 7_680_000, {"depth": 50, "generation": 4096}),
        ("extract-map-elites", 76_800, {"generation": 768}),
        ("cma-me", 76_800, {"emitters": 15, "generation": 768}),
        ("aria", 409_600 * 10_000, {"pairs": 2048, "samples": 2048}),
        ("steered-elites", 76_800, {"training_steps": 400}),
        ("steered-elites", 4000, {"training_steps": 40}),
    ],
)
def test_the_defaults_at_a_budget(name, budget, values):
    search = start(name, budget)
    assert {key: getattr(search, key) for key in values} == values


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("map-elites-sampling", {"batch_size": 128, "samples": 30}),
        ("extract-map-elites", {"generation": 16_384}),
        ("cma-mae", {"emitters": 15, "generation": 4096}),
        ("aria", {"pairs": 4, "samples": 32}),
        ("steered-elites", {"training_steps": 0}),
    ],
)
def test_settings_stay_as_given_even_if_they_equal_the_default(name, settings):
    search = start(name, 1000, **settings)
    assert {key: getattr(search, key) for key in settings} == settings
