"""Figures. Each function returns a matplotlib `Figure`: call its `savefig`."""

import io
import math
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import matplotlib as mpl
import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import Normalize
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import EngFormatter

from uqdbench.core.checks import Floats, Integers
from uqdbench.core.errors import InputError, unknown_name
from uqdbench.core.files import replacing
from uqdbench.core.grid import Grid
from uqdbench.core.settings import label
from uqdbench.evaluation.best_known import best_known
from uqdbench.evaluation.correction import Archive, Archives
from uqdbench.evaluation.runner import Result
from uqdbench.evaluation.scores import at_cells, worth
from uqdbench.results.board import Board
from uqdbench.tasks.spec import TaskSpec
from uqdbench.views.tables import heading

EMPTY_CELL = "#ececec"

_DASHES = ("-", "--", ":", "-.")


@contextmanager
def styled() -> Iterator[None]:
    # Without parse_math, a dollar sign in a user's label stays a dollar sign.
    style = {**sns.axes_style("ticks"), **sns.plotting_context("paper"), "text.parse_math": False}
    with mpl.rc_context(style):
        yield


class NotebookFigure(Figure):
    """A figure that a notebook shows although pyplot does not hold it."""

    def _repr_png_(self) -> bytes:
        buffer = io.BytesIO()
        self.savefig(buffer, format="png")
        return buffer.getvalue()


def panels(
    rows: int, columns: int, extra_width: float = 0.8, size: float = 3.4
) -> tuple[Figure, Any]:
    """A figure of square panels. Lengths are in inches."""
    inches = (size * columns + extra_width, size * rows + 0.3)
    figure = NotebookFigure(figsize=inches, layout="constrained")
    return figure, figure.subplots(rows, columns, squeeze=False)


def rendered(figure: Figure, kind: str = "png") -> bytes:
    if kind not in figure.canvas.get_supported_filetypes():
        raise unknown_name("kind of picture", kind, figure.canvas.get_supported_filetypes())
    buffer = io.BytesIO()
    with styled():
        figure.savefig(buffer, format=kind, dpi=110)
    return buffer.getvalue()


def save(figure: Figure, path: Path) -> None:
    content = rendered(figure, path.suffix.lower().lstrip(".") or "png")
    with replacing(path) as file:
        file.write(content)


def archives_of(source: Result | Archives) -> Archives:
    if not isinstance(source, Result | Archives):
        raise InputError("Pass the result of uqdbench.run, or the archives from uqdbench.correct.")
    return source.archives if isinstance(source, Result) else source


def plot_archives(source: Result | Archives | Mapping[str, Result | Archives]) -> Figure:
    """The illusory archive beside the corrected one, on one colour scale.

    A mapping from names to results on one task gives a row for each.
    """
    if not isinstance(source, Mapping):
        source = {source.algorithm if isinstance(source, Result) else "": source}
    rows = {name: _both(archives_of(each)) for name, each in source.items()}
    spec = archives_of(next(iter(source.values()))).task.spec
    scale = colour_scale([archive.fitness for row in rows.values() for archive in row.values()])
    with styled():
        figure, axes = panels(len(rows), max(len(row) for row in rows.values()))
        for (name, row), line in zip(rows.items(), axes, strict=True):
            for (kind, archive), ax in zip(row.items(), line, strict=False):
                image = draw_cells(ax, spec, archive.cells, archive.fitness, scale, "viridis")
                ax.set_title(f"{kind}: {len(archive) / spec.grid.size:.1%} of the cells")
            line[0].set_ylabel(name)
        if not spec.environment.flat_fitness:
            figure.colorbar(image, ax=axes, label="fitness", extend="both", aspect=20 * len(rows))
        figure.suptitle(textwrap.fill(spec.id, 80))
    return figure


def _both(archives: Archives) -> dict[str, Archive]:
    believed = {} if archives.illusory is None else {"Illusory": archives.illusory}
    return {**believed, "Corrected": archives.corrected}


def plot_variance(source: Result | Archives | Mapping[str, Result | Archives]) -> Figure:
    """The descriptor variance in each cell of the corrected archive. A mapping gives several."""
    if not isinstance(source, Mapping):
        source = {source.algorithm if isinstance(source, Result) else "": source}
    named = {name: archives_of(each) for name, each in source.items()}
    task = next(iter(named.values())).task
    scale = Normalize(0, task.reference_variance or 1)
    with styled():
        figure, axes = panels(1, len(named), extra_width=1.2)
        for (name, archives), ax in zip(named.items(), axes[0], strict=True):
            corrected = archives.corrected
            image = draw_cells(ax, task.spec, corrected.cells, corrected.variance, scale, "flare")
            ax.set_title(name)
        figure.colorbar(image, ax=axes, label="descriptor variance", extend="max")
        figure.suptitle(textwrap.fill(task.spec.id, 45 * len(named)))
    return figure


def plot_loss(source: Result | Archives) -> Figure:
    """How much less each cell adds to the headline score than in the best-known archive."""
    archives = archives_of(source)
    spec, best = archives.task.spec, best_known(archives.task)
    filled = archives.corrected.cells
    loss = at_cells(filled, best.corrected.cells, _worth(best)) - _worth(archives)
    missed = np.setdiff1d(best.corrected.cells, filled)
    scale = Normalize(0, max(colour_scale([loss]).vmax or 0, 1e-6))
    with styled():
        figure, ((ax,),) = panels(1, 1, extra_width=1.4)
        draw_cells(ax, spec, missed, np.ones(len(missed)), Normalize(0, 1), "Greys")
        image = draw_cells(ax, spec, filled, loss, scale, "YlOrRd")
        figure.colorbar(image, ax=ax, label=f"{heading(spec.headline)} lost", extend="max")
        ax.set_title(f"{len(missed):,} reachable cells are empty (black)")
        figure.suptitle(spec.id)
    return figure


