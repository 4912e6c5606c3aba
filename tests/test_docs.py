"""The examples run as written, the tables match the results, and the links lead somewhere."""

import re
import runpy
import shlex
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page):
    return re.findall(r"^```(python|sh)\n(.*?)^```", page.read_text("utf-8"), re.S | re.M)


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
    (tmp_path / "example.py").write_text(script, "utf-8")
    done = python("example.py")
    assert done.returncode == 0, done.stderr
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
