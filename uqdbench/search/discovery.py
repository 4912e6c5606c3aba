"""Finding algorithms: by name, in a user's file, or in an installed package."""

import functools
import importlib
import pkgutil
import re
from collections.abc import Iterator, Mapping
from importlib.metadata import entry_points
from typing import Any

from uqdbench.core.errors import InputError, unknown_name
from uqdbench.core.folders import shipped
from uqdbench.core.user_files import import_file, import_place
from uqdbench.search.algorithm import METHODS

ENTRY_POINT_GROUP = "uqdbench.algorithms"

_BASELINES = "uqdbench.baselines."
# Names go into tables, pages and file names, so they hold nothing that those would interpret.
_NAME = re.compile(r"[A-Za-z][\w.-]{0,79}", re.ASCII)


class _Algorithms(Mapping[str, type]):
    """Every algorithm's class by name. A class is imported only when it is asked for."""

    def __getitem__(self, name: str) -> type:
        if name in baseline_names():
            return _sole_algorithm(importlib.import_module(_BASELINES + name.replace("-", "_")))
        if name in _plugins():
            return _checked(_plugins()[name].load())
        raise unknown_name("algorithm", name, self)

    def __contains__(self, name: object) -> bool:
        return name in baseline_names() or name in _plugins()

    def __iter__(self) -> Iterator[str]:
        return iter(sorted({*baseline_names(), *_plugins()}))

    def __len__(self) -> int:
        return len(list(iter(self)))

    def __repr__(self) -> str:
        return f"<algorithms: {', '.join(self)}>"


#: Every algorithm's class by name: the baselines, and those that installed packages offer.
algorithms: Mapping[str, type] = _Algorithms()


@functools.cache
def baseline_names() -> tuple[str, ...]:
    """A baseline's name is that of its file, with hyphens."""
    modules = pkgutil.iter_modules([str(shipped("baselines"))])
    return tuple(each.name.replace("_", "-") for each in modules if each.name[0] != "_")


@functools.cache
def _plugins() -> dict[str, Any]:
    return {each.name: each for each in entry_points(group=ENTRY_POINT_GROUP)}


def resolve(algorithm: str | type) -> type:
    """The class behind a name, `file.py:Class` or `module:Class`, or the class itself."""
    if not isinstance(algorithm, str):
        return _checked(algorithm)
    if algorithm.endswith(".py"):
        return _sole_algorithm(import_file(algorithm))
    place, colon, name = algorithm.rpartition(":")
    if not colon:
        return algorithms[algorithm]
    module = import_place(place)
    if not hasattr(module, name):
        raise unknown_name(f"class in {place}:", name, [c.__name__ for c in _defined_in(module)])
    return _checked(getattr(module, name))


def name_of(algorithm: str | type) -> str:
    """The name in results: the registered one, else the class's `name`, else its own."""
    if isinstance(algorithm, str) and algorithm in algorithms:
        return checked_name(algorithm)
    cls = resolve(algorithm)
    if cls.__module__.startswith(_BASELINES):
        return cls.__module__.removeprefix(_BASELINES).replace("_", "-")
    return checked_name(vars(cls).get("name", cls.__name__))


def checked_name(name: object) -> str:
    if not isinstance(name, str) or not _NAME.fullmatch(name):
        raise InputError(
            f"The name {name!r} is refused. A name starts with a letter and has at most 80 "
            "letters, digits, '-', '_' and '.'."
        )
    return name


def _missing_methods(cls: type) -> list[str]:
    abstract = getattr(cls, "__abstractmethods__", ())
    return [m for m in METHODS if m in abstract or not callable(getattr(cls, m, None))]


def _checked(cls: object) -> type:
    if not isinstance(cls, type):
        raise InputError(f"An algorithm is a name or a class, not {cls!r}.")
    if missing := _missing_methods(cls):
        methods = ", ".join(f"{method}()" for method in missing)
        raise InputError(f"{cls.__name__} is not an algorithm: it needs {methods}.")
    return cls


def _defined_in(module: Any) -> list[type]:
    classes = [each for each in vars(module).values() if isinstance(each, type)]
    return [each for each in classes if each.__module__ == module.__name__]


def _sole_algorithm(module: Any) -> type:
    public = [each for each in _defined_in(module) if not each.__name__.startswith("_")]
    found = [each for each in public if not _missing_methods(each)]
    if len(found) != 1:
        names = ", ".join(each.__name__ for each in found) or "none"
        raise InputError(
            f"{module.__file__} must define one class with ask, tell and elites, not: {names}."
        )
    return found[0]
