"""Figures of archives, and what all figures share. Each function gives a `Figure`."""

import io
import textwrap
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import matplotlib as mpl
import numpy as np
import seaborn as sns
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.colors import Normalize
from matplotlib.figure import Figure

from uqdbench.core.checks import Floats, as_interval
from uqdbench.core.errors import InputError, unknown_name
from uqdbench.core.files import replacing
from uqdbench.evaluation.best_known import best_known
from uqdbench.evaluation.correction import Archive, Archives
from uqdbench.evaluation.lookup import MAX_LOOKUP_CELLS
from uqdbench.evaluation.runner import Result
from uqdbench.evaluation.scores import at_cells, lookup_by_cell, worth
from uqdbench.views.cells import LOWER_IS_BETTER, colour_bar, colour_scale, draw_cells, shape_of
from uqdbench.views.tables import heading, number

_TRUE_TYPE: Any = {"pdf.fonttype": 42, "ps.fonttype": 42}


@contextmanager
def styled(changes: Mapping[str, Any] | None = None) -> Iterator[None]:
    # Without parse_math, a dollar sign in a user's label stays a dollar sign.
    style: Any = {
        **sns.axes_style("ticks"),
        **sns.plotting_context("paper"),
        "text.parse_math": False,
    }
    with mpl.rc_context(style | dict(changes or {})):
        yield


class NotebookFigure(Figure):
    """A figure that a notebook shows although pyplot does not hold it."""

    def savefig(self, fname: Any, **options: Any) -> None:
        """With TrueType fonts: publishers refuse the Type 3 fonts that matplotlib prefers."""
        # A PdfPages writes its fonts when it closes, and they must be of the kind that was drawn.
        with mpl.rc_context({} if isinstance(fname, PdfPages) else _TRUE_TYPE):
            super().savefig(fname, **options)

    def _repr_png_(self) -> bytes:
        buffer = io.BytesIO()
        self.savefig(buffer, format="png")
        return buffer.getvalue()


def panels(
    rows: int, columns: int, extra_width: float = 0.8, size: float = 3.4, shape: float = 1
) -> tuple[Figure, Any]:
    """A figure of panels that are `shape` times as high as wide. Lengths are in inches."""
    inches = (size * columns + extra_width, (size * shape + 0.7 * (1 - shape)) * rows + 0.3)
    figure = NotebookFigure(figsize=inches, layout="constrained")
    return figure, figure.subplots(rows, columns, squeeze=False)


def rendered(figure: Figure, kind: str = "png", dpi: int = 110) -> bytes:
    if kind not in figure.canvas.get_supported_filetypes():
        raise unknown_name("kind of picture", kind, figure.canvas.get_supported_filetypes())
    buffer = io.BytesIO()
    with styled():
        figure.savefig(buffer, format=kind, dpi=dpi)
    return buffer.getvalue()


def save(figure: Figure, path: Path, dpi: int = 110) -> None:
    content = rendered(figure, path.suffix.lower().lstrip(".") or "png", dpi)
    with replacing(path) as file:
        file.write(content)


def archives_of(source: Result | Archives) -> Archives:
    if not isinstance(source, Result | Archives):
        raise InputError("Pass the result of uqdbench.run, or the archives from uqdbench.correct.")
    return source.archives if isinstance(source, Result) else source


def _named(source: Result | Archives | Mapping[str, Result | Archives]) -> dict[str, Archives]:
    if not isinstance(source, Mapping):
        return {source.algorithm if isinstance(source, Result) else "": archives_of(source)}
    if not source:
        raise InputError("There are no results to draw.")
    return {name: archives_of(each) for name, each in source.items()}


