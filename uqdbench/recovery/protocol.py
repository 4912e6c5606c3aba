"""One protocol for any damaged robot: every way of adapting meets every case, on a run's map."""

import functools
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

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
        """Run the damaged robot once, and give its true performance."""

    def any_works(self, solutions: Floats) -> bool | None:
        """Whether one of these would be good enough, or None if trying all takes too long."""
        return None

    def trials_needed(self, recovery: Recovery) -> int | None:
        """How many trials it took to find a solution that is good enough, if any did."""
        return recovery.trials if recovery.succeeded else None

    @abstractmethod
    def picture(self, recovery: Recovery) -> Figure:
        """What `plot_recovery` shows."""


@dataclass(frozen=True, kw_only=True, eq=False)
class RecoveryProtocol[Case: DamageCase]:
    """A family's cases and ways of adapting. `columns` is what its suite measures of each run."""

    #: From the ID of the intact robot's task.
    cases: Callable[[str], Sequence[Case]]
    #: Each searches the corrected archive. They draw from one generator, in this order.
    ways: Mapping[str, Callable[[Elites, Case, np.random.Generator], Recovery]]
    #: Controls that get the run's seed in place of its map.
    without_map: Mapping[str, Callable[[Case, int], Recovery]]
    #: A recovery that takes more has failed.
    max_trials: int
    #: If given, the performance reached is recorded too: after this many trials, and at the end.
    early_trials: int | None = None
    #: The kind of each case, if they are of several. Each kind has its own rows in the table.
    kinds: tuple[str, ...] = ()

    @property
    def trial_columns(self) -> TrialColumns:
        ways = tuple(self.ways), tuple(self.without_map)
        return TrialColumns(*ways, self.max_trials, self.early_trials, self.kinds)

    def columns(self, result: Result) -> dict[str, Any]:
        """Each way's success rate, and its trials in each case: `max_trials` + 1 for a failure."""
        kept = result.archives.corrected
        elites = Elites(kept.solutions, kept.fitness, kept.descriptors)
        cases, rng = self.cases(result.task.spec.id), np.random.default_rng([result.seed, 1])
        found = {
            name: [self.figures_of(way(elites, case, rng), case) for case in cases]
            for name, way in self.ways.items()
        }
        found |= _figures_without_map(self, result.task.spec.id, result.seed)

        columns: dict[str, Any] = {}
        held = [case.any_works(elites.solutions) for case in cases]
        if None not in held:
            columns["holds_working_elite"] = float(np.mean(held))  # type: ignore[arg-type]
        for name, each in found.items():
            trials = [own["trials"] for own in each]
            columns[f"{name}_success"] = float(np.mean(np.less_equal(trials, self.max_trials)))
            if self.early_trials:
                columns[f"{name}_reached"] = float(np.median([own["early"] for own in each]))
        for name, each in found.items():
            for figure in each[0]:
                columns[f"{name}_{figure}"] = " ".join(f"{own[figure]:.4g}" for own in each)
        return columns

    def figures_of(self, recovery: Recovery, case: Case) -> dict[str, float]:
        failure = self.max_trials + 1
        figures: dict[str, float] = {
            "trials": min(case.trials_needed(recovery) or failure, failure)
        }
        if self.early_trials:
            figures["early"] = case.trial(recovery.best_after(self.early_trials))
            figures["final"] = case.trial(recovery.best)
            figures["spent"] = recovery.trials
        return figures


@functools.cache  # The runs of one seed share these, whatever built their maps.
def _figures_without_map(
    protocol: RecoveryProtocol[Any], task_id: str, seed: int
) -> dict[str, list[dict[str, float]]]:
    cases = protocol.cases(task_id)
    return {
        name: [protocol.figures_of(control(case, seed), case) for case in cases]
        for name, control in protocol.without_map.items()
    }
