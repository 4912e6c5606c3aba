"""The geometry of a planar arm of equal links, whose angles are `turns`·(gene − ½) turns."""

import numpy as np

from uqdbench.core.checks import Floats
from uqdbench.core.compiled import kernel
from uqdbench.core.elementary import cos_sin_of_turns

_BLOCK = 128  # Arms worked on side by side: enough to fill vectors, few enough for the cache.


@kernel
def tips(solutions: Floats, turns: float, link_length: float, base: float) -> Floats:
    """Where each arm ends, (n, 2), when it starts at (base, base) and points along x."""
    count, joints = solutions.shape
    ends = np.empty((count, 2))
    scratch = np.empty((4, _BLOCK))
    bend, heading, x, y = scratch[0], scratch[1], scratch[2], scratch[3]
    for start in range(0, count, _BLOCK):
        block = solutions[start : start + _BLOCK]
        for i in range(len(block)):
            heading[i] = x[i] = y[i] = 0.0
        for joint in range(joints):
            for i in range(len(block)):
                bend[i] = block[i, joint]
            for i in range(len(block)):
                heading[i] += turns * (bend[i] - 0.5)
                cosine, sine = cos_sin_of_turns(heading[i])
                x[i] += cosine
                y[i] += sine
        for i in range(len(block)):
            ends[start + i, 0] = base + link_length * x[i]
            ends[start + i, 1] = base + link_length * y[i]
    return ends


@kernel
def gene_variance(solutions: Floats, factor: float) -> Floats:
    """`factor` times the variance of each row, with the number of genes as divisor."""
    count, genes = solutions.shape
    variances = np.empty(count)
    for row in range(count):
        total = 0.0
        for gene in range(genes):
            total += solutions[row, gene]
        mean, squares = total / genes, 0.0
        for gene in range(genes):
            squares += (solutions[row, gene] - mean) ** 2
        variances[row] = squares * (factor / genes) + 0.0  # Adding zero turns -0.0 into 0.0.
    return variances
