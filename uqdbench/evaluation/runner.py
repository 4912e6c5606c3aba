"""One run of one algorithm on one task, under a budget."""

import bisect
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from uqdbench.core.checks import Floats, as_count, as_flag, as_seed, require_memory
from uqdbench.core.errors import InputError
from uqdbench.core.settings import check_keywords, parameters_of
from uqdbench.evaluation.correction import Archives, correct
from uqdbench.evaluation.scores import SCORE_NAMES, Scores, scores_of
from uqdbench.evaluation.session import Session, problem_of
from uqdbench.search.algorithm import Elites
from uqdbench.search.discovery import name_of, resolve
from uqdbench.tasks.crew import Crew
from uqdbench.tasks.meter import Meter
from uqdbench.tasks.registry import as_task
from uqdbench.tasks.task import Task

if TYPE_CHECKING:
    import pandas as pd

DEFAULT_CHECKPOINTS = 10
MAX_CHECKPOINTS = 1_000_000

#: The share of the budget at which the first of several checkpoints lies.
FIRST_CHECKPOINT = 1 / 500


@dataclass(frozen=True, kw_only=True, eq=False)
class Result:
    """What `run` returns: one run of one algorithm on one task, with its scores.

        result = uqdbench.run("map-elites", "Name-v0", seed=0)
        print(result.scores.lookup_gap)
        solutions, fitness, descriptors = result.elites

    `plot_archives`, `plot_lookup` and the other figures take it as it is.
    """

    #: The algorithm's name.
    algorithm: str
    #: The settings that were given to the algorithm, without its defaults.
    settings: Mapping[str, Any]
    #: The seed from which the search, the noise and the scoring follow.
    seed: int
    #: The evaluations that the search was allowed.
    budget: int
    #: The evaluations that it spent, which are fewer if its last request did not fit.
    evaluations: int
    #: The samples drawn for scoring, on top of `evaluations`. 0 where the scores are exact.
    scoring_evaluations: int
    #: The evaluations spent up to the first sample that solved the task, if one did.
    evaluations_to_solve: int | None
    #: The algorithm's answer: its solutions, and what it believes of them.
    elites: Elites
    #: Those elites as the algorithm believes them to be, and as they really are.
    archives: Archives
    #: The evaluations spent and the scores, at each checkpoint.
    checkpoints: tuple[tuple[int, Scores], ...]
    #: With `keep_samples`: the fitness and the descriptors of all evaluations, in order.
    samples: tuple[Floats, Floats] | None = None

    def __repr__(self) -> str:
        return f"<Result of {self.algorithm} on {self.task.spec.id}, seed {self.seed}>"

    @property
    def task(self) -> Task:
        """The task that was run."""
        return self.archives.task

    @property
    def scores(self) -> Scores:
        """The scores at the end of the run."""
        return self.checkpoints[-1][1]

    @cached_property
    def history(self) -> pd.DataFrame:
        """A row for each checkpoint: `evaluations`, then the scores."""
        import pandas as pd

        rows = [{"evaluations": spent, **asdict(scores)} for spent, scores in self.checkpoints]
        return pd.DataFrame(rows).astype(dict.fromkeys(SCORE_NAMES, float))


