import statistics
import sys
import time
from pathlib import Path

import pytest

import uqdbench

sys.path.insert(0, str(Path(__file__).parent))


@pytest.fixture
def race(benchmark):
    """Times our way and each peer's in turns, so that both meet the same machine.

    pytest-benchmark holds our time. The peers' median times go into its `extra_info`: on a
    machine whose pace drifts, a best time tells who met the quiet moment.
    """

    def seconds(work, calls):
        start = time.perf_counter()
        for _ in range(calls):
            work()
        return (time.perf_counter() - start) / calls

    def calls_to_fill(work):
        """Also warms it up. A first call imports and compiles, so its time never counts."""
        work()
        return max(1, int(0.02 / seconds(work, 1)))

    def start(title, ours, rounds=7, **peers):
        calls = calls_to_fill(ours)
        their_calls = {name: calls_to_fill(work) for name, work in peers.items()}
        times = {name: [] for name in peers}

        def turn():
            for name, work in peers.items():
                times[name].append(seconds(work, their_calls[name]))

        def work():
            for _ in range(calls):
                ours()

        benchmark.pedantic(work, setup=turn, rounds=rounds)
        medians = {name.replace("_", " "): statistics.median(each) for name, each in times.items()}
        benchmark.extra_info.update(title=title, calls=calls, peers=medians)
        return benchmark.extra_info

    return start


@pytest.fixture
def peak_megabytes(python):
    def measure(code):
        report = "print([l for l in open('/proc/self/status') if 'VmHWM' in l][0].split()[1])"
        return int(python("-c", f"import numpy, uqdbench; {code}; {report}").stdout) // 1024

    return measure


@pytest.fixture
def sphere():
    """A NumPy function with six descriptor axes, registered as `Six-v0`."""

    def evaluate(solutions):
        return -(solutions**2).sum(axis=1), solutions[:, :6]

    uqdbench.register(
        "Six-v0", evaluate, genes=8, grid=uqdbench.Grid((6,) * 6), fitness_bounds=(-8, 0)
    )
    return evaluate
