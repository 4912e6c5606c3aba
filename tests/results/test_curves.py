import dataclasses
import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import uqdbench
from uqdbench import Board, Criterion, InputError
from uqdbench.results.board import Rules
from uqdbench.results.curves import board_of_results, curve_scores, curves_of

QD = "corrected_qd_score"


def board_of(curves, ranking=("lookup",), **columns):
    """`curves` maps an algorithm to a {evaluations: QD-score} for each seed."""
    points = pd.DataFrame(
        {"task": "T-v0", "algorithm": name, "seed": seed, "evaluations": spent, QD: score}
        for name, runs in curves.items()
        for seed, run in enumerate(runs)
        for spent, score in run.items()
    )
    points["lookup_gap"] = 1 - points[QD] / 100
    runs = points.drop_duplicates(["algorithm", "seed"], keep="last")
    criteria = tuple(Criterion(each) if isinstance(each, str) else each for each in ranking)
    rules = Rules(name="s", description="", tasks=("T-v0",), ranking=criteria, columns=())
    return Board(rules, runs.assign(headline=QD, budget=1000, **columns), points)


def test_seeds_are_read_at_common_counts_and_end_at_the_tables_median():
    runs = [{10: 0, 100: 10, 900: 30}, {20: 4, 180: 20, 1000: 40}, {10: 2, 30: 50}]
    (curve,) = curves_of(board_of({"a": runs}), QD)
    assert (curve.evaluations, curve.seeds) == ([20, 100, 1000], 3)
    assert curve.middle == [4, 12, 40]
    assert (curve.low[1:], curve.high[1:]) == ([11, 35], [31, 45])
    json.dumps(dataclasses.asdict(curve), allow_nan=False)


@pytest.mark.parametrize(
    ("ranked_by", "shown", "lower_is_better"),
    [("lookup", "lookup_gap", True), ("headline", QD, False), ("success", QD, False)],
)
def test_the_default_is_what_the_board_ranks_by_if_it_has_a_curve(
    ranked_by, shown, lower_is_better
):
    board = board_of({"a": [{1: 1, 9: 2}], "b": [{1: 1, 9: 3}]}, [ranked_by], success=[0.1, 0.2])
    found = [(each.algorithm, each.score, each.lower_is_better) for each in curves_of(board)]
    assert found == [("b", shown, lower_is_better), ("a", shown, lower_is_better)]
    assert [each.algorithm for each in curves_of(board, algorithms=["a", "b"])] == ["a", "b"]


def test_a_score_of_the_end_alone_is_one_point():
    success = [0.1, 0.5, 0.2]
    several = board_of({"a": [{1: 1, 9: 2}] * 3}, success=success)
    single = board_of({"a": [{9: 2}] * 3}, ["success"], success=success)
    for (curve,) in (curves_of(several, "success"), curves_of(single)):
        assert (curve.score, curve.evaluations, curve.middle) == ("success", [9], [0.2])


def test_the_share_solved_rises_at_each_solution():
    times = [300, np.nan, 40, 300, np.nan]
    board = board_of(
        {"a": [{9: 1}] * 4, "never": [{9: 1}]},
        [Criterion("solved", average="mean")],
        evaluations_to_solve=times,
        solved=np.isfinite(times) * 1,
    )
    some, never = curves_of(board)
    assert (some.evaluations, some.middle) == ([20, 40, 300, 1000], [0, 0.25, 0.75, 0.75])
    assert (some.low[2], some.high[2]) == pytest.approx(stats.binomtest(3, 4).proportion_ci())
    assert (never.evaluations, never.middle, never.low) == ([20, 1000], [0, 0], [0, 0])
    assert never.high == pytest.approx([0.975] * 2)
    assert some.steps


def test_the_corrected_gap_of_a_stored_curve_is_the_runs_own():
    result = uqdbench.run("map-elites", "Landscape-Smooth-v0", seed=100, budget=5000)
    whole = board_of_results([result])
    stored = dataclasses.replace(whole, history=whole.history.drop(columns="optimality_gap"))
    (curve,) = curves_of(stored, "optimality_gap")
    assert curve.middle == pytest.approx(result.history["optimality_gap"].tolist())


def test_a_gap_that_prices_the_spread_is_not_guessed_from_the_qd_score():
    assert "optimality_gap" not in curve_scores(uqdbench.published("trade-offs"))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"score": "lookup_gab"}, "Did you mean 'lookup_gap'"),
        ({"score": "lacking"}, "There is no lacking on T-v0"),
        ({"score": "evaluations_to_solve"}, "The score 'solved' shows it"),
        ({"algorithms": ["b"]}, "Unknown algorithm 'b'. Choose from: a."),
        ({"algorithms": []}, "algorithms must be a name"),
        ({"tasks": "T-v1"}, "Did you mean 'T-v0'"),
    ],
)
def test_refusals_name_the_cause(options, message):
    with pytest.raises(InputError, match=message):
        curves_of(board_of({"a": [{1: 1}]}, lacking=np.nan), **options)
