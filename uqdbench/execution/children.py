"""Child processes that each do one job at a time.

So a job that hangs or crashes can be told from the rest, and takes no other with it.
"""

import os
import pickle
import threading
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import loky
from loky.process_executor import TerminatedWorkerError

from uqdbench.core.errors import InputError
from uqdbench.core.processes import new_pool
from uqdbench.execution import inputs
from uqdbench.execution.digests import library_digest
from uqdbench.execution.jobs import Job
from uqdbench.search.discovery import resolve


@dataclass(frozen=True)
class Failure:
    run: str
    cause: str

    def __str__(self) -> str:
        return f"{self.run} failed: {self.cause}"


class Parcel(NamedTuple):
    """A job on its way to a child, which will call `work` on it."""

    work: Callable[[Job], Any]
    name: str
    pickled_plan: bytes
    seed: int
    tenant: str
    timeout: float | None


class Children:
    """Each is kept warm between jobs, until one comes with other code of the user's."""

    def __init__(self, threads: int) -> None:
        self._threads = threads
        self._idle: list[tuple[str, loky.ProcessPoolExecutor]] = []
        self._living: set[loky.ProcessPoolExecutor] = set()
        self._lock = threading.Lock()
        self._stopped = False

    def attempt(self, parcel: Parcel) -> Any:
        """What the work returns, or a `Failure`."""
        child = self._lend(parcel.tenant)
        try:
            outcome = child.submit(_execute, parcel).result(parcel.timeout)
        except TimeoutError:
            cause = f"it ran past the timeout of {parcel.timeout:g} s."
        except TerminatedWorkerError as error:
            codes = str(error).partition("exit codes of the workers are ")[2].partition("\n")[0]
            cause = f"its process died (exit code {codes.strip('{}') or 'unknown'})."
        else:
            with self._lock:
                self._idle.append((parcel.tenant, child))
            return outcome
        child.shutdown(kill_workers=True)
        return Failure(parcel.name, cause)

    def _lend(self, tenant: str) -> loky.ProcessPoolExecutor:
        with self._lock:
            if self._stopped:
                raise RuntimeError("The runs have been stopped.")
            if self._idle:
                self._idle.sort(key=lambda idle: idle[0] == tenant)
                previous, child = self._idle.pop()
                if previous == tenant:
                    return child
                child.shutdown(kill_workers=True)
                self._living.discard(child)
            child = new_pool(1, self._threads, inputs.watch)
            self._living.add(child)
            ready = child.submit(os.getpid)
        ready.result()  # So that starting up does not count against a job's timeout.
        return child

    def stop(self) -> None:
        with self._lock:
            self._stopped = True
            for child in self._living:
                child.shutdown(kill_workers=True)


def _execute(parcel: Parcel) -> Any:
    inputs.begin_job()
    try:
        plan = pickle.loads(parcel.pickled_plan)
        if library_digest(resolve(plan.source.load())) != plan.library:
            raise InputError(
                "its worker has another version of uqdbench or of the algorithm than this process. "
                "Install the same one everywhere, and restart what was running when it changed."
            )
        return parcel.work(Job(plan, parcel.seed))
    except InputError as error:
        return Failure(parcel.name, str(error))
    except BaseException:  # Including an algorithm's sys.exit().
        return Failure(parcel.name, "\n" + traceback.format_exc().rstrip())
