"""The scores of an archive. docs/scores.md defines each."""

from dataclasses import dataclass, fields

import numpy as np

from uqdbench.core.checks import Floats, Integers
from uqdbench.core.compiled import kernel
from uqdbench.evaluation.best_known import best_known_or_none
from uqdbench.evaluation.correction import Archives
from uqdbench.evaluation.lookup import MAX_LOOKUP_CELLS, deliveries
from uqdbench.tasks.spec import TaskSpec
from uqdbench.tasks.task import Task


@dataclass(frozen=True, kw_only=True)
class Scores:
    """The scores of one archive. A score that does not exist for the archive or its task is None.

    Higher is better, except for the gaps and the loss. "Illusory" is by what the algorithm
    believes, and "corrected" by what its solutions do on average. Quality is the fitness on a scale
    from 0 to 1 between the task's `fitness_bounds`.
    """

    #: The share of the cells that the algorithm believes it has filled.
    illusory_coverage: float | None = None
    #: The believed quality, summed over those cells.
    illusory_qd_score: float | None = None
    #: The share of the cells that its solutions really fill.
    corrected_coverage: float
    #: The true quality, summed over those cells.
    corrected_qd_score: float
    #: 1 − corrected / illusory QD-score: the share that was luck.
    qd_score_loss: float | None = None
    #: The share of the elites whose expected descriptor lies in the cell claimed for them.
    placement_accuracy: float | None = None
    #: The mean fitness in the corrected archive.
    corrected_mean_fitness: float | None
    #: The highest fitness in the corrected archive.
    corrected_max_fitness: float | None
    #: The sum over the corrected archive of 1 − min(1, variance / reference variance).
    reproducibility_score: float | None
    #: The mean over the best-known archive's cells of the share of its quality that is reached.
    global_reliability: float | None = None
    #: 1 − headline score / that of the best-known archive.
    optimality_gap: float | None = None
    #: What looking a cell up and running its elite delivers, summed over all cells.
    lookup_score: float | None = None
    #: The share of the best-known archive's score that looking up misses. Most suites rank by it.
    lookup_gap: float | None = None
    #: "exact", or the estimate used, such as "mean of 512".
    correction: str


SCORE_NAMES = tuple(each.name for each in fields(Scores) if each.name != "correction")


def scores_of(archives: Archives) -> Scores:
    task, illusory, corrected = archives.task, archives.illusory, archives.corrected
    spec = task.spec
    qd_score = float(quality(spec, corrected.fitness).sum())
    steadiness = reproducibility(task, corrected.variance)
    delivered = lookup_by_cell(archives)
    optional: dict[str, float] = {}
    if illusory is not None:
        believed = float(quality(spec, illusory.fitness).sum())
        in_place = int((spec.grid.locate(archives.truth.descriptors) == illusory.cells).sum())
        optional["illusory_coverage"] = len(illusory) / spec.grid.size
        optional["illusory_qd_score"] = believed
        optional["placement_accuracy"] = in_place / max(len(illusory), 1)
        if believed or not qd_score:
            optional["qd_score_loss"] = 1 - qd_score / believed if believed else 0.0
    # An estimate has an error of its own, and a median another optimum.
    if archives.correction == "exact" and (best := best_known_or_none(spec)) is not None:
        optional |= _against_the_best(archives, delivered, best)
    return Scores(
        corrected_coverage=len(corrected) / spec.grid.size,
        corrected_qd_score=qd_score,
        # An empty archive has neither: on the arm, 0 would be the best fitness there is.
        corrected_mean_fitness=float(corrected.fitness.mean()) if len(corrected) else None,
        corrected_max_fitness=float(corrected.fitness.max()) if len(corrected) else None,
        reproducibility_score=None if steadiness is None else float(steadiness.sum()),
        lookup_score=None if delivered is None else float(delivered.sum()),
        correction=archives.correction,
        **optional,
    )


def _against_the_best(
    archives: Archives, delivered: Floats | None, best: Archives
) -> dict[str, float]:
    """The scores that are shares of the best-known archive's. A share of 0 does not exist."""
    spec, ours, theirs = archives.task.spec, archives.corrected, best.corrected
    shares: dict[str, float] = {}
    best_quality = preferred_quality(spec, theirs.fitness, theirs.variance)
    if (counted := best_quality > 0).any():
        our_quality = preferred_quality(spec, ours.fitness, ours.variance)
        reached = at_cells(theirs.cells[counted], ours.cells, our_quality)
        shares["global_reliability"] = float((reached / best_quality[counted]).mean())
    our_worth = worth(archives.task, ours.fitness, ours.variance)
    best_worth = worth(best.task, theirs.fitness, theirs.variance)
    if our_worth is not None and best_worth is not None and (total := best_worth.sum()) > 0:
        shares["optimality_gap"] = float(1 - our_worth.sum() / total)
        if delivered is not None:
            shares["lookup_gap"] = float(1 - delivered.take(theirs.cells).sum() / total)
    return shares


def lookup_by_cell(archives: Archives) -> Floats | None:
    """What each cell adds to the look-up score, or None where there is no such score."""
    grid, truth = archives.task.spec.grid, archives.truth
    if archives.illusory is None or grid.size > MAX_LOOKUP_CELLS:
        return None
    if (values := worth(archives.task, truth.fitness, truth.variance)) is None:
        return None
    return deliveries(grid, archives.illusory, truth.descriptors, values)


def worth(task: Task, fitness: Floats, variance: Floats) -> Floats | None:
    """What solutions of this expected fitness and variance add to the headline score."""
    if task.spec.headline == "corrected_qd_score":
        return preferred_quality(task.spec, fitness, variance)
    return reproducibility(task, variance)


@kernel
def at_cells(wanted: Integers, cells: Integers, values: Floats) -> Floats:
    """The value in each wanted cell, or 0 if it is not among `cells`. Both lists ascend."""
    found, row = np.zeros(len(wanted)), 0
    for i in range(len(wanted)):
        while row < len(cells) and cells[row] < wanted[i]:
            row += 1
        if row < len(cells) and cells[row] == wanted[i]:
            found[i] = values[row]
    return found


def quality(spec: TaskSpec, fitness: Floats) -> Floats:
    """Fitness on the task's fixed scale: floored at 0, and not capped, so that luck shows."""
    low, high = spec.fitness_bounds
    return np.maximum((fitness - low) / (high - low), 0.0)


def preferred_quality(spec: TaskSpec, fitness: Floats, variance: Floats) -> Floats:
    """`quality`, less the price of the spread on a task that states a preference."""
    if (preference := spec.environment.preference) is not None:
        fitness = preference.worth(fitness, variance, spec.grid.dimensions)
    return quality(spec, fitness)


def reproducibility(task: Task, variance: Floats) -> Floats | None:
    """1 for no variance, falling to 0 at the task's reference variance, if it has one."""
    reference = task.reference_variance
    if reference is None:
        return None
    if reference == 0:
        return (variance == 0).astype(np.float64)
    steadiness = 1 - variance / reference
    # A variance that differs from the reference by rounding alone earns nothing.
    return np.where(steadiness > 1e-12, steadiness, 0.0)


def reproducibility_tells(task: Task) -> bool:
    """False where all solutions have the same variance, so that the score says nothing new."""
    probes = np.random.default_rng(0).random((64, task.spec.environment.genes))
    return not task.exact or bool(np.ptp(task.expected(probes).variance) > 0)
