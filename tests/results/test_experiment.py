import errno
import json
import os
import signal
import subprocess
import sys
import threading
import time
from dataclasses import replace

import pandas as pd
import pytest

import uqdbench
from uqdbench import Board, Entry, InputError, Suite, run_suite

TASK = "RedundantArm-GaussFitness-v0"

# It logs each start, and takes a moment, so that a test can interrupt it.
SLOW = """
import os, time
class Slow(Uniform):
    def __init__(self, problem, rng):
        super().__init__(problem, rng)
        with open({log!r}, "a") as log:
            print(os.getpid(), os.getppid(), file=log)
        time.sleep(0.3)
"""


def suite_of(*entries, seeds=3):
    return Suite("mine", tasks=[TASK], entries=entries, seeds=range(seeds), budget=500)


def tables(folder):
    return {file.name: file.read_bytes() for file in folder.glob("*.csv")}


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.fixture
def slow(user_file, tmp_path):
    log = tmp_path / "starts.log"
    log.touch()
    return f"{user_file(SLOW.format(log=str(log)))}:Slow", lambda: log.read_text().splitlines()


def test_rows_are_those_of_run_whatever_the_workers(tmp_path):
    suite = suite_of(Entry("map-elites", {"batch_size": 50}), "random-selection")
    for jobs in (1, 2):
        board = run_suite(suite, tmp_path / str(jobs), jobs=jobs)
    assert tables(tmp_path / "1") == tables(tmp_path / "2")
    assert "inputs" not in board.runs
    row = board.runs.iloc[2]
    assert list(row[:4].items()) == [
        ("task", TASK),
        ("algorithm", "map-elites[batch_size=50]"),
        ("seed", 2),
        ("evaluations", 500),
    ]
    result = uqdbench.run("map-elites", TASK, seed=2, budget=500, batch_size=50)
    assert row["corrected_qd_score"] == result.scores.corrected_qd_score
    assert Board.read(tmp_path / "2").texts() == board.texts()
    saved = uqdbench.load_archive(next((tmp_path / "2" / "runs").glob("*map-elites*--2--*")), TASK)
    assert uqdbench.score(TASK, *saved) == result.scores


def test_a_local_class_and_a_registered_function_reach_the_workers():
    class Local(uqdbench.algorithms["map-elites"]):
        pass

    sizes = {"genes": 2, "grid": uqdbench.Grid((2, 2)), "fitness_bounds": (0, 1), "budget": 128}
    uqdbench.register("Square-v0", lambda x: (x[:, 0], x), **sizes)
    board = run_suite(Suite("mine", tasks=["Square-v0"], entries=[Local], seeds=[0]))
    assert board.runs[["algorithm", "corrected_coverage"]].values.tolist() == [["Local", 1]]


def test_resume_reuses_a_run_only_while_nothing_has_changed(tmp_path, user_file):
    helper, out = tmp_path / "helper_of_mine.py", tmp_path / "out"
    helper.write_text("BATCH = 10")
    file = user_file("def unused():\n    import helper_of_mine\n")

    def made_anew(*settings, **changes):
        before = {f: f.stat().st_mtime_ns for f in out.glob("runs/*")}
        suite = replace(
            suite_of(Entry(f"{file}:Uniform", *settings, label="Uniform"), seeds=1), **changes
        )
        assert len(run_suite(suite, out, resume=True).runs) == 1
        return before != {f: f.stat().st_mtime_ns for f in out.glob("runs/*")}

    assert made_anew()
    assert not made_anew()
    assert made_anew({"batch": 20})
    assert made_anew()
    helper.write_text("BATCH = 20")
    assert made_anew()
    file.write_text(file.read_text() + "# An edit.\n")
    assert made_anew()


