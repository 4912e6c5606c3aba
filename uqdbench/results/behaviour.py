"""Whether the code still behaves as it did when a board's rows were made.

A published row stands for behaviour, not for text. So each entry is probed on each task by short
runs, and its rows are out of date just when a probe comes out in a way that it has not before.
"""

import csv
import io
from collections.abc import Iterable
from dataclasses import asdict, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from uqdbench.core.cvt import CVT
from uqdbench.core.files import write_text
from uqdbench.core.grid import Grid
from uqdbench.evaluation.scores import score
from uqdbench.evaluation.session import Session, problem_of
from uqdbench.execution.children import Failure
from uqdbench.execution.digests import digest, library_digest
from uqdbench.execution.jobs import Job, Plan
from uqdbench.execution.workers import Workers
from uqdbench.results.records import curve_of, measured
from uqdbench.search.discovery import resolve
from uqdbench.tasks.task import Task

FILE = "behaviour.csv"

_SHORT_BUDGET, _FEW_CELLS = 4000, 36


class Known(NamedTuple):
    terms: str
    fingerprint: str
    #: A digest of the code that last gave one of the probes, comments aside.
    code: str
    #: Separated by spaces. Where rounding sends a run another way, each platform adds its own.
    probes: str


def probe(job: Job) -> str:
    """A digest of the opening of the real run, and of a whole run of a miniature of it."""
    plan, cells = job.plan, job.plan.task.grid
    real = Task(plan.task, job.seed)
    few = Grid((6, 6), cells.bounds) if cells.dimensions == 2 else CVT(_FEW_CELLS, cells.bounds)
    small = replace(plan.task, grid=few)
    # Settings that were given for the real budget may ask for more than a short one at a time.
    budget = max(_SHORT_BUDGET, 4 * len(_opening(plan, Task(small), _SHORT_BUDGET, 1)[0]))
    short = Job(replace(plan, task=small), job.seed).result(budget=budget, keep_samples=True)
    scores = score(real, *short.elites, reevaluations=plan.options["reevaluations"])
    opening = _opening(plan, real, plan.options["budget"], plan.options["budget"] // 100)
    # Sums may move in their last digits with the version of NumPy.
    figures = [*measured(plan, short).values(), *asdict(scores).values()]
    rounded = [f"{each:.8g}" if isinstance(each, float) else each for each in figures]
    samples = [each.astype(np.float32) for each in (*opening, *short.samples, *short.elites)]  # type: ignore[misc]
    return digest(rounded, curve_of(short), samples)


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
    return digest(plan.own_code, library_digest(resolve(plan.source.load()), bare=True))
