"""Scoring a map of the damage arm by how soon it yields a behaviour that still works."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from uqdbench.core.checks import Floats
from uqdbench.evaluation.runner import Result
from uqdbench.recovery.adaptation import (
    Recovery,
    displacement_trial_and_error,
    trial_and_error,
    try_at_random,
    try_best_first,
)
from uqdbench.recovery.protocol import DamageCase, RecoveryProtocol
from uqdbench.search.algorithm import Elites
from uqdbench.tasks.registry import make
from uqdbench.tasks.task import Task

if TYPE_CHECKING:
    from matplotlib.figure import Figure

#: Settings of `DamageArm-v0`.
DAMAGES = (
    *({"stuck": (joint,)} for joint in (2, 3, 4, 5)),
    *({"offset": (joint,)} for joint in (2, 3, 4, 5)),
    *({"stuck": (2,), "offset": (joint,)} for joint in (3, 4, 5)),
    *({"stuck": (joint,), "offset": (2,)} for joint in (3, 4, 5)),
)
TARGETS = ((0.0, 0.5), (0.25, 0.4), (-0.25, 0.4), (0.4, 0.15), (-0.4, 0.15))
#: A trial succeeds closer than 0.05 m to its target.
GOAL = -0.05
MAX_TRIALS = 20

_LIMITS: dict[str, Any] = {"goal": GOAL, "max_trials": MAX_TRIALS}
_NO_MAP_CANDIDATES = 24_000  # As many as a full map has elites.


@dataclass(frozen=True)
class Reach(DamageCase):
    """One damaged arm, and the point that it must reach."""

    arm: Task
    target: tuple[float, float]

    def tip(self, solution: Floats) -> Floats:
        return self.arm.evaluate(solution[None])[1][0]

    def performance(self, tips: Floats) -> Floats:
        """Minus the distance to the target."""
        dx, dy = tips[..., 0] - self.target[0], tips[..., 1] - self.target[1]
        return -np.sqrt(dx * dx + dy * dy)

    def trial(self, solution: Floats) -> float:
        return float(self.performance(self.tip(solution)))

    def any_works(self, solutions: Floats) -> bool:
        return bool(self.performance(self.arm.evaluate(solutions)[1]).max() > GOAL)

    def picture(self, recovery: Recovery) -> Figure:
        from uqdbench.tasks.arm.picture import plot_trials  # It loads seaborn.

        return plot_trials(recovery, self.arm.spec, self.target, -GOAL)


def damage_cases(task_id: str = "DamageArm-v0") -> list[Reach]:
    """The 70 cases of suite `damage`: 14 ways to damage the arm, each with 5 targets to reach.

    A case has the `trial` and the `performance` that `trial_and_error` takes, and `tip(solution)`,
    the descriptor that a trial shows.
    """
    arms = [make(task_id, seed=0, **damage) for damage in DAMAGES]
    return [Reach(arm, target) for arm in arms for target in TARGETS]


def _bayesian_optimisation(case: Reach, seed: int) -> Recovery:
    """On the genes, choosing among uniform candidates."""
    shape = _NO_MAP_CANDIDATES, case.arm.spec.environment.genes
    genes = np.random.default_rng([seed, 2]).random(shape)
    unknown = Elites(genes, np.full(len(genes), -0.3), genes)
    return trial_and_error(unknown, case.trial, length=0.5, variance=0.1, noise=1e-4, **_LIMITS)


PROTOCOL: RecoveryProtocol[Reach] = RecoveryProtocol(
    cases=damage_cases,
    ways={
        "trial_and_error": lambda elites, case, _: trial_and_error(
            elites, case.trial, case.performance, **_LIMITS
        ),
        "displacement": lambda elites, case, _: displacement_trial_and_error(
            elites, case.tip, case.performance, **_LIMITS
        ),
        "random_elites": lambda elites, case, rng: try_at_random(
            elites, case.trial, rng, **_LIMITS
        ),
        "best_first": lambda elites, case, _: try_best_first(
            elites, case.trial, case.performance, **_LIMITS
        ),
    },
    without_map={"bayesian_optimisation": _bayesian_optimisation},
    max_trials=MAX_TRIALS,
)
TRIAL_COLUMNS = PROTOCOL.trial_columns


def recovery_columns(result: Result) -> dict[str, Any]:
    """The suite's measure. As a function, it reaches a worker by its name."""
    return PROTOCOL.columns(result)
