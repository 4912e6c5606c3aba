"""Archive-Sampling: Flageat and Cully (2023), "Uncertain Quality-Diversity: Evaluation
methodology and new methods for Quality-Diversity in Uncertain Domains".

Departures: only entries are sampled again, where the authors' code also pays for empty slots.
Children always get a third of a generation, where that code refuses an archive too large for the
generation. Estimates use all of an entry's samples, not its latest 500. The size of a generation is
ours, and Iso+LineDD has the sigmas of `map-elites`, twice that code's defaults.

BibTeX: flageat2023uncertain
"""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

import uqdbench
from uqdbench import Count, Entries, Floats, Integers, UpTo


@dataclass(kw_only=True, eq=False)
class ArchiveSampling(uqdbench.DeepAlgorithm):
    """Gives every entry one more sample each generation, and children the rest."""

    kept_for_children: ClassVar[float] = 1 / 3

    depth: Count = 2
    #: Evaluations a generation.
    generation: Count = UpTo(32_768)
    samples: Count = 1

    def __post_init__(self) -> None:
        super().__post_init__()
        # Twice the usual generation, since the entries take so much of it.
        self.scale_down(generation=2 * self.samples * self.problem.batch_size(self.samples))

    def entries_to_question(self) -> Integers:
        return self.archive.places()

    def samples_per_child(self, entries: Entries, evaluations: int) -> int:
        return self.samples

    def ask(self) -> tuple[Floats, Integers]:
        self.questioned = self.entries_to_question()
        entries = self.archive[self.questioned]
        rest = max(self.generation - len(entries), int(self.kept_for_children * self.generation))
        samples = self.samples_per_child(entries, rest)
        children = Entries.unsampled(self.breed(rest // samples), entries.dimensions)
        self.batch = entries + children
        self.counts = np.repeat([1, samples], [len(entries), len(children)])
        return self.batch.solutions, self.counts

    def tell(self, fitness: Floats, descriptors: Floats) -> None:
        self.archive.remove(self.questioned)
        self.archive.add(self.batch.updated(fitness, descriptors, self.counts))
