"""Ways to make new solutions. All of them stay inside [0, 1] and leave their input alone."""

import numpy as np
from numpy.typing import ArrayLike

from uqdbench.core.checks import Floats, as_count, as_floats, as_non_negative, require_memory
from uqdbench.core.compiled import kernel
from uqdbench.core.draws import draw_key, normals


def uniform_solutions(count: int, genes: int, rng: np.random.Generator) -> Floats:
    """`count` solutions whose genes are drawn uniformly from [0, 1]."""
    shape = as_count("count", count, minimum=0), as_count("genes", genes)
    require_memory(f"{count} solutions", shape[0] * shape[1])
    return rng.random(shape)


def gaussian_mutation(
    parents: ArrayLike, rng: np.random.Generator, *, sigma: float, wrap: bool = False
) -> Floats:
    """A child of each parent (n, genes): parent + sigma·N(0, I).

    Its genes are clipped to [0, 1]. With `wrap` they wrap around instead, which suits angles.
    """
    parents, sigma = as_floats("parents", parents, (None, None)), as_non_negative("sigma", sigma)
    children = normals(draw_key(rng), parents.size, sigma).reshape(parents.shape)
    children += parents
    return children - np.floor(children) if wrap else children.clip(0.0, 1.0, out=children)


def iso_line_dd(
    parents: ArrayLike,
    mates: ArrayLike,
    rng: np.random.Generator,
    *,
    iso_sigma: float = 0.01,
    line_sigma: float = 0.1,
) -> Floats:
    """A child of each parent (n, genes), by Iso+LineDD of Vassiliades and Mouret (2018).

    The child is parent + iso_sigma·N(0, I) + line_sigma·N(0, 1)·(mate − parent), clipped to [0, 1].
    """
    parents = as_floats("parents", parents, (None, None))
    mates = as_floats("mates", mates, parents.shape)
    iso_sigma = as_non_negative("iso_sigma", iso_sigma)
    line_sigma = as_non_negative("line_sigma", line_sigma)
    return _iso_line_dd(parents, mates, iso_sigma, line_sigma, draw_key(rng))


@kernel
def _iso_line_dd(
    parents: Floats, mates: Floats, iso_sigma: float, line_sigma: float, key: int
) -> Floats:
    count, genes = parents.shape
    draws = normals(key, count * (genes + 1), 1.0)
    along, around = draws[:count], draws[count:].reshape((count, genes))
    children = np.empty((count, genes))
    for i in range(count):
        step = line_sigma * along[i]
        for gene in range(genes):
            parent = parents[i, gene]
            child = parent + iso_sigma * around[i, gene] + step * (mates[i, gene] - parent)
            children[i, gene] = min(max(child, 0.0), 1.0)
    return children
