"""Archives saved as text: pyribs' CSV, pymap_elites' .dat, and rows of genes alone."""

import csv
import re
from pathlib import Path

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

Row = tuple[int, list[str]]  # A line's number, and its cells.


def read_table(path: Path, genes: int, dimensions: int) -> tuple[Floats, ...]:
    """The solutions, followed by their fitness and descriptors if the file has them."""
    header, rows = _split(path)
    width = len(header or rows[0][1])
    for line, cells in rows:
        if len(cells) > width or (not header and len(cells) < width):
            raise InputError(f"line {line} has {len(cells)} values, but the table has {width}.")
    columns = _named_columns(header) or _columns_by_count(header, width, genes, dimensions)
    values = _numbers(rows, [index for group in columns for index in group], header)
    if len(columns) == 1:
        return (values,)
    split = len(columns[0])
    return values[:, :split], values[:, split], values[:, split + 1 :]


def _split(path: Path) -> tuple[list[str], list[Row]]:
    """The header if there is one, and the rows below it. Titles and empty rows are left out."""
    lines = _lines(path)
    named = next((i for i, (_, line) in enumerate(lines) if _is_header(line.lower())), None)
    numeric = (i for i, (_, line) in enumerate(lines) if _is_data(line))
    start = next(numeric, None) if named is None else named
    if start is None:
        raise InputError("it holds no table of numbers.")
    first = lines[start][1]
    # A comma between digits alone may be a decimal mark, in a file that spaces separate.
    comma_or_space = "," if re.search(r"\D,|,\D|,\d+[.,]", first) else " "
    separator = next((mark for mark in "\t;|" if mark in first), comma_or_space)
    rows = [(number, _cells(line, separator)) for number, line in lines]

    above = rows[start - 1][1] if start and named is None else []
    if len(above) == len(rows[start][1]):
        start -= 1  # A header of other names, or a first row with a fault to report.
    top = rows[start][1]
    if named is None and not _is_numbering(top) and any(map(_NUMBER.fullmatch, top)):
        return [], rows[start:]
    # Files joined end to end repeat their header.
    below = [row for row in rows[start:] if row[1] != top]
    header = [cell.lower() for cell in top]
    if named is not None and lines[start][1].rstrip(" ").endswith((separator, '""')):
        header.append("")  # An unnamed last column.
    return header, below


def _lines(path: Path) -> list[tuple[int, str]]:
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"a text archive may have {MAX_BYTES // 2**30} GiB. Save it as .npz.")
    # Only names and numbers matter, and those are ASCII in every encoding but the wide ones.
    text = path.read_text(encoding="utf-8-sig", errors="replace")
    if "\0" in text:
        raise InputError("it is binary or UTF-16. Save it as CSV in UTF-8.")
    lines = [(n, line) for n, line in enumerate(text.split("\n"), 1) if re.search(r"\w", line)]
    # "# " starts a comment, or a header that NumPy wrote. "#DIV/0!" is a fault to report.
    comments = {n for n, line in lines if line.startswith("# ") and not _is_header(line.lower())}
    return [(n, line.removeprefix("# ")) for n, line in lines if n not in comments]


def _cells(line: str, separator: str) -> list[str]:
    if separator == " ":
        parts = line.split()
    else:
        parts = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    cells = [part.strip(' \t"') for part in parts]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _is_header(line: str) -> bool:
    names = _FIELDS["solution"].findall(line)
    return len(names) > 1 or (len(names) == 1 and "objective" in line)


def _is_numbering(cells: list[str]) -> bool:
    """Whether this is the header 0, 1, 2, ... that pandas gives a plain array."""
    names = cells[cells[0] == "" :]
    return len(names) > 2 and names == [str(number) for number in range(len(names))]


def _is_data(line: str) -> bool:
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


def _numbers(rows: list[Row], columns: list[int], header: list[str]) -> Floats:
    values = np.empty((len(rows), len(columns)))
    for row, (line, cells) in enumerate(rows):
        cells += [""] * (len(header) - len(cells))
        try:
            values[row] = [float(cells[index]) for index in columns]
        except ValueError:
            values[row] = [_number(cells[index]) for index in columns]
        if not np.isfinite(values[row]).all():
            index = columns[int(np.isfinite(values[row]).argmin())]
            place = f"line {line}, column {header[index] if header else index + 1}"
            raise InputError(f"{place}, must be a finite number, but is {cells[index]!r}.")
    return values


def _number(text: str) -> float:
    """A number as a spreadsheet may write it, or NaN."""
    if not _NUMBER.fullmatch(text):
        return np.nan
    return float(text.replace("−", "-").replace(",", "."))
