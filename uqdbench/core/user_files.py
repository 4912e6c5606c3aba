"""Importing a user's own Python file."""

import hashlib
import importlib.util
import sys
from pathlib import Path
from types import ModuleType

from uqdbench.core.errors import InputError

MODULE_PREFIX = "_uqdbench_file_"


def import_place(place: str) -> ModuleType:
    """What stands before the colon in `file.py:Name` or `module:Name`."""
    if place.endswith(".py"):
        return import_file(place)
    try:
        return importlib.import_module(place)
    except (ModuleNotFoundError, TypeError, ValueError) as error:
        raise InputError(f"Cannot import {place!r}: {error}.") from None


def import_file(name: str | Path) -> ModuleType:
    """The file as a module. Like a script, it can import the files beside it."""
    path = Path(name).expanduser().resolve()
    if not path.is_file():
        raise InputError(f"There is no file {name}.")
    source = path.read_bytes()
    # Named after its content, so that it shadows no package and an edit is never missed.
    digest = hashlib.sha256(bytes(path.parent) + source).hexdigest()[:16]
    module_name = MODULE_PREFIX + digest
    if module_name in sys.modules:
        return sys.modules[module_name]

    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))
    module = ModuleType(module_name)
    module.__file__ = str(path)
    module.__spec__ = importlib.util.spec_from_file_location(module_name, path)
    sys.modules[module_name] = module
    try:
        # From the source, since cached bytecode misses an edit made within the same second.
        exec(compile(source, str(path), "exec"), vars(module))
    except Exception as error:
        del sys.modules[module_name]
        raise InputError(f"Importing {name} failed: {type(error).__name__}: {error}") from error
    return module
