"""NEAT (Stanley and Miikkulainen 2002), steady-state as in Lehman's release.

A genome is the controller's matrix, with each link absent, enabled or disabled. A link's place in
the matrix is its innovation number.
"""

import numpy as np
from numpy.typing import ArrayLike

from uqdbench.core.checks import Floats, Integers, as_count, as_floats
from uqdbench.core.compiled import kernel
from uqdbench.core.draws import draw_key, uniform_at
from uqdbench.core.errors import InputError
from uqdbench.core.network import Network
from uqdbench.search.neat_variation import (
    ABSENT,
    ENABLED,
    Links,
    Variation,
    offspring,
    shaken_traits,
)

SURVIVING_SHARE = 0.4
WEIGHT_COEFFICIENT, THRESHOLD_STEP, MIN_THRESHOLD = 3.0, 0.1, 0.3


class NeatPopulation:
    """NEAT for a task's network: it breeds, sorts into species and culls.

        population = NeatPopulation(250, problem.network)
        solutions = population.breed(32, rng)    # The whole population, the first time.
        population.admit(scores, descriptors)

    Its owner supplies the scores, such as fitness or novelty. They must not be negative.
    The threshold of compatibility adapts, so that there are about this many `species`.
    A mutation adds a link with probability `add_link`, of which the share `recurrent` close a
    loop, and moves each weight by up to `perturbation`.
    """

    def __init__(
        self,
        size: int,
        network: Network | None,
        *,
        species: int = 16,
        add_link: float = 0.1,
        recurrent: float = 0.2,
        perturbation: float = 0.8,
    ) -> None:
        if network is None:
            raise InputError("NEAT grows a neural network, and this task's genes are none.")
        if not isinstance(network, Network):
            raise InputError(f"NEAT needs the task's `problem.network`, not {network!r}.")
        self.size, self.network = as_count("population", size, minimum=2), network
        self.variation = Variation.of(network, add_link, recurrent, perturbation)
        self.target_species, self.threshold = as_count("species", species), 4.0
        self.weights = np.empty((0, network.units * network.columns))
        self.links = np.empty(self.weights.shape, np.int8)
        #: Each trait of each unit, (population, traits × units).
        self.traits = np.empty((0, 0))
        self._ranges = np.repeat(np.reshape(network.traits, (-1, 3)), network.units, axis=0).T
        self.species = np.empty(0, np.int64)
        #: Rewrite these when the meaning of a score has moved, as novelty's does.
        self.scores = np.empty(0)
        self.descriptors: Floats | None = None

    def breed(self, count: int, rng: np.random.Generator) -> Floats:
        """The solutions of new genomes, which wait for `admit`."""
        low, high, first_traits = self._ranges
        if len(self.scores):
            scores = as_floats("scores", self.scores, (len(self.species),))
            parents = _parents(scores, self.species, as_count("count", count), draw_key(rng))
            weights, links = offspring(
                self.weights, self.links, parents, self.variation, draw_key(rng)
            )
            traits = self.traits[parents[:, 0]]
        else:
            first = np.zeros((self.network.units, self.network.columns), np.int8)
            first[tuple(np.transpose(self.network.first_links))] = ENABLED
            links = np.tile(first.ravel(), (self.size, 1))
            weights = rng.uniform(-1, 1, links.shape) * links
            traits = np.tile(first_traits, (self.size, 1))
        genes = 0.5 + weights * (links == ENABLED) / (2 * self.network.max_weight)
        if traits.size:
            traits = shaken_traits(traits, rng).clip(low, high)
            genes = np.hstack([genes, (traits - low) / (high - low)])
        self._young = weights, links, traits
        return genes

    def admit(self, scores: ArrayLike, descriptors: ArrayLike) -> None:
        """Take the new genomes in. For each, the lowest score / species size leaves first."""
        weights, links, traits = self._young
        scores = as_floats("scores", scores, (len(weights),))
        descriptors = as_floats("descriptors", descriptors, (len(weights), None))
        if (scores < 0).any():
            raise InputError("NEAT's scores must not be negative.")
        if self.descriptors is None:
            self.weights, self.links, self.traits = self._young
            self.scores, self.descriptors = scores.copy(), descriptors.copy()
            self.species = np.full(self.size, -1)
        else:
            members = self.weights, self.links, self.scores, self.species
            for young, place in enumerate(
                _replace(*members, weights, links, scores, self.threshold)
            ):
                self.descriptors[place], self.traits[place] = descriptors[young], traits[young]
            surplus = np.count_nonzero(np.bincount(self.species)) - self.target_species
            self.threshold = max(self.threshold + THRESHOLD_STEP * np.sign(surplus), MIN_THRESHOLD)
        _speciate(self.weights, self.links, self.species, float(self.threshold))


@kernel
def compatibility(
    weights: Floats, links: Links, other_weights: Floats, other_links: Links
) -> float:
    """Unmatched genes, plus 3 times the mean weight difference of the matching ones."""
    unmatched = matched = difference = 0
    for gene in range(len(links)):
        here, there = links[gene] != ABSENT, other_links[gene] != ABSENT
        unmatched += here != there
        matched += here & there
        # Summed as integers, which may be reordered and so vectorise.
        difference += np.int64(abs(weights[gene] - other_weights[gene]) * 2.0**32) * (here & there)
    return unmatched + WEIGHT_COEFFICIENT * difference / 2.0**32 / max(matched, 1)


@kernel
def _join(weights: Floats, links: Links, species: Integers, member: int, threshold: float) -> None:
    """Put a genome into the first species whose first member is near, or found a new one."""
    tried = np.zeros(len(species), np.bool_)
    for other in range(len(species)):
        if species[other] >= 0 and not tried[species[other]]:
            tried[species[other]] = True
            if (
                compatibility(weights[member], links[member], weights[other], links[other])
                < threshold
            ):
                species[member] = species[other]
                return
    species[member] = np.argmin(tried)


@kernel
def _speciate(weights: Floats, links: Links, species: Integers, threshold: float) -> None:
    species[:] = -1
    for member in range(len(species)):
        _join(weights, links, species, member, threshold)


@kernel
def _replace(
    weights: Floats,
    links: Links,
    scores: Floats,
    species: Integers,
    young_weights: Floats,
    young_links: Links,
    young_scores: Floats,
    threshold: float,
) -> Integers:
    places = np.empty(len(young_scores), np.int64)
    for young in range(len(places)):
        sizes = np.bincount(species)
        place = places[young] = int(np.argmin(scores / sizes[species]))
        for gene in range(links.shape[1]):
            weights[place, gene] = young_weights[young, gene]
            links[place, gene] = young_links[young, gene]
        scores[place], species[place] = young_scores[young], -1
        _join(weights, links, species, place, threshold)
    return places


@kernel
def _parents(scores: Floats, species: Integers, count: int, key: int) -> Integers:
    """Pairs, the better first: a species by its mean score, then two of its best 40%."""
    sizes = np.bincount(species)
    odds = np.cumsum(np.bincount(species, scores + 1e-9) / np.maximum(sizes, 1))
    best_first = np.argsort(-scores, kind="mergesort")
    pairs = np.empty((count, 2), np.int64)
    for child in range(count):
        chosen = np.argmax(odds > uniform_at(key, 3 * child) * odds[-1])
        members = best_first[species[best_first] == chosen]
        eligible = max(1, int(SURVIVING_SHARE * len(members)))
        a = int(uniform_at(key, 3 * child + 1) * eligible)
        b = int(uniform_at(key, 3 * child + 2) * eligible)
        pairs[child, 0], pairs[child, 1] = members[min(a, b)], members[max(a, b)]
    return pairs
