"""How a user trades fitness against reproducibility (Flageat and others 2024, arXiv 2409.13315)."""

from dataclasses import dataclass

import numpy as np

from uqdbench.core.checks import Floats, NonNegative, check_fields
from uqdbench.core.errors import InputError


@dataclass(frozen=True, kw_only=True)
class Preference:
    """The user would give up `delta_fitness` for `delta_spread` less spread of the descriptor."""

    delta_fitness: NonNegative
    delta_spread: NonNegative

    def __post_init__(self) -> None:
        check_fields(self)
        if self.delta_spread == 0:
            raise InputError("delta_spread must be above 0, or any spread would cost everything.")

    def worth(self, fitness: Floats, variance: Floats, axes: int) -> Floats:
        """The fitness less the price of its spread, from the variance summed over the axes."""
        return fitness - self.delta_fitness * np.sqrt(variance / axes) / self.delta_spread
