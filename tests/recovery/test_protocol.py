import pickle
from dataclasses import dataclass, replace

import pytest

import uqdbench
from uqdbench.recovery.protocol import DamageCase, RecoveryProtocol


@dataclass
class Dial(DamageCase):
    """It works where the gene lies in one quarter of its range."""

    quarter: int

    def trial(self, solution):
        return float(int(4 * solution[0]) == self.quarter)

    def any_works(self, solutions):
        return any(map(self.trial, solutions))

    def picture(self, recovery):
        return f"{recovery.trials} trials"


def best_first(elites, case, rng=None):
    return uqdbench.try_best_first(elites, case.trial, goal=0.5)


def one_guess(case, seed):
    return best_first(([[0.1]], [0], [[0]]), case)


def test_any_robot_can_follow_the_protocol():
    grid = uqdbench.Grid((4,))
    uqdbench.register("Dial-v0", lambda x: (x[:, 0], x), genes=1, grid=grid, fitness_bounds=(0, 1))
    protocol = RecoveryProtocol(
        cases=lambda _: [Dial(3), Dial(2), Dial(0), Dial(9)],
        ways={"best_first": best_first},
        without_map={"guess": one_guess},
        max_trials=2,
    )
    result = uqdbench.run("random-search", "Dial-v0", seed=0, budget=1000)
    assert protocol.columns(result) == {
        "holds_working_elite": 0.75,
        "best_first_success": 0.5,
        "guess_success": 0.25,
        "best_first_trials": "1 2 3 3",
        "guess_trials": "3 3 1 3",
    }
    assert uqdbench.plot_recovery(best_first(result.elites, Dial(0)), Dial(0)) == "4 trials"
    with pytest.raises(uqdbench.InputError, match="case must be a damage case, not str"):
        uqdbench.plot_recovery(one_guess(Dial(0), 0), "Dial-v0")


def test_the_suites_measure_pickles_and_takes_other_cells(monkeypatch):
    monkeypatch.setattr("uqdbench.tasks.arm.damage.DAMAGES", [{"stuck": (2,)}])
    suite, spec = uqdbench.suites["damage"], uqdbench.spec("DamageArm-v0")
    task = uqdbench.Task(replace(spec, grid=uqdbench.Grid((6, 6), spec.grid.bounds)))
    measure = pickle.loads(pickle.dumps(suite.measure))
    columns = measure(uqdbench.run("map-elites", task, seed=4711, budget=256))
    assert measure.__name__ == "recovery_columns"
    for way in (*suite.trials.ways, *suite.trials.without_map):
        assert len(columns[f"{way}_trials"].split()) == 5
