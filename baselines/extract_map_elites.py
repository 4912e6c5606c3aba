"""Extract-MAP-Elites: Flageat and others (2025), "Extract-QD Framework: A Generic Approach for
Quality-Diversity in Noisy, Stochastic or Uncertain Domains", arXiv 2502.06585.

Departures: entries get their whole quarter of a generation, where the authors' code stops at 2,048.
While there are fewer, children get the rest. Estimates, Iso+LineDD and the size of a generation
depart as in `archive-sampling`.

BibTeX: flageat2025extract
"""

from dataclasses import dataclass

import numpy as np
from uqdbench.baselines.archive_sampling import ArchiveSampling

from uqdbench import Count, Fraction, Integers, UpTo


@dataclass(kw_only=True, eq=False)
class ExtractMapElites(ArchiveSampling):
    """Spends a quarter of each generation on entries, mostly those at the top of their cells."""

    kept_for_children = 0

    depth: Count = 8
    generation: Count = UpTo(16_384)
    samples: Count = 2
    extracted_share: Fraction = 0.25

    def __post_init__(self) -> None:
        super().__post_init__()
        self.scale_down(generation=self.samples * self.problem.batch_size(self.samples))

    def entries_to_question(self) -> Integers:
        places, count = self.archive.places(), int(self.extracted_share * self.generation)
        if len(places) <= count:
            return places
        # The first to arrive, at rates e^(−rank), are a weighted draw without replacement.
        slowness = np.exp(np.arange(self.depth))[self.archive.ranks(places)]
        arrival = self.rng.standard_exponential(len(places)) * slowness
        drawn = np.flatnonzero(arrival < np.partition(arrival, count)[count])
        return places[drawn[np.argsort(arrival[drawn])]]
