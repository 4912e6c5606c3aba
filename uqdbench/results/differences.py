"""How one algorithm differs from its rivals, on each task and overall."""

from collections.abc import Iterator, Sequence
from itertools import count
from typing import Any

import numpy as np
import pandas as pd

from uqdbench.core.checks import Floats
from uqdbench.core.errors import InputError
from uqdbench.results import significance
from uqdbench.results.overall import mean_over_tasks
from uqdbench.results.ranking import CONFIDENCE
from uqdbench.results.significance import LEVEL

#: Stands in the column `task` for the mean over the tasks.
OVERALL = "overall"

COLUMNS = (
    *("task", "algorithm", "rival", "score", "lower_is_better", "seeds", "rival_seeds", "paired"),
    *("value", "rival_value", "difference", "ci_low", "ci_high", "probability"),
    *("test", "p", "p_holm", "verdict"),
)


#: What a reader should know, and the rows of the table that it is about.
Note = tuple[str, pd.Index]

type _Pairs = dict[str, tuple[pd.DataFrame, pd.DataFrame]]


def differences(
    runs: pd.DataFrame, algorithm: str, rivals: Sequence[str], average: str, by: str
) -> tuple[pd.DataFrame, list[Note]]:
    """A row for each task and rival, and one for each rival overall.

    `runs` come from `selection.scored`. The tests that `families` groups are corrected together.
    """
    runs = runs.assign(**{c: _unsolved_at_budget(runs, c).round(12) for c in ("value", "pooled")})
    _require_values(runs)
    tasks, rows = runs["task"].nunique(), []
    for rival in rivals:
        pairs, paired = _pairs(runs, algorithm, rival)
        names = {"algorithm": algorithm, "rival": rival, "paired": paired}
        for task, pair in pairs.items():
            rows.append({"task": task} | names | _row([pair], "value", average, paired))
        if 1 < tasks == len(pairs):
            whole = _row(list(pairs.values()), "pooled", average, paired)
            rows.append({"task": OVERALL} | names | whole)
    table = pd.DataFrame(rows)
    if table["p"].isna().all():
        most = table.loc[table[["seeds", "rival_seeds"]].min(axis=1).idxmax()]
        raise InputError(f"There are too few seeds for a test: {_shortfall(most)}")
    table["p_holm"] = np.nan
    for _, family in families(table, by):
        table.loc[family.index, "p_holm"] = significance.holm(family["p"].to_numpy())
    sides = table["side"].map({1: "better", 0: "", -1: "worse"})
    table["verdict"] = sides.where(table["p_holm"] < LEVEL, "")
    notes = [*_terms(runs, table), *_runs_left_out(runs, table), *_lack_of_seeds(table, by)]
    return table[list(COLUMNS)], notes


def families(table: pd.DataFrame, by: str) -> list[tuple[str, pd.DataFrame]]:
    """The rows of each rival or of each task, and then the overall rows, with what they share.

    On a single task, the rivals are one family.
    """
    each, whole = table[table["task"] != OVERALL], table[table["task"] == OVERALL]
    by = by if each["task"].nunique() > 1 else "task"
    found = [(by, rows) for _, rows in each.groupby(by, sort=False)]
    return [*found, ("task", whole)] if len(whole) else found


def _pairs(runs: pd.DataFrame, algorithm: str, rival: str) -> tuple[_Pairs, bool]:
    """The runs of both on each task that they share, and whether these are paired by instance."""
    ours, theirs = (
        dict(list(runs[runs["algorithm"] == name].set_index("seed").groupby("task", sort=False)))
        for name in (algorithm, rival)
    )
    pairs = {task: (ours[task], theirs[task]) for task in ours if task in theirs}
    if not pairs:
        raise InputError(f"{rival} has not run on {' or '.join(ours)}.")
    matched = {task: one.align(other, "inner", axis=0) for task, (one, other) in pairs.items()}
    paired = significance.share_instances(runs) and all(len(one) for one, _ in matched.values())
    return matched if paired else pairs, paired


