import io
import re
import shutil
import subprocess
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from markdown_it import MarkdownIt

import uqdbench
from uqdbench import Criterion, InputError, compare
from uqdbench.cli.compare import compare_and_show

LOW, HIGH = [0.1, 0.2, 0.3, 0.4, 0.5], [0.6, 0.7, 0.8, 0.9, 1.0]
MIXED = [0.15, 0.45, 0.55, 0.65, 0.75]
HOSTILE = ["</script>", "a_b&c%", "=1+1", r"\input{x}$^#", "[1]*|~a~", "x[note='é--\"']"]


def saved(board, folder):
    folder.mkdir()
    for name, text in board.texts().items():
        (folder / name).write_text(text, "utf-8")
    return folder


def test_the_case_worked_by_hand(board_with):
    gaps = {"A-v0": {"a": LOW, "b": HIGH}, "B-v0": {"a": LOW, "b": MIXED}}
    found = compare(board_with(gaps), "a")
    columns = ["value", "rival_value", "difference", "probability", "p", "p_holm"]
    # On B, b is ahead in 5 of the 25 pairs. Of 252 orders, 1+1+2+3+5+7 have as few such pairs.
    # Overall, its means are 0.375, 0.575, ..., and so ahead in 2 pairs: 1+1+2 orders.
    assert found.table[columns].to_numpy() == pytest.approx(
        np.array(
            [
                [0.3, 0.8, -0.5, 1, 2 / 252, 4 / 252],
                [0.3, 0.55, -0.25, 0.8, 38 / 252, 38 / 252],
                [0.3, 0.675, -0.375, 0.9, 8 / 252, 8 / 252],
            ]
        )
    )
    assert found.table["verdict"].tolist() == ["better", "", "better"]
    assert re.search(r"b +5 +0.3000 +0.6750 +-0.3750 .* 0.90 +0.032 +better +1/0", found.text())
    reverse = compare(board_with(gaps), "b", score="corrected_qd_score").table
    assert reverse["difference"].tolist() == pytest.approx([-5, -2.5, -3.75])
    assert reverse["probability"].tolist() == pytest.approx([0, 0.2, 0.1])
    assert reverse["verdict"].tolist() == ["worse", "", "worse"]


def test_the_interval_of_few_means_is_as_wide_as_students(board_with):
    board = board_with({"A-v0": {"a": LOW, "b": HIGH}})
    row = compare(board, "a", score=Criterion("lookup_gap", average="mean")).table.iloc[0]
    # The standard error is 0.1, and t is 2.306 for 8 degrees of freedom.
    assert [row["ci_low"], row["ci_high"]] == pytest.approx([-0.7306, -0.2694], abs=0.025)


def test_each_table_is_corrected_for_its_own_rows(board_with):
    board = board_with(
        {task: {"a": LOW, "b": HIGH, "c": HIGH} for task in ("A-v0", "B-v0", "C-v0")}
    )
    for by, tests in (("rival", 3), ("task", 2)):
        table = compare(board, "a", by=by).table
        assert (table["p_holm"] / table["p"]).tolist() == pytest.approx(
            [tests] * 3 + [2] + [tests] * 3 + [2]
        )
    alone = compare(board, "a", tasks="A-v0").table
    assert alone["p_holm"].tolist() == pytest.approx([4 / 252] * 2)


def test_the_overall_test_says_when_it_leaves_seeds_out(board_with):
    gaps = {"A-v0": {"a": [*LOW, 0.3], "b": HIGH}, "B-v0": {"a": LOW, "b": HIGH}}
    found = compare(board_with(gaps), "a")
    assert found.table["seeds"].tolist() == [6, 5, 5]
    assert found.notes == ["The overall test counts only the seeds that ran on every task."]


def test_seeds_that_share_an_instance_are_paired(board_with):
    hardness = np.array([0.5, 0.1, 0.9, 0.3, 0.7, 0.2, 0.8])
    gaps = {"A-v0": {"a": {k: hardness[k] - 0.01 for k in range(1, 7)}, "b": hardness}}
    found = compare(board_with(gaps, instances=True), "a")
    row = found.table.iloc[0]
    assert row[["seeds", "rival_seeds", "probability", "p"]].tolist() == [6, 6, 1, 2 / 64]
    assert row[["difference", "ci_low", "ci_high"]].tolist() == pytest.approx([-0.01] * 3)
    assert found.notes == ["Only the seeds that both have run are counted."]
    row = compare(board_with(gaps), "a").table.iloc[0]
    assert (row["rival_seeds"], row["verdict"]) == (7, "")
    assert row["ci_low"] < -0.2 < 0.2 < row["ci_high"]


