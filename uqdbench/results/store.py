"""A folder of finished runs, one file each, that several processes may fill at once."""

import sys
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from tqdm import tqdm

from uqdbench.execution.jobs import Job, require_packages
from uqdbench.execution.workers import Failure, Workers
from uqdbench.results.records import Record, RunKey, load_record


class Store:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def files(self) -> list[Path]:
        """Oldest first."""
        return sorted(self.folder.glob("*.npz"), key=lambda f: (f.stat().st_mtime_ns, f.name))

    def get(self, key: RunKey, *, arrays: bool = False) -> Record | None:
        path = self.folder / key.file_name
        return load_record(path, arrays=arrays) if path.is_file() else None

    def put(self, record: Record) -> None:
        record.save(self.folder / record.key.file_name)

    def put_scores(self, record: Record) -> None:
        self.put(replace(record, arrays={}))

    def missing(self, jobs: Iterable[Job]) -> list[Job]:
        return [job for job in jobs if self.get(job.key) is None]


def carry_out(
    jobs: Sequence[Job], workers: Workers, keep: Callable[[Record], None], *, progress: bool
) -> list[Failure]:
    """Run the jobs, handing each record to `keep` as it comes. One failure stops no other run."""
    require_packages(jobs)
    failures = []
    # Off a terminal, as in a cluster's log, the bar is redrawn rarely.
    interval = 0.1 if sys.stderr.isatty() else 10
    with closing(workers.outcomes(jobs)) as outcomes:
        hidden = not (progress and jobs)
        for outcome in tqdm(
            outcomes, total=len(jobs), unit="run", disable=hidden, mininterval=interval
        ):
            if isinstance(outcome, Failure):
                failures.append(outcome)
            else:
                keep(outcome)
    return sorted(failures, key=str)
