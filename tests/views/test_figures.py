from types import SimpleNamespace

import numpy as np
import pytest
from matplotlib.colors import to_hex

import uqdbench
from uqdbench import CVT, Grid, InputError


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


def archives_on(grid, solutions):
    """The archives of a task whose fitness is the first gene, and whose descriptor is the rest."""
    genes = grid.dimensions + 1
    uqdbench.register(
        "Plain-v0", lambda x: (x[:, 0], x[:, 1:]), genes=genes, grid=grid, fitness_bounds=(0, 1)
    )
    return uqdbench.correct("Plain-v0", solutions)


def test_a_cvt_of_one_axis_is_a_strip_of_its_cells():
    archives = archives_on(CVT([[0.1], [0.4], [0.6]], [(0, 1)]), [[0.3, 0.0], [0.9, 1.0]])
    (strip,) = uqdbench.plot_archives(archives).axes[0].images[0].get_array().filled(-1)
    assert strip.tolist() == [0.3] * 160 + [-1] * 160 + [0.9] * 320


def test_a_cvt_of_two_axes_fills_the_regions_of_its_cells():
    archives = archives_on(CVT([[0.5, 0.25], [0.5, 0.75]], [(0, 1)] * 2), [[0.3, 0, 0]])
    picture = uqdbench.plot_archives(archives).axes[0].images[0].get_array().filled(-1)
    assert (picture[:320] == 0.3).all()
    assert (picture[320:] == -1).all()


def test_further_axes_of_a_grid_nest_within_the_first_two():
    archives = archives_on(
        Grid((2, 2, 3, 4)), [[0.7, 0.9, 0.1, 0.5, 0.9], [0.2, 0.9, 0.1, 0.1, 0.1]]
    )
    ax = uqdbench.plot_archives(archives).axes[0]
    picture = ax.images[0].get_array()
    assert (picture.shape, picture[3, 4], picture[0, 3], picture.count()) == ((8, 6), 0.7, 0.2, 2)
    assert ax.get_xlabel() == "descriptor 1, and within it 3"


def test_a_cvt_of_more_axes_says_which_are_shown_and_has_the_best_in_front():
    cells = CVT([[0.5, 0.5, 0.1], [0.5, 0.5, 0.9]], [(0, 1)] * 3)
    ax = uqdbench.plot_archives(archives_on(cells, [[0.8, 0, 0, 0], [0.1, 0, 0, 1]])).axes[0]
    assert ax.collections[0].get_array().tolist() == [0.1, 0.8]
    assert ax.get_ylabel() == "descriptor 2 of 3"


def test_the_best_end_of_every_colour_bar_is_marked_and_yellow():
    result = uqdbench.run(
        "map-elites", "RedundantArm-SmallGaussDescriptor-v0", seed=100, budget=500
    )
    figures = {
        1: [uqdbench.plot_archives, uqdbench.plot_lookup, uqdbench.plot_elites],
        0: [uqdbench.plot_variance, uqdbench.plot_loss],
    }
    for end, plots in figures.items():
        for plot in plots:
            ax, *_, bar = plot(result).axes
            image, labels = ax.images[-1], bar.get_yticklabels()
            assert to_hex(image.to_rgba(image.get_clim()[end])) == "#fde725"
            assert labels[-end].get_text().endswith("best")
            assert tuple(bar.get_yticks()[[0, -1]]) == image.get_clim()
    bar = uqdbench.plot_archives(result, fitness_range=(-2, 0)).axes[-1]
    assert [bar.get_yticklabels()[at].get_text() for at in (0, -1)] == ["≤ −2.00", "≥ 0.00\nbest"]


def test_a_maze_keeps_its_proportions_and_shows_its_start_and_goal():
    result = uqdbench.run("map-elites", "DeceptiveMaze-Medium-v0", seed=100, budget=128)
    for plot in (uqdbench.plot_archives, uqdbench.plot_maze):
        ax = plot(result).axes[0]
        assert {each.get_text(): each.xy for each in ax.texts} == {
            "start": (30, 22),
            "goal": (270, 100),
        }
        assert ax.get_aspect() == 1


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
    assert '"believedFitness"' in uqdbench.write_report(tmp_path).read_text()
    top = uqdbench.plot_variance(result).axes[0].images[0].get_clim()[1]
    assert top == (result.archives.corrected.variance.max() or 1)