def _worth(archives: Archives) -> Floats:
    values = worth(archives.task, archives.corrected.fitness, archives.corrected.variance)
    if values is None:
        raise InputError(f"{archives.task.spec.id} has no reference variance to judge a cell by.")
    return values


def colour_scale(values: Sequence[Floats]) -> Normalize:
    """A scale that a few extreme cells do not wash out."""
    pooled = np.concatenate(values)
    low, high = np.percentile(pooled, [2, 98]) if len(pooled) else (0, 0)
    return Normalize(low, high) if low < high else Normalize(low - 1, high + 1)


def draw_cells(
    ax: Axes, spec: TaskSpec, cells: Integers, values: Floats, scale: Normalize, palette: str
) -> Any:
    """Colour each cell by its value. Other cells than a plane's grid are drawn as points."""
    grid, colours = spec.grid, sns.color_palette(palette, as_cmap=True)
    across, up = (*grid.bounds, (0.0, 1.0))[:2]
    ax.set_facecolor(EMPTY_CELL)
    if isinstance(grid, Grid) and grid.dimensions <= 2:
        picture = np.full(grid.size, np.nan)
        picture[cells] = values
        image: Any = ax.imshow(
            picture.reshape(grid.shape[0], -1).T,
            origin="lower",
            extent=(*across, *up),
            interpolation="nearest",
            cmap=colours,
            norm=scale,
        )
    else:
        order = np.argsort(values)
        x, y = grid.centres_of(cells[order])[:, [0, min(1, grid.dimensions - 1)]].T
        image = ax.scatter(x, y, c=values[order], s=9, linewidths=0, cmap=colours, norm=scale)
    frame(ax, spec)
    return image


def frame(ax: Axes, spec: TaskSpec) -> None:
    """Set the axes to the descriptor's first two dimensions, and draw the task's scenery."""
    across, up = (*spec.grid.bounds, (0.0, 1.0))[:2]
    scenery = spec.environment.scenery()
    ax.add_collection(
        LineCollection(list(scenery.reshape(-1, 2, 2)), colors="black", clip_on=False)
    )
    ax.set(xlim=across, ylim=up, aspect="equal" if len(scenery) or across == up else "auto")
    ax.yaxis.set_inverted(spec.environment.y_points_down)


def plot_curves(source: Board | Result | Sequence[Result], score: str = "headline") -> Figure:
    """The median and quartiles of a score against evaluations: a panel for each task."""
    history, headlines = _histories(source)
    if score != "headline" and score not in history:
        raise unknown_name("score", score, history.columns)
    names = sorted(history["algorithm"].unique())
    palette = sns.color_palette("colorblind")
    looks = {
        name: {"color": palette[i % 10], "linestyle": _DASHES[i // 10 % len(_DASHES)]}
        for i, name in enumerate(names)
    }
    columns = min(4, len(headlines))
    with styled():
        figure, axes = panels(math.ceil(len(headlines) / columns), columns, extra_width=1.5)
        for ax in axes.flat[len(headlines) :]:
            ax.remove()
        for (task, points), ax in zip(history.groupby("task", sort=False), axes.flat, strict=False):
            column = headlines[task] if score == "headline" else score
            for name, own in points.groupby("algorithm"):
                spent, (low, middle, high) = _quartiles(own, column)
                marker = "o" if len(spent) == 1 else ""
                sns.lineplot(x=spent, y=middle, errorbar=None, ax=ax, marker=marker, **looks[name])
                ax.fill_between(spent, low, high, color=looks[name]["color"], alpha=0.2, lw=0)
            ax.set(title=textwrap.fill(str(task), 45), xlabel="evaluations", ylabel=heading(column))
            ends = points.groupby("algorithm")["evaluations"].max()
            if ends.max() > 10 * ends.min():  # Or the shorter runs would be a sliver.
                ax.set_xscale("log")
            ax.xaxis.set_major_formatter(EngFormatter(sep=""))
            sns.despine(ax=ax)
        lines = [Line2D([], [], label=name, **looks[name]) for name in names]
        figure.legend(handles=lines, loc="outside lower center", ncols=columns, frameon=False)
        figure.set_figheight(figure.get_figheight() + 0.18 * math.ceil(len(names) / columns))
    return figure


def _histories(source: Board | Result | Sequence[Result]) -> tuple[pd.DataFrame, dict[Any, str]]:
    if isinstance(source, Board):
        headlines = dict(zip(source.runs["task"], source.runs["headline"], strict=True))
        return source.history, headlines
    results = [source] if isinstance(source, Result) else list(source)
    if not results:
        raise InputError("There are no results to draw.")
    frames = [
        each.history.assign(
            task=each.task.spec.id, algorithm=label(each.algorithm, each.settings), seed=each.seed
        )
        for each in results
    ]
    return pd.concat(frames), {each.task.spec.id: each.task.spec.headline for each in results}


def _quartiles(points: pd.DataFrame, column: str) -> tuple[Floats, Floats]:
    """Seeds may reach their checkpoints at different counts, so they are read at common ones."""
    curves = [run.sort_values("evaluations") for _, run in points.groupby("seed")]
    spent = max(curves, key=len)["evaluations"].to_numpy(float)
    values = [np.interp(spent, run["evaluations"], run[column]) for run in curves]
    return spent, np.percentile(values, [25, 50, 75], axis=0)
