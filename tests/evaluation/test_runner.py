import dataclasses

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
        self.kept = None  # As if it took its elites out to sample them again.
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


def test_elites_are_those_of_the_last_tell():
    assert len(run(Scripted, TASK, budget=25, requests=[(10, 1)] * 3).elites.solutions) == 10


class TakesSomeOut(Scripted):
    def ask(self):
        kept = getattr(self, "kept", None)
        request = super().ask()
        self.kept = kept and tuple(each[:5] for each in kept)
        return request


class OverwritesInPlace(Scripted):
    def ask(self):
        if hasattr(self, "solutions"):
            self.solutions[:] = 0
        return super().ask()


@pytest.mark.parametrize("cls", [Scripted, TakesSomeOut, OverwritesInPlace])
@pytest.mark.parametrize("rounds", [3, 40])
@pytest.mark.parametrize("checkpoints", [1, 1000])
def test_also_when_the_last_request_is_far_larger(cls, rounds, checkpoints):
    options = {"seed": 0, "requests": [(100, 1)] * rounds}
    result = run(cls, TASK, budget=100 * rounds + 600, checkpoints=checkpoints, **options)
    assert len(result.elites.solutions) == 100
    assert result.scores == run(cls, TASK, budget=100 * rounds, **options).scores


def test_the_problem_tells_nothing_of_the_task():
    log = []
    run(Scripted, TASK, budget=10, log=log)
    names = {each.name for each in dataclasses.fields(log[0])}
    assert names == {"solution_space", "descriptor_space", "grid", "fitness_bounds", "budget"}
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
    result = run("map-elites", TASK, seed=0, budget=1000, checkpoints=4, batch_size=100)
    assert result.history["evaluations"].tolist() == [300, 500, 800, 1000]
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
