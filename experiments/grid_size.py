"""Is it the fine grid that holds re-sampling back under Gaussian descriptor noise?

uqdbench leaderboard experiments/grid_size.py:GRID_SIZE --dir experiments
"""

from uqdbench import Suite

GRID_SIZE = Suite(
    "grid-size",
    description="Methods that sample elites again, beside plain sampling, on coarser grids.",
    tasks=[
        f"RedundantArm-{noise}GaussDescriptor-v0[grid=({side}, {side})]"
        for noise in ("Small", "Large")
        for side in (100, 32, 10)
    ],
    entries=["map-elites-sampling", "archive-sampling", "extract-map-elites"],
    seeds=range(3),
    checkpoints=1,
)
