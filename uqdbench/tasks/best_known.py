"""How a family of tasks supplies its best solutions."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from uqdbench.core.checks import Floats

if TYPE_CHECKING:
    from uqdbench.tasks.spec import TaskSpec


@dataclass(frozen=True)
class BestKnown(ABC):
    """Subclass it as a frozen dataclass: then it compares, prints and pickles with its spec."""

    @abstractmethod
    def __call__(self, spec: TaskSpec) -> Floats | None:
        """The best solutions known, (n, genes) and no more than there are cells, or None.

        It is asked for every variant, so the answer must follow from the whole spec.
        """

    def makers(self) -> Mapping[Path, Callable[[], Floats]]:
        """The `.npy` files that it reads, each with the function that makes its solutions."""
        return {}
