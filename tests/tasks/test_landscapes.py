import hashlib
import runpy
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import uqdbench
from uqdbench import InputError

PlainLandscape = runpy.run_path(Path(__file__).with_name("plain_landscape.py"))["PlainLandscape"]

TASKS = [name for name in uqdbench.registry if name.startswith("Landscape-")]
PATCHY, RISKY = "Landscape-Patchy-v0", "Landscape-Risky-v0"
ODD = [
    {"genes": 2, "axes": 1},
    {"genes": 4},
    {"genes": 13, "axes": 3, "cells": 50, "condition": 10, "bumps": 0.1},
    {"genes": 256, "families": 11},
    {"grid": (5, 7), "bend": 0, "rough": 0},
    {"bend": 1000, "pitch": 1000, "rough": 32, "condition": 10**8, "bumps": 100},
]


def plain(task):
    return PlainLandscape(task.spec.environment, task.spec.grid)


def optimum(task):
    return uqdbench.best_known(task).corrected.solutions


def near_and_far(task, rng, count=150):
    """From the optimum to uniform solutions."""
    best = rng.choice(optimum(task), count)
    return best + rng.random((count, 1)) ** 3 * (rng.random(best.shape) - best)


def test_there_are_twelve_and_each_is_exact_and_has_a_purpose():
    tasks = [uqdbench.make(name) for name in TASKS]
    assert len({task.spec.description for task in tasks}) == 12
    assert all(task.exact and task.spec.grid.size == 1024 for task in tasks)


@pytest.mark.parametrize(
    ("name", "settings"), [(name, {}) for name in TASKS] + [(PATCHY, each) for each in ODD[:-1]]
)
def test_matches_its_plain_statement(name, settings, rng):
    task = uqdbench.make(name, instance=100, uncertainty=[], **settings)
    solutions = near_and_far(task, rng)
    for ours, theirs in zip(task.evaluate(solutions), plain(task)(solutions), strict=True):
        assert ours == pytest.approx(theirs, abs=1e-12)


def test_an_instance_is_drawn_as_documented():
    landscape = uqdbench.spec(PATCHY, instance=100, genes=64, families=200).environment
    basis, frequencies, phases = landscape.sheets
    signs, offsets, waves = basis[:, :2], basis[:, 2], basis[:, 3:]
    assert (np.abs(signs).sum(axis=1) == 1).all()
    assert (np.abs(signs).sum(axis=2) == 32).all()
    assert basis[:, 2:] @ signs.transpose(0, 2, 1) == pytest.approx(0, abs=1e-12)
    assert np.abs(offsets).max(axis=1) == pytest.approx(0.3)
    assert np.abs(waves).sum(axis=1).max(axis=1) == pytest.approx(0.2)
    assert 2 * np.pi * frequencies.std() == pytest.approx(4, rel=0.06)
    assert phases.mean() == pytest.approx(0.5, abs=0.04)
    assert landscape.ripples[0].std() == pytest.approx(10 / 8, rel=0.08)
    assert landscape.ripples[1].std() == pytest.approx(2 / 32 / 4, rel=0.35)


@pytest.mark.parametrize("genes", [8, 33, 128])
def test_the_rotation_mixes_all_genes(genes):
    rotation = plain(uqdbench.make(PATCHY, instance=100, genes=genes)).rotation
    assert rotation @ rotation.T == pytest.approx(np.eye(genes), abs=1e-12)
    # A uniformly random rotation spreads each gene over a third of the others.
    assert 1 / (rotation**4).sum(axis=0).mean() > genes / 4


@pytest.mark.parametrize("name", TASKS)
def test_a_solution_gets_the_same_bits_in_any_batch(name, rng):
    task = uqdbench.make(name, instance=100)
    solutions = near_and_far(task, rng)
    whole = task.expected(solutions)
    for rows in (slice(0, 1), slice(149, 150), slice(3, 70), slice(None, None, -1)):
        for part, expected in zip(task.expected(solutions[rows]), whole, strict=True):
            assert (part == expected[rows]).all()


def test_instances_never_change():
    """Published rows depend on these bits, which must be the same on every platform."""
    digest = hashlib.sha256()
    for name in TASKS:
        task = uqdbench.make(name, instance=100, uncertainty=[])
        genes = task.spec.environment.genes
        for array in task.evaluate((np.arange(70 * genes) ** 2 % 1009 / 1009).reshape(70, genes)):
            digest.update(array.astype("<f8").tobytes())
    assert digest.hexdigest()[:16] == "1dbebe8279badb43"


def test_a_setting_changes_only_what_it_is_about(rng):
    solutions = rng.random((50, 32))

    def outcome(**settings):
        return uqdbench.make(PATCHY, **{"instance": 100} | settings).expected(solutions)

    assert (outcome().descriptors == outcome(condition=5, bumps=1, grid=(3, 3)).descriptors).all()
    assert (outcome().fitness == outcome(noise=3).fitness).all()
    assert (outcome().fitness != outcome(instance=101).fitness).all()


