"""Who runs a simulator's episodes: this process, several others, or a Dask cluster.

Every sample comes with its seed, and a batch is never cut, so who runs what changes no result.
"""

import itertools
import pickle
import threading
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor, CancelledError
from contextlib import ExitStack, contextmanager
from typing import Any

import numpy as np

from uqdbench.core.checks import Floats, as_count
from uqdbench.core.errors import InputError, SimulatorError
from uqdbench.core.processes import dask_client, new_pool
from uqdbench.core.user_files import pickled
from uqdbench.tasks.meter import Meter
from uqdbench.tasks.simulator import Simulator

MAX_JOBS = 1024

# The most calls of the function in a share: enough to outweigh sending it, few enough for a
# progress bar to move.
_SHARE_CALLS = 32

Share = tuple[Floats, Floats]


class Crew:
    """Use it in a `with`. Its workers start with the first episode, and stop at the end."""

    def __init__(self, jobs: int | None = None, scheduler: str | None = None) -> None:
        self._jobs = 1 if jobs is None else as_count("jobs", jobs)
        if self._jobs > MAX_JOBS:
            raise InputError(f"jobs may be {MAX_JOBS:,} at most, not {self._jobs:,}.")
        if not isinstance(scheduler, str | None):
            raise InputError(f"scheduler must be a Dask scheduler's address, not {scheduler!r}.")
        self._scheduler = scheduler
        self._alone = self._jobs == 1 and not scheduler
        self._executor: Any = None
        self._lost: tuple[type[BaseException], ...] = ()
        self._sent: tuple[Simulator | None, bytes] = None, b""
        self._stops: ExitStack | None = None

    def __enter__(self) -> Crew:
        self._stops = ExitStack()
        return self

    def __exit__(self, *error: object) -> None:
        assert self._stops is not None
        self._stops.close()

    def evaluate(
        self, environment: Simulator, meter: Meter, solutions: Floats, simulator: Floats
    ) -> tuple[Floats, Floats]:
        """One sample of each solution. `simulator` holds their seeds."""
        if not self._alone and self._executor is None:
            assert self._stops is not None
            start = self._cluster if self._scheduler else self._processes
            self._executor = self._stops.enter_context(start())
        shares = self._shares(len(solutions), environment.batch_size or 1)
        work = [(solutions[share], simulator[share]) for share in shares]
        fitness = np.empty(len(solutions))
        descriptors = np.empty((len(solutions), environment.dimensions))
        for share, outcome in zip(shares, self._outcomes(environment, work), strict=True):
            fitness[share], descriptors[share] = outcome
            meter.add(len(outcome[0]))
        return fitness, descriptors

    def _shares(self, rows: int, batch: int) -> list[slice]:
        """Equally many for each worker, and two or more, so that one waits while the other runs."""
        calls = -(-rows // batch)
        count = min(calls, self._jobs * max(2, -(-calls // (self._jobs * _SHARE_CALLS))))
        edges = [batch * (calls * i // count) for i in range(count + 1)]
        return list(itertools.starmap(slice, itertools.pairwise(edges)))

    def _outcomes(self, environment: Simulator, work: list[Share]) -> Iterator[Share]:
        if self._alone:
            yield from (environment.evaluate(rows, simulator=seeds) for rows, seeds in work)
            return
        if self._sent[0] is not environment:
            self._sent = environment, pickled(environment)
        try:
            futures = [self._executor.submit(_work, self._sent[1], *share) for share in work]
            yield from (future.result() for future in futures)
        except self._lost as error:
            raise SimulatorError(f"A worker that ran the simulator was lost: {error}") from error

    @contextmanager
    def _processes(self) -> Iterator[Any]:
        import loky

        pool = new_pool(self._jobs, threads=max(1, loky.cpu_count() // self._jobs))
        self._lost = (BrokenExecutor,)
        try:
            yield pool
        finally:
            pool.shutdown(kill_workers=True)

    @contextmanager
    def _cluster(self) -> Iterator[Any]:
        with dask_client(str(self._scheduler)) as client:
            import distributed

            self._jobs = max(1, sum(client.nthreads().values()))
            self._lost = distributed.KilledWorker, CancelledError
            yield client.get_executor(pure=False)


# A Dask worker has several threads, and a simulator need not be safe to share among them.
_thread = threading.local()


def _work(environment: bytes, solutions: Floats, seeds: Floats) -> Share:
    if getattr(_thread, "pickled", None) != environment:
        _thread.environment, _thread.pickled = pickle.loads(environment), environment
    return _thread.environment.evaluate(solutions, simulator=seeds)
