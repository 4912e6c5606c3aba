"""One HTML page of a results folder, which needs no network."""

import base64
import gzip
from pathlib import Path
from typing import Any

import jinja2
import numpy as np
import seaborn as sns
from numpy.typing import ArrayLike

from uqdbench.core.checks import Floats
from uqdbench.core.errors import InputError
from uqdbench.core.grid import Grid
from uqdbench.evaluation.correction import Archives
from uqdbench.results.board import Board
from uqdbench.results.own_files import OwnFiles
from uqdbench.tasks.task import Task
from uqdbench.views.curves import plot_curves
from uqdbench.views.figures import rendered
from uqdbench.views.gallery import PICTURED_PER_TASK, best_archives
from uqdbench.views.tables import MARK_LEGEND, legend, tables_of

CLOUD_SAMPLES = 32

# Places are stored as whole numbers, in this many steps across the descriptor's box.
_STEPS = 2000
# On a finer grid a cell is drawn larger than it is, so that it can be seen and clicked.
_MOST_SQUARES = 300


def write_report(folder: str | Path) -> Path:
    """Write `index.html` into a results folder: one page, which needs no network."""
    folder = Path(folder)
    board = Board.read(folder)
    if board.runs.empty:
        raise InputError(f"{folder} holds no finished run.")
    files = OwnFiles(folder)
    files.require_free(["index.html"])
    ranked = board.among_published
    marked = () if ranked is board else set(board.runs["algorithm"])
    views = [
        {"task": task, "algorithm": name, **_view(archives)}
        for task, named in best_archives(board, folder)
        for name, archives in named.items()
    ]
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("page")), autoescape=True
    )
    page = templates.get_template("report.html").render(
        rules=board.rules,
        tables=tables_of(ranked, marked),
        legend=f"{legend(ranked)} {MARK_LEGEND}" if marked else legend(ranked),
        unpictured=sorted(set(board.runs["task"]) - {view["task"] for view in views}),
        curves=base64.b64encode(rendered(plot_curves(ranked))).decode(),
        pictured=PICTURED_PER_TASK,
        data={
            "views": views,
            "steps": _STEPS,
            "palette": sns.color_palette("viridis", 64).as_hex(),
        },
    )
    files.write({"index.html": page.encode()})
    return folder / "index.html"


def _view(archives: Archives) -> dict[str, Any]:
    """What the page needs to draw a run. Each array has a row for each illusory elite."""
    task, illusory, truth = archives.task, archives.illusory, archives.truth
    assert illusory is not None  # A run always has beliefs.
    grid, environment = task.spec.grid, task.spec.environment
    axes = [0, min(1, grid.dimensions - 1)]
    low, high = np.transpose(grid.bounds)[:, axes]

    def steps(points: Floats) -> Floats:
        return (points[..., axes] - low) / (high - low) * _STEPS

    solutions = task.clipped(illusory.solutions)
    row_of = {solution.tobytes(): row for row, solution in enumerate(solutions)}
    sketch = environment.sketch(solutions)
    arrays: dict[str, tuple[ArrayLike, str]] = {
        "genes": (solutions * 10_000, "int16"),
        "believedFitness": (illusory.fitness, "float32"),
        "fitness": (truth.fitness, "float32"),
        "variance": (truth.variance, "float32"),
        "believed": (steps(illusory.descriptors), "int16"),
        "expected": (steps(truth.descriptors), "int16"),
        "cloud": (steps(_clouds(task, solutions)) - steps(truth.descriptors)[:, None], "int16"),
        "sketch": (np.empty(0) if sketch is None else steps(sketch), "int16"),
        "illusoryCentres": (steps(grid.centres_of(illusory.cells)), "float32"),
        "correctedCentres": (steps(grid.centres_of(archives.corrected.cells)), "float32"),
        "correctedRows": (
            [row_of[each.tobytes()] for each in archives.corrected.solutions],
            "int32",
        ),
    }
    plain = isinstance(grid, Grid) and grid.dimensions == 2
    return {
        "arrays": {name: _packed(*each) for name, each in arrays.items()},
        "cell": [
            _STEPS / min(n, _MOST_SQUARES)
            for n in (grid.shape if isinstance(grid, Grid) and plain else (70, 70))
        ],
        "low": low.tolist(),
        "high": high.tolist(),
        "cells": grid.size,
        "flat": environment.flat_fitness,
        "downwards": environment.y_points_down,
        "scenery": ((environment.scenery().reshape(-1, 2) - low) / (high - low) * _STEPS).tolist(),
    }


def _clouds(task: Task, solutions: Floats) -> Floats:
    """Real samples of each solution. All share one stream, so that added noise compresses away.

    Without a closed form each would be a simulation, so the page draws the variance instead.
    """
    if not task.exact:
        return np.empty((len(solutions), 0, task.spec.grid.dimensions))
    rng = np.random.default_rng(0)
    start = rng.bit_generator.state
    clouds = np.empty((len(solutions), CLOUD_SAMPLES, task.spec.grid.dimensions))
    for row in range(len(solutions)):
        rng.bit_generator.state = start
        clouds[row] = task.evaluate(solutions[row : row + 1], CLOUD_SAMPLES, rng=rng)[1][0]
    return clouds


def _packed(values: ArrayLike, kind: str) -> list[str]:
    if kind == "int16":
        values = np.clip(np.rint(values), -32_000, 32_000)
    raw = np.asarray(values).astype(np.dtype(kind).newbyteorder("<")).tobytes()
    return [kind, base64.b64encode(gzip.compress(raw, 3, mtime=0)).decode()]
