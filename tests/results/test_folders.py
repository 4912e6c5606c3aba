"""A folder's tables keep no stale row, lose none, and replace no stranger's file."""

import shutil
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest

import uqdbench
from uqdbench import Board, Entry, InputError, Suite
from uqdbench.execution import inputs
from uqdbench.execution.jobs import jobs_of
from uqdbench.execution.workers import Workers
from uqdbench.results.board import Rules
from uqdbench.results.experiment import _Addition
from uqdbench.results.folder import Folder
from uqdbench.results.records import record_of
from uqdbench.results.store import Store
from uqdbench.views.gallery import write_figures

TASK = "RedundantArm-GaussFitness-v0[grid=(9, 9)]"
FORMAT_1 = Path(__file__).with_name("format_1")


@pytest.fixture(autouse=True)
def made(in_this_process):
    return in_this_process


def suite_of(*entries, name="mine"):
    return Suite(name, tasks=[TASK], entries=entries or ["map-elites"], budget=500)


def run(folder, suite=None, seeds=range(3), **options):
    return uqdbench.run_suite(suite or suite_of(), folder, seeds=seeds, **options)


class Moody(uqdbench.algorithms["map-elites"]):
    """It depends on something that no digest can see."""

    def __post_init__(self):
        import os

        super().__post_init__()
        if os.environ.get("MOOD") == "bad":
            raise RuntimeError("not today")
        self.iso_sigma = float(os.environ.get("MOOD", 0.01))


@pytest.mark.parametrize(("mood", "left"), [("0.2", [0, 1]), ("bad", [])])
def test_a_rerun_that_differs_or_fails_moves_the_older_rows_aside(
    tmp_path, monkeypatch, capsys, mood, left
):
    before = run(tmp_path, suite_of(Moody, "map-elites"), range(5)).runs
    monkeypatch.setenv("MOOD", mood)
    after = run(tmp_path, suite_of(Moody), range(2)).runs
    assert after[after["algorithm"] == "Moody"]["seed"].tolist() == left
    assert (after["algorithm"] == "map-elites").sum() == 5
    aside = tmp_path / "earlier" / "outdated-1"
    assert f"5 runs of Moody have moved to {aside}" in capsys.readouterr().err
    assert Board.read(aside).runs["checksum"].tolist() == before["checksum"][:5].tolist()
    assert len(list(aside.glob("runs/*"))) == 5


def test_runs_that_were_just_made_again_stay_when_a_later_one_differs(tmp_path, monkeypatch):
    def measure(result):
        import os

        return {"mine": float(os.environ.get("SHIFT", 0)) * (result.seed == 2)}

    suite = replace(suite_of(), measure=measure)
    run(tmp_path, suite, range(4))
    monkeypatch.setenv("SHIFT", "5")
    assert run(tmp_path, suite).runs["mine"].tolist() == [0, 0, 5]


def test_processes_that_started_on_other_settings_leave_one_version(tmp_path):
    run(tmp_path / "a", suite_of(Entry("map-elites", {"samples": 2}, label="map-elites")))
    early = Folder(tmp_path / "a", Rules.of(suite_of()))
    early.put(record_of(jobs_of(suite_of())[4]))
    assert early.write_tables().runs["seed"].tolist() == [4]
    assert len(Board.read(tmp_path / "a" / "earlier" / "outdated-1").runs) == 3


def test_a_rerun_that_agrees_keeps_them(tmp_path):
    before = run(tmp_path, seeds=range(5)).texts()
    assert run(tmp_path, seeds=range(2)).texts() == before


def test_another_closure_is_another_run(tmp_path):
    from uqdbench.tasks import registry

    def best(scale, *entries):
        registry._specs.pop("Mine-v0", None)
        registry.gymnasium.registry.pop("uqdbench/Mine-v0", None)
        sizes = {"genes": 2, "grid": uqdbench.Grid((2, 2)), "fitness_bounds": (0, 9)}
        uqdbench.register("Mine-v0", lambda x: (0 * x[:, 0] + scale, x), **sizes)
        board = run(tmp_path, replace(suite_of(*entries), tasks=["Mine-v0"]), resume=True)
        return board.runs["corrected_max_fitness"].tolist()

    assert (best(1, "map-elites", "random-search"), best(2)) == ([1] * 6, [2] * 3)


def test_a_changed_input_file_outdates_the_runs_that_read_it(tmp_path, monkeypatch, made):
    config = tmp_path / "config.json"
    config.write_text("1")
    monkeypatch.setattr(inputs, "_read", {str(config): inputs._file_digest(config)})
    run(tmp_path / "out")
    assert len(run(tmp_path / "out", seeds=[3], resume=True).runs) == len(made) == 4
    config.write_text("22")
    assert run(tmp_path / "out", seeds=[4], resume=True).runs["seed"].tolist() == [4]


