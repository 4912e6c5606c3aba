"""The suites on the MuJoCo robots."""

from uqdbench.suites.suite import Criterion, Entry, Suite
from uqdbench.tasks.robots.damage import TRIAL_COLUMNS, recovery_columns

# Whole legs cross over, and gaits that spare a leg get most of the tournaments.
_FOR_LEGS = {"block": 6, "lowest_share": 0.5}

HEXAPOD = Suite(
    "hexapod",
    description=(
        "Maps of a hexapod's gaits, scored by the speed in m/s that Intelligent Trial and Error "
        "reaches in 8 trials: the median over 21 damages. A success is 0.2 m/s within 20 trials."
    ),
    tasks=["Hexapod-v0"],
    seeds=range(1),
    entries=(
        Entry("tournament-elites", _FOR_LEGS, label="tournament-elites", seeds=range(2)),
        Entry("map-elites-resetting"),
        Entry("random-search"),
    ),
    ranking=[Criterion("trial_and_error_reached")],
    checkpoints=1,
    measure=recovery_columns,
    trials=TRIAL_COLUMNS,
    columns=("corrected_max_fitness", "corrected_coverage", "corrected_qd_score"),
)

# The population and the chance of a new link are the paper's, and the rest is from Lehman's code.
_MUTATION = {"add_link": 0.06, "recurrent": 0.5, "perturbation": 2.5}
_ON_THE_BIPED = {"population": 500, "species": 25, **_MUTATION}
_NOVELTY = {"squared": True, "threshold": 1.0}

BIPED = Suite(
    "biped",
    description="Novelty against fitness on a biped: the farthest walk of a run, in metres.",
    tasks=["Biped-v0"],
    seeds=range(2),
    entries=(
        Entry("neat-novelty", _ON_THE_BIPED | _NOVELTY, label="neat-novelty"),
        Entry("neat-fitness", _ON_THE_BIPED | {"power": 2}, label="neat-fitness"),
    ),
    ranking=[Criterion("corrected_max_fitness", average="mean")],
    checkpoints=1,
    columns=("corrected_coverage",),
)

ROBOTS = Suite(
    "robots",
    description="Three legged robots with physical noise, which must end where they are sent.",
    tasks=[f"{name}-NoisyOmni-v0" for name in ("Hexapod", "Ant", "Biped")],
    seeds=range(1),
    entries=(
        Entry("atlas-elites"),
        # From the top of `landscapes` to its bottom.
        Entry("extract-map-elites"),
        Entry("archive-sampling"),
        Entry("cma-mae"),
        Entry("map-elites-sampling"),
        Entry("map-elites"),
        Entry("deep-grid"),
        Entry("aria"),
        Entry("random-search"),
    ),
    checkpoints=1,
    columns=(
        "illusory_qd_score",
        "corrected_qd_score",
        "illusory_coverage",
        "corrected_coverage",
        "placement_accuracy",
        "reproducibility_score",
    ),
)
