from dataclasses import replace

import pytest

from uqdbench import Board, Entry, InputError, Suite, algorithms
from uqdbench.execution.workers import Workers
from uqdbench.results.publish import page, update
from uqdbench.results.records import checksum
from uqdbench.results.verify import verify

SUITE = Suite("small", tasks=["RedundantArm-GaussFitness-v0"], entries=["map-elites"], budget=1000)
WORKERS = Workers(jobs=1)


@pytest.fixture
def root(tmp_path):
    assert update(SUITE, tmp_path / "boards", WORKERS)[1] == 5
    return tmp_path / "boards"


def snapshot(root):
    return {file: (file.read_bytes(), file.stat().st_mtime_ns) for file in root.glob("*/*")}


def forge(root, change=0.0, **fields):
    """Alter the first row as a careful forger would, with its checksum and tables to match."""
    board = Board.read(root / "small")
    records = board.records()
    records[0].row.update(fields, corrected_qd_score=records[0].row["corrected_qd_score"] + change)
    records[0].row["checksum"] = checksum(records[0].row, records[0].history)
    forged = Board.of(board.rules, records)
    forged.write(root / "small")
    (root / "small" / "README.md").write_text(page(SUITE, forged))


def test_a_second_update_changes_no_byte_and_verifies(root):
    before = snapshot(root)
    assert update(SUITE, root, WORKERS)[1] == 0
    assert snapshot(root) == before
    verdict = verify(SUITE, root, WORKERS)
    assert (verdict.problems, verdict.exact) == ([], 5)


def test_only_what_is_missing_or_changed_is_run(root):
    wider = replace(SUITE, seeds=range(6))
    assert "seed 5 is missing" in verify(wider, root, WORKERS).problems[0]
    assert update(wider, root, WORKERS)[1] == 1
    changed = replace(SUITE, entries=[Entry("map-elites", {"samples": 2}, label="map-elites")])
    assert "out of date" in verify(changed, root, WORKERS).problems[0]
    board, ran = update(changed, root, WORKERS)
    assert ran == len(board.runs) == 5


@pytest.mark.parametrize(
    ("file", "old", "new", "problem"),
    [
        ("runs.csv", ",896,", ",897,", "was edited"),
        ("leaderboard.csv", "map-elites,1,5", "map-elites,1,50", "leaderboard.csv does not follow"),
        ("README.md", "1,000", "100", "README.md does not follow"),
        ("history.csv", ",0,128,", ",0,129,", "was edited"),
    ],
)
def test_an_edit_fails_verification(root, file, old, new, problem):
    path = root / "small" / file
    path.write_text(path.read_text().replace(old, new, 1))
    assert problem in verify(SUITE, root, WORKERS).problems[0]


@pytest.mark.parametrize(
    ("change", "fields", "passes"),
    [
        (1e-9, {}, False),
        (1.0, {"platform": "elsewhere"}, True),
        (2000.0, {"platform": "elsewhere"}, False),
    ],
)
def test_replay_is_exact_here_and_within_the_spread_elsewhere(root, change, fields, passes):
    forge(root, change, **fields)
    verdict = verify(SUITE, root, WORKERS)
    assert (not verdict.problems, verdict.close, verdict.exact) == (passes, passes, 4)


def test_a_forged_curve_fails_on_any_platform(root):
    path = root / "small" / "history.csv"
    path.write_text(path.read_text().replace(",0,128,", ",0,129,"))
    forge(root, platform="elsewhere")
    assert "curve" in verify(SUITE, root, WORKERS).problems[0]


def test_tables_are_checked_without_an_entrys_package(root, monkeypatch):
    monkeypatch.setattr(algorithms["map-elites"], "requires", ("not_installed",), raising=False)
    assert verify(SUITE, root, WORKERS, lambda job: False).problems == []
    with pytest.raises(InputError, match="pip install not_installed"):
        verify(SUITE, root, WORKERS)


def test_a_failure_leaves_the_published_files_alone(root):
    before = snapshot(root)
    board, _ = update(replace(SUITE, entries=["map-elites", "map-elites-sampling"]), root, WORKERS)
    assert "too small" in board.failures[0].cause
    assert snapshot(root) == before
