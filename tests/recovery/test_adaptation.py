import numpy as np
import pytest

import uqdbench
from uqdbench import InputError
from uqdbench.tasks.arm.damage import DAMAGES

# Three elites too far apart to inform each other. A solution is its own row number.
ARCHIVE = np.arange(3.0)[:, None], np.array([1.0, 3.0, 2.0]), 10 * np.eye(3)


def trial_of(performances):
    return lambda solution: performances[int(solution[0])]


def test_tries_by_prediction_until_the_goal():
    recovery = uqdbench.trial_and_error(ARCHIVE, trial_of([0.9, -1, 0.2]), goal=0.5)
    assert (recovery.tried, recovery.succeeded, recovery.best) == ([1, 2, 0], True, [0])
    assert recovery.predictions[1] == pytest.approx([1, 3 - 4 / 1.03, 2])


@pytest.mark.parametrize("shift", [0, -10])
def test_without_a_goal_it_stops_within_a_tenth_of_the_best_prediction(shift):
    archive = ARCHIVE[0], ARCHIVE[1] + shift, ARCHIVE[2]
    recovery = uqdbench.trial_and_error(archive, trial_of(np.array([0, 0, 1.9]) + shift))
    assert (recovery.tried, recovery.succeeded) == ([1, 2], True)


def test_gives_up_after_max_trials():
    recovery = uqdbench.trial_and_error(ARCHIVE, lambda _: 0, goal=1, max_trials=12)
    assert (recovery.trials, recovery.succeeded) == (12, False)


def test_a_constant_displacement_is_undone_in_the_second_trial():
    places = np.linspace(0, 1, 101)[:, None]
    recovery = uqdbench.displacement_trial_and_error(
        (places, np.zeros(101), places),
        lambda x: x + 0.1,
        lambda d: -abs(d[:, 0] - 0.5),
        goal=-0.015,
    )
    assert recovery.tried == [50, 40]


def test_controls(rng):
    assert uqdbench.try_best_first(ARCHIVE, lambda _: 0, goal=1).tried == [1, 2, 0]
    assert sorted(uqdbench.try_at_random(ARCHIVE, lambda _: 0, rng, goal=1).tried) == [0, 1, 2]


@pytest.mark.parametrize(
    ("archive", "outcome", "cause"),
    [
        (([], [], []), 0, "archive is empty"),
        (uqdbench.GridArchive(uqdbench.Grid((2,)), 1), 0, "archive is empty"),
        (np.zeros((3, 3)), 0, "archive must be"),
        (ARCHIVE, np.nan, "trial 1 must be a finite number"),
        (ARCHIVE, None, "trial 1 must be a finite number"),
    ],
)
def test_bad_input_names_its_cause(archive, outcome, cause):
    with pytest.raises(InputError, match=cause):
        uqdbench.trial_and_error(archive, lambda _: outcome)


def test_the_cases():
    assert len({str(damage) for damage in DAMAGES}) == 14
    cases = uqdbench.damage_cases()
    assert len(cases) == 70
    tip = 0.62 / 8 * np.array([6 * 0.5**0.5, 2 + 6 * 0.5**0.5])  # Bent by 45° after two links.
    assert cases[0].trial(np.full(8, 0.5)) == pytest.approx(-np.linalg.norm(tip - (0, 0.5)))