def test_runs_on_other_instances_are_not_paired(board_with):
    board = board_with({"A-v0": {"a": dict(enumerate(LOW, 100)), "b": HIGH}}, instances=True)
    assert compare(board, "a").table[["paired", "p"]].values.tolist() == [[False, 2 / 252]]


def test_copies_of_a_task_add_no_evidence(board_with):
    table = compare(board_with({f"T{k}-v0": {"a": LOW, "b": MIXED} for k in range(4)}), "a").table
    first, overall = table[["p", "ci_low", "ci_high"]].to_numpy()[[0, -1]]
    assert overall == pytest.approx(first)


def test_a_tuned_rival_is_its_original_where_it_was_not_tuned(board_with):
    gaps = {"A-v0": {"a": LOW, "b": HIGH, "b-tuned": MIXED}, "B-v0": {"a": LOW, "b": HIGH}}
    table = compare(board_with(gaps), "a", against="b-tuned").table
    assert table["rival_value"].tolist() == pytest.approx([0.55, 0.8, 0.675])
    assert set(compare(board_with(gaps), "a").table["rival"]) == {"b"}


def test_one_lucky_run_does_not_beat_runs_that_all_solve(board_with):
    board = board_with(
        {"A-v0": {"lucky": [0.01, 1, 1, 1, 1], "sure": LOW}},
        ranking=[Criterion("solved", average="mean")],
        solved=lambda gap: int(gap < 1),
        evaluations_to_solve=lambda gap: 100 * gap if gap < 1 else None,
    )
    row = compare(board, "lucky", score="evaluations_to_solve").table.iloc[0]
    assert row[["value", "rival_value", "probability"]].tolist() == [100, 30, 0.2]
    row = compare(board, "lucky").table.iloc[0]
    assert row[["difference", "p"]].tolist() == pytest.approx([-0.8, 10 / 210])


def test_what_the_seeds_cannot_show_is_said(board_with):
    gaps = {f"T{k}-v0": {"a": LOW, "b": HIGH, "c": HIGH[:2]} for k in range(7)}
    gaps["T0-v0"]["d"] = HIGH
    found = compare(board_with(gaps), "a", against=["b", "c", "d"])
    assert found.table.groupby("rival")["p"].count().to_dict() == {"b": 8, "c": 0, "d": 1}
    partial, untested, hopeless = found.notes
    assert partial == "d ran on only 1 of the 7 tasks, so it has no overall row."
    assert "a has 5 and c has 2, where 4 of each would do" in untested
    assert "too few seeds for any verdict in a table of 7 tasks" in hopeless
    assert ["any verdict" in each for each in found.latex().split("caption{")[1:]] == [1, 0, 0, 0]


def test_published_algorithms_have_the_values_of_their_board():
    board = uqdbench.published("uqd-2023")
    found = compare("uqd-2023", "map-elites-sampling", against="map-elites")
    medians = board.leaderboard.query("algorithm == 'map-elites'")["median"]
    overall = board.overall.query("algorithm == 'map-elites'")["mean"]
    assert found.table["rival_value"].tolist() == pytest.approx([*medians, *overall])
    assert "had 7,680,000 evaluations, and map-elites had 256,000" in found.notes[0]


def test_folders_join_their_seeds_but_not_two_versions_of_one_name(board_with, tmp_path):
    old = saved(board_with({"A-v0": {"a": HIGH}}), tmp_path / "old")
    more = saved(board_with({"A-v0": {"a": {9: 0.9}, "b": LOW}}), tmp_path / "more")
    assert compare([old, more]).table[["algorithm", "seeds"]].values.tolist() == [["a", 6]]
    new = saved(board_with({"A-v0": {"a": LOW}}, fingerprint="g"), tmp_path / "new")
    row = compare([new, old]).table.iloc[0]
    assert row[["algorithm", "rival", "verdict"]].tolist() == [f"a@{new}", f"a@{old}", "better"]


