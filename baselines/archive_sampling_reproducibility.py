"""Archive-Sampling that optimises reproducibility: the method of Flageat and Cully (2023) with
the objective of Flageat, Grillotti and Cully (2023). It is AS-Reprod in their code.

It departs as `archive-sampling` does. Also, an entry ranks by the spread of all its samples, where
the authors' code averages the spreads of separate groups of samples.

BibTeX: flageat2023uncertain, flageat2023benchmark
"""

from dataclasses import dataclass

from uqdbench.baselines.archive_sampling import ArchiveSampling

import uqdbench
from uqdbench import Count, Entries, Floats


@dataclass(kw_only=True, eq=False)
class ArchiveSamplingReproducibility(ArchiveSampling):
    """Archive-Sampling that gives each cell to the lowest spread, whatever the fitness."""

    samples: Count = 2

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.samples < 2:
            raise uqdbench.InputError("samples must be at least 2, since one has no spread.")

    def merit(self, entries: Entries) -> Floats:
        return -entries.spread
