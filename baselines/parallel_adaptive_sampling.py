"""Parallel-Adaptive-Sampling: Flageat and Cully (2023), "Uncertain Quality-Diversity: Evaluation
methodology and new methods for Quality-Diversity in Uncertain Domains".

It departs as `archive-sampling` does. Also, only the generation caps a child's samples, where the
authors' code takes a cap as a setting. `samples` is the least that a child gets.

BibTeX: flageat2023uncertain
"""

from dataclasses import dataclass

import numpy as np
from uqdbench.baselines.archive_sampling import ArchiveSampling

from uqdbench import Entries


@dataclass(kw_only=True, eq=False)
class ParallelAdaptiveSampling(ArchiveSampling):
    """Archive-Sampling that gives each child as many samples as the median entry has had."""

    def samples_per_child(self, entries: Entries, evaluations: int) -> int:
        median = int(np.median(entries.samples)) if len(entries) else 1
        return max(self.samples, min(median, evaluations))
