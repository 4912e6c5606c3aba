import pickle
from dataclasses import dataclass, replace

import numpy as np
import pytest

import uqdbench
from uqdbench import InputError, Task, make, score
from uqdbench.suites.arm import ARM_TASKS
from uqdbench.tasks.arm import optimum
from uqdbench.tasks.arm.best_known import archive_name
from uqdbench.tasks.best_known import BestKnown


@pytest.mark.parametrize("task_id", ["RedundantArm-v0", *ARM_TASKS])
def test_best_known_archives_fill_every_reachable_cell(task_id):
    solutions = uqdbench.best_known(task_id).corrected.solutions
    scores = score(task_id, solutions)
    reachable = {"BimodalDescriptor": 6461, "GaussPhenotype": 7352}.get(task_id[13:-3], 8024)
    assert round(scores.corrected_coverage * 10_000) == reachable
    assert (scores.optimality_gap, scores.global_reliability) == (0, 1)
    assert score(task_id, solutions[::2]).global_reliability == pytest.approx(0.5, abs=1e-3)


def test_best_known_beats_a_search_of_39_million_evaluations():
    best = uqdbench.best_known("RedundantArm-v0").corrected
    assert score("RedundantArm-v0", best.solutions).corrected_qd_score > 7957.4
    steady = uqdbench.best_known("RedundantArm-GaussPhenotype-v0").corrected
    assert (steady.variance < 1e-20).sum() == 4572


def test_the_gap_follows_the_headline_score():
    task_id = "RedundantArm-TwoVariance-v0"
    scores = uqdbench.run("map-elites", task_id, seed=0, budget=5000).scores
    assert scores.optimality_gap == pytest.approx(1 - scores.reproducibility_score / (0.99 * 8024))


def test_another_arm_has_no_gap():
    variant = make("RedundantArm-v0", joints=9)
    assert score(variant, np.zeros((1, 9))).optimality_gap is None
    with pytest.raises(InputError, match="no best-known"):
        uqdbench.best_known(variant)


@pytest.mark.parametrize(
    ("name", "maker"),
    [("TwoVariance", optimum.steady_sign), ("GaussPhenotype", optimum.short_tail)],
)
def test_the_proved_archives_are_what_their_makers_give(name, maker):
    assert score(f"RedundantArm-{name}-v0", maker()).optimality_gap == pytest.approx(0, abs=1e-9)


def test_random_restarts_find_but_do_not_beat_the_best_known(rng):
    task = make("RedundantArm-v0")
    best, grid = uqdbench.best_known(task).corrected, task.spec.grid
    for row in rng.choice(len(best), 8):
        centre = grid.centres[best.cells[row]]
        fitness, tips = task.evaluate(
            [optimum.smoothest_in_cell(centre, x) for x in rng.uniform(0.3, 0.7, (20, 8))]
        )
        assert fitness[grid.index(tips) == best.cells[row]].max() == pytest.approx(
            best.fitness[row], abs=1e-6
        )


def gaussian(location, **parameters):
    return location, "gaussian", {"sigma": 0.1, **parameters}


TWO = "descriptor", "two_variance", {"sigma1": 0.01, "sigma2": 0.1}
SLOPE = "descriptor", "continuous_variance", {"eta": 0.01}
BY_GENE = "descriptor", "dependent_gaussian", {"sigma": lambda x: x[:, 0]}


@pytest.mark.parametrize(
    ("name", "settings", "archive"),
    [
        ("GaussFitness", {"budget": 5}, "even-angles"),
        ("GaussFitness", {"sigma": 3, "mean": -0.123}, "even-angles"),
        ("GaussFitness", {"fitness": "gene_std"}, "even-angles"),
        ("GaussFitness", {"uncertainty": [TWO, BY_GENE]}, "even-angles"),
        ("GaussFitness", {"uncertainty": [gaussian("phenotype")]}, None),
        ("GaussFitness", {"grid": (50, 50)}, None),
        ("SmallGaussDescriptor", {"sigma": 0.3}, "even-angles"),
        ("SmallGaussDescriptor", {"mean": 0.005}, None),
        ("BimodalDescriptor", {"alpha": 0.9}, "even-angles"),
        ("BimodalDescriptor", {"alpha": 0.875}, None),
        ("TwoVariance", {"sigma2": 0.2}, "steady-sign"),
        ("TwoVariance", {"sigma1": 0.2}, None),
        ("TwoVariance", {"fitness": "angle_variance"}, "even-angles"),
        ("TwoVariance", {"uncertainty": [SLOPE]}, "even-angles"),
        ("TwoVariance", {"uncertainty": [TWO, gaussian("descriptor")]}, "steady-sign"),
        ("TwoVariance", {"uncertainty": [TWO, SLOPE]}, None),
        ("TwoVariance", {"uncertainty": [BY_GENE]}, None),
        ("GaussPhenotype", {"budget": 5}, "short-tail"),
        ("GaussPhenotype", {"sigma": 0.1}, None),
        ("GaussPhenotype", {"fitness": "angle_variance"}, None),
    ],
)
def test_a_variant_keeps_an_archive_only_where_it_is_still_the_best(name, settings, archive):
    task = make(f"RedundantArm-{name}-v0", **settings)
    assert archive_name(task.spec) == archive
    assert (score(task, np.full((1, 8), 0.5)).optimality_gap is None) == (archive is None)


def test_where_nothing_is_worth_anything_there_is_no_gap():
    scores = score(
        make("RedundantArm-GaussFitness-v0", mean=-20), [[0.5] * 8], [0], [[1, 0.5]], check=False
    )
    assert scores.optimality_gap is scores.lookup_gap is scores.global_reliability is None


@dataclass(frozen=True)
class StraightArm(BestKnown):
    def __call__(self, spec):
        return np.full((1, spec.environment.genes), 0.5)


def test_specs_that_share_an_id_do_not_share_an_archive():
    stock = uqdbench.spec("RedundantArm-v0")
    assert len(uqdbench.best_known(Task(stock)).corrected) == 8024
    assert len(uqdbench.best_known(Task(replace(stock, best_known=StraightArm()))).corrected) == 1
    assert pickle.loads(pickle.dumps(stock)) == stock
    assert " at 0x" not in repr(stock)


@pytest.mark.parametrize("task_id", ARM_TASKS)
def test_float32_copies_score_no_gap(task_id):
    best = uqdbench.best_known(task_id).corrected
    assert score(task_id, best).lookup_gap == 0
    scores = score(task_id, *map(np.float32, (best.solutions, best.fitness, best.descriptors)))
    assert (scores.optimality_gap, scores.lookup_gap) == pytest.approx((0, 0), abs=1e-7)
