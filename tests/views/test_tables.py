from dataclasses import replace

import pytest

from uqdbench.recovery.table import TrialColumns
from uqdbench.views.tables import short_names, tables_of


def test_the_ways_of_adapting_say_which_figures_are_means(board_with):
    cases = {"trials": "1 21 3", "early": "0.3 0.1 0.2", "final": "0.4 0.1 0.3", "spent": "5 20 6"}
    board = board_with({"A-v0": {"a": [0.1]}}, **{f"way_{k}": v for k, v in cases.items()})
    ways = TrialColumns(("way",), (), 20, early_trials=8, kinds=("leg", "leg", "pair"))
    table = tables_of(replace(board, rules=replace(board.rules, trials=ways)))[-1]
    assert dict(zip(table.headings, table.rows[0], strict=True)) == {
        **{"damage": "leg", "adaptation": "way", "algorithm": "a", "mean success": "50.0%"},
        **{"median trials": "1", "5th to 95th percentile": "1 to over 20"},
        **{"performance in 8 trials": "0.2000", "quartiles": "0.1500 to 0.2500"},
        **{"final performance": "0.2500", "trials spent": "12.5"},
    }


@pytest.mark.parametrize(
    ("tasks", "short"),
    [
        (["Arm-Loud-v0", "Arm-Loud-Twice-v0"], ["Loud", "Loud-Twice"]),
        (["Arm-v0[n=1]", "Arm-v0[n=2]"], ["Arm[n=1]", "Arm[n=2]"]),
        (["Arm-v0", "Arm-v1"], ["Arm-v0", "Arm-v1"]),
        (["Arm-Loud-v0"], ["Arm-Loud-v0"]),
    ],
)
def test_short_names_stay_apart(tasks, short):
    assert list(short_names(tasks).values()) == short
