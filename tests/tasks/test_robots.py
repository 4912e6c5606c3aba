"""The robots, against their papers' figures and against MuJoCo driven by hand."""

import math

import gymnasium
import mujoco
import numba
import numpy as np
import pytest
from scipy.ndimage import gaussian_filter1d
from scipy.special import expit

import uqdbench
from uqdbench import InputError
from uqdbench.tasks.robots import engine
from uqdbench.tasks.robots.hexapod import TRIPOD, targets_of

ROBOTS = [name for name, spec in uqdbench.registry.items() if "mujoco" in spec.environment.requires]


def robot(name, **settings):
    return uqdbench.spec(name, **settings).environment


def plain_mujoco(environment):
    """With none of our flags."""
    model = mujoco.MjModel.from_xml_string(environment.body.xml)
    model.opt.timestep, model.opt.integrator = 0.01, mujoco.mjtIntegrator.mjINT_IMPLICITFAST
    return model, mujoco.MjData(model)


def test_the_tripods_signals():
    expected = [(0.0471, 0.1963, 0.1963), (0.3549, 0.1963, 0.1963), (0.3927, -0.0235, -0.0235)]
    np.testing.assert_allclose(targets_of(np.array(TRIPOD))[[0, 5, 25], :3], expected, atol=1e-4)


def test_signals_are_smoothed_square_waves(rng):
    percents = rng.integers(0, 100, (12, 3), endpoint=True)
    percents[:2, 1:] = (29, 7), (100, 100)
    targets = targets_of(percents.ravel() / 100)
    for signal, (amplitude, phase, duty) in enumerate(percents):
        wave = np.where(np.arange(100) < duty, amplitude, -amplitude) / 100
        smooth = np.roll(gaussian_filter1d(wave, 10 / 3, mode="wrap", radius=10), -phase)
        joint, span = signal // 2 * 3 + signal % 2, math.pi / (4 if signal % 2 else 8)
        np.testing.assert_allclose(targets[:, joint], span * smooth, atol=1e-9)


@pytest.mark.parametrize(
    ("name", "settings", "mass", "motors"),
    [
        ("Hexapod-v0", {}, 2.495, 18),
        ("Hexapod-v0", {"missing": [0, 3]}, 2.495 - 2 * 0.244, 12),
        ("Hexapod-v0", {"unpowered": [2]}, 2.495, 15),
        ("Biped-v0", {}, 3.2, 6),
    ],
)
def test_bodies_start_standing_with_their_masses(name, settings, mass, motors):
    model, data = plain_mujoco(robot(name, **settings))
    mujoco.mj_kinematics(model, data)
    assert (model.body_mass.sum(), model.nu) == (pytest.approx(mass), motors)
    feet = model.geom_type == mujoco.mjtGeom.mjGEOM_SPHERE
    np.testing.assert_allclose(data.geom_xpos[feet, 2], model.geom_size[feet, 0], atol=1e-6)


def test_the_tripod_walks_as_the_real_one():
    (speed,), (duties,) = uqdbench.make("Hexapod-v0").evaluate([TRIPOD])
    assert 1.1 <= 5 * speed <= 1.5
    assert duties[[1, 4]] == pytest.approx(0.5, abs=0.05)
    assert uqdbench.spec("Hexapod-v0").grid.centres[[0, 1, -1], -1].tolist() == [0, 0.25, 1]


@pytest.mark.parametrize("damage", ["missing", "unpowered", "shortened"])
def test_damage_slows_the_tripod(damage):
    (speed,), (duties,) = uqdbench.make("Hexapod-v0", **{damage: [1]}).evaluate([TRIPOD])
    assert speed < 0.1
    assert duties[1] < 0.1 < duties[4]  # The leg is gone, folded away or out of reach.


def test_distances_hold_at_a_tenth_of_the_time_step(rng):
    gaits = rng.random((24, 36))
    usual, fine = (robot("Hexapod-v0", substeps=n).evaluate(gaits)[0] for n in (1, 10))
    assert 0.95 <= np.corrcoef(usual, fine)[0, 1] < 1


