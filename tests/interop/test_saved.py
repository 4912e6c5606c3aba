import gzip
import io
import json

import numpy as np
import pandas as pd
import pytest
from ribs.archives import GridArchive

import uqdbench
from uqdbench import InputError, load_archive
from uqdbench.cli.score import parse_gene_bounds

TASK = "RedundantArm-SmallGaussDescriptor-v0[joints=12]"


@pytest.fixture(scope="module")
def frame():
    solutions = np.random.default_rng(0).uniform(0.35, 0.65, (60, 12))
    solutions[0] = 0  # A legal solution, and no empty slot.
    archive = GridArchive(solution_dim=12, dims=(100, 100), ranges=[(0, 1)] * 2)
    archive.add(solutions, *uqdbench.make(TASK, seed=0).evaluate(solutions))
    return pd.DataFrame(archive.data(return_type="pandas")).assign(threshold=5.0)


@pytest.fixture
def arrays(frame):
    return tuple(
        np.array(part)
        for part in (frame.filter(like="solution"), frame.objective, frame.filter(like="measures"))
    )


def assert_loads(path, expected, task=TASK, **options):
    for found, wanted in zip(load_archive(path, task, **options), expected, strict=True):
        assert found is None if wanted is None else found == pytest.approx(wanted, abs=1e-6)


@pytest.mark.parametrize(
    "save",
    [
        lambda f: f.to_csv(),
        lambda f: f.to_csv(index=False, sep="\t"),
        lambda f: f.to_csv(index=False, sep=" "),
        lambda f: f.to_csv(sep=";", decimal=","),
        lambda f: f.to_csv(decimal=","),
        lambda f: f.to_csv(quoting=1, lineterminator="\r\n"),
        lambda f: f.to_csv().replace(",", ", "),
        lambda f: "\ufeff" + f.to_csv(index=False).upper(),
        lambda f: "Run 3, seed 0\n\n" + f.to_csv().replace("\n", "\n,,,\n\n"),
        lambda f: f[sorted(f.columns)].to_csv(),
        lambda f: f.to_csv().replace("measures_", "behavior_"),
        lambda f: f.to_csv().replace("measures_", "measure_"),
        lambda f: f.assign(**{"": 1}).to_csv(index=False),
        lambda f: f[:9].to_csv() + f[9:].to_csv(),
    ],
)
def test_a_pyribs_csv_however_it_was_saved(tmp_path, frame, arrays, save):
    (tmp_path / "a.csv").write_bytes(save(frame).encode())
    assert_loads(tmp_path / "a.csv", arrays)


def repertoire(arrays):
    padding = (0.0, -np.inf, 0.0)
    padded = [
        np.insert(each, [0, 5, 5], pad, axis=0) for each, pad in zip(arrays, padding, strict=True)
    ]
    return {
        name: each.astype(np.float32)
        for name, each in zip(("genotypes", "fitnesses", "descriptors"), padded, strict=True)
    }


@pytest.mark.parametrize("given", ["", "run_genotypes.npy", "run_fitnesses.npy"])
def test_qdax_files(tmp_path, arrays, given):
    for name, values in repertoire(arrays).items():
        np.save(tmp_path / f"run_{name}.npy", values)
    assert_loads(tmp_path / given, arrays)
    (tmp_path / "run_descriptors.npy").unlink()
    with pytest.raises(InputError, match=r"run_descriptors.npy is missing"):
        load_archive(tmp_path / given, TASK)


def test_npz_files(tmp_path, arrays):
    fields = repertoire(arrays)
    np.savez(tmp_path / "qdax.npz", **fields | {"fitnesses": fields["fitnesses"][:, None]})
    uqdbench.Elites(*arrays).save(tmp_path / "ours.npz")
    assert_loads(tmp_path / "qdax.npz", arrays)
    assert_loads(tmp_path / "ours.npz", arrays)


ORDERS = [
    "fitness,centroid,descriptor,genes",
    "fitness,descriptor,genes",
    "descriptor,fitness,genes",
]


def write_map(path, order, solutions, fitness, descriptors):
    parts = {"genes": solutions, "fitness": fitness, "descriptor": descriptors}
    parts["centroid"] = descriptors.round(1)
    np.savetxt(path, np.column_stack([parts[name] for name in order.split(",")]), newline=" \n")
    return path


