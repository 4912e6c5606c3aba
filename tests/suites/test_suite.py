import pytest

import uqdbench
from uqdbench import Entry, InputError, Suite
from uqdbench.execution.jobs import jobs_of
from uqdbench.suites.listed import has_stock_terms

A, B = "RedundantArm-GaussFitness-v0", "RedundantArm-TwoVariance-v0"


def suite_of(tuned, **options):
    entry = Entry("map-elites", {"batch_size": 9}, label="map-elites", tuned=tuned)
    return Suite("mine", tasks=[A, B], entries=[entry], seeds=[0], budget=900, **options)


def tuned_runs(suite):
    plans = [job.plan for job in jobs_of(suite)]
    return [(p.label, p.task.id, dict(p.settings)) for p in plans if p.tunes == "map-elites"]


def test_tuned_settings_are_run_only_where_they_differ():
    suite = suite_of({A: {"samples": 2}, B: {"batch_size": 9}})
    assert tuned_runs(suite) == [("map-elites-tuned", A, {"batch_size": 9, "samples": 2})]
    assert tuned_runs(suite.entering("map-elites")) == []
    assert len(jobs_of(suite.entering("map-elites", "map-elites-tuned"))) == 3
    assert tuned_runs(suite.varied(task_settings={"joints": 3}))[0][1] == f"{A}[joints=3]"


def test_each_budget_of_a_ladder_has_its_own_tuning():
    suite = suite_of({90: {A: {"samples": 2}}, 900: {B: {"samples": 3}}}, ladder=[90])
    assert [[run[1] for run in tuned_runs(rung)] for rung in suite.rungs()] == [[A], [B]]
    assert tuned_runs(suite.varied(budget=500)) == []


@pytest.mark.parametrize(
    ("tuned", "cause"),
    [
        ({"samples": 2}, "tuned must be"),
        ({"PlanarArm-v0": {"samples": 2}}, "does not run on it"),
        ({A: {"sampels": 2}}, "Did you mean 'samples'"),
    ],
)
def test_bad_tuning_names_its_cause(tuned, cause):
    with pytest.raises(InputError, match=cause):
        jobs_of(suite_of(tuned))


def test_only_runs_on_the_published_terms_stand_among_the_published():
    mine = uqdbench.suites["uqd"].entering("map-elites")
    assert has_stock_terms(mine)
    assert has_stock_terms(mine.varied(budget=76_800))
    assert not has_stock_terms(mine.varied(budget=76_801))
    assert not has_stock_terms(mine.varied(reevaluations=8))
    assert not has_stock_terms(Suite("uqd", tasks=[A], entries=["map-elites"]))
