from functools import partial

import numpy as np
import peers
import pytest

import uqdbench


@pytest.mark.parametrize("batch", [1, 250, 2048])
@pytest.mark.filterwarnings("ignore")
def test_robots(race, rng, batch):
    pytest.importorskip("kheperax")
    ours = partial(uqdbench.make("DeceptiveMaze-Hard-v0").evaluate, rng.random((batch, 152)))
    race(
        f"Maze episodes, a batch of {batch:,}, both cores",
        ours,
        Kheperax=peers.kheperax_episodes(batch),
    )


@pytest.mark.parametrize(
    ("size", "axes"), [(1000, 2), (10_000, 2), (100_000, 2), (10_000, 6), (20_000, 9), (2000, 1000)]
)
def test_novelty(race, rng, size, axes):
    from ribs.archives import ProximityArchive

    points, queries = rng.random((size, axes)), rng.random((250, axes))
    ours = uqdbench.NoveltyArchive(axes)
    theirs = ProximityArchive(solution_dim=1, measure_dim=axes, k_neighbors=15, novelty_threshold=0)
    ours.add(points)
    theirs.add(np.zeros((size, 1)), None, points)
    title = f"Novelty of 250 among {size:,}, {axes} axes"
    race(title, partial(ours.novelty, queries), pyribs=partial(theirs.compute_novelty, queries))


@pytest.mark.parametrize("size", [10_000, 100_000])
def test_a_growing_novelty_archive(race, rng, size):
    from ribs.archives import ProximityArchive

    batches = rng.random((size // 250, 250, 2))

    def ours():
        archive = uqdbench.NoveltyArchive(2)
        for batch in batches:
            archive.novelty(batch)
            archive.add(batch)

    def theirs():
        archive = ProximityArchive(
            solution_dim=1, measure_dim=2, k_neighbors=15, novelty_threshold=0
        )
        for batch in batches:
            archive.add(np.zeros((250, 1)), None, batch)

    race(f"Scoring and archiving {size:,} for novelty", ours, rounds=3, pyribs=theirs)


@pytest.mark.parametrize(
    ("cells", "axes", "batch"),
    [(2500, 2, 128), (10_000, 2, 10_000), (10_000, 6, 1000), (500, 1000, 250)],
)
def test_cvt(race, rng, cells, axes, batch):
    from ribs.archives import CVTArchive

    ours, points = uqdbench.CVT(cells, [(0, 1)] * axes), rng.random((batch, axes))
    theirs = CVTArchive(solution_dim=1, centroids=ours.centres, ranges=ours.bounds)
    title = f"CVT look-up of {batch:,} in {cells:,} cells, {axes} axes"
    race(title, partial(ours.index, points), pyribs=partial(theirs.index_of, points))


def test_gaussian_process(race, rng):
    from sklearn.gaussian_process import GaussianProcessRegressor
    from sklearn.gaussian_process.kernels import Matern

    points, values = rng.random((24_000, 2)), rng.random(20)

    def ours():
        model = uqdbench.GaussianProcess(points, np.zeros(len(points)))
        for trial, value in enumerate(values):
            model.observe(trial, value)

    def theirs():
        for trials in range(1, 21):
            model = GaussianProcessRegressor(Matern(0.1, nu=2.5), alpha=0.03, optimizer=None)
            model.fit(points[:trials], values[:trials]).predict(points, return_std=True)

    race("20 trials' updates over 24,000 elites", ours, **{"scikit-learn": theirs})


@pytest.mark.parametrize("reevaluations", [None, 512])
def test_score(race, rng, reevaluations):
    task = uqdbench.make("RedundantArm-SmallGaussDescriptor-v0")
    full = uqdbench.best_known(task).corrected
    elites = full.solutions.copy(), full.fitness.copy(), full.descriptors.copy()

    def theirs():
        fitness, tips = peers.plain_arm(elites[0])
        tips = (tips[:, None] + rng.normal(0, 0.01, (len(tips), 512, 2))).mean(axis=1)
        peers.pyribs_scheduler().archive.add(elites[0], fitness, tips)

    ours = partial(uqdbench.score, task, *elites, reevaluations=reevaluations)
    race(f"`score` of a full archive, reevaluations={reevaluations}", ours, NumPy_and_pyribs=theirs)


@pytest.mark.parametrize("rows", [800, 8000, 80_000])
def test_reading_a_csv(race, rng, tmp_path, rows):
    import pandas as pd
    from ribs.archives import ArchiveDataFrame

    task, path, solutions = (
        uqdbench.make("RedundantArm-v0"),
        tmp_path / "a.csv",
        rng.random((rows, 8)),
    )
    names = [*(f"solution_{i}" for i in range(8)), "objective", "measures_0", "measures_1"]
    pd.DataFrame(np.column_stack([solutions, *task.evaluate(solutions)]), columns=names).to_csv(
        path
    )

    def theirs():
        frame = ArchiveDataFrame(pd.read_csv(path))
        return [frame.get_field(name) for name in ("solution", "objective", "measures")]

    race(
        f"Reading and checking a CSV of {rows:,} elites",
        partial(uqdbench.load_archive, path, task),
        pandas_unchecked=theirs,
    )
