"""Running published entries on seeds that nobody has seen, which exposes tuning to the board's."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import stats

from uqdbench.core.errors import InputError
from uqdbench.execution.children import Failure
from uqdbench.execution.jobs import Job, jobs_of
from uqdbench.execution.workers import Workers
from uqdbench.results import ranking
from uqdbench.results.board import Board, published_folder
from uqdbench.results.records import Record, RunKey, record_of
from uqdbench.suites.suite import Criterion, Suite

#: The chance that an honest board has any entry reported, which is shared among them.
FALSE_ALARM = 0.01


class FreshTrial(NamedTuple):
    """An entry's mean over its tasks and seeds, on the board's seeds and on fresh ones."""

    label: str
    measure: str
    published: float
    fresh: float
    #: Whether it is worse on the fresh seeds by more than the spread of the seeds explains.
    outside: bool


def try_fresh(
    suite: Suite, root: Path, workers: Workers, chosen: Callable[[Job], bool], offset: int
) -> list[FreshTrial]:
    """Make the chosen runs with `offset` added to their seeds, and so to their instances."""
    board = Board.read(published_folder(suite.name, root))
    jobs = [job for job in jobs_of(suite) if chosen(job)]
    if jobs and len({job.seed for job in jobs}) < 3:
        raise InputError("It takes at least 3 seeds to tell whether fresh ones come out otherwise.")
    wanted, records = {RunKey.of(job)[:3] for job in jobs}, []
    for _, outcome in workers.carry_out(record_of, [Job(p, seed + offset) for p, seed in jobs]):
        if isinstance(outcome, Failure):
            raise InputError(str(outcome))
        records.append(Record(outcome.row, []))
    records += [each for each in board.records() if each.key[:3] in wanted]
    return compared(Board.of(board.rules, records).runs, suite.ranking, offset) if jobs else []


def compared(runs: pd.DataFrame, criteria: Sequence[Criterion], offset: int) -> list[FreshTrial]:
    """By Welch's test on each seed's mean over the tasks, one-sided."""
    names = ranking.measure_names(runs, criteria[0].column)
    values, signs = ranking.picked(runs, names), ranking.signs(criteria[0], names)
    # About each task's mean, since an entry may have more seeds on some tasks than on others.
    costs = signs * (values - values.groupby([runs["algorithm"], runs["task"]]).transform("mean"))
    runs = runs.assign(name=names, value=values, cost=costs, fresh=runs["seed"] >= offset)
    trials, entries = [], runs.groupby("algorithm")
    for label, own in entries:
        old, new = (own[own["fresh"] == each] for each in (False, True))
        before, now = (each.groupby("seed")["cost"].mean() for each in (old, new))
        with np.errstate(all="ignore"):  # Seeds may all agree.
            summaries = [x for each in (now, before) for x in (each.mean(), each.std(), len(each))]
            test = stats.ttest_ind_from_stats(*summaries, equal_var=False, alternative="greater")
        outside = bool(test.pvalue < FALSE_ALARM / len(entries))
        means = old["value"].mean(), new["value"].mean()
        trials.append(FreshTrial(str(label), own["name"].iloc[0], *means, outside))
    return trials
