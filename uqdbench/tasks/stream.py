"""A task's own random stream, of which no copy in another process draws the same numbers."""

import copy
import multiprocessing
import os
from multiprocessing.reduction import ForkingPickler
from typing import Any

import numpy as np

_forks = 0


def _count_fork() -> None:
    global _forks
    _forks += 1


if hasattr(os, "register_at_fork"):  # Windows cannot fork.
    os.register_at_fork(after_in_child=_count_fork)


def _process() -> tuple[int, object]:
    """The parent tells a spawned worker from the import of the main script that precedes it."""
    return _forks, multiprocessing.parent_process()


class Stream:
    """`copy.deepcopy` continues it. Any other copy goes its own way.

    Nothing tells how often the bytes of a pickle are loaded or a process is forked, so such a
    copy takes fresh entropy. multiprocessing loads each of its pickles once, so what it sends
    follows from the seed.
    """

    def __init__(self, rng: np.random.Generator | None = None) -> None:
        self._rng, self._owner = np.random.default_rng(rng), _process()

    def rng(self) -> np.random.Generator:
        if self._owner != _process():
            self._rng, self._owner = np.random.default_rng(), _process()
        return self._rng

    def __deepcopy__(self, memo: dict[int, Any]) -> Stream:
        return Stream(copy.deepcopy(self.rng()))

    def __reduce__(self) -> tuple[Any, ...]:
        return Stream, ()


ForkingPickler.register(Stream, lambda stream: (Stream, tuple(stream.rng().spawn(1))))