@pytest.mark.parametrize("order", ORDERS)
@pytest.mark.parametrize(
    "name",
    [
        "RedundantArm-v0",
        "RedundantArm-LargeGaussDescriptor-v0",
        "RedundantArm-TwoVariance-v0",
        "DeceptiveMaze-Hard-NoisyStart-v0",
    ],
)
def test_the_task_tells_the_order_of_a_map_without_a_header(tmp_path, rng, name, order):
    task = uqdbench.make(name, seed=0)
    solutions = rng.random((100, task.spec.environment.genes))
    arrays = solutions, *task.evaluate(solutions)
    assert_loads(write_map(tmp_path / "a.dat", order, *arrays), arrays, task)


@pytest.mark.parametrize("order", ORDERS[1:])
def test_an_order_that_the_task_cannot_tell_is_asked_for(tmp_path, order):
    noise = [(at, "gaussian", {"sigma": 9}) for at in ("fitness", "descriptor")]
    task, solutions = uqdbench.make(TASK, seed=0, uncertainty=noise), np.full((3, 12), 0.5)
    arrays = solutions, *task.evaluate(solutions)
    path = write_map(tmp_path / "a.dat", order, *arrays)
    with pytest.raises(InputError, match=f"cannot tell.*--columns {order}"):
        load_archive(path, task)
    assert_loads(path, arrays, task, columns=order)
    assert_loads(path, (solutions, None, None), task, solutions_only=True)


def test_a_wrong_order_is_refused(tmp_path, frame, arrays):
    path = write_map(tmp_path / "a.dat", ORDERS[1], *arrays)
    frame.to_csv(tmp_path / "a.csv")
    np.save(tmp_path / "a.npy", arrays[0])
    for name, order, cause in [
        ("a.dat", ORDERS[2], "cannot be of"),
        ("a.dat", ORDERS[0], "15 columns and no header. This task needs 17"),
        ("a.dat", "fitness,genes", "columns must be one of"),
        ("a.csv", ORDERS[1], "has a header"),
        ("a.npy", ORDERS[1], "table of text"),
    ]:
        with pytest.raises(InputError, match=cause):
            load_archive(tmp_path / name, TASK, columns=order)
    write_map(path, ORDERS[2], *arrays[:2], 12 * arrays[2])
    with pytest.raises(InputError, match="No order of its columns fits"):
        load_archive(path, TASK)


def test_a_packed_csv(tmp_path, frame, arrays, monkeypatch):
    path, text = tmp_path / "a.csv.gz", frame.to_csv().encode()
    frame.to_csv(path)
    monkeypatch.setattr("uqdbench.interop.text_tables.MAX_BYTES", len(text))
    assert_loads(path, arrays)
    for content, cause in [
        (gzip.compress(text + b"\n"), "GiB, unpacked"),
        (gzip.compress(text)[:-500], "cannot be unpacked"),
        (text, "cannot be unpacked"),
    ]:
        path.write_bytes(content)
        with pytest.raises(InputError, match=cause):
            load_archive(path, TASK)


def test_solutions_alone(tmp_path, arrays):
    solutions = arrays[0]
    np.save(tmp_path / "a.npy", solutions)
    np.savetxt(tmp_path / "b.csv", solutions, delimiter=",")
    pd.DataFrame(solutions).to_csv(tmp_path / "c.csv")
    pd.DataFrame(solutions).to_csv(tmp_path / "d.csv", index=False)
    pd.DataFrame(solutions).add_prefix("x").to_csv(tmp_path / "e.csv", index=False)
    np.savetxt(tmp_path / "f.csv", solutions, delimiter=",", fmt="%.7g")
    for path in tmp_path.iterdir():
        assert_loads(path, (solutions, None, None))


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda f: f.drop(columns="solution_3").to_csv(), "solution_3 is missing"),
        (lambda f: f.drop(columns="solution_11").to_csv(), "11 genes, but the task's have 12"),
        (lambda f: f.drop(columns="objective").to_csv(), "lacks the column objective"),
        (lambda f: f.assign(objective=np.nan).to_csv(), "Line 2, column objective"),
        (lambda f: f[:3].to_csv()[:-150], "Line 4, column"),
        (lambda f: f.to_csv().replace("\n1,", "\n1,1,"), "Line 3 has"),
        (lambda f: f.assign(solution_2=-1.5).to_csv(), "cannot be of.*--gene-bounds"),
        (lambda f: (-f.filter(like="solution")).to_csv(), "row 0.*radians.*unbounded emitter"),
        (lambda f: f.assign(objective=100 + f.objective).to_csv(), "no luck explains its fitness"),
        (lambda f: "", "no table"),
        (lambda f: f.to_csv().encode("utf-16").decode("latin-1"), "UTF-16"),
    ],
)
def test_a_faulty_csv_names_its_cause(tmp_path, frame, spoil, cause):
    (tmp_path / "a.csv").write_text(spoil(frame), encoding="latin-1")
    with pytest.raises(InputError, match=cause):
        load_archive(tmp_path / "a.csv", TASK)


