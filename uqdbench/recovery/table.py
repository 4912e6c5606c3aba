"""The table of ways to adapt, for runs that record the trials of each damage case."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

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

    def __post_init__(self) -> None:
        for name in ("ways", "without_map"):  # JSON gives lists.
            object.__setattr__(self, name, tuple(getattr(self, name)))

    def table(self, runs: "pd.DataFrame") -> "pd.DataFrame":
        """A row for each map builder and way of adapting, over all seeds and cases."""
        import pandas as pd

        if runs.empty:
            return pd.DataFrame()
        groups = [
            (builder, way, own, own["holds_working_elite"].mean())
            for builder, own in runs.groupby("algorithm")
            for way in self.ways
        ]
        groups += [
            ("no map", way, runs.drop_duplicates("seed"), np.nan) for way in self.without_map
        ]
        return pd.DataFrame(
            {"algorithm": builder, "adaptation": way}
            | self._statistics(own[f"{way}_trials"])
            | {"holds_working_elite": holds}
            for builder, way, own, holds in groups
        )

    def _statistics(self, counts: "pd.Series") -> dict[str, float]:
        trials = np.array(" ".join(map(str, counts)).split(), int)
        return {"success": float(np.mean(trials <= self.max_trials))} | {
            name: np.percentile(trials, q, method="inverted_cdf") for name, q in PERCENTILES.items()
        }
