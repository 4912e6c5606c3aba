"""Running many jobs at once, here or on a Dask cluster.

Either way a job runs in a child process that does nothing else meanwhile. So a job that hangs or
crashes can be told from the rest, and takes no other with it.
"""

import multiprocessing
import os
import queue
import signal
import threading
import time
import traceback
from collections.abc import Generator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass

import cloudpickle
import loky
from loky.process_executor import TerminatedWorkerError

from uqdbench.core.checks import as_count, as_finite
from uqdbench.core.errors import InputError
from uqdbench.execution.jobs import Job
from uqdbench.results.records import Record

_THREAD_LIMITS = ("NUMBA_NUM_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")


@dataclass(frozen=True)
class Failure:
    run: str
    cause: str

    def __str__(self) -> str:
        return f"{self.run} failed: {self.cause}"


Outcomes = Generator[Record | Failure, None, None]


@dataclass(frozen=True, kw_only=True)
class Workers:
    """Where jobs run: in `jobs` processes (by default one a core), or at a Dask `scheduler`."""

    jobs: int | None = None
    scheduler: str | None = None
    #: Seconds that one run may take.
    timeout: float | None = None

    def __post_init__(self) -> None:
        if self.jobs is not None:
            as_count("jobs", self.jobs)
        if self.timeout is not None and as_finite("timeout", self.timeout) <= 0:
            raise InputError(f"timeout must be positive, not {self.timeout}.")

    def outcomes(self, jobs: Sequence[Job]) -> Outcomes:
        """Each job's outcome, as it finishes."""
        if jobs and self.scheduler:
            yield from self._on_dask(jobs)
        elif jobs:
            yield from self._here(jobs)

    def _here(self, jobs: Sequence[Job]) -> Outcomes:
        processes = min(self.jobs or loky.cpu_count(), len(jobs))
        children = _Children(threads=max(1, loky.cpu_count() // processes))
        pool = ThreadPoolExecutor(processes)
        try:
            # Not kept in a list, so that each record's memory is free once it has been used.
            for done in as_completed(
                pool.submit(children.attempt, str(job), cloudpickle.dumps(job), self.timeout)
                for job in jobs
            ):
                yield done.result()
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
            children.stop()

    def _on_dask(self, jobs: Sequence[Job]) -> Outcomes:
        try:
            import distributed
        except ModuleNotFoundError:
            raise InputError('--scheduler needs Dask: pip install ".[dask]"') from None
        with distributed.Client(self.scheduler, timeout=10, set_as_default=False) as client:
            names = {
                client.submit(
                    _attempt_on_dask, str(job), cloudpickle.dumps(job), self.timeout, pure=False
                ): str(job)
                for job in jobs
            }
            for done in distributed.as_completed(names, loop=client.loop):
                name = names.pop(done)
                try:
                    yield done.result()
                except distributed.KilledWorker as error:
                    yield Failure(name, str(error))


class _Children:
    """Child processes, each lent to one job at a time and kept warm between jobs."""

    def __init__(self, threads: int) -> None:
        self._environment = dict.fromkeys(_THREAD_LIMITS, str(threads))
        # loky would take the libraries that a run imports for a leak, and restart the child.
        self._environment["LOKY_MAX_MEMORY_LEAK_SIZE"] = str(4 * 2**30)
        self._idle: queue.SimpleQueue[loky.ProcessPoolExecutor] = queue.SimpleQueue()
        self._living: list[loky.ProcessPoolExecutor] = []
        self._lock = threading.Lock()
        self._stopped = False

    def attempt(self, name: str, job: bytes, timeout: float | None) -> Record | Failure:
        try:
            child = self._idle.get_nowait()
        except queue.Empty:
            child = self._start()
        try:
            outcome = child.submit(_execute, job).result(timeout)
        except TimeoutError:
            child.shutdown(kill_workers=True)
            return Failure(name, f"it ran past the timeout of {timeout:g} s.")
        except TerminatedWorkerError as error:
            child.shutdown(kill_workers=True)
            codes = str(error).partition("exit codes of the workers are ")[2].partition("\n")[0]
            return Failure(name, f"its process died (exit code {codes.strip('{}') or 'unknown'}).")
        self._idle.put(child)
        return Failure(name, outcome) if isinstance(outcome, str) else outcome

    def _start(self) -> loky.ProcessPoolExecutor:
        with self._lock:
            if self._stopped:
                raise RuntimeError("The runs have been stopped.")
            setup = {"initializer": _prepare, "initargs": (os.getpid(),), "env": self._environment}
            child = loky.ProcessPoolExecutor(1, **setup)
            self._living.append(child)
            ready = child.submit(os.getpid)
        ready.result()  # So that starting up does not count against a job's timeout.
        return child

    def stop(self) -> None:
        with self._lock:
            self._stopped = True
            for child in self._living:
                child.shutdown(kill_workers=True)


_dask_children = _Children(threads=1)


def _attempt_on_dask(name: str, job: bytes, timeout: float | None) -> Record | Failure:
    # A daemon, as Dask's workers are, may start no child lest it be orphaned. Ours follow us out.
    multiprocessing.current_process().daemon = False
    return _dask_children.attempt(name, job, timeout)


def _prepare(parent: int) -> None:
    def follow_parent() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent deals with Ctrl-C.
    threading.Thread(target=follow_parent, daemon=True).start()


def _execute(job: bytes) -> Record | str:
    try:
        return cloudpickle.loads(job).execute()
    except InputError as error:
        return str(error)
    except BaseException:  # Including an algorithm's sys.exit().
        return "\n" + traceback.format_exc().rstrip()
