"""Archives saved by any library. Nothing is ever unpickled."""

import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from uqdbench.core.checks import require_memory
from uqdbench.core.errors import InputError
from uqdbench.interop.admission import Admitted, Offer, admit
from uqdbench.interop.fields import LAYOUTS, from_fields
from uqdbench.interop.qdax import QDAX_FIELDS, qdax_elites
from uqdbench.interop.text_tables import read_table
from uqdbench.tasks.registry import as_task
from uqdbench.tasks.task import Task

_QDAX_FILES = tuple(f"{name}.npy" for name in (*QDAX_FIELDS, "centroids"))


def load_archive(
    path: str | Path,
    task: str | Task,
    *,
    gene_bounds: ArrayLike | None = None,
    clip: bool = False,
    check: bool = True,
    solutions_only: bool = False,
    columns: str | None = None,
) -> Admitted:
    """Read an archive from a file, or from a folder saved by QDax, and check it against the task.

        scores = uqdbench.score(task, *uqdbench.load_archive("archive.csv", task))

    It returns the solutions, fitness and descriptors, with the genes in [0, 1]. `gene_bounds`,
    `clip` and `check` are as in `score`. `solutions_only` leaves the stored fitness and descriptors
    aside. `columns` is the order in a table without a header, such as "descriptor,fitness,genes".
    """
    path, task = Path(path), as_task(task)
    try:
        source = _source(path)
        if source.suffix.lower() not in (".npy", ".npz"):
            offer = read_table(
                source, task.spec.environment.genes, task.spec.grid.dimensions, columns
            )
        elif columns is None:
            offer = Offer.of(*_read_arrays(source))
        else:
            raise InputError("columns is for a table of text without a header.")
        if solutions_only:
            offer = Offer.of(offer.genes)
        return admit(task, offer, gene_bounds=gene_bounds, clip=clip, check=check)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _source(path: Path) -> Path:
    if not path.exists():
        raise InputError("There is no such file.")
    if path.is_dir():
        found = sorted(path.glob("*genotypes.npy"))
        if len(found) != 1:
            names = ", ".join(each.name for each in found) or "none"
            raise InputError(f"A folder must hold one *genotypes.npy, but has: {names}.")
        path = found[0]
    if path.name.lower().removesuffix(".gz").endswith((".pkl", ".pickle", ".joblib")):
        raise InputError("Pickles can run code, and are never opened. Save it as CSV or .npz.")
    return path


def _read_arrays(path: Path) -> tuple[Any, ...]:
    if path.suffix.lower() == ".npz":
        return from_fields(_load(path))
    for ending in _QDAX_FILES:
        files = [path.with_name(path.name.removesuffix(ending) + end) for end in _QDAX_FILES[:3]]
        if path.name.endswith(ending) and all(file.exists() for file in files):
            return qdax_elites(*(_load(file)[""] for file in files))
        if path.name.endswith(ending) and any(file.exists() for file in files[1:]):
            missing = next(file.name for file in files if not file.exists())
            raise InputError(f"It is part of a QDax repertoire, but {missing} is missing.")
    return (_load(path)[""],)


def _load(path: Path) -> Mapping[str, Any]:
    """The arrays of an .npz that an archive can use, or that of an .npy under the name ""."""
    wanted = {name for layout in LAYOUTS for name in layout}
    try:
        if not zipfile.is_zipfile(path):
            require_memory(path.name, path.stat().st_size // 8)
            return {"": np.array(np.load(path, allow_pickle=False, mmap_mode="r"))}
        with np.load(path, allow_pickle=False) as saved:
            require_memory(path.name, sum(each.file_size for each in saved.zip.filelist) // 8)
            if path.suffix.lower() == ".npy":
                raise ValueError("it is an .npz under another name")
            return {n.lower(): saved[n] if n.lower() in wanted else None for n in saved.files}
    except InputError:
        raise
    except (ValueError, EOFError, MemoryError, zipfile.BadZipFile) as error:
        cause = (
            "it holds pickled data" if "pickle" in str(error) or "object" in str(error) else error
        )
        raise InputError(f"It cannot be read as plain NumPy arrays: {cause}.") from None
