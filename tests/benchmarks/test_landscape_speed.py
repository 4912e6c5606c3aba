import runpy
from functools import partial
from pathlib import Path

import pytest

import uqdbench

PLAIN = runpy.run_path(Path(__file__).parents[1] / "tasks" / "plain_landscape.py")


@pytest.mark.parametrize("rows", [128, 10_000])
@pytest.mark.parametrize("genes", [8, 32, 256])
def test_evaluate(race, rng, genes, rows):
    task = uqdbench.make("Landscape-Patchy-v0", seed=0, instance=100, genes=genes)
    plain = PLAIN["PlainLandscape"](task.spec.environment, task.spec.grid)
    solutions = rng.random((rows, genes))

    def in_numpy():
        fitness, descriptors = plain(solutions.clip(0, 1))
        return rng.normal(fitness, 0.1), rng.normal(descriptors, 1 / 32)

    race(
        f"`evaluate` on a landscape, {genes} genes, {rows:,} rows",
        partial(task.evaluate, solutions),
        NumPy=in_numpy,
    )


def test_a_full_run(race, peak_megabytes):
    call = "extract-map-elites", "Landscape-Patchy-v0[instance=100]"
    facts = race("`extract-map-elites` on a landscape", partial(uqdbench.run, *call, seed=100))
    facts["megabytes"] = peak_megabytes(f"uqdbench.run(*{call}, seed=100)")
    assert facts["megabytes"] < 300
