import dataclasses
import time

import numpy as np
import pytest

import uqdbench
from uqdbench import AlgorithmError, InputError, run

TASK = "RedundantArm-SmallGaussDescriptor-v0"


class Scripted:
    """Not a subclass. It asks for the listed (solutions, samples), and then for too much."""

    def __init__(self, problem, rng, *, requests=((10, 1),), log=None, reported=None):
        self.requests, self.rng, self.reported = iter(requests), rng, reported
        self.log = [] if log is None else log
        self.log.append(problem)

    def ask(self):
        count, samples = next(self.requests, (1, 10**9))
        self.solutions = self.rng.random((count, 8))
        return self.solutions, samples

    def tell(self, fitness, descriptors):
        self.log.append((fitness.shape, descriptors.shape))
        self.kept = self.solutions, fitness[:, 0], descriptors[:, 0]

    def elites(self):
        return self.reported or self.kept or ([], [], [])


def test_every_sample_counts_and_a_request_that_does_not_fit_ends_the_run():
    log = []
    result = run(Scripted, TASK, budget=100, requests=[(10, 3), (7, 9), (4, 2), (1, 1)], log=log)
    assert result.evaluations == 93
    assert log[1:] == [((10, 3), (10, 3, 2)), ((7, 9), (7, 9, 2))]


def test_an_algorithm_is_built_once_and_its_result_is_what_it_reports_at_the_end():
    class TakesSomeOut(Scripted):
        def ask(self):
            if hasattr(self, "kept"):
                self.kept = tuple(each[:5] for each in self.kept)
            return super().ask()

    log = []
    result = run(TakesSomeOut, TASK, budget=4600, requests=[(100, 1)] * 40, log=log)
    assert len(log) == 1 + 40
    assert len(result.elites.solutions) == 5
    assert result.scores == uqdbench.score(TASK, *result.elites)


class Racing(Scripted):
    def tell(self, fitness, descriptors):
        self.log.append((fitness, descriptors))
        firsts = np.cumsum([0, 3, 1])
        self.kept = self.solutions, fitness[firsts], descriptors[firsts]


def test_a_count_for_each_solution_gives_flat_samples_in_order():
    log, task = [], uqdbench.make("RedundantArm-v0")
    requests = [(3, [3, 1, 2]), (3, np.array([3, 1, 2])), (3, [3, 1, 5])]
    result = run(Racing, task, budget=20, requests=requests, log=log, keep_samples=True)
    assert result.evaluations == len(result.samples[0]) == 12
    wanted = task.evaluate(result.elites.solutions[[0, 0, 0, 1, 2, 2]])
    assert all(map(np.array_equal, log[-1], wanted, strict=True))
    assert all(uqdbench.check(Counting))


class Counting:
    def __init__(self, problem, rng):
        self.genes, self.rng = problem.genes, rng
        self.archive = uqdbench.GridArchive(problem.grid, problem.genes)

    def ask(self):
        self.solutions, self.counts = self.rng.random((9, self.genes)), self.rng.integers(1, 4, 9)
        return self.solutions, self.counts

    def tell(self, fitness, descriptors):
        self.archive.add(self.solutions.repeat(self.counts, axis=0), fitness, descriptors)

    def elites(self):
        return self.archive.elites()


def test_scoring_is_free_where_it_is_exact_and_counted_elsewhere():
    options = {"seed": 0, "budget": 500, "checkpoints": 1}
    assert run("map-elites", TASK, **options).scoring_evaluations == 0
    result = run("map-elites", TASK, reevaluations=8, **options)
    assert result.scoring_evaluations == 8 * len(result.archives.illusory)


@pytest.mark.parametrize(
    ("patience", "progress", "shown"), [(1e-9, True, True), (1e-9, False, False), (60, True, False)]
)
def test_only_a_slow_run_shows_a_bar(monkeypatch, capsys, patience, progress, shown):
    class Slow(Scripted):
        def ask(self):
            time.sleep(0.11)  # On a terminal, a bar is drawn ten times a second.
            return super().ask()

    monkeypatch.setattr("sys.stderr.isatty", lambda: True)
    monkeypatch.setattr("uqdbench.tasks.meter.PATIENCE_SECONDS", patience)
    run(Slow, TASK, budget=10, progress=progress)
    assert ("Slow: 100%" in capsys.readouterr().err) == shown


def test_a_setting_named_like_an_option_is_not_swallowed():
    class Parallel(Scripted):
        def __init__(self, problem, rng, *, jobs=1):
            super().__init__(problem, rng)

    with pytest.raises(InputError, match="both an option of run and a setting of Parallel"):
        run(Parallel, TASK, budget=10, jobs=2)


def test_the_problem_tells_nothing_of_the_task():
    log = []
    run(Scripted, TASK, budget=10, log=log)
    names = {each.name for each in dataclasses.fields(log[0])}
    sizes = {"solution_space", "descriptor_space", "grid", "fitness_bounds", "budget"}
    assert names == sizes | {"preference", "network"}
    assert log[0].budget == 10


