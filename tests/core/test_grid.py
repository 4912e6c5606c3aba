import copy
import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from uqdbench import CVT, Grid, InputError, spec


@pytest.mark.parametrize(
    ("x", "cell"),
    [(0, 0), (0.29, 29), (0.57, 57), (1, 99), (-0.2, 0), (1e8, 99), (-1e308, 0), (1e308, 99)],
)
def test_edges_belong_to_the_upper_cell_and_borders_absorb(x, cell):
    assert Grid((100,)).index([[x]]) == [cell]


@given(st.integers(1, 1000), st.floats(-50, 50), st.floats(0.01, 100))
def test_agrees_with_a_search_of_the_edges(cells, low, span):
    high = low + span
    edges = low + (high - low) * np.arange(cells + 1) / cells
    x = np.concatenate([edges, np.nextafter(edges, -np.inf), np.nextafter(edges, np.inf)])
    expected = np.clip(np.searchsorted(edges, x, side="right") - 1, 0, cells - 1)
    assert (Grid((cells,), [(low, high)]).index(x[:, None]) == expected).all()


def test_last_axis_runs_fastest_and_centres_lie_in_their_cells():
    grid = Grid((2, 3, 4), [(0, 2), (-3, 0), (0, 8)])
    assert grid.index([[1.5, -0.5, 3]]) == [1 * 12 + 2 * 4 + 1]
    assert (grid.index(grid.centres) == np.arange(24)).all()


def test_border_boxes_are_open():
    low, high = Grid((4,)).boxes(np.arange(4))
    assert low.ravel().tolist() == [-np.inf, 0.25, 0.5, 0.75]
    assert high.ravel().tolist() == [0.25, 0.5, 0.75, np.inf]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([(0, 3)], "at least 1"),
        ([5], "each axis"),
        ([(2,), [(1, 1)]], "low below high"),
        ([(2, 2), [(0, 1)]], "bounds for 1"),
        ([(10,) * 1000], "CVT"),
    ],
)
def test_bad_grids_are_refused(arguments, cause):
    with pytest.raises(InputError, match=cause):
        Grid(*arguments)


@pytest.mark.parametrize(
    ("cells", "dimensions"), [(1, 2), (300, 2), (200, 6), (40, 11), (20, 1000)]
)
def test_cvt_finds_the_nearest_centroid(cells, dimensions, rng):
    cvt = CVT(cells, [(5, 9)] * dimensions)
    points = rng.uniform(4, 10, (500, dimensions))
    assert (cvt.index(points) == cdist(points, cvt.centres).argmin(axis=1)).all()


def test_cvt_cells_are_about_equal(rng):
    counts = np.bincount(CVT(100, [(0, 1)] * 2).index(rng.random((200_000, 2))))
    assert counts.std() / counts.mean() < 0.2  # Random centroids give about 0.55.


def test_cvt_is_the_same_in_another_process(python):
    code = "import uqdbench; print(uqdbench.CVT(50, [(0, 1)] * 2).centres.sum())"
    assert float(python("-c", code).stdout) == CVT(50, [(0, 1)] * 2).centres.sum()


@pytest.mark.parametrize("dimensions", [1, 2, 12])
def test_cvt_keeps_a_users_centroids_in_their_order(dimensions, rng):
    centroids, points = rng.random((30, dimensions)), rng.random((200, dimensions))
    cvt = CVT(mine := centroids.copy(), [(0, 1)] * dimensions)
    mine[:] = 0
    assert cvt.size == 30
    assert (cvt.centres == centroids).all()
    assert (cvt.index(points) == cdist(points, centroids).argmin(axis=1)).all()


def test_cvts_are_equal_if_their_centroids_are(rng):
    centroids, box = rng.random((5, 2)), [(0, 1)] * 2
    cvt = CVT(centroids, box)
    same = {cvt, CVT(centroids.tolist(), box), pickle.loads(pickle.dumps(cvt)), copy.deepcopy(cvt)}
    assert len(same) == 1
    assert cvt not in (CVT(5, box), CVT(np.nextafter(centroids, 1), box))


def test_a_variants_id_rebuilds_its_centroids(rng):
    task, centroids = "RedundantArm-GaussFitness-v0", rng.random((5, 2), np.float32)
    variant = spec(task, cells=centroids)
    assert variant == spec(task, grid=CVT(centroids, variant.grid.bounds)) == spec(variant.id)
    assert (spec(variant.id).grid.centres == centroids).all()
    wider = spec(task, grid=CVT(centroids, [(-2, 2)] * 2))
    assert spec(wider.id) == wider
    assert len({variant.id, wider.id, spec(task, cells=centroids[::-1]).id}) == 3


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        ([], "at least 1"),
        (2.5, "whole number"),
        ([0.1, 0.2], r"shape \(n, 2\)"),
        ([[0.1, 0.2], [0.3]], "rectangular"),
        ([[0.1, np.nan]], "finite"),
        ([[0.1, 0.2], [0.5, 12]], r"Centroid 1, \[0.5, 12.0\], is outside"),
        ([[0.0, 0.2], [0.3, 0.3], [-0.0, 0.2]], "2 times"),
    ],
)
def test_bad_centroids_are_refused(cells, cause):
    with pytest.raises(InputError, match=cause):
        CVT(cells, [(0, 1)] * 2)
