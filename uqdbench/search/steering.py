"""Moving solutions into chosen boxes of descriptor space, on a model and without evaluations."""

import numpy as np
from numpy.typing import ArrayLike

from uqdbench.core.checks import Floats, as_floats
from uqdbench.search.fourier_model import FourierModel

_STEPS, _SETTLING_STEPS = 10, 3
_LONGEST_STEP, _DAMPING = 0.1, 1e-4


def steer(
    model: FourierModel,
    solutions: ArrayLike,
    low: ArrayLike,
    high: ArrayLike,
    climb: ArrayLike,
    to_corner: ArrayLike,
) -> Floats:
    """Gauss-Newton steps that bring the predicted descriptor between `low` and `high`.

    The model's first output is a merit and the others are the descriptor. Each solution also climbs
    the merit, by a first step of length `climb`, in directions that leave its descriptor where it
    is. Those marked `to_corner` make for the corner of their box where the merit is highest.
    """
    x = as_floats("solutions", solutions, (None, model.genes))
    count, dimensions = len(x), model.outputs - 1
    low, high = (as_floats(n, v, (count, dimensions)) for n, v in (("low", low), ("high", high)))
    climb = as_floats("climb", climb, (count,))[:, None]
    reach = (high - low) * as_floats("to_corner", to_corner, (count,))[:, None]
    for step in range(_STEPS):
        at, slopes = model.predict(x)[:, 1:], model.slopes(x)
        uphill, jacobian = slopes[:, 0], slopes[:, 1:]
        gram = np.einsum("nig,njg->nij", jacobian, jacobian, dtype=np.float64)
        gram += np.eye(dimensions) * (_DAMPING * np.einsum("nii->", gram) / max(count, 1) + 1e-30)
        inverse = np.linalg.inv(gram)
        # How the merit changes with the descriptor: the constraint's Lagrange multipliers.
        pull = np.einsum("nij,nj->ni", inverse, np.einsum("nig,ng->ni", jacobian, uphill))
        miss = np.clip(at + np.sign(pull) * reach, low, high) - at
        move = np.einsum("ni,nig->ng", np.einsum("nij,nj->ni", inverse, miss), jacobian)
        move *= np.minimum(1, _LONGEST_STEP / _lengths(move))
        if step < _STEPS - _SETTLING_STEPS:
            level = uphill - np.einsum("ni,nig->ng", pull, jacobian)
            level[((x <= 0) & (level < 0)) | ((x >= 1) & (level > 0))] = 0
            move += level / _lengths(level) * climb * 0.6**step
        x = np.clip(x + move, 0, 1)
    return x


def _lengths(vectors: Floats) -> Floats:
    return np.sqrt(np.einsum("ng,ng->n", vectors, vectors))[:, None] + 1e-30
