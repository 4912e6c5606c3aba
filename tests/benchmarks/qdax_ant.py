"""Scores a batch on QDax's `ant_omni` for each line that it reads, and answers with a line.

It runs in an environment of its own, since QDax's Brax tasks need an older MuJoCo.
"""

import sys

import jax
from qdax.tasks.brax.v2.env_creators import create_default_brax_task_components

key = jax.random.key(0)
environment, network, score = create_default_brax_task_components(
    "ant_omni", key, episode_length=100, mlp_policy_hidden_layer_sizes=(8,), deterministic=False
)
keys = jax.random.split(key, int(sys.argv[1]))
policies = jax.vmap(network.init)(keys, jax.numpy.zeros((len(keys), environment.observation_size)))
outcomes = jax.jit(lambda batch: score(batch, key)[:2])
for _ in sys.stdin:
    print("scored", len(jax.block_until_ready(outcomes(policies))[0]), flush=True)
