"""Whether an archive's genes and beliefs can be those of a task.

Luck makes beliefs wrong, and measuring that is what the scores are for. Other units make them
wrong too, and would be scored as luck. So an archive is refused where most beliefs are out of
luck's reach, or where other units explain them far better than chance could.
"""

import math
import textwrap
from dataclasses import replace

import numpy as np

from uqdbench.core.checks import Floats, as_gene_bounds
from uqdbench.core.settings import spell
from uqdbench.interop.probes import RIVALS, ROUNDING, SLACK, Probes, to_unit_box
from uqdbench.tasks.task import Task

GENE_BOUNDS = "gene_bounds=(low, high), or --gene-bounds LOW,HIGH"

_HUGE = 1e100  # Its square does not overflow.
_LAST_RESORTS = (
    "To leave the beliefs aside, score the solutions alone (--solutions-only); to insist on them, "
    "pass check=False (--no-check)."
)


def objection(probes: Probes, fitness: Floats, descriptors: Floats) -> str | None:
    """Why these beliefs cannot be the task's, and the way out. None if they can be."""
    beliefs = np.column_stack([fitness[probes.rows], descriptors[probes.rows]]).clip(-_HUGE, _HUGE)
    fitness, descriptors = beliefs[:, 0], beliefs[:, 1:]
    fitness_beyond, descriptors_beyond = probes.beyond_luck(beliefs).T
    in_doubt = bool(fitness_beyond.any() or descriptors_beyond.any())
    cause = (
        _other_descriptor_units(probes, descriptors)
        or _other_gene_units(probes, beliefs, in_doubt)
        or _out_of_reach(probes, descriptors, descriptors_beyond, slice(1, None))
        or _other_convention(probes, fitness)
        or _out_of_reach(probes, fitness[:, None], fitness_beyond, slice(1))
    )
    if cause is None:
        return None
    task_id = textwrap.shorten(probes.task.spec.id, 200)  # It may list a user's centroids.
    return f"This archive cannot be of {task_id}: {cause} {_LAST_RESORTS}"


def nearer(misses: Floats, others: Floats) -> bool:
    """Whether the first misses are the smaller for many more probes than chance explains."""
    wins, losses = (
        int((misses + SLACK / 2 < others).sum()),
        int((others + SLACK / 2 < misses).sum()),
    )
    by_chance = 3.5 * math.sqrt(wins + losses)
    return wins > max(2 * losses, len(misses) / 3, losses + by_chance)


def _other_gene_units(probes: Probes, beliefs: Floats, in_doubt: bool) -> str | None:
    """Genes outside [0, 1] are either in other units, or were clipped by the task."""
    own = _own_range(probes.task)
    filled = probes.bounds is None and _fill(probes.genes[probes.rows], own)
    suspect = filled or probes.clipped.any() or probes.bounds is not None
    if not (in_doubt or suspect):
        return None

    def misses(bounds: Floats | None) -> Floats:
        found = probes.means_under(bounds)
        fitness = np.abs(beliefs[:, 0] - found[:, 0]) / probes.ranges[0]
        return np.stack([fitness, probes.distances(beliefs[:, 1:], found[:, 1:])])

    ours, better = misses(None), []
    for rival in _usual_ranges(probes, own):
        theirs = misses(rival)
        our_miss, their_miss = np.median([ours, theirs], axis=2)
        # One part of the outcome may have no noise, and then the right range fits it exactly.
        exact = (our_miss > 100 * (their_miss + 10 * ROUNDING)).any()
        # Genes that an emitter left unbounded would hardly stop at just the task's own range.
        telling = filled and rival is own and probes.clipped.any() and their_miss[1] < our_miss[1]
        if in_doubt:  # It is refused anyway, and only a range that fits well is the cause.
            fits = exact or telling or (suspect and their_miss[1] < our_miss[1] / 3)
        else:
            fits = (exact and len(beliefs) >= 8) or telling or nearer(theirs[1], ours[1])
        if fits:
            better.append((their_miss.sum(), rival))
    if not better:
        return None
    read = "[0, 1]" if probes.bounds is None else "the gene_bounds given"
    best = min(better, key=lambda each: each[0])[1]
    return f"its genes are in other units than {read}. {_advice(best, best is own)}"


def _own_range(task: Task) -> Floats:
    """The genes' range in the task's own units, or else a usual one: (2, genes)."""
    environment = task.spec.environment
    if (bounds := environment.gene_bounds) is None:
        half = max(np.max(environment.phenotype_span) / 2, 1.0)
        bounds = -half, half
    return np.stack(as_gene_bounds("bounds", bounds, environment.genes))


def _fill(genes: Floats, bounds: Floats) -> bool:
    """Whether the genes stay within the bounds, and come near to both."""
    unit = to_unit_box(genes, bounds)
    return bool(-ROUNDING <= unit.min() < SLACK and 1 - SLACK < unit.max() <= 1 + ROUNDING)


def _usual_ranges(probes: Probes, own: Floats) -> list[Floats]:
    """The task's own range, and those that the genes themselves suggest."""
    low, high = max(float(probes.genes.min()), -_HUGE), min(float(probes.genes.max()), _HUGE)
    widest = max(-low, high)
    unit = [(0.0, 1.0)] * (probes.bounds is not None and low >= 0 and high <= 1)
    pairs = dict.fromkeys([*unit, (-widest if low < 0 else 0.0, widest), (low, high)])
    return [own, *(np.array(pair)[:, None] for pair in pairs if pair[0] < pair[1])][:RIVALS]


