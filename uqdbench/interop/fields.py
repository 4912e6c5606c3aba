"""The names that libraries give to solutions, fitness and descriptors, as arrays or as columns."""

import re
from collections.abc import Mapping
from typing import Any

from uqdbench.core.errors import InputError
from uqdbench.interop.qdax import QDAX_FIELDS, qdax_elites
from uqdbench.search.algorithm import Elites

LAYOUTS = (Elites._fields, ("solution", "objective", "measures"), QDAX_FIELDS)

NUMBERED = {
    "solution": re.compile(r"solutions?[ _-]*(\d+)"),
    "measures": re.compile(r"(?:measures?|behaviou?r|descriptors?)[ _-]*(\d+)"),
}
FITNESS = ("objective", "fitness")


def from_fields(fields: Mapping[str, Any]) -> tuple[Any, ...]:
    """The solutions, followed by their fitness and descriptors unless they stand alone."""
    for layout in LAYOUTS:
        arrays = [fields[name] for name in layout if name in fields]
        if len(arrays) == len(layout):
            return qdax_elites(*arrays) if layout == QDAX_FIELDS else tuple(arrays)
        if layout[0] in fields and len(fields) == 1:
            return (arrays[0],)
    held = ", ".join(map(str, fields)) or "no named arrays"
    choices = "; or ".join(", ".join(layout) for layout in LAYOUTS)
    raise InputError(f"The archive holds {held}, but needs {choices}.")


def named_columns(header: list[str]) -> list[list[int]] | None:
    """The columns of the solutions, followed by those of fitness and descriptors if there are any.

    The names are in lower case. None if none of them is a gene's.
    """
    solution, measures = (_numbered(header, field) for field in NUMBERED)
    fitness = [index for index, name in enumerate(header) if name in FITNESS]
    if not solution:
        return None
    if len(fitness) > 1:
        raise InputError("The archive has more than one column of fitness.")
    if bool(fitness) != bool(measures):
        raise InputError(
            f"The archive lacks the column {'measures_0' if fitness else 'objective'}."
        )
    return [solution, fitness, measures] if fitness else [solution]


def _numbered(header: list[str], field: str) -> list[int]:
    """The columns field_0, field_1, ... in the order of their numbers, not of their names."""
    matches = ((NUMBERED[field].fullmatch(name), index) for index, name in enumerate(header))
    found = sorted((int(match[1]), index) for match, index in matches if match)
    first = min(found[0][0], 1) if found else 0
    for expected, (number, _) in enumerate(found, first):
        if number < expected:
            raise InputError(f"The column {field}_{number} stands twice.")
        if number > expected:
            raise InputError(f"The column {field}_{expected} is missing.")
    return [index for _, index in found]