@pytest.mark.parametrize("correction", [{}, {"reevaluations": 8}])
def test_one_seed_gives_one_result_whatever_the_checkpoints(correction):
    used = uqdbench.make(TASK, seed=5)
    used.evaluate(np.zeros((3, 8)))
    alike = [
        run(
            "map-elites", task, seed=seed, budget=3000, checkpoints=checkpoints, **correction
        ).scores
        for task, seed, checkpoints in [
            (TASK, 0, 1),
            (used, np.int64(0), 7),
            (uqdbench.make(TASK, seed=0), None, 99),
        ]
    ]
    assert alike[0] == alike[1] == alike[2]
    assert run("map-elites", TASK, seed=1, budget=3000, **correction).scores != alike[0]


def test_sampling_from_the_spaces_follows_the_runs_seed():
    class FromSpace(Scripted):
        def ask(self):
            self.solutions = self.log[0].solution_space.sample()[None]
            return self.solutions, 1

    first, again, other = (
        run(FromSpace, TASK, seed=s, budget=3).elites.solutions for s in (0, 0, 1)
    )
    assert (first == again).all()
    assert (first != other).all()


def test_a_run_without_a_seed_can_be_repeated():
    first = run("map-elites", TASK, budget=500)
    assert run("map-elites", TASK, budget=500, seed=first.seed).scores == first.scores


def test_history_has_a_row_for_each_checkpoint():
    result = run("map-elites", TASK, seed=0, budget=10_000, checkpoints=4, batch_size=10)
    assert result.history["evaluations"].tolist() == [20, 160, 1260, 10_000]
    assert result.history["corrected_qd_score"].iloc[-1] == result.scores.corrected_qd_score
    assert uqdbench.score(TASK, *result.elites) == uqdbench.score(TASK, result) == result.scores


def test_a_run_records_the_first_evaluation_that_solves():
    sizes = {"genes": 2, "grid": uqdbench.Grid((2, 2)), "fitness_bounds": (0, 1), "budget": 20_000}
    uqdbench.register("Peak-v0", lambda x: (x[:, 0], x), **sizes, solved_fitness=0.999)
    options = {"seed": 0, "keep_samples": True, "batch_size": 8, "samples": 2}
    whole = run("random-search", "Peak-v0", **options)
    assert whole.evaluations_to_solve == np.argmax(whole.samples[0] > 0.999) + 1 > 16
    stopped = run("random-search", "Peak-v0", stop_when_solved=True, **options)
    assert 0 <= stopped.evaluations - whole.evaluations_to_solve < 16


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"budget": 9}, "budget of 9 is too small for the first batch"),
        ({"budget": 0}, "budget must be"),
        ({"checkpoints": 0}, "checkpoints must be"),
        ({"seed": 1.5}, "seed must be"),
        ({"reduce": "mode"}, "reduction"),
        ({"stop_when_solved": True}, "no goal"),
        ({"budget": 10**13, "requests": [(10, 10**11)]}, "memory"),
    ],
)
def test_bad_options_name_their_cause(options, cause):
    with pytest.raises(InputError, match=cause):
        run(Scripted, TASK, **options)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"requests": [(0, 1)]}, r"Scripted.ask\(\): .*at least one solution"),
        ({"requests": [(1, 0)]}, "samples must be a whole number"),
        ({"requests": [(2, [1, 0])]}, "samples must be whole numbers .* row 1 holds 0"),
        ({"requests": [(2, [1.5, 1])]}, "row 0 holds 1.5"),
        ({"requests": [(2, [1, 1, 1])]}, r"samples must have shape \(2,\)"),
        ({"reported": (1, 2)}, r"elites\(\): it must return \(solutions"),
        ({"reported": (np.zeros((1, 8)), [np.nan], [[0, 0]])}, "fitness must be finite"),
    ],
)
def test_a_broken_interface_is_named(settings, cause):
    with pytest.raises(AlgorithmError, match=cause):
        run(Scripted, TASK, budget=10, **settings)


@pytest.mark.parametrize(
    ("fault", "rule"),
    [
        ("def ask(self): return self.rng.random((5, self.genes))", "right shapes"),
        ("def tell(self, f, d): 1 / 0", "right shapes"),
        ("def ask(self): self.rng = np.random.default_rng(); return super().ask()", "same seed"),
        (
            "def ask(self): self.rng = np.random.default_rng(1); return super().ask()",
            "another seed",
        ),
        ("def elites(self): self.rng.random(); return super().elites()", "calling elites"),
        (
            "def ask(self): self.archive.add([[0] * self.genes], [len(self.archive)], [[0, 0]]);"
            " return super().ask()",
            "unanswered",
        ),
        ("def ask(self): self.f = lambda: 0; return super().ask()", "pickled"),
        ("def ask(self): self.genes = 8; return super().ask()", "sizes"),
    ],
)
def test_check_finds_each_fault(user_file, fault, rule):
    file = user_file(f"import numpy as np\nclass Faulty(Uniform):\n    {fault}\n")
    assert all(uqdbench.check(f"{file}:Uniform"))
    (failed,) = [finding for finding in uqdbench.check(f"{file}:Faulty") if not finding]
    assert rule in failed.rule
