"""Settings on the command line: KEY=VALUE."""

import ast
import re
from collections.abc import Iterable
from typing import Any

from uqdbench.core.errors import InputError

_PAIR = re.compile(r"([^=\[]+(?:\[.*\])?:)?\s*([\w-]+)\s*=(.*)", re.DOTALL)


class Several(tuple[Any, ...]):
    """Values written as 1,2,4. In brackets they are one value."""


def parsed_pairs(pairs: Iterable[str] | None) -> dict[str, Any]:
    """A value is a Python literal, true or false, or else text. A key may start with `TASK:`."""
    settings = {}
    for pair in pairs or []:
        if not (match := _PAIR.fullmatch(pair)):
            raise InputError(f"A setting must look like key=value, not {pair!r}.")
        task, key, text = match.groups("")
        key = task + key.replace("-", "_")
        if key in settings:
            raise InputError(f"{key} is set twice. To sweep it, write {key}=1,2,4.")
        if key in ("algorithm", "task", "task_id", "seed"):
            raise InputError(f"{key} is not a parameter to set with key=value.")
        settings[key] = _value(text.strip())
    return settings


def _value(text: str) -> Any:
    try:
        listed = ast.parse(f"[{text}]", mode="eval").body
    except SyntaxError, ValueError:
        return text
    if isinstance(listed, ast.List) and len(listed.elts) > 1:
        return Several(_value(ast.unparse(each)) for each in listed.elts)
    try:
        return ast.literal_eval({"true": "True", "false": "False"}.get(text, text))
    except SyntaxError, ValueError:
        return text
