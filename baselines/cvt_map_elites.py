"""CVT-MAP-Elites: Vassiliades, Chatzilygeroudis and Mouret (2018), "Using Centroidal Voronoi
Tessellations to Scale Up the Multidimensional Archive of Phenotypic Elites Algorithm".

It departs as `map-elites` does. On a grid its own cells are not the task's, so scoring loses those
of its elites that share a cell there.

BibTeX: vassiliades2018centroidal
"""

from dataclasses import dataclass

from uqdbench.baselines.map_elites import MapElites

import uqdbench

MOST_CELLS = 50_000  # By default, since k-means takes seconds for these and minutes for a million.


@dataclass(kw_only=True, eq=False)
class CvtMapElites(MapElites):
    """MAP-Elites on cells around centroids: the task's own, or as many as its grid has cells."""

    cells: int | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        grid = self.problem.grid
        if self.cells is not None:
            grid = uqdbench.CVT(self.cells, grid.bounds)
        elif not isinstance(grid, uqdbench.CVT):
            grid = uqdbench.CVT(min(grid.size, MOST_CELLS), grid.bounds)
        self.archive = uqdbench.GridArchive(grid, self.problem.genes)
