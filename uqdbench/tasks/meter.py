"""Counting samples as they are drawn, with a progress bar for those who have to wait."""

import functools
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

#: Quicker work shows no bar.
PATIENCE_SECONDS = 2.0


class Meter:
    def __init__(self, progress: bool = False) -> None:
        self.count = 0
        self._progress = progress
        self._bar: Any = None

    def add(self, samples: int) -> None:
        self.count += samples
        if self._bar is not None:
            self._bar.update(samples)

    @contextmanager
    def showing(self, label: str, total: int) -> Iterator[None]:
        """A bar on stderr for the next `total` samples."""
        if not self._progress:
            yield
            return
        looks = {"unit": " evaluations", "leave": False, "miniters": 1 + total // 1000}
        looks["mininterval"] = redraw_seconds()
        try:
            with _bar_class()(
                desc=label, total=total, delay=PATIENCE_SECONDS, **looks
            ) as self._bar:
                yield
        finally:
            self._bar = None


def redraw_seconds() -> float:
    """Off a terminal, as in a cluster's log, a bar is redrawn rarely."""
    return 0.1 if sys.stderr.isatty() else 10


@functools.cache
def _bar_class() -> type:
    """tqdm without its thread and its lock between processes, which a later fork would trip on."""
    from tqdm import tqdm

    return type("Bar", (tqdm,), {"monitor_interval": 0, "_lock": threading.RLock()})
