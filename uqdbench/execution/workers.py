"""Running many jobs at once, here or on a Dask cluster."""

import multiprocessing
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor, as_completed
from contextlib import closing
from dataclasses import dataclass, replace
from typing import Any

import loky
from tqdm import tqdm

from uqdbench.core.checks import as_count, as_finite
from uqdbench.core.errors import InputError
from uqdbench.core.processes import dask_client
from uqdbench.core.user_files import pickled
from uqdbench.execution.children import Children, Failure, Parcel
from uqdbench.execution.jobs import Job, require_packages
from uqdbench.tasks.meter import redraw_seconds

#: The position of each parcel and its outcome, as they finish.
type _Outcomes = Generator[tuple[int, Any]]


@dataclass(frozen=True, kw_only=True)
class Workers:
    """Where jobs run: in `jobs` processes (by default one a core), or at a Dask `scheduler`."""

    jobs: int | None = None
    scheduler: str | None = None
    #: Seconds that one run may take.
    timeout: float | None = None
    progress: bool = True

    def __post_init__(self) -> None:
        if self.jobs is not None:
            as_count("jobs", self.jobs)
        if self.timeout is not None and as_finite("timeout", self.timeout) <= 0:
            raise InputError(f"timeout must be positive, not {self.timeout}.")

    def carry_out[T](
        self, work: Callable[[Job], T], jobs: Sequence[Job], unit: str = "run"
    ) -> Iterator[tuple[Job, T | Failure]]:
        """Each job with its outcome, as it finishes. One failure stops no other job."""
        if not jobs:
            return
        require_packages(jobs)
        parcels = self._parcels(work, jobs)
        bar = {"unit": unit, "mininterval": redraw_seconds()}
        with closing(self._on_dask(parcels) if self.scheduler else self._here(parcels)) as outcomes:
            for at, outcome in tqdm(outcomes, total=len(jobs), disable=not self.progress, **bar):
                yield jobs[at], outcome

    def _parcels(self, work: Callable[[Job], Any], jobs: Sequence[Job]) -> list[Parcel]:
        # Processes that were asked for, and that get no run of their own, share its episodes.
        spare = 1 if self.scheduler else (self.jobs or 1) // len(jobs)
        inside: dict[str, Any] = {
            "jobs": spare if spare > 1 else None,
            "progress": self.progress and len(jobs) == 1,
        }
        packed = {
            plan: (pickled(replace(plan, **inside)), plan.tenant)
            for plan in dict.fromkeys(job.plan for job in jobs)
        }
        return [
            Parcel(work, str(job), packed[job.plan][0], job.seed, packed[job.plan][1], self.timeout)
            for job in jobs
        ]

    def _here(self, parcels: list[Parcel]) -> _Outcomes:
        processes = min(self.jobs or loky.cpu_count(), len(parcels))
        children = Children(threads=max(1, loky.cpu_count() // processes))
        pool = ThreadPoolExecutor(processes)
        try:
            waiting = {pool.submit(children.attempt, each): at for at, each in enumerate(parcels)}
            for done in as_completed(waiting):
                yield waiting.pop(done), done.result()  # Popped, so that its memory is freed.
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
            children.stop()

    def _on_dask(self, parcels: list[Parcel]) -> _Outcomes:
        with dask_client(str(self.scheduler)) as client:
            import distributed

            waiting = {
                client.submit(_attempt_on_dask, each, pure=False): at
                for at, each in enumerate(parcels)
            }
            for done in distributed.as_completed(waiting, loop=client.loop):
                at = waiting.pop(done)
                try:
                    outcome = done.result()
                except distributed.KilledWorker as error:
                    outcome = Failure(parcels[at].name, str(error))
                except (CancelledError, OSError, RuntimeError) as error:
                    raise ConnectionError(
                        f"The Dask scheduler at {self.scheduler} is gone, or lacks uqdbench "
                        f"({type(error).__name__}). Finished runs are saved: go on with --resume."
                    ) from None
                yield at, outcome


_dask_children = Children(threads=1)


def _attempt_on_dask(parcel: Parcel) -> Any:
    # A daemon, as Dask's workers are, may start no child lest it be orphaned. Ours follow us out.
    multiprocessing.current_process().daemon = False
    return _dask_children.attempt(parcel)
