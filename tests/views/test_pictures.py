import numpy as np
import pytest

import uqdbench
from uqdbench import Entry, Suite
from uqdbench.views.board_page import page

TASK = "RedundantArm-SmallGaussDescriptor-v0[grid=(10, 10)]"
MAZE = "DeceptiveMaze-Hard-v0"
NASTY = "<b>x</b>|$\\frac$</script>"


@pytest.fixture(scope="module")
def result():
    return uqdbench.run("map-elites", TASK, seed=0, budget=2000)


def test_both_archives_share_a_scale_and_have_x_across(result):
    left, right = (ax.images[0] for ax in uqdbench.plot_archives(result).axes[:2])
    assert left.get_clim() == right.get_clim()
    corrected = result.archives.corrected
    x, y = (corrected.descriptors * 10).astype(int).T
    assert (right.get_array()[y, x] == corrected.fitness).all()
    assert right.origin == "lower"


def test_the_variance_map_shows_the_variance(result):
    drawn = uqdbench.plot_variance(result).axes[0].images[0].get_array()
    assert drawn.compressed() == pytest.approx(0.0002)


def test_curves_show_the_median():
    results = [uqdbench.run("map-elites", TASK, seed=seed, budget=2000) for seed in range(3)]
    line = uqdbench.plot_curves(results, "lookup_score").axes[0].lines[0]
    assert line.get_ydata() == pytest.approx(
        np.median([r.history.lookup_score for r in results], 0)
    )


def test_the_loss_map_counts_the_empty_cells():
    best = uqdbench.best_known("RedundantArm-v0").corrected
    figure = uqdbench.plot_loss(uqdbench.correct("RedundantArm-v0", best.solutions[24:]))
    assert figure.axes[0].get_title().startswith("24 reachable")


def test_the_maze_shows_every_end_point_and_the_best_path():
    run = uqdbench.run("map-elites", MAZE, seed=0, budget=256, keep_samples=True)
    ends, path = uqdbench.plot_maze(run).axes[0].lines[:2]
    assert len(ends.get_xydata()) == 256
    assert (path.get_xydata()[-1] == run.samples[1][run.samples[0].argmax()]).all()


def test_arms_end_at_their_descriptors(result):
    tips = uqdbench.plot_elites(result, count=5).axes[0].lines[0].get_xydata()
    assert {tuple(tip) for tip in tips} <= {tuple(d) for d in result.archives.corrected.descriptors}


def test_a_recovery_has_a_panel_for_each_trial():
    case, elites = (
        uqdbench.damage_cases()[0],
        uqdbench.run("map-elites", "DamageArm-v0", seed=0, budget=2000).elites,
    )
    recovery = uqdbench.trial_and_error(elites, case.trial, case.performance, goal=0, max_trials=3)
    damaged = [
        ax.lines[1].get_xydata()[-1] for ax in uqdbench.plot_recovery(recovery, case).axes[:3]
    ]
    assert case.performance(np.array(damaged)) == pytest.approx(recovery.performances)


@pytest.fixture(scope="module")
def reported(tmp_path_factory):
    class Noted(uqdbench.algorithms["map-elites"]):
        def __init__(self, problem, rng, note):
            super().__init__(problem, rng, batch_size=20)

    entries = ["map-elites", Entry(Noted, {"note": NASTY})]
    suite = Suite("mine", tasks=[TASK, MAZE], entries=entries, seeds=[0], budget=2000)
    folder = tmp_path_factory.mktemp("report")
    board = uqdbench.run_suite(suite, folder)
    return suite, board, uqdbench.write_report(folder)


def test_a_users_text_stays_text(reported):
    suite, board, html = reported
    assert "<b>x" not in html.read_text()
    assert r"\<b\>x\</b\>\|" in page(suite, board)
    assert len(list(html.parent.glob("runs/*.npz"))) == 4
