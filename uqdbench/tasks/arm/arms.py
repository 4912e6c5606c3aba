"""The redundant arm of Flageat, Grillotti and Cully (2023), arXiv 2304.12454."""

import math
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from uqdbench.core.checks import Count, Floats
from uqdbench.core.errors import InputError, unknown_name
from uqdbench.tasks.arm.kinematics import gene_variance, tips
from uqdbench.tasks.environment import Environment, Expectation, PhenotypeNoise

_FITNESSES = ("angle_variance", "gene_std", "zero")


@dataclass(frozen=True, kw_only=True)
class Arm(Environment, trusted=True):
    """A planar arm. Its descriptor is its tip, and it is fittest when all angles are equal.

    BibTeX: flageat2023benchmark
    """

    joints: Count = 8
    fitness: str = "angle_variance"

    conventions = tuple({"fitness": name} for name in _FITNESSES)
    phenotype_span: ClassVar[float] = math.tau
    length: ClassVar[float] = 0.5
    base: ClassVar[float] = 0.5

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.fitness not in _FITNESSES:
            raise unknown_name("arm fitness", self.fitness, _FITNESSES)

    @property
    def genes(self) -> int:
        return self.joints

    @property
    def dimensions(self) -> int:
        return 2

    @property
    def flat_fitness(self) -> bool:
        return self.fitness == "zero"

    @property
    def fitness_bounds(self) -> tuple[float, float]:
        worst = (-(self.phenotype_span**2) / 4, -0.5, -1.0)
        return worst[_FITNESSES.index(self.fitness)], 0.0

    def evaluate(self, solutions: Floats, **noise: Floats) -> tuple[Floats, Floats]:
        return self._fitness(solutions), self._tips(solutions, self.base)

    def _fitness(self, solutions: Floats) -> Floats:
        if self.fitness == "angle_variance":
            return gene_variance(solutions, -(self.phenotype_span**2))
        if self.fitness == "gene_std":
            return 0.0 - np.sqrt(gene_variance(solutions, 1.0))
        return np.zeros(len(solutions))

    def _tips(self, solutions: Floats, base: float) -> Floats:
        return tips(solutions, self.phenotype_span / math.tau, self.length / self.joints, base)

    def expected_under(self, solutions: Floats, noise: PhenotypeNoise) -> Expectation | None:
        if self.fitness == "gene_std":
            return None
        fitness = self._fitness(solutions + noise.mean / self.phenotype_span)
        if not self.flat_fitness:
            fitness -= noise.variance.sum(axis=1) * (self.joints - 1) / self.joints**2

        # From the tip inwards. Noise at a joint turns all that lies beyond it: that shrinks the
        # mean of the tail by the characteristic function, and the rest becomes variance.
        tail, variance = np.zeros(len(solutions), complex), np.zeros(len(solutions))
        beyond = self._partial_arm(solutions, self.joints)
        for joint in np.flatnonzero((noise.characteristic != 1).any(axis=0))[::-1]:
            head = self._partial_arm(solutions, int(joint))
            tail += beyond - head
            shrinkage = noise.characteristic[:, joint]
            variance += _squared_length(tail) * (1 - _squared_length(shrinkage))
            tail, beyond = tail * shrinkage, head
        mean = (beyond + tail).view(np.float64).reshape(-1, 2) + self.base
        return Expectation(fitness, mean, variance)

    def sketch(self, solutions: Floats) -> Floats:
        joints = [self._tips(solutions[:, :n].copy(), self.base) for n in range(self.joints + 1)]
        return np.stack(joints, axis=1)

    def _partial_arm(self, solutions: Floats, links: int) -> NDArray[np.complex128]:
        """The vector from the base to the end of the first `links` links, as a complex number."""
        return self._tips(solutions[:, :links].copy(), 0.0).view(np.complex128)[:, 0]


@dataclass(frozen=True, kw_only=True)
class PlanarArm(Arm, trusted=True):
    """The arm of Vassiliades and Mouret (2018): of length 1, with its base at the origin.

    BibTeX: vassiliades2018discovering, qualitydiversityarticle
    """

    joints: Count = 12

    length: ClassVar[float] = 1.0
    base: ClassVar[float] = 0.0


@dataclass(frozen=True, kw_only=True)
class DamageArm(Arm, trusted=True):
    """The arm of Cully et al. (2015). It points along y, and its joints turn ±90°.

    Joints in `stuck` stay at 45°, and those in `offset` turn 45° too far. They count from 0.

    BibTeX: cully2015robots
    """

    stuck: tuple[int, ...] = ()
    offset: tuple[int, ...] = ()

    phenotype_span: ClassVar[float] = math.pi
    length: ClassVar[float] = 0.62
    base: ClassVar[float] = 0.0

    def __post_init__(self) -> None:
        super().__post_init__()
        for name, joints in (("stuck", self.stuck), ("offset", self.offset)):
            if not isinstance(joints, tuple) or not set(joints) <= set(range(self.joints)):
                raise InputError(
                    f"{name} must list joints from 0 to {self.joints - 1}: {joints!r}."
                )

    def _tips(self, solutions: Floats, base: float) -> Floats:
        moved = solutions.copy() if self.stuck or self.offset else solutions
        for joint in range(solutions.shape[1]):
            if joint in self.offset:
                moved[:, joint] += 0.25
            if joint in self.stuck:
                moved[:, joint] = 0.75
        return super()._tips(moved, base)[:, ::-1].copy()

    def expected_under(self, solutions: Floats, noise: PhenotypeNoise) -> Expectation | None:
        if self.stuck:
            return None  # Noise moves a stuck joint's fitness, but not its link.
        # With x and y swapped, the arm turns the other way round.
        mirrored = noise._replace(characteristic=noise.characteristic.conj())
        return super().expected_under(solutions, mirrored)


def _squared_length(vectors: NDArray[np.complex128]) -> Floats:
    return vectors.real**2 + vectors.imag**2
