import ast
import zipfile
from pathlib import Path

import uqdbench
from uqdbench.tasks.families import FAMILIES

ROOT = Path(__file__).parents[1]
LAYERS = [
    {"core"},
    {"tasks", "search"},
    {"evaluation"},
    {"interop"},
    {"recovery"},
    {"suites"},
    {"execution"},
    {"results"},
    {"views"},
    {"cli"},
]


def test_importing_loads_nothing_heavy(python):
    heavy = {"pandas", "seaborn", "matplotlib", "scipy", "jax", "numba"}
    assert (
        python("-c", f"import sys, uqdbench; print({heavy} & set(sys.modules))").stdout == "set()\n"
    )


def test_every_public_name_exists_and_is_documented():
    reference = (ROOT / "docs" / "api.md").read_text(encoding="utf-8")
    for name in uqdbench.__all__:
        getattr(uqdbench, name)
        assert f"`{name}" in reference, name


def imports_of(file):
    nodes = ast.walk(ast.parse(file.read_text(encoding="utf-8")))
    names = [node.module for node in nodes if isinstance(node, ast.ImportFrom)]
    return [name.split(".")[1:] for name in names if name.startswith("uqdbench.")]


def test_imports_point_one_way():
    level = {package: height for height, layer in enumerate(LAYERS) for package in layer}
    for package, height in level.items():
        for file in (ROOT / "uqdbench" / package).glob("*.py"):
            for other, *_ in imports_of(file):
                assert other == package or level[other] < height, (file, other)


def test_only_its_own_folder_and_the_suites_import_a_family():
    for file in (ROOT / "uqdbench").glob("*/**/*.py"):
        for package, family, *_ in (each for each in imports_of(file) if len(each) > 1):
            if package == "tasks" and family in FAMILIES:
                assert file.parent.name in (family, "suites"), (file, family)


def test_the_wheel_runs_outside_the_checkout(python, tmp_path):
    built = python("-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path, cwd=ROOT)
    assert built.returncode == 0, built.stderr
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
    assert {path.name.partition("-")[0] for path in (tmp_path / "site").iterdir()} == {"uqdbench"}
    command = (
        "-m",
        "uqdbench",
        "run",
        "planar-arm",
        "--algorithm=map-elites",
        "--seeds=1",
        "--out=out",
    )
    site = {"PYTHONPATH": str(tmp_path / "site")}
    assert "genetic-algorithm" in python(*command, **site).stdout
    assert python("-m", "uqdbench", "report", "out", **site).returncode == 0
