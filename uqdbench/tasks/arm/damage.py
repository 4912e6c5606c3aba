"""Scoring a map of the damage arm by how soon it yields a behaviour that still works."""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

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
from uqdbench.recovery.table import TrialColumns
from uqdbench.search.algorithm import Elites
from uqdbench.tasks.registry import make
from uqdbench.tasks.task import Task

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

NO_MAP = "bayesian_optimisation"
TRIAL_COLUMNS = TrialColumns(
    ("trial_and_error", "displacement", "random_elites", "best_first"), (NO_MAP,), MAX_TRIALS
)
_NO_MAP_CANDIDATES = 24_000  # As many as a full map has elites.


@dataclass(frozen=True)
class DamageCase:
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


def damage_cases(task_id: str = "DamageArm-v0") -> list[DamageCase]:
    """The 14 damages, each with the 5 targets."""
    arms = [make(task_id, seed=0, **damage) for damage in DAMAGES]
    return [DamageCase(arm, target) for arm in arms for target in TARGETS]


def recovery_columns(result: Result) -> dict[str, Any]:
    """For each way of adapting, its success rate and its trials in each case: 21 for a failure."""
    kept = result.archives.corrected
    elites = Elites(kept.solutions, kept.fitness, kept.descriptors)
    task_id, rng = result.task.spec.id, np.random.default_rng([result.seed, 1])
    limits: dict[str, Any] = {"goal": GOAL, "max_trials": MAX_TRIALS}
    ways: dict[str, Callable[[DamageCase], Recovery]] = {
        "trial_and_error": lambda c: trial_and_error(elites, c.trial, c.performance, **limits),
        "displacement": lambda c: displacement_trial_and_error(
            elites, c.tip, c.performance, **limits
        ),
        "random_elites": lambda c: try_at_random(elites, c.trial, rng, **limits),
        "best_first": lambda c: try_best_first(elites, c.trial, c.performance, **limits),
    }
    cases = damage_cases(task_id)
    counts = {name: [_trials(way(case)) for case in cases] for name, way in ways.items()}
    counts[NO_MAP] = _without_a_map(task_id, result.seed)

    held = [c.performance(c.arm.evaluate(elites.solutions)[1]).max() > GOAL for c in cases]
    columns: dict[str, Any] = {"holds_working_elite": float(np.mean(held))}
    for name, trials in counts.items():
        columns[f"{name}_success"] = float(np.mean(np.less_equal(trials, MAX_TRIALS)))
    return columns | {f"{name}_trials": " ".join(map(str, each)) for name, each in counts.items()}


def _trials(recovery: Recovery) -> int:
    return recovery.trials if recovery.succeeded else MAX_TRIALS + 1


@functools.cache
def _without_a_map(task_id: str, seed: int) -> list[int]:
    """Bayesian optimisation on the genes, which chooses among uniform candidates."""
    cases = damage_cases(task_id)
    shape = _NO_MAP_CANDIDATES, cases[0].arm.spec.environment.genes
    genes = np.random.default_rng([seed, 2]).random(shape)
    unknown = Elites(genes, np.full(len(genes), -0.3), genes)
    model: dict[str, Any] = {"length": 0.5, "variance": 0.1, "noise": 1e-4}
    return [
        _trials(trial_and_error(unknown, case.trial, goal=GOAL, max_trials=MAX_TRIALS, **model))
        for case in cases
    ]
