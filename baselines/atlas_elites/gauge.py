"""What a sheet's samples say of the ground under it, and so how far to nudge and to step."""

import math

import numpy as np

from uqdbench import Floats

FIRST_SIGMA, LEAST_SIGMA, MOST_SIGMA = 0.08, 0.002, 0.12
DROP = 0.2  # The share of its merit that a nudge should cost a solution.


class Gauge:
    """Near a peak, nudges of deviation σ on n genes cost `drop` = n·h·σ²/2, for a curvature h.

    So the drop, which is easy to measure, turns a slope into a Newton step. With the noise, it also
    says how much a pair of samples tells: `pace`, in units of 1/σ².
    """

    def __init__(self, genes: int) -> None:
        self.genes, self.sigma = genes, FIRST_SIGMA
        self.sums = np.zeros(8)
        #: The sheet's mean merit, and what that may be at best.
        self.merit = self.hoped = 0.0
        #: The deviation of a pair's mean merit.
        self.noise = 0.0
        self.drop = self.wanted_drop = self.pace = 0.0
        #: In squared cells: the descriptor's noise, and how far the sheet lands from its aim.
        self.scatter = self.miss = 0.0

    def read(
        self,
        keep: float,
        rises: Floats,
        nudged: Floats,
        drops: Floats,
        scatters: Floats,
        misses: Floats,
    ) -> None:
        variance = self.sigma * self.sigma
        self.sums = keep * self.sums + [
            *(len(rises), (rises**2).sum(), nudged.sum()),
            *(len(drops), drops.sum() * variance, len(drops) * variance * variance),
            *(scatters.sum(), misses.sum()),
        ]
        pairs, squares, level, checks, dropped, leverage, scatter, miss = self.sums.tolist()
        self.noise = noise = math.sqrt(squares / pairs) + 1e-12
        self.scatter = scatter / checks
        self.miss = max(miss / checks, 0) + self.scatter / math.sqrt(2 * checks)

        measured, error = dropped / leverage * variance, 2 * noise / math.sqrt(pairs)
        self.merit = max(level / pairs + max(measured, 0), error, 1e-3)
        self.hoped = self.merit + error
        # With little noise, smaller nudges will do, and see finer detail.
        self.wanted_drop = wanted = min(DROP * self.merit, max(4 * noise, 0.03 * self.merit))
        doubt = 2 * noise * noise * variance * variance / leverage
        trust = 1 / (1 + doubt / (0.16 * wanted * wanted))
        self.drop = max(wanted + trust * (measured - wanted), 0.3 * wanted)
        signal = 2 * self.drop / (noise * self.genes)
        self.pace = signal * signal

    def adapt(self, keep: float) -> None:
        ratio = math.sqrt(min(max(self.wanted_drop / self.drop, 0.5), 2))
        sigma = self.sigma * (1 + (1 - keep) * (ratio - 1) / 2)
        self.sigma = min(max(sigma, LEAST_SIGMA), MOST_SIGMA)
