"""The paper's workload in other libraries, written as their own users would write it."""

import numpy as np

GENERATIONS, BATCH, JOINTS, SIGMA = 2000, 128, 8, 0.01


def plain_arm(solutions, xp=np):
    angles = 2 * np.pi * (xp.clip(solutions, 0, 1) - 0.5)
    headings = xp.cumsum(angles, axis=1)
    tips = xp.stack([xp.cos(headings).sum(axis=1), xp.sin(headings).sum(axis=1)], axis=1)
    return -angles.var(axis=1), 0.5 + tips / (2 * solutions.shape[1])


def pyribs_scheduler(joints=JOINTS, batch=BATCH, side=100):
    from ribs.archives import GridArchive
    from ribs.emitters import IsoLineEmitter
    from ribs.schedulers import Scheduler

    archive = GridArchive(solution_dim=joints, dims=(side, side), ranges=[(0, 1)] * 2, seed=0)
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
