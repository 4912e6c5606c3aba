"""The table of ways to adapt, for runs that record the trials of each damage case."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from uqdbench.core.checks import Floats

if TYPE_CHECKING:
    import pandas as pd

PERCENTILES = {"median_trials": 50, "p5_trials": 5, "p95_trials": 95}


@dataclass(frozen=True)
class TrialColumns:
    """Which columns of a suite's runs hold trials: `<way>_trials`, with a count for each case."""

    #: The ways of adapting that search a run's map.
    ways: tuple[str, ...]
    #: The controls that use no map, so that their trials depend on the seed alone.
    without_map: tuple[str, ...]
    #: A count above this stands for a failure.
    max_trials: int
    #: If given, `<way>_early` holds the performance reached in this many trials, `<way>_final`
    #: that at the end, and `<way>_spent` the trials made until the way stopped by itself.
    early_trials: int | None = None
    #: The kind of each case, if they are of several.
    kinds: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        for name in ("ways", "without_map", "kinds"):  # JSON gives lists.
            object.__setattr__(self, name, tuple(getattr(self, name)))

    def table(self, runs: pd.DataFrame) -> pd.DataFrame:
        """A row for each kind of damage, map builder and way of adapting, over seeds and cases."""
        import pandas as pd

        if runs.empty:
            return pd.DataFrame()
        groups = [
            (builder, way, own) for builder, own in runs.groupby("algorithm") for way in self.ways
        ]
        groups += [("no map", way, runs.drop_duplicates("seed")) for way in self.without_map]
        return pd.DataFrame(
            ({"damage": kind} if kind else {})
            | {"algorithm": builder, "adaptation": way}
            | self._statistics(own, way, kind)
            for kind in dict.fromkeys(self.kinds or [""])
            for builder, way, own in groups
        )

    def _statistics(self, runs: pd.DataFrame, way: str, kind: str) -> dict[str, float]:
        def values(figure: str) -> Floats:
            rows = np.array([str(each).split() for each in runs[f"{way}_{figure}"]], float)
            return rows[:, np.equal(self.kinds, kind)] if kind else rows

        trials = values("trials").astype(int)
        row = {"success": float(np.mean(trials <= self.max_trials))} | {
            name: np.percentile(trials, q, method="inverted_cdf") for name, q in PERCENTILES.items()
        }
        if "holds_working_elite" in runs:
            held = runs["holds_working_elite"].mean()
            row["holds_working_elite"] = held if way in self.ways else np.nan
        if self.early_trials:
            quartiles = np.percentile(values("early"), [50, 25, 75]).round(5)
            row |= zip(("median_early", "q1_early", "q3_early"), quartiles, strict=True)
            row |= {
                f"median_{name}": np.median(values(name)).round(5) for name in ("final", "spent")
            }
        return row
