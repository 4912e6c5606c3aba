"""Archives in other units are refused on every way in, and lucky ones never."""

import functools
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from ribs.archives import GridArchive

import uqdbench
from uqdbench import InputError, correct, load_archive, make, score
from uqdbench.interop.admission import Offer, admit
from uqdbench.interop.probes import MAX_SIMULATOR_CALLS

ARM = "RedundantArm-{}-v0".format
MAZE = "DeceptiveMaze-Hard-NoisyStart-v0"


def searched(name, task, evaluations, **settings):
    """An algorithm's own elites, with genes that nothing has clipped."""
    rng = np.random.default_rng(100)
    search = uqdbench.algorithms[name](uqdbench.problem_of(task, evaluations), rng, **settings)
    while evaluations > 0:
        fitness, descriptors = task.evaluate(*search.ask(), rng=rng)
        search.tell(fitness, descriptors)
        evaluations -= fitness.size
    return search.elites()


@functools.cache
def map_elites(task_id):
    return searched("map-elites", make(task_id), 1000 if task_id == MAZE else 20_000)


def check(task, *arrays):
    return admit(task, Offer.of(*arrays), gene_bounds=None, clip=False, check=True)


def assert_admitted(task, elites):
    """The whole archive, and tiny parts of it."""
    order = np.random.default_rng(0).permutation(len(elites[0]))
    for rows in (order, order[:1], order[:4]):
        solutions, fitness, descriptors = (each[rows] for each in elites)
        admitted = check(task, solutions, fitness, descriptors)
        np.testing.assert_equal(tuple(admitted), (solutions.clip(0, 1), fitness, descriptors))


def pyribs(solutions, fitness, descriptors):
    """Its cells are so fine that it keeps every elite."""
    ranges = np.column_stack([descriptors.min(axis=0), descriptors.max(axis=0)])
    archive = GridArchive(solution_dim=solutions.shape[1], dims=(300, 300), ranges=ranges)
    archive.add(solutions, fitness, descriptors)
    return archive


def through_file(task, arrays, folder, **options):
    uqdbench.Elites(*arrays).save(folder / "a.npz")
    return correct(task, *load_archive(folder / "a.npz", task, **options))


def in_memory(build):
    return lambda task, arrays, _, **options: correct(task, build(*arrays), **options)


WAYS_IN = {
    "arrays": lambda task, arrays, _, **options: correct(task, *arrays, **options),
    "file": through_file,
    "elites": in_memory(uqdbench.Elites),
    "pyribs": in_memory(pyribs),
    "dict": in_memory(lambda *arrays: pyribs(*arrays).data()),
    "frame": in_memory(lambda *arrays: pyribs(*arrays).data(return_type="pandas")),
    "qdax": in_memory(lambda g, f, d: SimpleNamespace(genotypes=g, fitnesses=f, descriptors=d)),
}


@pytest.mark.parametrize("way", WAYS_IN)
def test_every_way_in_refuses_other_units_and_converts_genes(way, tmp_path):
    task = ARM("SmallGaussDescriptor") + "[grid=(10, 10)]"
    solutions, fitness, descriptors = map_elites(task)
    right = correct(task, solutions, fitness, descriptors).corrected
    enter, radians = WAYS_IN[way], 2 * np.pi * solutions - np.pi
    with pytest.raises(InputError, match=r"descriptors are in other units.* 12 times the spread"):
        enter(task, (solutions, fitness, 12 * descriptors), tmp_path)
    with pytest.raises(InputError, match=r"gene_bounds=\(-3.14159265, 3.14159265\)"):
        enter(task, (radians, fitness, descriptors), tmp_path)
    converted = enter(task, (radians, fitness, descriptors), tmp_path, gene_bounds=(-np.pi, np.pi))
    assert converted.corrected.solutions == pytest.approx(right.solutions)
    assert (converted.corrected.cells == right.cells).all()


@pytest.mark.parametrize(
    "task_id",
    [
        *map(ARM, ["GaussFitness", "LargeGaussDescriptor", "BimodalDescriptor", "TwoVariance"]),
        ARM("GaussPhenotype"),
        "DamageArm-v0",
        "DeceptiveMaze-Mini-GaussPhenotype-v0",
        MAZE,
    ],
)
def test_other_units_show_through_noise(task_id):
    task, (solutions, fitness, descriptors) = make(task_id), map_elites(task_id)
    own_units = (solutions - 0.5) * task.spec.environment.phenotype_span
    for arrays, cause in [
        ((own_units, fitness, descriptors), "genes are in other units"),
        ((solutions, fitness, 12 * descriptors), "its descriptors"),
        ((solutions, fitness, descriptors / 20), "its descriptors"),
        ((solutions, fitness + 10_000, descriptors), "its fitness"),
    ]:
        with pytest.raises(InputError, match=cause):
            check(task, *arrays)


