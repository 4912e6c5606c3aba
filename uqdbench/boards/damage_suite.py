"""The suite on damage recovery."""

from uqdbench.boards import showcases
from uqdbench.boards.suite import Criterion, Entry, Suite
from uqdbench.evaluation.damage import recovery_columns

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
        Entry("cvt-map-elites"),
        Entry("genetic-algorithm"),
        Entry("random-search"),
    ),
    ranking=(
        Criterion("trial_and_error_success", average="mean"),
        Criterion("displacement_success", average="mean"),
    ),
    measure=recovery_columns,
    columns=("holds_working_elite", "corrected_coverage", "corrected_qd_score"),
    showcase=showcases.recovery,
)
