"""Atlas Elites with one part taken out at a time.

uqdbench leaderboard experiments/atlas_elites.py:ABLATION --dir experiments
"""

import numpy as np
from uqdbench.baselines.atlas_elites import AtlasElites

from uqdbench import Entry, Suite


class NoSheets(AtlasElites):
    def __post_init__(self):
        super().__post_init__()
        self.schedule.share = 0.0


class NoModel(AtlasElites):
    def __post_init__(self):
        super().__post_init__()
        self.surrogate.applies = False


class EvenOperators(AtlasElites):
    def __post_init__(self):
        super().__post_init__()
        for gains in self.breeder.gains:
            gains.shares = lambda available: available / available.sum()


class NoResampling(AtlasElites):
    def __post_init__(self):
        super().__post_init__()
        self.breeder.question = lambda size, progress: (np.empty(0, np.int64),) * 2


ABLATION = Suite(
    "atlas-elites-ablation",
    description="Atlas Elites with one part taken out at a time.",
    tasks=[
        "Landscape-Patchy-v0",
        "Landscape-Loud-v0",
        "RedundantArm-LargeGaussDescriptor-v0",
        "DeceptiveMaze-Hard-NoisyDynamics-v0",
    ],
    seeds=range(3),
    entries=[
        Entry("atlas-elites"),
        Entry(NoSheets),
        Entry("atlas-elites", {"sheets": 1}),
        *map(Entry, (NoModel, EvenOperators, NoResampling)),
        Entry("atlas-elites", {"prune": False}),
    ],
    budget=500_000,
    checkpoints=1,
)