def _row(
    pairs: list[tuple[pd.DataFrame, pd.DataFrame]], column: str, average: str, paired: bool
) -> dict[str, Any]:
    """Over one task or several. A test counts each seed once, by its mean over the tasks."""
    ours, theirs = ([pair[side][column] for pair in pairs] for side in (0, 1))
    first = pairs[0][0].iloc[0]
    score, sign = first[f"{column}_name"], -first[f"{column}_sign"]

    def difference(samples: list[Floats]) -> Floats:
        halves = samples[: len(pairs)], samples[len(pairs) :]
        return np.subtract(*(mean_over_tasks(half, average) for half in halves))

    value, rival_value = (
        float(mean_over_tasks([each.to_numpy() for each in side], average))
        for side in (ours, theirs)
    )
    a, b = (pd.concat(side, axis=1).dropna().mean(axis=1).to_numpy() for side in (ours, theirs))
    if len(pairs) == 1 and average == "mean" and not paired and significance.are_outcomes(a, b):
        low, high = significance.interval_of_shares(a, b)
    else:
        samples = [*((True, each) for each in ours), *((paired, each) for each in theirs)]
        level = CONFIDENCE
        if average == "mean":
            level = significance.confidence_for_means(min(map(len, ours + theirs)), paired=paired)
        low, high = significance.interval_over_seeds(difference, samples, confidence=level)
    chances = [
        significance.chance_above(sign * x.to_numpy(), sign * y.to_numpy(), paired=paired)
        for x, y in zip(ours, theirs, strict=True)
    ]
    floor = significance.smallest_p(len(a), len(b), paired=paired)
    if floor < LEVEL:
        test = significance.rank_test(a.round(12), b.round(12), paired=paired)
    else:
        test = significance.Test("", np.nan, 0)
    return {
        "score": score,
        "lower_is_better": bool(sign < 0),
        "seeds": len(a),
        "rival_seeds": len(b),
        "value": value,
        "rival_value": rival_value,
        "difference": value - rival_value,
        "ci_low": low,
        "ci_high": high,
        "probability": np.mean(chances),
        "test": test.name,
        "p": test.p,
        "side": sign * test.side,
        "floor": floor,
    }


def _unsolved_at_budget(runs: pd.DataFrame, column: str) -> pd.Series:
    """Leaving them out would put an algorithm that was lucky once ahead of one that never fails."""
    if "solved" not in runs:
        return runs[column]
    unsolved = (runs[f"{column}_name"] == "evaluations_to_solve") & (runs["solved"] == 0)
    return runs[column].mask(unsolved, runs.groupby("task")["budget"].transform("max"))


def _require_values(runs: pd.DataFrame) -> None:
    for run in runs[~np.isfinite(runs["value"])].itertuples():
        raise InputError(
            f"{run.algorithm} has no {run.value_name} on {run.task}, seed {run.seed}. Choose "
            "another score, or other tasks."
        )


def _terms(runs: pd.DataFrame, table: pd.DataFrame) -> Iterator[Note]:
    if (runs["value_name"] == "evaluations_to_solve").any() and not runs["solved"].all():
        yield "A run that never solved its task counts as the whole budget.", table.index
    for (name, rival), rows in table.groupby(["algorithm", "rival"], sort=False):
        both = runs[runs["algorithm"].isin([name, rival])]
        uneven = both[both.groupby("task")["budget"].transform("nunique") > 1]
        if len(uneven):
            ours, theirs = (
                " or ".join(f"{b:,}" for b in uneven["budget"][uneven["algorithm"] == n].unique())
                for n in (name, rival)
            )
            text = f"The budgets differ: {name} had {ours} evaluations, and {rival} had {theirs}."
            yield text, rows.index


def _runs_left_out(runs: pd.DataFrame, table: pd.DataFrame) -> Iterator[Note]:
    tasks, seeds = runs["task"].nunique(), runs.groupby(["task", "algorithm"]).size()
    each = table[table["task"] != OVERALL]
    for rival, shared in each["rival"].value_counts(sort=False).items():
        if shared < tasks:
            text = f"{rival} ran on only {shared} of the {tasks} tasks, so it has no overall row."
            yield text, table.index[table["task"] == OVERALL]
    most = each.groupby("rival")[["seeds", "rival_seeds"]].max()
    whole = table[table["task"] == OVERALL]
    short = (whole[most.columns].to_numpy() < most.loc[whole["rival"]].to_numpy()).any(axis=1)
    if short.any():
        yield "The overall test counts only the seeds that ran on every task.", whole.index[short]
    unmatched = [
        row.rival
        for row in each[each["paired"]].itertuples()
        if row.seeds < max(seeds[row.task, row.algorithm], seeds[row.task, row.rival])
    ]
    if unmatched:
        yield (
            "Only the seeds that both have run are counted.",
            table.index[table["rival"].isin(unmatched)],
        )


def _lack_of_seeds(table: pd.DataFrame, by: str) -> Iterator[Note]:
    if len(untested := table[table["p"].isna()]):
        row = untested.iloc[0]
        text = f"Where p is missing there are too few seeds for a test ({row['task']}): "
        yield text + _shortfall(row), untested.index
    for shared, family in families(table, by):
        if (tests := family["p"].count()) and family["floor"].min() * tests >= LEVEL:
            text = (
                f"There are too few seeds for any verdict in a table of {tests} "
                f"{'tasks' if shared == 'rival' else 'rivals'}: even winning every run would not "
                "pass the correction. It takes more seeds, or fewer rows."
            )
            yield text, family.index


def _shortfall(row: pd.Series) -> str:
    paired, name, rival = row["paired"], row["algorithm"], row["rival"]
    enough = next(n for n in count(2) if significance.smallest_p(n, n, paired=paired) < LEVEL)
    if paired:
        return f"{name} and {rival} share {row['seeds']}, and a paired test needs {enough}."
    return (
        f"{name} has {row['seeds']} and {rival} has {row['rival_seeds']}, where {enough} of each "
        f"would do for a test at {LEVEL:.0%}."
    )
