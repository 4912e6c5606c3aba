"""From a row for each run to a row for each task and algorithm."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import pandas as pd
from scipy import stats

from uqdbench.core.checks import Floats
from uqdbench.core.errors import InputError, unknown_name
from uqdbench.suites.suite import Criterion

ENTRANT = ["task", "algorithm"]
CONFIDENCE = 0.95
RESAMPLES = 2000

_NOT_MEASURES = ("seed", "budget", "format")
_RESAMPLED_AT_ONCE = 2**22


def leaderboard(runs: pd.DataFrame, ranking: Sequence[Criterion] = (Criterion(),)) -> pd.DataFrame:
    """Rank, number of seeds, median and quartiles for each task and algorithm in `runs`.

    `median`, `q1`, `q3` and the interval are of the first criterion, which `measure` names.
    """
    runs = _distinct(runs)
    measures = [name for name in runs.select_dtypes("number") if name not in _NOT_MEASURES]
    values = pd.DataFrame({i: _values(runs, c.column, measures) for i, c in enumerate(ranking)})
    entrants = [runs[name] for name in ENTRANT]
    # Smaller is better in every column of `costs`, and a missing value is worst.
    signs = [1 if criterion.lower_is_better else -1 for criterion in ranking]
    costs = (values * signs).groupby(entrants).agg(dict(enumerate(c.average for c in ranking)))

    groups = runs.groupby(ENTRANT)
    first = ranking[0]
    table = pd.DataFrame({"rank": _order(costs).groupby("task").rank(method="min").astype(int)})
    table["seeds"] = groups.size()
    table["budget"] = groups["budget"].first()
    table["measure"] = groups["headline"].first() if first.column == "headline" else first.column
    for name, share in (("median", 0.5), ("q1", 0.25), ("q3", 0.75)):
        table[name] = values[0].groupby(entrants).quantile(share)
    table["mean"] = values[0].groupby(entrants).mean()

    position = {task: i for i, task in enumerate(runs["task"].unique())}
    table = table.sort_values(
        ["task", "rank", "algorithm"], key=lambda c: c.map(position) if c.name == "task" else c
    )
    members = groups.indices
    rows = [members[entrant] for entrant in table.index]
    scores, run_order = values[0].to_numpy(), _order(values * signs).to_numpy()
    table[["ci_low", "ci_high"]] = _intervals([scores[each] for each in rows], first.average)
    table["tied_with_next"] = _ties(list(table.index), [run_order[each] for each in rows])

    numbers = runs[measures].astype(float).groupby(entrants)
    parts = [numbers.median(), *(numbers.quantile(q / 4).add_suffix(f"_q{q}") for q in (1, 3))]
    summary = pd.concat(parts, axis=1)[[m + end for m in measures for end in ("", "_q1", "_q3")]]
    summary = summary.copy()  # Of many small pieces, which pandas would warn of.
    for column in (each.column for each in ranking[1:] if each.average == "mean"):
        summary[f"{column}_mean"] = _values(runs, column, measures).groupby(entrants).mean()
    return table.join(summary).reset_index()


def overall(table: pd.DataFrame, tasks: Sequence[str]) -> pd.DataFrame:
    """The algorithms that ran on every task, by their mean rank among each other."""
    table = table[table["task"].isin(tasks)]
    complete = table[table.groupby("algorithm")["task"].transform("size") == len(tasks)]
    complete = complete.assign(place=complete.groupby("task")["rank"].rank(method="average"))
    groups = complete.groupby("algorithm")
    result = pd.DataFrame({"mean_rank": groups["place"].mean()})
    result.insert(0, "rank", result["mean_rank"].rank(method="min").astype(int))
    if "optimality_gap" in complete and complete["optimality_gap"].notna().all():
        result["mean_optimality_gap"] = groups["optimality_gap"].mean()
    return result.reset_index().sort_values(["rank", "algorithm"], ignore_index=True)


def _distinct(runs: pd.DataFrame) -> pd.DataFrame:
    """The same run given twice counts once. Runs that are not alike are never averaged."""
    runs = runs.drop_duplicates()
    for column in {"suite", "budget", "fingerprint"}.intersection(runs):
        kinds = runs.groupby(ENTRANT)[column].nunique()
        if (kinds > 1).any():
            task, algorithm = kinds.idxmax()
            raise InputError(f"The runs of {algorithm} on {task} differ in their {column}.")
    runs = runs.drop_duplicates([*ENTRANT, "seed"])
    order = runs.groupby("task", sort=False).ngroup()
    return runs.iloc[np.lexsort([runs["seed"], order])].reset_index(drop=True)


def _values(runs: pd.DataFrame, column: str, measures: list[str]) -> pd.Series:
    if column != "headline":
        if column not in measures:
            raise unknown_name("column to rank by", column, measures)
        return runs[column].astype(float)
    values = pd.Series(np.nan, index=runs.index)
    for name in runs["headline"].unique():
        values = values.mask(runs["headline"] == name, runs[name].astype(float))
    return values


def _order(costs: pd.DataFrame) -> pd.Series:
    """Numbers that sort as the rows do, column by column."""
    return costs.fillna(np.inf).groupby(list(costs.columns)).ngroup()


def _intervals(samples: list[Floats], average: str) -> Floats:
    """Seeded percentile bootstrap intervals. A row's does not depend on the other rows."""
    intervals = np.full((len(samples), 2), np.nan)
    samples = [each[~np.isnan(each)] for each in samples]
    by_size = defaultdict(list)
    for row, sample in enumerate(samples):
        by_size[len(sample)].append(row)
    for size, rows in by_size.items():
        if size < 2:
            continue
        batch = min(RESAMPLES, max(1, _RESAMPLED_AT_ONCE // size))
        step = max(1, _RESAMPLED_AT_ONCE // (size * batch))
        for start in range(0, len(rows), step):
            chunk = rows[start : start + step]
            found = stats.bootstrap(
                (np.stack([samples[row] for row in chunk]),),
                _median if average == "median" else np.mean,
                axis=1,
                n_resamples=RESAMPLES,
                batch=batch,
                confidence_level=CONFIDENCE,
                method="percentile",
                rng=np.random.default_rng(0),
            )
            intervals[chunk] = np.transpose(found.confidence_interval)
    return intervals


def _median(values: Floats, axis: int) -> Floats:
    # For many short rows, sorting is several times faster than np.median's partitioning.
    ordered, size = np.sort(np.moveaxis(values, axis, -1).copy()), values.shape[axis]
    return (ordered[..., (size - 1) // 2] + ordered[..., size // 2]) / 2


def _ties(entrants: list[tuple[str, str]], costs: list[Floats]) -> list[bool]:
    """Whether a Mann-Whitney test fails to put each row ahead of the next on the same task."""
    tied = np.zeros(len(entrants), bool)
    by_sizes = defaultdict(list)
    for row, (upper, lower) in enumerate(pairwise(entrants)):
        if upper[0] == lower[0]:
            by_sizes[len(costs[row]), len(costs[row + 1])].append(row)
    for rows in by_sizes.values():
        ahead, behind = (np.stack([costs[row + i] for row in rows]) for i in (0, 1))
        test = stats.mannwhitneyu(ahead, behind, alternative="less", method="asymptotic", axis=1)
        tied[rows] = ~(test.pvalue < (1 - CONFIDENCE) / 2)
    return tied.tolist()
