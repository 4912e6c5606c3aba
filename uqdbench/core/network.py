"""The shape of a task's neural controller, as far as an algorithm that grows it must know."""

from typing import NamedTuple


class Trait(NamedTuple):
    """A number that each unit has, such as its bias. Its gene spans `low` to `high`."""

    low: float
    high: float
    #: Its value in a new unit.
    first: float


class Network(NamedTuple):
    """The genes are a matrix of weights, row by row, and then each trait for all units in turn.

    A row holds what leads into one unit: from each input, then from each unit. The first units
    are the outputs. A weight's gene spans ±`max_weight`.
    """

    inputs: int
    outputs: int
    units: int
    max_weight: float
    #: The row and the column of each link of the minimal network, from which NEAT starts.
    first_links: tuple[tuple[int, int], ...]
    #: How many of the first inputs are constant. No unit is ever put into a link from one.
    constant_inputs: int = 0
    traits: tuple[Trait, ...] = ()

    @property
    def columns(self) -> int:
        return self.inputs + self.units

    @property
    def genes(self) -> int:
        return self.units * (self.columns + len(self.traits))
