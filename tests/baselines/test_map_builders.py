import numpy as np
import pytest

import uqdbench


def after_one_round(name, descriptors, fitness, **settings):
    problem = uqdbench.problem_of(uqdbench.make("Hexapod-v0"))
    sizes = {"batch_size": len(fitness), "initial_solutions": 1}
    search = uqdbench.algorithms[name](problem, np.random.default_rng(0), **sizes, **settings)
    first = search.ask()[0]
    search.tell(fitness[:, None], descriptors[:, None])
    return search, first


def test_resetting_draws_a_twentieth_of_the_genes_from_21_values():
    search, first = after_one_round("map-elites-resetting", np.zeros((2000, 6)), -np.arange(2000.0))
    children = search.ask()[0]
    assert np.unique(20 * children).round(9).tolist() == list(range(21))
    assert (children != first[0]).mean() == pytest.approx(0.05 * 20 / 21, abs=0.003)


def test_tournaments_are_won_within_a_slice(rng):
    descriptors = rng.integers(5, size=(3000, 6)) / 4
    fitness = descriptors.min(axis=1) + rng.random(3000) / 10  # Sparing a leg is always slower.
    search, _ = after_one_round("tournament-elites", descriptors, fitness, lowest_share=0.999999)
    rows = search.winners(fitness, descriptors)
    assert (descriptors[rows] == 0).all(axis=0).any(axis=1).all()
    assert np.median(fitness[rows]) == pytest.approx(0.1 * 0.5 ** (1 / 32), abs=0.002)
