"""Each baseline's own rule, on cases worked by hand. Cells are the unit squares of [0, 4]²."""

import numpy as np
import pytest
from gymnasium.spaces import Box
from uqdbench.baselines.novelty_local_competition import fronts

import uqdbench
from uqdbench import Entries


def start(name, genes=3, budget=10_000, **settings):
    problem = uqdbench.Problem(
        solution_space=Box(0, 1, (genes,)),
        descriptor_space=Box(0, 4, (2,)),
        grid=uqdbench.Grid((4, 4), [(0, 4)] * 2),
        fitness_bounds=(0, 10),
        budget=budget,
        network=uqdbench.spec("DeceptiveMaze-Hard-v0").environment.network
        if genes == 152
        else None,
    )
    return uqdbench.algorithms[name](problem, np.random.default_rng(0), **settings)


def answer(search, fitness, x):
    """Ask, and tell these samples of fitness and of x. Returns the solutions asked for."""
    solutions, samples = search.ask()
    shape = (samples.sum(),) if np.ndim(samples) else (len(solutions), samples)
    fitness, x = (np.reshape(each, shape).astype(float) for each in (fitness, x))
    search.tell(fitness, np.stack([x, np.full_like(x, 0.5)], axis=-1))
    return np.array(solutions)


def believed(search):
    _, fitness, descriptors = search.elites()
    return list(zip(fitness.round(9).tolist(), descriptors[:, 0].round(9).tolist(), strict=True))


def held(search):
    entries = search.archive[search.archive.places()]
    return list(zip(entries.fitness.tolist(), entries.samples.tolist(), strict=True))


@pytest.mark.parametrize("name", ["map-elites", "random-search", "cvt-map-elites"])
def test_a_cell_goes_to_the_first_of_the_fittest(name):
    search = start(name, batch_size=4)
    solutions = answer(search, [1, 3, 3, 2], [0.5] * 4)
    assert (search.elites().solutions == solutions[1]).all()


def test_random_search_never_reads_its_archive():
    first, second = (start("random-search", batch_size=2) for _ in range(2))
    answer(first, [1, 2], [0.5, 1.5])
    answer(second, [9, 0], [3.5, 3.5])
    assert (first.ask()[0] == second.ask()[0]).all()


def test_sampling_places_by_the_means():
    search = start("map-elites-sampling", batch_size=2, samples=2)
    answer(search, [[9, 0], [5, 5]], [[0, 3], [1.2, 1.6]])
    assert believed(search) == [(5, 1.4)]


@pytest.mark.parametrize(
    ("name", "size"),
    [
        ("map-elites-sampling-reproducibility", {"batch_size": 2}),
        ("archive-sampling-reproducibility", {"generation": 4}),
    ],
)
def test_reproducibility_prefers_the_lower_spread_and_reports_fitness(name, size):
    search = start(name, samples=2, **size)
    answer(search, [[9, 9], [1, 3]], [[0, 3], [1.2, 1.6]])
    assert believed(search) == [(2, 1.4)]


def test_low_spread_needs_both_more_fitness_and_no_more_scatter():
    search = start("map-elites-low-spread", generation=12, samples=3)
    clouds = [[0.2, 0.4, 3], [0.1, 0.2, 3.9], [0.5, 0.5, 0.5], [0.3, 0.5, 2.5]]
    answer(search, np.repeat([5, 9, 4, 6], 3), clouds)
    assert believed(search) == [(6, 0.4)]


@pytest.mark.parametrize(("name", "samples"), [("deep-grid", 1), ("deep-grid-sampling", 8)])
def test_deep_grid_lets_a_worse_child_overwrite(name, samples):
    search = start(name, depth=1, generation=samples)
    for fitness in (9, 1):
        answer(search, [fitness] * samples, [0.5] * samples)
    assert believed(search) == [(1, 0.5)]


def test_archive_sampling_questions_every_entry_and_old_ones_win_ties():
    search = start("archive-sampling", generation=3)
    first = answer(search, [9, 5, 1], [0.5] * 3)
    assert (answer(search, [-1, 5, 4], [0.5] * 3)[:2] == first[:2]).all()  # The third is a child.
    assert held(search) == [(5, 2), (4, 2)]
    assert (search.archive[search.archive.places()].solutions == first[[1, 0]]).all()


def test_parallel_adaptive_sampling_gives_children_the_median_count():
    search = start("parallel-adaptive-sampling", generation=20, depth=1)
    answer(search, [5] * 20, [0.5] * 20)
    for child_samples, children in ((1, 19), (2, 9), (3, 6)):
        counts = search.ask()[1]
        assert counts.tolist() == [1] + [child_samples] * children
        answer(search, np.full(counts.sum(), 5), np.full(counts.sum(), 0.5))


