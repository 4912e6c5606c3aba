import numpy as np
import pytest

from uqdbench import InputError, Uncertainty, make

X = [[0.55, 0.45, 0.6, 0.5, 0.52, 0.48, 0.7, 0.4]]
TIP = (0.81919226, 0.79118956)


@pytest.mark.parametrize(
    ("name", "fitness", "tip", "variance"),
    [
        ("GaussFitness", -0.30003597, TIP, 0),
        ("BimodalFitness", -0.45003597, TIP, 0),
        ("SmallGaussDescriptor", -0.30003597, TIP, 0.0002),
        ("LargeGaussDescriptor", -0.30003597, TIP, 0.045),
        ("BimodalDescriptor", -0.30003597, (0.96919226, 0.94118956), 0.2552),
        ("TwoVariance", 0, TIP, 0.0002),
        ("ContinuousVariance", 0, TIP, 0.00001800),
        ("GaussPhenotype", 0, (0.81919226, 0.76989406), 0.00460981),
    ],
)
def test_expected_values(name, fitness, tip, variance):
    task = make(f"RedundantArm-{name}-v0")
    assert task.exact
    assert np.hstack([each.ravel() for each in task.expected(X)]) == pytest.approx(
        [fitness, *tip, variance], abs=1e-8
    )


@pytest.mark.parametrize("joints", [1, 3, 8, 100])
def test_agrees_with_plain_numpy(joints, rng):
    solutions = rng.random((300, joints))
    angles = 2 * np.pi * (solutions - 0.5)
    tips = np.exp(1j * angles.cumsum(axis=1)).mean(axis=1) / 2
    fitness, descriptors = make("RedundantArm-v0", joints=joints).evaluate(solutions)
    assert fitness == pytest.approx(-angles.var(axis=1), abs=1e-12)
    assert descriptors == pytest.approx(0.5 + np.c_[tips.real, tips.imag], abs=1e-12)


def test_gene_std_is_the_fitness_of_qdax(rng):
    arm = pytest.importorskip("qdax.tasks.arm").arm
    task, solution = make("RedundantArm-v0", fitness="gene_std"), rng.random(8)
    fitness, descriptors = task.evaluate([solution])
    assert np.r_[fitness, descriptors[0]] == pytest.approx(np.hstack(arm(solution)), abs=1e-6)
    assert task.spec.fitness_bounds == (-0.5, 0)


def test_two_variance_counts_signs_where_the_product_underflows():
    task = make("RedundantArm-TwoVariance-v0", joints=400)
    solutions = np.full((3, 400), 0.501)
    solutions[1:, 0] = 0.499
    solutions[2, 1] = 0.5
    assert task.expected(solutions).variance == pytest.approx([0.0002, 0.02, 0.0002])


def test_folded_last_links_cancel_the_joint_noise():
    assert make("RedundantArm-GaussPhenotype-v0").expected([[0.3] * 7 + [1]]).variance < 1e-30


def test_phenotype_noise_is_not_clipped():
    task = make("RedundantArm-GaussPhenotype-v0", seed=0)
    solution = [[0.5] * 6 + [1, 0.5]]
    assert task.evaluate(solution, 50_000)[1][0, :, 1].mean() == pytest.approx(0.5, abs=0.002)


@pytest.mark.parametrize("task_id", ["RedundantArm-v0", "PlanarArm-v0", "DamageArm-v0"])
@pytest.mark.parametrize(
    "noise",
    [
        ("gaussian", {"sigma": 0.4, "mean": 0.2}),
        ("uniform", {"low": -0.2, "high": 0.9, "axes": (0, 3)}),
        ("skew_normal", {"sigma": 0.6, "skew": 8}),
        ("bimodal", {"alpha": 0.7, "sigma1": 0.1, "sigma2": 0.3, "shift": 1, "axes": (2,)}),
        ("continuous_variance", {"eta": 0.2}),
    ],
)
def test_closed_form_under_joint_noise_matches_samples(task_id, noise, rng):
    task = make(task_id, uncertainty=[Uncertainty("phenotype", *noise)])
    solutions = rng.uniform(0.3, 0.7, (2, task.spec.environment.genes))
    exact, sampled = task.expected(solutions), task.expected(solutions, reevaluations=100_000)
    assert task.exact
    assert exact.fitness == pytest.approx(sampled.fitness, rel=0.01)
    assert exact.descriptors == pytest.approx(sampled.descriptors, abs=0.005)
    assert exact.variance == pytest.approx(sampled.variance, rel=0.03)


def test_one_mode_for_all_joints_has_no_closed_form():
    modes = {"alpha": 0.5, "sigma1": 0, "sigma2": 0, "shift": 1}
    assert not make("RedundantArm-v0", uncertainty=[("phenotype", "bimodal", modes)]).exact


def test_planar_arm():
    task = make("PlanarArm-v0")
    fitness, tips = task.evaluate(
        0.5 + np.array([[0.3, -0.3] * 6, [np.radians(15)] * 12]) / (2 * np.pi)
    )
    assert fitness == pytest.approx([-0.09, 0])
    assert tips == pytest.approx(np.array([[0.9777, 0.1478], [-0.0833, 0.6330]]), abs=5e-5)
    assert divmod(task.spec.grid.index(tips)[0], 50) == (49, 28)


def test_damage_arm(rng):
    solutions = rng.random((20, 8))
    angles = np.pi * (solutions - 0.5)
    assert make("DamageArm-v0").evaluate(solutions)[0] == pytest.approx(-angles.var(axis=1))
    angles[:, 2], angles[:, 4] = np.pi / 4, angles[:, 4] + np.pi / 4
    tips = 0.62 * np.c_[np.sin(angles.cumsum(1)).mean(1), np.cos(angles.cumsum(1)).mean(1)]
    assert make("DamageArm-v0", stuck=[2], offset=[4]).evaluate(solutions)[1] == pytest.approx(tips)
    assert make("DamageArm-v0").spec.fitness_bounds == (-(np.pi**2) / 4, 0)
    with pytest.raises(InputError, match="0 to 7"):
        make("DamageArm-v0", stuck=[8])
