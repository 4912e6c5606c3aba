"""Scoring an archive that was made outside `run`, by any library and in any units."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from uqdbench.evaluation import correction
from uqdbench.evaluation.correction import Archives
from uqdbench.evaluation.scores import Scores, scores_of
from uqdbench.interop.admission import Offer, admit
from uqdbench.interop.live import arrays_of
from uqdbench.tasks.registry import as_task
from uqdbench.tasks.task import Task


def correct(
    task: str | Task,
    solutions: Any,
    fitness: ArrayLike | None = None,
    descriptors: ArrayLike | None = None,
    *,
    gene_bounds: ArrayLike | None = None,
    clip: bool = False,
    check: bool = True,
    reevaluations: int | None = None,
    reduce: str = "mean",
    rng: np.random.Generator | None = None,
) -> Archives:
    """The illusory and the corrected archive behind `score`, which has the same arguments."""
    task = as_task(task)
    whole = arrays_of(solutions) if fitness is None and descriptors is None else None
    offer = Offer.of(*whole or (solutions, fitness, descriptors))
    admitted = admit(task, offer, gene_bounds=gene_bounds, clip=clip, check=check)
    return correction.correct(task, *admitted, reevaluations=reevaluations, reduce=reduce, rng=rng)


def score(
    task: str | Task,
    solutions: Any,
    fitness: ArrayLike | None = None,
    descriptors: ArrayLike | None = None,
    *,
    gene_bounds: ArrayLike | None = None,
    clip: bool = False,
    check: bool = True,
    reevaluations: int | None = None,
    reduce: str = "mean",
    rng: np.random.Generator | None = None,
) -> Scores:
    """Score solutions, with the fitness and descriptors that their algorithm believes they have.

    `solutions` may also be a whole archive: ours, QDax's, or pyribs' or its `data()`.
    `gene_bounds` is the range of genes that are not in [0, 1]: one pair, or one for each gene.
    Beliefs that cannot be this task's are refused, unless `check` is False. Genes outside their
    range are clipped if the beliefs bear that out, or if `clip` is set.

    The correction is exact where the task has a closed form. The other options are those of
    `Task.expected`.
    """
    options: dict[str, Any] = {"gene_bounds": gene_bounds, "clip": clip, "check": check}
    options |= {"reevaluations": reevaluations, "reduce": reduce, "rng": rng}
    return scores_of(correct(task, solutions, fitness, descriptors, **options))