def test_archive_sampling_keeps_a_third_for_children():
    search = start("archive-sampling", generation=6)
    answer(search, np.zeros(6), [0.5, 0.5, 1.5, 1.5, 2.5, 2.5])
    assert len(search.ask()[0]) == 6 + 2


def test_extraction_weighs_entries_by_their_rank():
    search = start("extract-map-elites", generation=4, depth=3)
    search.archive.add(Entries.of(np.eye(3), [[3], [2], [1]], np.full((3, 1, 2), 0.5)))
    ranks = [search.archive.ranks(search.entries_to_question()).item() for _ in range(4000)]
    weights = np.exp(-np.arange(3))
    assert np.bincount(ranks) / 4000 == pytest.approx(weights / weights.sum(), abs=0.025)


def test_extraction_takes_a_quarter_or_all():
    search = start("extract-map-elites", generation=32)
    answer(search, np.arange(32), np.repeat(np.arange(16) % 4, 2))
    solutions, counts = search.ask()
    assert counts.tolist() == [1] * 8 + [2] * 12
    assert len(np.unique(solutions[:8], axis=0)) == 8


def test_adaptive_sampling_makes_a_child_prove_itself():
    search = start("adaptive-sampling", depth=1, batch_size=1)
    answer(search, [5], [0.5])
    answer(search, [1], [0.5])  # It loses, so the entry is sampled again.
    answer(search, [5], [0.5])
    answer(search, [9], [0.5])  # This child is ahead, but has one sample against two.
    assert held(search) == [(5, 2)]
    answer(search, [7], [0.5])
    assert held(search) == [(8, 2)]


def test_adaptive_sampling_judges_a_loser_once_more():
    search = start("adaptive-sampling", depth=1, batch_size=1)
    answer(search, [5], [0.5])
    loser = answer(search, [4], [0.5])
    answer(search, [1], [0.5])  # The entry falls to 3, so the loser is back in the contest.
    assert (answer(search, [4], [0.5]) == loser).all()
    assert held(search) == [(4, 2)]


def test_adaptive_sampling_makes_a_drifting_entry_contest_its_new_cell():
    search = start("adaptive-sampling", depth=1, batch_size=1)
    search.archive.add(Entries.of([[0] * 3], [[2] * 3], [[[1.5, 0.5]] * 3]))
    drifter = answer(search, [5], [0.5])
    answer(search, [1], [0.5])
    answer(search, [5], [2.5])  # It leaves its cell to the loser, with two samples against three.
    assert held(search) == [(1, 1), (2, 3)]
    assert (answer(search, [5], [1.5]) == drifter).all()
    assert held(search) == [(1, 1), (5, 3)]


def test_adaptive_sampling_samples_a_cell_once_for_each_loser():
    search = start("adaptive-sampling", depth=2, batch_size=3)
    answer(search, [5, 5, 5], [0.5, 0.5, 1.5])
    answer(search, [1, 1, 1], [0.5, 0.5, 0.5])
    assert search.ask()[1].tolist() == [3, 3]


def test_aria_ranks_inside_by_fitness_and_outside_by_closeness():
    search = start("aria", pairs=2)
    search.start(uqdbench.EvolutionStrategies(np.full((1, 3), 0.5)), np.array([0]))
    places = np.array([[3, 0.5], [0.9, 0.9], [1.2, 0.5], [0.5, 0.5]])
    assert search.worth(np.array([9.0, 2, 8, 1]), places).argsort().tolist() == [[0, 2, 3, 1]]


def test_aria_keeps_one_solution_for_each_target_cell():
    task = uqdbench.make("RedundantArm-LargeGaussDescriptor-v0", grid=(10, 10), budget=100_000)
    result = uqdbench.run("aria", task, seed=0, checkpoints=1)
    assert sorted(result.elites.descriptors.tolist()) == task.spec.grid.centres.tolist()


@pytest.mark.parametrize(
    ("noise", "settings", "gap"),
    [
        ("LargeGauss", {}, 0.40),
        ("Bimodal", {}, 0.32),
        ("SmallGauss", {"learning_rate": 1e-3}, 0.045),
    ],
)
def test_aria_reaches_the_gaps_of_its_authors_rule(noise, settings, gap):
    task = f"RedundantArm-{noise}Descriptor-v0"
    scores = uqdbench.run("aria", task, seed=100, checkpoints=1, **settings).scores
    assert scores.optimality_gap == pytest.approx(gap, rel=0.1)


def test_aria_completes_cells_that_map_elites_missed():
    task = uqdbench.make("RedundantArm-v0", grid=(10, 10), budget=100_000)
    scores = uqdbench.run("aria", task, seed=0, map_elites_share=0.0002, checkpoints=1).scores
    assert scores.corrected_coverage > 0.8  # From at most 20 elites.


