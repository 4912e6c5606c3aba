"""Archives that are still in memory, whichever library made them."""

from typing import Any

from uqdbench.interop.qdax import QDAX_FIELDS, qdax_elites
from uqdbench.interop.ribs import ribs_elites
from uqdbench.interop.units import require_same_convention
from uqdbench.search.algorithm import Elites
from uqdbench.tasks.task import Task


def live_elites(archive: Any, task: Task) -> Elites | None:
    """The elites of an archive of ours, pyribs' or QDax's. None for anything else."""
    if isinstance(archive, Elites):
        return archive
    if callable(getattr(archive, "elites", None)):
        return Elites(*archive.elites())
    if hasattr(archive, "solution_dim") and hasattr(archive, "measure_dim"):
        elites = ribs_elites(archive)
    elif all(hasattr(archive, name) for name in QDAX_FIELDS):
        elites = qdax_elites(*(getattr(archive, name) for name in QDAX_FIELDS))
    else:
        return None
    require_same_convention(task, elites)
    return elites
