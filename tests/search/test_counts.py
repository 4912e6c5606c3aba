"""Statistics of flat samples, with a count for each solution."""

import numpy as np
import pytest
from scipy.spatial.distance import pdist

import uqdbench
from uqdbench import DeepArchive, Entries, Grid, InputError

COUNTS = np.array([3, 1, 7, 3, 2, 1])


def clouds(flat):
    return np.split(flat, np.cumsum(COUNTS)[:-1])


def variance(cloud):
    return cloud.var(axis=0, ddof=min(len(cloud) - 1, 1))


@pytest.mark.parametrize(
    ("statistic", "of_one"),
    [
        (uqdbench.sample_mean, lambda cloud: cloud.mean(axis=0)),
        (uqdbench.sample_variance, variance),
        (uqdbench.spread, lambda cloud: np.sqrt(variance(cloud)).mean()),
        (uqdbench.mean_pairwise_distance, lambda c: pdist(c).mean() if len(c) > 1 else 0),
    ],
)
def test_a_statistic_is_that_of_each_solutions_own_samples(statistic, of_one, rng):
    flat = rng.random((COUNTS.sum(), 2))
    assert statistic(flat, COUNTS) == pytest.approx(np.array([of_one(c) for c in clouds(flat)]))
    assert len(statistic(flat[:0], [])) == 0
    assert (statistic(flat[:16].reshape(4, 4, 2), 4) == statistic(flat[:16], [4] * 4)).all()


def test_flat_fitness_and_the_modal_descriptor():
    assert uqdbench.sample_mean([1, 2, 6, 4], [3, 1]).tolist() == [3, 4]
    modes = uqdbench.modal_descriptor(Grid((2,)), [[0.9], [0.1], [0.3], [0.7]], [3, 1])
    assert modes.ravel() == pytest.approx([0.2, 0.7])


def test_entries_keep_each_count_with_its_row(rng):
    fitness, descriptors = rng.random(COUNTS.sum()), rng.random((COUNTS.sum(), 2))
    found = Entries.of(np.eye(6), fitness, descriptors, COUNTS)
    assert found.spread == pytest.approx([np.sqrt(variance(c)).mean() for c in clouds(descriptors)])
    found = found.updated(fitness + 2, descriptors, COUNTS)
    assert (found.samples == 2 * COUNTS).all()
    assert found.fitness == pytest.approx([cloud.mean() + 1 for cloud in clouds(fitness)])


def test_an_archive_is_updated_by_counts():
    archive = DeepArchive(Grid((1,)), 1, depth=2)
    archive.add(Entries.of([[0], [1]], [8, 4], [[0], [0]], [1, 1]))
    archive.update(archive.places(), [0, 0, 0, 6], np.zeros((4, 1)), [3, 1])
    held = archive[archive.places()]
    assert (held.fitness.tolist(), held.samples.tolist()) == ([5, 2], [2, 4])


@pytest.mark.parametrize(
    ("counts", "cause"),
    [([1, 1], "add up to 2"), ([3, 0], "at least 1"), ([1.5, 1.5], "whole"), (3, "shape")],
)
def test_counts_that_do_not_fit_are_refused(counts, cause):
    with pytest.raises(InputError, match=cause):
        uqdbench.sample_mean([1, 2, 3], counts)
    with pytest.raises(InputError, match=cause):
        Entries.of([[0], [1]], [1, 2, 3], np.zeros((3, 1)), counts)


def test_entries_need_one_count_for_each_solution():
    with pytest.raises(InputError, match="2 solutions, but 3 counts"):
        Entries.of([[0], [1]], [1, 2, 3], np.zeros((3, 1)), [1, 1, 1])
