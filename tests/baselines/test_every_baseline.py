import ast
from pathlib import Path

import pytest

import uqdbench

FOLDER = Path(__file__).parents[2] / "baselines"
FILES = sorted(FOLDER.rglob("*.py"))
NAMES = sorted(
    {file.relative_to(FOLDER).parts[0].split(".")[0].replace("_", "-") for file in FILES}
)


def small_task(name):
    usual = getattr(uqdbench.algorithms[name], "check_task", "RedundantArm-v0")
    return uqdbench.make(usual, budget=70_000 if "Arm" in usual else 3000, grid=(20, 20))


@pytest.mark.parametrize("name", NAMES)
def test_holds_to_the_interface(name):
    task = small_task(name)
    noisy = uqdbench.make(
        task.spec.id, budget=200_000, uncertainty=[("descriptor", "gaussian", {"sigma": 0.02})]
    )
    assert [str(each) for each in uqdbench.check(name, noisy) if not each] == []


# ARIA claims each cell that it aimed at, within reach or not.
@pytest.mark.parametrize("name", [name for name in NAMES if name != "aria"])
def test_without_noise_nothing_is_illusory(name):
    scores = uqdbench.run(name, small_task(name), seed=0, checkpoints=1).scores
    assert scores.corrected_qd_score == scores.illusory_qd_score > 0
    assert scores.corrected_coverage == scores.illusory_coverage
    assert scores.placement_accuracy == 1


@pytest.mark.parametrize("file", FILES, ids=lambda file: file.relative_to(FOLDER).as_posix())
def test_uses_only_public_names(file):
    for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom) and node.module == "uqdbench":
            assert {alias.name for alias in node.names} <= set(uqdbench.__all__)
        elif isinstance(node, ast.ImportFrom) and node.module.startswith("uqdbench."):
            assert node.module.startswith("uqdbench.baselines.")
        elif isinstance(node, ast.Attribute) and getattr(node.value, "id", "") == "uqdbench":
            assert node.attr in uqdbench.__all__


@pytest.mark.parametrize(
    ("name", "settings", "cause"),
    [
        ("map-elites", {"batch_size": 0}, "batch_size must be a whole number"),
        ("map-elites", {"iso_sigma": -1}, "iso_sigma must not be negative"),
        ("map-elites", {"sample": 3}, "Did you mean 'samples'"),
        ("map-elites", {"batch_size": 10**12}, "memory"),
        ("map-elites-sampling-reproducibility", {"samples": 1}, "at least 2"),
        ("extract-map-elites", {"extracted_share": 1}, "between 0 and 1"),
        ("genetic-algorithm", {"wrap": "false"}, "True or False"),
        ("neat-novelty", {}, "genes are none"),
    ],
)
def test_bad_settings_name_their_cause(name, settings, cause):
    with pytest.raises(uqdbench.InputError, match=cause):
        uqdbench.run(name, "RedundantArm-v0", **settings)
