import numpy as np
import pytest
from ribs.archives import GridArchive
from ribs.emitters import GaussianEmitter
from ribs.schedulers import BanditScheduler, Scheduler

import uqdbench

TASK = "RedundantArm-GaussFitness-v0"


class Bandit(uqdbench.RibsAlgorithm):
    def make_scheduler(self):
        archive, start = self.grid_archive(), np.full(self.problem.genes, 0.5)
        pool = [
            GaussianEmitter(archive, x0=start, sigma=s, seed=self.seed()) for s in (0.02, 0.1, 0.3)
        ]
        return BanditScheduler(archive, pool, num_active=2)


def test_the_adapter_holds_to_the_interface_and_searches(holds_and_searches):
    holds_and_searches(Bandit)


def test_a_live_pyribs_archive_scores_as_its_arrays(rng):
    task = uqdbench.make(TASK, seed=0)
    archive = GridArchive(
        solution_dim=8, dims=(100, 100), ranges=[(0, 1)] * 2, qd_score_offset=-(np.pi**2)
    )
    scheduler = Scheduler(archive, [GaussianEmitter(archive, x0=[0.5] * 8, sigma=0.05, seed=0)])
    for _ in range(5):
        scheduler.tell(*task.evaluate(scheduler.ask()))
    scores = uqdbench.score(task, archive)
    assert scores.illusory_coverage == archive.stats.coverage
    assert scores.illusory_qd_score == pytest.approx(archive.stats.qd_score / np.pi**2)


@pytest.mark.parametrize("name", ["cma-me", "cma-mae"])
def test_pyribs_baselines_keep_one_elite_in_each_cell_of_a_cvt_task(name, rng):
    for cells in (40, rng.random((40, 2))):
        task = uqdbench.make("RedundantArm-v0", cells=cells)
        result = uqdbench.run(name, task, seed=100, budget=1024, generation=256)
        kept = task.spec.grid.index(result.elites.descriptors)
        assert len(set(kept)) == len(kept) > 20
        assert result.scores.corrected_coverage == len(kept) / 40


@pytest.mark.parametrize("cells", [{"grid": (20, 30)}, {"cells": 60}])
@pytest.mark.parametrize("illusory", [False, True])
def test_an_archive_converts_to_pyribs(cells, illusory, rng):
    task, solutions = uqdbench.make(TASK, seed=0, **cells), rng.uniform(0.3, 0.7, (500, 8))
    archives = uqdbench.correct(task, solutions, *task.evaluate(solutions))
    ours = archives.illusory if illusory else archives.corrected
    theirs = uqdbench.ribs_archive(archives, illusory=illusory)
    data = theirs.data()
    order = np.argsort(data["index"])
    assert (data["index"][order] == ours.cells).all()
    assert (data["solution"][order] == ours.solutions).all()
    assert (data["measures"][order] == ours.descriptors).all()
    scores = uqdbench.score(task, solutions=archives.illusory)
    qd_score = scores.illusory_qd_score if illusory else scores.corrected_qd_score
    assert theirs.stats.qd_score / np.pi**2 == pytest.approx(qd_score)


def test_an_elite_at_the_edge_of_its_cell_stays_there_in_pyribs():
    grid = uqdbench.Grid((10,))
    line = uqdbench.register(
        "Line-v0", lambda x: (x[:, 0], x), genes=1, grid=grid, fitness_bounds=(0, 1)
    )
    archives = uqdbench.correct(line.id, [[0.3 - 1e-9], [0.35]])
    assert sorted(uqdbench.ribs_archive(archives).data("index")) == [2, 3]
    assert uqdbench.ribs_archive(uqdbench.correct(line.id, [])).empty
    with pytest.raises(uqdbench.InputError, match="no illusory archive"):
        uqdbench.ribs_archive(archives, illusory=True)
