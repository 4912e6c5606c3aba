"""Archives saved as text: pyribs' CSV, pymap_elites' .dat, and rows of genes alone."""

import csv
import re
import warnings
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from uqdbench.core.checks import Floats
from uqdbench.core.errors import InputError

MAX_BYTES = 2**30

_NUMBER = re.compile(r"[-+−]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?|[-+]?(nan|inf)", re.IGNORECASE)
_FIELDS = {
    "solution": re.compile(r"solutions?[ _-]*(\d+)"),
    "measures": re.compile(r"(?:measures?|behaviou?r|descriptors?)[ _-]*(\d+)"),
}
_FITNESS = ("objective", "fitness")

_SPARE_COLUMNS = 4  # For separators at the end of a line.
_TOP_LINES = 1000  # The table must begin within these.


class _Layout(NamedTuple):
    #: Empty if the table has none.
    header: list[str]
    separator: str
    #: How many lines come before the first row.
    skipped: int
    width: int


def read_table(path: Path, genes: int, dimensions: int) -> tuple[Floats, ...]:
    """The solutions, followed by their fitness and descriptors if the file has them."""
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"a text archive may have {MAX_BYTES // 2**30} GiB. Save it as .npz.")
    layout = _layout(path)
    columns = _named_columns(layout.header)
    columns = columns or _columns_by_count(layout.header, layout.width, genes, dimensions)
    values = _numbers(path, layout, [index for group in columns for index in group])
    if len(columns) == 1:
        return (values,)
    split = len(columns[0])
    return values[:, :split], values[:, split], values[:, split + 1 :]


def _layout(path: Path) -> _Layout:
    """Where the table begins, below any titles, and how it is laid out."""
    # Only names and numbers matter, and those are ASCII in every encoding but the wide ones.
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        lines = [line.rstrip("\n").lower() for line in islice(file, _TOP_LINES)]
    if any("\0" in line for line in lines):
        raise InputError("it is binary or UTF-16. Save it as CSV in UTF-8.")
    start = next((i for i, line in enumerate(lines) if _is_header(line) or _is_data(line)), None)
    if start is None:
        raise InputError("it holds no table of numbers.")
    # A title may be mostly numbers, so a named header further down comes first.
    start = next((i for i, line in enumerate(lines[: start + 20]) if _is_header(line)), start)
    # A comma between digits alone may be a decimal mark, in a file that spaces separate.
    comma_or_space = "," if re.search(r"\D,|,\D|,\d+[.,]", lines[start]) else " "
    separator = next((mark for mark in "\t;|" if mark in lines[start]), comma_or_space)

    top = _cells(lines[start], separator)
    if _is_header(lines[start]):
        unnamed_last = separator != " " and lines[start].rstrip('"').endswith(separator)
        return _Layout(top, separator, start + 1, len(top) + unnamed_last)
    if _is_numbering(top):
        return _Layout(top, separator, start + 1, len(top))
    above = next((i for i in reversed(range(start)) if re.search(r"\w", lines[i])), None)
    if above is None or len(names := _cells(lines[above], separator)) != len(top):
        return _Layout([], separator, start, len(top))
    if any(map(_NUMBER.fullmatch, names)):
        return _Layout([], separator, above, len(top))  # A first row with a fault to report.
    return _Layout(names, separator, start, len(top))


def _cells(line: str, separator: str) -> list[str]:
    line = line.removeprefix("# ")  # As NumPy writes a header.
    cells = next(csv.reader([line.strip(" ")], delimiter=separator, skipinitialspace=True))
    while cells and not cells[-1]:
        cells.pop()
    return [cell.strip() for cell in cells]


def _is_header(line: str) -> bool:
    names = _FIELDS["solution"].findall(line)
    return len(names) > 1 or (len(names) == 1 and "objective" in line)


def _is_numbering(cells: list[str]) -> bool:
    """Whether this is the header 0, 1, 2, ... that pandas gives a plain array."""
    names = cells[cells[0] == "" :]
    return len(names) > 2 and names == [str(number) for number in range(len(names))]


def _is_data(line: str) -> bool:
    if line.startswith("# "):
        return False
    words = re.findall(r'[^\s,;|"]+', line)
    return 2 * sum(bool(_NUMBER.fullmatch(word)) for word in words) > len(words) and (
        len(words) > 3 or all(_NUMBER.fullmatch(word) for word in words)
    )


