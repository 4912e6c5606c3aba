"""What every registered task must do."""

import copy
import dataclasses
import pickle

import numpy as np
import pytest

import uqdbench
from uqdbench import InputError


@pytest.fixture(params=list(uqdbench.registry))
def task(request):
    return uqdbench.make(request.param, seed=0)


@pytest.fixture
def solutions(task, rng):
    """Two have high genes, since some noise is there only at a high fitness."""
    low, high = np.array([[0, 0, 0, 0.81, 0.9], [1, 1, 1, 0.83, 1]])[:, :, None]
    return rng.uniform(low, high, (5, task.solution_space.shape[0]))


def same(left, right):
    return all(np.array_equal(a, b) for a, b in zip(left, right, strict=True))


@pytest.mark.parametrize("count", [0, 1, 5])
def test_shapes(task, solutions, count):
    batch, axes = solutions[:count], task.spec.grid.dimensions
    assert [each.shape for each in task.evaluate(batch)] == [(count,), (count, axes)]
    assert [each.shape for each in task.evaluate(batch, 1)] == [(count, 1), (count, 1, axes)]
    assert [each.shape for each in task.evaluate(batch, 3)] == [(count, 3), (count, 3, axes)]
    assert [each.shape for each in task.expected(batch)] == [(count,), (count, axes), (count,)]


def test_equal_counts_give_the_samples_of_one_count_laid_flat(task, solutions):
    fitness, descriptors = task.evaluate(solutions, 3, rng=np.random.default_rng(1))
    flat = task.evaluate(solutions, [3] * 5, rng=np.random.default_rng(1))
    assert same(flat, (fitness.ravel(), descriptors.reshape(15, -1)))


def test_each_count_is_sampled_with_its_own_solutions_noise():
    task, counts = uqdbench.make("RedundantArm-TwoVariance-v0", seed=0), [70_000, 1, 90_000]
    steady, shaky = [0.6] * 8, [0.4] + [0.6] * 7
    descriptors = task.evaluate([steady, steady, shaky], counts)[1]
    assert descriptors[:70_001].std(axis=0) == pytest.approx(0.01, rel=0.02)
    assert descriptors[70_001:].std(axis=0) == pytest.approx(0.1, rel=0.02)


def test_any_array_like_is_clipped_and_left_alone(task, solutions):
    wide = (3 * solutions - 1).astype(np.float32).astype(float)
    reference = copy.deepcopy(task).evaluate(wide.clip(0, 1))
    frozen = wide.copy()
    frozen.flags.writeable = False
    for form in (wide, wide.tolist(), np.asfortranarray(wide), wide.astype(np.float32), frozen):
        assert same(copy.deepcopy(task).evaluate(form), reference)
    assert (wide == frozen).all()


def test_solutions_in_the_box_are_left_alone(task, solutions):
    before = solutions.copy()
    for array in (
        *task.evaluate(solutions),
        *task.evaluate(solutions, 2),
        *task.expected(solutions),
    ):
        array[:] = -7
    assert (solutions == before).all()


def test_a_deep_copy_continues_the_stream_and_a_pickled_one_does_not(task, solutions):
    task.evaluate(solutions)
    deep, pickled = copy.deepcopy(task), pickle.loads(pickle.dumps(task))
    following = task.evaluate(solutions)
    assert same(deep.evaluate(solutions), following)
    assert same(pickled.evaluate(solutions), following) == (not task.spec.uncertainty)


def test_noise_is_there_just_if_declared(task, solutions):
    assert same(task.evaluate(solutions), task.evaluate(solutions)) == (not task.spec.uncertainty)


def test_only_evaluating_moves_the_tasks_stream(task, solutions, rng):
    twin = uqdbench.make(task.spec.id, seed=np.int64(0))
    task.evaluate(solutions, rng=rng)
    task.expected(solutions, reevaluations=4)
    for bad in ({"samples": 0}, {"samples": 10**12}, {"rng": 3}):
        with pytest.raises(InputError):
            task.evaluate(solutions, **bad)
    assert same(task.evaluate(solutions), twin.evaluate(solutions))


def test_closed_form_matches_large_samples(task, rng):
    if not task.exact:
        pytest.skip("It has no closed form.")
    count = 200_000 if task.spec.uncertainty else 2
    solutions = rng.random((4, task.solution_space.shape[0])) ** [[1], [1], [0.35], [0.1]]
    exact, drawn = task.expected(solutions), task.evaluate(solutions, count)
    for mean, samples in zip(exact[:2], drawn, strict=True):
        assert (abs(samples.mean(1) - mean) <= 4.5 * samples.std(1) / count**0.5 + 1e-10).all()
    # Without a fourth moment, a sample's variance settles too slowly to test.
    if all(each.parameters.get("df", 5) > 4 for each in task.spec.uncertainty):
        variance = drawn[1].var(axis=1).sum(axis=1)
        assert variance == pytest.approx(exact.variance, rel=0.02, abs=1e-12)


def test_the_spec_is_frozen(task):
    with pytest.raises(dataclasses.FrozenInstanceError):
        task.spec.budget = 1
    for each in task.spec.uncertainty:
        with pytest.raises(TypeError):
            each.parameters["sigma"] = 1
    assert hash(task.spec) == hash(copy.deepcopy(task.spec))


@pytest.mark.parametrize(
    ("solutions", "cause"),
    [
        (np.zeros(8), r"solutions must have shape \(n, 8\), but has shape \(8,\)"),
        (np.zeros((2, 7)), r"\(2, 7\)"),
        ([[0] * 8, [0] * 7], "rectangular"),
        ([["0.5"] * 8], "real numbers"),
        (np.zeros((1, 8), complex), "real numbers"),
        ([[0] * 8, [np.nan] * 8, [np.nan] * 8], "row 1 holds nan"),
        ([[0] * 7 + [np.inf]], "row 0 holds inf"),
        (np.broadcast_to(0.5, (10**10, 8)), "memory"),
    ],
)
def test_bad_solutions_name_their_cause(solutions, cause):
    with pytest.raises(InputError, match=cause):
        uqdbench.make("RedundantArm-v0").evaluate(solutions)


def test_mean_and_median_differ_on_a_bimodal_task():
    task, straight = uqdbench.make("RedundantArm-BimodalDescriptor-v0"), np.full((1, 8), 0.5)
    by = {r: task.expected(straight, reevaluations=20_000, reduce=r) for r in ("mean", "median")}
    assert by["mean"].descriptors[0] == pytest.approx([1.15, 0.65], abs=0.01)
    assert by["median"].descriptors[0] == pytest.approx([1, 0.5], abs=0.01)
