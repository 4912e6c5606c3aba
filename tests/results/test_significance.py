from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest

from uqdbench.results.significance import (
    chance_above,
    holm,
    interval_of_shares,
    interval_over_seeds,
    rank_test,
    smallest_p,
)


def outcomes(successes, runs):
    return (np.arange(runs) < successes) * 1.0


def wins(ours, theirs):
    return sum((a > b) + (a == b) / 2 for a in ours for b in theirs)


def test_holm_steps_down_and_never_back():
    p = np.array([0.04, 0.01, np.nan, 0.03, 0.005, 0.6])
    assert holm(p) == pytest.approx([0.09, 0.04, np.nan, 0.09, 0.025, 0.6], nan_ok=True)
    assert holm(np.array([0.6, 0.7])).tolist() == [1, 1]


@pytest.mark.parametrize("levels", [4, 10**6], ids=["ties", "no ties"])
def test_an_unpaired_test_counts_the_ways_to_share_out_the_runs(levels, rng):
    for size in (3, 4, 5, 6):
        pooled = rng.integers(2, 2 + levels, 9).astype(float)
        ours, theirs = pooled[:size], pooled[size:]
        every = [wins(pooled[list(c)], np.delete(pooled, c)) for c in combinations(range(9), size)]
        found = wins(ours, theirs)
        tail = min(np.mean(np.less_equal(every, found)), np.mean(np.greater_equal(every, found)))
        assert rank_test(ours, theirs, paired=False).p == pytest.approx(min(1, 2 * tail))
        assert chance_above(ours, theirs, paired=False) == pytest.approx(found / size / (9 - size))


@pytest.mark.parametrize(
    ("differences", "ranks"),
    [
        ([1, 2, -3, 4, 5, 6, 7], [1, 2, 3, 4, 5, 6, 7]),
        ([0.1, 0.1, -0.1, 0, 3, 3, 4, 5], [2, 2, 2, 0, 4.5, 4.5, 6, 7]),
    ],
)
def test_a_paired_test_counts_the_ways_to_sign_the_ranks(differences, ranks):
    found = np.sign(differences) @ ranks
    every = np.array(list(product((1, -1), repeat=len(ranks)))) @ ranks
    theirs = np.arange(len(ranks)) / 7
    test = rank_test(theirs + differences, theirs, paired=True)
    assert (test.p, test.side) == (pytest.approx(np.mean(np.abs(every) >= found)), 1)


@pytest.mark.parametrize("paired", [True, False])
@pytest.mark.parametrize("seeds", [6, 60])
def test_runs_that_all_agree_differ_in_nothing(paired, seeds):
    same = np.full(seeds, 0.5)
    assert rank_test(same, same, paired=paired)[1:] == (1, 0)
    assert chance_above(same, same, paired=paired) == 0.5


def test_successes_get_fishers_test_as_in_the_tasting_of_tea():
    assert rank_test(outcomes(3, 4), outcomes(1, 4), paired=False).p == pytest.approx(34 / 70)


@pytest.mark.parametrize(
    ("ours", "theirs", "interval"),
    [((56, 70), (48, 80), (0.0524, 0.3339)), ((10, 10), (0, 10), (0.6075, 1))],
)
def test_shares_get_newcombes_interval(ours, theirs, interval):
    found = interval_of_shares(outcomes(*ours), outcomes(*theirs))
    assert found == pytest.approx(interval, abs=5e-5)


@pytest.mark.parametrize(("ours", "theirs", "paired"), [(3, 5, False), (4, 4, False), (6, 6, True)])
def test_the_smallest_p_is_that_of_a_clean_sweep(ours, theirs, paired):
    sweep = rank_test(np.arange(ours) * 2.0 + 20, np.arange(theirs) + 2.0, paired=paired)
    assert smallest_p(ours, theirs, paired=paired) == pytest.approx(sweep.p)


def test_the_bootstrap_of_a_difference_of_means_is_near_the_normal_interval(rng):
    ours, theirs = pd.Series(rng.normal(1, 1, 300)), pd.Series(rng.normal(0, 2, 200))
    found = interval_over_seeds(
        lambda both: both[0].mean(-1) - both[1].mean(-1), [("ours", ours), ("theirs", theirs)]
    )
    error = np.sqrt(ours.var() / 300 + theirs.var() / 200)
    expected = ours.mean() - theirs.mean() + 1.96 * error * np.array([-1, 1])
    assert found == pytest.approx(expected, abs=0.15 * error)
