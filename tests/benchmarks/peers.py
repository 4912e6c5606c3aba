"""The same work in other libraries, written as their own users would write it."""

from functools import partial

import gymnasium
import numpy as np

GENERATIONS, BATCH, JOINTS, SIGMA = 2000, 128, 8, 0.01


def plain_arm(solutions, xp=np):
    angles = 2 * np.pi * (xp.clip(solutions, 0, 1) - 0.5)
    headings = xp.cumsum(angles, axis=1)
    tips = xp.stack([xp.cos(headings).sum(axis=1), xp.sin(headings).sum(axis=1)], axis=1)
    return -angles.var(axis=1), 0.5 + tips / (2 * solutions.shape[1])


def pyribs_scheduler(joints=JOINTS, batch=BATCH, side=100, axes=2):
    from ribs.archives import GridArchive
    from ribs.emitters import IsoLineEmitter
    from ribs.schedulers import Scheduler

    archive = GridArchive(solution_dim=joints, dims=(side,) * axes, ranges=[(0, 1)] * axes, seed=0)
    emitter = IsoLineEmitter(
        archive,
        initial_solutions=np.random.default_rng(0).random((batch, joints)),
        iso_sigma=0.01,
        line_sigma=0.1,
        bounds=[(0, 1)] * joints,
        batch_size=batch,
        seed=0,
    )
    return Scheduler(archive, [emitter])


def pyribs_map_elites(samples, generations=GENERATIONS, batch=BATCH, **shape):
    scheduler, rng = pyribs_scheduler(batch=batch, **shape), np.random.default_rng(0)
    for _ in range(generations):
        fitness, tips = plain_arm(scheduler.ask())
        noisy = tips[:, None] + rng.normal(0, SIGMA, (batch, samples, 2))
        scheduler.tell(fitness, noisy.mean(axis=1))
    return scheduler.archive


def qdax_map_elites(scoring_function, samples, generations=GENERATIONS):
    """Compiles the run, and returns a function that makes it."""
    import jax
    from qdax.core.containers.mapelites_repertoire import compute_euclidean_centroids
    from qdax.core.emitters.mutation_operators import isoline_variation
    from qdax.core.emitters.standard_emitters import MixingEmitter
    from qdax.core.map_elites import MAPElites
    from qdax.utils.sampling import sampling

    if samples > 1:
        scoring_function = partial(sampling, scoring_fn=scoring_function, num_samples=samples)
    variation = partial(isoline_variation, iso_sigma=0.01, line_sigma=0.1, minval=0, maxval=1)
    search = MAPElites(scoring_function, MixingEmitter(None, variation, 1.0, BATCH), lambda _: {})
    key, centroids = jax.random.key(0), compute_euclidean_centroids((100, 100), 0, 1)
    repertoire, state, _ = search.init(jax.random.uniform(key, (BATCH, JOINTS)), centroids, key)
    scan = jax.jit(lambda carry: jax.lax.scan(search.scan_update, carry, (), generations))
    compiled = scan.lower((repertoire, state, key)).compile()
    return lambda: jax.block_until_ready(compiled((repertoire, state, key)))


def jax_arm(genotypes, key):
    import jax

    fitness, tips = plain_arm(genotypes, jax.numpy)
    return fitness, tips + SIGMA * jax.random.normal(key, tips.shape), {}


def kheperax_episodes(batch):
    import jax

    jax.tree_leaves = jax.tree.leaves  # Which Kheperax 0.2 expects.
    from kheperax.tasks.config import KheperaxConfig
    from kheperax.tasks.main import KheperaxTask

    config, key = KheperaxConfig.get_default(), jax.random.key(0)
    config.episode_length = 400
    env, network, scoring = KheperaxTask.create_default_task(config, key)
    observations = jax.numpy.zeros((batch, env.observation_size))
    controllers = jax.vmap(network.init)(jax.random.split(key, batch), observations)
    compiled = jax.jit(lambda each: scoring(each, key)[:2]).lower(controllers).compile()
    return lambda: jax.block_until_ready(compiled(controllers))


class PlainArmEnv(gymnasium.Env):
    action_space = gymnasium.spaces.Box(0, 1, (JOINTS,), np.float64)
    observation_space = gymnasium.spaces.Box(-9, 9, (2,), np.float64)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        return np.zeros(2), {}

    def step(self, action):
        fitness, tips = plain_arm(action[None])
        return tips[0] + self.np_random.normal(0, SIGMA, 2), fitness[0], False, False, {}
