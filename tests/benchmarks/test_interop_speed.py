"""What it costs to check an archive, and to step a vector environment."""

from functools import partial

import gymnasium
import pytest

import uqdbench


@pytest.mark.parametrize("name", ["GaussFitness", "LargeGaussDescriptor"])
def test_checking_an_archive(race, name):
    task = uqdbench.make(f"RedundantArm-{name}-v0")
    elites = uqdbench.run("map-elites", task, seed=100, budget=256_000).elites
    work = partial(uqdbench.score, task, elites)
    race(f"Scoring an archive of `{name}`", work, unchecked=partial(work, check=False))


def test_a_vector_environments_step(race, rng):
    def stepper(mode):
        envs = gymnasium.make_vec("uqdbench/RedundantArm-GaussFitness-v0", 128, mode)
        envs.reset(seed=0)
        return partial(envs.step, rng.random((128, 8)))

    race("A step of 128 Gymnasium environments", stepper(None), sync=stepper("sync"))
