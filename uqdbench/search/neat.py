"""NEAT (Stanley and Miikkulainen 2002) for the maze robot, steady-state as in Lehman's release.

A genome is the controller's matrix, with each link absent, enabled or disabled. A link's place in
the matrix is its innovation number.
"""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from uqdbench.core.checks import Floats, Integers, as_count, as_floats
from uqdbench.core.compiled import inline_kernel, kernel
from uqdbench.core.draws import draw_key, uniform_at
from uqdbench.core.errors import InputError

Links = NDArray[np.int8]

INPUTS, OUTPUTS, UNITS, MAX_WEIGHT = 11, 2, 8, 3.0
COLUMNS = INPUTS + UNITS
GENES = UNITS * COLUMNS
ABSENT, ENABLED, DISABLED = 0, 1, 2

SURVIVING_SHARE, MUTATE_ONLY, MATE_BY_CHOICE, MUTATE_AFTER_MATING = 0.4, 0.3, 0.6, 0.8
ADD_NODE, ADD_LINK, RECURRENT = 0.005, 0.1, 0.2
PERTURB, PERTURBATION, TOGGLE, REENABLE, STAY_DISABLED = 0.6, 0.8, 0.1, 0.05, 0.75
WEIGHT_COEFFICIENT, TARGET_SPECIES, THRESHOLD_STEP, MIN_THRESHOLD = 3.0, 16, 0.1, 0.3


class NeatPopulation:
    """NEAT for the maze robot's network: it breeds, sorts into species and culls.

        solutions = population.breed(32, rng)  # The whole population, the first time.
        population.admit(scores, descriptors)

    Its owner supplies the scores, such as fitness or novelty. They must not be negative.
    """

    def __init__(self, size: int, genes: int) -> None:
        if genes != GENES:
            raise InputError(
                f"NEAT needs the maze robot's {GENES} genes, but the task has {genes}."
            )
        self.size = as_count("population", size, minimum=2)
        self.threshold = 4.0
        self.weights, self.links = np.empty((0, GENES)), np.empty((0, GENES), np.int8)
        self.species = np.empty(0, np.int64)
        #: Rewrite these when the meaning of a score has moved, as novelty's does.
        self.scores = np.empty(0)
        self.descriptors: Floats | None = None

    def breed(self, count: int, rng: np.random.Generator) -> Floats:
        """The solutions of new genomes, which wait for `admit`."""
        if len(self.scores):
            scores = as_floats("scores", self.scores, (len(self.species),))
            parents = _parents(scores, self.species, as_count("count", count), draw_key(rng))
            self._young = _offspring(self.weights, self.links, parents, draw_key(rng))
        else:
            first = np.zeros((UNITS, COLUMNS), np.int8)
            first[OUTPUTS, :INPUTS] = first[:OUTPUTS, INPUTS + OUTPUTS] = ENABLED
            links = np.tile(first.ravel(), (self.size, 1))
            self._young = rng.uniform(-1, 1, links.shape) * links, links
        weights, links = self._young
        return 0.5 + weights * (links == ENABLED) / (2 * MAX_WEIGHT)

    def admit(self, scores: ArrayLike, descriptors: ArrayLike) -> None:
        """Take the new genomes in. For each, the lowest score / species size leaves first."""
        weights, links = self._young
        scores = as_floats("scores", scores, (len(weights),))
        descriptors = as_floats("descriptors", descriptors, (len(weights), None))
        if (scores < 0).any():
            raise InputError("NEAT's scores must not be negative.")
        if self.descriptors is None:
            self.weights, self.links, self.scores = weights, links, scores.copy()
            self.descriptors, self.species = descriptors.copy(), np.full(self.size, -1)
        else:
            for young, place in enumerate(
                _replace(
                    self.weights,
                    self.links,
                    self.scores,
                    self.species,
                    weights,
                    links,
                    scores,
                    self.threshold,
                )
            ):
                self.descriptors[place] = descriptors[young]
            surplus = np.count_nonzero(np.bincount(self.species)) - TARGET_SPECIES
            self.threshold = max(self.threshold + THRESHOLD_STEP * np.sign(surplus), MIN_THRESHOLD)
        _speciate(self.weights, self.links, self.species, float(self.threshold))


@kernel
def compatibility(
    weights: Floats, links: Links, other_weights: Floats, other_links: Links
) -> float:
    """Unmatched genes, plus 3 times the mean weight difference of the matching ones."""
    unmatched = matched = difference = 0
    for gene in range(GENES):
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
        for gene in range(GENES):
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


@inline_kernel
def _next(stream: Integers) -> float:
    """The next uniform number of a stream, which is a key and a position."""
    stream[1] += 1
    return uniform_at(stream[0], stream[1])


