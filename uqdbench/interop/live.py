"""Archives that are still in memory, whichever library made them."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from uqdbench.interop.fields import from_fields, named_columns
from uqdbench.interop.qdax import QDAX_FIELDS, qdax_elites
from uqdbench.interop.ribs import ribs_elites
from uqdbench.search.algorithm import Elites


def arrays_of(archive: Any) -> tuple[Any, ...] | None:
    """An archive's solutions, then its fitness and descriptors if it has them.

    None for anything that is no archive of ours, pyribs' or QDax's, nor the data of one.
    """
    if isinstance(archive, Mapping):
        return from_fields(archive)
    if hasattr(archive, "iloc") and hasattr(archive, "columns"):
        return _from_frame(archive)
    if isinstance(archive, tuple) and len(archive) == 3 and np.ndim(archive[0]) == 2:
        return archive
    if all(hasattr(archive, name) for name in Elites._fields):
        return tuple(getattr(archive, name) for name in Elites._fields)
    own = getattr(archive, "elites", archive)
    if isinstance(own, Elites) or (own is not archive and callable(own)):
        return tuple(own()) if callable(own) else own
    if hasattr(archive, "solution_dim") and hasattr(archive, "measure_dim"):
        return ribs_elites(archive)
    if all(hasattr(archive, name) for name in QDAX_FIELDS):
        return qdax_elites(*(getattr(archive, name) for name in QDAX_FIELDS))
    return None


def elites_of(archive: Any) -> Elites | None:
    """The elites of an archive that has beliefs. None for anything else."""
    arrays = arrays_of(archive)
    return Elites(*arrays) if arrays and len(arrays) == 3 else None


def _from_frame(frame: Any) -> tuple[Any, ...] | None:
    columns = named_columns([str(name).strip().lower() for name in frame.columns])
    if columns is None:
        return None
    solutions, *beliefs = (frame.iloc[:, group].to_numpy() for group in columns)
    return (solutions, beliefs[0][:, 0], beliefs[1]) if beliefs else (solutions,)