def _named_columns(header: list[str]) -> list[list[int]] | None:
    solution, measures = (_numbered(header, field) for field in _FIELDS)
    fitness = [index for index, name in enumerate(header) if name in _FITNESS]
    if not solution:
        return None
    if len(fitness) > 1:
        raise InputError("it has more than one column of fitness.")
    if bool(fitness) != bool(measures):
        raise InputError(f"it lacks the column {'measures_0' if fitness else 'objective'}.")
    return [solution, fitness, measures] if fitness else [solution]


def _numbered(header: list[str], field: str) -> list[int]:
    """The columns field_0, field_1, ... in the order of their numbers, not of their names."""
    matches = ((_FIELDS[field].fullmatch(name), index) for index, name in enumerate(header))
    found = sorted((int(match[1]), index) for match, index in matches if match)
    first = min(found[0][0], 1) if found else 0
    for expected, (number, _) in enumerate(found, first):
        if number != expected:
            fault = (
                f"{field}_{number} stands twice"
                if number < expected
                else f"{field}_{expected} is missing"
            )
            raise InputError(f"the column {fault}.")
    return [index for _, index in found]


def _columns_by_count(
    header: list[str], width: int, genes: int, dimensions: int
) -> list[list[int]]:
    row_numbers = int(bool(header) and header[0] in ("", "unnamed: 0"))
    if width - row_numbers == genes and not set(header).intersection(_FITNESS):
        return [list(range(row_numbers, width))]
    first_gene = 1 + 2 * dimensions
    if not header and width == first_gene + genes:  # Fitness, centroid, descriptor, genes.
        return [list(range(first_gene, width)), [0], list(range(1 + dimensions, first_gene))]
    raise InputError(
        f"it has {width} columns and none is named solution_0. For this task, solutions alone have "
        f"{genes} columns, and a pymap_elites archive has {first_gene + genes} and no header."
    )


def _numbers(path: Path, layout: _Layout, columns: list[int]) -> Floats:
    import pandas as pd

    try:
        # A column with text among its numbers is looked at cell by cell, below.
        with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
            table = pd.read_csv(
                path,
                sep=r"\s+" if layout.separator == " " else layout.separator,
                header=None,
                names=range(layout.width + _SPARE_COLUMNS),
                skiprows=layout.skipped,
                skip_blank_lines=False,  # So that the index counts lines.
                skipinitialspace=True,
                keep_default_na=False,
                na_values=[""],
                encoding_errors="replace",
            )
    except pd.errors.ParserError as error:
        raise InputError(f"its rows do not line up: {error}") from None
    if not isinstance(table.index, pd.RangeIndex):  # Where pandas puts a first row's excess.
        raise InputError(
            f"line {layout.skipped + 1} has more values than the table's {layout.width}."
        )

    values = np.empty((len(table), len(columns)), order="F")
    for place, index in enumerate(columns):
        values[:, place] = (
            table[index] if table[index].dtype.kind in "fi" else table[index].map(_number)
        )
    spilling = table.iloc[:, layout.width :].notna().any(axis=1).to_numpy()
    faulty = ~np.isfinite(values).all(axis=1) | spilling
    for row, cells in zip(
        np.flatnonzero(faulty), table[faulty].to_numpy(object, na_value=""), strict=True
    ):
        texts, line = [str(cell).strip() for cell in cells], layout.skipped + row + 1
        # Empty rows, comments, and the header again where files were joined.
        if not any(texts) or texts[0].split()[:1] == ["#"] or _is_header(" ".join(texts).lower()):
            continue
        if spilling[row]:
            raise InputError(f"line {line} has more values than the table's {layout.width}.")
        index = columns[np.isfinite(values[row]).argmin()]
        name = layout.header[index] if layout.header else index + 1
        raise InputError(
            f"line {line}, column {name}, must be a finite number, not {texts[index]!r}."
        )
    return values[~faulty] if faulty.any() else values


def _number(text: object) -> float:
    """A number as a spreadsheet may write it, or NaN."""
    try:
        return float(str(text))
    except ValueError:
        plain = str(text).strip().replace("−", "-").replace(",", ".")
        return float(plain) if _NUMBER.fullmatch(plain) else np.nan
