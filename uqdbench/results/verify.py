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

from uqdbench.execution.children import Failure
from uqdbench.execution.jobs import Job, jobs_of
from uqdbench.execution.workers import Workers
from uqdbench.results.behaviour import Behaviour
from uqdbench.results.board import Board, Rules, published_folder
from uqdbench.results.publish import as_published
from uqdbench.results.ranking import measure_names
from uqdbench.results.records import Record, RunKey, platform_name, record_of
from uqdbench.results.stored_tables import stored_records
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
    page: Callable[[Suite, Board], str],
    replay: Callable[[Job], bool] = lambda job: True,
) -> Verdict:
    """Check every row and table, and the `page`. Then replay the runs that `replay` chooses."""
    folder = published_folder(suite.name, root)
    records = stored_records(folder)
    jobs, failures = Behaviour(root).identify(jobs_of(suite), workers)
    problems = list(map(str, failures) if failures else _row_problems(records, jobs))
    if not problems:
        board = Board.of(Rules.of(suite), records)
        problems += _table_problems(
            board, board.texts() | {"README.md": page(suite, board)}, folder, jobs
        )

    stored, fresh = {each.key: each for each in records}, []
    chosen = [job for job in jobs if RunKey.of(job) in stored and replay(job)]
    for _, outcome in workers.carry_out(record_of, chosen):
        if isinstance(outcome, Failure):
            problems.append(str(outcome))
        else:
            fresh.append(as_published(replace(outcome, arrays={})))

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
            problems.append(f"{new.key} does not reproduce: {difference}")
    return Verdict(problems, outcomes["exact"], outcomes["close"])


def _row_problems(records: list[Record], jobs: list[Job]) -> Iterator[str]:
    wanted = {key[:3]: key for key in map(RunKey.of, jobs)}
    counts = Counter(each.key[:3] for each in records)
    for each in records:
        if not each.intact:
            yield f"{each.key} was edited: its checksum does not match."
        elif each.key[:3] not in wanted:
            yield f"{each.key} is not a run of this suite."
        elif each.key != wanted[each.key[:3]]:
            yield f"{each.key} is out of date: its settings or behaviour have changed."
    for run, key in wanted.items():
        if counts[run] != 1:
            yield f"{key} {'stands more than once' if counts[run] else 'is missing'}."


def _table_problems(
    board: Board, expected: dict[str, str], folder: Path, jobs: list[Job]
) -> Iterator[str]:
    here = set(board.runs["platform"]) <= {platform_name(job.plan.requires) for job in jobs}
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
            *(t.drop(columns=t.filter(like="ci_").columns) for t in (left, right)),
            rtol=1e-12,
            atol=0,
        )
    except AssertionError, ValueError:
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
    column = measure_names(Board.of(Rules.of(suite), [new]).runs, suite.ranking[0].column).item()
    before, now = old.row.get(column, math.nan), new.row.get(column, math.nan)
    # Without the row in question, so that an edit cannot widen its own tolerance.
    others = [p.row[column] for p in peers if p is not old and column in p.row]
    spread = float(np.std(others, ddof=1)) if len({p.key.seed for p in peers}) > 1 else 0.0
    if _same(before, now) or math.isclose(before, now, abs_tol=_DEVIATIONS * spread):
        return ""
    return f"{column} is published as {before}, but comes out as {now}, beyond the seeds' spread."
