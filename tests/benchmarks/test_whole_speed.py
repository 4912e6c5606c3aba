"""What has no peer: each task, each baseline, commands, and memory."""

from functools import partial

import numpy as np
import pandas as pd
import pytest

import uqdbench

ARM = "RedundantArm-SmallGaussDescriptor-v0"


@pytest.fixture
def peak_megabytes(python):
    def measure(code):
        report = "print([l for l in open('/proc/self/status') if 'VmHWM' in l][0].split()[1])"
        return int(python("-c", f"import numpy, uqdbench; {code}; {report}").stdout) // 1024

    return measure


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
        rounds=2,
        one_worker=partial(work, jobs=1),
    )


@pytest.mark.parametrize(
    "arguments",
    ["list", f"describe {ARM}", "check map-elites", "run uqd-2023", "verify uqd --seeds 0"],
)
def test_commands(race, cli, arguments):
    race(f"`uqdbench {arguments}`", lambda: cli(*arguments.split()).check_returncode(), rounds=1)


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


@pytest.mark.parametrize("task_id", uqdbench.registry)
def test_tasks(race, rng, task_id):
    task = uqdbench.make(task_id)
    solutions = rng.random((128, task.solution_space.shape[0]))
    race(f"`{task_id}`, 128 solutions × 30 samples", partial(task.evaluate, solutions, 30))


@pytest.mark.parametrize("name", uqdbench.algorithms)
def test_baselines(race, peak_megabytes, name):
    task = getattr(uqdbench.algorithms[name], "check_task", ARM)
    # Novelty search is made for budgets like the mazes'.
    budget = 250_000 if name.startswith(("neat", "novelty")) else 7_680_000
    options = {"seed": 0, "budget": budget, "checkpoints": 1}
    info = race(
        f"`{name}`, {budget:,} evaluations", partial(uqdbench.run, name, task, **options), rounds=1
    )
    info["megabytes"] = peak_megabytes(f"uqdbench.run('{name}', '{task}', **{options})")