@pytest.mark.parametrize("fault", ["#DIV/0!", "n/a", ""])
@pytest.mark.parametrize("joints", [2, 3, 8])
def test_a_faulty_first_row_is_not_taken_for_a_title(tmp_path, fault, joints):
    (tmp_path / "a.csv").write_text(fault + ",0.5" * (joints - 1) + "\n0.5" + ",0.5" * (joints - 1))
    with pytest.raises(InputError, match="Line 1, column 1"):
        load_archive(tmp_path / "a.csv", f"RedundantArm-v0[joints={joints}]")


def test_text_far_down_a_long_file(tmp_path):
    """pandas reads it in pieces, and so finds a column to be of two types."""
    path, rows = tmp_path / "a.csv", "0.25,0.5,0.75\n" * 200_000
    path.write_text(rows + "# A remark\n0.25,0.5,0.75\n")
    solutions = load_archive(path, "RedundantArm-v0[joints=3]").solutions
    assert np.array_equal(solutions, np.tile([0.25, 0.5, 0.75], (200_001, 1)))
    path.write_text(rows + "0.25,TRUE,0.75\n")
    with pytest.raises(InputError, match="Line 200001, column 2"):
        load_archive(path, "RedundantArm-v0[joints=3]")


def test_clip(tmp_path):
    np.save(tmp_path / "a.npy", np.full((1, 12), 1.5))
    assert_loads(tmp_path / "a.npy", (np.ones((1, 12)), None, None), clip=True)


@pytest.mark.parametrize("name", ["SmallGaussDescriptor", "GaussFitness", "TwoVariance"])
def test_an_archive_in_qdaxs_units_is_named(tmp_path, name):
    theirs = uqdbench.make("RedundantArm-v0", fitness="gene_std")
    elites = uqdbench.run("map-elites", theirs, seed=0, budget=50_000).elites
    elites.save(tmp_path / "a.npz")
    with pytest.raises(InputError, match="--task-set fitness=gene_std"):
        load_archive(tmp_path / "a.npz", f"RedundantArm-{name}-v0")
    assert_loads(tmp_path / "a.npz", elites, f"RedundantArm-{name}-v0[fitness='gene_std']")


class Trap:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return self.path.touch, ()


@pytest.mark.parametrize("name", ["a.npy", "a.npz", "a.pkl"])
def test_nothing_is_unpickled(tmp_path, name):
    buffer, trap = io.BytesIO(), np.array([Trap(tmp_path / "sprung")])
    np.savez(buffer, solutions=trap) if name == "a.npz" else np.save(buffer, trap)
    (tmp_path / name).write_bytes(buffer.getvalue())
    with pytest.raises(InputError, match="pickle"):
        load_archive(tmp_path / name, TASK)
    assert not (tmp_path / "sprung").exists()


def test_the_command(cli, tmp_path, frame, arrays):
    frame.to_csv(tmp_path / "a.csv")
    command = "score", "a.csv", "--task", TASK.partition("[")[0], "--task-set", "joints=12"
    found = json.loads(cli(*command, "--json", "--plot", "a.png").stdout)
    assert found == {"task": TASK, **vars(uqdbench.score(TASK, *arrays))}
    assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")
    text = cli(*command).stdout
    assert "corrected_coverage" in text
    assert "reproducibility" not in text


def test_the_commands_options(cli, tmp_path, arrays):
    solutions, fitness, descriptors = arrays
    write_map(tmp_path / "a.dat", ORDERS[2], 8 * solutions - 4, fitness + 50, descriptors)
    command = "score", "a.dat", "--task", TASK, "--json", "--columns", ORDERS[2], "--no-check"
    found = json.loads(cli(*command, "--gene-bounds", "-4,4").stdout)
    assert found["corrected_qd_score"] == pytest.approx(
        uqdbench.score(TASK, *arrays).corrected_qd_score
    )


def test_gene_bounds_on_the_command_line():
    assert parse_gene_bounds(["(-1, 2.5)"]) == [-1, 2.5]
    assert parse_gene_bounds(["0,1", "-3,3"]) == [[0, 1], [-3, 3]]
    for text in ("-pi,pi", "3", "1,2,3"):
        with pytest.raises(InputError, match="LOW,HIGH"):
            parse_gene_bounds([text])
