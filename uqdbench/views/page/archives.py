"""The numbers from which the page draws a run's archives and its solutions."""

from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from time import process_time
from typing import Any

import numpy as np

from uqdbench.core.checks import Floats, Integers
from uqdbench.core.errors import InputError
from uqdbench.evaluation.correction import Archive, Archives
from uqdbench.results.board import Board
from uqdbench.tasks.task import Task
from uqdbench.views.gallery import best_archives
from uqdbench.views.page.packing import packed
from uqdbench.views.tiles import tiles_of

CLOUD_SAMPLES = 32
MOST_GENES = 256
MOST_AXES = 32
MOST_PIXELS = 400  # About a panel's width on a screen.


def archives_in(boards: Mapping[Path, Board], seconds: float) -> dict[str, Any]:
    """For each task of these folders, its pictured runs, or None if none is saved."""
    runs: dict[str, dict[str, tuple[int, Archives]]] = {}
    for folder, board in boards.items():
        seeds = board.runs.groupby(["task", "algorithm"])["seed"].first()
        for task in board.runs["task"].unique():
            runs.setdefault(task, {})
        for task, named in best_archives(board, folder):
            for name, archives in named.items():
                runs[task].setdefault(name, (int(seeds[task, name]), archives))
    return {task: _pictured(own, seconds) if own else None for task, own in runs.items()}


def _pictured(runs: Mapping[str, tuple[int, Archives]], seconds: float) -> dict[str, Any]:
    """All runs of a task share their scales, so that a colour means the same in each."""
    believed = np.concatenate([_illusory(each).fitness for _, each in runs.values()])
    real = np.concatenate([each.corrected.fitness for _, each in runs.values()])
    variance = np.concatenate([each.truth.variance for _, each in runs.values()])
    return {
        "scales": {
            "fitness": _scale(np.r_[believed, real], real.max(initial=-np.inf)),
            "variance": _scale(variance, variance.min(initial=np.inf)),
        },
        "runs": [
            {"algorithm": name, "seed": seed} | _run(archives, seconds)
            for name, (seed, archives) in runs.items()
        ],
    }


def _scale(values: Floats, best: float) -> dict[str, Any]:
    """It reaches the best real value, but leaves other extremes outside."""
    if not len(values):
        values, best = np.zeros(1), 0
    least, most = values.min(), values.max()
    low, high = np.percentile(values, [2, 98])
    low, high = min(low, best), max(high, best)
    if np.isclose(low, high, rtol=1e-6, atol=0):
        low, high = least, most
    return {"low": low, "high": high, "below": bool(least < low), "above": bool(most > high)}


def _illusory(archives: Archives) -> Archive:
    assert archives.illusory is not None  # A run always has beliefs.
    return archives.illusory


def _run(archives: Archives, seconds: float) -> dict[str, Any]:
    """An elite is known by its row in the illusory archive."""
    task, illusory, truth = archives.task, _illusory(archives), archives.truth
    grid, environment = task.spec.grid, task.spec.environment
    solutions, flat = task.clipped(illusory.solutions), environment.flat_fitness
    # Twins in several cells may have been given one estimate, or each its own.
    row_of = {each.tobytes(): row for row, each in enumerate(np.c_[solutions, truth.descriptors])}
    kept = np.c_[archives.corrected.solutions, archives.corrected.descriptors]
    survivors = np.array([row_of[each.tobytes()] for each in kept], int)
    merit = -truth.variance if flat else truth.fitness
    arrays = {
        "genes": packed(solutions[:, :MOST_GENES], "int16", 1e-4),
        "believedFitness": packed(illusory.fitness, "float32"),
        "fitness": packed(truth.fitness, "float32"),
        "variance": packed(truth.variance, "float32"),
        "believed": packed(illusory.descriptors[:, :MOST_AXES], "float32"),
        "expected": packed(truth.descriptors[:, :MOST_AXES], "float32"),
        "survivors": packed(survivors, "int32"),
    }
    if tiles := tiles_of(grid, MOST_PIXELS):
        for name, cells, rows, values in (
            ("illusory", illusory.cells, slice(None), merit if flat else illusory.fitness),
            ("corrected", archives.corrected.cells, survivors, merit),
        ):
            shown = np.r_[np.arange(len(solutions))[rows], -1][tiles.picture(cells, values[rows])]
            arrays[f"{name}Picture"] = packed(shown, "int32")
        arrays["illusoryPixels"] = packed(tiles.pixels_of(illusory.cells), "int32")
        arrays["correctedPixels"] = packed(tiles.pixels_of(grid.index(truth.descriptors)), "int32")
    order = np.random.default_rng(0).permutation(len(solutions))
    best = survivors[np.argsort(-merit[survivors], kind="stable")[:10]]
    replayed, obstacle = _replays(archives, np.r_[best, order[~np.isin(order, best)]], seconds)
    return {
        "arrays": arrays | replayed,
        "obstacle": obstacle,
        "tiles": tiles and {"x": asdict(tiles.x), "y": asdict(tiles.y), "note": tiles.note},
        "bounds": grid.bounds[:MOST_AXES],
        "dimensions": grid.dimensions,
        "cells": grid.size,
        "geneCount": environment.genes,
        "correction": archives.correction,
        "flat": flat,
        "downwards": environment.y_points_down,
        "scenery": environment.scenery().tolist(),
        "landmarks": [[name, *map(float, at)] for name, at in environment.landmarks().items()],
    }


def _replays(archives: Archives, order: Integers, seconds: float) -> tuple[dict[str, Any], str]:
    """Sketches and noisy outcomes of as many elites as there is time for, or why there are none."""
    task, truth = archives.task, archives.truth
    solutions = task.clipped(_illusory(archives).solutions)
    sketches, clouds, done, end = [], [], 0, np.inf
    try:
        while done < len(order) and process_time() < end:
            rows = order[done : done + min(done // 4 + 1, 256)]
            sketch = task.spec.environment.sketch(solutions[rows])
            sketches.append(np.empty((len(rows), 0, 2)) if sketch is None else sketch)
            # Without a closed form each sample is a simulation, so the page draws the variance.
            count = CLOUD_SAMPLES if truth.variance.any() and task.exact else 0
            clouds.append(_cloud(task, solutions[rows], truth.descriptors[rows], count))
            if not done:  # The first pays for compiling, so the clock starts after it.
                end = process_time() + seconds
            done += len(rows)
    except InputError as error:  # Such as a simulator that is not installed here.
        return {}, str(error)
    if not done:
        return {}, ""
    by_row = np.argsort(order[:done])
    lines, offsets = (np.concatenate(each)[by_row] for each in (sketches, clouds))
    return {
        "replayed": packed(order[by_row], "int32"),
        "sketch": packed(lines, "int16", float(np.abs(lines).max(initial=0)) / 4000 or 1),
        "cloud": packed(offsets, "int16", 1 / 2000),
    }, ""


def _cloud(task: Task, solutions: Floats, expected: Floats, count: int) -> Floats:
    """How far real samples lie from the expectation, in shares of the descriptor's box.

    All solutions share one stream, so that added noise compresses away.
    """
    rng, bounds = np.random.default_rng(0), task.spec.grid.bounds
    start = rng.bit_generator.state
    samples = np.empty((len(solutions), count, len(bounds)))
    for row in range(len(solutions) if count else 0):
        rng.bit_generator.state = start
        samples[row] = task.evaluate(solutions[row : row + 1], count, rng=rng)[1][0]
    return ((samples - expected[:, None]) / np.diff(bounds)[:, 0])[..., :MOST_AXES]
