"""ME-Weighted: Flageat and others (2024), "Exploring the Performance-Reproducibility Trade-off in
Quality-Diversity".

Departures: the spread of n samples has the divisor n − 1, where the authors' code has n. The size
of a generation is ours, and Iso+LineDD has the sigmas of `map-elites`, twice that code's defaults.

BibTeX: flageat2024exploring
"""

from dataclasses import dataclass
from typing import ClassVar

import uqdbench
from uqdbench import Count, Entries, Floats, Preference, UpTo

_RHO = 0.0001


def stated_preference(problem: uqdbench.Problem, samples: int) -> Preference:
    """The task's preference, if a method with this many first samples can act on it."""
    if problem.preference is None:
        raise uqdbench.InputError(
            "This method needs a task that states a preference, such as TradeOff-Linear-v0."
        )
    if samples < 2:
        raise uqdbench.InputError("samples must be at least 2, since one has no spread.")
    return problem.preference


def weighted_sum(entries: Entries, preference: Preference) -> Floats:
    weight = (preference.delta_fitness + _RHO) / (preference.delta_spread + _RHO)
    return entries.fitness - weight * entries.spread


@dataclass(kw_only=True, eq=False)
class MapElitesWeighted(uqdbench.DeepAlgorithm):
    """Gives each cell to the best weighted sum of fitness and spread, from 32 samples."""

    check_task: ClassVar[str] = "TradeOff-AvoidablePeak-v0"

    batch_size: Count = UpTo(128)
    samples: Count = UpTo(32)

    def __post_init__(self) -> None:
        super().__post_init__()
        self.scale_down(samples=self.problem.most_samples)
        self.scale_down(batch_size=self.problem.batch_size(self.samples))
        self.preference = stated_preference(self.problem, self.samples)

    def merit(self, entries: Entries) -> Floats:
        return weighted_sum(entries, self.preference)

    def ask(self) -> tuple[Floats, int]:
        self.children = self.breed(self.batch_size)
        return self.children, self.samples

    def tell(self, fitness: Floats, descriptors: Floats) -> None:
        self.archive.add(Entries.of(self.children, fitness, descriptors))