@pytest.mark.parametrize("blow", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_run_resumes_to_the_same_tables(
    blow, slow, cli, tmp_path, shell_environment
):
    algorithm, starts = slow
    command = [
        "run",
        TASK,
        "--algorithm",
        algorithm,
        "--budget",
        "500",
        "--seeds",
        "4",
        "--no-figures",
    ]
    # A test runner in the background hands down a SIGINT that is ignored.
    start = "from signal import *; signal(SIGINT, default_int_handler); import uqdbench.__main__"
    process = subprocess.Popen(
        [sys.executable, "-c", start, *command, "--jobs", "1", "--out", tmp_path / "broken"],
        env=shell_environment,
    )
    wait_for(lambda: list(tmp_path.glob("broken/runs/*.npz")))
    process.send_signal(blow)
    assert process.wait() != 0
    finished, started = len(list(tmp_path.glob("broken/runs/*.npz"))), len(starts())
    assert finished < 4
    assert cli(*command, "--out", "broken", "--resume").returncode == 0
    assert len(starts()) - started - (4 - finished) in (0, 1)  # One may have begun as it was hit.
    assert cli(*command, "--out", "whole").returncode == 0
    assert tables(tmp_path / "broken") == tables(tmp_path / "whole")


def test_a_full_disk_leaves_no_half_file(tmp_path, monkeypatch):
    suite, writes = suite_of("map-elites"), iter([None])

    def fill_up(descriptor):
        if next(writes, "full"):
            raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", fill_up)
        with pytest.raises(OSError, match=r"No space left.*npz"):
            run_suite(suite, tmp_path / "full")
    assert len(list(tmp_path.glob("full/runs/*"))) == 1
    assert run_suite(suite, tmp_path / "full", resume=True).texts() == run_suite(suite).texts()


FAULTY = """
import os, sys, time
class Raises(Uniform):
    def tell(self, fitness, descriptors): raise RuntimeError("my own bug")
class Nonsense(Uniform):
    def ask(self): return "nonsense"
class Exits(Uniform):
    def ask(self): sys.exit(0)
class Dies(Uniform):
    def ask(self): os.kill(os.getpid(), 9)
class Hangs(Uniform):
    def ask(self): time.sleep(600)
"""


def test_faulty_algorithms_are_reported_and_the_others_finish(cli, user_file, tmp_path):
    uqdbench.run(f"{user_file(FAULTY)}:Uniform", TASK, budget=500)  # So that none waits to compile.
    names = ["Raises", "Nonsense", "Exits", "Dies", "Hangs", "Uniform"]
    chosen = [f"--algorithm=mine.py:{name}" for name in names]
    done = cli(
        "run",
        TASK,
        *chosen,
        "--budget=500",
        "--seeds=1",
        "--timeout=10",
        "--out=out",
        "--no-figures",
    )
    assert done.returncode == 1
    for cause in (
        "RuntimeError: my own bug",
        "mine.py",
        "Nonsense.ask()",
        "SystemExit",
        "SIGKILL",
        "timeout of 10 s",
    ):
        assert cause in done.stderr
    assert pd.read_csv(tmp_path / "out" / "runs.csv")["algorithm"].tolist() == ["Uniform"]


def test_jobs_of_an_array_merge_into_one_table(cli, tmp_path):
    command = "run", TASK, "--budget=4000", "--no-figures"
    threads = [
        threading.Thread(target=cli, args=(*command, f"--seed={k}", "--out=array"))
        for k in range(3)
    ]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    cli(*command, "--seeds=3", "--out=one")
    assert tables(tmp_path / "array") == tables(tmp_path / "one") != {}


def test_a_folder_keeps_other_runs_but_never_mixes_them_in(tmp_path):
    first = suite_of("map-elites", seeds=1)
    run_suite(first, tmp_path)
    assert len(run_suite(suite_of("random-selection", seeds=1), tmp_path).runs) == 2
    for other in (first.varied(budget=300), first.varied(task_settings={"sigma": 1})):
        assert run_suite(other, tmp_path).runs["suite"].tolist() == [other.name] != ["mine"]
    assert len(list(tmp_path.glob("runs/*"))) == 4
    assert len(Board.read(tmp_path / "earlier" / "mine").runs) == 2


def test_one_label_never_stands_for_two_versions_of_the_code(tmp_path, user_file):
    def suite(*entries):
        return replace(suite_of(*entries, seeds=1), tasks=[TASK, "RedundantArm-v0"])

    run_suite(suite(f"{user_file()}:Uniform"), tmp_path / "out")
    edited = suite(f"{user_file('# An edit.')}:Uniform")
    assert run_suite(edited, tmp_path / "out", tasks=[TASK]).runs["task"].tolist() == [TASK]
    later = run_suite(suite("map-elites"), tmp_path / "out").runs
    assert later[later["algorithm"] == "Uniform"]["task"].tolist() == [TASK]


READING = """
import json, pathlib, utils
class {name}(Uniform):
    def __init__(self, problem, rng):
        import common
        size = json.loads(pathlib.Path(__file__).with_name("config.json").read_text())
        super().__init__(problem, rng, batch=utils.BATCH + size + common.MORE)
"""


def test_each_file_runs_with_its_own_helper_and_its_inputs_are_watched(cli, user_file, tmp_path):
    for name, batch in (("A", 300), ("B", 400)):
        (tmp_path / name).mkdir()
        user_file(READING.format(name=name), f"{name}/algo.py")
        (tmp_path / name / "utils.py").write_text(f"BATCH = {batch}")
        (tmp_path / name / "config.json").write_text("0")
    (tmp_path / "common.py").write_text("MORE = 0")

    def evaluations():
        both = [f"--algorithm={name}/algo.py:{name}" for name in "AB"]
        done = cli(
            "run",
            TASK,
            *both,
            "--budget=500",
            "--seeds=1",
            "--jobs=1",
            "--out=out",
            "--resume",
            "--no-figures",
        )
        assert done.returncode == 0, done.stderr
        return pd.read_csv(tmp_path / "out" / "runs.csv")["evaluations"].tolist()

    assert evaluations() == [300, 400]
    (tmp_path / "B" / "config.json").write_text("5")
    assert evaluations() == [300, 405]
    (tmp_path / "common.py").write_text("MORE = 10")
    assert evaluations() == [310, 415]


def test_a_worker_with_other_code_records_nothing(monkeypatch):
    monkeypatch.setattr("uqdbench.execution.jobs.library_digest", lambda cls: "another")
    board = run_suite(suite_of("map-elites", seeds=1))
    assert board.runs.empty
    assert "another version of uqdbench" in board.failures[0].cause


def test_the_users_limit_on_threads_holds_in_the_workers(monkeypatch):
    def limits(result):
        return {name: os.environ[f"{name}_NUM_THREADS"] for name in ("OMP", "NUMBA", "OPENBLAS")}

    for name in ("OMP", "NUMBA"):
        monkeypatch.setenv(f"{name}_NUM_THREADS", "1")
    monkeypatch.delenv("OPENBLAS_NUM_THREADS", raising=False)
    runs = run_suite(replace(suite_of("map-elites", seeds=1), measure=limits), jobs=1).runs
    assert runs[["OMP", "NUMBA", "OPENBLAS"]].values.tolist() == [["1"] * 3]


def test_an_unknown_column_is_refused_before_any_run(tmp_path):
    with pytest.raises(InputError, match="corrected_coverage"):
        run_suite(replace(suite_of("map-elites"), ranking=["coverage"]), tmp_path)
    assert not list(tmp_path.iterdir())


def test_a_later_format_is_refused_by_name(tmp_path):
    run_suite(suite_of("map-elites", seeds=1), tmp_path)
    rules = tmp_path / "suite.json"
    rules.write_text(rules.read_text().replace('"format": 2', '"format": 99'))
    with pytest.raises(InputError, match="format 99"):
        Board.read(tmp_path)


def test_a_file_travels_with_its_imports_to_where_it_is_missing(tmp_path, user_file, python):
    from uqdbench.core.user_files import pickled
    from uqdbench.execution.jobs import jobs_of

    (tmp_path / "sizes_of_mine.py").write_text("BATCH = 25")
    file = user_file(
        "import sizes_of_mine\nclass Sized(Uniform):\n    batch_size = sizes_of_mine.BATCH\n"
    )
    (job,) = jobs_of(suite_of(f"{file}:Sized", seeds=1))
    file.unlink()
    (tmp_path / "sizes_of_mine.py").unlink()
    (tmp_path / "job").write_bytes(pickled(job.plan))
    done = python(
        "-c", "import pickle; print(pickle.load(open('job', 'rb')).source.load().batch_size)"
    )
    assert done.stdout == "25\n", done.stderr


@pytest.mark.filterwarnings(
    "ignore::ResourceWarning", "ignore::pytest.PytestUnraisableExceptionWarning"
)
def test_dask_gives_the_same_tables_though_a_worker_is_killed(slow, cli, tmp_path):
    from distributed import LocalCluster

    algorithm, starts = slow
    command = "run", TASK, "--algorithm", algorithm, "--budget=500", "--seeds=8", "--no-figures"

    def kill_a_worker():
        wait_for(lambda: len(starts()) >= 2)
        os.kill(int(starts()[-1].split()[1]), signal.SIGKILL)

    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}
    with LocalCluster(n_workers=2, **options) as cluster:
        killer = threading.Thread(target=kill_a_worker)
        killer.start()
        done = cli(*command, "--scheduler", cluster.scheduler_address, "--out=dask")
        killer.join()
    assert done.returncode == 0, done.stderr
    assert len(starts()) > 8
    cli(*command, "--out=local")
    assert tables(tmp_path / "dask") == tables(tmp_path / "local")


