"""Running a suite into a folder."""

import contextlib
import sys
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from uqdbench.core.checks import as_count
from uqdbench.core.errors import InputError, unknown_name
from uqdbench.execution.jobs import Job, jobs_of
from uqdbench.execution.workers import Workers
from uqdbench.results.records import Record, file_stem, load_record
from uqdbench.results.store import Store, carry_out
from uqdbench.suites.listed import stock_suite
from uqdbench.suites.suite import Suite
from uqdbench.tasks.registry import spec

if TYPE_CHECKING:
    from uqdbench.results.board import Board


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
    every_job = jobs_of(suite, seeds)
    planned = on_tasks(every_job, tasks, suite)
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
    _set_aside_another_suite(folder, suite)
    # Another process may add a run while the tables are written. The last to write looks again.
    seen = None
    while (files := store.files()) != seen:
        seen = files
        board = _board(suite, _current(suite, every_job, files))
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


def _set_aside_another_suite(folder: Path, suite: Suite) -> None:
    """Its runs stay where they are, and its tables move to a folder of their own."""
    from uqdbench.results.board import Board

    try:
        earlier = Board.read(folder)
    except InputError:
        return  # There are no tables, or none worth keeping.
    if earlier.rules.name != suite.name:
        aside = folder / "earlier" / file_stem(earlier.rules.name)
        earlier.write(aside)
        for stale in (
            *folder.glob("figures/*.png"),
            folder / "index.html",
            folder / "recoveries.csv",
        ):
            with contextlib.suppress(FileNotFoundError):
                stale.replace(aside / stale.name)
        print(f"The tables of {earlier.rules.name} have moved to {aside}.", file=sys.stderr)


def _current(suite: Suite, jobs: Sequence[Job], files: list[Path]) -> list[Record]:
    """The suite's runs among these files, each entry in its present definition or its latest."""
    records = [each for each in map(load_record, files) if each and each.row["suite"] == suite.name]
    code = {each.key.algorithm: each.code for each in records}
    code |= {job.label: job.source.digest for job in jobs}
    records = [each for each in records if each.code == code[each.key.algorithm]]
    keys = [each.key for each in records] + [job.key for job in jobs]
    terms = {key[:2]: key.fingerprint for key in keys}
    return [each for each in records if each.key.fingerprint == terms[each.key[:2]]]


def _board(suite: Suite, records: list[Record]) -> "Board":
    from uqdbench.results.board import (  # pandas loads slowly: let the runs start first.
        Board,
        Rules,
    )

    return Board.of(Rules.of(suite), records)
