import numpy as np
import pandas as pd
import pytest
from PIL import Image

import uqdbench
from uqdbench.recovery.table import TrialColumns
from uqdbench.tasks.robots.damage import PROTOCOL
from uqdbench.tasks.robots.hexapod import TRIPOD


@pytest.fixture(scope="module")
def gaits():
    return uqdbench.hexapod_map()


def test_the_shipped_map_is_the_boards_and_its_gaits_walk_as_it_says(gaits):
    runs = uqdbench.published("hexapod").runs.set_index(["algorithm", "seed"])
    row = runs.loc["tournament-elites", 1]
    assert len(gaits.fitness) == round(row["corrected_coverage"] * 5**6)
    assert gaits.fitness.max() == row["corrected_max_fitness"]
    speeds = uqdbench.make("Hexapod-v0").evaluate(gaits.solutions[::100])[0]
    # Another C library may round a sine otherwise, which a few gaits blow up.
    assert np.median(abs(speeds - gaits.fitness[::100])) < 1e-4


def test_the_fastest_gaits_neither_sink_nor_fly(gaits):
    hexapod = uqdbench.spec("Hexapod-v0").environment
    for row in np.argsort(gaits.fitness)[-10:]:
        motion = hexapod.motion(gaits.solutions[row])
        assert 0.08 < motion.poses[:, 2].min() < motion.poses[:, 2].max() < 0.25
        assert motion.touches.any(axis=1).mean() > 0.85


def test_noisy_trials_mislead_but_true_speeds_are_recorded(rng):
    case = uqdbench.damaged_hexapod()
    speed = case.trial(TRIPOD)
    measure = case.measured(rng)
    shares = np.array([measure(TRIPOD) for _ in range(2000)]) / speed
    assert (shares.mean(), shares.std()) == pytest.approx((0.95, 0.1), abs=0.01)

    still = np.zeros(36)
    recovery = uqdbench.Recovery(uqdbench.Elites(np.array([still, TRIPOD]), None, None))
    for row, seen in [(0, 0.3), (1, 0.25), *[(0, 0.0)] * 6, (1, 0.31), (0, 0.0)]:
        recovery.record(row, seen)
    figures = PROTOCOL.figures_of(recovery, case)
    assert figures == pytest.approx(
        {"trials": 9, "early": 0, "final": speed, "spent": 10}, abs=1e-3
    )


def test_bayesian_optimisation_does_not_stick_to_one_gait():
    recovery = PROTOCOL.without_map["bayesian_optimisation"](uqdbench.damaged_hexapod(), 100)
    assert len(set(recovery.tried)) >= 18


@pytest.mark.parametrize(
    ("name", "settings", "cause"),
    [
        ("Biped-v0", {}, "not of Biped-v0"),
        ("Hexapod-NoisyOmni-v0", {}, "not of Hexapod-NoisyOmni-v0"),
        ("Hexapod-v0", {"uncertainty": [("dynamics", "gaussian", {"sigma": 0.1})]}, "no noise"),
    ],
)
def test_a_case_of_damage_is_a_hexapod_that_walks_forward_without_noise(name, settings, cause):
    with pytest.raises(uqdbench.InputError, match=cause):
        uqdbench.damaged_hexapod(name, **settings)


def test_the_table_pools_each_kind_of_damage_over_seeds():
    columns = TrialColumns(("way",), (), 20, 8, ("cut", "bent", "cut"))
    runs = pd.DataFrame(
        {
            "algorithm": "builder",
            "seed": [0, 1],
            "way_trials": ["1 21 3", "21 21 2"],
            "way_early": ["0.3 0.1 0.2", "0 0.05 0.4"],
            "way_final": ["0.3 0.1 0.2", "0.25 0.15 0.4"],
            "way_spent": ["1 5 3", "9 6 2"],
        }
    )
    table = columns.table(runs).set_index("damage")
    shown = ["success", "median_early", "q1_early", "median_final", "median_spent"]
    assert table.loc["cut", shown].tolist() == [0.75, 0.25, 0.15, 0.275, 2.5]
    assert table.loc["bent", shown].tolist() == [0, 0.075, 0.0625, 0.125, 5.5]


def test_pictures_of_a_recovery(gaits, tmp_path):
    case = uqdbench.damaged_hexapod(missing=[2], seconds=0.5)
    recovery = case.recover(gaits)
    uqdbench.animate_recovery(recovery, case, tmp_path / "walk.gif")
    with Image.open(tmp_path / "walk.gif") as film:
        assert (film.n_frames, film.width) == (11, 800)
    titles = [ax.get_title() for ax in uqdbench.plot_recovery(recovery, case).axes]
    assert any(title.endswith(f"{case.trial(recovery.best):.2f} m/s") for title in titles)


@pytest.mark.parametrize(("name", "legs"), [("Ant-NoisyOmni-v0", 4), ("Biped-v0", 2)])
def test_pictures_of_any_robot(name, legs, tmp_path):
    task = uqdbench.make(name, seconds=0.5)
    solution = np.full(task.spec.environment.genes, 0.52)
    assert len(uqdbench.plot_footfalls(task, solution).axes[0].collections) == legs
    uqdbench.animate_gait(task, solution, tmp_path / "gait.gif")
    with Image.open(tmp_path / "gait.gif") as film:
        assert film.n_frames > 5
    with pytest.raises(uqdbench.InputError, match=r"gait\.mp4 is not"):
        uqdbench.animate_gait(task, solution, tmp_path / "gait.mp4")
    with pytest.raises(uqdbench.InputError, match="no legged robot"):
        uqdbench.plot_footfalls("RedundantArm-v0", solution)
