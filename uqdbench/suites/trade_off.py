"""The suite on trading fitness for steadiness."""

from uqdbench.suites.suite import Entry, Suite

TRADE_OFFS = Suite(
    "trade-offs",
    description=(
        "Does a method follow the user's preference between fitness and a steady descriptor? "
        "After Flageat and others (2024)."
    ),
    tasks=[
        f"TradeOff-{name}-v0"
        for name in ("Linear", "Deceptive", "AvoidablePeak", "UnavoidablePeak")
    ],
    entries=[
        Entry(name)
        for name in (
            "map-elites-weighted",
            "map-elites-delta",
            "archive-sampling-weighted",
            "archive-sampling-delta",
            "map-elites-sampling",
            "map-elites-sampling-reproducibility",
            "archive-sampling",
        )
    ],
    columns=(
        "lookup_score",
        "optimality_gap",
        "corrected_mean_fitness",
        "illusory_qd_score",
        "corrected_qd_score",
        "corrected_coverage",
        "placement_accuracy",
    ),
)
