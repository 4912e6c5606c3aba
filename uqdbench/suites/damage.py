"""The suite on damage recovery."""

from typing import Any

import uqdbench
from uqdbench.suites.reasons import REGRIDDED
from uqdbench.suites.suite import Criterion, Entry, Replay, Suite
from uqdbench.tasks.arm.damage import GOAL, TRIAL_COLUMNS, damage_cases, recovery_columns


def _one_recovery(replay: Replay) -> Any:
    case, elites = damage_cases()[5], replay("DamageArm-v0", "map-elites").elites
    found = uqdbench.trial_and_error(elites, case.trial, case.performance, goal=GOAL)
    return uqdbench.plot_recovery(found, case)


DAMAGE = Suite(
    "damage",
    description=(
        "Maps of an intact arm, scored by how often Intelligent Trial and Error finds in them a "
        "behaviour that works after damage: 14 damages, 5 targets, 20 trials."
    ),
    tasks=["DamageArm-v0"],
    seeds=range(5),
    entries=(
        Entry("map-elites"),
        Entry("genetic-algorithm"),
        Entry("random-search"),
    ),
    ranking=(
        Criterion("trial_and_error_success", average="mean"),
        Criterion("displacement_success", average="mean"),
    ),
    measure=recovery_columns,
    trials=TRIAL_COLUMNS,
    columns=("holds_working_elite", "corrected_coverage", "corrected_qd_score"),
    left_out=REGRIDDED,
    showcase=_one_recovery,
)