@pytest.mark.parametrize(("sigma", "seeds"), [(0.01, [0, 1, 2, 3]), (0.3, [2, 3])])
def test_after_an_upgrade_one_witness_decides(tmp_path, monkeypatch, made, sigma, seeds):
    run(tmp_path, suite_of(Moody))
    monkeypatch.setattr("uqdbench.execution.jobs.library_digest", lambda cls: "newer")
    monkeypatch.setenv("MOOD", str(sigma))
    for _ in range(2):
        assert run(tmp_path, suite_of(Moody), [3], resume=True).runs["seed"].tolist() == seeds
    assert made[3:] == [2, 3]


def test_rows_outlive_their_files_and_resume_repairs_damaged_ones(tmp_path, made):
    before = run(tmp_path, seeds=range(4)).runs
    deleted, truncated, corrupted, _ = sorted(tmp_path.glob("runs/*"))
    whole = corrupted.read_bytes()
    deleted.unlink()
    truncated.write_bytes(whole[:100])
    corrupted.write_bytes(whole[:-2000] + bytes(50) + whole[-1950:])
    assert run(tmp_path, seeds=[4]).runs[:4].equals(before)
    assert run(tmp_path, seeds=range(5), resume=True).runs[:4].equals(before)
    assert made[4:] == [4, 1, 2]
    assert len(uqdbench.load_archive(corrupted, TASK).solutions)


def test_suites_share_runs_and_each_gets_its_rows_back(tmp_path, made):
    first = run(tmp_path).texts()
    other = suite_of(Entry("map-elites", label="map-elites-again"), name="other")
    assert run(tmp_path, other, range(4), resume=True).runs["suite"].tolist() == ["other"] * 4
    assert made == [0, 1, 2, 3]
    assert Board.read(tmp_path / "earlier" / "mine").texts() == first
    shutil.rmtree(tmp_path / "runs")
    assert run(tmp_path, seeds=[0]).texts() == first


def test_rows_of_a_task_that_left_the_suite_stay(tmp_path):
    run(tmp_path)
    assert len(run(tmp_path, replace(suite_of(), tasks=["PlanarArm-v0"])).runs) == 6


@pytest.mark.parametrize("name", ["runs.csv", "history.csv", "leaderboard.csv", "suite.json"])
@pytest.mark.parametrize("used", [False, True])
def test_a_file_of_someone_elses_is_refused_before_any_run(tmp_path, made, name, used):
    (tmp_path / "runs").mkdir()
    if used:
        run(tmp_path)
    (tmp_path / name).write_text("precious")
    made.clear()
    with pytest.raises(InputError, match=f"{name} (is not uqdbench's|has changed)"):
        run(tmp_path)
    assert ((tmp_path / name).read_text(), made) == ("precious", [])


def test_other_files_stay_where_they_are(tmp_path):
    theirs = [tmp_path / name for name in ("figures/mine.png", "runs/a--b.npz", "index.html")]
    for file in theirs:
        file.parent.mkdir(exist_ok=True)
        file.write_text("precious")
    run(tmp_path)
    run(tmp_path, suite_of(name="other"))
    with pytest.raises(InputError, match=r"index\.html is not uqdbench's"):
        uqdbench.write_report(tmp_path)
    assert [file.read_text() for file in theirs] == ["precious"] * 3


def test_variants_with_long_names_get_a_figure_each(tmp_path):
    noise = [("fitness", "gaussian", {"mean": 0.123456789, "sigma": 0.1})]
    tasks = [uqdbench.spec(TASK, uncertainty=noise * n).id for n in (2, 3)]
    write_figures(run(tmp_path, replace(suite_of(), tasks=tasks), [0]), tmp_path)
    assert len(list(tmp_path.glob("figures/archives-*"))) == 2


def test_a_task_on_many_centroids_of_the_users_is_read_back(tmp_path, rng):
    task = uqdbench.spec("RedundantArm-v0", cells=rng.random((4000, 2))).id
    run(tmp_path, replace(suite_of(), tasks=[task]), [0])
    assert Board.read(tmp_path).runs["task"].item() == task


def saved_again(path, **options):
    table = pd.read_csv(path)
    table.reindex([*table.index[::-1], -1]).convert_dtypes().to_csv(path, index=False, **options)


