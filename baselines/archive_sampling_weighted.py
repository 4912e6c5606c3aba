"""AS-Weighted: Flageat and others (2024), "Exploring the Performance-Reproducibility Trade-off in
Quality-Diversity".

It departs as `archive-sampling` does. Also, the spread of n samples has the divisor n − 1, where
the authors' code has n, so a child's first spread is √2 times as large here.

BibTeX: flageat2024exploring
"""

from dataclasses import dataclass
from typing import ClassVar

from uqdbench.baselines.archive_sampling import ArchiveSampling
from uqdbench.baselines.map_elites_weighted import stated_preference, weighted_sum

from uqdbench import Count, Entries, Floats


@dataclass(kw_only=True, eq=False)
class ArchiveSamplingWeighted(ArchiveSampling):
    """Archive-Sampling that ranks a cell by a weighted sum of fitness and spread."""

    check_task: ClassVar[str] = "TradeOff-AvoidablePeak-v0"

    samples: Count = 2

    def __post_init__(self) -> None:
        super().__post_init__()
        self.preference = stated_preference(self.problem, self.samples)

    def merit(self, entries: Entries) -> Floats:
        return weighted_sum(entries, self.preference)
