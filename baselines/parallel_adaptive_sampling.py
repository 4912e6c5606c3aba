"""Parallel-Adaptive-Sampling: Flageat and Cully (2023), "Uncertain Quality-Diversity: Evaluation
methodology and new methods for Quality-Diversity in Uncertain Domains".

It departs from the paper only as `archive-sampling` does. `samples` is the least a child gets.
"""

from dataclasses import dataclass

import numpy as np
from uqdbench.baselines.archive_sampling import ArchiveSampling


@dataclass(kw_only=True, eq=False)
class ParallelAdaptiveSampling(ArchiveSampling):
    """Archive-Sampling that gives each child as many samples as the median entry has had."""

    def samples_per_child(self) -> int:
        if not len(self.questioned):
            return self.samples
        return max(self.samples, int(np.median(self.archive[self.questioned].samples)))
