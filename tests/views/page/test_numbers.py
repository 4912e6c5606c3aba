"""What goes into the page, without a browser."""

import base64
import gzip
import json
import re
import shutil
from dataclasses import replace
from itertools import count
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import uqdbench
from uqdbench import CVT, Criterion, Grid, InputError
from uqdbench.evaluation.scores import SCORE_NAMES
from uqdbench.results.board import Rules
from uqdbench.results.ranking import signs
from uqdbench.views import report as report_module
from uqdbench.views.page import archives
from uqdbench.views.page.boards import Rung
from uqdbench.views.page.terms import term_of
from uqdbench.views.tables import heading
from uqdbench.views.tiles import tiles_of

FORMAT_1 = Path(__file__).parents[2] / "results" / "format_1"


def data_of(page):
    return json.loads(re.search(r'id="data">(.*?)</script>', page.read_text("utf-8"))[1])


def unpacked(array):
    raw = gzip.decompress(base64.b64decode(array["text"]))
    return np.frombuffer(raw, array["kind"]) * array["unit"]


@pytest.fixture
def old_folder(tmp_path):
    return shutil.copytree(FORMAT_1 / "arm", tmp_path / "old")


def only_run(page):
    return data_of(page)[0]["rungs"][0]["tasks"][0]["archives"]["runs"][0]


def test_the_page_of_all_boards_is_whole_small_and_explains_every_column(boards):
    page = boards.folder / "index.html"
    assert page.stat().st_size < 15_000_000
    folders = (Path(__file__).parents[3] / "leaderboards").rglob("runs.csv")
    assert sum(len(board["rungs"]) for board in data_of(page)) == len(list(folders))
    assert "measures for itself" not in page.read_text("utf-8")


def test_the_terms_agree_with_the_ranking_on_which_way_is_better():
    rules = uqdbench.Board.read(FORMAT_1 / "arm").rules
    for column in (*SCORE_NAMES, "solved", "evaluations_to_solve"):
        lower = signs(Criterion(), pd.Series([column])).item() > 0
        expected = "" if column.startswith("illusory") else "lower" if lower else "higher"
        assert term_of(heading(column), rules).better == expected
        assert term_of(f"mean {heading(column)}", rules).better == expected


def test_each_pixel_of_a_cvt_shows_the_nearest_centroid():
    cells = CVT([[1.013, 0.107], [3.1, 0.2], [2, 0.9]], [(0, 4), (0, 1)])
    picture = tiles_of(cells, 400).picture(np.array([0, 2]), np.zeros(2)).reshape(400, 400)
    y, x = (np.indices((400, 400)) + 0.5) / 400
    nearest = np.argmin([np.hypot(4 * x - a, y - b) for a, b in cells.centres], axis=0)
    assert (picture == np.array([0, -1, 1])[nearest]).all()


def test_the_best_of_the_cells_that_share_a_pixel_shows():
    picture = tiles_of(Grid((4000, 4000)), 400).picture(np.array([10, 11, 12]), np.array([1, 3, 2]))
    assert (picture[400], (picture >= 0).sum()) == (1, 1)


def test_axes_that_are_not_divided_are_left_out():
    tiles = tiles_of(Grid((1, 1, 3, 1, 2)), 400)
    assert (tiles.x.axes, tiles.y.axes) == ([2], [4])
    assert tiles.pixels_of(np.arange(6)).tolist() == [0, 3, 1, 4, 2, 5]


def test_slow_drawings_stop_in_time_and_the_best_come_first(old_folder, monkeypatch):
    whole = only_run(uqdbench.write_report(old_folder))["arrays"]
    assert len(unpacked(whole["replayed"])) == len(unpacked(whole["variance"])) > 10
    monkeypatch.setattr(archives, "process_time", count().__next__)  # A second for each.
    some = only_run(uqdbench.write_report(old_folder, replay_seconds=2.5))["arrays"]
    rows, variance = unpacked(some["replayed"]), unpacked(some["variance"])
    assert variance[rows].tolist() == [variance.min()] * 3
    tips = unpacked(some["sketch"]).reshape(3, -1, 2)[:, -1]
    assert tips == pytest.approx(unpacked(some["expected"]).reshape(-1, 2)[rows], abs=1e-3)


