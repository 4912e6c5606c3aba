"""The five best published methods of the landscapes board, along the genes and the noise.

uqdbench leaderboard experiments/landscape_sweeps.py:GENES --dir experiments
uqdbench leaderboard experiments/landscape_sweeps.py:NOISE --dir experiments
python experiments/landscape_sweeps.py  # Draws them.
"""

from pathlib import Path

import uqdbench
from uqdbench.results.sweep import Sweep

BEST = (
    "extract-map-elites",
    "archive-sampling",
    "parallel-adaptive-sampling",
    "cma-mae",
    "adaptive-sampling",
)
SWEEPS = {
    "landscape-genes": Sweep("Landscape-Patchy-v0", BEST, "genes", (8, 16, 32, 64, 128, 256)),
    "landscape-noise": Sweep("Landscape-Patchy-v0", BEST, "noise", (0.25, 0.5, 1, 2, 4)),
}
GENES, NOISE = (sweep.suite(name) for name, sweep in SWEEPS.items())

if __name__ == "__main__":
    for name, sweep in SWEEPS.items():
        folder = Path(__file__).with_name(name)
        table = sweep.table(uqdbench.Board.read(folder))
        uqdbench.plot_sweep(table).savefig(folder / "sweep.png", dpi=110)
