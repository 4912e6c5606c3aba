import pytest

import uqdbench
from uqdbench.cli.describe import bibtex, description
from uqdbench.core.folders import PACKAGE
from uqdbench.execution.digests import content
from uqdbench.search.discovery import baseline_names
from uqdbench.tasks.families import STOCK_IDS
from uqdbench.views.references import entries, references

MINE = "@misc{mine2027,\n  title = {50\\% of {A}lé & more},\n}"

TASKS = '''
import uqdbench

def flat(solutions):
    """BibTeX: cully2015robots"""
    return solutions[:, 0], solutions

def pose(episode):
    """The last pose.

    BibTeX: todorov2012mujoco,
        mine2027
    """
    return episode.observations[-1, :2]

shared = dict(grid=uqdbench.Grid((2, 2)), fitness_bounds=(0, 1))
uqdbench.register("Flat-v0", flat, genes=2, **shared)
uqdbench.register("Swing-v0", uqdbench.Episodes("Pendulum-v1", descriptor=pose), **shared)
'''


def citing(user_file, keys):
    return str(user_file(f"Uniform.__doc__ = 'Mine.\\n\\nBibTeX: {keys}'"))


def test_every_stock_task_and_baseline_names_papers_that_exist():
    environments = {task: uqdbench.spec(task).environment for task in STOCK_IDS}
    classes = {name: uqdbench.algorithms[name] for name in baseline_names()}
    assert [name for name, each in (environments | classes).items() if not references(each)] == []


@pytest.mark.parametrize(
    ("name", "keys"),
    [
        ("deep-grid", ["flageat2020fast"]),
        ("archive-sampling-delta", ["flageat2024exploring"]),  # Not its parents' papers.
        ("DamageArm-v0[stuck=[2]]", ["cully2015robots"]),
        ("DeceptiveMaze-Mini-v0", ["qualitydiversityarticle"]),
    ],
)
def test_describe_ends_with_the_entries(name, keys):
    known = entries(PACKAGE / "references.bib")
    assert bibtex([name]) == "\n\n".join(known[key] for key in keys)
    assert description(name).endswith("\n\n" + bibtex([name]))
    assert "BibTeX:" not in description(name)


def test_the_command_prints_a_file_with_each_paper_once(cli, tmp_path):
    done = cli("describe", "uqd-2023", "map-elites", "aria", "--bibtex")
    (tmp_path / "paper.bib").write_text(done.stdout, "utf-8")
    assert done.stdout.startswith("@inproceedings{flageat2023benchmark,")
    assert {"mouret2015illuminating", "grillotti2023luck"} < set(entries(tmp_path / "paper.bib"))


def test_a_users_file_has_its_own_papers_beside_it(user_file, tmp_path):
    (tmp_path / "references.bib").write_text(MINE, "utf-8")
    text = bibtex([citing(user_file, "mine2027, cully2015robots")])
    assert text.startswith(MINE + "\n\n@article{cully2015robots,")

    tasks = tmp_path / "tasks.py"
    tasks.write_text(TASKS)
    assert list(references(uqdbench.spec(f"{tasks}:Flat-v0").environment)) == ["cully2015robots"]
    swing = uqdbench.spec("Swing-v0").environment
    assert list(references(swing)) == ["todorov2012mujoco", "mine2027"]


@pytest.mark.parametrize(
    ("keys", "beside", "cause"),
    [
        ("cully2015robot", b"", "Did you mean 'cully2015robots'"),
        ("mine", b"\n@misc{mine, title = {Open", "line 2 of .*references.bib"),
        ("mine", b"@misc{mine, title = {A}}\n@misc{mine, title = {B}}", "repeats a key"),
        ("mine", b"@misc{mine, title = {\xe9}}", "UTF-8"),
    ],
)
def test_mistakes_are_named(user_file, tmp_path, keys, beside, cause):
    (tmp_path / "references.bib").write_bytes(beside)
    with pytest.raises(uqdbench.InputError, match=cause):
        description(citing(user_file, keys))


def test_an_algorithm_needs_no_papers(user_file):
    assert description(str(user_file())).endswith("50")
    with pytest.raises(uqdbench.InputError, match="No docstring"):
        bibtex([str(user_file())])


def test_citing_leaves_published_rows_current(tmp_path):
    baseline = PACKAGE.parent / "baselines" / "deep_grid.py"
    edited = tmp_path / "edited.py"
    edited.write_bytes(baseline.read_bytes().replace(b"BibTeX: ", b"BibTeX: uqdbench, "))
    assert content(edited, bare=False) != content(baseline, bare=False)
    assert content(edited, bare=True) == content(baseline, bare=True)