def run(
    algorithm: str | type,
    task: str | Task,
    *,
    seed: int | None = None,
    budget: int | None = None,
    checkpoints: int | None = None,
    stop_when_solved: bool = False,
    keep_samples: bool = False,
    reevaluations: int | None = None,
    reduce: str = "mean",
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: bool = True,
    **settings: Any,
) -> Result:
    """Run an algorithm until its next request does not fit the budget, and score its elites.

        result = uqdbench.run("map-elites", "Name-v0", seed=0, budget=256_000)

    `algorithm` is a name, a class or "file.py:Class", and `task` is an ID or a `Task`. Any keyword
    that is not listed here is a setting of the algorithm.

    - `seed` and `budget` default to the task's.
    - `checkpoints` is how often the elites are scored, at logarithmic steps from a 500th of the
      budget: by default 10 times if the correction is exact, else only at the end.
    - `stop_when_solved` ends the run once a sample reaches the task's goal.
    - `keep_samples` keeps the outcome of every evaluation.
    - `reevaluations` scores each elite by that many samples, and `reduce` is "mean" or "median".
    - `jobs` spreads a simulator's episodes over that many processes, and `scheduler` over the Dask
      cluster at that address. Neither changes the result.
    - `progress=False` hides the bar of a slow run.
    """
    task, cls, name = as_task(task), resolve(algorithm), name_of(algorithm)
    check_keywords(name, cls, settings, skip=2)
    _refuse_ambiguous(name, cls, jobs=jobs, scheduler=scheduler)
    seed = task.seed if seed is None else as_seed(seed)
    budget = task.spec.budget if budget is None else as_count("budget", budget)
    if stop_when_solved and task.spec.solved_fitness is None:
        raise InputError(f"stop_when_solved cannot apply: {task.spec.id} has no goal to reach.")
    # Scoring nothing finds a bad option now, not after the search.
    correction = correct(task, [], reevaluations=reevaluations, reduce=reduce).correction
    if checkpoints is None:
        checkpoints = DEFAULT_CHECKPOINTS if correction == "exact" else 1
    checkpoints = as_count("checkpoints", checkpoints)

    algorithm_stream, noise_stream, scoring_stream = np.random.SeedSequence(seed).spawn(3)
    if keep_samples:
        require_memory("all the samples", budget * (1 + task.spec.grid.dimensions))

    crew = Crew(jobs, scheduler)
    searching, scoring = Meter(as_flag("progress", progress)), Meter(progress)
    search = cls(
        problem_of(task, budget, seed), np.random.default_rng(algorithm_stream), **settings
    )
    noise = np.random.default_rng(noise_stream)
    session = Session(search, name, task.metered(searching, crew), budget, noise)
    session.log = [] if keep_samples else None
    scored = task.metered(scoring, crew)

    def assess(elites: Elites) -> Archives:
        # Each checkpoint starts the stream afresh, so that none depends on those before it.
        rng = np.random.default_rng(scoring_stream)
        return correct(scored, *elites, reevaluations=reevaluations, reduce=reduce, rng=rng)

    history: dict[int, Scores] = {}
    marks, passed = _marks(budget, checkpoints), 0
    with crew:
        with searching.showing(name, budget):
            while session.step():
                if session.spent == budget or (stop_when_solved and session.evaluations_to_solve):
                    break
                if passed < (reached := bisect.bisect(marks, session.spent)):
                    passed = reached
                    # Held until the next: if it were freed, its pages would be faulted in again.
                    archives = assess(session.elites())
                    history[session.spent] = scores_of(archives)
        elites = session.elites()
        archives = assess(elites)
        history[session.spent] = scores_of(archives)
    return Result(
        algorithm=name,
        settings=settings,
        seed=seed,
        budget=budget,
        evaluations=session.spent,
        scoring_evaluations=scoring.count,
        evaluations_to_solve=session.evaluations_to_solve,
        elites=elites,
        archives=replace(archives, task=task),
        checkpoints=tuple(history.items()),
        samples=session.samples(),
    )


def _marks(budget: int, checkpoints: int) -> list[int]:
    """The evaluations at which the checkpoints fall due, but for the one at the end."""
    if checkpoints > MAX_CHECKPOINTS:
        raise InputError(f"checkpoints may be {MAX_CHECKPOINTS:,} at most, not {checkpoints:,}.")
    steps = checkpoints - 1
    return [round(budget * FIRST_CHECKPOINT ** (1 - step / steps)) for step in range(steps)]


def _refuse_ambiguous(name: str, cls: type, **options: object) -> None:
    for option, value in options.items():
        if value is not None and option in (each.name for each in parameters_of(cls)[2:]):
            raise InputError(
                f"{option} is both an option of run and a setting of {name}. Rename the setting."
            )
