CALLER = """
from callee import factor
from uqdbench.core.compiled import kernel

@kernel
def scaled(x):
    return factor() * x

print(scaled(2.0), sum(scaled.stats.cache_hits.values()))
"""
CALLEE = "from uqdbench.core.compiled import kernel\n@kernel\ndef factor():\n    return {}\n"


def test_the_cache_is_used_until_a_called_kernel_changes(python, tmp_path):
    (tmp_path / "caller.py").write_text(CALLER)
    (tmp_path / "callee.py").write_text(CALLEE.format("3"))
    assert python("caller.py").stdout.split() == ["6.0", "0"]
    assert python("caller.py").stdout.split() == ["6.0", "1"]
    (tmp_path / "callee.py").write_text(CALLEE.format("50"))
    assert python("caller.py").stdout.split() == ["100.0", "0"]


def test_works_where_no_cache_can_be_written(python, tmp_path):
    (tmp_path / "caller.py").write_text(CALLER)
    (tmp_path / "callee.py").write_text(CALLEE.format("3"))
    blocked = tmp_path / "__pycache__"
    blocked.write_text("A file in the way, which stops root too.")
    done = python("caller.py", HOME=str(blocked), XDG_CACHE_HOME=str(blocked), NUMBA_CACHE_DIR="")
    assert done.stdout.split() == ["6.0", "0"], done.stderr
