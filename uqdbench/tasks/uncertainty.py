"""The declaration of one source of noise."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any

import numpy as np

from uqdbench.core.checks import Floats
from uqdbench.core.errors import InputError, unknown_name
from uqdbench.core.settings import Settings, spell
from uqdbench.tasks.distributions import Distribution, build, distributions

OUTCOMES = ("fitness", "descriptor")
LOCATIONS = (*OUTCOMES, "phenotype", "initial_state", "dynamics", "simulator")


@dataclass(frozen=True)
class Uncertainty:
    """Noise added at a location: `Uncertainty("fitness", "gaussian", {"sigma": 0.1})`.

    `distribution` is a name from `uqdbench.distributions` or a subclass of `Distribution`.
    The parameter `axes` limits the noise to some axes of the location, counted as Python does.
    """

    location: str
    distribution: str | type[Distribution]
    parameters: Mapping[str, Any] = field(default_factory=Settings)

    def __post_init__(self) -> None:
        if self.location not in LOCATIONS:
            raise unknown_name("location", self.location, LOCATIONS)
        object.__setattr__(self, "parameters", Settings(self.parameters))
        for name, cls in distributions.items():
            if self.distribution is cls:
                object.__setattr__(self, "distribution", name)
        if (self.location == "simulator") != (self.distribution == "inherent"):
            raise InputError(
                "The location 'simulator' and the distribution 'inherent' go only together: they "
                "stand for what a function that is registered with simulate= draws for itself."
            )
        axes = self.parameters.get("axes", (0,))
        if not (isinstance(axes, tuple) and axes and all(type(axis) is int for axis in axes)):
            raise InputError(f"axes must be a list of whole numbers, not {axes!r}.")
        _ = self.noise  # Bad parameters fail here, not in the middle of a run.

    def __str__(self) -> str:
        name = getattr(self.distribution, "__name__", self.distribution)
        return f"{self.location}: {name}" + f"({spell(self.parameters)})" * bool(self.parameters)

    @cached_property
    def noise(self) -> Distribution:
        """The distribution, with its parameters."""
        own = {key: value for key, value in self.parameters.items() if key != "axes"}
        return build(self.distribution, own)

    @property
    def settings(self) -> dict[str, Any]:
        """Every parameter that a variant can change, with its present value."""
        defaults = {each.name: getattr(self.noise, each.name) for each in fields(self.noise)}
        return {"axes": None, **defaults, **self.parameters}

    def axes(self, width: int) -> list[int]:
        """The axes that get noise, of a location that has `width`."""
        axes = self.parameters.get("axes", range(width))
        chosen = [axis % width for axis in axes if -width <= axis < width]
        if len(set(chosen)) != len(axes):
            raise InputError(
                f"axes must be distinct axes of the {self.location}, which has {width}, "
                f"but are {axes}."
            )
        return chosen

    def sample(
        self, solutions: Floats, samples: int, width: int, rng: np.random.Generator
    ) -> Floats:
        """Noise of shape (n, samples, width), which is zero on the other axes."""
        if "axes" not in self.parameters:
            return self.noise.checked_sample(solutions, (len(solutions), samples, width), rng)
        axes = self.axes(width)
        noise = np.zeros((len(solutions), samples, width))
        noise[:, :, axes] = self.noise.checked_sample(
            solutions, (len(solutions), samples, len(axes)), rng
        )
        return noise


INHERENT = Uncertainty("simulator", "inherent")


def as_uncertainties(declared: Any) -> tuple[Uncertainty, ...]:
    """From a list of `Uncertainty` objects or (location, distribution, parameters) triples."""
    try:
        return tuple(
            each if isinstance(each, Uncertainty) else Uncertainty(*each) for each in declared
        )
    except TypeError:
        raise InputError(
            "uncertainty must be a list of Uncertainty(location, distribution, parameters), "
            f"not {declared!r}."
        ) from None
