"""Holding an algorithm to the interface, in a few rounds of ask and tell."""

import copy
import pickle
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from uqdbench.core.checks import Floats
from uqdbench.core.errors import InputError
from uqdbench.core.folders import PACKAGE
from uqdbench.core.grid import Grid
from uqdbench.core.settings import check_keywords
from uqdbench.evaluation.session import Session, problem_of
from uqdbench.search.algorithm import Elites
from uqdbench.search.discovery import name_of, resolve
from uqdbench.tasks.functions import FunctionEnvironment
from uqdbench.tasks.registry import as_task
from uqdbench.tasks.spec import TaskSpec
from uqdbench.tasks.task import Task
from uqdbench.tasks.uncertainty import Uncertainty

_ROUNDS = 4


@dataclass(frozen=True)
class Finding:
    """One rule, and what to mend if the algorithm breaks it. It is true if the rule holds."""

    rule: str
    problem: str = ""

    def __bool__(self) -> bool:
        return not self.problem

    def __str__(self) -> str:
        return f"ok    {self.rule}" if self else f"FAIL  {self.rule}\n      {self.problem}"


def check(algorithm: str | type, task: str | Task | None = None, **settings: Any) -> list[Finding]:
    """Try an algorithm for a few rounds, and return a finding for each rule of the interface.

        assert all(uqdbench.check(MyAlgorithm))

    A finding is true if its `rule` holds, and else its `problem` says what to mend. `task` replaces
    the small tasks on which it is tried, and other keywords are the algorithm's settings.
    """
    cls, name = resolve(algorithm), name_of(algorithm)
    check_keywords(name, cls, settings, skip=2)
    task = task or getattr(cls, "check_task", None)
    usual = as_task(task) if task else _plain_task(genes=8, cells=(100, 100))
    trial = _Trial(cls, name, settings, usual)

    rules = {
        "ask, tell and elites have the right shapes and finite values": trial.runs,
        "the same seed gives the same result": trial.repeats,
        "another seed gives another result": trial.varies,
        "calling elites() does not change the search": trial.ignores_checkpoints,
        "elites() is still whole after an ask() that goes unanswered": trial.stays_whole,
        "a pickled copy carries on alike": lambda: trial.survives(_pickled),
        "a deep copy carries on alike": lambda: trial.survives(copy.deepcopy),
    }
    if not task:
        other = _plain_task(genes=5, cells=(7, 13))
        rules["it takes its sizes from the problem"] = _Trial(cls, name, settings, other).runs
    findings: list[Finding] = []
    for rule, test in rules.items():
        findings.append(Finding(rule, _problem(test)))
        if not all(findings[:2]):  # The other rules compare runs, which these two must allow.
            break
    return findings


def _plain_task(genes: int, cells: tuple[int, int]) -> Task:
    bowl = FunctionEnvironment(function=_bowl, genes=genes, dimensions=2, fitness_bounds=(-1, 0))
    noise = tuple(
        Uncertainty(place, "gaussian", {"sigma": 0.02}) for place in ("fitness", "descriptor")
    )
    return Task(
        TaskSpec(id="Bowl-v0", environment=bowl, grid=Grid(cells), budget=10**7, uncertainty=noise)
    )


def _bowl(solutions: Floats) -> tuple[Floats, Floats]:
    return -4 * ((solutions - 0.5) ** 2).mean(axis=1), solutions[:, :2]


def _pickled(search: object) -> object:
    try:
        return pickle.loads(pickle.dumps(search))
    except (pickle.PicklingError, TypeError, AttributeError) as error:
        advice = "Keep lambdas, generators and open files out of its attributes."
        raise InputError(f"It does not pickle: {error}. {advice}") from None


def _problem(test: Callable[[], str]) -> str:
    try:
        return test()
    except InputError as error:
        return str(error)
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        own = [each for each in frames if not Path(each.filename).is_relative_to(PACKAGE)]
        theirs = [each for each in own if "site-packages" not in each.filename] or own
        frame = (theirs or frames)[-1]
        place = f"{Path(frame.filename).name}, line {frame.lineno}, in {frame.name}"
        return f"{type(error).__name__}: {error} ({place})"


@dataclass(frozen=True)
class _Trial:
    """Each test returns what to mend, or nothing."""

    cls: type
    name: str
    settings: dict[str, Any]
    task: Task

    def _elites(self, seed: int = 0, between: Callable[[Session], object] = id) -> Elites:
        search = self.cls(
            problem_of(self.task, seed=seed), np.random.default_rng(seed), **self.settings
        )
        noise = np.random.default_rng(1)
        session = Session(search, self.name, self.task, self.task.spec.budget, noise)
        for _ in range(_ROUNDS):
            if not session.step():
                break
            between(session)
        return copy.deepcopy(session.elites())

    def _alike(self, seed: int = 0, between: Callable[[Session], object] = id) -> bool:
        return all(map(np.array_equal, self._elites(), self._elites(seed, between), strict=True))

    def runs(self) -> str:
        found = len(self._elites(between=Session.elites).solutions)
        return "" if found else f"elites() is still empty after {_ROUNDS} rounds."

    def repeats(self) -> str:
        advice = "Draw all randomness from the rng that the constructor gets, and share no state."
        return "" if self._alike() else advice

    def varies(self) -> str:
        return "Seed everything from rng, not from a constant." if self._alike(seed=2) else ""

    def ignores_checkpoints(self) -> str:
        advice = "elites() must neither change the algorithm's state nor draw from its rng."
        return "" if self._alike(between=Session.elites) else advice

    def stays_whole(self) -> str:
        def ask_in_vain(session: Session) -> None:
            if session.rounds == _ROUNDS:
                session.search.ask()

        advice = "The last request of a run may not fit. Take entries out in tell(), not in ask()."
        return "" if self._alike(between=ask_in_vain) else advice

    def survives(self, duplicate: Callable[[Any], Any]) -> str:
        def swap(session: Session) -> None:
            session.search = duplicate(session.search)

        return "" if self._alike(between=swap) else "Keep all state, the rng too, in attributes."
