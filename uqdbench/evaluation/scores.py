"""The scores of an archive. docs/scores.md defines each."""

import functools
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from uqdbench.core.checks import Floats, Integers
from uqdbench.evaluation.best_known import best_known, has_best_known
from uqdbench.evaluation.correction import Archives, correct
from uqdbench.tasks.spec import TaskSpec
from uqdbench.tasks.task import Task


@dataclass(frozen=True, kw_only=True)
class Scores:
    """A score that does not exist for an archive or a task is None."""

    illusory_coverage: float | None = None
    illusory_qd_score: float | None = None
    corrected_coverage: float
    corrected_qd_score: float
    qd_score_loss: float | None = None
    placement_accuracy: float | None = None
    corrected_mean_fitness: float | None
    corrected_max_fitness: float | None
    reproducibility_score: float
    global_reliability: float | None = None
    optimality_gap: float | None = None
    #: "exact", or the estimate used, such as "mean of 512".
    correction: str


SCORE_NAMES = tuple(each.name for each in fields(Scores) if each.name != "correction")


def score(
    task: str | Task,
    solutions: Any,
    fitness: ArrayLike | None = None,
    descriptors: ArrayLike | None = None,
    *,
    reevaluations: int | None = None,
    reduce: str = "mean",
    rng: np.random.Generator | None = None,
) -> Scores:
    """Score solutions, with the fitness and descriptors that their algorithm believes they have.

    `solutions` may also be a whole archive: ours, pyribs' or QDax's.
    The correction is exact where the task has a closed form. The other options are those of
    `Task.expected`.
    """
    return scores_of(
        correct(
            task,
            solutions,
            fitness,
            descriptors,
            reevaluations=reevaluations,
            reduce=reduce,
            rng=rng,
        )
    )


def scores_of(archives: Archives) -> Scores:
    spec, illusory, corrected = archives.task.spec, archives.illusory, archives.corrected
    qd_score = float(quality(spec, corrected.fitness).sum())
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
    if has_best_known(spec) and archives.correction == "exact":
        best_worth, cells, best_quality = _optimum(spec.id)
        optional["optimality_gap"] = float(1 - worth_by_cell(archives).sum() / best_worth)
        reached = _quality_by_cell(archives).take(cells)
        optional["global_reliability"] = float((reached / best_quality).mean())
    return Scores(
        corrected_coverage=len(corrected) / spec.grid.size,
        corrected_qd_score=qd_score,
        # An empty archive has neither: on the arm, 0 would be the best fitness there is.
        corrected_mean_fitness=float(corrected.fitness.mean()) if len(corrected) else None,
        corrected_max_fitness=float(corrected.fitness.max()) if len(corrected) else None,
        reproducibility_score=float(reproducibility(archives.task, corrected.variance).sum()),
        correction=archives.correction,
        **optional,
    )


@functools.cache
def _optimum(task_id: str) -> tuple[float, Integers, Floats]:
    """The best-known headline score, the cells that have any quality, and their quality."""
    best = best_known(task_id)
    by_cell = _quality_by_cell(best)
    cells = np.flatnonzero(by_cell > 0)
    return worth_by_cell(best).sum(), cells, by_cell[cells]


def worth_by_cell(archives: Archives) -> Floats:
    """What each cell of the grid adds to the headline score."""
    if archives.task.spec.headline == "corrected_qd_score":
        return _quality_by_cell(archives)
    return _by_cell(archives, reproducibility(archives.task, archives.corrected.variance))


def _quality_by_cell(archives: Archives) -> Floats:
    return _by_cell(archives, quality(archives.task.spec, archives.corrected.fitness))


def _by_cell(archives: Archives, values: Floats) -> Floats:
    spread_out = np.zeros(archives.task.spec.grid.size)
    spread_out[archives.corrected.cells] = values
    return spread_out


def quality(spec: TaskSpec, fitness: Floats) -> Floats:
    """Fitness on the task's fixed scale: floored at 0, and not capped, so that luck shows."""
    low, high = spec.fitness_bounds
    return np.maximum((fitness - low) / (high - low), 0.0)


def reproducibility(task: Task, variance: Floats) -> Floats:
    """1 for no variance, falling to 0 at the task's reference variance."""
    reference = task.reference_variance
    if reference == 0:
        return (variance == 0).astype(np.float64)
    steadiness = 1 - variance / reference
    # A variance that differs from the reference by rounding alone earns nothing.
    return np.where(steadiness > 1e-12, steadiness, 0.0)


def reproducibility_tells(task: Task) -> bool:
    """False where all solutions have the same variance, so that the score says nothing new."""
    probes = np.random.default_rng(0).random((64, task.spec.environment.genes))
    return not task.exact or bool(np.ptp(task.expected(probes).variance) > 0)
