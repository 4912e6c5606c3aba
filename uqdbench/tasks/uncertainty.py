"""The declaration of one source of noise."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any

import numpy as np

from uqdbench.core.checks import Floats
from uqdbench.core.errors import InputError, unknown_name
from uqdbench.core.settings import Settings, spell
from uqdbench.tasks.by_fitness import BandedGaussian, SlopedGaussian
from uqdbench.tasks.distributions import (
    Distribution,
    PerSolution,
    build,
    distributions,
    name_distribution,
)
from uqdbench.tasks.failure import Failure
from uqdbench.tasks.student_t import StudentT

name_distribution("student_t", StudentT)
name_distribution("sloped_gaussian", SlopedGaussian)
name_distribution("banded_gaussian", BandedGaussian)
name_distribution("failure", Failure)

OUTCOMES = ("fitness", "descriptor")
LOCATIONS = (*OUTCOMES, "outcome", "phenotype", "initial_state", "dynamics", "simulator")


@dataclass(frozen=True)
class Uncertainty:
    """Noise added at a location: `Uncertainty("fitness", "gaussian", {"sigma": 0.1})`.

    `location` is "fitness", "descriptor", "outcome", "phenotype", "initial_state" or "dynamics".
    `distribution` is a name from `uqdbench.distributions` or a subclass of `Distribution`. The
    parameter `axes` limits the noise to some axes of the location, counted as Python does.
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
        noise = self.noise  # Bad parameters fail here, not in the middle of a run.
        if (self.location == "outcome") != isinstance(noise, Failure):
            raise InputError("The location 'outcome' takes failures, and no other location does.")
        if self.location == "outcome" and "axes" in self.parameters:
            raise InputError("A failure spoils the whole outcome, so it takes no axes.")
        if noise.given == "fitness" and self.location not in OUTCOMES:
            raise InputError(
                "Noise that follows the fitness goes on the fitness or the descriptor."
            )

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

    @property
    def inner(self) -> bool:
        """Whether it acts before the outcome is there, so that each sample is evaluated anew."""
        return self.location not in (*OUTCOMES, "outcome")

    def moments(self, solutions: Floats, fitness: Floats) -> tuple[PerSolution, PerSolution]:
        """The mean and the variance on one axis, for solutions of this noise-free fitness."""
        return self.noise.moments(fitness if self.noise.given == "fitness" else solutions)

    def fixed_mean(self, genes: int) -> float | None:
        """What it adds to the mean fitness or descriptor, if that is the same for all solutions."""
        if self.location not in OUTCOMES:
            return None
        mean = self.moments(np.full((1, genes), 0.5), np.zeros(1))[0]
        return None if np.ndim(mean) else float(mean)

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
