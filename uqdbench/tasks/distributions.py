"""Noise distributions. Each can draw samples, and knows its own mean and variance."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from types import MappingProxyType
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from uqdbench.core.checks import (
    Finite,
    Floats,
    Fraction,
    NonNegative,
    as_floats,
    as_interval,
    check_fields,
)
from uqdbench.core.compiled import kernel
from uqdbench.core.draws import draw_key, normals
from uqdbench.core.errors import InputError, unknown_name
from uqdbench.core.settings import check_keywords
from uqdbench.tasks.trust import Trustable

Shape = tuple[int, int, int]
PerSolution = float | Floats
Characteristic = complex | NDArray[np.complex128]


@dataclass(frozen=True, kw_only=True)
class Distribution(Trustable, ABC):
    """The base class of noise that is alike on every axis.

    A subclass is a frozen dataclass whose fields are its parameters, and has `sample` and
    `moments`. Every method receives the solutions, (n, genes), since the noise may depend on them.
    """

    #: What the methods receive in place of the solutions: their "fitness" before any is added to
    #: it, or their "chances" of failure, each (n,).
    given: ClassVar[str] = "solutions"
    #: The parameters that grow in proportion to the noise, which the setting `noise` multiplies.
    lengths: ClassVar[tuple[str, ...] | None] = None

    def __post_init__(self) -> None:
        check_fields(self)

    @abstractmethod
    def sample(self, solutions: Floats, shape: Shape, rng: np.random.Generator) -> Floats:
        """A new float64 array of this shape, which is (n, samples, axes)."""

    def checked_sample(self, solutions: Floats, shape: Shape, rng: np.random.Generator) -> Floats:
        """`sample`, of which a user's is not taken on trust."""
        if self.trusted:
            return self.sample(solutions, shape, rng)
        noise = self.sample(solutions.copy(), shape, rng)
        return as_floats(f"The sample from {type(self).__name__}", noise, shape).copy()

    @abstractmethod
    def moments(self, solutions: Floats) -> tuple[PerSolution, PerSolution]:
        """The mean and the variance on one axis, each a number or an array (n,)."""

    def characteristic(self, solutions: Floats, axes: int) -> Characteristic | None:
        """E[exp(i·noise)] on one axis, if it is known and `axes` axes are independent.

        It makes noise on an angle exact.
        """
        return None


@dataclass(frozen=True, kw_only=True)
class Gaussian(Distribution, trusted=True):
    """N(mean, sigma²)."""

    sigma: NonNegative
    mean: Finite = 0.0

    lengths: ClassVar[tuple[str, ...]] = ("sigma", "mean")

    def sample(self, solutions: Floats, shape: Shape, rng: np.random.Generator) -> Floats:
        noise = normals(draw_key(rng), math.prod(shape), self.sigma).reshape(shape)
        if self.mean:
            noise += self.mean
        return noise

    def moments(self, solutions: Floats) -> tuple[float, float]:
        return self.mean, self.sigma * self.sigma

    def characteristic(self, solutions: Floats, axes: int) -> complex:
        return complex(np.exp(1j * self.mean - self.sigma * self.sigma / 2))


@dataclass(frozen=True, kw_only=True)
class Uniform(Distribution, trusted=True):
    """Uniform between low and high."""

    low: Finite
    high: Finite

    lengths: ClassVar[tuple[str, ...]] = ("low", "high")

    def __post_init__(self) -> None:
        super().__post_init__()
        as_interval("A uniform distribution", (self.low, self.high))

    def sample(self, solutions: Floats, shape: Shape, rng: np.random.Generator) -> Floats:
        return rng.uniform(self.low, self.high, shape)

    def moments(self, solutions: Floats) -> tuple[float, float]:
        return (self.low + self.high) / 2, (self.high - self.low) ** 2 / 12

    def characteristic(self, solutions: Floats, axes: int) -> complex:
        middle, width = (self.low + self.high) / 2, self.high - self.low
        return complex(np.exp(1j * middle) * np.sinc(width / math.tau))


