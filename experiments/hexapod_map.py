"""Makes the hexapod's map that ships, and the animation in the docs. It takes 20 minutes.

python experiments/hexapod_map.py
"""

from pathlib import Path

import numpy as np

import uqdbench

ROOT = Path(__file__).resolve().parents[1]


def save(elites: uqdbench.Elites) -> None:
    np.savez_compressed(ROOT / "uqdbench/tasks/robots/hexapod-map.npz", **elites._asdict())
    case = uqdbench.damaged_hexapod(missing=[2])
    uqdbench.animate_recovery(case.recover(elites), case, ROOT / "docs" / "recovery.gif")


if __name__ == "__main__":
    builder = uqdbench.suites["hexapod"].entries[0]
    save(
        uqdbench.run(
            builder.algorithm, "Hexapod-v0", seed=1, checkpoints=1, **builder.settings
        ).elites
    )
