"""A task's ID that takes the task along to another process."""

import pickle
from typing import Any

from uqdbench.core.errors import InputError
from uqdbench.core.user_files import pickled
from uqdbench.tasks.spec import TaskSpec


class PortableId(str):
    """Gymnasium sends a spawned worker only the arguments of an environment, and that worker has
    not seen the user's `register`. As a string, this still fits Gymnasium's JSON."""

    spec: TaskSpec

    def __new__(cls, spec: TaskSpec) -> PortableId:
        self = super().__new__(cls, spec.id)
        self.spec = spec
        return self

    def __deepcopy__(self, memo: dict[int, Any]) -> PortableId:
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        try:
            return _arrive, (pickled(self.spec),)
        except InputError:
            # Such a task is still found where importing the main script registers it again.
            return str, (self.spec.id,)


def _arrive(spec: bytes) -> PortableId:
    return PortableId(pickle.loads(spec))
