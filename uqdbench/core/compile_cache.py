"""Compiled kernels on disk: one file for each, named after all that went into it.

numba's own cache keeps an index beside numbered files, so a failed write, or two processes that
save at once, leave a key pointing at other code. It also misses a change in a called function or
an imported constant, and takes two thirds longer to a first result. So this replaces it, through
classes that numba does not promise to keep.
"""

import contextlib
import dis
import functools
import hashlib
import pickle
import sys
from collections.abc import Iterator
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numba
import numpy as np
from numba.core.caching import FunctionCache
from numba.core.runtime.nrt import rtsys
from numba.core.serialize import dumps

from uqdbench.core.files import replacing

_CHECKSUM_BYTES = hashlib.sha256().digest_size


class KernelCache(FunctionCache):
    def __init__(self, dispatcher: Any) -> None:
        function = dispatcher.py_func
        super().__init__(function)
        self._dispatcher = dispatcher
        module = Path(function.__code__.co_filename).stem
        self._stem = f"{module}.{function.__name__}.{sys.implementation.cache_tag}"

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        # numba would first import its whole compiler and scipy.linalg. Compiled code needs only
        # the memory runtime.
        rtsys.initialize(target_context)
        path = self._path(sig, target_context.codegen())
        with contextlib.suppress(OSError):
            content = path.read_bytes()
            payload = content[_CHECKSUM_BYTES:]
            if content == _sealed(path, payload):
                return self._impl.rebuild(target_context, pickle.loads(payload))
        return None

    def save_overload(self, sig: Any, data: Any) -> None:
        if not self._impl.check_cachable(data):
            return
        path = self._path(sig, data.codegen)
        with contextlib.suppress(OSError):  # A full disk should not stop a run.
            with replacing(path) as file:
                file.write(_sealed(path, dumps(self._impl.reduce(data))))
            for other in path.parent.glob(f"{self._stem}.*.kernel"):
                if other.suffixes[-3] != path.suffixes[-3]:  # Of earlier code.
                    other.unlink()

    def _path(self, sig: Any, codegen: Any) -> Path:
        code = _digest(*_ingredients(self._dispatcher, []))
        target = _digest(sig, codegen.magic_tuple(), numba.__version__, np.__version__)
        return Path(self.cache_path, f"{self._stem}.{code}.{target}.kernel")


def _sealed(path: Path, payload: bytes) -> bytes:
    return hashlib.sha256(path.name.encode() + payload).digest() + payload


def _digest(*parts: Any) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:20]


def _ingredients(value: Any, seen: list[FunctionType]) -> Iterator[Any]:
    """All that compiling freezes into a kernel. It is read from memory, as the compiler reads it:
    a file may have been edited since it was imported."""
    if hasattr(value, "py_func"):
        yield sorted(value.targetoptions.items())
        yield from _ingredients(value.py_func, seen)
    elif isinstance(value, FunctionType):
        yield value.__module__, value.__qualname__
        # NumPy's functions stand for numba's versions of them.
        if value not in seen and not value.__module__.startswith("numpy"):
            seen.append(value)
            closure = tuple(cell.cell_contents for cell in value.__closure__ or ())
            used = tuple(_look_up(value, names) for names in _global_names(value.__code__))
            yield from _ingredients((value.__code__, value.__defaults__, closure, used), seen)
    elif isinstance(value, CodeType):
        yield value.co_code, value.co_names, value.co_argcount
        yield from _ingredients(value.co_consts, seen)
    elif isinstance(value, tuple):
        yield len(value), getattr(value, "_fields", None)
        for each in value:
            yield from _ingredients(each, seen)
    elif isinstance(value, np.ndarray | np.generic):
        yield value.dtype, value.shape, value.tobytes()
    else:  # A function's repr holds its address, and a module's its folder.
        yield getattr(value, "__name__", value), getattr(value, "_fields", None)


@functools.cache
def _global_names(code: CodeType) -> list[list[str]]:
    """Each global that the code reads, with the attributes that follow it: `np.pi` and the like."""
    chains: list[list[str]] = []
    chain: list[str] = []
    for step in dis.get_instructions(code):
        if step.opname == "LOAD_GLOBAL":
            chains.append(chain := [step.argval])
        elif step.opname in ("LOAD_ATTR", "LOAD_METHOD"):
            chain.append(step.argval)
        elif step.opname != "EXTENDED_ARG":
            chain = []
    inner = [each for each in code.co_consts if isinstance(each, CodeType)]
    return chains + [chain for each in inner for chain in _global_names(each)]


def _look_up(function: FunctionType, names: list[str]) -> Any:
    value = function.__globals__.get(names[0])
    for name in names[1:]:
        if isinstance(value, ModuleType | type):
            value = getattr(value, name, None)
    return value
