import importlib
import shutil
import sys

import numpy as np
import pytest

CALLER = """
import callee
from callee import factor
from constants import OFFSET, TABLE
from uqdbench.core.compiled import kernel

@kernel
def scaled(x):
    return factor() * x + OFFSET + TABLE[1000] + callee.SHIFT
"""
CALLEE = """
from uqdbench.core.compiled import kernel

SHIFT = 0

@kernel
def factor():
    return 3
"""
CONSTANTS = "import numpy\nOFFSET = 0\nTABLE = numpy.zeros(2000)\nTABLE[1000] = 0\n"
MODULES = {"caller": CALLER, "callee": CALLEE, "constants": CONSTANTS}


class Project:
    """Three modules, which `load` imports afresh, as a new process would."""

    def __init__(self, folder):
        self.folder = folder
        for name, source in MODULES.items():
            (folder / f"{name}.py").write_text(source)

    def edit(self, name, old, new):
        assert old in MODULES[name]
        (self.folder / f"{name}.py").write_text(MODULES[name].replace(old, new))

    def forget(self):
        for name in MODULES:
            sys.modules.pop(name, None)

    def load(self):
        self.forget()
        return importlib.import_module("caller")

    def call(self, x=2.0):
        """The result, and whether its code came from the cache."""
        caller = self.load()
        return caller.scaled(x), bool(caller.scaled.stats.cache_hits)

    def cached(self):
        return sorted(self.folder.rglob("caller.*.kernel"))


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setattr("numba.config.CACHE_DIR", "")
    project = Project(tmp_path)
    yield project
    project.forget()


def test_another_process_uses_the_cache_despite_a_new_comment(project, python):
    assert project.call() == (6, False)
    project.edit("caller", "@kernel", "# A comment.\n@kernel")
    done = python("-c", "import caller as c; print(c.scaled(2.0), len(c.scaled.stats.cache_hits))")
    assert done.stdout.split() == ["6.0", "1"], done.stderr


@pytest.mark.parametrize(
    ("edit", "result"),
    [
        (("caller", "* x", "/ x"), 1.5),
        (("callee", "return 3", "return 50"), 100),
        (("callee", "SHIFT = 0", "SHIFT = 1"), 7),
        (("constants", "OFFSET = 0", "OFFSET = 2"), 8),
        (("constants", "[1000] = 0", "[1000] = 3"), 9),
    ],
)
def test_a_change_to_anything_that_a_kernel_uses_compiles_it_again(project, edit, result):
    assert [project.call(), project.call()] == [(6, False), (6, True)]
    project.edit(*edit)
    assert project.call() == (result, False)
    assert len(project.cached()) == 1


def test_an_edit_between_import_and_first_call_leaves_no_old_code(project):
    caller = project.load()
    project.edit("caller", "* x", "/ x")
    assert caller.scaled(2.0) == 6
    assert project.call() == (1.5, False)


@pytest.mark.parametrize("failing_write", [0, 1])
def test_a_failed_write_leaves_no_old_code(project, python, failing_write):
    project.call()
    project.edit("caller", "* x", "/ x")
    code = f"""
import errno, itertools, os, caller
writes, replace = itertools.count(), os.replace
def full_disk(*paths):
    if next(writes) >= {failing_write}:
        raise OSError(errno.ENOSPC, "No space left on device")
    replace(*paths)
os.replace = full_disk
print(caller.scaled(2.0), caller.scaled(2))
"""
    assert python("-B", "-c", code).stdout.split() == ["1.5", "1.5"]
    assert [project.call(2.0)[0], project.call(2)[0]] == [1.5, 1.5]


def test_a_damaged_or_misplaced_file_is_compiled_again(project):
    project.call(2.0)
    [for_floats] = project.cached()
    project.call(np.int32(2))
    [for_integers] = set(project.cached()) - {for_floats}
    shutil.copy(for_integers, for_floats)
    assert project.call(0.5) == (1.5, False)
    for_floats.write_bytes(for_floats.read_bytes()[:-100])
    assert [project.call(0.5), project.call(0.5)] == [(1.5, False), (1.5, True)]


def test_works_where_no_cache_can_be_written(project, python, tmp_path):
    blocked = tmp_path / "__pycache__"
    blocked.write_text("A file in the way, which stops root too.")
    code = "import caller; print(caller.scaled(2.0))"
    done = python("-c", code, HOME=str(blocked), XDG_CACHE_HOME=str(blocked), NUMBA_CACHE_DIR="")
    assert done.stdout.split() == ["6.0"], done.stderr
