"""The reference variance of a task that does not declare its own."""

from collections.abc import Callable

import numpy as np

from uqdbench.core.checks import Floats
from uqdbench.tasks.closed_form import closed_form, has_closed_form
from uqdbench.tasks.sampling import Sampler, rows_at_once
from uqdbench.tasks.spec import TaskSpec

#: The most samples that measuring a reference takes.
MAX_SAMPLES = 256

_SAMPLES_EACH = 8
_EXACT_SOLUTIONS = 1024


def measure_reference(spec: TaskSpec, sampler_of: Callable[[TaskSpec], Sampler]) -> float | None:
    """The largest variance among fixed, uniformly drawn solutions. None if samples show none.

    A variant of a task that declares a reference scales that one instead, by how much more the
    same solutions scatter under the same draws. So it does not jump when a setting first moves.
    """
    if not spec.scatter:
        return 0.0
    origin = spec.reference_origin
    specs = [spec] if origin is None else [spec, origin]
    if exact := all(map(has_closed_form, specs)):
        variances = [_exact_variances(each) for each in specs]
    else:
        count = MAX_SAMPLES // _SAMPLES_EACH // len(specs)
        variances = [_sampled_variances(each, sampler_of(each), count) for each in specs]
    if origin is not None and origin.reference_variance is not None and variances[1].any():
        # The largest of a few estimates is mostly luck.
        ours, theirs = (each.max() if exact else each.mean() for each in variances)
        return origin.reference_variance * float(ours / theirs)
    return float(variances[0].max()) if exact or variances[0].any() else None


def _exact_variances(spec: TaskSpec) -> Floats:
    rng, genes = np.random.default_rng(1), spec.environment.genes
    variances = np.empty(_EXACT_SOLUTIONS)
    for start in range(0, len(variances), step := rows_at_once(genes)):
        piece = variances[start : start + step]
        expectation = closed_form(spec, rng.random((len(piece), genes)))
        assert expectation is not None
        piece[:] = expectation.variance
    return variances


def _sampled_variances(spec: TaskSpec, sampler: Sampler, count: int) -> Floats:
    solutions = np.random.default_rng(1).random((count, spec.environment.genes))
    return sampler.estimate(solutions, _SAMPLES_EACH, "mean", np.random.default_rng(0)).variance
