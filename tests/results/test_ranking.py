import numpy as np
import pandas as pd
import pytest
from scipy import stats

from uqdbench import Criterion, InputError, leaderboard
from uqdbench.recovery.table import TrialColumns
from uqdbench.results.overall import overall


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


def gaps_of(task, **gaps):
    return runs_of(task, **gaps).assign(lookup_gap=lambda runs: runs["corrected_qd_score"])


def overall_of(*parts, ranking="lookup"):
    return overall(pd.concat(parts), ["A-v0", "B-v0"], [Criterion(ranking)]).set_index("algorithm")


def test_a_task_ranks_by_its_lookup_gap_or_else_by_its_lookup_score():
    runs = pd.concat([gaps_of("A-v0", a=[0.3], b=[0.1]), runs_of("B-v0", a=[1], b=[2])])
    table = leaderboard(runs.assign(lookup_score=[1, 1, 9, 5]))
    assert table["algorithm"].tolist() == ["b", "a", "a", "b"]
    assert table["measure"].tolist() == ["lookup_gap"] * 2 + ["lookup_score"] * 2
    assert leaderboard(runs, ["headline"])["algorithm"].tolist() == ["a", "b", "b", "a"]


def test_a_loss_is_ranked_with_the_lowest_first():
    runs = runs_of(a=[0], b=[0]).assign(qd_score_loss=[0.5, 0.1])
    assert leaderboard(runs, ["qd_score_loss"])["algorithm"].tolist() == ["b", "a"]


def test_overall_is_the_mean_gap_whoever_else_ran():
    both = gaps_of("A-v0", a=[0.1], b=[0.2]), gaps_of("B-v0", a=[0.9], b=[0.4])
    crowd = gaps_of("A-v0", part=[0], c=[0.15], d=[0.15]), gaps_of("B-v0", c=[1], d=[1])
    for table in (overall_of(*both), overall_of(*both, *crowd)):
        assert table["mean"][:2].to_dict() == pytest.approx({"b": 0.3, "a": 0.5})
        assert "part" not in table.index


def test_overall_is_empty_until_one_algorithm_has_every_task():
    assert overall_of(gaps_of("A-v0", a=[0.1]).assign(corrected_coverage=1)).empty


def test_without_an_optimum_the_gap_is_to_a_perfect_archive():
    scored = runs_of("B-v0", a=[0]).assign(lookup_score=30, cells=40)
    assert overall_of(gaps_of("A-v0", a=[0.75]), scored)["mean"].item() == 0.5


def test_the_overall_interval_draws_seeds_within_each_task(rng):
    apart = overall_of(gaps_of("A-v0", a=[0.1] * 4), gaps_of("B-v0", a=[0.9] * 4))
    assert apart.loc["a", ["ci_low", "ci_high"]].tolist() == [0.5, 0.5]
    varied = overall_of(gaps_of("A-v0", a=[0, 1]), gaps_of("B-v0", a=[0.5] * 2))
    assert varied.loc["a", ["ci_low", "ci_high"]].tolist() == [0.25, 0.75]


def test_a_seed_that_is_unlucky_on_every_task_is_not_counted_as_several(rng):
    luck = rng.random(10)
    twice = overall_of(gaps_of("A-v0", a=luck), gaps_of("B-v0", a=luck))
    once = leaderboard(gaps_of("A-v0", a=luck))
    assert twice[["ci_low", "ci_high"]].values == pytest.approx(once[["ci_low", "ci_high"]].values)


def test_tuned_runs_stand_beside_the_default_ones_and_take_no_rank_from_them():
    tuned = gaps_of("A-v0", **{"a-tuned": [0.1]}).assign(tunes="a")
    parts = gaps_of("A-v0", a=[0.7], b=[0.4]), gaps_of("B-v0", a=[0.3], b=[0.4]), tuned
    table = overall_of(*parts)[["rank", "mean", "tuned_rank", "tuned_mean"]]
    assert table.values == pytest.approx(np.array([[1, 0.4, 2, 0.4], [2, 0.5, 1, 0.2]]))
    ranks = leaderboard(pd.concat(parts))[["algorithm", "rank"]].values.tolist()
    assert ranks[:3] == [["b", 1], ["a", 2], ["a-tuned", 1]]


def test_recoveries_pool_the_cases_of_all_seeds():
    runs = runs_of(a=[0, 0]).assign(
        holds_working_elite=[1, 0.5],
        displacement_trials=["1 2 21", "3 4 21"],
        bayesian_optimisation_trials="21 21 5",
    )
    table = TrialColumns(("displacement",), ("bayesian_optimisation",), 20).table(runs)
    assert table.iloc[0].tolist() == ["a", "displacement", 4 / 6, 3, 1, 21, 0.75]
    assert table.iloc[1, :3].tolist() == ["no map", "bayesian_optimisation", 1 / 3]
