"""Reading runs.csv and history.csv, also after a spreadsheet has saved them again."""

import csv
from collections import defaultdict
from pathlib import Path
from typing import Any

import pandas as pd

from uqdbench.core.errors import InputError
from uqdbench.results.records import Record, require_known_format

RUN = ["task", "algorithm", "seed"]

_TEXT = {"task", "algorithm", "suite", "tunes", "fingerprint", "library", "version"}
_WHOLE = {"seed", "evaluations"}


def stored_records(folder: Path) -> list[Record]:
    """The rows as they stand. One that was edited is not `intact`."""
    rows = _rows(folder / "runs.csv", [*RUN, "fingerprint", "format", "checksum"])
    curves = defaultdict(list)
    for point in _rows(folder / "history.csv", [*RUN, "evaluations"]):
        curves[tuple(point.pop(name) for name in RUN)].append(point)
    for row in rows:
        require_known_format(row["format"], folder / "runs.csv")
    return [
        Record(row, sorted(curves[tuple(row[n] for n in RUN)], key=lambda p: p["evaluations"]))
        for row in rows
    ]


def _rows(path: Path, needed: list[str]) -> list[dict[str, Any]]:
    if not path.is_file():
        raise InputError(f"{path} is missing, and the other tables cannot be checked without it.")
    try:
        with path.open(encoding="utf-8-sig") as file:
            separator = csv.Sniffer().sniff(file.readline(), ",;\t|").delimiter
        # As text, since pandas would take a name such as "None" for a gap, and before version 3.1
        # would get the last bit of a number wrong.
        table = pd.read_csv(path, sep=separator, dtype=str, na_filter=False, encoding="utf-8-sig")
    except (ValueError, csv.Error) as error:
        raise InputError(f"{path} is no table in UTF-8 with its header on top: {error}") from None
    names = [str(name).strip() for name in table]
    rows = []
    for line, texts in enumerate(table.to_numpy().tolist(), 2):
        row = {n: t if n in _TEXT else _value(t) for n, t in zip(names, texts, strict=True) if t}
        for name in needed if row else ():
            if name not in names:
                raise InputError(f"{path} lacks the column {name}. Its header must be on top.")
            if name not in row or (name in _WHOLE and not isinstance(row[name], int)):
                raise InputError(f"{path}, row {line}: its {name} is {row.get(name, 'empty')}.")
        rows += [row] if row else []
    return rows


def _value(text: str) -> Any:
    try:
        number = float(text)
    except ValueError:
        return text
    return int(text) if text.lstrip("-").isdecimal() else number
