"""Where work runs: in processes that never outlive their parent, or on a Dask cluster."""

import logging
import os
import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from uqdbench.core.errors import InputError

_THREAD_LIMITS = ("NUMBA_NUM_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")


def new_pool(processes: int, threads: int, prepare: Callable[[], object] = int) -> Any:
    """A loky executor. Each of its processes calls `prepare` first, and uses `threads` threads."""
    import loky

    # A limit that the user has set holds, and OpenMP's stands for the BLAS libraries' too.
    share = os.environ.get("OMP_NUM_THREADS", "")
    share = str(min(int(share), threads) if share.isdigit() else threads)
    environment = {name: os.environ.get(name, share) for name in _THREAD_LIMITS}
    # loky would take the libraries that the work imports for a leak, and restart the process.
    environment["LOKY_MAX_MEMORY_LEAK_SIZE"] = str(4 * 2**30)
    return loky.ProcessPoolExecutor(
        processes, initializer=_start, initargs=(os.getpid(), prepare), env=environment
    )


def _start(parent: int, prepare: Callable[[], object]) -> None:
    def follow_parent() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent deals with Ctrl-C.
    threading.Thread(target=follow_parent, daemon=True).start()
    prepare()


@contextmanager
def dask_client(address: str) -> Iterator[Any]:
    try:
        import distributed
    except ModuleNotFoundError:
        raise InputError('A scheduler needs Dask: pip install ".[dask]"') from None
    try:
        client = distributed.Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {address}: {error}") from None
    # It would log a traceback for a lost scheduler, which its callers report in a line.
    logger = logging.getLogger("distributed.client")
    level = logger.level
    logger.setLevel(logging.CRITICAL)
    try:
        with client:
            yield client
    finally:
        logger.setLevel(level)
