"""Random numbers inside kernels.

Handing a NumPy `Generator` to numba costs more than a generation's work, and its normals come
one at a time. So a kernel takes one *key* from the generator, and expands it by SplitMix64
(Steele, Lea and Flood 2014), whose i-th output needs none of the others and so vectorises.
"""

import math

import numpy as np

from uqdbench.core.checks import Floats, as_generator
from uqdbench.core.compiled import inline_kernel, kernel
from uqdbench.core.elementary import cos_sin_of_turns, log

_ONE_BITS = int(np.float64(1.0).view(np.int64))


def draw_key(rng: np.random.Generator) -> int:
    """53 random bits, from any kind of bit generator."""
    return int(as_generator(rng).random() * 2.0**53)


@inline_kernel
def uniform_at(key: int, position: int) -> float:
    """The number at this position of the key's stream, in [0, 1)."""
    z = np.uint64(key) + np.uint64(position + 1) * np.uint64(0x9E3779B97F4A7C15)
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    z = z ^ (z >> np.uint64(31))
    return np.uint64((z >> np.uint64(12)) | np.uint64(_ONE_BITS)).view(np.float64) - 1.0


@kernel
def normals(key: int, count: int, sigma: float) -> Floats:
    """`count` draws from N(0, sigma²), by the Box-Muller transform."""
    pairs = (count + 1) // 2
    draws = np.empty(2 * pairs)
    first, second = draws[:pairs], draws[pairs:]
    # Two short loops keep more of the processor busy than one long one.
    for i in range(pairs):
        first[i] = sigma * math.sqrt(-2.0 * log(1.0 - uniform_at(key, i)))
    for i in range(pairs):
        cosine, sine = cos_sin_of_turns(uniform_at(key, pairs + i))
        second[i] = first[i] * sine
        first[i] *= cosine
    return draws[:count]