@pytest.mark.parametrize(
    ("name", "settings"),
    [(name, {"instance": 100 + index}) for index, name in enumerate(TASKS)]
    + [(PATCHY, {"instance": 100, **each}) for each in ODD]
    + [(RISKY, {"instance": 100, "noise": 3, "risk": 5, "budget": 1000, "cells": 99})],
)
def test_the_optimum_fills_every_cell_with_quality_one(name, settings):
    task = uqdbench.make(name, **settings)
    best = task.spec.best_known(task.spec)
    assert 0 <= best.min() <= best.max() <= 1
    ones, centres = np.ones(len(best)), task.spec.grid.centres
    for solutions, tolerance in ((best, 1e-12), (best.astype(np.float32), 1e-5)):
        if settings.get("bend") == 1000 and tolerance > 1e-12:
            tolerance = 1e-3
        scores = uqdbench.score(task, solutions, ones, centres)
        assert scores.placement_accuracy == 1
        assert scores.lookup_score == pytest.approx(len(best), rel=tolerance)
        assert (scores.lookup_gap, scores.optimality_gap) == pytest.approx((0, 0), abs=tolerance)


@pytest.mark.parametrize(
    "settings",
    [
        {"descriptor_mean": 0.1},
        {"grid": uqdbench.Grid((9, 9), [(-1, 2)] * 2)},
        {"uncertainty": [("phenotype", "gaussian", {"sigma": 0.1})]},
        {
            "uncertainty": [
                ("outcome", "failure", {"probability": 0.5, "fitness": 0, "descriptor": 0})
            ]
        },
    ],
)
def test_no_optimum_is_claimed_where_the_construction_fails(settings):
    with pytest.raises(InputError, match="no best-known"):
        uqdbench.best_known(uqdbench.make(PATCHY, **settings))


@given(st.sampled_from(TASKS), st.integers(100, 10**9), st.floats(-9, 0))
def test_no_solution_has_a_quality_above_one(name, instance, magnitude):
    task, rng = uqdbench.make(name, instance=instance), np.random.default_rng(instance)
    best = task.spec.best_known(task.spec)
    fitness = task.expected(best + 10**magnitude * rng.normal(size=best.shape)).fitness
    assert 0 < fitness.min() <= fitness.max() <= 1


def test_a_family_away_from_home_reaches_six_tenths():
    here = uqdbench.make(PATCHY, instance=100)
    only_the_first = uqdbench.make(PATCHY, instance=100, families=1)
    fitness = here.expected(optimum(only_the_first)).fitness
    assert fitness == pytest.approx(np.where(plain(here).owners == 0, 1, 0.6))


def test_reckless_solutions_look_better_and_are_worse(rng):
    risky = uqdbench.make(RISKY, seed=0, instance=100, noise=0)
    solutions = near_and_far(risky, rng, 20)
    usual, descriptors = plain(risky)(solutions)
    chance = np.minimum(0.5, 2 * np.abs(plain(risky).nearest(solutions)[2][:, 0]))
    assert risky.expected(solutions).fitness == pytest.approx((1 - chance**2) * usual)

    fitness, drawn = risky.evaluate(solutions, 5000)
    failed = fitness == 0
    assert failed.mean(axis=1) == pytest.approx(chance, abs=0.03)
    assert np.allclose(fitness, np.where(failed, 0, ((1 + chance) * usual)[:, None]))
    assert np.allclose(drawn, np.where(failed[:, :, None], 0.5, descriptors[:, None]))


def test_the_lure_is_noisier_for_poor_solutions(rng):
    task = uqdbench.make("Landscape-Lure-v0", seed=0, instance=100)
    solutions = near_and_far(task, rng, 10)
    poorness = 1 - plain(task)(solutions)[0]
    fitness, descriptors = task.evaluate(solutions, 10_000)
    assert fitness.std(axis=1) == pytest.approx(0.02 + 0.5 * poorness, rel=0.03)
    assert 32 * descriptors[:, :, 1].std(axis=1) == pytest.approx(0.25 + 4 * poorness, rel=0.03)


def test_the_cells_follow_the_axes():
    assert uqdbench.spec(PATCHY, axes=1).grid == uqdbench.Grid((32,))
    assert uqdbench.spec(PATCHY, axes=4).grid == uqdbench.CVT(1024, [(0, 1)] * 4)
    assert uqdbench.spec("Landscape-SixAxes-v0", axes=2).grid == uqdbench.Grid((32, 32))


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"genes": 1}, "genes must be at least twice the axes"),
        ({"axes": 17}, "genes must be at least twice the axes"),
        ({"axes": 0}, "axes must be a whole number"),
        ({"families": 0}, "families must be a whole number of at least 1"),
        ({"families": 10**6}, "families may be 1,000 at most"),
        ({"instance": -1}, "instance must be a whole number of at least 0"),
        ({"instance": 0.5}, "instance must be a whole number"),
        ({"bend": -1}, "bend must not be negative"),
        ({"pitch": float("inf")}, "pitch must be a finite number"),
        ({"condition": 0.5}, "condition must be at least 1"),
        ({"genes": 100_000, "families": 1000}, "memory"),
        ({"noise": -1}, "noise must not be negative"),
        ({"sigma": 1}, "fitness_sigma or descriptor_sigma"),
        ({"grid": (4, 4, 4)}, "axes"),
    ],
)
def test_nonsense_is_refused_by_name(settings, cause):
    with pytest.raises(InputError, match=cause):
        uqdbench.make(PATCHY, **settings)