@dataclass(frozen=True, kw_only=True)
class SkewNormal(Distribution, trusted=True):
    """Azzalini's skew-normal of shape `skew`, moved and scaled to this mean and sigma."""

    sigma: NonNegative
    skew: Finite
    mean: Finite = 0.0

    lengths: ClassVar[tuple[str, ...]] = ("sigma", "mean")

    @cached_property
    def _parts(self) -> tuple[float, float, float]:
        """a, b and c such that the noise is a + b·|N(0, 1)| + c·N(0, 1)."""
        delta = self.skew / math.hypot(1, self.skew)
        scale = self.sigma / math.sqrt(1 - 2 * delta**2 / math.pi)
        offset = self.mean - scale * delta * math.sqrt(2 / math.pi)
        return offset, scale * delta, scale * math.sqrt(1 - delta**2)

    def sample(self, solutions: Floats, shape: Shape, rng: np.random.Generator) -> Floats:
        offset, folded, plain = self._parts
        first, second = (normals(draw_key(rng), math.prod(shape), 1.0) for _ in range(2))
        return (offset + folded * np.abs(first) + plain * second).reshape(shape)

    def moments(self, solutions: Floats) -> tuple[float, float]:
        return self.mean, self.sigma * self.sigma

    def characteristic(self, solutions: Floats, axes: int) -> complex:
        from scipy.special import wofz

        offset, folded, plain = self._parts
        return complex(np.exp(1j * offset - plain**2 / 2) * wofz(folded / math.sqrt(2)))


