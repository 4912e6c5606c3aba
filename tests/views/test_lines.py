import io
import re

import numpy as np
import pytest
from matplotlib.backends.backend_pdf import PdfPages

import uqdbench
from uqdbench import InputError, plot_curves, plot_profile
from uqdbench.results.profiles import profiles_of


def ends(ax):
    return {line.get_label(): line.get_ydata()[-1] for line in ax.lines}


@pytest.fixture
def crowd(board_with):
    gaps = {name: [at / 10] for at, name in enumerate("jihgfedcba", 1)}
    return board_with({"T-A-v0": gaps | {"a-tuned": [0.05]}, "T-B-v0": gaps})


def test_of_many_algorithms_the_first_few_are_drawn(crowd):
    figure = plot_curves(crowd)
    assert list(ends(figure.axes[0])) == list("jihgfe")
    assert figure.legends[0].get_title().get_text() == "The first 6 of 10 in rank"
    assert [ax.get_title() for ax in figure.axes] == ["A", "B"]
    assert figure.axes[0].get_ylabel() == "look-up gap"
    assert {"1", "10", "100"} <= {each.get_text() for each in figure.axes[0].get_xticklabels()}


def test_a_task_that_none_of_the_few_ran_on_gets_no_panel(board_with):
    gaps = {"A-v0": {name: [0.1] for name in "abcdefghi"}, "B-v0": {"z": [0.1]}}
    assert [ax.get_title() for ax in plot_curves(board_with(gaps)).axes] == ["A-v0"]


def test_chosen_algorithms_and_tasks_come_in_their_order(crowd):
    figure = plot_curves(crowd, algorithms=["b", "a-tuned"], tasks=["T-B-v0", "T-A-v0"], log=True)
    assert [ends(ax) for ax in figure.axes] == [
        {"b": 0.9, "a-tuned": 1},
        {"b": 0.9, "a-tuned": 0.05},
    ]
    assert [text.get_text() for text in figure.legends[0].get_texts()] == ["b", "a-tuned"]


@pytest.mark.parametrize(
    ("suite", "label", "column"),
    [("mazes", "share solved", "mean"), ("planar-arm", "QD-score", "median")],
)
def test_a_published_boards_curves_end_at_its_table(suite, label, column):
    board = uqdbench.published(suite)
    ax = plot_curves(board, tasks=board.rules.tasks[0]).axes[0]
    table = board.leaderboard.drop_duplicates("algorithm").set_index("algorithm")[column]
    assert ends(ax) == pytest.approx(table[list(ends(ax))].to_dict(), rel=1e-5)
    assert ax.get_ylabel() == label


def test_curves_of_another_score_than_the_ranks_say_so():
    figure = plot_curves("damage")
    assert figure.axes[0].get_ylabel() == "QD-score"
    assert "by trial and error success" in figure.legends[0].get_title().get_text()


@pytest.mark.parametrize("plot", [plot_curves, plot_profile])
def test_a_pdf_fits_a_column_and_embeds_truetype(plot, board_with):
    names = ["a$x$", "map-elites-sampling-reproducibility[batch_size=128, initial_solutions=4096]"]
    entrants = {name: [0.1, 0.2] for name in names}
    figure = plot(
        board_with({"LargeGaussDescriptor-v0": entrants, "B-v0": entrants}), width="column"
    )
    figure.savefig(pdf := io.BytesIO(), format="pdf")
    assert re.search(rb"/MediaBox \[ 0 0 237.6 ", pdf.getvalue())
    assert b"/FontFile2" in pdf.getvalue()
    assert b"/Type3" not in pdf.getvalue()
    box = figure.get_tightbbox()
    assert 0 <= box.x0 < box.x1 <= 3.3


def test_a_users_pages_keep_one_kind_of_font(crowd, tmp_path):
    with PdfPages(tmp_path / "all.pdf") as pages:
        pages.savefig(plot_curves(crowd, tasks="T-A-v0"))
    assert b"/Type3" in (tmp_path / "all.pdf").read_bytes()


def test_a_profile_weighs_each_task_alike(board_with):
    board = board_with({"A-v0": {"a": [0.1, 0.3]}, "B-v0": {"a": [0.2, 0.2, 0.4, 0.5]}})
    (profile,) = profiles_of(board, None, ["a"], board.rules.tasks)
    assert profile.thresholds.tolist() == [0.1, 0.2, 0.3, 0.4, 0.5]
    assert profile.share.tolist() == [0.25, 0.5, 0.75, 0.875, 1]
    assert (profile.low[[0, -1]].tolist(), profile.high[[0, -1]].tolist()) == ([0, 1], [0.5, 1])
    ax = plot_profile(board, "corrected_qd_score").axes[0]
    assert ax.lines[0].get_xydata()[1:3] == pytest.approx(np.array([[9, 0.25], [8, 0.5]]))
    assert "at least" in ax.get_ylabel()


def test_unsolved_runs_never_enter_a_profile():
    board = uqdbench.published("mazes")
    solved = board.overall.set_index("algorithm")["mean"].to_dict()
    assert ends(plot_profile(board).axes[0]) == pytest.approx(solved)


@pytest.mark.parametrize(
    ("plot", "options", "message"),
    [
        (plot_curves, {"algorithms": ["a", "c"]}, "Unknown algorithm 'c'"),
        (plot_curves, {"algorithms": ["a", "b"], "tasks": "B-v0"}, "b has not run on B-v0"),
        (plot_curves, {"width": "wide"}, "Choose from: column, page"),
        (plot_curves, {"width": 0}, "2 to 50 inches"),
        (plot_curves, {"log": True}, "cannot show a on B-v0: its look-up gap reaches 0"),
        (plot_profile, {"algorithms": ["a", "b"]}, "every task, and b has none on B-v0"),
        (plot_profile, {"score": "qd_score_loss"}, "None of these runs has a value"),
    ],
)
def test_refusals_name_the_cause(plot, options, message, board_with):
    with pytest.raises(InputError, match=message):
        plot(board_with({"A-v0": {"a": [0.1], "b": [0.2]}, "B-v0": {"a": [0]}}), **options)