def test_a_damaged_noisy_hexapod_is_mujocos(rng):
    hexapod = robot("Hexapod-NoisyOmni-v0", missing=[1], unpowered=[4], seconds=0.5)
    noise = {place: rng.normal(0, 0.01, (1, n)) for place, n in hexapod.noise_inputs.items()}
    model, data = plain_mujoco(hexapod)
    start = noise["initial_state"][0]
    data.qpos += np.delete(start[:25], [10, 11, 12])
    data.qvel += np.delete(start[25:], [9, 10, 11])
    commands = targets_of(np.array(TRIPOD))[:50] + noise["phenotype"]
    for command in commands + noise["dynamics"].reshape(50, 18):
        data.ctrl = np.delete(command, [3, 4, 5, 12, 13, 14])
        mujoco.mj_step(model, data)
    place = hexapod.evaluate(np.array([TRIPOD]), **noise)[1][0]
    np.testing.assert_allclose(place, data.qpos[:2], atol=1e-9)


@pytest.mark.parametrize(
    ("place", "heading", "fitness"),
    [((1, 0), 0, 0), ((1, 1), 90, 0), ((1, 1), 0, -90), ((-1, 0), 30, -30), ((0, -1), 170, -10)],
)
def test_the_heading_should_follow_the_arc(place, heading, fitness):
    hexapod, half = robot("Hexapod-NoisyOmni-v0"), math.radians(heading) / 2
    physics = engine.physics_of(hexapod.body, 1, 1, 1)
    physics.poses[1, :7] = *place, 0.15, math.cos(half), 0, 0, math.sin(half)
    assert math.degrees(hexapod.judge(physics, 1)[0]) == pytest.approx(fitness)
    physics.poses[1, 3:7] = 0, 1, 0, 0  # On its back.
    assert hexapod.judge(physics, 1)[0] == -math.pi


def test_the_biped_is_the_papers_network_on_mujoco(rng):
    genes, biped = rng.random(192), robot("Biped-v0")
    weights = 10 * genes[:168].reshape(12, 14) - 5
    tau, bias = 0.1 + 4.9 * genes[168:180], 16 * genes[180:] - 8
    low, high = np.transpose([(-0.8, 0.8), (-1.3, 1.6), (0, 1.4)] * 2)
    model, data = plain_mujoco(biped)
    y, outputs, path = np.zeros(12), np.zeros(12), []
    for step in range(-100, 1500):
        mujoco.mj_forward(model, data) if step == 0 else None
        feet = [step >= 0 and data.geom(f"foot {k}").xpos[2] <= 1 / 6 + 0.001 for k in (0, 1)]
        y += 0.01 / tau * (weights @ np.append(feet, outputs) - y)
        outputs = expit(y + bias)
        if step >= 0:
            data.ctrl = low + (high - low) * outputs[:6]
            mujoco.mj_step(model, data)
            mujoco.mj_step1(model, data)
            path.append(data.subtree_com[1, :2].copy())
            if data.qpos[2] < 0.525:
                break
    places = np.array([path[min(100 * second, len(path)) - 1] for second in range(1, 16)])
    (distance,), (descriptor,) = biped.evaluate(genes[None])
    assert len(biped.motion(genes).times) - 1 == len(path) < 1500
    assert distance == pytest.approx(np.hypot(*path[-1]))
    np.testing.assert_allclose(descriptor, (places * abs(places)).ravel(), atol=1e-6)


@pytest.mark.parametrize(("spread", "seconds"), [(0.2, 1.0), (1.0, 0.5)])
def test_the_ant_is_gymnasiums(rng, spread, seconds):
    genes = 0.5 + spread * (rng.random(296) - 0.5)
    first, second = (2 * genes[:224] - 1).reshape(28, 8), (2 * genes[224:] - 1).reshape(9, 8)
    unpaid = {"forward_reward_weight": 0, "contact_cost_weight": 0, "reset_noise_scale": 0}
    with gymnasium.make("Ant-v5", include_cfrc_ext_in_observation=False, **unpaid) as theirs:
        theirs.unwrapped.model.opt.integrator = mujoco.mjtIntegrator.mjINT_IMPLICITFAST
        observed, total = theirs.reset(seed=0)[0], 0
        for left in range(round(20 * seconds), 0, -1):
            hidden = np.tanh(np.append(observed, 1) @ first)
            observed, reward, ended, _, info = theirs.step(np.tanh(np.append(hidden, 1) @ second))
            total += -3 * left if ended else reward
            if ended:
                break
    (fitness,), (place,) = robot("Ant-NoisyOmni-v0", seconds=seconds).evaluate(genes[None])
    expected = total, info["x_position"], info["y_position"]
    assert (fitness, *place) == pytest.approx(expected, abs=1e-5)


