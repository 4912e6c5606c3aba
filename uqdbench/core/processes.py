"""Worker processes that keep to their share of the cores, and never outlive their parent."""

import os
import signal
import threading
import time
from collections.abc import Callable
from typing import Any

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
