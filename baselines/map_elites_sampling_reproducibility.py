"""MAP-Elites that optimises reproducibility, as in Flageat, Grillotti and Cully (2023),
"Benchmark tasks for Quality-Diversity applied to Uncertain domains".

From 384,000 evaluations on, the defaults are that paper's. Departure: it reports each elite's mean
fitness, where the authors' code stores the negated spread in its place.

BibTeX: flageat2023benchmark
"""

from dataclasses import dataclass

from uqdbench.baselines.map_elites_sampling import MapElitesSampling

import uqdbench
from uqdbench import Floats


@dataclass(kw_only=True, eq=False)
class MapElitesSamplingReproducibility(MapElitesSampling):
    """Gives each cell to the child whose 30 descriptors spread least, whatever its fitness."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.samples < 2:
            raise uqdbench.InputError("samples must be at least 2, since one has no spread.")

    def merit(self, descriptors: Floats) -> Floats:
        return -uqdbench.spread(descriptors)