def test_an_ant_gains_nothing_by_jumping_out_of_its_episode(rng):
    ant, policies = robot("Ant-NoisyOmni-v0"), rng.random((12, 296))
    healthy = np.array([len(ant.motion(each).times) - 2 for each in policies])
    fell = healthy < 99
    assert fell.any()
    assert (ant.evaluate(policies)[0] <= healthy - 3 * (100 - healthy))[fell].all()


def test_the_ants_feet_touch_when_mujoco_says_so(rng):
    ant = robot("Ant-NoisyOmni-v0", seconds=2)
    motion, (model, data) = ant.motion(0.5 + 0.15 * (rng.random(296) - 0.5)), plain_mujoco(ant)
    feet, contacts = [model.geom(f"foot {leg}").id for leg in range(4)], []
    for data.qpos in motion.poses:
        mujoco.mj_forward(model, data)
        contacts.append(np.isin(feet, data.contact.geom))
    assert np.mean(contacts) > 0.2
    assert (motion.touches >= contacts).all()
    assert np.mean(motion.touches == contacts) > 0.85  # Ours has a millimetre to spare.


@pytest.mark.parametrize("name", ROBOTS)
def test_the_same_bits_at_any_batch_size_and_thread_count(name, rng, monkeypatch):
    environment = robot(name, seconds=1)
    solutions = rng.random((9, environment.genes))
    noise = {place: rng.normal(0, 0.02, (9, n)) for place, n in environment.noise_inputs.items()}
    monkeypatch.setattr(numba.config, "NUMBA_NUM_THREADS", 3)
    together = np.column_stack(environment.evaluate(solutions, **noise))
    for row in reversed(range(9)):
        own = {place: draws[[row]] for place, draws in noise.items()}
        assert (
            np.column_stack(environment.evaluate(solutions[[row]], **own)) == together[row]
        ).all()


@pytest.mark.parametrize("name", [name for name in ROBOTS if "Noisy" in name])
@pytest.mark.parametrize("location", ["phenotype", "initial_state", "dynamics"])
@pytest.mark.parametrize(
    "noise", [("uniform", {"low": 0, "high": 0.02}), ("gaussian", {"sigma": 0.01})]
)
def test_each_location_takes_any_distribution(name, location, noise, rng):
    task = uqdbench.make(name, seed=0, seconds=0.3, uncertainty=[(location, *noise)])
    descriptors = task.evaluate(rng.random((1, task.spec.environment.genes)), 4)[1][0]
    assert 0 < descriptors.std(axis=0).min() <= descriptors.std(axis=0).max() < 0.5


@pytest.mark.parametrize("name", ROBOTS)
@pytest.mark.parametrize("size", [900, 1e12])
def test_an_unstable_episode_fails_in_silence(name, size, tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    wild = ("initial_state", "uniform", {"low": -size, "high": size})
    task = uqdbench.make(name, seed=0, seconds=1, uncertainty=[wild])
    calm = robot(name, seconds=1)
    solution = np.full((1, calm.genes), 0.6)
    before = calm.evaluate(solution)[1]
    fitness, descriptors = task.evaluate(solution, 20)
    assert (fitness == task.spec.fitness_bounds[0]).all()
    assert not descriptors.any()
    assert (calm.evaluate(solution)[1] == before).all()
    assert (list(tmp_path.iterdir()), *capfd.readouterr()) == ([], "", "")


@pytest.mark.parametrize(
    ("name", "settings", "cause"),
    [
        ("Hexapod-v0", {"missing": [6]}, "legs from 0 to 5"),
        ("Hexapod-v0", {"unpowered": 1}, "list of legs"),
        ("Hexapod-v0", {"seconds": 1e9}, "up to 300"),
        ("Biped-v0", {"seconds": 0}, "above 0"),
        ("Biped-v0", {"substeps": 10**6}, "1,000 at most"),
        ("Ant-NoisyOmni-v0", {"seconds": 0.12}, "multiple of 0.05"),
    ],
)
def test_bad_settings_name_their_cause(name, settings, cause):
    with pytest.raises(InputError, match=cause):
        uqdbench.make(name, **settings)


def test_without_mujoco_they_are_listed_and_say_what_to_install(python):
    script = """
import sys
sys.modules["mujoco"] = None
import uqdbench
from uqdbench.cli.describe import description, listing
print("Biped-v0" in listing(), "(5, 5, 5, 5, 5, 5)" in description("Hexapod-v0"))
uqdbench.make("Hexapod-v0").evaluate([[0.5] * 36])
"""
    done = python("-c", script)
    assert done.stdout == "True True\n"
    assert done.stderr.endswith('InputError: The robots need MuJoCo: pip install ".[mujoco]"\n')