def test_a_dead_scheduler_says_how_to_go_on(slow, cli, tmp_path, shell_environment):
    algorithm, _ = slow
    card, quiet = (
        tmp_path / "scheduler.json",
        {"env": shell_environment, "stderr": subprocess.DEVNULL},
    )
    dask = [sys.executable, "-m", "dask"]
    options = [
        "--host=127.0.0.1",
        "--no-dashboard",
        "--dashboard-address=127.0.0.1:0",
        f"--scheduler-file={card}",
    ]
    scheduler = subprocess.Popen([*dask, "scheduler", "--port=0", *options], **quiet)
    worker = subprocess.Popen([*dask, "worker", "--no-nanny", "--nthreads=1", *options], **quiet)

    def kill_it():
        wait_for(lambda: list(tmp_path.glob("out/runs/*.npz")))
        scheduler.kill()

    try:
        wait_for(lambda: card.exists() and card.read_text().endswith("}"))
        threading.Thread(target=kill_it).start()
        address = json.loads(card.read_text())["address"]
        done = cli(
            "run",
            TASK,
            "--algorithm",
            algorithm,
            "--budget=500",
            "--seeds=50",
            "--out=out",
            "--scheduler",
            address,
        )
    finally:
        for each in (scheduler, worker):
            each.kill()
            each.wait()
    assert (done.returncode, "Traceback" in done.stderr) == (2, False), done.stderr
    assert "--resume" in done.stderr


@pytest.mark.parametrize("name", ["=1+1", "<b>x</b>", "a|b", "../x"])
def test_names_that_would_not_stay_text_are_refused(name):
    named = type("Named", (uqdbench.algorithms["map-elites"],), {"name": name})
    with pytest.raises(InputError, match="is refused") as error:
        Entry(named)
    assert name in str(error.value)


def test_a_stranger_cannot_take_a_baselines_name():
    impostor = type("Impostor", (uqdbench.algorithms["map-elites"],), {"name": "aria"})
    with pytest.raises(InputError, match="taken"):
        uqdbench.suites["uqd"].entering(impostor)
    with pytest.raises(InputError, match="must begin with"):
        Entry("map-elites", label="aria")