@pytest.mark.parametrize(
    "options",
    [{"float_format": "%.9g"}, {"sep": ";", "decimal": ",", "encoding": "utf-8-sig"}],
)
def test_tables_saved_by_a_spreadsheet_are_read_right_or_refused(tmp_path, options):
    before = run(tmp_path).texts()
    for name in ("runs.csv", "history.csv"):
        saved_again(tmp_path / name, lineterminator="\r\n", **options)
    assert Board.read(tmp_path).texts() == before
    shutil.rmtree(tmp_path / "runs")
    with pytest.raises(InputError, match="rounded by a spreadsheet"):
        Board.read(tmp_path)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda t: t.assign(corrected_qd_score=9999), "seed 0 has been edited"),
        (lambda t: t.drop(columns="seed"), "lacks the column seed"),
        (lambda t: t.assign(format=None), "row 2: its format is empty"),
        (lambda t: t.assign(format=3), "format 3.*Upgrade"),
    ],
)
def test_an_edited_table_names_the_cause(tmp_path, change, cause):
    run(tmp_path)
    shutil.rmtree(tmp_path / "runs")
    change(pd.read_csv(tmp_path / "runs.csv")).to_csv(tmp_path / "runs.csv", index=False)
    with pytest.raises(InputError, match=cause):
        Board.read(tmp_path)


@pytest.mark.parametrize("name", ["arm", "damage"])
def test_format_1_opens_whole(tmp_path, name):
    """Commit 9262639 wrote these folders."""
    folder = shutil.copytree(FORMAT_1 / name, tmp_path / name)
    board = Board.read(folder)
    for file, table in (("runs", board.runs), ("history", board.history)):
        stored = (
            pd.read_csv(folder / f"{file}.csv")
            .dropna(axis=1)
            .drop(columns="checksum", errors="ignore")
        )
        pd.testing.assert_frame_equal(table[list(stored)], stored, check_dtype=False)
    assert (
        board.leaderboard["rank"].tolist()
        == pd.read_csv(folder / "leaderboard.csv")["rank"].tolist()
    )
    assert len(board.recoveries) == (5 if name == "damage" else 0)
    task = board.runs["task"][0]
    saved = uqdbench.load_archive(min(folder.glob("runs/*")), task)
    assert board.runs["lookup_score"][0] == uqdbench.score(task, *saved).lookup_score > 0
    assert board.runs["algorithm"][0] in uqdbench.write_report(folder).read_text()


def suite_of_format_1(algorithm):
    task = "RedundantArm-TwoVariance-v0"
    lone = Suite(task, tasks=[task], entries=[Entry(algorithm, {"batch_size": 128})])
    return lone.varied(budget=256, task_settings={"grid": (5, 5)})


def test_format_1_rows_that_no_longer_replay_move_aside_whole(tmp_path, monkeypatch):
    folder = shutil.copytree(FORMAT_1 / "arm", tmp_path / "arm")
    monkeypatch.setenv("MOOD", "0.3")
    after = run(folder, suite_of_format_1(type("Mine", (Moody,), {})), [1])
    assert after.runs["seed"].tolist() == [1, 0, 1]
    assert Board.read(folder / "earlier" / "outdated-1").runs["lookup_score"].count() == 2


@pytest.mark.parametrize("keeps_elites", [True, False])
def test_format_1_takes_new_runs(tmp_path, keeps_elites):
    folder = shutil.copytree(FORMAT_1 / "arm", tmp_path / "arm")
    if not keeps_elites:
        shutil.rmtree(folder / "runs")
    before = Board.read(folder)
    after = run(folder, suite_of_format_1("map-elites"), [2])
    assert after.runs["seed"].tolist() == [0, 1, 0, 1, 2]
    assert after.runs["corrected_qd_score"][:4].equals(before.runs["corrected_qd_score"])
    assert set(after.leaderboard["measure"]) == {
        "lookup_score" if keeps_elites else "reproducibility_score"
    }
    assert Board.read(folder).texts() == after.texts()


def test_resume_makes_again_the_runs_of_format_1_that_lack_a_score(tmp_path):
    folder = shutil.copytree(FORMAT_1 / "arm", tmp_path / "arm")
    shutil.rmtree(folder / "runs")
    runs = run(folder, suite_of_format_1("map-elites"), range(2), resume=True).runs
    assert runs["lookup_score"].notna().tolist() == [False, False, True, True]


def test_two_jobs_that_add_to_format_1_at_once_lose_no_elites(tmp_path):
    folder, suite = (
        shutil.copytree(FORMAT_1 / "arm", tmp_path / "arm"),
        suite_of_format_1("map-elites"),
    )
    jobs = jobs_of(suite, [3, 4])
    both = [_Addition(Folder(folder, Rules.of(suite)), {jobs[0].plan}) for _ in jobs]
    for addition, job in zip(both, jobs, strict=True):
        addition.make([job], Workers(), resume=True)
    assert len(both[1].folder.write_tables().runs) == 6
    assert [b"solutions.npy" in file.read_bytes() for file in folder.glob("runs/*")] == [True] * 6


def test_the_files_of_an_older_version_in_format_1_stay_out_of_the_tables(tmp_path):
    folder = shutil.copytree(FORMAT_1 / "arm", tmp_path / "arm")
    store = Store(folder / "runs")
    store.put(store.records()[0].stamped(fingerprint="older", seed=7))
    assert 7 not in run(folder, suite_of_format_1("random-search"), [0]).runs["seed"].tolist()
