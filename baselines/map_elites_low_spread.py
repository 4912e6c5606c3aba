"""MAP-Elites Low-Spread: Macé and others (2023), "The Quality-Diversity Transformer: Generating
Behavior-Conditioned Trajectories with Decision Transformers".

The rule is that of MELS in QDax. Departures: the descriptor reported is the mean of the samples in
the elite's cell, not the cell's centre. Of cells hit equally often the first hit counts, not the
lowest numbered. Children that share a cell meet it in turn, where QDax keeps any one that beats the
elite. The size of a generation is ours.

BibTeX: mace2023transformer
"""

from dataclasses import dataclass

import uqdbench
from uqdbench import Count, Entries, Floats, UpTo


@dataclass(kw_only=True, eq=False)
class MapElitesLowSpread(uqdbench.DeepAlgorithm):
    """Admits a child to its most frequent cell only if it is fitter and no more scattered."""

    #: Evaluations a generation.
    generation: Count = UpTo(4096)
    samples: Count = UpTo(32)

    def __post_init__(self) -> None:
        super().__post_init__()
        self.scale_down(samples=self.problem.most_samples)
        self.scale_down(generation=self.samples * self.problem.batch_size(self.samples))
        #: The fitness and the scatter of each filled cell's elite.
        self.to_beat: dict[int, tuple[float, float]] = {}

    def ask(self) -> tuple[Floats, int]:
        self.children = self.breed(self.generation // self.samples)
        return self.children, self.samples

    def tell(self, fitness: Floats, descriptors: Floats) -> None:
        mean = uqdbench.sample_mean(fitness)
        mode = uqdbench.modal_descriptor(self.problem.grid, descriptors)
        scatter = uqdbench.mean_pairwise_distance(descriptors)
        cells = self.problem.grid.index(mode)

        winners = []
        for child, (cell, fit, wide) in enumerate(
            zip(cells.tolist(), mean.tolist(), scatter.tolist(), strict=True)
        ):
            elite = self.to_beat.get(cell)
            if elite is None or (fit > elite[0] and wide <= elite[1]):
                self.to_beat[cell] = fit, wide
                winners.append(child)
        self.archive.add(Entries.of(self.children, mean[:, None], mode[:, None])[winners])
