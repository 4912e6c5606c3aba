import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from uqdbench import DeepArchive, Entries, Grid, GridArchive, InputError

LINE = Grid((4,), [(0, 4)])


def entries(*rows):
    """From (name, fitness, place) rows. The name is the one gene."""
    table = np.array(rows, float).reshape(-1, 3)
    return Entries.of(table[:, :1], table[:, 1:2], table[:, 2:, None])


def names(archive, cell=None):
    return archive[archive.places(None if cell is None else [cell])].solutions.ravel().tolist()


def test_an_equal_newcomer_does_not_evict():
    archive = GridArchive(LINE, 1)
    archive.add([[0], [1], [2], [3]], [1, 3, 3, 2], [[0.5]] * 4)
    archive.add([[4]], [3], [[0.5]])
    assert archive.elites().solutions == [[1]]
    assert archive.origins() == [1]


def test_merit_wins_the_cell_but_fitness_is_reported():
    archive = GridArchive(LINE, 1)
    archive.add([[0], [1]], [9, 2], [[0.5]] * 2, merit=[0, 1])
    assert archive.elites().fitness == [2]


def test_a_refused_batch_changes_nothing():
    archive = GridArchive(LINE, 1)
    archive.add([], [], [])
    with pytest.raises(InputError, match="descriptors must be finite, but row 1"):
        archive.add([[0], [1]], [1, 2], [[0], [np.nan]])
    with pytest.raises(InputError, match="empty archive"):
        archive.sample(1, np.random.default_rng())
    assert len(archive) == 0


def test_agrees_with_pyribs(rng):
    from ribs.archives import GridArchive as Theirs

    ours = GridArchive(Grid((9, 7)), 3)
    theirs = Theirs(solution_dim=3, dims=(9, 7), ranges=[(0, 1)] * 2)
    for _ in range(5):
        batch = rng.random((40, 3)), rng.random(40), rng.uniform(-0.1, 1.1, (40, 2))
        ours.add(*batch)
        theirs.add(*batch)
    assert (
        ours.elites().solutions == theirs.data("solution")[theirs.data("index").argsort()]
    ).all()


def test_parents_are_uniform_over_cells(rng):
    flat, deep = GridArchive(LINE, 1), DeepArchive(LINE, 1, depth=3)
    batch = entries((0, 9, 0), (9, 1, 0), (1, 0, 1), (2, 5, 3))
    flat.add(batch.solutions, batch.fitness, batch.descriptors)
    deep.add(batch)
    for archive in (flat, deep):
        drawn = np.bincount(archive.sample(30_000, rng).ravel().astype(int))
        assert drawn / 30_000 == pytest.approx([1 / 3] * 3, abs=0.01)


offers = st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3)), max_size=40)


@given(offers, st.integers(1, 4), st.integers(1, 40))
def test_a_deep_archive_is_a_stable_sort_whatever_the_batches(offered, depth, batch):
    rows = [(name, fitness, cell) for name, (fitness, cell) in enumerate(offered)]
    archive = DeepArchive(LINE, 1, depth)
    for start in range(0, len(rows), batch):
        archive.add(entries(*rows[start : start + batch]))
    for cell in range(4):
        ranked = sorted((row for row in rows if row[2] == cell), key=lambda row: -row[1])
        assert names(archive, cell) == [row[0] for row in ranked[:depth]]


def test_running_estimates_equal_those_of_all_samples(rng):
    fitness, descriptors = rng.random((5, 9)), rng.random((5, 9, 2))
    found = Entries.of(np.zeros((5, 3)), fitness[:, :2], descriptors[:, :2])
    found = found.updated(fitness[:, 2:], descriptors[:, 2:])
    assert (found.samples == 9).all()
    assert found.fitness == pytest.approx(fitness.mean(axis=1))
    assert found.descriptors == pytest.approx(descriptors.mean(axis=1))
    assert found.spread == pytest.approx(descriptors.std(axis=1, ddof=1).mean(axis=1))


