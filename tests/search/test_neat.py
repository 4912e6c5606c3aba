import numpy as np
import pytest

import uqdbench
from uqdbench import InputError, NeatPopulation
from uqdbench.search import neat, neat_variation

MAZE, BIPED = (uqdbench.spec(n).environment.network for n in ("DeceptiveMaze-Hard-v0", "Biped-v0"))
HOW = NeatPopulation(2, MAZE).variation


@pytest.fixture
def genome(rng):
    population = NeatPopulation(2, MAZE)
    population.breed(1, rng)
    population.admit([1, 1], np.zeros((2, 2)))
    return population.weights[0], population.links[0]


def test_the_first_genome_has_one_hidden_node(rng):
    weights = 6 * (NeatPopulation(50, MAZE).breed(1, rng) - 0.5).reshape(50, 8, 19)
    linked = {tuple(place) for place in np.argwhere(weights.any(axis=0)).tolist()}
    assert linked == {(2, column) for column in range(11)} | {(0, 13), (1, 13)}
    assert 0.9 < abs(weights).max() <= 1


def test_compatibility():
    weights, links = np.zeros((2, 152)), np.zeros((2, 152), np.int8)
    links[0, :3], links[1, 1:5] = neat.ENABLED, neat_variation.DISABLED
    weights[0, :3], weights[1, 1:5] = (9, 1, 2), (0, 2.5, 9, 9)
    assert neat.compatibility(weights[0], links[0], weights[1], links[1]) == pytest.approx(
        3 + 3 * 0.75
    )


def test_a_node_splits_a_link_and_there_are_at_most_six(genome):
    weights, links = genome
    stream = np.array([1, 0])
    neat_variation.add_node(weights, links, HOW, stream)
    (split,) = np.flatnonzero(links == neat_variation.DISABLED)
    target, source = divmod(split, 19)
    assert (weights[3 * 19 + source], weights[target * 19 + 14]) == (1, weights[split])
    for _ in range(10):
        neat_variation.add_node(weights, links, HOW, stream)
    assert np.count_nonzero(links) == 13 + 2 * 5


@pytest.mark.parametrize("recurrent", [False, True])
def test_links_are_of_the_kind_asked_for(genome, recurrent):
    weights, links = genome
    before, stream = links.copy(), np.array([1, 0])
    for _ in range(50):
        neat_variation.add_link(weights, links, HOW, recurrent, stream)
    added = {divmod(gene, 19) for gene in np.flatnonzero(links != before).tolist()}
    loops = {(unit, column) for unit in range(3) for column in (11, 12)} | {(2, 13)}
    assert added == (loops if recurrent else {(u, column) for u in (0, 1) for column in range(11)})


def test_the_lowest_shared_score_leaves(rng):
    population = NeatPopulation(4, MAZE)
    population.breed(1, rng)
    population.admit([9, 6, 8, 4], np.arange(4)[:, None])
    population.species[:] = 0, 0, 0, 1  # Shared: 3, 2, 2.67 and 4.
    population.breed(1, rng)
    population.admit([1], [[7]])
    assert population.descriptors.ravel().tolist() == [0, 7, 2, 3]


def test_weights_stay_in_range_and_species_near_their_target(rng):
    population = NeatPopulation(250, MAZE)
    for _ in range(300):
        solutions = population.breed(32, rng)
        population.admit(rng.random(len(solutions)), np.zeros((len(solutions), 2)))
    assert 0 <= solutions.min() < solutions.max() <= 1
    assert 8 <= len(set(population.species)) <= 30


def test_the_biped_starts_with_its_legs_linked_and_its_traits_evolve(rng):
    population = NeatPopulation(50, BIPED)
    first = solutions = population.breed(1, rng)
    linked = np.argwhere((first[:, :168] != 0.5).any(axis=0).reshape(12, 14)).tolist()
    assert linked == [[unit, 2 + unit % 3 + leg] for unit in range(6) for leg in (0, 3)]
    assert abs(0.1 + 4.9 * first[:, 168:180] - 0.5).max() == pytest.approx(0.2, abs=0.02)
    for _ in range(100):  # Selecting for the first output's bias drives it to its bound.
        population.admit(solutions[:, 180] ** 8, np.zeros((len(solutions), 2)))
        solutions = population.breed(32, rng)
    assert solutions[:, 180].mean() > first[:, 180].max() + 0.1
    assert 0 <= solutions.min() < solutions.max() <= 1


@pytest.mark.parametrize(("network", "cause"), [(None, "genes are none"), (152, "problem.network")])
def test_other_tasks_are_refused(network, cause):
    with pytest.raises(InputError, match=cause):
        NeatPopulation(250, network)


def test_squared_novelty():
    archive = uqdbench.NoveltyArchive(2, 2, squared=True)
    archive.add([[3, 4], [1, 0], [9, 9]])
    assert archive.novelty([[0, 0]]).tolist() == [13]
