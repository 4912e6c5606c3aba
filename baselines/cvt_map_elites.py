"""CVT-MAP-Elites: Vassiliades, Chatzilygeroudis and Mouret (2018), "Using Centroidal Voronoi
Tessellations to Scale Up the Multidimensional Archive of Phenotypic Elites Algorithm".

Its own cells are not the task's, so it loses some elites when it is scored on a grid.
"""

from dataclasses import dataclass

from uqdbench.baselines.map_elites import MapElites

import uqdbench


@dataclass(kw_only=True, eq=False)
class CvtMapElites(MapElites):
    """MAP-Elites on cells around centroids, by default as many as the task has cells."""

    cells: int | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        grid = self.problem.grid
        cells = uqdbench.CVT(grid.size if self.cells is None else self.cells, grid.bounds)
        self.archive = uqdbench.GridArchive(cells, self.problem.genes)
