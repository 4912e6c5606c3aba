import numpy as np
import pytest
from scipy.spatial.distance import cdist, pdist

import uqdbench
from uqdbench import InputError, NoveltyArchive


def test_iso_line_dd_has_one_draw_along_the_line(rng):
    parents = np.full((100_000, 2), 0.5)
    steps = uqdbench.iso_line_dd(parents, parents + np.array([0.2, -0.4]), rng) - parents
    expected = 0.01**2 * np.eye(2) + 0.1**2 * np.outer([0.2, -0.4], [0.2, -0.4])
    assert np.cov(steps.T) == pytest.approx(expected, rel=0.03)


def test_gaussian_mutation_clips_or_wraps(rng):
    parents = np.zeros((20_000, 1))
    assert (uqdbench.gaussian_mutation(parents, rng, sigma=0.1) == 0).mean() == pytest.approx(
        0.5, abs=0.02
    )
    wrapped = uqdbench.gaussian_mutation(parents, rng, sigma=0.1, wrap=True)
    assert ((wrapped + 0.5) % 1).std() == pytest.approx(0.1, rel=0.03)
    assert not parents.any()


def test_cloud_measures(rng):
    clouds = rng.random((5, 9, 3))
    assert uqdbench.mean_pairwise_distance(clouds) == pytest.approx(
        [pdist(c).mean() for c in clouds]
    )
    samples = [[[0.9], [0.1], [0.6], [0.2]]]
    assert uqdbench.modal_descriptor(uqdbench.Grid((4,)), samples) == pytest.approx(0.15)


def test_novelty_worked_example():
    archive = NoveltyArchive(2, k=3)
    archive.add([(1, 1), (2, 1), (1, 3), (3, 2), (6, 1)])
    assert archive.novelty([(2, 2), (8, 3)]) == pytest.approx([1.138, 4.751], abs=5e-4)


@pytest.mark.parametrize("dimensions", [1, 2, 6, 40])
@pytest.mark.parametrize("options", [{}, {"manhattan": True}, {"capacity": 250}, {"capacity": 850}])
def test_novelty_agrees_with_brute_force_as_the_archive_grows(dimensions, options, rng):
    archive, seen = NoveltyArchive(dimensions, **options), np.empty((0, dimensions))
    for size in (0, 3, 700, 1, 200, 90, 2):
        added = rng.integers(30, size=(size, dimensions))  # With many ties.
        archive.add(added)
        seen = np.vstack([seen, added])[-options.get("capacity", 10**6) :]
        population = rng.integers(30, size=(9, dimensions))
        distances = cdist(
            population,
            np.vstack([population, seen]),
            "cityblock" if "manhattan" in options else "euclidean",
        )
        distances /= dimensions if "manhattan" in options else 1
        assert archive.novelty_within(population) == pytest.approx(
            np.sort(distances)[:, 1:16].mean(1)
        )
        assert len(archive) == len(seen)


def test_local_competition_counts_less_fit_neighbours():
    archive = NoveltyArchive(1, k=2, capacity=1)
    archive.add([[2]], fitness=[99])
    archive.add([[10]], fitness=[0])
    novelty, beaten = archive.local_competition([[0], [1], [3], [9]], [5, 7, 6, 1])
    assert novelty.tolist() == [2, 1.5, 2.5, 3.5]
    assert beaten.tolist() == [0, 2, 1, 1]


@pytest.mark.parametrize("dimensions", [1, 2, 8])
def test_gaussian_process_agrees_with_scikit_learn(dimensions, rng):
    from sklearn.gaussian_process import GaussianProcessRegressor
    from sklearn.gaussian_process.kernels import Matern

    points, prior = rng.random((300, dimensions)), rng.random((300, 2))
    tried, values = [*rng.integers(300, size=19), 5, 5], rng.random((21, 2))
    ours = uqdbench.GaussianProcess(points, prior, length=0.3, variance=2, noise=0.03)
    for point, value in zip(tried, values, strict=True):
        ours.observe(point, value)
    theirs = GaussianProcessRegressor(2 * Matern(0.3, nu=2.5), alpha=0.03, optimizer=None)
    mean, deviation = theirs.fit(points[tried], values - prior[tried]).predict(
        points, return_std=True
    )
    assert ours.mean == pytest.approx(prior + mean, abs=1e-9)
    assert ours.variance == pytest.approx(deviation[:, 0] ** 2, abs=1e-9)


@pytest.fixture
def model(rng):
    solutions = rng.random((4000, 3))
    x, y, z = solutions.T
    fitted = uqdbench.FourierModel(3, 3, rng)
    fitted.fit(solutions, np.c_[-((z - 0.7) ** 2), x * y, x - y], steps=600)
    return fitted


def test_the_model_learns_values_and_slopes(model):
    assert model.predict([[0.5, 0.4, 0.2]])[0] == pytest.approx([-0.25, 0.2, 0.1], abs=0.003)
    slopes = [[0, 0, 1], [0.4, 0.5, 0], [1, -1, 0]]
    assert model.slopes([[0.5, 0.4, 0.2]])[0] == pytest.approx(np.array(slopes), abs=0.08)


def test_a_row_of_the_model_counts_as_often_as_its_samples(rng):
    fitted = uqdbench.FourierModel(1, 1, rng)
    fitted.fit([[0.5], [0.5]], [[0], [4]], steps=0, samples=[3, 1])
    assert fitted.predict([[0.5]])[0, 0] == pytest.approx(1, abs=0.01)


def test_steering_reaches_the_box_and_climbs_within_it(model):
    goal = [[0.24, 0.2]]
    steered = uqdbench.steer(model, [[0.45, 0.5, 0.5]], goal, goal, climb=[0.1], to_corner=[False])
    assert steered[0] == pytest.approx([0.6, 0.4, 0.7], abs=0.02)


def test_unknown_algorithms_get_a_suggestion():
    with pytest.raises(InputError, match="Did you mean 'map-elites'"):
        uqdbench.algorithms["map-elite"]
    assert uqdbench.algorithms.get("nothing") is None
