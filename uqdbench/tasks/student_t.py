"""Student's t: noise with heavy tails."""

import math
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from uqdbench.core.checks import Finite, Floats, NonNegative
from uqdbench.core.compiled import kernel
from uqdbench.core.draws import draw_key, uniform_at
from uqdbench.core.elementary import expm1, log, sin_of_turns
from uqdbench.core.errors import InputError
from uqdbench.tasks.distributions import Distribution, Shape


@dataclass(frozen=True, kw_only=True)
class StudentT(Distribution, trusted=True):
    """`scale` times Student's t with `df` degrees of freedom."""

    scale: NonNegative
    df: Finite

    lengths: ClassVar[tuple[str, ...]] = ("scale",)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.df <= 2:
            raise InputError(f"df must be above 2 for the variance to exist, but is {self.df!r}.")

    def sample(self, solutions: Floats, shape: Shape, rng: np.random.Generator) -> Floats:
        return _draws(draw_key(rng), math.prod(shape), self.scale, self.df).reshape(shape)

    def moments(self, solutions: Floats) -> tuple[float, float]:
        return 0.0, self.scale * self.scale * (self.df / (self.df - 2))


@kernel
def _draws(key: int, count: int, scale: float, df: float) -> Floats:
    """The Box-Muller transform for t. A radius serves once: its two projections are dependent."""
    draws = np.empty(count)
    for i in range(count):
        draws[i] = scale * math.sqrt(df * expm1(-2.0 / df * log(1.0 - uniform_at(key, i))))
    for i in range(count):
        draws[i] *= sin_of_turns(uniform_at(key, count + i))
    return draws
