"""On very many cells, a baseline's memory follows its work, or it refuses at once."""

import tracemalloc

import numpy as np
import pytest

import uqdbench

ARM = "RedundantArm-SmallGaussDescriptor-v0"
UNBOUNDED = [
    *("aria", "atlas-elites", "steered-elites"),
    *("map-elites-low-spread", "deep-grid", "adaptive-sampling"),
]


@pytest.mark.parametrize("name", UNBOUNDED)
def test_memory_is_a_few_tables_of_cells_at_most(name):
    def search(side):
        task, noise = uqdbench.make(ARM, grid=(side, side)), np.random.default_rng(1)
        problem, spent = uqdbench.problem_of(task, 2000), 0
        algorithm = uqdbench.algorithms[name](problem, np.random.default_rng(0))
        while spent < 1000:
            outcome = task.evaluate(*algorithm.ask(), rng=noise)
            algorithm.tell(*outcome)
            spent += outcome[0].size
        return algorithm.elites()

    search(5)  # Compiles.
    tracemalloc.start()
    found = search(2000)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(found.solutions) > 50
    assert peak < 10 * 2000**2


def test_a_deep_archive_grows_with_its_entries_and_not_its_depth(rng):
    batch = uqdbench.Entries.of(rng.random((1000, 8)), np.ones((1000, 1)), rng.random((1000, 1, 2)))
    archive = uqdbench.DeepArchive(uqdbench.Grid((100, 100)), 8, depth=1_000_000)
    archive.add(batch)
    assert len(archive[archive.places()]) == 1000
    with pytest.raises(uqdbench.InputError, match="1,000,000 at most"):
        uqdbench.DeepArchive(uqdbench.Grid((1,)), 8, depth=1_000_001)


def test_cvt_map_elites_bounds_its_own_cells_and_keeps_those_of_a_cvt():
    def cells_on(task):
        problem = uqdbench.problem_of(task)
        return uqdbench.algorithms["cvt-map-elites"](problem, np.random.default_rng(0)).archive.grid

    assert cells_on(uqdbench.make(ARM, grid=(1000, 1000))).size == 50_000
    own = uqdbench.CVT([[0.1, 0.1], [0.2, 0.9]], [(0, 1)] * 2)
    assert cells_on(uqdbench.make(ARM, grid=own)) == own


@pytest.mark.parametrize(
    ("variant", "cause"),
    [({"grid": (10_000, 10_000)}, "Use fewer cells"), ({"joints": 2000}, "emitters × genes²")],
)
def test_cma_refuses_what_pyribs_could_not_hold(variant, cause):
    with pytest.raises(uqdbench.InputError, match=cause):
        uqdbench.run("cma-mae", uqdbench.make(ARM, **variant))
