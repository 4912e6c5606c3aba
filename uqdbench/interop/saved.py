"""Archives saved by any library. Nothing is ever unpickled."""

import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from uqdbench.core.checks import Floats, as_floats, require_memory
from uqdbench.core.errors import InputError
from uqdbench.interop.qdax import QDAX_FIELDS, qdax_elites
from uqdbench.interop.text_tables import read_table
from uqdbench.interop.units import require_plausible_fitness
from uqdbench.search.algorithm import Elites
from uqdbench.tasks.registry import as_task
from uqdbench.tasks.task import Task

_LAYOUTS = (Elites._fields, ("solution", "objective", "measures"), QDAX_FIELDS)
_QDAX_FILES = tuple(f"{name}.npy" for name in (*QDAX_FIELDS, "centroids"))


class SavedArchive(NamedTuple):
    """Fitness and descriptors are None for solutions that were saved alone."""

    solutions: Floats
    fitness: Floats | None = None
    descriptors: Floats | None = None


def load_archive(
    path: str | Path, task: str | Task, *, clip: bool = False, solutions_only: bool = False
) -> SavedArchive:
    """The arguments for `score(task, *...)`, from a file or from a folder saved by QDax.

    Genes outside [0, 1] are refused unless `clip` is set, since a file does not say its scale.
    """
    path, task = Path(path), as_task(task)
    genes, dimensions = task.spec.environment.genes, task.spec.grid.dimensions
    try:
        solutions, *beliefs = _read(path, genes, dimensions)
        solutions = _genes(solutions, task, clip)
        if solutions_only or not beliefs:
            return SavedArchive(solutions)
        count = len(solutions)
        fitness = as_floats("fitness", beliefs[0], (count,))
        elites = Elites(
            solutions, fitness, as_floats("descriptors", beliefs[1], (count, dimensions))
        )
        require_plausible_fitness(task, elites)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    return SavedArchive(*elites)


def _genes(values: Any, task: Task, clip: bool) -> Floats:
    genes = task.spec.environment.genes
    if np.ndim(values) == 2 and np.shape(values)[1] != genes:
        raise InputError(
            f"its solutions have {values.shape[1]} genes, but the task's have {genes}."
        )
    solutions = as_floats("solutions", values, (None, genes))
    outside = np.argwhere((solutions < 0) | (solutions > 1))
    if len(outside) and not clip:
        raise InputError(
            f"genes must lie in [0, 1], but row {outside[0, 0]} (counting from 0) holds "
            f"{solutions[tuple(outside[0])]:.6g}. If they are angles in radians, rescale them. If "
            "they come from an unbounded emitter, pass --clip."
        )
    return task.clipped(solutions)


def _read(path: Path, genes: int, dimensions: int) -> tuple[Any, ...]:
    if not path.exists():
        raise InputError("there is no such file.")
    if path.is_dir():
        found = sorted(path.glob("*genotypes.npy"))
        if len(found) != 1:
            names = ", ".join(each.name for each in found) or "none"
            raise InputError(f"a folder must hold one *genotypes.npy, but has: {names}.")
        path = found[0]
    suffix = path.suffix.lower()
    if suffix in (".pkl", ".pickle", ".joblib"):
        raise InputError("pickles can run code, and are never opened. Save it as CSV or .npz.")
    if suffix == ".npz":
        return _from_fields(_load(path))
    if suffix != ".npy":
        return read_table(path, genes, dimensions)
    for ending in _QDAX_FILES:
        files = [path.with_name(path.name.removesuffix(ending) + end) for end in _QDAX_FILES[:3]]
        if path.name.endswith(ending) and all(file.exists() for file in files):
            return qdax_elites(*(_load(file)[""] for file in files))
        if path.name.endswith(ending) and any(file.exists() for file in files[1:]):
            missing = next(file.name for file in files if not file.exists())
            raise InputError(f"it is part of a QDax repertoire, but {missing} is missing.")
    return (_load(path)[""],)


def _load(path: Path) -> Mapping[str, Any]:
    """The arrays of an .npz that an archive can use, or that of an .npy under the name ""."""
    wanted = {name for layout in _LAYOUTS for name in layout}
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
        raise InputError(f"it cannot be read as plain NumPy arrays: {cause}.") from None


def _from_fields(fields: Mapping[str, Any]) -> tuple[Any, ...]:
    for layout in _LAYOUTS:
        arrays = [fields[name] for name in layout if name in fields]
        if len(arrays) == len(layout):
            return qdax_elites(*arrays) if layout == QDAX_FIELDS else tuple(arrays)
        if layout[0] in fields and len(fields) == 1:
            return (arrays[0],)
    choices = "; or ".join(", ".join(layout) for layout in _LAYOUTS)
    raise InputError(f"it holds {', '.join(fields) or 'no named arrays'}, but needs {choices}.")
