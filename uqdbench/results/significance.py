"""Intervals and tests for two algorithms' scores. Each sample is indexed by its seeds."""

import math
from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import stats

from uqdbench.core.checks import Floats, Integers
from uqdbench.results.ranking import CONFIDENCE, RESAMPLES

LEVEL = round(1 - CONFIDENCE, 12)

_MOST_FOR_EXACT = 50
_MOST_ARRANGEMENTS = 10_000


class Test(NamedTuple):
    """A two-sided test of whether one sample lies above another."""

    name: str
    p: float
    #: 1 if the ranks put the first sample above the second, −1 if below, and else 0.
    side: int


def rank_test(ours: Floats, theirs: Floats, *, paired: bool) -> Test:
    if paired:
        # Rounded, so that differences that are equal on paper tie.
        differences = np.round(ours - theirs, 12)
        differences = differences[differences != 0]
        lead = np.sign(differences) @ stats.rankdata(np.abs(differences))
        p = stats.wilcoxon(differences).pvalue if len(differences) > 1 else 1.0
        return Test("Wilcoxon signed-rank", float(p), int(np.sign(lead)))
    side = int(np.sign(chance_above(ours, theirs, paired=False) - 0.5))
    if are_outcomes(ours, theirs):
        counts = [[int(each.sum()), int(len(each) - each.sum())] for each in (ours, theirs)]
        return Test("Fisher's exact", float(stats.fisher_exact(counts).pvalue), side)
    total = len(ours) + len(theirs)
    if len(np.union1d(ours, theirs)) == total and max(len(ours), len(theirs)) <= _MOST_FOR_EXACT:
        method = "exact"
    elif total <= _MOST_FOR_EXACT and math.comb(total, len(ours)) <= _MOST_ARRANGEMENTS:
        method = stats.PermutationMethod(_MOST_ARRANGEMENTS)  # The exact formula knows no ties.
    else:
        method = "asymptotic"
    p = stats.mannwhitneyu(ours, theirs, method=method).pvalue if side else 1.0
    return Test("Mann-Whitney", float(p), side)


def smallest_p(ours: int, theirs: int, *, paired: bool) -> float:
    """What a rank test gives for so many seeds if one side wins every time."""
    ours, theirs = min(ours, _MOST_FOR_EXACT), min(theirs, _MOST_FOR_EXACT)
    return min(1, 2 / (2**ours if paired else math.comb(ours + theirs, ours)))


def holm(p: Floats) -> Floats:
    """Holm's (1979) adjusted p-values. NaN stands for a test that was not made."""
    order, adjusted = np.argsort(p), np.empty(len(p))
    factors = np.isfinite(p).sum() - np.arange(len(p))
    adjusted[order] = np.maximum.accumulate(p[order] * factors).clip(max=1)
    return adjusted


def chance_above(ours: Floats, theirs: Floats, *, paired: bool) -> float:
    """That a run of ours lies above one of theirs, or above its partner. A tie counts half."""
    if paired:
        return float(np.mean(np.sign(ours - theirs) + 1) / 2)
    above = stats.mannwhitneyu(ours, theirs, method="asymptotic").statistic
    return float(above / (len(ours) * len(theirs)))


def are_outcomes(*samples: Floats) -> bool:
    """Whether every run either failed or succeeded."""
    return bool(np.isin(np.concatenate(samples), (0, 1)).all())


def interval_of_shares(ours: Floats, theirs: Floats) -> Floats:
    """Newcombe's (1998) for a difference of shares. A bootstrap has no width at 0% and 100%."""
    tests = [stats.binomtest(int(each.sum()), len(each)) for each in (ours, theirs)]
    first, second = (np.array(t.proportion_ci(CONFIDENCE, "wilson")) - t.statistic for t in tests)
    return ours.mean() - theirs.mean() + np.hypot(first, second[::-1]) * [-1, 1]


def interval_over_seeds(
    statistic: Callable[[list[Floats]], Floats],
    samples: Sequence[tuple[Hashable, pd.Series]],
    *,
    outputs: int = 1,
    confidence: float = CONFIDENCE,
) -> Floats:
    """The percentile bootstrap interval of `statistic`, which gets each sample with its seeds last.

    Samples with the same key and the same seeds are drawn together, as they may move together: a
    seed gives an algorithm the same random numbers on every task, and all algorithms one instance.
    A statistic with several `outputs` has them on its first axis.
    """
    keys = [(key, *sample.index) for key, sample in samples]
    groups = {key: at for at, key in enumerate(dict.fromkeys(keys))}
    columns = [(sample.to_numpy(float), groups[keys[at]]) for at, (_, sample) in enumerate(samples)]

    def of_draws(*draws: Integers, axis: int) -> Floats:
        return statistic([values[draws[group].astype(int)] for values, group in columns])

    positions = [np.arange(len(key) - 1) for key in groups]
    if min(map(len, positions)) < 2:
        return np.full((2, *np.shape(of_draws(*positions, axis=-1))), np.nan)
    found = stats.bootstrap(
        positions,
        of_draws,
        axis=-1,
        n_resamples=RESAMPLES,
        batch=max(1, 2**22 // outputs // sum(len(values) for values, _ in columns)),
        confidence_level=confidence,
        method="percentile",
        rng=np.random.default_rng(0),
    )
    return np.array(found.confidence_interval)


def confidence_for_means(seeds: int, *, paired: bool) -> float:
    """The level at which a bootstrap of a difference of means is as wide as Student's interval."""
    if seeds < 2:
        return CONFIDENCE
    t = stats.t.isf(LEVEL / 2, (seeds - 1) * (1 if paired else 2))
    return float(1 - 2 * stats.norm.sf(min(t * math.sqrt(seeds / (seeds - 1)), 5)))


def share_instances(runs: pd.DataFrame) -> bool:
    """Whether seed k ran instance k of its task, for every algorithm."""
    return "instance" in runs and bool(runs["instance"].notna().all())
