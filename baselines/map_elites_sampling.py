"""MAP-Elites with a fixed number of samples, as in Flageat, Grillotti and Cully (2023),
"Benchmark tasks for Quality-Diversity applied to Uncertain domains".

From 384,000 evaluations on, the defaults are that paper's.

BibTeX: flageat2023benchmark, mouret2015illuminating
"""

from dataclasses import dataclass

from uqdbench.baselines.map_elites import MapElites

from uqdbench import Count, UpTo


@dataclass(kw_only=True, eq=False)
class MapElitesSampling(MapElites):
    """Places each child by the mean of 30 samples, and never samples an elite again."""

    samples: Count = UpTo(30)
