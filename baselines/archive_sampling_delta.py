"""AS-Delta: Flageat and others (2024), "Exploring the Performance-Reproducibility Trade-off in
Quality-Diversity".

It departs as `archive-sampling-weighted` does.

BibTeX: flageat2024exploring
"""

from dataclasses import dataclass

import numpy as np
from uqdbench.baselines.archive_sampling_weighted import ArchiveSamplingWeighted
from uqdbench.baselines.map_elites_delta import contest

from uqdbench import Entries, Floats


@dataclass(kw_only=True, eq=False)
class ArchiveSamplingDelta(ArchiveSamplingWeighted):
    """Archive-Sampling whose entries and children compete by the user's two deltas."""

    def merit(self, entries: Entries) -> Floats:
        return np.zeros(len(entries))

    def tell(self, fitness: Floats, descriptors: Floats) -> None:
        self.archive.remove(self.questioned)
        batch = self.batch.updated(fitness, descriptors, self.counts)
        contest(self.archive, batch, self.preference)
