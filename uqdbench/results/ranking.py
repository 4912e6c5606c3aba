"""From a row for each run to a row for each task and algorithm."""

from collections import defaultdict
from collections.abc import Callable, Sequence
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

GAPS = ("lookup_gap", "optimality_gap")

_COSTS = (*GAPS, "qd_score_loss", "evaluations", "evaluations_to_solve", "scoring_evaluations")
_NOT_MEASURES = ("seed", "budget", "format", "cells", "instance")
_RESAMPLED_AT_ONCE = 2**22


def leaderboard(
    runs: pd.DataFrame, ranking: Sequence[Criterion | str] = (Criterion(),)
) -> pd.DataFrame:
    """Rank, number of seeds, median and quartiles for each task and algorithm in `runs`.

    `median`, `q1`, `q3` and the interval are of the first criterion, which `measure` names. A row
    that `tunes` another is ranked among the tuned rows and the algorithms that have none.
    """
    if runs.empty:
        return pd.DataFrame(columns=[*ENTRANT, "rank", "seeds", "median", "q1", "q3"])
    runs, criteria = distinct(runs), [Criterion(c) if isinstance(c, str) else c for c in ranking]
    names = [measure_names(runs, criterion.column) for criterion in criteria]
    values = pd.DataFrame({i: picked(runs, each) for i, each in enumerate(names)})
    # Smaller is better in every column of `costs`, and a missing value is worst.
    costs = values * pd.DataFrame(dict(enumerate(map(signs, criteria, names, strict=True))))
    entrants, groups = [runs[name] for name in ENTRANT], runs.groupby(ENTRANT)
    averages = costs.groupby(entrants).agg(dict(enumerate(c.average for c in criteria)))

    tunes = groups["tunes"].first()
    table = pd.DataFrame({"rank": _ranks(_order(averages), tunes), "seeds": groups.size()})
    table["budget"] = groups["budget"].first()
    table["measure"] = names[0].groupby(entrants).first()
    for name, share in (("median", 0.5), ("q1", 0.25), ("q3", 0.75)):
        table[name] = values[0].groupby(entrants).quantile(share)
    table["mean"] = values[0].groupby(entrants).mean()
    table["tunes"] = tunes

    position = {task: i for i, task in enumerate(runs["task"].unique())}
    keys = {"task": lambda tasks: tasks.map(position), "tunes": pd.notna}
    table = table.sort_values(
        ["task", "tunes", "rank", "algorithm"], key=lambda c: keys.get(c.name, pd.Series)(c)
    )
    members = groups.indices
    rows = [members[entrant] for entrant in table.index]
    scores, run_order = values[0].to_numpy(), _order(costs).to_numpy()
    table[["ci_low", "ci_high"]] = _intervals([scores[each] for each in rows], criteria[0].average)
    lists = list(zip(table.index.get_level_values("task"), table["tunes"].notna(), strict=True))
    table["tied_with_next"] = _ties(lists, [run_order[each] for each in rows])

    columns = measures(runs)
    numbers = runs[columns].astype(float).groupby(entrants)
    parts = [numbers.median(), *(numbers.quantile(q / 4).add_suffix(f"_q{q}") for q in (1, 3))]
    summary = pd.concat(parts, axis=1)[[m + end for m in columns for end in ("", "_q1", "_q3")]]
    summary = summary.copy()  # Of many small pieces, which pandas would warn of.
    for i, criterion in enumerate(criteria):
        if i and criterion.average == "mean":
            summary[f"{criterion.column}_mean"] = values[i].groupby(entrants).mean()
    return table.join(summary).reset_index()


def distinct(runs: pd.DataFrame) -> pd.DataFrame:
    """The same run given twice counts once. Runs that are not alike are never averaged."""
    for column in sorted({"suite", "budget", "fingerprint"}.intersection(runs)):
        kinds = runs.groupby(ENTRANT)[column].nunique()
        if (kinds > 1).any():
            task, algorithm = kinds.idxmax()
            raise InputError(f"The runs of {algorithm} on {task} differ in their {column}.")
    runs = runs.drop_duplicates([*ENTRANT, "seed"])
    runs = runs.assign(tunes=runs["tunes"].astype(object) if "tunes" in runs else None)
    order = runs.groupby("task", sort=False).ngroup()
    return runs.iloc[np.lexsort([runs["seed"], order])].reset_index(drop=True)


def measures(runs: pd.DataFrame) -> list[str]:
    return [name for name in runs.select_dtypes("number") if name not in _NOT_MEASURES]


def measure_names(runs: pd.DataFrame, column: str) -> pd.Series:
    """For each run, the column that a criterion stands for on its task."""
    if column == "headline":
        return runs["headline"]
    if column != "lookup":
        if column not in measures(runs):
            raise unknown_name("column to rank by", column, [*measures(runs), "lookup", "headline"])
        return pd.Series(column, index=runs.index)
    # The headline is left for runs of format 1 whose elites were not kept.
    return first_that_all_have(runs, ["lookup_gap", "lookup_score"], runs["headline"])


def first_that_all_have(runs: pd.DataFrame, columns: list[str], otherwise: pd.Series) -> pd.Series:
    """For each run, the first of these columns in which no run on its task has a gap."""
    for name in reversed([each for each in columns if each in runs]):
        otherwise = otherwise.mask(runs[name].notna().groupby(runs["task"]).transform("all"), name)
    return otherwise


def picked(runs: pd.DataFrame, names: pd.Series) -> pd.Series:
    """Each run's value in the column named for it."""
    values = pd.Series(np.nan, index=runs.index)
    for name in names.unique():
        values = values.mask(names == name, runs[name].astype(float))
    return values


def signs(criterion: Criterion, names: pd.Series) -> pd.Series:
    """1 where lower is better, and else −1."""
    return (names.isin(_COSTS) | criterion.lower_is_better) * 2 - 1


def _ranks(order: pd.Series, tunes: pd.Series) -> pd.Series:
    tuned = tunes.notna()
    replaced = order.index.isin(
        list(zip(order.index[tuned].get_level_values("task"), tunes[tuned], strict=True))
    )
    usual, best = (order[kept].groupby("task").rank(method="min") for kept in (~tuned, ~replaced))
    return usual.combine_first(best).astype(int)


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
                AVERAGES[average],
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


AVERAGES: dict[str, Callable[..., Floats]] = {"median": _median, "mean": np.mean}


def _ties(lists: list[tuple[str, bool]], costs: list[Floats]) -> list[bool]:
    """Whether a Mann-Whitney test fails to put each row ahead of the next in the same list."""
    tied = np.zeros(len(lists), bool)
    by_sizes = defaultdict(list)
    for row, (upper, lower) in enumerate(pairwise(lists)):
        if upper == lower:
            by_sizes[len(costs[row]), len(costs[row + 1])].append(row)
    for rows in by_sizes.values():
        ahead, behind = (np.stack([costs[row + i] for row in rows]) for i in (0, 1))
        test = stats.mannwhitneyu(ahead, behind, alternative="less", method="asymptotic", axis=1)
        tied[rows] = ~(test.pvalue < (1 - CONFIDENCE) / 2)
    return tied.tolist()
