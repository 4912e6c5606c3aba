"""The one way in for an archive that is to be scored, whether from a file or from memory."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from uqdbench.core.checks import Floats, as_array, as_floats, as_gene_bounds
from uqdbench.core.errors import InputError
from uqdbench.interop.plausibility import GENE_BOUNDS, nearer, objection
from uqdbench.interop.probes import Probes, outside_box, to_unit_box
from uqdbench.tasks.task import Task

Beliefs = tuple[Any, Any]


class Offer(NamedTuple):
    """An archive as it was found, in its own units."""

    genes: Any
    #: Its fitness and descriptors, under the name of each way to read them. Empty if it has none.
    readings: Mapping[str, Beliefs]

    @classmethod
    def of(cls, genes: Any, fitness: Any = None, descriptors: Any = None) -> Offer:
        if (fitness is None) != (descriptors is None):
            raise InputError("Give both the believed fitness and descriptors, or neither.")
        return cls(genes, {} if fitness is None else {"": (fitness, descriptors)})


class Admitted(NamedTuple):
    """Genes are in [0, 1]. Fitness and descriptors are None for solutions that came alone."""

    solutions: Floats
    fitness: Floats | None = None
    descriptors: Floats | None = None


def admit(
    task: Task, offer: Offer, *, gene_bounds: ArrayLike | None, clip: bool, check: bool
) -> Admitted:
    """The archive in the task's units, if it can be the task's."""
    length, dimensions = task.spec.environment.genes, task.spec.grid.dimensions
    bounds = None
    if gene_bounds is not None:
        bounds = np.stack(as_gene_bounds("gene_bounds", gene_bounds, length))
    genes = as_array("solutions", offer.genes)
    if genes.ndim == 2 and genes.shape[1] != length:
        raise InputError(
            f"The solutions have {genes.shape[1]} genes, but the task's have {length}."
        )
    genes = as_floats("solutions", genes, (None, length))
    readings = {
        name: (
            as_floats("fitness", fitness, (len(genes),)),
            as_floats("descriptors", descriptors, (len(genes), dimensions)),
        )
        for name, (fitness, descriptors) in offer.readings.items()
    }
    solutions = to_unit_box(genes, bounds)
    if len(genes) and (len(readings) > 1 or (readings and check)):
        # The beliefs also tell genes that the task clipped from genes in other units.
        beliefs: Any = _plausible(Probes(task, genes, bounds), readings)
    else:
        beliefs = next(iter(readings.values()), ())
        if not clip and len(strays := np.argwhere(outside_box(solutions))):
            row, gene = strays[0]
            raise InputError(
                f"Genes must lie in {'[0, 1]' if bounds is None else 'gene_bounds'}, but row {row} "
                f"(counting from 0) holds {genes[row, gene]:.6g}. If they are in other units, such "
                f"as radians, give their range: {GENE_BOUNDS}. If they come from an unbounded "
                "emitter and the task clipped them, pass clip=True (--clip)."
            )
    return Admitted(task.clipped(solutions), *beliefs)


def _plausible(probes: Probes, readings: Mapping[str, Beliefs]) -> Beliefs:
    """The one reading that can be the task's."""
    objections = {name: objection(probes, *beliefs) for name, beliefs in readings.items()}
    sound = [name for name in readings if objections[name] is None]
    if len(sound) == 1:
        return readings[sound[0]]
    misses = {name: probes.distances(readings[name][1][probes.rows]) for name in sound or readings}
    best, *others = sorted(misses, key=lambda name: float(np.median(misses[name])))
    if sound and all(nearer(misses[best], misses[other]) for other in others):
        return readings[best]
    if not others:
        raise InputError(objections[best])
    choices = " or ".join(f"columns={name!r} (--columns {name})" for name in misses)
    if sound:
        raise InputError(f"The task cannot tell the order of its columns. Give it: {choices}.")
    raise InputError(f"No order of its columns fits. Read as {best}: {objections[best]}")