@kernel
def _any_of(allowed: NDArray[np.bool_], stream: Integers) -> int:
    choices = np.flatnonzero(allowed)
    return choices[int(_next(stream) * len(choices))] if len(choices) else -1


@kernel
def _offspring(weights: Floats, links: Links, pairs: Integers, key: int) -> tuple[Floats, Links]:
    stream = np.array([key, 0])
    young_weights, young_links = weights[pairs[:, 0]], links[pairs[:, 0]]
    for child in range(len(pairs)):
        mate, mated = pairs[child, 1], _next(stream) >= MUTATE_ONLY
        if mated:
            _cross(young_weights[child], young_links[child], weights[mate], links[mate], stream)
        if not mated or mate == pairs[child, 0] or _next(stream) < MUTATE_AFTER_MATING:
            _mutate(young_weights[child], young_links[child], stream)
    return young_weights, young_links


@kernel
def _cross(
    weights: Floats, links: Links, mate_weights: Floats, mate_links: Links, stream: Integers
) -> None:
    """In place on the better parent's copy, which so hands down all unmatched genes."""
    by_choice = _next(stream) < MATE_BY_CHOICE
    for gene in range(GENES):
        if links[gene] != ABSENT and mate_links[gene] != ABSENT:
            if not by_choice:
                weights[gene] = (weights[gene] + mate_weights[gene]) / 2
            elif _next(stream) < 0.5:
                weights[gene] = mate_weights[gene]
            if links[gene] == DISABLED or mate_links[gene] == DISABLED:
                links[gene] = DISABLED if _next(stream) < STAY_DISABLED else ENABLED


@kernel
def _mutate(weights: Floats, links: Links, stream: Integers) -> None:
    if _next(stream) < ADD_NODE:
        add_node(weights, links, stream)
    elif _next(stream) < ADD_LINK:
        add_link(weights, links, _next(stream) < RECURRENT, stream)
    else:
        if _next(stream) < PERTURB:
            for gene in range(GENES):
                if links[gene] != ABSENT:
                    moved = weights[gene] + PERTURBATION * (2 * _next(stream) - 1)
                    weights[gene] = min(max(moved, -MAX_WEIGHT), MAX_WEIGHT)
        if _next(stream) < TOGGLE:
            gene = _any_of(links != ABSENT, stream)
            # A link is never switched off if it is the last to leave its source.
            if links[gene] == DISABLED or (links[gene % COLUMNS :: COLUMNS] == ENABLED).sum() > 1:
                links[gene] = ENABLED + DISABLED - links[gene]
        gene = _any_of(links == DISABLED, stream) if _next(stream) < REENABLE else -1
        if gene >= 0:
            links[gene] = ENABLED


@kernel
def _units_in_use(links: Links) -> NDArray[np.bool_]:
    used = np.arange(UNITS) < OUTPUTS
    for gene in range(GENES):
        used[gene // COLUMNS] |= links[gene] != ABSENT
    return used


@kernel
def add_node(weights: Floats, links: Links, stream: Integers) -> None:
    """Split an enabled link, not the bias's, by the first free unit. There are six."""
    used = _units_in_use(links)
    gene = _any_of((links == ENABLED) & (np.arange(GENES) % COLUMNS != 0), stream)
    if gene >= 0 and not used.all():
        unit = np.argmin(used)
        inward, outward = unit * COLUMNS + gene % COLUMNS, gene // COLUMNS * COLUMNS + INPUTS + unit
        weights[inward], weights[outward] = 1.0, weights[gene]
        links[gene], links[inward], links[outward] = DISABLED, ENABLED, ENABLED


@kernel
def add_link(weights: Floats, links: Links, recurrent: bool, stream: Integers) -> None:
    """A link is recurrent if it leaves an output, or closes a loop among the hidden units."""
    used = _units_in_use(links)
    leads = np.zeros((UNITS, UNITS), np.bool_)  # [a, b]: a signal can get from a to b.
    for source in range(OUTPUTS, UNITS):
        leads[source, source] = True
        for target in range(UNITS):
            leads[source, target] |= links[target * COLUMNS + INPUTS + source] != ABSENT
    for via in range(UNITS):
        for source in range(UNITS):
            for target in range(UNITS):
                leads[source, target] |= leads[source, via] & leads[via, target]
    allowed = np.zeros(GENES, np.bool_)
    for gene in range(GENES):
        target, source = gene // COLUMNS, gene % COLUMNS - INPUTS
        if links[gene] == ABSENT and used[target] and (source < 0 or used[source]):
            loops = source >= 0 and (source < OUTPUTS or leads[target, source])
            allowed[gene] = loops == recurrent
    gene = _any_of(allowed, stream)
    if gene >= 0:
        weights[gene], links[gene] = 2 * _next(stream) - 1, ENABLED
