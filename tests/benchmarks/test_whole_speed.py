"""Whole processes: start-up, workers, commands and memory."""

from functools import partial

import numpy as np
import pandas as pd
import pytest

import uqdbench

ARM = "RedundantArm-SmallGaussDescriptor-v0"


def test_start_up(race, python):
    code = "import uqdbench; uqdbench.make('RedundantArm-GaussFitness-v0').evaluate([[0.5] * 8])"
    theirs = partial(python, "-c", "import ribs.archives")
    race(
        "A new process that evaluates",
        partial(python, "-c", code),
        **{"`import ribs.archives`": theirs},
    )


def test_two_workers(race):
    work = partial(uqdbench.run_suite, "uqd-2023", progress=False)
    race(
        "`uqd-2023` on two workers",
        partial(work, jobs=2),
        rounds=3,
        one_worker=partial(work, jobs=1),
    )


@pytest.mark.parametrize(
    "arguments",
    ["list", f"describe {ARM}", "check map-elites", "run uqd-2023", "verify uqd --seeds 0"],
)
def test_commands(race, cli, arguments):
    race(f"`uqdbench {arguments}`", lambda: cli(*arguments.split()).check_returncode(), rounds=1)


def test_the_score_command(race, cli, tmp_path):
    uqdbench.run("map-elites", ARM, seed=0, budget=256_000).elites.save(tmp_path / "a.npz")
    race("`uqdbench score`", lambda: cli("score", "a.npz", "--task", ARM).check_returncode())


def test_the_report_command(race, cli):
    cli("run", "uqd-2023", "--out", "out").check_returncode()
    race("`uqdbench report`", lambda: cli("report", "out").check_returncode(), rounds=1)


@pytest.mark.parametrize("rows", [10_000, 100_000])
def test_tables(race, rng, rows):
    index = pd.MultiIndex.from_product(
        [range(rows // 200), range(20), range(10)], names=["task", "algorithm", "seed"]
    )
    runs = pd.DataFrame({"corrected_qd_score": rng.random(rows)}, index).reset_index()
    runs = runs.astype({"task": str, "algorithm": str}).assign(
        headline="corrected_qd_score", budget=1
    )
    race(f"A leaderboard of {rows:,} runs", partial(uqdbench.leaderboard, runs), rounds=2)


@pytest.mark.parametrize("samples", [512, 5120])
def test_memory_of_reevaluation(race, peak_megabytes, samples):
    task = "RedundantArm-GaussPhenotype-v0"
    solutions = np.array(uqdbench.best_known(ARM).corrected.solutions)
    info = race(
        f"{samples:,} re-evaluations of a full archive under joint noise",
        partial(uqdbench.score, task, solutions, reevaluations=samples),
        rounds=1,
    )
    full = f"uqdbench.best_known('{ARM}').corrected.solutions"
    info["megabytes"] = peak_megabytes(f"uqdbench.score('{task}', {full}, reevaluations={samples})")
