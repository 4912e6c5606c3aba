"""Spreading a batch over the cores that this process may use."""

import functools
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from typing import Any


def over_rows(work: Callable[[slice], object], rows: int, block: int) -> None:
    """Call `work` on slices of whole blocks that cover the rows, one slice to a thread.

    NUMBA_NUM_THREADS limits the threads. The workers of `run_suite` set it to their share.
    """
    import numba

    blocks = -(-rows // block)
    # Waking a thread costs about as much as a block.
    threads = max(1, min(numba.config.NUMBA_NUM_THREADS, blocks // 2))  # type: ignore[attr-defined]
    edges = [block * (blocks * i // threads) for i in range(threads + 1)]
    first, *others = map(slice, edges, edges[1:], strict=False)
    pending = [_pool(os.getpid()).submit(work, each) for each in others]
    work(first)
    for each in pending:
        each.result()


@functools.cache
def _pool(process: int) -> ThreadPoolExecutor:
    """One for each process, since threads do not survive a fork."""
    return ThreadPoolExecutor(os.cpu_count(), thread_name_prefix="uqdbench")


def one_blas_thread() -> AbstractContextManager[Any]:
    """Hold NumPy's matrix products to one thread, inside a `with`.

    BLAS sums in another order with more threads, and one seed must give one result.
    """
    limit: AbstractContextManager[Any] = _blas().limit(limits=1)
    return limit


@functools.cache
def _blas() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()
