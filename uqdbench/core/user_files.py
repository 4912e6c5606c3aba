"""A user's own Python files: importing them, and sending what they define to other processes."""

import builtins
import functools
import hashlib
import importlib.util
import io
import sys
import sysconfig
import threading
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

from uqdbench.core.errors import InputError
from uqdbench.core.folders import PACKAGE, shipped

MODULE_PREFIX = "_uqdbench_file_"

_added_folders: list[str] = []
_pickling = threading.Lock()


@functools.cache
def is_users(file: str) -> bool:
    """Whether the file belongs neither to Python, to an installed package nor to uqdbench."""
    path = Path(file).resolve()
    theirs = (sysconfig.get_path("stdlib"), PACKAGE, shipped("baselines"), shipped("leaderboards"))
    installed = {"site-packages", "dist-packages"}.intersection(path.parts)
    return not installed and not any(path.is_relative_to(Path(each).resolve()) for each in theirs)


def is_users_module(name: str | None) -> bool:
    """True as well for a module that is typed in, or that cannot be imported by its name."""
    if name not in sys.modules or name == "__main__":
        return True
    file = getattr(sys.modules[name], "__dict__", {}).get("__file__")
    return isinstance(file, str) and file.endswith(".py") and is_users(file)


def import_place(place: str) -> ModuleType:
    """What stands before the colon in `file.py:Name` or `module:Name`."""
    if place.endswith(".py"):
        return import_file(place)
    try:
        return importlib.import_module(place)
    except (ModuleNotFoundError, TypeError, ValueError) as error:
        raise InputError(f"Cannot import {place!r}: {error}.") from None


def import_file(name: str | Path) -> ModuleType:
    """The file as a module. It can import the files beside it, and never another's namesakes."""
    path = Path(name).expanduser().resolve()
    if not path.is_file():
        raise InputError(f"There is no file {name}.")
    _make_findable(str(path.parent))
    # Named after its content, so that it shadows no package and an edit is never missed.
    module_name = MODULE_PREFIX + _short_digest(bytes(path.parent) + path.read_bytes())
    if module_name in sys.modules:
        return sys.modules[module_name]

    loader = _Loader(module_name, str(path), path.parent)
    spec = importlib.util.spec_from_file_location(module_name, path, loader=loader)
    assert spec is not None
    module = sys.modules[module_name] = importlib.util.module_from_spec(spec)
    try:
        loader.exec_module(module)
    except Exception as error:
        del sys.modules[module_name]
        raise InputError(f"Importing {name} failed: {type(error).__name__}: {error}") from error
    return module


def _short_digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


def _make_findable(folder: str) -> None:
    """For imports by a string, such as Gymnasium's entry points. The latest folder goes first."""
    if folder in _added_folders or folder not in {str(Path(each).resolve()) for each in sys.path}:
        _added_folders[:] = dict.fromkeys([folder, *_added_folders])
        sys.path[:] = [each for each in sys.path if each not in _added_folders] + _added_folders


class _Loader(SourceFileLoader):
    """Gives a module an `import` that looks in its own folder."""

    def __init__(self, name: str, path: str, folder: Path) -> None:
        super().__init__(name, path)
        self.folder = folder

    def exec_module(self, module: ModuleType) -> None:
        vars(module)["__builtins__"] = _builtins_for(self.folder)
        # From the source, since cached bytecode misses an edit made within the same second.
        exec(self.source_to_code(self.get_data(self.path), self.path), vars(module))


def _builtins_for(folder: Path) -> dict[str, Any]:
    return vars(builtins) | {"__import__": functools.partial(_import_beside, folder)}


def _import_beside(
    folder: Path,
    name: str,
    globals: Any = None,
    locals: Any = None,
    fromlist: Any = (),
    level: int = 0,
) -> Any:
    top = name.partition(".")[0]
    if level or not _needs_a_private_name(folder, top):
        return builtins.__import__(name, globals, locals, fromlist, level)
    package = f"{MODULE_PREFIX}{_short_digest(bytes(folder))}"
    if package not in sys.modules:
        sys.modules[package] = ModuleType(package)
        sys.modules[package].__path__ = [str(folder)]
    module = builtins.__import__(f"{package}.{name}", globals, locals, fromlist)
    return module if fromlist else sys.modules[f"{package}.{top}"]


def _needs_a_private_name(folder: Path, name: str) -> bool:
    """Whether the folder holds this module, and a plain import could give it or take another's."""
    if name == "__main__" or not PathFinder.find_spec(name, [str(folder)]):
        return False
    plain = importlib.util.find_spec(name)
    if plain is None or plain.origin is None:  # A folder without __init__.py has no origin.
        return plain is None or all(map(is_users, plain.submodule_search_locations or ()))
    if not plain.has_location or not is_users(plain.origin):
        return False
    return str(folder) in _added_folders or not Path(plain.origin).resolve().is_relative_to(folder)


class _Finder:
    """Hands the modules under a folder's private name to `_Loader`."""

    @staticmethod
    def find_spec(name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name.startswith(MODULE_PREFIX) else None
        if spec and isinstance(spec.loader, SourceFileLoader):
            folder = Path(sys.modules[name.partition(".")[0]].__path__[0])
            spec.loader = _Loader(name, str(spec.origin), folder)
        return spec


sys.meta_path.insert(0, _Finder)


def _function_beside(folder: Path, make: Any, arguments: tuple[Any, ...]) -> FunctionType:
    made = make(*arguments)
    scope = made.__globals__
    scope["__builtins__"] = _builtins_for(folder)
    return FunctionType(made.__code__, scope, made.__name__, made.__defaults__, made.__closure__)


def pickled(value: Any) -> bytes:
    """The value for another process, with the user's code as it stands in memory.

    A module that holds something unpicklable, such as a lock, is imported there by its name.
    """
    import cloudpickle

    class Pickler(cloudpickle.Pickler):
        def reducer_override(self, obj: Any) -> Any:
            """A function of a user's file keeps that file's `import`."""
            reduced = super().reducer_override(obj)
            own = isinstance(obj, FunctionType) and getattr(obj, "__builtins__", {}).get(
                "__import__"
            )
            if reduced is NotImplemented or not isinstance(own, functools.partial):
                return reduced
            return _function_beside, (own.args[0], *reduced[:2]), *reduced[2:]

    own = [name for name in list(sys.modules) if name != "__main__" and is_users_module(name)]
    nameless = [name for name in list(sys.modules) if name.startswith(MODULE_PREFIX)]

    def dumps(by_value: set[str]) -> bytes:
        modules = {sys.modules[name].__name__: sys.modules[name] for name in by_value}
        known = cloudpickle.list_registry_pickle_by_value()
        added = [m for name, m in modules.items() if name in sys.modules and name not in known]
        for module in added:
            cloudpickle.register_pickle_by_value(module)
        try:
            Pickler(buffer := io.BytesIO()).dump(value)
            return buffer.getvalue()
        finally:
            for module in added:
                cloudpickle.unregister_pickle_by_value(module)

    with _pickling:
        try:
            return dumps({*own, *nameless})
        except Exception:
            try:
                return dumps(set(nameless))
            except Exception as error:
                raise InputError(
                    f"Your code cannot be sent to another process: {error}. Build such objects "
                    "inside a function, or keep them in a module that can be imported."
                ) from error
