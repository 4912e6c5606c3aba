"""An archive's cells in colour, for any kind of cells and any number of axes."""

import math
from collections.abc import Sequence
from itertools import cycle
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import Normalize
from matplotlib.patheffects import withStroke
from matplotlib.ticker import MaxNLocator

from uqdbench.core.checks import Floats, Integers
from uqdbench.core.grid import Cells, Grid
from uqdbench.tasks.spec import TaskSpec
from uqdbench.views.tiles import Tiles, tiles_of

EMPTY_CELL = "#ececec"

#: In both, yellow is best.
HIGHER_IS_BETTER, LOWER_IS_BETTER = "viridis", "viridis_r"

# About a panel's width in pixels. On a finer grid, neighbouring cells share a pixel.
_MOST_PIXELS = 320
_MOST_OUTLINED_BLOCKS = 40


def colour_scale(values: Sequence[Floats]) -> Normalize:
    """A scale that a few extreme cells do not wash out."""
    pooled = np.concatenate(values)
    low, high = np.percentile(pooled, [2, 98]) if len(pooled) else (0, 0)
    return Normalize(low, high) if low < high else Normalize(low - 1, high + 1)


def colour_bar(image: Any, axes: Any, label: str, extend: str = "neither", **options: Any) -> None:
    """Each end says its value, whether values beyond it share its colour, and which is best."""
    bar = image.axes.figure.colorbar(image, ax=axes, label=label, extend=extend, **options)
    low, high = image.get_clim()
    margin = (high - low) / 8
    inner = [x for x in MaxNLocator(5).tick_values(low, high) if low + margin < x < high - margin]
    decimals = max(0, 2 - math.floor(math.log10(high - low)))
    texts = [f"{x:z,.{decimals}f}".replace("-", "−") for x in (low, *inner, high)]
    texts[0] = "≤ " * (extend in ("min", "both")) + texts[0]
    texts[-1] = "≥ " * (extend in ("max", "both")) + texts[-1]
    texts[0 if image.cmap.name == LOWER_IS_BETTER else -1] += "\nbest"
    bar.set_ticks([low, *inner, high], labels=texts)


def draw_cells(
    ax: Axes,
    spec: TaskSpec,
    cells: Integers,
    values: Floats,
    scale: Normalize,
    palette: str = HIGHER_IS_BETTER,
) -> Any:
    """Colour each cell by its value.

    A grid's further axes nest within the first two, as in Cully et al. (2015). Other cells of over
    two axes are dots at their centres, seen along the further axes, with the best in front.
    """
    grid = spec.grid
    # The edge of a region takes finer pixels than a grid does.
    tiles = tiles_of(grid, _MOST_PIXELS * (1 if isinstance(grid, Grid) else 2))
    ax.set_facecolor(EMPTY_CELL)
    if tiles:
        image: Any = ax.imshow(
            _pixels(tiles, cells, values),
            origin="lower",
            extent=(tiles.x.low, tiles.x.high, tiles.y.low, tiles.y.high),
            interpolation="none",
            cmap=palette,
            norm=scale,
        )
    else:
        order = np.argsort(-values if palette == LOWER_IS_BETTER else values)
        x, y = grid.centres_of(cells[order])[:, :2].T
        area = np.clip(15_000 / grid.size, 2, 60)
        image = ax.scatter(x, y, c=values[order], s=area, linewidths=0, cmap=palette, norm=scale)
    frame(ax, spec)
    if grid.dimensions > 2:
        _explain_further_axes(ax, grid, tiles)
    return image


def _plane(grid: Cells) -> tuple[tuple[float, float], ...]:
    return (*grid.bounds, (0.0, 1.0))[:2]


def _pixels(tiles: Tiles, cells: Integers, values: Floats) -> Floats:
    """Rows of the mean value of the filled cells in each pixel, or NaN where there are none."""
    _, shared = np.unique(tiles.pixels_of(cells), return_inverse=True)
    means = (np.bincount(shared, values) / np.bincount(shared))[shared]
    return np.r_[means, np.nan][tiles.picture(cells, values)].reshape(tiles.y.pixels, -1)


def _explain_further_axes(ax: Axes, grid: Cells, tiles: Tiles | None) -> None:
    labels = [f"descriptor {side} of {grid.dimensions}" for side in (1, 2)]
    if tiles:
        ax.set(xlim=(tiles.x.low, tiles.x.high), ylim=(tiles.y.low, tiles.y.high))
        for at, (side, draw_line) in enumerate(((tiles.x, ax.axvline), (tiles.y, ax.axhline))):
            names = [str(axis + 1) for axis in side.axes]
            labels[at] = f"descriptor {names[0]} of {grid.dimensions}" if names else ""
            if names[1:]:
                labels[at] = f"descriptor {names[0]}, and within it {', '.join(names[1:])}"
            if side.blocks <= _MOST_OUTLINED_BLOCKS:
                for edge in np.linspace(side.low, side.high, side.blocks + 1)[1:-1]:
                    draw_line(edge, color="white", linewidth=0.8)
    ax.set(xlabel=labels[0], ylabel=labels[1])


def shape_of(spec: TaskSpec) -> float:
    """How high a panel is for its width: a scene keeps its proportions, and one axis is a strip."""
    width, height = np.diff(_plane(spec.grid))[:, 0]
    if spec.grid.dimensions == 1:
        return 0.4
    return float(np.clip(height / width, 0.4, 1)) if len(spec.environment.scenery()) else 1


def frame(ax: Axes, spec: TaskSpec) -> None:
    """Set the axes to the descriptor's first two dimensions, and draw the task's scenery."""
    (across, up), scenery = _plane(spec.grid), spec.environment.scenery()
    ax.add_collection(
        LineCollection(list(scenery.reshape(-1, 2, 2)), colors="black", clip_on=False)
    )
    halo = [withStroke(linewidth=2.5, foreground="white")]
    landmarks = spec.environment.landmarks() if spec.grid.dimensions == 2 else {}
    for (name, place), marker in zip(landmarks.items(), cycle("o*")):
        ax.scatter(*place, s=70, marker=marker, color="white", edgecolors="black", zorder=4)
        inwards = 1 if place[0] < np.mean(across) else -1
        side: Any = {"ha": "left" if inwards > 0 else "right", "va": "center", "path_effects": halo}
        ax.annotate(name, place, (7 * inwards, 0), textcoords="offset points", zorder=4, **side)
    to_scale = spec.grid.dimensions > 1 and (len(scenery) or across == up)
    ax.set(xlim=across, ylim=up, aspect="equal" if to_scale else "auto")
    ax.yaxis.set_inverted(spec.environment.y_points_down)
    if spec.grid.dimensions == 1:
        ax.set_yticks([])
