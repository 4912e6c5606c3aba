"""The tuned settings of the stock suites. experiments/tune.py finds them, on other seeds."""

import functools
import json
from pathlib import Path
from typing import Any


def tuning_file(suite: str) -> Path:
    return Path(__file__).with_name("tuned") / f"{suite}.json"


def tuned_settings(suite: str, algorithm: str) -> dict[int, dict[str, Any]]:
    """By budget and task, as `Entry` takes them."""
    tuned: dict[int, dict[str, Any]] = {}
    for row in (each for each in _rows(suite) if each["algorithm"] == algorithm):
        tuned.setdefault(row["budget"], {})[row["task"]] = row["settings"]
    return tuned


@functools.cache
def _rows(suite: str) -> list[dict[str, Any]]:
    return json.loads(tuning_file(suite).read_bytes())
