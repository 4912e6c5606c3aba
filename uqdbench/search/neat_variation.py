"""How NEAT makes new genomes: crossover, and the mutation of weights, links and nodes."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from uqdbench.core.checks import Floats, Integers, as_fraction, as_non_negative
from uqdbench.core.compiled import inline_kernel, kernel
from uqdbench.core.draws import uniform_at
from uqdbench.core.network import Network

Links = NDArray[np.int8]

ABSENT, ENABLED, DISABLED = 0, 1, 2

MUTATE_ONLY, MATE_BY_CHOICE, MUTATE_AFTER_MATING = 0.3, 0.6, 0.8
ADD_NODE, PERTURB, TOGGLE, REENABLE, STAY_DISABLED = 0.005, 0.6, 0.1, 0.05, 0.75
SHAKE_TRAITS, SHAKE_EACH, TRAIT_PERTURBATION = 0.5, 0.3, 0.2


class Variation(NamedTuple):
    """The network's shape and the rates that differ between tasks, as compiled code takes them."""

    inputs: int
    outputs: int
    units: int
    constant_inputs: int
    max_weight: float
    add_link: float
    recurrent: float
    perturbation: float

    @classmethod
    def of(
        cls, network: Network, add_link: float, recurrent: float, perturbation: float
    ) -> Variation:
        return cls(
            *(network.inputs, network.outputs, network.units, network.constant_inputs),
            float(network.max_weight),
            as_fraction("add_link", add_link),
            as_fraction("recurrent", recurrent),
            as_non_negative("perturbation", perturbation),
        )


def shaken_traits(traits: Floats, rng: np.random.Generator) -> Floats:
    shaken = (rng.random((len(traits), 1)) < SHAKE_TRAITS) & (rng.random(traits.shape) < SHAKE_EACH)
    return traits + shaken * rng.uniform(-TRAIT_PERTURBATION, TRAIT_PERTURBATION, traits.shape)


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
def offspring(
    weights: Floats, links: Links, pairs: Integers, how: Variation, key: int
) -> tuple[Floats, Links]:
    stream = np.array([key, 0])
    young_weights, young_links = weights[pairs[:, 0]], links[pairs[:, 0]]
    for child in range(len(pairs)):
        mate, mated = pairs[child, 1], _next(stream) >= MUTATE_ONLY
        if mated:
            _cross(young_weights[child], young_links[child], weights[mate], links[mate], stream)
        if not mated or mate == pairs[child, 0] or _next(stream) < MUTATE_AFTER_MATING:
            _mutate(young_weights[child], young_links[child], how, stream)
    return young_weights, young_links


@kernel
def _cross(
    weights: Floats, links: Links, mate_weights: Floats, mate_links: Links, stream: Integers
) -> None:
    """In place on the better parent's copy, which so hands down all unmatched genes."""
    by_choice = _next(stream) < MATE_BY_CHOICE
    for gene in range(len(links)):
        if links[gene] != ABSENT and mate_links[gene] != ABSENT:
            if not by_choice:
                weights[gene] = (weights[gene] + mate_weights[gene]) / 2
            elif _next(stream) < 0.5:
                weights[gene] = mate_weights[gene]
            if links[gene] == DISABLED or mate_links[gene] == DISABLED:
                links[gene] = DISABLED if _next(stream) < STAY_DISABLED else ENABLED


@kernel
def _mutate(weights: Floats, links: Links, how: Variation, stream: Integers) -> None:
    columns = how.inputs + how.units
    if _next(stream) < ADD_NODE:
        add_node(weights, links, how, stream)
    elif _next(stream) < how.add_link:
        add_link(weights, links, how, _next(stream) < how.recurrent, stream)
    else:
        if _next(stream) < PERTURB:
            for gene in range(len(links)):
                if links[gene] != ABSENT:
                    moved = weights[gene] + how.perturbation * (2 * _next(stream) - 1)
                    weights[gene] = min(max(moved, -how.max_weight), how.max_weight)
        if _next(stream) < TOGGLE:
            gene = _any_of(links != ABSENT, stream)
            # A link is never switched off if it is the last to leave its source.
            if links[gene] == DISABLED or (links[gene % columns :: columns] == ENABLED).sum() > 1:
                links[gene] = ENABLED + DISABLED - links[gene]
        gene = _any_of(links == DISABLED, stream) if _next(stream) < REENABLE else -1
        if gene >= 0:
            links[gene] = ENABLED


@kernel
def _units_in_use(links: Links, how: Variation) -> NDArray[np.bool_]:
    columns = how.inputs + how.units
    used = np.arange(how.units) < how.outputs
    for gene in range(len(links)):
        used[gene // columns] |= links[gene] != ABSENT
    return used


@kernel
def add_node(weights: Floats, links: Links, how: Variation, stream: Integers) -> None:
    """Split an enabled link, not a constant input's, by the first free unit."""
    used, columns = _units_in_use(links, how), how.inputs + how.units
    gene = _any_of(
        (links == ENABLED) & (np.arange(len(links)) % columns >= how.constant_inputs), stream
    )
    if gene >= 0 and not used.all():
        unit = np.argmin(used)
        inward = unit * columns + gene % columns
        outward = gene // columns * columns + how.inputs + unit
        weights[inward], weights[outward] = 1.0, weights[gene]
        links[gene], links[inward], links[outward] = DISABLED, ENABLED, ENABLED


@kernel
def add_link(
    weights: Floats, links: Links, how: Variation, recurrent: bool, stream: Integers
) -> None:
    """A link is recurrent if it leaves an output, or closes a loop among the hidden units."""
    used, columns = _units_in_use(links, how), how.inputs + how.units
    leads = np.zeros((how.units, how.units), np.bool_)  # [a, b]: a signal can get from a to b.
    for source in range(how.outputs, how.units):
        leads[source, source] = True
        for target in range(how.units):
            leads[source, target] |= links[target * columns + how.inputs + source] != ABSENT
    for via in range(how.units):
        for source in range(how.units):
            for target in range(how.units):
                leads[source, target] |= leads[source, via] & leads[via, target]
    allowed = np.zeros(len(links), np.bool_)
    for gene in range(len(links)):
        target, source = gene // columns, gene % columns - how.inputs
        if links[gene] == ABSENT and used[target] and (source < 0 or used[source]):
            loops = source >= 0 and (source < how.outputs or leads[target, source])
            allowed[gene] = loops == recurrent
    gene = _any_of(allowed, stream)
    if gene >= 0:
        weights[gene], links[gene] = 2 * _next(stream) - 1, ENABLED
