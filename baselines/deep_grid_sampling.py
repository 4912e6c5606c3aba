"""Deep-Grid with sampling: Flageat and Cully (2023), "Uncertain Quality-Diversity: Evaluation
methodology and new methods for Quality-Diversity in Uncertain Domains".

Departure: as `deep-grid`, it reports each cell's best entry.
"""

from dataclasses import dataclass

from uqdbench.baselines.deep_grid import DeepGrid

from uqdbench import Count


@dataclass(kw_only=True, eq=False)
class DeepGridSampling(DeepGrid):
    """Deep-Grid that places each child by the mean of 8 samples."""

    samples: Count = 8