@dataclass(frozen=True, kw_only=True)
class _Modes(Distribution):
    """Several distributions, of which one draw picks one for all axes of a sample."""

    @cached_property
    def _modes(self) -> list[tuple[float, Distribution]]:
        return self._build_modes()

    @abstractmethod
    def _build_modes(self) -> list[tuple[float, Distribution]]: ...

    def sample(self, solutions: Floats, shape: Shape, rng: np.random.Generator) -> Floats:
        picks = rng.random(shape[:2])
        threshold, first = self._modes[0]
        noise = first.checked_sample(solutions, shape, rng)
        for weight, mode in self._modes[1:]:
            picked = np.flatnonzero(picks >= threshold)
            owners = solutions.take(picked // shape[1], axis=0)
            _replace_samples(
                noise, picked, mode.checked_sample(owners, (len(picked), 1, shape[2]), rng)
            )
            threshold += weight
        return noise

    def moments(self, solutions: Floats) -> tuple[PerSolution, PerSolution]:
        parts = [(weight, *mode.moments(solutions)) for weight, mode in self._modes]
        mean = sum(weight * centre for weight, centre, _ in parts)
        return mean, sum(w * (variance + (centre - mean) ** 2) for w, centre, variance in parts)

    def characteristic(self, solutions: Floats, axes: int) -> Characteristic | None:
        total: Characteristic = 0j
        for weight, mode in self._modes:
            part = mode.characteristic(solutions, axes)
            if part is None or axes > 1:
                return None
            total = total + weight * part
        return total


@kernel
def _replace_samples(noise: Floats, positions: NDArray[np.int64], others: Floats) -> None:
    samples = noise.shape[1]
    for i, position in enumerate(positions):
        for axis in range(noise.shape[2]):
            noise[position // samples, position % samples, axis] = others[i, 0, axis]


@dataclass(frozen=True, kw_only=True)
class Mixture(_Modes, trusted=True):
    """One of `components`, each a (distribution, parameters) pair, drawn by `weights`."""

    weights: Sequence[float]
    components: Sequence[tuple[Any, Mapping[str, Any]]]

    def __post_init__(self) -> None:
        super().__post_init__()
        for _, mode in self._build_modes():
            if mode.given != "solutions":
                raise InputError(f"{type(mode).__name__} cannot be a component of a mixture.")

    def _build_modes(self) -> list[tuple[float, Distribution]]:
        try:
            pairs = [(kind, parameters) for kind, parameters in self.components]
        except TypeError, ValueError:
            raise InputError("components must be (distribution, parameters) pairs.") from None
        weights = as_floats("weights", self.weights, (len(pairs),))
        if (weights < 0).any() or not math.isclose(weights.sum(), 1):
            raise InputError(f"weights must not be negative and must sum to 1: {self.weights}.")
        return [(float(w), build(*pair)) for w, pair in zip(weights, pairs, strict=True)]


@dataclass(frozen=True, kw_only=True)
class Bimodal(_Modes, trusted=True):
    """N(0, sigma1²) with probability alpha, else N(shift, sigma2²)."""

    alpha: Fraction
    sigma1: NonNegative
    sigma2: NonNegative
    shift: Finite

    lengths: ClassVar[tuple[str, ...]] = ("sigma1", "sigma2", "shift")

    def _build_modes(self) -> list[tuple[float, Distribution]]:
        usual, rare = Gaussian(sigma=self.sigma1), Gaussian(sigma=self.sigma2, mean=self.shift)
        return [(self.alpha, usual), (1 - self.alpha, rare)]


@dataclass(frozen=True, kw_only=True)
class VaryingGaussian(Distribution):
    """A Gaussian of mean 0 whose sigma depends on the solution."""

    @abstractmethod
    def sigmas(self, solutions: Floats) -> Floats: ...

    def sample(self, solutions: Floats, shape: Shape, rng: np.random.Generator) -> Floats:
        sigmas = self.sigmas(solutions)
        noise = normals(draw_key(rng), math.prod(shape), 1.0).reshape(shape)
        noise *= sigmas[:, None, None]
        return noise

    def moments(self, solutions: Floats) -> tuple[float, Floats]:
        return 0.0, self.sigmas(solutions) ** 2

    def characteristic(self, solutions: Floats, axes: int) -> Characteristic:
        return np.exp(-(self.sigmas(solutions) ** 2) / 2) + 0j


@dataclass(frozen=True, kw_only=True)
class DependentGaussian(VaryingGaussian, trusted=True):
    """A Gaussian whose sigma is your function from solutions (n, genes) to (n,)."""

    sigma: Callable[[Floats], Floats]

    def __post_init__(self) -> None:
        if not callable(self.sigma):
            raise InputError(f"sigma must be a function of the solutions, not {self.sigma!r}.")

    def sigmas(self, solutions: Floats) -> Floats:
        sigmas = as_floats("sigma(solutions)", self.sigma(solutions.copy()), (len(solutions),))
        if (sigmas < 0).any():
            raise InputError(f"sigma(solutions) is negative in row {np.argmax(sigmas < 0)}.")
        return sigmas


@dataclass(frozen=True, kw_only=True)
class Inherent(Distribution, trusted=True):
    """Whatever a simulator draws for itself. The noise is the seed of each sample's generator."""

    def sample(self, solutions: Floats, shape: Shape, rng: np.random.Generator) -> Floats:
        return rng.random(shape) * 2.0**53

    def moments(self, solutions: Floats) -> tuple[float, float]:
        raise InputError("A simulator's own randomness has no known moments.")


_named: dict[str, type[Distribution]] = {
    "gaussian": Gaussian,
    "uniform": Uniform,
    "skew_normal": SkewNormal,
    "mixture": Mixture,
    "bimodal": Bimodal,
    "dependent_gaussian": DependentGaussian,
}

#: The class of each distribution that an `Uncertainty` can name, by that name.
distributions: Mapping[str, type[Distribution]] = MappingProxyType(_named)


def name_distribution(name: str, cls: type[Distribution]) -> None:
    """Let `Uncertainty` take a distribution from another file by name."""
    _named[name] = cls


def build(kind: str | type[Distribution], parameters: Mapping[str, Any]) -> Distribution:
    """The distribution of this name or class, with these parameters."""
    if isinstance(kind, type) and issubclass(kind, Distribution):
        name, cls = kind.__name__, kind
    elif isinstance(kind, str) and kind in distributions:
        name, cls = kind, distributions[kind]
    elif kind == "inherent":  # Not listed, since nobody can choose it.
        name, cls = kind, Inherent
    else:
        raise unknown_name("distribution", kind, distributions)
    check_keywords(name, cls, parameters)
    return cls(**parameters)
