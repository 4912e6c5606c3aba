"""The parts of Atlas Elites, on cases worked by hand. Cells are the unit squares of [0, 4]²."""

import numpy as np
import pytest
from gymnasium.spaces import Box
from uqdbench.baselines.atlas_elites.atlas import Atlas
from uqdbench.baselines.atlas_elites.beliefs import Children, Estimate, chances, weighed, with_guess
from uqdbench.baselines.atlas_elites.gauge import FIRST_SIGMA, Gauge
from uqdbench.baselines.atlas_elites.merit import UNKNOWN, Merit, Tally
from uqdbench.baselines.atlas_elites.pool import Members, Pool
from uqdbench.baselines.atlas_elites.records import LEAST_SHARE, Gains
from uqdbench.baselines.atlas_elites.sheet import Sheet
from uqdbench.baselines.atlas_elites.sites import Sites

import uqdbench

GRID = uqdbench.Grid((4, 4), [(0, 4)] * 2)


@pytest.fixture
def merit():
    spaces = {"solution_space": Box(0, 1, (1,)), "descriptor_space": Box(0, 4, (2,))}
    return Merit(uqdbench.Problem(**spaces, grid=GRID, fitness_bounds=(0, 10), budget=1000))


def estimate(outcome, doubt):
    return Estimate(np.array([outcome], float), np.array([doubt], float))


def pool_of(merit, rows):
    """Each row is a mean fitness, x and y, the samples behind them, and the noise in x and y."""
    rows, count = np.array(rows, float), len(rows)
    merit.noisy = True
    noise = np.column_stack([np.zeros(count), rows[:, 4]])
    no_guess = Estimate(np.zeros((count, 3)), np.full((count, 2), UNKNOWN))
    born = Children(np.arange(count)[:, None] / 10, no_guess, noise, np.zeros(count, int))
    tally = Tally(rows[:, 3].astype(int), rows[:, :3], noise * (rows[:, 3:4] - 1))
    pool = Pool(merit)
    pool.admit(Members(born, tally, np.zeros((count, 3)), np.zeros((count, 2), int)))
    return pool


def test_merged_tallies_are_those_of_all_the_samples(merit, rng):
    fitness, places = 10 * rng.random(7), 4 * rng.random((7, 2))
    parts = [
        merit.tally(fitness[s], places[s], np.array([n]))
        for s, n in [(np.s_[:3], 3), (np.s_[3:], 4)]
    ]
    whole = merit.merged(*parts)
    assert whole.mean[0] == pytest.approx([fitness.mean(), *places.mean(axis=0)])
    variances = [fitness.var(ddof=1) / 100, places.var(axis=0, ddof=1).mean()]
    assert whole.noise()[0] == pytest.approx(variances)


def test_estimates_are_weighed_by_their_precisions():
    outcome, doubt = weighed(estimate([0, 0, 4], [1, 3]), estimate([1, 4, 0], [1, 1]))
    assert outcome[0] == pytest.approx([0.5, 3, 1])
    assert doubt[0] == pytest.approx([0.5, 0.75])


def test_a_guess_gives_way_to_samples_that_contradict_it(merit):
    guess = estimate([0.5, 1, 1], [0.01, 0.01])
    near, far = (
        with_guess(estimate([0.5, x, 1], [0.01, 0.01]), guess, merit.scales) for x in (1.2, 3)
    )
    assert near.outcome[0, 1] == pytest.approx(1.1)
    # The mean square is 2, so the guess's doubt becomes 2 − 5 × 0.01.
    assert far.outcome[0, 1] == pytest.approx(3 - 2 * 0.01 / 1.96)


@pytest.mark.parametrize(("x", "deviation"), [(0.5, 0.1), (0.5, 0.4), (0.9, 0.2), (1, 0.3)])
def test_the_chance_is_near_a_sampled_one(rng, x, deviation):
    truth = [x, 0.5] + deviation * rng.standard_normal((100_000, 2))
    miss = np.linalg.norm(truth - truth.clip(0, 1), axis=1).mean()
    box = np.zeros((1, 2)), np.ones((1, 2))
    found = chances(np.array([[x, 0.5]]), np.array([deviation**2]), *box, np.ones(2))
    assert found[0] == pytest.approx(1 / (1 + miss), abs=0.015)


