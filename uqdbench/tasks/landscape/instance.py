"""Everything random about a landscape, drawn from the number of its instance.

NumPy's generators and sums may change with its version and the processor. So the numbers come from
our own stream, and are added up in a fixed order.
"""

import hashlib
import math
from typing import NamedTuple

import numpy as np

from uqdbench.core.checks import Floats, Integers
from uqdbench.core.compiled import kernel
from uqdbench.core.draws import normals, uniform_at
from uqdbench.core.elementary import cos_sin_of_turns

WAVES = 4
RIPPLES = 16
HOMES_PER_FAMILY = 2

# With a position of at most ½, these keep every sheet inside the box.
_LARGEST_OFFSET = 0.3
_LARGEST_WAVES = 0.2


class Stream(NamedTuple):
    """Each named part has numbers of its own, so that a setting changes only what it is about."""

    name: str

    def part(self, name: str) -> Stream:
        return Stream(f"{self.name}/{name}")

    @property
    def _key(self) -> int:
        return int.from_bytes(hashlib.sha256(self.name.encode()).digest()[:7], "big")

    def uniform(self, *shape: int) -> Floats:
        return _uniforms(self._key, math.prod(shape)).reshape(shape)

    def normal(self, sigma: float, *shape: int) -> Floats:
        return normals(self._key, math.prod(shape), sigma).reshape(shape)

    def signs(self, *shape: int) -> Floats:
        return np.where(self.uniform(*shape) < 0.5, -1.0, 1.0)

    def shuffles(self, *shape: int) -> Integers:
        return np.argsort(self.uniform(*shape), kind="stable")


@kernel
def _uniforms(key: int, count: int) -> Floats:
    draws = np.empty(count)
    for i in range(count):
        draws[i] = uniform_at(key, i)
    return draws


class Sheets(NamedTuple):
    """A sheet for each family: m(p) = (p, 1, sin 2π(p·frequencies + phases)) · basis."""

    #: (families, axes + 1 + WAVES, genes): each group's signs, the offset, and the waves.
    basis: Floats
    #: (families, axes, WAVES), in turns.
    frequencies: Floats
    #: (families, WAVES), in turns.
    phases: Floats


def draw_sheets(stream: Stream, families: int, genes: int, axes: int, bend: float) -> Sheets:
    parts = [stream.part(f"family {family}") for family in range(families)]
    return Sheets(
        np.array([_basis(part, genes, axes) for part in parts]),
        np.array([part.part("bend").normal(bend / math.tau, axes, WAVES) for part in parts]),
        np.array([part.part("phases").uniform(WAVES) for part in parts]),
    )


def _basis(stream: Stream, genes: int, axes: int) -> Floats:
    groups = stream.part("groups").shuffles(genes) % axes
    signs = stream.part("signs").signs(genes)

    def across(direction: Floats) -> Floats:
        """The part of a direction that leaves every group's signed mean alone."""
        means = np.bincount(groups, signs * direction) / np.bincount(groups)
        return direction - signs * means[groups]

    offset = across(stream.part("offset").signs(genes))
    waves = np.array([across(row) for row in stream.part("waves").normal(1.0, WAVES, genes)])
    # In a tiny group, the offset can lie wholly along the signs, and so vanish.
    offset *= _LARGEST_OFFSET / (np.abs(offset).max() or 1.0)
    waves *= _LARGEST_WAVES / np.abs(waves).cumsum(axis=0).max()
    return np.vstack([np.where(groups == np.arange(axes)[:, None], signs, 0.0), offset, waves])


class Rotation(NamedTuple):
    """Turns in the planes of pairs of genes, one after another: n log n work, and not n²."""

    #: (turns, 2)
    pairs: Integers
    #: (turns, 2): the cosine and the sine.
    angles: Floats


NO_ROTATION = Rotation(np.empty((0, 2), np.int64), np.empty((0, 2)))


def draw_rotation(stream: Stream, genes: int) -> Rotation:
    """Each round pairs up the genes anew. There are twice the rounds that could link them all."""
    rounds = 2 * (genes - 1).bit_length()
    pairs = stream.part("pairs").shuffles(rounds, genes)[:, : genes - genes % 2].reshape(-1, 2)
    # Between 30° and 60°, where a turn mixes most.
    turns = (1 + stream.part("angles").uniform(len(pairs))) / 12
    return Rotation(np.ascontiguousarray(pairs), _cosines_and_sines(turns))


@kernel
def _cosines_and_sines(turns: Floats) -> Floats:
    angles = np.empty((len(turns), 2))
    for i in range(len(turns)):
        angles[i, 0], angles[i, 1] = cos_sin_of_turns(turns[i])
    return angles
