import shutil
from pathlib import Path

import pandas as pd
import pytest

import uqdbench

ROOT = Path(__file__).parents[1]
TASK = "RedundantArm-GaussFitness-v0"


def test_list(cli):
    text = cli("list").stdout
    assert "fitness: gaussian(sigma=0.1)" in text
    assert all(
        name in text for name in [*uqdbench.registry, *uqdbench.algorithms, *uqdbench.suites]
    )


@pytest.mark.parametrize(
    ("name", "fact"),
    [(TASK, "7,680,000"), ("deep-grid", "Flageat and Cully (2020)"), ("uqd-2023", "256,000")],
)
def test_describe(cli, name, fact):
    assert fact in cli("describe", name).stdout


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("describe map-elite", "Did you mean 'map-elites'"),
        ("run uqd-2032", "Did you mean 'uqd-2023'"),
        ("run uqd --algorithm nope.py:X", "no file nope.py"),
        (f"run {TASK} --set sample=3", "Did you mean 'samples'"),
        (f"run {TASK} --set samples", "key=value"),
        (f"run {TASK} --set budget=5", "option of the run"),
        (f"run {TASK} --task-set sigma=-1", "sigma must not be negative"),
        (f"run {TASK} --seeds 0", "--seeds"),
        (f"run {TASK} --sedes 3", "--seeds"),
        (f"score nope.csv --task {TASK}", "no such file"),
        (f"run {TASK} --task-set sigma=1 --task-set sigma=2", "set twice"),
        ("check aria --set task=3", "not a parameter"),
        (
            f"verify uqd-2023 --algorithm map-elites-sampling-reproducibility --task {TASK}",
            "No published run",
        ),
        ("report .", "holds no results"),
        ("verify uqd --algorithm arai", "Did you mean 'aria'"),
    ],
)
def test_a_mistake_is_one_line_and_leaves_nothing(cli, tmp_path, arguments, cause):
    done = cli(*arguments.split())
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert cause in done.stderr
    assert not list(tmp_path.iterdir())


def test_run_writes_tables_and_figures(cli, tmp_path):
    done = cli(
        "run", "RedundantArm-TwoVariance-v0", "--seeds=2", "--budget=8000", "--task-set=joints=4"
    )
    assert "100%" in done.stderr
    assert "map-elites-sampling" in done.stdout
    (folder,) = (tmp_path / "results").iterdir()
    assert set(pd.read_csv(folder / "leaderboard.csv")["task"]) == {
        "RedundantArm-TwoVariance-v0[joints=4]"
    }
    assert {file.name.partition("-")[0] for file in folder.glob("figures/*")} == {
        "archives",
        "variance",
        "curves.png",
    }


def test_a_submission_ranks_among_the_published_rows_only_on_their_terms(cli, user_file, tmp_path):
    user_file()
    assert cli("check", "mine.py:Uniform").returncode == 0
    command = (
        "run",
        "uqd-2023",
        "--algorithm=mine.py:Uniform",
        "--set=batch=40000",
        f"--task={TASK}",
        "--seeds=1",
    )
    assert "Uniform[batch=40000] *" in cli(*command, "--out=out", "--no-figures").stdout
    together = pd.read_csv(tmp_path / "out" / "beside_published.csv")
    assert together.set_index("algorithm")["budget"]["Uniform[batch=40000]"] == 7_680_000
    assert together["algorithm"].iloc[0] == "map-elites-sampling"
    cli("report", "out")
    assert "<div>map-elites-sampling</div>" in (tmp_path / "out" / "index.html").read_text()
    assert "map-elites" not in cli(*command, "--budget=40000", "--out=out", "--no-figures").stdout
    assert not (tmp_path / "out" / "beside_published.csv").exists()


def test_check_fails_with_advice(cli, user_file):
    user_file("class Wrong(Uniform):\n    def elites(self): return None\n")
    done = cli("check", "mine.py:Wrong")
    assert done.returncode == 1
    assert "must return (solutions, fitness, descriptors)" in done.stdout


def test_an_installed_package_offers_an_algorithm(python, user_file, tmp_path):
    user_file(name="their_package.py")
    info = tmp_path / "their_package-1.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Name: their-package\nVersion: 1\n")
    (info / "entry_points.txt").write_text(
        "[uqdbench.algorithms]\ntheirs = their_package:Uniform\n"
    )
    done = python(
        "-m",
        "uqdbench",
        "run",
        TASK,
        "--algorithm=theirs",
        "--seeds=1",
        "--budget=100",
        "--no-figures",
    )
    assert " theirs " in done.stdout, done.stderr


def test_to_submit_is_to_add_a_file(python, user_file, tmp_path):
    for name in ("uqdbench", "baselines", "leaderboards"):
        shutil.copytree(ROOT / name, tmp_path / name)
    shutil.copy(ROOT / "pyproject.toml", tmp_path)
    source = user_file(name="baselines/big_steps.py")
    source.write_text(
        source.read_text()
        .replace("batch=50", "batch=4000")
        .replace("self.solutions, 1", "self.solutions, 1000")
    )
    # Started as an installed copy would be, which must hand over to this checkout.
    done = python("-P", "-m", "uqdbench", "leaderboard", "uqd-2023")
    assert "40 runs made now" in done.stdout, done.stderr
    assert "big-steps" in (tmp_path / "leaderboards" / "uqd-2023" / "README.md").read_text()


def test_a_users_overall_rank_is_among_the_published_rows(cli, tmp_path):
    command = "run uqd --budget=76800 --algorithm=random-search --set=batch_size=9600 --seeds=1"
    text = cli(*command.split(), "--out=out", "--no-figures").stdout
    shown = next(line for line in text.partition("Overall")[2].splitlines() if " *" in line)
    saved = pd.read_csv(tmp_path / "out" / "overall.csv")
    assert saved["rank"].item() == int(shown.split()[0]) > 1
    assert "archive-sampling-reproducibility" in text.partition("Left out")[2]


def test_a_figure_of_the_users_stops_the_run_before_it_starts(cli, tmp_path):
    (tmp_path / "figures").mkdir()
    (tmp_path / "figures" / "curves.png").write_text("precious")
    assert "curves.png is not uqdbench's" in cli("run", TASK, "--out=.").stderr
    assert [file.name for file in tmp_path.rglob("*")] == ["figures", "curves.png"]


def test_reevaluations_set_the_cost_of_scoring(cli, tmp_path):
    options = "--algorithm=map-elites --budget=500 --seeds=1 --reevaluations=4 --no-figures"
    cli("run", TASK, *options.split(), "--out=out")
    row = pd.read_csv(tmp_path / "out" / "runs.csv").iloc[0]
    assert row["correction"] == "mean of 4"
    assert row["scoring_evaluations"] == 4 * round(row["illusory_coverage"] * row["cells"])


def test_an_annotation_may_name_what_only_a_type_checker_imports(cli, tmp_path):
    (tmp_path / "typed.py").write_text(
        "import dataclasses, typing, uqdbench\n"
        "if typing.TYPE_CHECKING: from decimal import Decimal\n"
        "@dataclasses.dataclass(kw_only=True)\n"
        "class Typed(uqdbench.algorithms['map-elites']):\n"
        "    rate: Decimal | None = None\n"
        "    depth: uqdbench.Count = 1\n"
    )
    run = "run", "RedundantArm-v0", "--algorithm=typed.py:Typed", "--budget=256", "--seeds=1"
    assert "depth" in cli("describe", "typed.py:Typed").stdout
    assert (done := cli(*run, "--no-figures")).returncode == 0, done.stderr
    assert "depth must be" in cli(*run, "--set=depth=0").stderr
