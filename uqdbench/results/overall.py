"""One figure for each algorithm over all tasks, which does not depend on who else ran."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd

from uqdbench.core.checks import Floats
from uqdbench.results import ranking
from uqdbench.results.significance import interval_over_seeds
from uqdbench.suites.suite import Criterion

_COLUMNS = ["algorithm", "rank", "measure", "mean", "ci_low", "ci_high"]
#: Sums over the cells, to which a cell adds at most 1.
_SUMS = ("lookup_score", "corrected_qd_score", "reproducibility_score")
_BESIDE = ("optimality_gap", "illusory_coverage", "corrected_coverage")


def overall(
    runs: pd.DataFrame, tasks: Sequence[str], criteria: Sequence[Criterion]
) -> pd.DataFrame:
    """The algorithms that ran on every task, by the mean over the tasks of their gap.

    The `tuned_` columns take an algorithm's tuned runs where it has some, and else its usual ones.
    """
    runs = runs[runs["task"].isin(tasks)]
    if runs.empty:
        return pd.DataFrame(columns=_COLUMNS)
    runs, first = ranking.distinct(runs), criteria[0]
    measure, sign, values = comparable(runs, first)
    runs = runs.assign(value=values, method=runs["tunes"].fillna(runs["algorithm"]))
    tuned = runs["tunes"].notna()
    has_tuned = tuned.groupby([runs["task"], runs["method"]]).transform("any")
    table = _summary(runs[~tuned], len(tasks), first.average, sign)
    table.insert(1, "measure", measure)
    if tuned.any():
        best = _summary(runs[tuned | ~has_tuned], len(tasks), first.average, sign)
        table = table.join(best.add_prefix("tuned_"))
    for name in (each for each in _BESIDE if each in runs and runs[each].notna().all()):
        by_task = runs[~tuned].groupby(["method", "task"])[name].median()
        table[f"mean_{name}"] = by_task.groupby("method").mean().reindex(table.index)
    table = table.rename_axis("algorithm").reset_index()
    return table.sort_values(["rank", "algorithm"], ignore_index=True)


def comparable(runs: pd.DataFrame, criterion: Criterion) -> tuple[str, int, pd.Series]:
    """The name and the sign of a figure that can be averaged over tasks, and each run's.

    Without a best-known archive, the gap is to an archive that is perfect in every cell.
    """
    names = ranking.measure_names(runs, criterion.column)
    if criterion.lower_is_better or not names.isin([*_SUMS, *ranking.GAPS]).all():
        return (
            criterion.column,
            int(ranking.signs(criterion, names).iloc[0]),
            ranking.picked(runs, names),
        )
    headlines = names == runs["headline"]
    names = names.mask(headlines, ranking.first_that_all_have(runs, ["optimality_gap"], names))
    values, sums = ranking.picked(runs, names), names.isin(_SUMS)
    cells = runs.groupby("task")["cells"].transform("max") if "cells" in runs else values * np.nan
    if cells[sums].isna().any():  # Format 1 did not store them.
        return "headline", -1, ranking.picked(runs, runs["headline"])
    gaps = values.mask(sums, 1 - values / cells)
    return names.iloc[0] if not sums.any() and names.nunique() == 1 else "gap", 1, gaps


def _summary(runs: pd.DataFrame, tasks: int, average: str, sign: int) -> pd.DataFrame:
    rows = {}
    for method, own in runs.groupby("method"):
        strata = [each.dropna() for _, each in own.set_index("seed").groupby("task")["value"]]
        if len(strata) == tasks:
            rows[method] = _mean_with_interval(strata, average)
    table = pd.DataFrame(rows.values(), list(rows), ["mean", "ci_low", "ci_high"], dtype=float)
    table.insert(
        0, "rank", (sign * table["mean"]).rank(method="min", na_option="bottom").astype(int)
    )
    return table


def mean_over_tasks(samples: Sequence[Floats], average: str) -> Floats:
    """Of each task's median or mean over its seeds, which are the last axis."""
    return np.mean([ranking.AVERAGES[average](each, axis=-1) for each in samples], axis=0)


def _mean_with_interval(strata: list[pd.Series], average: str) -> tuple[float, ...]:
    if any(each.empty for each in strata):
        return np.nan, np.nan, np.nan
    mean = partial(mean_over_tasks, average=average)
    interval = interval_over_seeds(mean, [(None, each) for each in strata])
    return float(mean([each.to_numpy() for each in strata])), *interval
