"""ME-Delta: Flageat and others (2024), "Exploring the Performance-Reproducibility Trade-off in
Quality-Diversity".

It departs as `map-elites-weighted` does.

BibTeX: flageat2024exploring
"""

from dataclasses import dataclass

import numpy as np
from uqdbench.baselines.map_elites_weighted import MapElitesWeighted

import uqdbench
from uqdbench import Entries, Floats, Preference


def beats(new: list[float], old: list[float], preference: Preference) -> bool:
    """Whether it is much fitter, no worse in either way, or much steadier and nearly as fit."""
    (fitness, spread), (old_fitness, old_spread) = new, old
    return (
        fitness > old_fitness + preference.delta_fitness
        or (fitness >= old_fitness and spread <= old_spread)
        or (
            fitness > old_fitness - preference.delta_fitness
            and spread <= old_spread - preference.delta_spread
        )
    )


def contest(archive: uqdbench.DeepArchive, newcomers: Entries, preference: Preference) -> None:
    """Each newcomer walks down its cell's slots, and whoever loses a comparison moves on.

    The rule is no ordering, so the archive must give all entries one merit. It then keeps them in
    the order in which they are added.
    """
    places = archive.places(np.unique(archive.grid.index(newcomers.descriptors)))
    entries = archive[places] + newcomers
    scores = np.column_stack([entries.fitness, entries.spread]).tolist()
    slots_of: dict[int, list[int]] = {}
    for walker, cell in enumerate(archive.grid.index(entries.descriptors).tolist()):
        slots = slots_of.setdefault(cell, [])
        if walker >= len(places):
            for slot, holder in enumerate(slots):
                if beats(scores[walker], scores[holder], preference):
                    slots[slot], walker = walker, holder
        if len(slots) < archive.depth:
            slots.append(walker)
    archive.remove(places)
    archive.add(entries[[entry for slots in slots_of.values() for entry in slots]])


@dataclass(kw_only=True, eq=False)
class MapElitesDelta(MapElitesWeighted):
    """Replaces an elite only by a child that the user's two deltas prefer, from 32 samples."""

    def merit(self, entries: Entries) -> Floats:
        return np.zeros(len(entries))

    def tell(self, fitness: Floats, descriptors: Floats) -> None:
        contest(self.archive, Entries.of(self.children, fitness, descriptors), self.preference)
