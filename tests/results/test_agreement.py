import pytest

from uqdbench import Criterion, InputError
from uqdbench.results.agreement import rank_agreement


def steady(**gaps):
    return {name: [gap] * (2 + at) for at, (name, gap) in enumerate(gaps.items())}


def test_one_swap_among_four_leaves_five_of_six_pairs_in_order(board_with):
    first = steady(a=0.1, b=0.2, c=0.3, d=0.4, partial=0, **{"d-tuned": 0})
    one = board_with({"A-v0": first, "B-v0": steady(a=0.1, b=0.2, c=0.3, d=0.4)})
    other = board_with(
        {"C-v0": steady(a=0.2, b=0.1, c=0.3, d=0.4, partial=0.9, extra=0.5, **{"d-tuned": 0})},
        ranking=[Criterion("reach")],
        reach=lambda gap: 5 - gap,
    )
    *numbers, algorithms = rank_agreement(one, other)
    assert numbers == pytest.approx([(5 - 1) / 6] * 3)
    assert algorithms == ("a", "b", "c", "d")


def test_the_interval_spans_the_orders_that_the_seeds_allow(board_with):
    sure = board_with({"A-v0": steady(a=0.1, b=0.2, c=0.9)})
    seeds = {"A-v0": {"a": [0.1, 0.3, 0.5], "b": [0.15, 0.35, 0.55], "c": [0.9] * 3}}
    assert rank_agreement(sure, board_with(seeds))[:3] == pytest.approx((1, 1 / 3, 1))
    # On every instance a is ahead of b.
    assert rank_agreement(sure, board_with(seeds, instances=True))[:3] == pytest.approx((1, 1, 1))


def test_two_algorithms_are_no_order(board_with):
    board = board_with({"A-v0": steady(a=0.1, b=0.2)})
    with pytest.raises(InputError, match="takes 3 algorithms, but 2 ran on every task"):
        rank_agreement(board, board)
