import sys
import time
from pathlib import Path

import pytest

sys.path.insert(0, str(Path(__file__).parent))


@pytest.fixture
def race(benchmark):
    """Times our way and each peer's in turns, so that both meet the same machine.

    pytest-benchmark holds our time. The peers' best times go into its `extra_info`.
    """

    def seconds(work, calls):
        start = time.perf_counter()
        for _ in range(calls):
            work()
        return (time.perf_counter() - start) / calls

    def calls_to_fill(work):
        """Also warms it up. A first call imports and compiles, so its time never counts."""
        work()
        once = seconds(work, 1)
        return max(1, int(0.02 / once)), once

    def start(title, ours, rounds=5, **peers):
        calls, _ = calls_to_fill(ours)
        warmed = {name: calls_to_fill(work) for name, work in peers.items()}
        times = {name: [once] for name, (_, once) in warmed.items()}

        def turn():
            for name, work in peers.items():
                if min(times[name]) < 3:  # A slow peer's time is steady enough.
                    times[name].append(seconds(work, warmed[name][0]))

        def work():
            for _ in range(calls):
                ours()

        benchmark.pedantic(work, setup=turn, rounds=rounds)
        best = {name.replace("_", " "): min(each) for name, each in times.items()}
        benchmark.extra_info.update(title=title, calls=calls, peers=best)
        return benchmark.extra_info

    return start


@pytest.fixture
def peak_megabytes(python):
    def measure(code):
        report = "print([l for l in open('/proc/self/status') if 'VmHWM' in l][0].split()[1])"
        return int(python("-c", f"import numpy, uqdbench; {code}; {report}").stdout) // 1024

    return measure