@pytest.mark.parametrize(
    ("other", "message"),
    [
        ({"name": "other"}, "different suites: board 1 is of made-up, and board 2 is of other"),
        ({"name": "made-up[budget=50]", "budget": 50}, "budgets differ: .* of 100 .* of 50"),
        ({"budget": 50}, "budgets differ"),
        ({"task_digest": "2"}, "on A-v0, the task was defined differently"),
        ({"instances": True}, "its own instance"),
    ],
)
def test_runs_on_other_terms_are_refused(board_with, other, message):
    ours = board_with({"A-v0": {"a": LOW}}, task_digest="1")
    with pytest.raises(InputError, match=message):
        compare([ours, board_with({"A-v0": {"b": HIGH}}, **other)])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"algorithm": None}, "Choose the algorithm to compare, from: a, few, rival"),
        ({"against": "rivel"}, "Unknown algorithm 'rivel'. Did you mean 'rival'"),
        ({"against": "a"}, "no other algorithm to compare a with"),
        ({"against": "few"}, "too few seeds for a test: a has 5 and few has 1"),
        ({"against": "few", "tasks": "B-v0"}, "few has not run on B-v0"),
        ({"algorithm": "few", "tasks": "B-v0"}, "few has not run on B-v0"),
        ({"tasks": ["C"]}, "Unknown task 'C'"),
        ({"score": "lookup_gab"}, "Unknown score 'lookup_gab'. Did you mean 'lookup_gap'"),
        ({"score": "qd_score_loss"}, "a has no qd_score_loss on A-v0, seed 0"),
        ({"by": "seed"}, "Choose from: rival, task"),
    ],
)
def test_refusals_name_the_cause(board_with, options, message):
    board = board_with({"A-v0": {"a": LOW, "rival": HIGH, "few": [0]}, "B-v0": {"a": LOW}})
    with pytest.raises(InputError, match=message):
        compare(board, **{"algorithm": "a"} | options)


def test_what_is_not_published_is_refused_with_what_is(board_with):
    for source, message in [
        (
            board_with({"A-v0": {"a": LOW}}, "uqd[budget=5]"),
            r"budget=5\]: there are boards for uqd,",
        ),
        ("damage[budget=5]", "is not published. These are: damage"),
        ("landscape", "Did you mean 'landscapes'"),
        ("results/none", "holds no results"),
    ]:
        with pytest.raises(InputError, match=message):
            compare(source, against="map-elites")


@pytest.fixture
def hostile(board_with):
    entrants = {"a": LOW} | dict.fromkeys(HOSTILE, HIGH)
    return compare(board_with({"A_1-v0": entrants, "B-v0[x='%']": entrants}), "a")


def test_names_stay_text_in_markdown(hostile):
    tokens = MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(hostile.markdown())
    parts = [part for token in tokens for part in token.children or ()]
    assert {part.type for part in parts} == {"text"}
    assert {part.content for part in parts} >= {*HOSTILE, "B-v0[x='%']"}


def test_a_formula_is_refused_in_csv_and_other_names_stay(hostile):
    with pytest.raises(InputError, match=r"take '=1\+1' for a formula"):
        hostile.csv()
    rest = replace(hostile, table=hostile.table.query("rival != '=1+1'"))
    assert set(pd.read_csv(io.StringIO(rest.csv()))["rival"]) == set(HOSTILE) - {"=1+1"}


def test_a_letter_that_latex_lacks_is_refused_by_name(board_with):
    with pytest.raises(InputError, match="cannot show the character 'σ' in 'σ-elites'"):
        compare(board_with({"A-v0": {"a": LOW, "σ-elites": HIGH}}), "a").latex()


@pytest.mark.skipif(not all(map(shutil.which, ["pdflatex", "pdftotext"])), reason="needs LaTeX")
@pytest.mark.parametrize("standalone", [True, False])
def test_latex_compiles_and_shows_the_names(hostile, standalone, tmp_path):
    text = hostile.latex(standalone=standalone)
    if not standalone:
        start = r"\documentclass[twocolumn]{article}\usepackage{booktabs}\begin{document}"
        text = f"{start}\n{text}\n\\end{{document}}"
    (tmp_path / "t.tex").write_text(text, "utf-8")
    options = {"cwd": tmp_path, "capture_output": True, "check": True}
    log = subprocess.run(["pdflatex", "-interaction=nonstopmode", "t.tex"], **options).stdout
    assert b"Overfull" not in log
    shown = subprocess.run(["pdftotext", "-layout", "t.pdf", "-"], **options).stdout.decode()
    # LaTeX draws an underscore as a rule, and sets ^ and ~ as accents.
    for name in ("</script>", "b&c%", "=1+1", r"\input{x}$", "[1]*|", "--", "−0.5000"):
        assert name in shown


def test_the_command_writes_the_format_of_the_files_name(board_with, tmp_path, capsys):
    folder = saved(board_with({"A-v0": {"a": LOW, "b": HIGH}}), tmp_path / "mine")

    def command(name, kind=None, standalone=False):
        compare_and_show([str(folder)], folder / name, kind, standalone, algorithm="a")
        return (folder / name).read_text("utf-8")

    for name, start in {"t.tex": "% Needs", "t.md": "## a on A-v0", "t.csv": "task,"}.items():
        assert command(name).startswith(start)
    assert "P(better)" in capsys.readouterr().out
    for arguments, message in [
        (["runs.csv"], "one of the tables of a results folder"),
        (["t.pdf"], "Give --format"),
        (["t", "html"], "Unknown format"),
        (["t.md", None, True], "is for LaTeX"),
    ]:
        with pytest.raises(InputError, match=message):
            command(*arguments)
