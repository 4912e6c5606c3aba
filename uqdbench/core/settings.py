"""Keyword settings as frozen data, and labels such as `name[sigma=0.3]` that spell them out."""

import ast
import inspect
import re
from annotationlib import Format
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np

from uqdbench.core.errors import InputError, unknown_name


class Settings(Mapping[str, Any]):
    """A mapping that cannot change, and so can be hashed and shared."""

    def __init__(self, values: Mapping[str, Any] | None = None) -> None:
        if not isinstance(values, Mapping | None):
            raise InputError(f"Settings must map names to values, but got {values!r}.")
        self._values = {key: frozen(value) for key, value in sorted((values or {}).items())}

    def __getitem__(self, key: str) -> Any:
        return self._values[key]

    def __contains__(self, key: object) -> bool:
        return key in self._values

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def __hash__(self) -> int:
        return hash(tuple(self._values.items()))

    def __repr__(self) -> str:
        return repr(self._values)


def frozen(value: Any) -> Any:
    """The value with tuples for sequences, and Python's numbers for NumPy's."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, Mapping):
        return Settings(value)
    if isinstance(value, list | tuple):
        return tuple(frozen(each) for each in value)
    return value


def spell(settings: Mapping[str, Any]) -> str:
    return without_addresses(", ".join(f"{k}={value!r}" for k, value in Settings(settings).items()))


def without_addresses(text: str) -> str:
    """The repr of a function or an object is then the same in every process."""
    return re.sub(r" at 0x[0-9a-fA-F]+(?=>)", "", text)


def label(name: str, settings: Mapping[str, Any]) -> str:
    return f"{name}[{spell(settings)}]" if settings else name


def parse_label(text: str) -> tuple[str, dict[str, Any]]:
    """The name and the settings in a label. Values are literals: nothing in them is run."""
    name, bracket, rest = text.partition("[")
    if not bracket:
        return name, {}
    try:
        call = ast.parse(f"settings({rest.removesuffix(']')})", mode="eval").body
        if not isinstance(call, ast.Call) or call.args or not rest.endswith("]"):
            raise SyntaxError
        return name, {str(each.arg): ast.literal_eval(each.value) for each in call.keywords}
    except SyntaxError, ValueError:
        raise InputError(
            f"Cannot read the settings in {text!r}: write them as name[key=literal, ...]."
        ) from None


def parameters_of(function: Callable[..., Any]) -> list[inspect.Parameter]:
    """An annotation may name what was imported only for a type checker."""
    signature = inspect.signature(function, annotation_format=Format.FORWARDREF)
    return list(signature.parameters.values())


def check_keywords(
    owner: str, function: Callable[..., Any], given: Mapping[str, Any], skip: int = 0
) -> None:
    """Raise unless `function` takes just these keywords after its first `skip` arguments."""
    parameters = parameters_of(function)[skip:]
    named = [p for p in parameters if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)]
    names = [parameter.name for parameter in named]
    if not any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters):
        for key in given:
            if key not in names:
                raise unknown_name(f"{owner} parameter", key, names)
    for parameter in named:
        if parameter.default is parameter.empty and parameter.name not in given:
            raise InputError(f"{owner} needs the parameter {parameter.name!r}.")
