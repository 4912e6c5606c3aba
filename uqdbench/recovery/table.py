"""The table of ways to adapt, for runs that record the trials of each damage case."""

import numpy as np
import pandas as pd

from uqdbench.tasks.arm.damage import MAX_TRIALS, NO_MAP

PERCENTILES = {"median_trials": 50, "p5_trials": 5, "p95_trials": 95}


def recovery_table(runs: pd.DataFrame) -> pd.DataFrame:
    """A row for each map builder and way of adapting, over all seeds and cases.

    It is empty for other suites. A count of trials above 20 stands for a failure.
    """
    if "holds_working_elite" not in runs:
        return pd.DataFrame()
    ways = [name.removesuffix("_trials") for name in runs if name.endswith("_trials")]
    groups = [(name, way, own) for name, own in runs.groupby("algorithm") for way in ways]
    groups = [group for group in groups if group[1] != NO_MAP]
    groups.append(("no map", NO_MAP, runs.drop_duplicates("seed")))
    rows = []
    for builder, way, own in groups:
        trials = np.array(" ".join(own[f"{way}_trials"]).split(), int)
        rows.append(
            {"algorithm": builder, "adaptation": way, "success": np.mean(trials <= MAX_TRIALS)}
            | {k: np.percentile(trials, q, method="inverted_cdf") for k, q in PERCENTILES.items()}
            | {
                "holds_working_elite": np.nan
                if way == NO_MAP
                else own["holds_working_elite"].mean()
            }
        )
    return pd.DataFrame(rows)
