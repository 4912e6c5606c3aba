"""What a run's fingerprint notices, and what it must not."""

import threading
from dataclasses import dataclass

import numpy as np
import pytest

import uqdbench
from uqdbench import Entry, Suite
from uqdbench.execution.digests import digest, library_digest
from uqdbench.execution.jobs import jobs_of

TASK = "RedundantArm-GaussFitness-v0"


def scaled(scale):
    return lambda x: scale * x


class Schedule:
    def __init__(self, rate):
        self.rate = rate


@pytest.mark.parametrize(
    "make",
    [
        scaled,
        Schedule,
        lambda v: lambda x, scale=v: scale * x,
        lambda v: np.where(np.arange(5000) == 2500, v, 0),  # Its repr hides the difference.
        lambda v: {"deep": [{frozenset([v, "a"])}]},
        lambda v: type("Kind", (), {"rate": v}),
        lambda v: Schedule(v).__init__,
        np.random.default_rng,
    ],
)
def test_equal_values_give_one_digest_and_others_another(make):
    assert digest(make(1)) == digest(make(1)) != digest(make(2))


def test_a_lock_does_not_make_each_process_another():
    assert digest(scaled(threading.Lock())) == digest(scaled(threading.Lock()))


def test_a_setting_that_is_an_object_has_a_steady_label():
    @dataclass
    class Unhashable:
        rate: float

    entries = [
        Entry("map-elites", {"a": value}) for value in (scaled, Unhashable(1), Unhashable(1))
    ]
    labels = [each.label for each in Suite("mine", tasks=[TASK], entries=entries).entries]
    assert (len(labels), labels[0]) == (2, "map-elites[a=<function scaled>]")


INPUTS = """
import contextlib, json, os, time
from uqdbench.execution import inputs
inputs.watch()
inputs.begin_job()
time.sleep(0.05)
os.system("echo 1 > result.txt")
for name in ("result.txt", "config.json", "absent.json", "log.txt"):
    with contextlib.suppress(OSError):
        open(name).close()
open("log.txt", "a").close()
read = inputs.files_read([])
print(sorted(json.loads(read)), inputs.still_hold(read))
open("absent.json", "w").close()
print(inputs.still_hold(read))
"""


def test_inputs_are_what_a_run_reads_or_misses_and_not_what_it_makes(python, tmp_path):
    (folder := tmp_path / "uqdbench-analysis").mkdir()
    for name in ("config.json", "log.txt"):
        (folder / name).write_text("1")
    assert python("-c", INPUTS, cwd=folder).stdout == "['absent.json', 'config.json'] True\nFalse\n"


SCRIPT = """
import dataclasses, enum, functools, logging, numba, uqdbench, helper
from uqdbench.execution.jobs import jobs_of
LOG, NAMES = logging.getLogger("mine"), {"a", "b", "c", "d"}
Mode = enum.Enum("Mode", "ON OFF")

@numba.njit
def compiled(x): return 2 * x

@functools.cache
def cached(): return LOG.name, NAMES, Mode.ON

def objective(x): return compiled(x[:, 0]) * helper.scale() * len(cached()), x

@dataclasses.dataclass(kw_only=True)
class Mine(uqdbench.algorithms["map-elites"]):
    rate: float = 1.0

uqdbench.register("Mine-v0", objective, genes=2, grid=uqdbench.Grid((2, 2)), fitness_bounds=(0, 9))
SUITE = uqdbench.Suite("s", tasks=["Mine-v0"], entries=[Mine])
def show(): print(jobs_of(SUITE)[0].plan.fingerprint)
show()
uqdbench.run(Mine, "Mine-v0", budget=128)
open("helper.py", "w").write("def scale(): return 22")
show()
"""


def test_code_counts_as_it_stands_in_memory_and_alike_in_every_process(python, tmp_path):
    (tmp_path / "script.py").write_text(SCRIPT)
    (tmp_path / "helper.py").write_text("def scale(): return 1")
    runs = [python("script.py", PYTHONHASHSEED=seed) for seed in "123"]
    first, second, third = (each.stdout.split() for each in runs)
    assert first[0] == first[1] != second[0], runs[0].stderr  # Edited, but not reloaded.
    assert second == third


def test_the_version_of_a_required_package_counts(monkeypatch):
    def library(name, version):
        monkeypatch.setattr("uqdbench.execution.digests.version", lambda package: version)
        return library_digest.__wrapped__(uqdbench.algorithms[name])

    assert library("cma-me", "0.12") != library("cma-me", "0.13")
    assert library("map-elites", "0.12") == library("map-elites", "0.13")


def test_the_suite_and_the_label_are_no_part_of_it():
    def fingerprint(name="one", label="", **settings):
        entry = Entry("map-elites", settings, label=label)
        return jobs_of(Suite(name, tasks=[TASK], entries=[entry]))[0].plan.fingerprint

    assert fingerprint() == fingerprint("two", "map-elites-again") != fingerprint(samples=2)


@pytest.mark.parametrize("seeds", [range(10**9), iter(int, 1), [], 5])
def test_endless_seeds_are_refused_at_once(seeds):
    with pytest.raises(uqdbench.InputError, match="1 to 100,000 seeds"):
        uqdbench.run_suite("uqd-2023", seeds=seeds)


def test_too_many_runs_are_refused_at_once():
    with pytest.raises(uqdbench.InputError, match="1,000,000 runs"):
        uqdbench.run_suite("uqd-2023", seeds=range(100_000))
