"""Archives saved as text: pyribs' CSV, maps without a header, and rows of genes alone."""

import csv
import gzip
import re
import warnings
import zlib
from itertools import islice
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np

from uqdbench.core.checks import Floats
from uqdbench.core.errors import InputError
from uqdbench.interop.admission import Offer
from uqdbench.interop.fields import FITNESS, NUMBERED, named_columns

MAX_BYTES = 2**30

_NUMBER = re.compile(r"[-+−]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?|[-+]?(nan|inf)", re.IGNORECASE)
# Tables without a header: solutions alone, pymap_elites' today and earlier, and the hexapod maps'.
_ORDERS = (
    "genes",
    "fitness,centroid,descriptor,genes",
    "fitness,descriptor,genes",
    "descriptor,fitness,genes",
)

_SPARE_COLUMNS = 4  # For separators at the end of a line.
_TOP_LINES = 1000  # The table must begin within these.


class _Layout(NamedTuple):
    #: Empty if the table has none.
    header: list[str]
    separator: str
    #: How many lines come before the first row.
    skipped: int
    width: int


def read_table(path: Path, genes: int, dimensions: int, order: str | None) -> Offer:
    """`order` names the columns of a table that has no header, where its width leaves a choice."""
    try:
        _require_size(path)
        layout = _layout(path)
        if order is not None and layout.header:
            raise InputError("It has a header, and columns is for a table without one.")
        if not layout.header:
            return _read_unnamed(path, layout, genes, dimensions, order)
        columns = named_columns(layout.header) or [_gene_columns(layout, genes)]
        values = _numbers(path, layout, [index for group in columns for index in group])
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"It cannot be unpacked: {error}.") from None
    split = len(columns[0])
    beliefs = (values[:, split], values[:, split + 1 :]) if len(columns) > 1 else ()
    return Offer.of(values[:, :split], *beliefs)


def _open(path: Path, mode: str, **options: Any) -> IO[Any]:
    opener: Any = gzip.open if path.suffix.lower() == ".gz" else open
    return opener(path, mode, **options)


def _require_size(path: Path) -> None:
    with _open(path, "rb") as file:
        file.seek(MAX_BYTES)  # A packed file is unpacked this far, and none of it is kept.
        if file.read(1):
            raise InputError(
                f"A text archive may have {MAX_BYTES / 2**30:g} GiB, unpacked. Save it as .npz."
            )


def _read_unnamed(
    path: Path, layout: _Layout, genes: int, dimensions: int, order: str | None
) -> Offer:
    lengths = {"fitness": 1, "centroid": dimensions, "descriptor": dimensions, "genes": genes}
    widths = {each: sum(lengths[part] for part in each.split(",")) for each in _ORDERS}
    if order is not None:
        if (order := str(order).replace(" ", "")) not in widths:
            raise InputError(f"columns must be one of {'; '.join(_ORDERS)}. It is {order!r}.")
        widths = {order: widths[order]}
    fitting = [each for each, width in widths.items() if width == layout.width]
    if not fitting:
        known = "; ".join(f"{width} for {each}" for each, width in widths.items())
        raise InputError(f"It has {layout.width} columns and no header. This task needs {known}.")

    values, readings = _numbers(path, layout, list(range(layout.width))), {}
    for each in fitting:
        names = each.split(",")
        ends = np.cumsum([lengths[name] for name in names[:-1]], dtype=int)
        parts = dict(zip(names, np.split(values, ends, axis=1), strict=True))
        if "fitness" in parts:
            readings[each] = parts["fitness"][:, 0], parts["descriptor"]
    return Offer(values[:, -genes:], readings)


def _gene_columns(layout: _Layout, genes: int) -> list[int]:
    """Under a header of other names, a table can hold only solutions, and perhaps row numbers."""
    first = int(layout.header[0] in ("", "unnamed: 0"))
    if layout.width - first != genes or set(layout.header).intersection(FITNESS):
        raise InputError(
            f"It has {layout.width} columns and none is named solution_0. Name them solution_0 to "
            f"solution_{genes - 1}, objective, and measures_0 and on."
        )
    return list(range(first, layout.width))


def _layout(path: Path) -> _Layout:
    """Where the table begins, below any titles, and how it is laid out."""
    # Only names and numbers matter, and those are ASCII in every encoding but the wide ones.
    with _open(path, "rt", encoding="utf-8-sig", errors="replace") as file:
        lines = [line.rstrip("\n").lower() for line in islice(file, _TOP_LINES)]
    if any("\0" in line for line in lines):
        raise InputError("It is binary or UTF-16. Save it as CSV in UTF-8.")
    start = next((i for i, line in enumerate(lines) if _is_header(line) or _is_data(line)), None)
    if start is None:
        raise InputError("It holds no table of numbers.")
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
    names = NUMBERED["solution"].findall(line)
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


def _numbers(path: Path, layout: _Layout, columns: list[int]) -> Floats:
    import pandas as pd

    try:
        # A column with text among its numbers is looked at cell by cell, below.
        with (
            warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning),
            _open(path, "rb") as file,
        ):
            table = pd.read_csv(
                file,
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
        raise InputError(f"Its rows do not line up: {error}") from None
    if not isinstance(table.index, pd.RangeIndex):  # Where pandas puts a first row's excess.
        raise InputError(
            f"Line {layout.skipped + 1} has more values than the table's {layout.width}."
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
            raise InputError(f"Line {line} has more values than the table's {layout.width}.")
        index = columns[np.isfinite(values[row]).argmin()]
        name = layout.header[index] if layout.header else index + 1
        raise InputError(
            f"Line {line}, column {name}, must be a finite number, not {texts[index]!r}."
        )
    return values[~faulty] if faulty.any() else values


def _number(text: object) -> float:
    """A number as a spreadsheet may write it, or NaN."""
    try:
        return float(str(text))
    except ValueError:
        plain = str(text).strip().replace("−", "-").replace(",", ".")
        return float(plain) if _NUMBER.fullmatch(plain) else np.nan