def test_an_update_moves_an_entry_with_its_count_and_frees_its_slot():
    archive = DeepArchive(LINE, 1, depth=2)
    archive.add(entries((0, 8, 0.5), (1, 4, 0.5), (2, 5, 2.5)))
    archive.update(archive.place_at([0], rank=0), [[4]], [[[4.5]]])
    assert (names(archive, 0), names(archive, 2)) == ([1], [0, 2])
    assert archive[archive.places()].samples.tolist() == [1, 2, 1]
    archive.add(entries((3, -9, 0.5)))
    assert names(archive, 0) == [1, 3]


@pytest.mark.parametrize(("in_place", "order"), [(False, [1, 0]), (True, [0, 1])])
def test_an_entry_taken_out_loses_its_seniority(in_place, order):
    archive = DeepArchive(LINE, 1, depth=2)
    archive.add(entries((0, 0, 0.5), (1, 0, 0.5)))
    archive.update(archive.places()[:1], [[0]], [[[0.5]]], in_place=in_place)
    assert names(archive) == order


def test_an_emptied_cell_gives_neither_parents_nor_elites(rng):
    archive = DeepArchive(LINE, 1, depth=1)
    archive.add(entries((7, 1, 0.5), (8, 9, 2.5)))
    archive.update(archive.places([0]), [[1]], [[[4.5]]])
    assert archive.elites().solutions == [[8]]
    assert (archive.sample(50, rng) == 8).all()


def test_random_eviction_fills_free_slots_first_and_then_spares_none(rng):
    survivors = np.zeros(4)
    for _ in range(600):
        archive = DeepArchive(LINE, 1, depth=3)
        archive.add(entries((0, 3, 0), (1, 2, 0), (2, 1, 0), (3, 0, 0)), evict_at_random=rng)
        survivors[np.array(names(archive), int)] += 1 / 600
    assert survivors == pytest.approx([2 / 3, 2 / 3, 2 / 3, 1], abs=0.06)


@pytest.mark.parametrize(
    ("fitness", "odds"), [((-1, -3, -4), (0.75, 0.25, 0)), ((2, 2, 2), (1 / 3,) * 3)]
)
def test_proportional_parents(fitness, odds, rng):
    archive = DeepArchive(LINE, 1, depth=5)
    archive.add(entries(*((name, value, 0) for name, value in enumerate(fitness))))
    drawn = archive.sample(30_000, rng, proportional=True).ravel().astype(int)
    assert np.bincount(drawn, minlength=3) / 30_000 == pytest.approx(odds, abs=0.01)


@pytest.mark.parametrize(
    ("places", "cause"), [([1], "holds no entry"), ([-9], "from 0"), ([0, 0], "once")]
)
def test_bad_places_are_refused(places, cause):
    archive = DeepArchive(LINE, 1, depth=2)
    archive.add(entries((5, 1, 0)))
    places = archive.places() + places
    with pytest.raises(InputError, match=cause):
        archive.update(places, np.zeros((len(places), 1)), np.zeros((len(places), 1, 1)))
    assert names(archive) == [5]


@given(st.lists(offers, max_size=6), st.integers(1, 9), st.randoms())
def test_removing_and_adding_in_turn_agrees_with_sorted_lists(batches, depth, random):
    archive, held, name = DeepArchive(LINE, 1, depth), [], 0
    for batch in batches:
        rows = [(name := name + 1, fitness, cell) for fitness, cell in batch]
        archive.add(entries(*rows))
        ranked = sorted(held + rows, key=lambda row: -row[1])
        held = [row for cell in range(4) for row in [r for r in ranked if r[2] == cell][:depth]]
        assert names(archive) == [row[0] for row in held]
        leaves = np.array([random.random() < 0.4 for _ in held], bool)
        archive.remove(archive.places()[leaves])
        held = [row for row, gone in zip(held, leaves, strict=True) if not gone]
        assert len(archive) == len(held)


def test_random_eviction_keeps_a_cell_in_order(rng):
    archive = DeepArchive(LINE, 1, depth=50)
    fitness = rng.random(2000)
    archive.add(entries(*((value, value, 0) for value in fitness)), evict_at_random=rng)
    assert names(archive) == sorted(names(archive), reverse=True)
    assert len(set(names(archive))) == 50
    assert fitness[-1] in names(archive)


def test_an_entry_without_samples_is_refused():
    with pytest.raises(InputError, match="needs a sample"):
        DeepArchive(LINE, 1, depth=1).add(Entries.unsampled([[0.5]], dimensions=1))
