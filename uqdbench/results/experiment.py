"""Running a suite into a folder."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from uqdbench.core.errors import InputError, unknown_name
from uqdbench.execution.children import Failure
from uqdbench.execution.inputs import still_hold
from uqdbench.execution.jobs import Job, Plan, jobs_of
from uqdbench.execution.workers import Workers
from uqdbench.results.board import Board, Rules
from uqdbench.results.folder import Folder
from uqdbench.results.migration import lacks_scores
from uqdbench.results.records import Record, RunKey, record_of
from uqdbench.suites.listed import has_stock_terms, stock_suite
from uqdbench.suites.suite import Suite
from uqdbench.tasks.ids import TaskId
from uqdbench.tasks.registry import spec


def run_suite(
    suite: str | Suite,
    out: str | Path | None = None,
    *,
    seeds: Iterable[int] | None = None,
    tasks: Iterable[str] | None = None,
    resume: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
    timeout: float | None = None,
    progress: bool = True,
) -> Board:
    """Run a suite in worker processes, or just some of its `seeds` and `tasks`.

    With `out`, each run is saved there as it ends, and the tables cover all of the suite's runs
    in that folder. `resume` skips those that are there and up to date. A run that fails does not
    raise: see the board's `failures`.
    """
    suite = stock_suite(suite) if isinstance(suite, str) else suite
    workers = Workers(jobs=jobs, scheduler=scheduler, timeout=timeout, progress=progress)
    every_job = jobs_of(suite, seeds)
    planned = _on_tasks(every_job, tasks, suite)
    if not planned:
        raise InputError(f"There is nothing to run: no entry of {suite.name} takes these tasks.")
    rules = Rules.of(suite, beside_published=has_stock_terms(suite))

    if out is None:
        if resume:
            raise InputError("resume needs the folder that holds the finished runs.")
        outcomes = [
            each if isinstance(each, Failure) else replace(each, arrays={})
            for _, each in workers.carry_out(record_of, planned)
        ]
        board = Board.of(rules, (each for each in outcomes if isinstance(each, Record)))
        failures = [each for each in outcomes if isinstance(each, Failure)]
    else:
        folder = Folder(Path(out), rules)
        failures = _Addition(folder, {job.plan for job in every_job}).make(planned, workers, resume)
        board = folder.write_tables()
    return replace(board, failures=tuple(sorted(failures, key=str)))


def _on_tasks(jobs: list[Job], tasks: Iterable[str] | None, suite: Suite) -> list[Job]:
    """A registered ID stands for its variants too."""
    if not tasks:
        return jobs
    chosen = {spec(task).id for task in tasks}
    names = {task: {task, TaskId.parse(task).registered} for task in suite.tasks}
    for task in chosen.difference(*names.values()):
        raise unknown_name(f"task of {suite.name}:", task, suite.tasks)
    return [job for job in jobs if chosen & names[job.plan.task.id]]


class _Addition:
    """New runs for a folder, and what they mean for the runs that it holds.

    A run of other code or settings moves aside at once. One that may or may not be the same, as
    after an upgrade, stays if one seed, run again as a witness, gives the same result.
    """

    def __init__(self, folder: Folder, plans: set[Plan]) -> None:
        self.folder, self.older = folder, folder.records()
        self.remade: set[RunKey] = set()
        self.plans = {(plan.task.id, plan.label): plan for plan in plans}
        tasks = {plan.task.id: plan.task_digest for plan in plans}
        defined = [(r, r.row["task_digest"]) for r in self._ours() if "task_digest" in r.row]
        redefined = [record for record, then in defined if tasks.get(record.key.task, then) != then]
        self._set_aside(redefined, "their task has changed.")
        changed = {_entry(each) for each in self.older if self._is_current(each) is False}
        self._set_aside(
            [r for r in self._ours() if _entry(r) in changed and self._is_outdated(r)],
            "their code, settings or input files have changed.",
        )

    def make(self, jobs: list[Job], workers: Workers, resume: bool) -> list[Failure]:
        wanted = set(jobs)
        doubted = {(p, r.row.get("library")): Job(p, r.key.seed) for r, p in self._doubtful(wanted)}
        witnesses = list(dict.fromkeys(doubted.values()))
        failures = self._run(witnesses, workers)
        tried = set(witnesses)
        # A run that comes out otherwise leaves more missing than there were.
        while rest := [job for job in jobs if job not in tried]:
            if resume and not (rest := self._missing(rest)):
                break
            failures += self._run(rest, workers)
            tried.update(rest)
        return failures

    def _ours(self) -> list[Record]:
        return [each for each in self.older if each.row["suite"] == self.folder.rules.name]

    def _plan_of(self, record: Record) -> Plan | None:
        ours = record.row["suite"] == self.folder.rules.name
        return self.plans.get(record.key[:2]) if ours else None

    def _is_current(self, record: Record) -> bool | None:
        """None if only a witness can tell, or if the run is none of the plans'."""
        row, plan = record.row, self._plan_of(record)
        if plan is None:
            return None
        if "library" not in row:  # Its fingerprint is of format 1, and cannot be compared.
            asked = plan.options["budget"], plan.written_settings
            return None if (row["budget"], row["settings"]) == asked else False
        inputs = row["fingerprint"] == plan.fingerprint and still_hold(row.get("inputs", ""))
        return inputs and (row["library"] == plan.library or None)

    def _is_outdated(self, record: Record) -> bool:
        """Of an entry that has changed: whether nothing speaks for this run of it."""
        return self._plan_of(record) is None or self._is_current(record) is False

    def _doubtful(self, wanted: set[Job]) -> list[tuple[Record, Plan]]:
        """Runs that will be made anyway come last, and so are taken as the witnesses."""
        plans = {job.plan for job in wanted}
        pairs = [(r, p) for r in self.older if (p := self._plan_of(r)) and p in plans]
        doubtful = [(record, plan) for record, plan in pairs if not self._is_current(record)]
        return sorted(doubtful, key=lambda pair: Job(pair[1], pair[0].key.seed) in wanted)

    def _missing(self, jobs: list[Job]) -> list[Job]:
        """A run that another suite or label has made is taken over."""
        held = {
            (each.key.fingerprint, each.key.seed): each for each in (*self.older, *self._ours())
        }
        missing = []
        for job in jobs:
            record = held.get((job.plan.fingerprint, job.seed))
            own = record is not None and self._plan_of(record) is job.plan
            if record is None or self.folder.is_damaged(record.key) or lacks_scores(record):
                missing.append(job)
            elif own:
                continue
            elif record.row.get("library") == job.plan.library and still_hold(
                record.row.get("inputs", "")
            ):
                self.folder.put(record.standing_for(job.plan), like=record.key)
            else:
                missing.append(job)
        return missing

    def _run(self, jobs: list[Job], workers: Workers) -> list[Failure]:
        failures = []
        earlier = self._by_run()
        for job, outcome in workers.carry_out(record_of, jobs):
            before = earlier.get((job.plan.task.id, job.plan.label, job.seed))
            failed = isinstance(outcome, Failure)
            if before and (isinstance(outcome, Failure) or not outcome.agrees_with(before)):
                self._distrust(
                    before, f"run again, {job} {'failed' if failed else 'gave another result'}."
                )
                earlier = self._by_run()
            elif before and before.row.get("library") != job.plan.library:
                self._vouch_for(before, job.plan)
                earlier = self._by_run()
            if isinstance(outcome, Failure):
                failures.append(outcome)
            else:
                self.folder.put(outcome)
                self.remade.add(outcome.key)
        return failures

    def _by_run(self) -> dict[tuple[str, str, int], Record]:
        return {each.key[:3]: each for each in self._ours()}

    def _distrust(self, record: Record, reason: str) -> None:
        """The whole entry, and its runs in other suites."""
        fingerprints = {
            each.key.fingerprint for each in self._ours() if _entry(each) == _entry(record)
        }
        self._set_aside(
            [each for each in self.older if each.key.fingerprint in fingerprints], reason
        )

    def _vouch_for(self, witness: Record, plan: Plan) -> None:
        """The runs that were made as the witness was now stand for this plan."""
        made = witness.key.fingerprint, witness.row.get("library")
        alike = {
            each.key: each
            for each in self._ours()
            if self._plan_of(each) is plan
            and (each.key.fingerprint, each.row.get("library")) == made
        }
        renewed = {key: each.standing_for(plan) for key, each in alike.items()}
        self.folder.renew(renewed)
        self.older = [renewed.get(each.key, each) for each in self.older]

    def _set_aside(self, stale: list[Record], reason: str) -> None:
        if stale := [each for each in stale if each.key not in self.remade]:
            self.folder.set_aside(stale, reason)
            gone = set(map(id, stale))
            self.older = [each for each in self.older if id(each) not in gone]


def _entry(record: Record) -> str:
    """The label of a run's entry, which its tuned runs share."""
    return record.row.get("tunes", record.row["algorithm"])
