"""The examples run as written, the tables match the results, and the links lead somewhere."""

import inspect
import re
import runpy
import shlex
import tomllib
from pathlib import Path

import pytest

import uqdbench

ROOT = Path(__file__).parents[1]
PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, languages="python|sh"):
    return re.findall(rf"^```({languages})\n(.*?)^```", page.read_text("utf-8"), re.S | re.M)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page)], ids=lambda page: page.name
)
def test_examples_run(page, python, cli, tmp_path):
    """A block that starts `# name.py` is a file. The rest is one script, run before commands."""
    script, commands = "", []
    for language, code in blocks(page):
        assert code.count("\n") < 25
        if language == "sh":
            commands += map(shlex.split, code.splitlines())
        elif name := re.match(r"# (\w+\.py)\n", code):
            (tmp_path / name[1]).write_text(code, "utf-8")
        else:
            script += code
    if "from qdax" in page.read_text("utf-8"):
        pytest.importorskip("qdax")
    (tmp_path / "example.py").write_text(script, "utf-8")
    done = python("example.py")
    assert done.returncode == 0, done.stderr
    for _, shown in blocks(page, "text"):
        assert shown in done.stdout
    for program, *arguments in commands:
        done = cli(*arguments)
        assert (program, done.returncode) == ("uqdbench", 0), done.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_tables_are_current_and_links_resolve(page):
    text = page.read_text("utf-8")
    assert runpy.run_path(str(ROOT / "docs" / "tables.py"))["refreshed"](text) == text
    for target in re.findall(r"\]\((?!http)([^)#]+)", text):
        assert (page.parent / target).exists(), target


def test_ci_runs_the_readmes_test_command():
    command = re.search(
        r"^(pip install .* && pytest)", (ROOT / "README.md").read_text("utf-8"), re.M
    )
    assert command[1] in (ROOT / ".ci" / "run").read_text()


def test_ci_runs_on_the_oldest_and_the_newest_python():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    versions = re.findall(r"Python :: (3\.\d+)", " ".join(project["classifiers"]))
    workflow = (ROOT / ".github" / "workflows" / "ci.yml").read_text()
    assert project["requires-python"] == f">={versions[0]}"
    assert f'python: ["{versions[0]}", "{versions[-1]}"]' in workflow


def test_the_citation_is_of_this_version():
    assert f"\nversion: {uqdbench.__version__}\n" in (ROOT / "CITATION.cff").read_text("utf-8")


def test_every_public_function_and_class_has_a_docstring():
    for name in uqdbench.__all__:
        value = getattr(uqdbench, name)
        if inspect.isfunction(value) or inspect.isclass(value):
            # A dataclass without one is given its signature.
            assert not (value.__doc__ or f"{name}(").startswith(f"{name}("), name
