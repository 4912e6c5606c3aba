import runpy
from pathlib import Path

import pytest

EXPERIMENT = Path(__file__).parents[2] / "experiments" / "padding.py"


@pytest.mark.parametrize(
    "task",
    [
        "RedundantArm-LargeGaussDescriptor-v0[grid=(30, 30)]",
        "DeceptiveMaze-Mini-GaussPhenotype-v0[grid=(20, 20), reevaluations=16]",
    ],
    ids=["exact", "sampled"],
)
def test_padding_raises_the_corrected_score_but_hardly_the_look_up(task):
    gains = runpy.run_path(str(EXPERIMENT))["best_gains"](task, "map-elites-sampling", 30_000)
    assert gains["Its gain"] < 0.02
    assert gains["Gain in corrected QD-score"] > 0.1
