"""Archives that are still in memory, whichever library made them."""

from typing import Any

import numpy as np

from uqdbench.interop.qdax import QDAX_FIELDS, qdax_elites
from uqdbench.interop.ribs import ribs_elites
from uqdbench.interop.units import require_same_convention
from uqdbench.search.algorithm import Elites
from uqdbench.tasks.task import Task


def elites_of(archive: Any, task: Task | None = None) -> Elites | None:
    """The elites of an archive of ours, pyribs' or QDax's. None for anything else.

    With a task, another library's fitness is held to that task's convention.
    """
    if isinstance(archive, tuple) and len(archive) == 3 and np.ndim(archive[0]) == 2:
        return Elites(*archive)
    if all(hasattr(archive, name) for name in Elites._fields):
        return Elites(*(getattr(archive, name) for name in Elites._fields))
    own = getattr(archive, "elites", archive)
    if isinstance(own, Elites) or (own is not archive and callable(own)):
        return Elites(*own()) if callable(own) else own
    if hasattr(archive, "solution_dim") and hasattr(archive, "measure_dim"):
        elites = ribs_elites(archive)
    elif all(hasattr(archive, name) for name in QDAX_FIELDS):
        elites = qdax_elites(*(getattr(archive, name) for name in QDAX_FIELDS))
    else:
        return None
    if task:
        require_same_convention(task, elites)
    return elites
