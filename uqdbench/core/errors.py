"""The errors that a user can mend. The command line prints them without a traceback."""

from collections.abc import Iterable
from difflib import get_close_matches
from typing import Any


class InputError(ValueError):
    """An argument, a setting or a file is wrong. The message names the cause."""


class AlgorithmError(InputError):
    """An algorithm broke the interface, as by returning a wrong shape."""


class SimulatorError(InputError):
    """A task's simulator failed. `solution` is what it got, and `seed` that of its generator."""

    solution: Any = None
    seed: int | None = None


class UnknownNameError(InputError, KeyError):
    """No task, algorithm, suite or parameter has this name."""

    def __str__(self) -> str:
        return str(self.args[0])  # KeyError would quote it.


def unknown_name(kind: str, name: object, known: Iterable[str]) -> UnknownNameError:
    """The error for a name that is not among `known`, with the nearest that is."""
    by_lower_case = {choice.lower(): choice for choice in known}
    if nearest := get_close_matches(str(name).lower(), by_lower_case, n=1):
        advice = f"Did you mean {by_lower_case[nearest[0]]!r}?"
    else:
        advice = f"Choose from: {', '.join(by_lower_case.values()) or 'there are none'}."
    return UnknownNameError(f"Unknown {kind} {name!r}. {advice}")