def test_a_known_place_beats_a_fitter_solution_that_may_be_anywhere(merit):
    pool = pool_of(merit, [(9, 0.5, 0.5, 2, 8), (7, 0.5, 0.5, 800, 8)])
    assert pool.report(prune=False).fitness.tolist() == [7]
    assert len(pool) == 2


def test_an_elite_is_pruned_just_if_a_neighbour_serves_its_cell_better(merit):
    # From the next cell, a fitness of 8 delivers 8 / (1 + 1 − 0.38) = 4.94.
    rows = [(4.8, 0.5, 0.5, 2, 0), (8, 1.5, 0.5, 2, 0), (5.1, 2.5, 0.5, 2, 0)]
    pool = pool_of(merit, rows)
    assert pool.report(prune=True).fitness.tolist() == [8, 5.1]
    assert pool.report(prune=False).fitness.tolist() == [4.8, 8, 5.1]


def test_samples_go_to_what_gains_but_nothing_is_starved():
    gains = Gains(3)
    gains.record(np.arange(3), np.full(3, 1e6), np.arange(2), np.array([2.0, 1.0]))
    shares = (np.array([8, 1, 0]) / 9 + LEAST_SHARE) / (1 + 3 * LEAST_SHARE)
    assert gains.shares(np.ones(3)) == pytest.approx(shares, abs=1e-4)
    assert gains.shares(np.array([0.0, 1, 1]))[0] == 0


def test_the_gauge_narrows_nudges_that_cost_too_much():
    gauge, pairs = Gauge(genes=8), np.ones(10_000)
    gauge.read(0.0, 0.1 * pairs, 0.5 * pairs, 0.5 * pairs, 0 * pairs, 0 * pairs)
    assert (gauge.merit, gauge.wanted_drop, gauge.drop) == pytest.approx((1, 0.2, 0.5), abs=0.001)
    gauge.adapt(keep=0.0)
    assert gauge.sigma == pytest.approx(FIRST_SIGMA * (1 + 0.5**0.5) / 2)


def test_a_sheet_learns_a_curved_ridge_through_noise(rng):
    """The first two genes are the place, and the others must follow it."""

    def ridge(genes):
        x, y = genes[:, 0], genes[:, 1]
        return np.column_stack([0.3 + 0.4 * x * y, 0.5 + 0.2 * np.sin(3 * x)])

    sites = Sites(uqdbench.Grid((10, 10), [(0.2, 0.8)] * 2), rng)
    sheet = Sheet(sites, np.full(4, 0.5), [], rng)
    while sheet.spent < 20_000:
        genes = sheet.ask(np.ones(len(sites)), 400)
        merits = np.exp(-((genes[:, 2:] - ridge(genes)) ** 2).sum(axis=1) / 0.05)
        noise = 0.05 * rng.standard_normal((len(genes), 3))
        sheet.tell(merits + noise[:, 0], sites.scaled(genes[:, :2] + noise[:, 1:]), 0)
    found = sheet.at(sites.features)
    assert sheet.grown
    assert np.abs(found[:, :2] - sites.centres).mean() < 0.01
    assert np.abs(found[:, 2:] - ridge(found)).mean() < 0.01


def test_a_hurried_sheet_claims_no_cell_that_it_has_not_tried(merit, rng):
    atlas = Atlas(merit, rng, most_sheets=1)
    for left in (100, 0):
        genes, _ = atlas.ask(100, left)
        atlas.tell(5 + rng.random((len(genes), 1)), 0.1 * rng.random((len(genes), 1, 2)))
    assert atlas.sheets[0].grown
    assert len(atlas.everywhere().solutions) <= 1


def test_it_leads_on_a_landscape_that_no_board_has():
    task = uqdbench.make("Landscape-Patchy-v0", instance=100, budget=100_000)
    ours, theirs = (
        uqdbench.run(name, task, seed=100, checkpoints=1).scores.lookup_score
        for name in ("atlas-elites", "extract-map-elites")
    )
    assert ours > 2 * theirs


def test_the_result_does_not_depend_on_the_threads(python, monkeypatch):
    code = (
        "import uqdbench; print(uqdbench.run('atlas-elites', 'Landscape-Smooth-v0', seed=100,"
        " budget=30_000, checkpoints=1).scores)"
    )
    printed = set()
    for threads in "12":
        for name in ("OPENBLAS", "OMP", "NUMBA"):
            monkeypatch.setenv(f"{name}_NUM_THREADS", threads)
        printed.add(python("-c", code).stdout)
    assert len(printed) == 1
    assert "lookup_score" in printed.pop()
