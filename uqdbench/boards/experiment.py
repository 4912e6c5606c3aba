"""Running a suite into a folder."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from uqdbench.boards.jobs import Job, jobs_of
from uqdbench.boards.records import Record, load_record
from uqdbench.boards.stock import stock_suite
from uqdbench.boards.store import Store, carry_out
from uqdbench.boards.suite import Suite
from uqdbench.boards.workers import Workers
from uqdbench.core.checks import as_count
from uqdbench.core.errors import InputError, unknown_name
from uqdbench.tasks.registry import spec

if TYPE_CHECKING:
    from uqdbench.boards.board import Board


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
) -> "Board":
    """Run a suite in worker processes, or just some of its `seeds` and `tasks`.

    With `out`, each run is saved there as it ends, and the tables cover all of the suite's runs
    in that folder. `resume` skips those that are there and up to date. A run that fails does not
    raise: see the board's `failures`.
    """
    suite = stock_suite(suite) if isinstance(suite, str) else suite
    workers = Workers(jobs=jobs, scheduler=scheduler, timeout=timeout)
    if seeds is not None:
        seeds = sorted({as_count("A seed", seed, minimum=0) for seed in seeds})
    planned = on_tasks(jobs_of(suite, seeds), tasks, suite)
    if not planned:
        raise InputError(f"There is nothing to run: no entry of {suite.name} takes these tasks.")

    if out is None:
        if resume:
            raise InputError("resume needs the folder that holds the finished runs.")
        records: list[Record] = []
        failures = carry_out(
            planned, workers, lambda r: records.append(replace(r, arrays={})), progress=progress
        )
        return replace(_board(suite, records), failures=tuple(failures))

    folder = Path(out)
    store = Store(folder / "runs")
    _refuse_to_overwrite(folder, store)
    store.folder.mkdir(parents=True, exist_ok=True)
    waiting = store.missing(planned) if resume else planned
    failures = carry_out(waiting, workers, store.put, progress=progress)
    # Another process may add a run while the tables are written. The last to write looks again.
    seen = None
    while (files := store.files()) != seen:
        seen = files
        board = _board(suite, _current(suite, planned, files))
        board.write(folder)
    return replace(board, failures=tuple(failures))


def on_tasks(jobs: list[Job], tasks: Iterable[str] | None, suite: Suite) -> list[Job]:
    if not tasks:
        return jobs
    chosen = {spec(task).id for task in tasks}
    stock_ids = {task.partition("[")[0] for task in suite.tasks}
    for task in chosen - set(suite.tasks) - stock_ids:
        raise unknown_name(f"task of {suite.name}:", task, suite.tasks)
    return [job for job in jobs if chosen & {job.task.id, job.task.id.partition("[")[0]}]


def _refuse_to_overwrite(folder: Path, store: Store) -> None:
    if (folder / "runs.csv").exists() and not store.folder.is_dir():
        raise InputError(
            f"{folder} has a runs.csv that could not be rebuilt, since the folder holds no saved "
            "runs. Choose another folder."
        )


def _current(suite: Suite, planned: Sequence[Job], files: list[Path]) -> list[Record]:
    """The suite's runs among these files, each entry in its present definition or its latest."""
    fingerprints = {job.key[:2]: job.fingerprint for job in planned}
    records = [each for each in map(load_record, files) if each and each.row["suite"] == suite.name]
    latest = {record.key[:2]: record.key.fingerprint for record in records} | fingerprints
    return [record for record in records if record.key.fingerprint == latest[record.key[:2]]]


def _board(suite: Suite, records: list[Record]) -> "Board":
    from uqdbench.boards.board import Board, Rules  # pandas loads slowly: let the runs start first.

    return Board.of(Rules.of(suite), records)
