"""Sweeps, instances, and fresh seeds."""

import pandas as pd
import pytest

import uqdbench
from uqdbench import Criterion, InputError, Suite
from uqdbench.cli.pairs import Several, parsed_pairs
from uqdbench.cli.run import chosen_suite
from uqdbench.cli.sweep import chosen_sweep
from uqdbench.execution.jobs import jobs_of
from uqdbench.results.fresh import compared

TASK = "Landscape-Patchy-v0[budget=1000, grid=(5, 5)]"


def gap(seed, task_settings=None, **settings):
    task = uqdbench.make(TASK, instance=seed, **task_settings or {})
    return uqdbench.run("map-elites", task, seed=seed, **settings).scores.lookup_gap


@pytest.mark.usefixtures("in_this_process")
@pytest.mark.parametrize(
    ("setting", "values", "of"),
    [("genes", [32, 8], "task"), ("budget", [500, 2000], "task"), ("samples", [1, 4], "algorithm")],
)
def test_a_sweep_gives_the_gaps_of_plain_runs_on_each_seeds_instance(setting, values, of):
    table = uqdbench.sweep(TASK, ["map-elites"], {setting: values}, of=of, seeds=[3])
    changes = [{setting: value} for value in values]
    expected = [gap(3, each) if of == "task" else gap(3, **each) for each in changes]
    assert table[[setting, "median"]].values.tolist() == [
        *map(list, zip(values, expected, strict=True))
    ]
    line = uqdbench.plot_sweep(table).axes[0].lines[0]
    assert line.get_xydata().tolist() == sorted(table[[setting, "median"]].values.tolist())


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("1,2,4", Several([1, 2, 4])),
        ("(1,2)", (1, 2)),
        ("a,true", Several(["a", True])),
        ("a b", "a b"),
    ],
)
def test_bare_commas_list_several_values(text, value):
    found = parsed_pairs([f"key={text}"])["key"]
    assert (found, type(found)) == (value, type(value))


def test_run_makes_a_row_of_each_value():
    suite = chosen_suite(TASK, ["map-elites"], parsed_pairs(["samples=1,2"]), [])
    assert [e.label for e in suite.entries] == ["map-elites[samples=1]", "map-elites[samples=2]"]


@pytest.mark.parametrize("pairs", [["genes=8"], ["genes=8,16", "noise=1,2"]])
def test_a_sweep_has_one_axis(pairs):
    with pytest.raises(InputError, match="one setting with several values"):
        chosen_sweep(TASK, ["map-elites"], {}, parsed_pairs(pairs))


def test_a_named_instance_holds_for_all_seeds():
    suite = Suite("mine", tasks=[TASK], entries=["map-elites"], seeds=[1, 2], instances=True)
    for chosen, instances in (
        (suite, [1, 2]),
        (suite.varied(task_settings={"instance": 0}), [0, 0]),
    ):
        assert [job.task.environment.instance for job in jobs_of(chosen)] == instances
    with pytest.raises(InputError, match="no setting instance"):
        Suite("mine", tasks=["RedundantArm-v0"], entries=[], instances=True)


def test_fresh_seeds_expose_only_an_entry_that_gets_worse(rng):
    shifts = {"honest": 0, "lucky": -0.2, "overfitted": 0.2}
    runs = pd.DataFrame(
        {"task": task, "algorithm": name, "seed": seed + offset, "headline": "corrected_qd_score"}
        | {"lookup_gap": level + shift * bool(offset) + rng.normal(0, 0.05)}
        for name, shift in shifts.items()
        for task, level in (("A-v0", 0.3), ("B-v0", 0.7))
        for offset in (0, 1000)
        for seed in range(10)
    )
    trials = compared(runs, [Criterion()], 1000)
    assert [each.label for each in trials if each.outside] == ["overfitted"]
    assert trials[2].fresh - trials[2].published == pytest.approx(0.2, abs=0.05)