@pytest.mark.parametrize("task_id", uqdbench.registry)
def test_every_task_admits_its_own_samples_and_no_far_ones(task_id, rng):
    task = make(task_id, seed=0)
    solutions = rng.random((40, task.spec.environment.genes))
    fitness, descriptors = task.evaluate(solutions)
    assert_admitted(task, (solutions, fitness, descriptors))
    with pytest.raises(InputError, match="cannot be of"):
        check(task, solutions, fitness, descriptors + 1e5)


@pytest.mark.parametrize("name", ["LargeGaussDescriptor", "BimodalDescriptor", "GaussFitness"])
def test_an_archive_made_without_noise_is_held_to_a_noisy_tasks_units(name):
    task, (solutions, fitness, descriptors) = make(ARM(name)), map_elites("RedundantArm-v0")
    check(task, solutions, fitness, descriptors)
    with pytest.raises(InputError, match="2 times the spread"):
        check(task, solutions, fitness, 2 * descriptors - 1)
    with pytest.raises(InputError, match="reverse order"):
        check(task, solutions, fitness, descriptors[:, ::-1])


@pytest.mark.parametrize("name", [n for n in uqdbench.algorithms if not n.startswith("neat")])
def test_no_baselines_archive_is_refused(name):
    without_preference = [
        ARM("LargeGaussDescriptor") + "[grid=(12, 12)]",
        ARM("BimodalFitness") + "[cells=60]",
        "DeceptiveMaze-Mini-GaussPhenotype-v0[grid=(12, 12)]",
    ]
    needs_preference = name.endswith(("-weighted", "-delta"))
    for task_id in ["TradeOff-Linear-v0", *([] if needs_preference else without_preference)]:
        assert_admitted(task := make(task_id), searched(name, task, 4000))


@pytest.mark.parametrize("name", ["map-elites", "cma-me", "aria", "neat-novelty"])
def test_no_archive_of_a_noisy_maze_is_refused(name):
    settings = {"generation": 256} if name == "cma-me" else {}
    assert_admitted(task := make(MAZE), searched(name, task, 700, **settings))


