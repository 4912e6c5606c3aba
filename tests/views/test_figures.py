from types import SimpleNamespace
from unittest import mock

import numpy as np
import pandas as pd
import pytest

import uqdbench
from uqdbench import Grid, InputError


def test_the_look_up_figure_shows_the_case_worked_by_hand():
    uqdbench.register(
        "Line-v0", lambda x: (x[:, 0], x[:, 1:]), genes=2, grid=Grid((4,)), fitness_bounds=(0, 1)
    )
    solutions = [[0.8, 0.2], [0.5, 0.6]]
    archives = uqdbench.correct("Line-v0", solutions, [0, 0], [[0.1], [0.8]], check=False)
    ax = uqdbench.plot_lookup(archives).axes[0]
    assert ax.images[0].get_array().tolist() == [pytest.approx([0.8, 0.8 / 1.4, 0.5, 0.5 / 2])]
    with pytest.raises(InputError, match="without their believed"):
        uqdbench.plot_lookup(uqdbench.correct("Line-v0", solutions))


def test_cells_of_a_fine_grid_share_pixels():
    task = uqdbench.make("RedundantArm-v0", grid=(10_000, 10_000))
    believed = [[0.99, 0.2501], [0.9901, 0.2502], [0, 0]]
    archives = uqdbench.correct(task, np.full((3, 8), 0.5), [-1, -3, -7], believed, check=False)
    picture = uqdbench.plot_archives(archives).axes[0].images[0].get_array()
    assert (picture.shape, picture.count()) == ((320, 320), 2)
    assert (picture[80, 316], picture[0, 0]) == (-2, -7)
    with pytest.raises(InputError, match="over 4,000,000 cells"):
        uqdbench.plot_lookup(archives)


def board(lookups, tunes=(None, None)):
    names = {"task": "T-v0", "seed": 0}
    runs = pd.DataFrame(names | {"algorithm": ["a", "b"], "headline": "corrected_qd_score"})
    points = {"algorithm": list("aabb"), "evaluations": [100, 90_000] * 2, "lookup_score": lookups}
    history = pd.DataFrame(names | points | {"corrected_qd_score": [5, 6, 7, 8]})
    return mock.Mock(uqdbench.Board, runs=runs.assign(tunes=tunes), history=history)


@pytest.mark.parametrize(
    ("source", "curves"),
    [
        (lambda: board([1, 2, 3, 4]), [[1, 2], [3, 4]]),
        (lambda: board([None, 2, None, 4]), [[5, 6], [7, 8]]),
        (lambda: board([1, 2, None, None], tunes=[None, "a"]), [[1, 2]]),
    ],
    ids=["look-up", "only at the end", "tuned copy"],
)
def test_what_a_boards_curves_show(source, curves):
    (ax,) = uqdbench.plot_curves(source()).axes
    assert [list(line.get_ydata()) for line in ax.lines] == curves
    assert ax.get_xscale() == "log"
    assert {"100", "1k", "10k"} <= {each.get_text() for each in ax.get_xticklabels()}


@pytest.mark.parametrize("sigma", [0, 0.01], ids=["no reference variance", "measured reference"])
def test_figures_and_the_report_never_call_a_simulator(sigma, tmp_path):
    simulator = SimpleNamespace(open=True)

    def episode(solution, rng):
        assert simulator.open
        return rng.normal(solution[0], 0.1), rng.normal(solution, sigma)

    task = {"genes": 2, "grid": Grid((3, 3)), "fitness_bounds": (0, 1), "reevaluations": 4}
    uqdbench.register("Slow-v0", simulate=episode, budget=200, **task)
    result = uqdbench.run("map-elites", "Slow-v0", seed=0)
    suite = uqdbench.Suite("slow", tasks=["Slow-v0"], entries=["map-elites"], seeds=[0])
    uqdbench.run_suite(suite, tmp_path, jobs=1)
    simulator.open = False
    assert "<option>Slow-v0: map-elites" in uqdbench.write_report(tmp_path).read_text()
    top = uqdbench.plot_variance(result).axes[0].images[0].get_clim()[1]
    assert top == (result.archives.corrected.variance.max() or 1)
