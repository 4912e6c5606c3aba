"""Keeping a published leaderboard up to date."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

from uqdbench.core.files import write_text
from uqdbench.execution.children import Failure
from uqdbench.execution.jobs import Job, jobs_of
from uqdbench.execution.workers import Workers
from uqdbench.results.behaviour import Behaviour
from uqdbench.results.board import Board, Rules, published_folder
from uqdbench.results.records import Record, RunKey, record_of
from uqdbench.results.store import Store
from uqdbench.results.stored_tables import stored_records
from uqdbench.suites.suite import Suite

#: Writes what people read of a board into its folder. It is told whether the numbers changed.
Illustrate = Callable[[Suite, list[Job], Board, Path, bool], None]


def update(suite: Suite, root: Path, workers: Workers, illustrate: Illustrate) -> tuple[Board, int]:
    """Run what the suite's board under `root` lacks or holds out of date.

    Returns the board, and how many runs were made. One that another board holds is taken over.
    """
    folder, behaviour = published_folder(suite.name, root), Behaviour(root)
    jobs, failures = behaviour.identify(jobs_of(suite), workers, thorough=True)
    # Finished runs wait outside the published folder, so that an interruption loses none.
    pending = Store(root.parent / "results" / "unpublished")
    others = [each for each in root.rglob("runs.csv") if each.parent != folder]
    elsewhere = [record for each in others for record in _intact(each.parent)]
    held = {
        (each.key.fingerprint, each.key.seed): each
        for each in (*elsewhere, *pending.records(), *_intact(folder))
    }

    waiting = [job for job in jobs if (job.plan.fingerprint, job.seed) not in held]
    for job, outcome in workers.carry_out(record_of, waiting):
        if isinstance(outcome, Failure):
            failures.append(outcome)
        else:
            pending.put(record := replace(outcome, arrays={}))
            held[job.plan.fingerprint, job.seed] = record

    found = ((job.plan, held.get((job.plan.fingerprint, job.seed))) for job in jobs)
    records = [as_published(each.standing_for(plan)) for plan, each in found if each]
    board = Board.of(Rules.of(suite), records)
    if not failures:
        _write(suite, jobs, board, folder, illustrate)
        behaviour.save(each.key.fingerprint for each in (*elsewhere, *records))
        for job in jobs:
            pending.path(RunKey.of(job)).unlink(missing_ok=True)
    return replace(board, failures=tuple(sorted(failures, key=str))), len(waiting)


def as_published(record: Record) -> Record:
    """Without what identifies the text of its code, which behaviour.csv replaces."""
    return record.stamped(task_digest=None, library=None, inputs=None)


def _intact(folder: Path) -> Iterator[Record]:
    records = stored_records(folder) if (folder / "runs.csv").exists() else []
    return (each for each in records if each.intact)


def _write(
    suite: Suite, jobs: list[Job], board: Board, folder: Path, illustrate: Illustrate
) -> None:
    texts, rows = board.texts(), folder / "runs.csv"
    changed = not rows.exists() or rows.read_text("utf-8") != texts["runs.csv"]
    illustrate(suite, jobs, board, folder, changed)
    for name, text in texts.items():
        write_text(folder / name, text)
