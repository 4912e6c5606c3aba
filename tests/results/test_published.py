"""The leaderboards that ship, held to the code and to the literature."""

from pathlib import Path

import pytest

import uqdbench
from uqdbench.core.folders import shipped
from uqdbench.core.user_files import import_file
from uqdbench.execution.workers import Workers
from uqdbench.results.board import published_folder
from uqdbench.results.verify import verify
from uqdbench.suites.arm import ARM_TASKS, REPRODUCIBILITY_TASKS
from uqdbench.views.board_page import page

EXPERIMENTS = Path(__file__).parents[2] / "experiments"
RUNGS = {rung.name: rung for suite in uqdbench.suites.values() for rung in suite.rungs()}
OURS = ["atlas-elites", "steered-elites"]


def medians(suite, column="median"):
    table = uqdbench.published(suite).leaderboard
    return table.pivot(index="algorithm", columns="task", values=column)


@pytest.mark.usefixtures("in_this_process")
@pytest.mark.parametrize("name", RUNGS)
def test_is_current_and_a_sample_replays(name):
    suite = RUNGS[name]

    # A run on MuJoCo takes minutes, so the probes must do there.
    slow = "mujoco" in uqdbench.spec(suite.tasks[0]).environment.requires

    def sample(job):
        cheap = job.plan.label in ("map-elites", "map-elites-sampling") and not slow
        return cheap and job.seed == 0 and job.plan.task.id == suite.tasks[-1]

    verdict = verify(suite, shipped("leaderboards"), Workers(), page, sample)
    assert verdict.problems == []
    assert verdict.exact + verdict.close > 0 or slow
    gaps = uqdbench.published(name).runs.filter(["optimality_gap", "lookup_gap"])
    assert not (gaps < -1e-9).any(axis=None)


@pytest.mark.usefixtures("in_this_process")
def test_the_experiments_are_current():
    files = [each for each in EXPERIMENTS.glob("*.py") if "--dir experiments" in each.read_text()]
    defined = [each for file in files for each in vars(import_file(file)).values()]
    suites = [each for each in defined if isinstance(each, uqdbench.Suite)]
    folders = {each.parent for each in EXPERIMENTS.glob("*/runs.csv")}
    assert {published_folder(suite.name, EXPERIMENTS) for suite in suites} == folders != set()
    for suite in suites:
        assert verify(suite, EXPERIMENTS, Workers(), page, lambda job: False).problems == []


def test_all_boards_stay_under_25_mb():
    assert sum(file.stat().st_size for file in shipped("leaderboards").rglob("*")) < 25e6


def test_the_findings_of_the_2023_paper():
    scores = medians("uqd-2023").rename(columns=lambda task: task[13:-3])
    gain = scores.loc["map-elites-sampling"] - scores.loc["map-elites"]
    assert (gain[["GaussFitness", "SmallGaussDescriptor", "LargeGaussDescriptor"]] > 0).all()
    assert (gain[["BimodalFitness", "BimodalDescriptor"]] < 0).all()
    steady = medians("uqd-2023")[list(REPRODUCIBILITY_TASKS)]
    third = "map-elites-sampling-reproducibility"
    assert (steady.loc[third] > 1.5 * steady.drop(third).max()).all()


@pytest.mark.parametrize(
    ("algorithm", "coverage", "qd_score"),
    [
        ("map-elites", (0.7166, 0.7212), (1745, 1756)),
        ("genetic-algorithm", (0.2198, 0.3120), (492, 710)),
        ("random-search", (0.4197, 0.4256), (920, 932)),
    ],
)
def test_planar_arm_lies_in_the_published_quartiles(algorithm, coverage, qd_score):
    assert (
        coverage[0]
        <= medians("planar-arm", "corrected_coverage").loc[algorithm].item()
        <= coverage[1]
    )
    assert qd_score[0] <= medians("planar-arm").loc[algorithm].item() <= qd_score[1]


def test_the_genetic_algorithm_finds_the_best_single_arm():
    assert medians("planar-arm", "corrected_max_fitness").idxmax().item() == "genetic-algorithm"


def test_the_mazes_deceive_as_published():
    runs = uqdbench.published("mazes").runs.assign(task=lambda r: r["task"].str[14:-3])
    groups = runs.groupby(["task", "algorithm"])
    solved, spent = groups["solved"].sum(), groups["evaluations_to_solve"].mean()
    assert 4 <= solved["Mini", "genetic-algorithm"] <= 20 <= solved["Mini", "novelty-search"]
    assert solved["Mini", "random-selection"] <= 4
    assert solved["Hard", "neat-novelty"] >= 34
    assert solved["Hard", "neat-fitness"] <= 10
    assert min(solved["Medium", "neat-fitness"], solved["Medium", "neat-novelty"]) >= 36
    assert spent["Medium", "neat-novelty"] < spent["Medium", "neat-fitness"] / 2


def test_damage_recovery():
    rows = (
        uqdbench.published("damage")
        .recoveries.set_index(["algorithm", "adaptation"])
        .loc["map-elites"]
    )
    assert rows.loc["trial_and_error", "success"] == pytest.approx(0.78, abs=0.08)
    assert rows.loc["displacement", "success"] >= 0.9
    assert rows.loc["displacement", "median_trials"] <= 5


def test_luck_does_not_win_the_look_up():
    scores = medians("uqd", "lookup_score").drop(OURS)
    for task in ARM_TASKS[3:5]:
        assert scores[task]["random-search"] < scores[task].max() / 4


def test_aria_reaches_the_gaps_of_its_authors_rule():
    gaps = medians("uqd", "optimality_gap")
    small, large, bimodal = (gaps[task] for task in ARM_TASKS[2:5])
    found = [large["aria"], bimodal["aria"], small["aria-tuned"]]
    assert found == pytest.approx([0.40, 0.32, 0.045], rel=0.1)


def test_the_four_methods_end_on_the_preferred_side_of_each_peak():
    fitness = medians("trade-offs", "corrected_mean_fitness").round(3)
    four = fitness[fitness.index.str.endswith(("-weighted", "-delta"))]
    assert four["TradeOff-AvoidablePeak-v0"].tolist() == [0.9] * 4
    assert four["TradeOff-UnavoidablePeak-v0"].tolist() == [1] * 4
    assert fitness["TradeOff-AvoidablePeak-v0"]["map-elites-sampling"] == 1


def test_the_landscapes_have_room_and_resolution():
    gaps = uqdbench.published("landscapes").overall.set_index("algorithm").drop(OURS)
    assert gaps[["mean", "tuned_mean"]].min(axis=None) > 0.3
    assert gaps["mean"]["map-elites"] - gaps["mean"].min() > 0.15


def test_trial_and_error_recovers_a_hexapod_better_than_each_control():
    ways = uqdbench.published("hexapod").recoveries.query("damage == 'a leg missing'")
    ways = ways[ways["algorithm"].isin(["tournament-elites", "no map"])]
    speeds = ways.set_index("adaptation")["median_early"]
    assert speeds["trial_and_error"] >= 0.2 > speeds.drop("trial_and_error").max()


def test_atlas_elites_halves_the_gap_of_the_best_published_method():
    gaps = uqdbench.published("landscapes").overall.set_index("algorithm")
    assert gaps["mean"]["atlas-elites"] <= gaps["tuned_mean"].drop(OURS).min() / 2
    assert (medians("landscapes").idxmin() == "atlas-elites").sum() >= 10
    assert medians("uqd").loc["atlas-elites"].mean() < 0.03
    assert (medians("noisy-mazes").idxmax() == "atlas-elites").all()
