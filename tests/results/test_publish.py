import pkgutil
from dataclasses import replace

import pytest

from uqdbench import Board, Entry, InputError, Suite, algorithms
from uqdbench.execution.digests import content
from uqdbench.execution.jobs import jobs_of
from uqdbench.execution.workers import Workers
from uqdbench.results import behaviour, publish
from uqdbench.results import verify as verifying
from uqdbench.results.board import Rules
from uqdbench.results.fresh import try_fresh
from uqdbench.results.stored_tables import stored_records
from uqdbench.views.board_page import illustrate, page

SUITE = Suite(
    "small",
    tasks=["RedundantArm-GaussFitness-v0"],
    entries=["map-elites"],
    budget=1000,
    checkpoints=1,
)


pytestmark = pytest.mark.usefixtures("in_this_process")


def update(suite, root):
    return publish.update(suite, root, Workers(), illustrate)


def verify(suite, root, *replay):
    return verifying.verify(suite, root, Workers(), page, *replay)


@pytest.fixture
def root(tmp_path):
    assert update(SUITE, tmp_path / "boards")[1] == 5
    return tmp_path / "boards"


def snapshot(root):
    return {file: (file.read_bytes(), file.stat().st_mtime_ns) for file in root.rglob("*.*")}


def forge(root, change=0.0, **fields):
    """Alter the first row as a careful forger would, with its checksum and tables to match."""
    board, records = Board.of(Rules.of(SUITE), []), stored_records(root / "small")
    records[0] = records[0].stamped(**fields, lookup_gap=records[0].row["lookup_gap"] + change)
    forged = Board.of(board.rules, records)
    for name, text in (forged.texts() | {"README.md": page(SUITE, forged)}).items():
        (root / "small" / name).write_text(text)


def test_a_second_update_changes_no_byte_and_verifies(root):
    before = snapshot(root)
    assert update(SUITE, root)[1] == 0
    assert snapshot(root) == before
    verdict = verify(SUITE, root)
    assert (verdict.problems, verdict.exact) == ([], 5)


def test_only_what_is_missing_or_changed_is_run(root):
    wider = replace(SUITE, seeds=range(6))
    assert "seed 5 is missing" in verify(wider, root).problems[0]
    assert update(wider, root)[1] == 1
    changed = replace(SUITE, entries=[Entry("map-elites", {"samples": 2}, label="map-elites")])
    assert "out of date" in verify(changed, root).problems[0]
    board, ran = update(changed, root)
    assert ran == len(board.runs) == 5


@pytest.mark.parametrize(
    ("file", "old", "new", "problem"),
    [
        ("runs.csv", ",0,", ",0,1", "was edited"),
        ("leaderboard.csv", "map-elites,1,5", "map-elites,1,50", "leaderboard.csv does not follow"),
        ("README.md", "1,000", "100", "README.md does not follow"),
        ("history.csv", ",0,", ",0,1", "was edited"),
    ],
)
def test_an_edit_fails_verification(root, file, old, new, problem):
    path = root / "small" / file
    path.write_text(path.read_text().replace(old, new, 1))
    assert problem in verify(SUITE, root).problems[0]


@pytest.mark.parametrize(
    ("change", "fields", "passes"),
    [
        (1e-9, {}, False),
        (1e-4, {"platform": "elsewhere"}, True),
        (0.5, {"platform": "elsewhere"}, False),
    ],
)
def test_replay_is_exact_here_and_within_the_spread_elsewhere(root, change, fields, passes):
    forge(root, change, **fields)
    verdict = verify(SUITE, root)
    assert (not verdict.problems, verdict.close, verdict.exact) == (passes, passes, 4)


def test_a_forged_curve_fails_on_any_platform(root):
    path = root / "small" / "history.csv"
    path.write_text(path.read_text().replace(",0,", ",0,1"))
    forge(root, platform="elsewhere")
    assert "curve" in verify(SUITE, root).problems[0]


def test_tables_are_checked_without_an_entrys_package(root, monkeypatch):
    monkeypatch.setattr(algorithms["map-elites"], "requires", ("not_installed",), raising=False)
    assert verify(SUITE, root, lambda job: False).problems == []
    with pytest.raises(InputError, match="pip install not_installed"):
        verify(SUITE, root)


def test_a_failure_leaves_the_published_files_alone(root):
    before = snapshot(root)
    board, _ = update(
        replace(SUITE, entries=["map-elites", Entry("map-elites", {"batch_size": 2000})]), root
    )
    assert "too small" in board.failures[0].cause
    assert snapshot(root) == before


def test_boards_share_their_runs_and_each_budget_has_its_own(root):
    wider = replace(SUITE, name="wider", entries=["map-elites", "random-selection"], ladder=[500])
    assert [update(rung, root)[1] for rung in wider.rungs()] == [10, 5]
    assert set(Board.read(root / "wider" / "budget=500").runs["budget"]) == {500}
    assert not any(verify(each, root).problems for each in (SUITE, *wider.rungs()))


def test_rounding_on_another_platform_is_learned_and_not_run_again(root, monkeypatch):
    monkeypatch.setattr(behaviour, "probe", lambda job: "otherwise")
    assert update(SUITE, root)[1] == 0
    monkeypatch.setattr(behaviour, "library_digest", lambda cls, bare: "edited")
    assert update(SUITE, root)[1] == 0
    monkeypatch.setattr(behaviour, "probe", lambda job: "new")
    monkeypatch.setattr(behaviour, "library_digest", lambda cls, bare: "edited again")
    assert update(SUITE, root)[1] == 5


@pytest.mark.parametrize(
    ("algorithm", "target", "change"),
    [
        ("steered-elites", "uqdbench.search.steering._STEPS", lambda steps: 1),
        ("map-elites", "uqdbench.evaluation.scores.quality", lambda q: lambda *a: q(*a) / 2),
        ("map-elites", "uqdbench.evaluation.runner.FIRST_CHECKPOINT", lambda share: 0.3),
    ],
)
def test_an_edit_to_shared_code_changes_the_probe(monkeypatch, algorithm, target, change):
    job = jobs_of(replace(SUITE, entries=[algorithm], budget=76_800, checkpoints=None))[0]
    before = behaviour.probe(job)
    assert behaviour.probe(job) == before
    monkeypatch.setattr(target, change(pkgutil.resolve_name(target)))
    assert behaviour.probe(job) != before


def test_comments_and_docstrings_are_not_code(tmp_path):
    texts = [
        "def f(): return 1",
        '"""Doc."""\n\ndef f():  # Why.\n    "Doc."\n    return (1)',
        "def f(): return 2",
    ]
    for at, text in enumerate(texts):
        (tmp_path / f"{at}.py").write_text(text)
    plain, commented, other = (content(tmp_path / f"{at}.py", True) for at in range(3))
    assert plain == commented != other


def test_fresh_seeds_are_other_runs_of_the_same_entry(root, in_this_process):
    (trial,) = try_fresh(SUITE, root, Workers(), lambda job: True, 1000)
    assert in_this_process[-5:] == [1000, 1001, 1002, 1003, 1004]
    assert trial.published == pytest.approx(Board.read(root / "small").runs["lookup_gap"].mean())
    assert (trial.fresh != trial.published, trial.outside) == (True, False)
