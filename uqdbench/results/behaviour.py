"""Whether the code still behaves as it did when a board's rows were made.

A published row stands for behaviour, not for text. So each entry is probed on each task by short
runs, and its rows are out of date just when a probe comes out in a way that it has not before.
"""

import csv
import io
import sys
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from uqdbench.core.cvt import CVT
from uqdbench.core.files import write_text
from uqdbench.core.grid import Grid
from uqdbench.evaluation.session import Session, problem_of
from uqdbench.execution.children import Failure
from uqdbench.execution.digests import content, digest, library_digest
from uqdbench.execution.jobs import Job, Plan
from uqdbench.execution.workers import Workers
from uqdbench.results.records import curve_of, measured
from uqdbench.search.discovery import resolve
from uqdbench.tasks.spec import variant
from uqdbench.tasks.task import Task

FILE = "behaviour.csv"

_SHORTEST, _FEW_CELLS, _FEW_SAMPLES = 4000, 36, 16


class Known(NamedTuple):
    terms: str
    fingerprint: str
    #: A digest of the code that last gave one of the probes, comments aside.
    code: str
    #: Separated by spaces. Where rounding sends a run another way, each platform adds its own.
    probes: str


def probe(job: Job) -> str:
    """A digest of three short runs, which between them pass through what the real one does.

    They are the opening of the real run, a run at a hundredth of the task's budget, and one on so
    few cells that they fill up. A slow task is probed by a few samples, and by runs of its
    abridged variant.
    """
    task = job.plan.task
    if not task.environment.abridged:
        return _three_runs(job)
    solutions = np.random.default_rng(0).random((_FEW_SAMPLES, task.environment.genes))
    quick = replace(
        variant(task, dict(task.environment.abridged)),
        reference_variance=task.reference_variance,
        reference_origin=None,
    )
    return digest(
        _rounded(*Task(task, 0).evaluate(solutions)),
        repr((task.grid, task.fitness_bounds, task.reevaluations)),
        _three_runs(Job(replace(job.plan, task=quick), job.seed)),
    )


def _three_runs(job: Job) -> str:
    plan, cells = job.plan, job.plan.task.grid
    budget = plan.options["budget"]
    few = Grid((6, 6), cells.bounds) if cells.dimensions == 2 else CVT(_FEW_CELLS, cells.bounds)
    return digest(
        _rounded(*_opening(plan, Task(job.task, job.seed), budget, budget // 100)),
        _short_run(job, min(plan.task.budget // 100, budget)),
        _short_run(Job(replace(plan, task=replace(plan.task, grid=few)), job.seed), 0),
    )


def _short_run(job: Job, budget: int) -> list[object]:
    plan, budget = job.plan, max(budget, _SHORTEST)
    # Settings that were given for the real budget may ask for more than a short one at a time.
    first = len(_opening(plan, Task(job.task), budget, 1)[0])
    result = job.result(budget=max(budget, 4 * first), keep_samples=True)
    figures = [f"{v:.8g}" if isinstance(v, float) else v for v in measured(plan, result).values()]
    return [figures, curve_of(result), _rounded(*result.elites, *(result.samples or ()))]


def _rounded(*arrays: np.ndarray) -> list[np.ndarray]:
    """Since the last digit of a sum may move with the version of NumPy."""
    return [each.astype(np.float32) for each in arrays]


def _opening(plan: Plan, task: Task, budget: int, length: int) -> tuple[np.ndarray, ...]:
    """The samples of a run's first rounds, which are `length` or more."""
    cls = resolve(plan.source.load())
    search = cls(problem_of(task, budget), np.random.default_rng(0), **plan.settings)
    session = Session(search, plan.label, task, plan.options["budget"], np.random.default_rng(1))
    session.log = []
    while session.step() and session.spent < length:
        pass
    return session.samples() or ()


class Behaviour:
    """What is known of the entries of all boards under one folder."""

    def __init__(self, root: Path) -> None:
        self.path = root / FILE
        text = self.path.read_text("utf-8") if self.path.exists() else ""
        rows = (Known(**row) for row in csv.DictReader(io.StringIO(text)))
        self._known = {each.terms: each for each in rows}

    def identify(
        self, jobs: list[Job], workers: Workers, *, thorough: bool = False
    ) -> tuple[list[Job], list[Failure]]:
        """The jobs, with the fingerprints that their published rows must have.

        Unchanged code is probed only if `thorough`, which tells how this platform rounds.
        """
        plans = dict.fromkeys(job.plan for job in jobs)
        codes = {plan: _code(plan) for plan in plans}
        unchanged = {p for p in plans if getattr(self._known.get(p.terms), "code", "") == codes[p]}
        probed = [Job(plan, 0) for plan in plans if thorough or plan not in unchanged]
        failures = []
        for (plan, _), outcome in workers.carry_out(probe, probed, unit="probe"):
            if isinstance(outcome, Failure):
                failures.append(outcome)
            else:
                self._learn(plan.terms, codes[plan], outcome)
        if failures:
            return [], failures
        identified = {p: replace(p, fingerprint=self._known[p.terms].fingerprint) for p in plans}
        return [Job(identified[job.plan], job.seed) for job in jobs], []

    def _learn(self, terms: str, code: str, outcome: str) -> None:
        known = self._known.get(terms)
        probes = known.probes.split() if known else []
        if known and (outcome in probes or code == known.code):
            known = known._replace(code=code, probes=" ".join(sorted({*probes, outcome})))
        else:
            known = Known(terms, "f" + digest(terms, outcome), code, outcome)
        self._known[terms] = known

    def save(self, published: Iterable[str]) -> None:
        """Keep what is known of these fingerprints, and forget the rest."""
        kept, text = set(published), io.StringIO()
        rows = sorted(each for each in self._known.values() if each.fingerprint in kept)
        csv.writer(text, lineterminator="\n").writerows([Known._fields, *rows])
        write_text(self.path, text.getvalue())


def _code(plan: Plan) -> str:
    """By the text of files, which is the same in every checkout and every version of Python."""
    named = [getattr(sys.modules[name], "__file__", None) for name in plan.users_modules]
    files = [*(file for file, _ in plan.source.files), *(Path(each) for each in named if each)]
    typed_in = None if all(named) else plan.fingerprint
    texts = sorted(content(file, bare=True) for file in files)
    return digest(texts, typed_in, library_digest(resolve(plan.source.load()), bare=True))
