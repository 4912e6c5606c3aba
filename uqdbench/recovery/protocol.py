"""One protocol for any damaged robot: every way of adapting meets every case, on a run's map."""

import functools
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Generic, TypeVar

import numpy as np

from uqdbench.core.checks import Floats
from uqdbench.evaluation.runner import Result
from uqdbench.recovery.adaptation import Recovery
from uqdbench.recovery.table import TrialColumns
from uqdbench.search.algorithm import Elites

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class DamageCase(ABC):
    """One damaged robot, and what it must achieve."""

    @abstractmethod
    def trial(self, solution: Floats) -> float:
        """Run the damaged robot once, and give its performance."""

    @abstractmethod
    def any_works(self, solutions: Floats) -> bool:
        """Whether one of these solutions would be good enough, however many trials it took."""

    @abstractmethod
    def picture(self, recovery: Recovery) -> "Figure":
        """What `plot_recovery` shows."""


Case = TypeVar("Case", bound=DamageCase)


@dataclass(frozen=True, kw_only=True, eq=False)
class RecoveryProtocol(Generic[Case]):
    """A family's cases and ways of adapting. `columns` is what its suite measures of each run."""

    #: From the ID of the intact robot's task.
    cases: Callable[[str], Sequence[Case]]
    #: Each searches the corrected archive. They draw from one generator, in this order.
    ways: Mapping[str, Callable[[Elites, Case, np.random.Generator], Recovery]]
    #: Controls that get the run's seed in place of its map.
    without_map: Mapping[str, Callable[[Case, int], Recovery]]
    #: A recovery that takes more has failed.
    max_trials: int

    @property
    def trial_columns(self) -> TrialColumns:
        return TrialColumns(tuple(self.ways), tuple(self.without_map), self.max_trials)

    def columns(self, result: Result) -> dict[str, Any]:
        """Each way's success rate, and its trials in each case: `max_trials` + 1 for a failure."""
        kept = result.archives.corrected
        elites = Elites(kept.solutions, kept.fitness, kept.descriptors)
        cases, rng = self.cases(result.task.spec.id), np.random.default_rng([result.seed, 1])
        counts = {
            name: [self.trials_of(way(elites, case, rng)) for case in cases]
            for name, way in self.ways.items()
        }
        counts |= _trials_without_map(self, result.task.spec.id, result.seed)

        held = [case.any_works(elites.solutions) for case in cases]
        columns: dict[str, Any] = {"holds_working_elite": float(np.mean(held))}
        for name, trials in counts.items():
            columns[f"{name}_success"] = float(np.mean(np.less_equal(trials, self.max_trials)))
        for name, trials in counts.items():
            columns[f"{name}_trials"] = " ".join(map(str, trials))
        return columns

    def trials_of(self, recovery: Recovery) -> int:
        failure = self.max_trials + 1
        return min(recovery.trials, failure) if recovery.succeeded else failure


@functools.cache  # The runs of one seed share these, whatever built their maps.
def _trials_without_map(
    protocol: RecoveryProtocol[Any], task_id: str, seed: int
) -> dict[str, list[int]]:
    cases = protocol.cases(task_id)
    return {
        name: [protocol.trials_of(control(case, seed)) for case in cases]
        for name, control in protocol.without_map.items()
    }
