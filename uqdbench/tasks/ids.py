"""The parts of a task's ID: `file.py:Name-v0[key=value]`."""

import re
from typing import Any, NamedTuple

from uqdbench.core.settings import parse_label

_VERSIONED = re.compile(r"(?P<name>[A-Za-z][\w.-]*)-v(0|[1-9]\d*)", re.ASCII)


class TaskId(NamedTuple):
    #: The file or module that registers the task. Empty if the ID names none.
    place: str
    #: The ID in the registry, such as `Name-v0`.
    registered: str
    #: What makes it a variant, as it is written, brackets included.
    spelled: str

    @classmethod
    def parse(cls, text: str) -> TaskId:
        qualified, bracket, rest = text.partition("[")
        place, _, registered = qualified.rpartition(":")
        return cls(place, registered, bracket + rest)

    @property
    def settings(self) -> dict[str, Any]:
        return parse_label(self.registered + self.spelled)[1]

    @property
    def versioned(self) -> bool:
        """Whether it has the form `Name-v0`."""
        return bool(_VERSIONED.fullmatch(self.registered))

    @property
    def name(self) -> str:
        """Without the version."""
        match = _VERSIONED.fullmatch(self.registered)
        return match["name"] if match else self.registered
