"""Scoring a map of the hexapod's gaits by how fast it walks again after damage."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from importlib.resources import files
from typing import TYPE_CHECKING, Any

import numpy as np

from uqdbench.core.checks import Floats, as_floats, as_generator
from uqdbench.core.errors import InputError
from uqdbench.evaluation.runner import Result
from uqdbench.recovery.adaptation import Recovery, trial_and_error, try_at_random, try_best_first
from uqdbench.recovery.protocol import DamageCase, RecoveryProtocol
from uqdbench.search.algorithm import Elites
from uqdbench.tasks.registry import make, spec
from uqdbench.tasks.robots.hexapod import LEGS, TRIPOD, Hexapod
from uqdbench.tasks.robots.robot import Robot, robot_of
from uqdbench.tasks.task import Task

if TYPE_CHECKING:
    from matplotlib.figure import Figure

#: Each kind of damage, with the settings of `Hexapod-v0` for its cases.
DAMAGES: dict[str, list[dict[str, Any]]] = {
    "a leg missing": [{"missing": (leg,)} for leg in range(LEGS)],
    "a leg unpowered": [{"unpowered": (leg,)} for leg in range(LEGS)],
    "a leg shortened": [{"shortened": (leg,)} for leg in range(LEGS)],
    # Both middle legs, two on a diagonal, and a middle leg with the front one across from it.
    "two legs missing": [{"missing": legs} for legs in ((1, 4), (0, 3), (1, 5))],
}
#: A gait works again from this many m/s.
GOAL = 0.2
EARLY_TRIALS, MAX_TRIALS = 8, 20

# The paper's, whose variances are in square metres over an episode of 5 s.
_PROCESS: dict[str, Any] = {"length": 0.4, "variance": 1 / 25, "noise": 0.001 / 25}
_EXPLORATION = 0.05
# A control has no rule to stop by, so it gets all the trials.
_TO_THE_END: dict[str, Any] = {"goal": 1000.0, "max_trials": MAX_TRIALS}
# Chosen on other seeds. With no map and the paper's exploration, it would repeat its first step.
_ON_GENES: dict[str, Any] = _PROCESS | {"length": 4.0, "variance": 0.05**2, "exploration": 4.0}
_NO_MAP_CANDIDATES = 5**LEGS  # As many as a map has cells.


@dataclass(frozen=True)
class Limp(DamageCase):
    """One damaged hexapod, which must walk forward."""

    robot: Task
    _speeds: dict[bytes, float] = field(default_factory=dict, repr=False, compare=False)

    def trial(self, solution: Floats) -> float:
        """The speed in m/s."""
        genes = as_floats("solution", solution, (len(TRIPOD),))
        if (key := genes.tobytes()) not in self._speeds:
            self._speeds[key] = float(self.robot.evaluate(genes[None])[0][0])
        return self._speeds[key]

    def measured(self, rng: np.random.Generator) -> Callable[[Floats], float]:
        """Trials as the paper simulates them: the true speed times N(0.95, 0.1²)."""
        return lambda solution: self.trial(solution) * rng.normal(0.95, 0.1)

    def recover(self, archive: Any, rng: np.random.Generator | None = None) -> Recovery:
        """Intelligent Trial and Error with the paper's settings. With `rng`, trials are noisy."""
        trial = self.trial if rng is None else self.measured(as_generator(rng))
        return trial_and_error(
            archive, trial, max_trials=MAX_TRIALS, exploration=_EXPLORATION, **_PROCESS
        )

    def trials_needed(self, recovery: Recovery) -> int | None:
        counts = range(1, recovery.trials + 1)
        return next((n for n in counts if self.trial(recovery.best_after(n)) >= GOAL), None)

    def picture(self, recovery: Recovery) -> Figure:
        from uqdbench.tasks.robots.picture import plot_trials  # It loads seaborn.

        return plot_trials(recovery, self)


def damaged_hexapod(task_id: str = "Hexapod-v0", **damage: Any) -> Limp:
    """A case of damage, given as lists of legs: `missing`, `unpowered` or `shortened`.

    case = uqdbench.damaged_hexapod(missing=[1])
    recovery = case.recover(uqdbench.hexapod_map())
    """
    intact = spec(task_id)
    if type(intact.environment) is not Hexapod or intact.uncertainty:
        raise InputError(f"A case of damage is made of Hexapod-v0 without noise, not of {task_id}.")
    if "uncertainty" in damage:
        raise InputError("A case of damage has no noise. Give `recover` an `rng` for noisy trials.")
    return Limp(make(task_id, seed=0, **damage))


def stages(recovery: Recovery, case: Limp) -> dict[str, tuple[Robot, Floats]]:
    """The robot and its gait before the damage, after it and after recovery, under titles."""
    damaged = robot_of(case.robot.spec)
    intact = replace(damaged, missing=(), unpowered=(), shortened=())  # type: ignore[call-arg]
    fastest = recovery.elites.solutions[recovery.elites.fitness.argmax()]
    trials = f"{recovery.trials} trial{'s' * (recovery.trials != 1)}"
    gaits = {
        "Intact, with the map's best gait": (intact, fastest),
        "Damaged, with the same gait": (damaged, fastest),
        f"Damaged, after {trials}": (damaged, recovery.best),
    }
    return {
        f"{title}: {robot.evaluate(gait[None])[0][0]:.2f} m/s": (robot, gait)
        for title, (robot, gait) in gaits.items()
    }


def hexapod_map() -> Elites:
    """The map that ships: seed 1 of `tournament-elites` on the `hexapod` board."""
    with (files(__package__) / "hexapod-map.npz").open("rb") as file, np.load(file) as stored:
        return Elites(*(stored[name] for name in Elites._fields))


def _cases(task_id: str) -> list[Limp]:
    return [damaged_hexapod(task_id, **each) for kind in DAMAGES.values() for each in kind]


def _tripod(case: Limp, _: int) -> Recovery:
    alone = Elites(np.array([TRIPOD]), np.zeros(1), np.zeros((1, LEGS)))
    return try_best_first(alone, case.trial, **_TO_THE_END)


def _bayesian_optimisation(case: Limp, seed: int) -> Recovery:
    """On the genes, choosing among uniform candidates, which lie about 2.4 apart."""
    rng = np.random.default_rng([seed, 2])
    genes = rng.random((_NO_MAP_CANDIDATES, len(TRIPOD)))
    unknown = Elites(genes, np.zeros(len(genes)), genes)
    return trial_and_error(unknown, case.measured(rng), **_ON_GENES, **_TO_THE_END)


PROTOCOL: RecoveryProtocol[Limp] = RecoveryProtocol(
    cases=_cases,
    ways={
        "trial_and_error": lambda elites, case, rng: case.recover(elites, rng),
        "best_gait": lambda elites, case, _: try_best_first(
            elites, case.trial, goal=GOAL, max_trials=1
        ),
        "random_elites": lambda elites, case, rng: try_at_random(
            elites, case.measured(rng), rng, **_TO_THE_END
        ),
        "best_first": lambda elites, case, rng: try_best_first(
            elites, case.measured(rng), **_TO_THE_END
        ),
    },
    without_map={"tripod": _tripod, "bayesian_optimisation": _bayesian_optimisation},
    max_trials=MAX_TRIALS,
    early_trials=EARLY_TRIALS,
    kinds=tuple(kind for kind, cases in DAMAGES.items() for _ in cases),
)
TRIAL_COLUMNS = PROTOCOL.trial_columns


def recovery_columns(result: Result) -> dict[str, Any]:
    """The suite's measure. As a function, it reaches a worker by its name."""
    return PROTOCOL.columns(result)
