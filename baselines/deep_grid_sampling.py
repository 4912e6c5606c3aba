"""Deep-Grid with sampling: Flageat and Cully (2023), "Uncertain Quality-Diversity: Evaluation
methodology and new methods for Quality-Diversity in Uncertain Domains".

Departures: as `deep-grid`, it reports each cell's best entry, and evicts a random one, where the
authors' latest code evicts the oldest. The size of a generation is ours.

BibTeX: flageat2023uncertain, flageat2020fast
"""

from dataclasses import dataclass

from uqdbench.baselines.deep_grid import DeepGrid

from uqdbench import Count, UpTo


@dataclass(kw_only=True, eq=False)
class DeepGridSampling(DeepGrid):
    """Deep-Grid that places each child by the mean of 8 samples."""

    depth: Count = 32
    samples: Count = UpTo(8)
