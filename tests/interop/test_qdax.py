import functools

import jax
import numpy as np
import pytest
from qdax.core.emitters.mutation_operators import isoline_variation
from qdax.core.emitters.standard_emitters import MixingEmitter
from qdax.core.map_elites import MAPElites
from qdax.core.mels import MELS
from qdax.utils.sampling import sampling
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


def test_the_adapter_holds_to_the_interface_and_searches(holds_and_searches):
    holds_and_searches(Qdax)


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