def test_cma_mae_reports_the_best_and_not_the_latest():
    search = start("cma-mae", emitters=1, generation=8)
    answer(search, [9] * 8, [0.5] * 8)
    answer(search, [5] * 8, [0.5] * 8)
    assert believed(search) == [(9, 0.5)]
    assert search.scheduler.archive.data("objective") == [5]


def test_cma_mae_goes_on_while_no_fitness_passes_its_threshold():
    search = start("cma-mae", emitters=1, generation=8)
    for _ in range(3):
        answer(search, [0] * 8, [0.5] * 8)
    assert believed(search) == [(0, 0.5)]


def test_cma_me_uses_the_problems_cells():
    search = start("cma-me", emitters=1, generation=8)
    answer(search, range(8), np.arange(8) / 2 + 0.25)
    assert sorted(believed(search)) == [(1, 0.75), (3, 1.75), (5, 2.75), (7, 3.75)]


def test_the_genetic_algorithm_keeps_one_elite_and_holds_binary_tournaments():
    search = start("genetic-algorithm", population=4000, sigma=0)
    members = search.ask()[0]
    answer(search, members[:, 0], np.zeros(4000))
    assert (search.ask()[0][0] == members[members[:, 0].argmax()]).all()
    assert search.ask()[0][:, 0].mean() == pytest.approx(2 / 3, abs=0.02)


def test_random_selection_ignores_fitness():
    search = start("random-selection", population=4000, sigma=0)
    answer(search, search.ask()[0][:, 0], np.zeros(4000))
    assert search.ask()[0][:, 0].mean() == pytest.approx(1 / 2, abs=0.02)


@pytest.mark.parametrize(("spacing", "archived", "threshold"), [(2, 5, 1.2), (0.1, 0, 0.95)])
def test_the_novelty_threshold_adapts(spacing, archived, threshold):
    search = start("novelty-search", population=5, k=1)
    answer(search, np.zeros(5), spacing * np.arange(5))
    assert (len(search.seen), search.threshold) == (archived, threshold)


def test_fronts_agree_with_the_definition(rng):
    points = rng.integers(6, size=(80, 2)).astype(float)
    dominates = (points[:, None] >= points).all(axis=2) & (points[:, None] > points).any(axis=2)
    numbers = fronts(*points.T)
    assert numbers.tolist() == [numbers[above].max(initial=-1) + 1 for above in dominates.T]


def test_neat_novelty_archives_by_the_nearest_entry():
    search = start("neat-novelty", genes=152, population=4)
    answer(search, np.zeros(4), [0, 11, 13, 14])  # Distances are half the gaps in x.
    assert len(search.seen) == 2
    assert search.neat.scores[0] == pytest.approx(np.mean([11, 13, 14, 0, 13]) / 2)


def test_neat_fitness_scores_by_fitness_and_neat_random_does_not():
    for name, expected in (("neat-fitness", True), ("neat-random", False)):
        search = start(name, genes=152, population=3)
        answer(search, [4, 2, 7], [0, 1, 2])
        assert (search.neat.scores.tolist() == [4, 2, 7]) == expected


def test_neat_random_lets_no_genome_stay_by_luck():
    search = start("neat-random", genes=152, population=20, births=2)
    answer(search, np.zeros(20), np.ones(20))
    for _ in range(150):
        answer(search, np.zeros(2), np.zeros(2))
    assert not search.neat.descriptors[:, 0].any()
    assert 0.3 < search.neat.scores.mean() < 0.7


def test_steered_elites_beats_sampling_with_honest_beliefs():
    task = uqdbench.make(
        "RedundantArm-SmallGaussDescriptor-v0", grid=(40, 40), sigma=0.05, budget=200_000
    )
    ours = uqdbench.run("steered-elites", task, seed=0, checkpoints=1).scores
    assert (
        ours.corrected_qd_score
        > 1.2 * uqdbench.run("map-elites-sampling", task, seed=0).scores.corrected_qd_score
    )
    assert ours.qd_score_loss < 0.05


def test_steered_elites_gives_up_a_model_that_cannot_fit():
    search = start("steered-elites", budget=48_000)
    while search.modelling:
        assert search.round < 10
        solutions, samples = search.ask()
        scrambled = (solutions[:, :2] * 1e9) % 4
        search.tell(np.tile(solutions[:, :1], samples), scrambled[:, None].repeat(samples, axis=1))
    assert len(search.elites().solutions) == 16


def test_steered_elites_does_not_depend_on_the_threads(python):
    code = (
        "import uqdbench; print(uqdbench.run('steered-elites', 'RedundantArm-GaussFitness-v0',"
        " seed=0, budget=100_000, rounds=4).scores)"
    )
    one, two = (python("-c", code, OPENBLAS_NUM_THREADS=n).stdout for n in "12")
    assert one == two != ""