def _advice(bounds: Floats, own: bool) -> str:
    if np.ptp(bounds, axis=1).any():
        return (
            "They fit its beliefs better in the units that the task was registered with. Pass its "
            "bounds as gene_bounds, or give --gene-bounds=LOW,HIGH for each gene."
        )
    low, high = (f"{each:.9g}" for each in bounds[:, 0])
    return (
        f"They fit its beliefs better if they run from {'' if own else 'about '}{low} to {high}. "
        f"Give their true range, as in gene_bounds=({low}, {high}), or --gene-bounds={low},{high}."
    )


def _other_descriptor_units(probes: Probes, believed: Floats) -> str | None:
    if len(believed) < 16 or np.median(misses := probes.distances(believed)) < SLACK / 2:
        return None
    swapped = np.column_stack([probes.means[:, 0], believed[:, ::-1]])
    if nearer(probes.distances(swapped[:, 1:]), misses) and not probes.beyond_luck(swapped).any():
        return "the axes of its descriptors are in reverse order. Swap them."
    if probes.at_centres(believed).mean() > 0.5:
        return None
    found = np.median(probes.samples[:, :, 1:], axis=1)
    if not (_shrunken(probes, believed, found) or _transformed(probes, believed, found)):
        return None
    scale = math.sqrt(believed.var(axis=0).sum() / found.var(axis=0).sum())
    return (
        f"its descriptors are in other units. They follow the task's, with {scale:.2g} times the "
        f"spread: {_example(probes, believed, int(misses.argmax()), slice(1, None))}. Convert them "
        f"to the task's, whose cells run from {_spelled(probes.box[0, 1:])} to "
        f"{_spelled(probes.box[1, 1:])}. If the genes are in other units, give {GENE_BOUNDS}."
    )


def _shrunken(probes: Probes, believed: Floats, found: Floats) -> bool:
    """Whether the truth follows the beliefs at twice their scale. Luck only spreads them out."""
    found = found.clip(*probes.box[:, 1:])
    narrow, wide = (np.ptp(np.percentile(x, (25, 75), axis=0), axis=0) for x in (believed, found))
    covariance = ((believed - believed.mean(axis=0)) * (found - found.mean(axis=0))).mean(axis=0)
    correlation = covariance / np.maximum(believed.std(axis=0) * found.std(axis=0), 1e-300)
    beyond_chance = correlation * math.sqrt(len(believed)) > 3.5
    least = np.maximum(2 * narrow, probes.task.spec.grid.cell_widths)
    return bool((beyond_chance & (correlation * wide > least)).any())


def _transformed(probes: Probes, believed: Floats, found: Floats) -> bool:
    """Whether the beliefs are a linear map of the truth, far more tightly than a shift of it."""
    terms = np.c_[found - found.mean(axis=0), np.ones(len(found))]
    # Under skewed noise the means, which an algorithm may well believe, are such a map themselves.
    error = probes.samples[:, :, 1:].std(axis=1) / math.sqrt(probes.samples.shape[1])
    usual = np.median(probes.distances(error, np.zeros_like(error)))
    if len(terms) < 8 * terms.shape[1] or np.median(probes.distances(believed)) < 3 * usual:
        return False
    fitted = terms @ np.linalg.lstsq(terms, believed)[0]
    left, *plainer = (
        np.linalg.norm((believed - each).std(axis=0) / probes.ranges[1:])
        for each in (fitted, found, 0)
    )
    return bool(3 * left < min(plainer))


def _other_convention(probes: Probes, believed: Floats) -> str | None:
    """Another of the environment's definitions of fitness may explain the beliefs."""
    environment = probes.task.spec.environment
    if not environment.conventions:
        return None
    ours = believed - environment.evaluate(probes.solutions)[0]
    rounding = ROUNDING * max(1.0, np.abs(believed).max())
    if np.median(np.abs(ours)) < 100 * rounding:
        return None
    for settings in environment.conventions:
        theirs = believed - replace(environment, **settings).evaluate(probes.solutions)[0]
        # Luck gives both an offset, and can make all beliefs alike, which explains nothing.
        tighter = len(believed) >= 30 and 4 * theirs.std() < min(ours.std(), believed.std())
        if tighter or np.median(np.abs(theirs)) < rounding:
            options = " ".join(f"--task-set {key}={value}" for key, value in settings.items())
            return (
                f"its fitness follows another convention. Score it with {options}, or in Python "
                f"on make(..., {spell(settings)})."
            )
    return None


def _out_of_reach(probes: Probes, believed: Floats, beyond: Floats, part: slice) -> str | None:
    if not beyond.any():
        return None
    what = "descriptors" if part.start else "fitness"
    clipping = " once clipped" * bool(probes.clipped[beyond.argmax()])
    return (
        f"no luck explains its {what}: {_example(probes, believed, int(beyond.argmax()), part)}"
        f"{clipping}. If the genes are in other units, give {GENE_BOUNDS}. Else convert its "
        f"{what}, or name the task that it was made on."
    )


def _example(probes: Probes, believed: Floats, probe: int, part: slice) -> str:
    return (
        f"elite {probes.rows[probe]} (counting from 0) claims {_spelled(believed[probe])}, and its "
        f"genes give {_spelled(probes.means[probe, part])}"
    )


def _spelled(numbers: Floats) -> str:
    text = ", ".join(f"{each:.4g}" for each in numbers[:4]) + ", …" * (len(numbers) > 4)
    return text if len(numbers) == 1 else f"({text})"