def test_a_task_that_cannot_draw_here_still_has_its_archives(old_folder, monkeypatch):
    def sketch(self, solutions):
        raise InputError("Install the simulator.")

    monkeypatch.setattr(type(uqdbench.spec("RedundantArm-v0").environment), "sketch", sketch)
    run = only_run(uqdbench.write_report(old_folder))
    assert run["obstacle"] == "Install the simulator."
    assert len(unpacked(run["arrays"]["correctedPicture"])) == 25


def test_a_folder_on_other_terms_is_a_board_of_its_own(old_folder, tmp_path, monkeypatch):
    monkeypatch.setattr(report_module, "suites", {"damage": uqdbench.suites["damage"]})
    twin = shutil.copytree(old_folder, tmp_path / "twin" / "old")
    page = uqdbench.write_boards(tmp_path / "site", [old_folder, twin, old_folder])
    names = [board["name"] for board in data_of(page)]
    assert len(set(names)) == len(names) == 3
    assert str(tmp_path) not in page.read_text("utf-8")


def test_a_report_of_one_task_of_a_board_says_why_it_has_no_overall_rank(boards):
    text = uqdbench.write_report(boards.mine, replay_seconds=0).read_text("utf-8")
    assert "No algorithm has run on all 8 tasks" in text
    assert text.count('<tr class="mine">') == 1


def test_one_name_for_two_algorithms_is_refused(boards, tmp_path, monkeypatch):
    monkeypatch.setattr(report_module, "suites", {"uqd": uqdbench.suites["uqd"]})
    mine = uqdbench.Board.read(boards.mine)
    other = uqdbench.Board.of(mine.rules, [r.stamped(fingerprint="x") for r in mine.records()])
    for name, text in other.texts().items():
        (tmp_path / name).write_text(text, "utf-8")
    with pytest.raises(InputError, match=r"Noted.* stands for different code"):
        uqdbench.write_boards(tmp_path / "site", [boards.mine, tmp_path])


def test_each_kind_of_damage_gets_a_table_with_every_column_explained():
    rules = Rules.of(uqdbench.suites["hexapod"])
    trials = replace(rules.trials, kinds=("lame", "stiff"))
    (record,) = uqdbench.Board.read(FORMAT_1 / "damage").records()
    figures = {"trials": "3 21", "early": "0.25 0.1", "final": "0.3 0.15", "spent": "5 20"}
    ways = (*trials.ways, *trials.without_map)
    row = {f"{way}_{name}": text for way in ways for name, text in figures.items()}
    board = uqdbench.Board.of(
        replace(rules, trials=trials, tasks=()), [record.stamped(**row, trial_and_error_reached=1)]
    )
    rung = Rung(board)
    lame, stiff = (sheet.table for sheet in rung.sheets["recoveries"])
    assert (lame.title, stiff.title) == ("Damage: lame", "Damage: stiff")
    early = lame.headings.index("performance in 8 trials")
    assert (lame.rows[0][early], stiff.rows[0][early]) == ("0.2500", "0.1000")
    terms = [term for terms in rung.terms().values() for term in terms]
    assert [term.name for term in terms if "measures for itself" in term.meaning] == []


def test_mistakes_are_named(old_folder, tmp_path):
    with pytest.raises(InputError, match="nowhere holds no results"):
        uqdbench.write_boards(tmp_path / "site", "nowhere")
    with pytest.raises(InputError, match="replay_seconds"):
        uqdbench.write_report(old_folder, replay_seconds=-1)
    (tmp_path / "index.html").write_text("precious")
    with pytest.raises(InputError, match=r"index\.html is not uqdbench's"):
        uqdbench.write_boards(tmp_path)
