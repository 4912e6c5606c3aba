import functools

import jax
import numpy as np
import pytest
from qdax.core.emitters.mutation_operators import isoline_variation
from qdax.core.emitters.standard_emitters import MixingEmitter
from qdax.core.map_elites import MAPElites
from qdax.core.mels import MELS
from qdax.utils.sampling import sampling
from ribs.archives import GridArchive
from ribs.emitters import GaussianEmitter
from ribs.schedulers import BanditScheduler, Scheduler
from scipy.spatial.distance import pdist

import uqdbench

TASK = "RedundantArm-GaussFitness-v0"
VARIATION = functools.partial(isoline_variation, iso_sigma=0.01, line_sigma=0.1, minval=0, maxval=1)
EMITTER = MixingEmitter(None, VARIATION, 1.0, 64)


def map_elites(scoring_function=None):
    return MAPElites(scoring_function, EMITTER, lambda _: {})


class Qdax(uqdbench.QdaxAlgorithm):
    def make_map_elites(self):
        return map_elites()


class Bandit(uqdbench.RibsAlgorithm):
    def make_scheduler(self):
        archive, start = self.grid_archive(), np.full(self.problem.genes, 0.5)
        pool = [
            GaussianEmitter(archive, x0=start, sigma=s, seed=self.seed()) for s in (0.02, 0.1, 0.3)
        ]
        return BanditScheduler(archive, pool, num_active=2)


@pytest.mark.parametrize("algorithm", [Qdax, Bandit])
def test_adapters_hold_to_the_interface_and_search(algorithm):
    task = uqdbench.make("RedundantArm-v0", grid=(10, 10))
    assert [str(each) for each in uqdbench.check(algorithm, task) if not each] == []
    result = uqdbench.run(algorithm, task, seed=0, budget=10_000, samples=2)
    assert result.history.corrected_qd_score.is_monotonic_increasing
    assert result.scores.corrected_coverage > 0.6
    assert result.scores.qd_score_loss == pytest.approx(0, abs=1e-6)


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


@pytest.mark.parametrize("make_key", [jax.random.key, jax.random.PRNGKey])
def test_noise_follows_from_the_key_under_jit(make_key):
    scoring, straight = jax.jit(uqdbench.qdax_scoring_function(TASK)), np.full((4000, 8), 0.5)
    first, again, other = (np.asarray(scoring(straight, make_key(seed))[0]) for seed in (0, 0, 1))
    assert (first == again).all()
    assert abs(np.corrcoef(first, other)[0, 1]) < 0.06
    assert first.std() == pytest.approx(0.1, rel=0.05)


def test_qdax_sampling_gets_independent_samples():
    scoring = uqdbench.qdax_scoring_function(TASK)
    means = sampling(np.full((4000, 8), 0.5), jax.random.key(0), scoring, num_samples=25)[0]
    assert float(means.std()) == pytest.approx(0.1 / 5, rel=0.05)


def test_a_scanned_qdax_run_scores_live(rng):
    task = uqdbench.make("RedundantArm-v0", grid=(10, 10))
    search, key = map_elites(uqdbench.qdax_scoring_function(task)), jax.random.key(0)
    first, centroids = (
        jax.numpy.asarray(each) for each in (rng.random((64, 8)), task.spec.grid.centres)
    )
    repertoire, state, _ = search.init(first, centroids, key)
    (repertoire, *_), _ = jax.lax.scan(search.scan_update, (repertoire, state, key), (), length=50)
    filled = float(np.isfinite(repertoire.fitnesses).mean())
    assert uqdbench.score(task, repertoire).corrected_coverage == pytest.approx(filled)
    assert filled > 0.6


@pytest.mark.parametrize("name", ["cma-me", "cma-mae"])
def test_pyribs_baselines_keep_one_elite_in_each_cell_of_a_cvt_task(name, rng):
    for cells in (40, rng.random((40, 2))):
        task = uqdbench.make("RedundantArm-v0", cells=cells)
        result = uqdbench.run(name, task, seed=100, budget=1024, generation=256)
        kept = task.spec.grid.index(result.elites.descriptors)
        assert len(set(kept)) == len(kept) > 20
        assert result.scores.corrected_coverage == len(kept) / 40


class LowSpread(uqdbench.QdaxAlgorithm):
    def make_map_elites(self):
        return MELS(None, EMITTER, lambda _: {}, num_samples=5)


def test_mels_gets_its_own_number_of_raw_samples(rng):
    task = uqdbench.make("RedundantArm-TwoVariance-v0", seed=0, grid=(10, 10))
    search, spreads = LowSpread(uqdbench.problem_of(task), rng), {}
    for _ in range(2):
        solutions, samples = search.ask()
        fitness, descriptors = task.evaluate(solutions, samples)
        search.tell(fitness, descriptors)
        assert samples == 5
        for solution, cloud in zip(solutions, descriptors, strict=True):
            spreads.setdefault(solution.tobytes(), []).append(pdist(cloud).mean())
    filled = np.isfinite(search.repertoire.spreads)
    assert filled.sum() == len(search.elites().fitness) > 20
    kept = (
        np.asarray(each)[filled]
        for each in (search.repertoire.genotypes, search.repertoire.spreads)
    )
    for genotype, spread in zip(*kept, strict=True):
        assert pytest.approx(spread, rel=1e-4) in spreads[genotype.tobytes()]


def test_mels_refuses_another_number_of_samples():
    with pytest.raises(uqdbench.InputError, match="samples is 3, but the MELS has num_samples=5"):
        uqdbench.run(LowSpread, TASK, seed=0, samples=3)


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
