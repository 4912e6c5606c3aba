import numpy as np
import pandas as pd
import pytest
from scipy import stats

from uqdbench import Criterion, InputError, leaderboard
from uqdbench.recovery.table import TrialColumns
from uqdbench.results.ranking import overall


def runs_of(task="T-v0", **scores):
    rows = [
        {"task": task, "algorithm": name, "seed": seed, "corrected_qd_score": value}
        for name, values in scores.items()
        for seed, value in enumerate(values)
    ]
    return pd.DataFrame(rows).assign(headline="corrected_qd_score", budget=100)


def test_medians_quartiles_ranks_and_ties():
    table = leaderboard(
        runs_of(low=[1, 2, 3, 4, 5], top=[20, 21, 22, 23, 99], near=[2, 3, 4, 5, 6], lone=[3])
    )
    assert table[
        ["algorithm", "rank", "seeds", "q1", "median", "q3", "tied_with_next"]
    ].values.tolist() == [
        ["top", 1, 5, 21, 22, 23, False],
        ["near", 2, 5, 3, 4, 5, True],
        ["lone", 3, 1, 3, 3, 3, True],
        ["low", 3, 5, 2, 3, 4, False],
    ]
    assert table["ci_low"].isna().tolist() == [False, False, True, False]


def test_intervals_are_scipys_whoever_else_is_on_the_board(rng):
    values = rng.random(12)
    expected = stats.bootstrap(
        (values,), np.median, n_resamples=2000, method="percentile", rng=np.random.default_rng(0)
    ).confidence_interval
    for runs in (
        runs_of(a=values),
        runs_of(b=rng.random(12), a=values).sample(frac=1, random_state=0),
    ):
        assert leaderboard(runs).set_index("algorithm").loc[
            "a", ["ci_low", "ci_high"]
        ].tolist() == list(expected)


def test_the_same_run_twice_counts_once():
    runs = runs_of(a=[1, 2, 9])
    assert leaderboard(pd.concat([runs, runs[2:], runs[2:]])).equals(leaderboard(runs))


def test_budgets_never_mix():
    with pytest.raises(InputError, match="differ in their budget"):
        leaderboard(runs_of(a=[1, 2]).assign(budget=[100, 200]))


def test_later_criteria_break_ties_and_a_missing_value_is_worst():
    runs = runs_of(slow=[0, 0], fast=[0, 0], never=[0, 0], always=[0, 0])
    runs["steps"] = [90, None, 10, None, None, None, 500, 600]
    runs["solved"] = runs["steps"].notna().astype(int)
    table = leaderboard(
        runs, [Criterion("solved", average="mean"), Criterion("steps", lower_is_better=True)]
    )
    assert table["algorithm"].tolist() == ["always", "fast", "slow", "never"]


def test_an_overall_rank_needs_every_task():
    runs = pd.concat([runs_of("A-v0", a=[3], part=[2], b=[1]), runs_of("B-v0", a=[2], b=[1])])
    assert overall(leaderboard(runs), ["A-v0", "B-v0"]).values.tolist() == [
        ["a", 1, 1],
        ["b", 2, 2],
    ]


def test_recoveries_pool_the_cases_of_all_seeds():
    runs = runs_of(a=[0, 0]).assign(
        holds_working_elite=[1, 0.5],
        displacement_trials=["1 2 21", "3 4 21"],
        bayesian_optimisation_trials="21 21 5",
    )
    table = TrialColumns(("displacement",), ("bayesian_optimisation",), 20).table(runs)
    assert table.iloc[0].tolist() == ["a", "displacement", 4 / 6, 3, 1, 21, 0.75]
    assert table.iloc[1, :3].tolist() == ["no map", "bayesian_optimisation", 1 / 3]
