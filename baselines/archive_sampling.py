"""Archive-Sampling: Flageat and Cully (2023), "Uncertain Quality-Diversity: Evaluation
methodology and new methods for Quality-Diversity in Uncertain Domains".

Departures: a generation takes two rounds, the entries and then the children, which keeps the same
best entries as one joint addition. Children always get an eighth of a generation, so that an
archive too large for the generation does not end the search.
"""

from dataclasses import dataclass

import numpy as np

import uqdbench
from uqdbench import Count, Entries, Floats, Integers


@dataclass(kw_only=True, eq=False)
class ArchiveSampling(uqdbench.DeepAlgorithm):
    """Gives every entry one more sample each generation, and children the rest."""

    depth: Count = 2
    #: Evaluations a generation.
    generation: Count = 32_768
    samples: Count = 1

    def __post_init__(self) -> None:
        super().__post_init__()
        self.children: Floats | None = None
        self.questioned: Integers = np.empty(0, np.int64)

    def entries_to_question(self) -> Integers:
        return self.archive.places()

    def samples_per_child(self) -> int:
        return self.samples

    def ask(self) -> tuple[Floats, int]:
        if self.children is None:
            self.questioned = self.entries_to_question()
            self.child_samples = self.samples_per_child()
            rest = max(self.generation - len(self.questioned), self.generation // 8)
            self.children = self.breed(rest // self.child_samples)
        if len(self.questioned):
            return self.archive[self.questioned].solutions, 1
        return self.children, self.child_samples

    def tell(self, fitness: Floats, descriptors: Floats) -> None:
        if len(self.questioned):
            self.archive.update(self.questioned, fitness, descriptors)
            self.questioned = self.questioned[:0]
        elif self.children is not None:
            self.archive.add(Entries.of(self.children, fitness, descriptors))
            self.children = None