@pytest.mark.parametrize(
    "task_id",
    [
        ARM("GaussFitness") + "[sigma=5.0]",
        ARM("GaussFitness") + "[sigma=1.0, grid=(6, 6)]",
        ARM("BimodalFitness") + "[shift=30.0, alpha=0.9995, grid=(2, 2)]",
        ARM("LargeGaussDescriptor") + "[sigma=1.0]",
        ARM("BimodalDescriptor") + "[shift=0.4, alpha=0.99]",
        ARM("GaussPhenotype") + "[fitness='gene_std']",
    ],
)
@pytest.mark.parametrize("budget", [200, 60_000])
def test_loud_and_rare_luck_is_not_refused(task_id, budget):
    task = make(task_id)
    assert_admitted(task, searched("map-elites", task, budget))
    unbounded = searched("cma-me", task, budget // 10, generation=1024, sigma=0.3)
    assert (np.abs(unbounded.solutions - 0.5) > 0.5).any()
    assert_admitted(task, unbounded)


@pytest.mark.parametrize("location", ["descriptor", "phenotype"])
@pytest.mark.parametrize("reduce", ["mean", "median"])
def test_accurate_beliefs_under_skewed_noise_are_not_refused(location, reduce):
    noise = {"alpha": 0.7, "shift": 2.0, "sigma1": 0.001, "sigma2": 0.001}
    task = make("RedundantArm-v0", uncertainty=[(location, "bimodal", noise)])
    solutions = map_elites("RedundantArm-v0").solutions[::20]
    assert_admitted(task, (solutions, *task.expected(solutions, reduce=reduce)[:2]))


def test_a_simulators_rare_outcomes_may_fill_an_archive(rng):
    def episode(solution, rng):
        return (solution[1], solution[:1]) if rng.random() < 1e-4 else (0.0, [0.0])

    line = uqdbench.Grid((50,))
    uqdbench.register("Rare-v0", simulate=episode, genes=2, grid=line, fitness_bounds=(0, 1))
    solutions = rng.random((40, 2))
    assert_admitted(make("Rare-v0"), (solutions, solutions[:, 1], solutions[:, :1]))


@pytest.mark.parametrize("bounds", [(-3, 3), (0.1, 0.4), [(-3, 3), (0, 50), (-1, 0)]])
def test_a_simulators_own_units_are_named_at_a_bounded_cost(bounds, rng):
    low, high = np.broadcast_to(bounds, (3, 2)).T
    calls = []

    def episode(solution, rng):
        calls.append(solution)
        unit = (solution - low) / (high - low) + rng.normal(0, 0.05, 3)
        return unit[2], unit[:2]

    options = {"genes": 3, "grid": uqdbench.Grid((30, 30)), "fitness_bounds": (0, 1)}
    task = make(uqdbench.register("Own-v0", simulate=episode, bounds=bounds, **options).id, seed=0)
    solutions = rng.random((500, 3))
    beliefs, own = task.evaluate(solutions), low + solutions * (high - low)
    calls.clear()
    check(task, solutions, *beliefs)
    assert 0 < len(calls) <= 96
    calls.clear()
    with pytest.raises(InputError, match=r"genes are in other units.*gene_bounds"):
        check(task, own, *beliefs)
    assert len(calls) <= MAX_SIMULATOR_CALLS
    converted = correct(task, own, *beliefs, gene_bounds=bounds, reevaluations=2).illusory
    plain = correct(task, solutions, *beliefs, reevaluations=2).illusory
    assert converted.solutions == pytest.approx(plain.solutions)


def test_a_few_genes_that_were_never_clipped_are_found(rng):
    """As on an arm whose angles go on past ±π."""
    task, solutions = make("RedundantArm-v0"), rng.uniform(0.4, 0.6, (3000, 8))
    solutions[:20, 0] = 1.4
    with pytest.raises(InputError, match="once clipped"):
        check(task, solutions, *task.spec.environment.evaluate(solutions))


def test_gene_bounds_for_genes_that_need_none_are_refused():
    with pytest.raises(InputError, match=r"gene_bounds=\(0, 1\)"):
        score(ARM("GaussFitness"), map_elites(ARM("GaussFitness")), gene_bounds=(-np.pi, np.pi))


def test_solutions_alone_are_clipped_only_on_request():
    task, solutions = "RedundantArm-v0", np.full((1, 8), 1.5)
    with pytest.raises(InputError, match=r"row 0 .* holds 1.5.*gene_bounds.*clip=True"):
        score(task, solutions)
    assert score(task, solutions, clip=True) == score(task, np.ones((1, 8)))
    assert score(task, solutions, gene_bounds=(0, 3)) == score(task, np.full((1, 8), 0.5))
    rounded = np.full((1, 8), np.pi, np.float32)
    assert score(task, rounded, gene_bounds=(-np.pi, np.pi)) == score(task, np.ones((1, 8)))


@pytest.mark.parametrize(
    ("bounds", "cause"),
    [
        ((1, -1), r"gene_bounds must have low below high, but is \(1, -1\)"),
        ([(0, 1)] * 7 + [(2, 2)], "low below high, but that of gene 7"),
        ((0, np.inf), "gene_bounds must be finite"),
        ((np.nan, 1), "gene_bounds must be finite"),
        ([(0, 1)] * 7, "gene_bounds must be one pair .* each of the 8 genes"),
        ("-1,1", "gene_bounds must be a rectangular array of real numbers"),
    ],
)
def test_bad_gene_bounds_are_refused_by_name(bounds, cause):
    with pytest.raises(InputError, match=cause):
        score("RedundantArm-v0", np.full((1, 8), 0.5), gene_bounds=bounds)


def test_huge_numbers_get_a_plain_refusal():
    task, elites = make("RedundantArm-v0"), map_elites("RedundantArm-v0")
    for part in range(3):
        with pytest.raises(InputError, match="cannot be of"):
            check(task, *(each * (1e300 if i == part else 1) for i, each in enumerate(elites)))


def test_the_check_leaves_the_tasks_own_noise_alone():
    elites, tasks = (
        map_elites(ARM("GaussFitness")),
        [make(ARM("GaussFitness"), seed=0) for _ in "ab"],
    )
    score(tasks[0], elites)
    np.testing.assert_equal(*(task.evaluate(elites.solutions) for task in tasks))


def test_data_without_beliefs_or_with_a_part_missing():
    task, solutions = "RedundantArm-v0", np.full((1, 8), 0.25)
    frame = pd.DataFrame(solutions)
    for data in ({"solution": solutions}, frame, frame.add_prefix("solution_")):
        assert score(task, data) == score(task, solutions)
    with pytest.raises(InputError, match="holds solution, objective, but needs"):
        score(task, {"solution": solutions, "objective": [0]})
    with pytest.raises(InputError, match="lacks the column measures_0"):
        score(task, frame.add_prefix("solution_").assign(objective=0))
