import pickle
import sys

import pytest

from uqdbench import InputError
from uqdbench.core.user_files import import_file, pickled

MAIN = """
import json, utils
from parts.deep import VALUE
def late():
    import constants
    return constants.VALUE
"""


@pytest.fixture(autouse=True)
def own_path(monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))


def project(folder, value):
    (folder / "parts").mkdir(parents=True)
    (folder / "constants.py").write_text(f"VALUE = {value}")
    (folder / "json.py").write_text("raise RuntimeError('shadows the library')")
    for name in ("utils.py", "parts/deep.py"):
        (folder / name).write_text("from constants import VALUE")
    (folder / "algo.py").write_text(MAIN)
    return import_file(folder / "algo.py")


def test_two_files_never_share_a_helper(tmp_path):
    modules = project(tmp_path / "a", 1), project(tmp_path / "b", 2)
    assert [(m.utils.VALUE, m.VALUE, m.late()) for m in modules] == [(1, 1, 1), (2, 2, 2)]


def test_a_file_shares_the_modules_of_the_script_beside_it(tmp_path, python):
    (tmp_path / "config.py").write_text("VALUE = 1")
    (tmp_path / "algo.py").write_text("import config\nprint(config.VALUE)")
    code = (
        "import config, uqdbench.core.user_files as u; config.VALUE = 2; u.import_file('algo.py')"
    )
    assert python("-c", code).stdout == "2\n"


def test_code_travels_as_it_stands_in_memory(tmp_path, python):
    module = project(tmp_path / "a", 1)
    module.utils.VALUE = 7
    utils = module.utils
    (tmp_path / "sent").write_bytes(pickled(lambda: utils.VALUE))
    assert python("-c", "import pickle; print(pickle.load(open('sent', 'rb'))())").stdout == "7\n"


def test_a_module_that_does_not_pickle_goes_by_name_or_names_the_cause(tmp_path, monkeypatch):
    source = "import threading\nLOCK = threading.Lock()\ndef locked(): return LOCK.locked()"
    (tmp_path / "with_a_lock.py").write_text(source)
    monkeypatch.syspath_prepend(tmp_path)
    assert pickle.loads(pickled(__import__("with_a_lock").locked))() is False
    with pytest.raises(InputError, match=r"cannot be sent.*lock"):
        pickled(import_file(tmp_path / "with_a_lock.py").locked)


def test_a_late_import_finds_its_own_helper_in_another_process(tmp_path, python):
    (tmp_path / "sent").write_bytes(pickled([project(tmp_path / n, n).late for n in "12"]))
    code = "import pickle; print([late() for late in pickle.load(open('sent', 'rb'))])"
    assert python("-c", code).stdout == "[1, 2]\n"
