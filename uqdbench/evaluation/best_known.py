"""The best-known archives: real solutions, which are scored like anyone else's."""

import functools

from uqdbench.core.errors import InputError
from uqdbench.evaluation.correction import Archives, correct
from uqdbench.tasks.registry import as_task
from uqdbench.tasks.spec import TaskSpec
from uqdbench.tasks.task import Task


def best_known(task: str | Task) -> Archives:
    """The best archive known for a task or a variant, against which gaps are measured.

    Its solutions are in `.corrected`. A task that has none raises an `InputError`.
    """
    spec = as_task(task).spec
    if (archives := best_known_or_none(spec)) is None:
        raise InputError(f"{spec.id} has no best-known archive.")
    return archives


def best_known_or_none(spec: TaskSpec) -> Archives | None:
    return None if spec.best_known is None else _corrected_best(spec)


@functools.lru_cache(maxsize=8)
def _corrected_best(spec: TaskSpec) -> Archives | None:
    if spec.best_known is None or (solutions := spec.best_known(spec)) is None:
        return None
    archives = correct(Task(spec), solutions)
    for array in (*vars(archives.corrected).values(), *archives.truth):
        array.flags.writeable = False  # Every later score in this process depends on them.
    return archives