def plot_archives(
    source: Result | Archives | Mapping[str, Result | Archives],
    *,
    fitness_range: tuple[float, float] | None = None,
) -> Figure:
    """The illusory archive beside the corrected one, on one colour scale.

    A mapping from names to results on one task gives a row for each. The colours span the 2nd to
    the 98th percentile of the fitness, unless `fitness_range` fixes them for several figures.
    """
    named = _named(source)
    rows = {name: _both(archives) for name, archives in named.items()}
    spec = next(iter(named.values())).task.spec
    scale = colour_scale([archive.fitness for row in rows.values() for archive in row.values()])
    if fitness_range is not None:
        scale = Normalize(*as_interval("fitness_range", fitness_range))
    with styled():
        figure, axes = panels(len(rows), max(map(len, rows.values())), shape=shape_of(spec))
        for (name, row), line in zip(rows.items(), axes, strict=True):
            for (kind, archive), ax in zip(row.items(), line, strict=False):
                image = draw_cells(ax, spec, archive.cells, archive.fitness, scale)
                ax.set_title(f"{kind}: {len(archive) / spec.grid.size:.1%} of the cells")
            line[0].set_ylabel(f"{name}\n{line[0].get_ylabel()}".strip())
        if not spec.environment.flat_fitness:
            colour_bar(image, axes, "fitness", extend="both", aspect=20 * len(rows))
        figure.suptitle(textwrap.fill(spec.id, 80))
    return figure


def _both(archives: Archives) -> dict[str, Archive]:
    believed = {} if archives.illusory is None else {"Illusory": archives.illusory}
    return {**believed, "Corrected": archives.corrected}


def plot_variance(source: Result | Archives | Mapping[str, Result | Archives]) -> Figure:
    """The descriptor variance in each cell of the corrected archive. A mapping gives several."""
    named = _named(source)
    task = next(iter(named.values())).task
    # Where the reference would have to be sampled, a figure is not worth the simulator's time.
    reference = task.reference_variance if task.exact else task.spec.reference_variance
    largest = max(each.corrected.variance.max(initial=0) for each in named.values())
    scale = Normalize(0, reference or largest or 1)
    with styled():
        figure, axes = panels(1, len(named), extra_width=1.2, shape=shape_of(task.spec))
        for (name, archives), ax in zip(named.items(), axes[0], strict=True):
            corrected = archives.corrected
            image = draw_cells(
                ax, task.spec, corrected.cells, corrected.variance, scale, LOWER_IS_BETTER
            )
            ax.set_title(name)
        colour_bar(image, axes, "descriptor variance", extend="max")
        figure.suptitle(textwrap.fill(task.spec.id, 45 * len(named)))
    return figure


def plot_lookup(source: Result | Archives | Mapping[str, Result | Archives]) -> Figure:
    """What looking each cell up really delivers: its part of the look-up score.

    A mapping from names to results on one task gives a panel for each.
    """
    named = _named(source)
    spec = next(iter(named.values())).task.spec
    delivered = {name: _delivered(archives) for name, archives in named.items()}
    scale = Normalize(0, max(1, *(each.max() for each in delivered.values())))
    with styled():
        figure, axes = panels(1, len(named), extra_width=1.2, shape=shape_of(spec))
        for (name, values), ax in zip(delivered.items(), axes[0], strict=True):
            image = draw_cells(ax, spec, np.arange(len(values)), values, scale)
            ax.set_title(f"{name}\n{heading('lookup_score')} {number(values.sum())}".strip())
        colour_bar(image, axes, "worth delivered")
        figure.suptitle(textwrap.fill(spec.id, 45 * len(named)))
    return figure


def _delivered(archives: Archives) -> Floats:
    if (values := lookup_by_cell(archives)) is not None:
        return values
    if archives.illusory is None:
        cause = "these solutions came without their believed fitness and descriptors"
    elif archives.task.spec.grid.size > MAX_LOOKUP_CELLS:
        cause = f"the task has over {MAX_LOOKUP_CELLS:,} cells"
    else:
        cause = "the task has no reference variance to judge a cell by"
    raise InputError(f"There is no look-up to draw: {cause}.")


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
        draw_cells(ax, spec, missed, np.ones(len(missed)), Normalize(0, 2), "gray")
        image = draw_cells(ax, spec, filled, loss, scale, LOWER_IS_BETTER)
        colour_bar(image, ax, f"{heading(spec.headline)} lost", extend="max")
        ax.set_title(f"{len(missed):,} reachable cells are empty (dark grey)")
        figure.suptitle(spec.id)
    return figure


def _worth(archives: Archives) -> Floats:
    values = worth(archives.task, archives.corrected.fitness, archives.corrected.variance)
    if values is None:
        raise InputError(f"{archives.task.spec.id} has no reference variance to judge a cell by.")
    return values
