"""The best-known archives: real solutions, which are scored like anyone else's."""

import functools
import hashlib
from pathlib import Path

import numpy as np

from uqdbench.core.errors import InputError
from uqdbench.core.folders import shipped
from uqdbench.evaluation.correction import Archives, correct
from uqdbench.tasks.registry import as_task, registry
from uqdbench.tasks.spec import TaskSpec
from uqdbench.tasks.task import Task


def file_of(name: str) -> Path:
    return shipped("leaderboards") / "best-known" / f"{name}.npy"


def has_best_known(spec: TaskSpec) -> bool:
    # A spec copied with changes still carries the name, but the archive is not its optimum.
    return spec.best_known is not None and spec == registry.get(spec.id)


def best_known(task: str | Task) -> Archives:
    """The best archive known for a stock arm task. Its solutions are in `.corrected`."""
    spec = as_task(task).spec
    if not has_best_known(spec):
        raise InputError(f"{spec.id} has no best-known archive.")
    return _load(spec.id)


@functools.cache
def _load(task_id: str) -> Archives:
    solutions = np.load(file_of(str(registry[task_id].best_known)), allow_pickle=False)
    archives = correct(task_id, solutions)
    for array in (*vars(archives.corrected).values(), *archives.truth):
        array.flags.writeable = False  # Every later score in this process depends on them.
    return archives


def best_known_digest(spec: TaskSpec) -> str:
    content = file_of(spec.best_known).read_bytes() if spec.best_known else b""
    return hashlib.sha256(content).hexdigest()
