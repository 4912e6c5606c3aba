"""Holding a published leaderboard to the code: are its rows what the runs give?"""

import io
import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from uqdbench.execution.jobs import Job, jobs_of, platform_name
from uqdbench.execution.workers import Workers
from uqdbench.results.board import Board, Rules
from uqdbench.results.publish import page
from uqdbench.results.records import Record, RunKey
from uqdbench.results.store import carry_out
from uqdbench.suites.suite import Suite

# On another platform a replay may be another draw. Two draws then lie within this many of the
# seeds' standard deviations: five of their difference.
_DEVIATIONS = 5 * math.sqrt(2)

_CURVE_DIFFERS = "its curve in history.csv differs."
_PROVENANCE = ("version", "platform", "checksum")


@dataclass(frozen=True)
class Verdict:
    problems: list[str]
    exact: int
    #: Runs made on another platform that came out differently, but within the seeds' spread.
    close: int


def verify(
    suite: Suite,
    root: Path,
    workers: Workers,
    replay: Callable[[Job], bool] = lambda job: True,
    *,
    progress: bool = True,
) -> Verdict:
    """Check every row and table, and replay the runs that `replay` chooses."""
    folder, jobs = root / suite.name, jobs_of(suite)
    board = replace(Board.read(folder), rules=Rules.of(suite))
    problems = list(_row_problems(board.records(), jobs))
    stored = {each.key: each for each in board.records()}
    if not problems:
        problems += _table_problems(suite, board, folder, jobs)

    fresh: list[Record] = []
    chosen = [job for job in jobs if job.key in stored and replay(job)]
    failures = carry_out(
        chosen, workers, lambda each: fresh.append(replace(each, arrays={})), progress=progress
    )
    problems += map(str, failures)

    replayed = sorted(fresh, key=lambda each: each.key)
    peers = defaultdict(list)
    for each in (*stored.values(), *replayed):
        peers[each.key[:2]].append(each)
    outcomes: Counter[str] = Counter()
    for new in replayed:
        old = stored[new.key]
        difference = _difference(old, new)
        # A run that ends on the very same scores has not gone another way.
        diverged = difference and difference != _CURVE_DIFFERS
        if diverged and old.row["platform"] != new.row["platform"]:
            difference = _beyond_spread(old, new, peers[new.key[:2]], suite)
            outcomes["close"] += not difference
        else:
            outcomes["exact"] += not difference
        if difference:
            problems.append(f"{_name(new.key)} does not reproduce: {difference}")
    return Verdict(problems, outcomes["exact"], outcomes["close"])


def _name(key: RunKey) -> str:
    return f"{key.algorithm} on {key.task}, seed {key.seed}"


def _row_problems(records: list[Record], jobs: list[Job]) -> Iterator[str]:
    wanted = {job.key[:3]: job.key for job in jobs}
    counts = Counter(each.key[:3] for each in records)
    for each in records:
        if not each.intact:
            yield f"{_name(each.key)} was edited: its checksum does not match."
        elif each.key[:3] not in wanted:
            yield f"{_name(each.key)} is not a run of this suite."
        elif each.key != wanted[each.key[:3]]:
            yield f"{_name(each.key)} is out of date: its algorithm or settings have changed."
    for run, key in wanted.items():
        if counts[run] != 1:
            yield f"{_name(key)} {'stands more than once' if counts[run] else 'is missing'}."


def _table_problems(suite: Suite, board: Board, folder: Path, jobs: list[Job]) -> Iterator[str]:
    expected = board.texts() | {"README.md": page(suite, board)}
    here = set(board.runs["platform"]) <= {platform_name(job.requires) for job in jobs}
    for name in sorted(set(expected) - {"runs.csv", "history.csv"}):
        path = folder / name
        found = path.read_text(encoding="utf-8") if path.is_file() else ""
        if found != expected[name] and (
            here or not found or not _alike(name, found, expected[name])
        ):
            yield f"{name} does not follow from runs.csv."


def _alike(name: str, found: str, expected: str) -> bool:
    """The same, but for rounding and the intervals, which another scipy may resample otherwise."""
    if not name.endswith(".csv"):
        interval = r"-?[\d,.]+ to -?[\d,.]+|[ :-]"
        return re.sub(interval, "", found) == re.sub(interval, "", expected)
    try:
        left, right = (pd.read_csv(io.StringIO(text)) for text in (found, expected))
        pd.testing.assert_frame_equal(
            *(t.drop(columns=["ci_low", "ci_high"], errors="ignore") for t in (left, right)),
            rtol=1e-12,
            atol=0,
        )
    except (AssertionError, ValueError):
        return False
    return True


def _same(old: Any, new: Any) -> bool:
    return bool(old == new or (pd.isna(old) and pd.isna(new)))


def _difference(old: Record, new: Record) -> str:
    for name in dict.fromkeys([*new.row, *old.row]):
        before, now = old.row.get(name), new.row.get(name)
        if name not in _PROVENANCE and not _same(before, now):
            return f"{name} is published as {before}, but comes out as {now}."
    return "" if old.history == new.history else _CURVE_DIFFERS


def _beyond_spread(old: Record, new: Record, peers: list[Record], suite: Suite) -> str:
    first = suite.ranking[0].column
    column = new.row["headline"] if first == "headline" else first
    before, now = old.row[column], new.row[column]
    # Without the row in question, so that an edit cannot widen its own tolerance.
    others = [p.row[column] for p in peers if p is not old and not pd.isna(p.row[column])]
    spread = float(np.std(others, ddof=1)) if len({p.key.seed for p in peers}) > 1 else 0.0
    if _same(before, now) or math.isclose(before, now, abs_tol=_DEVIATIONS * spread):
        return ""
    return f"{column} is published as {before}, but comes out as {now}, beyond the seeds' spread."
