"""Digests of the code and the values that decide a run."""

import ast
import contextlib
import functools
import hashlib
import sys
from collections.abc import Iterable, Iterator
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from uqdbench.core.folders import PACKAGE, shipped
from uqdbench.core.user_files import is_users_module

#: The packages whose code can change what a run gives.
_DECISIVE = ("core", "tasks", "search", "interop", "evaluation", "recovery")
# Bookkeeping, which differs between processes that hold the same code.
_INCIDENTAL = {
    *("__builtins__", "__cached__", "__file__", "__loader__", "__spec__", "__warningregistry__"),
    *("__dict__", "__weakref__", "__doc__", "__slotnames__", "_abc_impl", "__annotations__"),
    *("__dataclass_fields__", "__dataclass_params__", "__firstlineno__"),
    *("__annotate__", "__annotate_func__", "__annotations_cache__", "__conditional_annotations__"),
}


def digest(*values: Any) -> str:
    """Alike in two processes just if they hold the same values, and the same code of the user's.

    It follows closures, globals, attributes and helper modules as they stand in memory. A
    library's code counts by its name alone. A value such as a lock counts by its type.
    """
    return _digest(values, {})


def users_modules(*values: Any) -> list[str]:
    """The names of the user's modules whose functions or classes the values lead to."""
    met: dict[int, tuple[Any, str]] = {}
    _digest(values, met)
    names = {each.__module__ for each, _ in met.values() if isinstance(each, FunctionType | type)}
    return sorted(name for name in names if name in sys.modules and is_users_module(name))


def _digest(value: Any, met: dict[int, tuple[Any, str]]) -> str:
    if value is None or type(value) in (bool, int, float, complex, str):
        return repr(value)
    if id(value) not in met:
        met[id(value)] = value, "a cycle"  # Holding the value keeps its id from being reused.
        hashed = hashlib.sha256(type(value).__qualname__.encode())
        if isinstance(value, bytes):
            hashed.update(value)
        elif isinstance(value, set | frozenset):
            hashed.update(repr(sorted(_digest(each, met) for each in value)).encode())
        else:
            hashed.update(repr([_digest(each, met) for each in _parts(value)]).encode())
        met[id(value)] = value, hashed.hexdigest()[:16]
    return met[id(value)][1]


def _parts(value: Any) -> Iterable[Any]:
    if type(value) in (list, tuple):
        return value
    if type(value) is dict:
        return value.items()
    if type(value) is np.ndarray and not value.dtype.hasobject:
        return str(value.dtype), value.shape, value.tobytes()
    if isinstance(value, CodeType):
        return value.co_code, value.co_consts, value.co_names, value.co_varnames
    if isinstance(value, ModuleType):
        return _attributes(value) if is_users_module(value.__name__) else [value.__name__]
    if isinstance(value, type):
        own = [value.__bases__, _attributes(value)] if is_users_module(value.__module__) else []
        return own or [value.__module__, value.__qualname__]
    if isinstance(value, FunctionType):
        return _function_parts(value)
    if isinstance(value, property):
        return [value.fget]
    if isinstance(value, functools.cached_property):
        return [value.func]
    try:
        # A compiled or cached function is the function inside, whatever it has stored so far.
        if isinstance(getattr(value, "__wrapped__", None), FunctionType):
            return [value.__wrapped__]
        return _pickled_parts(value)
    except Exception:
        # What does not pickle is not sent: the worker imports its module, which is then an input.
        return []


def _function_parts(function: FunctionType) -> Iterator[Any]:
    yield function.__qualname__
    for cell in function.__closure__ or ():
        yield [] if cell == type(cell)() else cell.cell_contents
    yield function.__defaults__, function.__kwdefaults__
    if is_users_module(function.__globals__.get("__name__")):
        scope = function.__globals__
        yield function.__code__, vars(function)
        yield {name: scope[name] for name in sorted(_names(function.__code__)) if name in scope}
    else:
        yield function.__module__


def _names(code: CodeType) -> set[str]:
    inner = (_names(each) for each in code.co_consts if isinstance(each, CodeType))
    return set(code.co_names).union(*inner)


def _pickled_parts(value: Any) -> list[Any]:
    import cloudpickle

    reducer = cloudpickle.Pickler.dispatch_table.get(type(value))
    reduced = reducer(value) if reducer else value.__reduce_ex__(4)
    if isinstance(reduced, str):
        return [reduced]
    parts = [list(each) if isinstance(each, Iterator) else each for each in reduced]
    if len(parts) > 2 and type(parts[2]) is dict:
        cached = functools.cached_property
        kept = (
            name
            for name in parts[2]
            if not isinstance(getattr(type(value), str(name), None), cached)
        )
        parts[2] = {name: parts[2][name] for name in kept}
    return parts


def _attributes(owner: Any) -> list[tuple[str, Any]]:
    return [each for each in sorted(vars(owner).items()) if each[0] not in _INCIDENTAL]


@functools.lru_cache(maxsize=256)  # Like the class, it stays as it was when it was first used.
def library_digest(algorithm: type, *, bare: bool = False) -> str:
    """Of the files of uqdbench that decide results, and those of an algorithm that is installed.

    With `bare`, comments, docstrings, layout and the versions of packages do not count.
    """
    files = sorted(_algorithm_files(algorithm), key=lambda file: file.name)
    packages = [] if bare else versions(getattr(algorithm, "requires", ()))
    return digest(_shared_digest(bare), [content(file, bare) for file in files], *packages)


def versions(packages: Iterable[str]) -> Iterator[str]:
    for name in packages:
        # Tables can be checked without an entry's package, and some go by another name in pip.
        with contextlib.suppress(PackageNotFoundError):
            yield f"{name}-{version(name)}"


@functools.cache  # Like the code that this process has imported, it stays as it was.
def _shared_digest(bare: bool) -> str:
    folders = [*(PACKAGE / name for name in _DECISIVE), shipped("leaderboards") / "best-known"]
    files = [file for folder in folders for file in sorted(folder.rglob("*.*")) if file.is_file()]
    return digest([content(file, bare) for file in files if "__pycache__" not in file.parts])


def _algorithm_files(algorithm: type) -> set[Path]:
    """Those of its installed classes, and of what they take from modules of their own package."""
    files: set[Path] = set()
    waiting = [cls.__module__ for cls in algorithm.__mro__ if not is_users_module(cls.__module__)]
    while waiting:
        scope = vars(sys.modules[name := waiting.pop()])
        file = Path(scope.get("__file__") or PACKAGE).resolve()
        shared = file.is_relative_to(PACKAGE) and not file.is_relative_to(shipped("baselines"))
        if file not in files and not shared and name.split(".")[0] not in sys.stdlib_module_names:
            files.add(file)
            used = [
                getattr(each, "__module__", getattr(each, "__name__", ""))
                for each in scope.values()
            ]
            package = name.split(".")[0] + "."
            waiting += [
                each for each in used if str(each).startswith(package) and each in sys.modules
            ]
    return files


def content(file: Path, bare: bool) -> bytes:
    """A file's bytes or, if `bare`, its code alone."""
    text = file.read_bytes().replace(b"\r\n", b"\n")  # git may change line ends on checkout.
    if not bare or file.suffix != ".py":
        return text
    tree = ast.parse(text)
    for node in ast.walk(tree):
        if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef) and ast.get_docstring(
            node
        ):
            del node.body[0]
    return ast.unparse(tree).encode()
