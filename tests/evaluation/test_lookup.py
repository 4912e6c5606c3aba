import numpy as np
import pytest

import uqdbench
from uqdbench import CVT, Grid, correct, make, score
from uqdbench.evaluation.scores import lookup_by_cell


def mirror(grid):
    """A task whose genes are its quality and its descriptor, which may leave the bounds."""
    low, high = np.transpose(grid.bounds)
    return uqdbench.register(
        "Mirror-v0",
        lambda x: (x[:, 0], low + (high - low) * (2 * x[:, 1:] - 0.5)),
        genes=1 + grid.dimensions,
        grid=grid,
        fitness_bounds=(0, 1),
    ).id


def test_the_case_worked_by_hand():
    arrays = [[0.8, 0.35], [0.5, 0.55]], [0, 0], [[0.1], [0.8]]  # Truly at 0.2 and 0.6.
    task = mirror(Grid((4,)))
    assert lookup_by_cell(correct(task, *arrays, check=False)) == pytest.approx(
        [0.8, 0.8 / 1.4, 0.5, 0.5 / 2]
    )
    assert score(task, *arrays, check=False).lookup_score == pytest.approx(2.12143, abs=5e-6)


def by_the_definition(archives):
    grid, elites, truth = archives.task.spec.grid, archives.illusory, archives.truth
    centres = grid.centres
    if isinstance(grid, Grid):
        unit = np.diff(grid.bounds)[:, 0] / grid.shape
    else:
        unit = np.median(np.sort(np.linalg.norm(centres[:, None] - centres, axis=2))[:, 1])
    for cell, centre in enumerate(centres):
        apart = (((elites.descriptors - centre) / unit) ** 2).sum(axis=1)
        row = np.argmax(elites.cells == cell) if cell in elites.cells else apart.argmin()
        landing = truth.descriptors[row]
        home = centres[grid.index([landing])[0]]
        miss = np.linalg.norm((landing - centre) / unit) - np.linalg.norm((landing - home) / unit)
        yield truth.fitness[row] / (1 + miss)


@pytest.mark.parametrize(
    "grid",
    [
        Grid((1,)),
        Grid((50,), [(-3, 9)]),
        Grid((37, 21), [(0, 1), (-50, 20)]),
        Grid((5, 1, 4, 3, 7)),
        Grid((2,) * 11),
        CVT(150, [(0, 1), (-2, 2)]),
        CVT(40, [(0, 1)] * 12),
    ],
    ids=lambda grid: f"{type(grid).__name__}-{grid.size}",
)
def test_each_cell_delivers_what_the_definition_says(grid, rng):
    task, (low, high) = mirror(grid), np.transpose(grid.bounds)
    for count, reach in ((1, 1), (7, 1.3), (60, 0.4), (900, 1.1)):
        believed = (low + high + reach * (high - low) * rng.uniform(-1, 1, (count, len(low)))) / 2
        archives = correct(
            task, rng.random((count, 1 + len(low))), rng.random(count), believed, check=False
        )
        assert lookup_by_cell(archives) == pytest.approx(list(by_the_definition(archives)))


def test_of_equally_near_elites_the_one_in_the_lowest_cell_answers(rng):
    grid = Grid((32, 32))
    task = mirror(grid)
    for count in (5, 60, 400):
        believed = grid.centres[rng.choice(grid.size, count)]
        archives = correct(task, rng.random((count, 3)), rng.random(count), believed, check=False)
        assert lookup_by_cell(archives) == pytest.approx(list(by_the_definition(archives)))


@pytest.mark.parametrize(
    "grid",
    [
        Grid((1, 90)),
        Grid((90, 1)),
        Grid((64, 64)),
        Grid((71, 45), [(-0.7, 0.7), (3, 1e6)]),
        Grid((40, 40), [(1e15, 1e15 + 9), (0, 1e-9)]),  # Rounding moves its centres.
    ],
    ids=repr,
)
def test_a_plane_is_searched_with_the_same_bits_as_by_a_tree(grid, rng, monkeypatch):
    task, (low, high) = mirror(grid), np.transpose(grid.bounds)
    for count in (1, 3, 40, 700, 9000):
        anywhere = rng.random((count, 2))
        for places in (
            anywhere,
            anywhere**6,
            np.rint(anywhere * 128) / 128,  # On edges and centres, so that many tie.
            rng.normal(0.3, 0.05, (count, 2)),
            rng.standard_cauchy((count, 2)) ** 9,
        ):
            believed = low + (high - low) * places
            archives = correct(
                task, rng.random((count, 3)), rng.random(count), believed, check=False
            )
            with monkeypatch.context() as patch:
                patch.setattr("uqdbench.evaluation.lookup.MAX_SIDE", 0)
                by_tree = lookup_by_cell(archives)
            assert np.array_equal(lookup_by_cell(archives), by_tree)


def test_it_needs_beliefs_and_is_zero_for_an_empty_archive():
    scores = score("RedundantArm-v0", [], [], [])
    assert (scores.lookup_score, scores.lookup_gap) == (0, 1)
    scores = score("RedundantArm-v0", np.full((1, 8), 0.5))
    assert scores.lookup_score is scores.lookup_gap is None


def test_on_a_flat_task_an_elite_is_worth_its_steadiness():
    task = make("RedundantArm-TwoVariance-v0", grid=(1, 1))
    scores = score(task, np.full((1, 8), 0.5), [0], [[0.5, 0.5]], check=False)
    assert scores.lookup_score == pytest.approx(1 - 0.01**2 / 0.1**2)


def test_a_landing_far_outside_the_bounds_still_misses_the_other_cells():
    task = make("RedundantArm-SmallGaussDescriptor-v0", grid=(3, 1), mean=1e200, axes=(0,))
    archives = correct(task, np.full((1, 8), 0.5), [0], [[1e200, 0.5]], check=False)
    assert lookup_by_cell(archives) == pytest.approx([1 / 3, 1 / 2, 1])


def test_past_the_limit_on_cells_only_the_look_up_is_left_out():
    task = make("RedundantArm-v0", grid=(10_000, 10_000))
    scores = score(task, np.full((1, 8), 0.5), [0], [[1, 0.5]])
    assert (scores.lookup_score, scores.corrected_qd_score) == (None, 1)
