"""Searching an archive for a behaviour that still works: Cully, Clune, Tarapore and Mouret (2015),
"Robots that can adapt like animals".
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from uqdbench.core.checks import (
    Floats,
    as_count,
    as_finite,
    as_floats,
    as_generator,
    as_non_negative,
)
from uqdbench.core.errors import InputError
from uqdbench.interop.live import elites_of
from uqdbench.search.algorithm import Elites
from uqdbench.search.gaussian_process import GaussianProcess

Trial = Callable[[Floats], Any]
#: From descriptors (n, d) to the performance (n,) that each would mean.
Performance = Callable[[Floats], ArrayLike]


@dataclass(eq=False)
class Recovery:
    """What a way of adapting returns: the trials that it made on the damaged robot, in order."""

    #: The archive that was searched.
    elites: Elites = field(repr=False)
    #: The row in `elites` of each solution tried.
    tried: list[int] = field(default_factory=list)
    #: The performance that each trial showed.
    performances: list[float] = field(default_factory=list)
    #: Every elite's predicted performance before each trial, where there is a model.
    predictions: list[Floats] = field(default_factory=list, repr=False)
    #: Whether it stopped because a trial was good enough.
    succeeded: bool = False

    @property
    def trials(self) -> int:
        """How many trials were made."""
        return len(self.tried)

    @property
    def best(self) -> Floats:
        """The best solution tried."""
        return self.best_after(self.trials)

    def best_after(self, trials: int) -> Floats:
        """The solution that did best in the first trials."""
        best = np.argmax(self.performances[: as_count("trials", trials)])
        return self.elites.solutions[self.tried[best]]

    def record(self, row: int, performance: Any) -> float:
        name = f"The performance in trial {self.trials + 1}"
        value = as_finite(
            name, np.asarray(performance).item() if np.size(performance) == 1 else performance
        )
        self.tried.append(row)
        self.performances.append(value)
        return value


def trial_and_error(
    archive: Any,
    trial: Trial,
    performance: Performance | None = None,
    *,
    goal: float | None = None,
    max_trials: int = 20,
    length: float = 0.1,
    variance: float = 1.0,
    noise: float = 0.03,
    exploration: float = 0.3,
) -> Recovery:
    """Search an archive for a solution that still works, by Intelligent Trial and Error.

    `archive` is (solutions, fitness, descriptors), or one of uqdbench, pyribs or QDax.
    `trial(solution)` runs the damaged robot and returns its performance. The search stops at a
    trial above `goal` or, with no goal, at one within 10% of the best predicted performance.

    A Gaussian process over the descriptors starts from the intact performance, which is the
    archive's fitness or `performance(descriptors)`. `length` and `variance` are those of its
    kernel, and `noise` is the variance of a trial. Each trial goes to the elite with the highest
    mean plus `exploration` standard deviations.
    """
    recovery = Recovery(_elites(archive))
    prior = _intact(recovery.elites, performance)
    model = GaussianProcess(
        recovery.elites.descriptors, prior, length=length, variance=variance, noise=noise
    )

    def attempt(row: int) -> None:
        model.observe(row, recovery.record(row, trial(recovery.elites.solutions[row].copy())))

    return _search(recovery, model, model.mean.copy, attempt, goal, max_trials, exploration)


def displacement_trial_and_error(
    archive: Any,
    trial: Trial,
    performance: Performance,
    *,
    goal: float | None = None,
    max_trials: int = 20,
    length: float = 0.5,
    variance: float = 1.0,
    noise: float = 1e-4,
    exploration: float = 0.0,
) -> Recovery:
    """Like `trial_and_error`, but it models how the damage moves the descriptor.

    `trial(solution)` returns the descriptor observed, and `performance(descriptors)` rates it. That
    tells more than a performance does: not only how far off a trial was, but which way.
    """
    recovery = Recovery(_elites(archive))
    solutions, _, descriptors = recovery.elites
    model = GaussianProcess(descriptors, descriptors, length=length, variance=variance, noise=noise)

    def attempt(row: int) -> None:
        name = f"The descriptor in trial {recovery.trials + 1}"
        seen = as_floats(name, trial(solutions[row].copy()), descriptors.shape[1:])
        recovery.record(row, performance(seen[None]))
        model.observe(row, seen)

    def predict() -> Floats:
        return as_floats("performance", performance(model.mean), (len(solutions),)).copy()

    return _search(recovery, model, predict, attempt, goal, max_trials, exploration)


def _search(
    recovery: Recovery,
    model: GaussianProcess,
    predict: Callable[[], Floats],
    attempt: Callable[[int], None],
    goal: float | None,
    max_trials: int,
    exploration: float,
) -> Recovery:
    max_trials = as_count("max_trials", max_trials)
    exploration = as_non_negative("exploration", exploration)
    goal = None if goal is None else as_finite("goal", goal)
    predicted = predict()
    while recovery.trials < max_trials and not recovery.succeeded:
        recovery.predictions.append(predicted)
        attempt(int(np.argmax(predicted + exploration * np.sqrt(model.variance))))
        predicted = predict()
        if goal is None:
            best = predicted.max()
            recovery.succeeded = bool(max(recovery.performances) >= best - 0.1 * abs(best))
        else:
            recovery.succeeded = recovery.performances[-1] > goal
    return recovery


def try_at_random(
    archive: Any, trial: Trial, rng: np.random.Generator, *, goal: float, max_trials: int = 20
) -> Recovery:
    """A control for `trial_and_error`: try distinct elites at random until one is above `goal`."""
    elites = _elites(archive)
    count = min(as_count("max_trials", max_trials), len(elites.fitness))
    rows = as_generator(rng).choice(len(elites.fitness), count, replace=False)
    return _try_rows(elites, rows, trial, goal)


def try_best_first(
    archive: Any,
    trial: Trial,
    performance: Performance | None = None,
    *,
    goal: float,
    max_trials: int = 20,
) -> Recovery:
    """A control for `trial_and_error`: try the elites in order of their intact performance."""
    elites = _elites(archive)
    order = np.argsort(-_intact(elites, performance), kind="stable")
    return _try_rows(elites, order[: as_count("max_trials", max_trials)], trial, goal)


def _try_rows(elites: Elites, rows: Iterable[int], trial: Trial, goal: float) -> Recovery:
    recovery, goal = Recovery(elites), as_finite("goal", goal)
    for row in rows:
        if recovery.record(int(row), trial(elites.solutions[row].copy())) > goal:
            recovery.succeeded = True
            break
    return recovery


def _elites(archive: Any) -> Elites:
    found = archive if isinstance(archive, tuple) and len(archive) == 3 else elites_of(archive)
    if found is None:
        raise InputError(
            "archive must be (solutions, fitness, descriptors), or an archive of uqdbench, pyribs "
            f"or QDax, not {type(archive).__name__}."
        )
    solutions = as_floats("The archive's solutions", found[0], (None, None))
    if not len(solutions):
        raise InputError("The archive is empty, so there is nothing to try.")
    fitness = as_floats("The archive's fitness", found[1], (len(solutions),))
    descriptors = as_floats("The archive's descriptors", found[2], (len(solutions), None))
    return Elites(solutions, fitness, descriptors)


def _intact(elites: Elites, performance: Performance | None) -> Floats:
    if performance is None:
        return elites.fitness
    return as_floats("performance", performance(elites.descriptors), elites.fitness.shape)
