"""What the figures with a line for each algorithm share: whom they show, their looks and size."""

import math
import re
import textwrap
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import EngFormatter, LogLocator, NullFormatter

from uqdbench.core.errors import InputError, unknown_name
from uqdbench.results.pool import Pool
from uqdbench.results.selection import Names, chosen_tasks
from uqdbench.views.figures import NotebookFigure, styled

#: "column" or "page" of a journal, "journal" for whichever suits the panels, or inches. None is for
#: a screen.
Width = str | float | None

#: How each algorithm's line is drawn.
Looks = dict[str, dict[str, Any]]

#: In inches. They fit the two columns of ACM's and IEEE's papers.
WIDTHS = {"column": 3.3, "page": 7.0}

_FEW, _MOST_UNASKED = 6, 8
_DASHES = ("-", (0, (4, 1.5)), (0, (1, 1)), (0, (5, 1.2, 1, 1.2)))
# Of seaborn's palette for the colour-blind: the most distinct first, and no yellow.
_COLOURS = (0, 3, 2, 4, 7, 1, 9, 5, 6)

_FOR_PRINT = {
    **dict.fromkeys(("font.size", "axes.labelsize", "axes.titlesize", "figure.labelsize"), 8),
    **dict.fromkeys(("xtick.labelsize", "ytick.labelsize", "legend.fontsize"), 7),
    **dict.fromkeys(("xtick.major.size", "ytick.major.size"), 2.5),
    **dict.fromkeys(("xtick.minor.size", "ytick.minor.size"), 1.5),
    **dict.fromkeys(("axes.linewidth", "xtick.major.width", "ytick.major.width"), 0.6),
    **dict.fromkeys(("xtick.minor.width", "ytick.minor.width"), 0.4),
    **{"legend.title_fontsize": 7, "axes.titlepad": 3, "lines.linewidth": 1.1},
}


def chosen(pool: Pool, algorithms: Names, tasks: Names) -> tuple[list[str], list[str], str]:
    """The algorithms and the tasks to draw, and what the legend says if some are left out."""
    if algorithms is None:
        on = chosen_tasks(tasks, pool.own.runs["task"])
        every, runs = pool.ranked(on, own=True), pool.own.runs
        names = every if len(every) <= _MOST_UNASKED else every[:_FEW]
        theirs = set(runs.loc[runs["algorithm"].isin(names), "task"])
        left_out = "" if names == every else f"The first {_FEW} of {len(every)} in rank"
        return names, [task for task in on if task in theirs], left_out
    names = pool.algorithms(algorithms)
    runs = pool.only(names).runs
    on = chosen_tasks(tasks, runs["task"] if tasks is None else pool.board.runs["task"])
    runs = runs[runs["task"].isin(on)]
    for name in (each for each in names if each not in set(runs["algorithm"])):
        raise InputError(f"{name} has not run on {' or '.join(on)}.")
    for task in (each for each in on if each not in set(runs["task"])):
        raise InputError(f"None of these algorithms has run on {task}.")
    return names, on, ""


def looks_of(names: Sequence[str]) -> Looks:
    """Neighbours differ in their dashes too, for a print in grey."""
    palette = sns.color_palette("colorblind")
    return {
        name: {
            "color": palette[_COLOURS[at % len(_COLOURS)]],
            "linestyle": _DASHES[at % len(_DASHES)],
        }
        for at, name in enumerate(names)
    }


@contextmanager
def sheet(panels: int, width: Width) -> Iterator[tuple[Figure, list[Axes]]]:
    """A figure of just this width, in type that is legible at that size."""
    if width is None:
        columns = min(4, panels)
        inches = 3.4 * columns + 1.5
    else:
        inches = _inches(("column" if panels <= 4 else "page") if width == "journal" else width)
        columns = max(1, min(4, panels, int(inches / 1.6)))
    rows = math.ceil(panels / columns)
    columns = math.ceil(panels / rows)
    height = min(0.75 * inches / columns, 3) * rows + 0.3
    with styled({} if width is None else _FOR_PRINT):
        figure = NotebookFigure(figsize=(inches, height), layout="constrained")
        axes = [figure.add_subplot(rows, columns, at + 1) for at in range(panels)]
        sns.despine(figure)
        yield figure, axes
        for ax in axes:  # Whoever makes the scores logarithmic afterwards gets powers, and not TeX.
            for text in ax.get_yticklabels(which="both"):
                text.set_parse_math(True)


def _inches(width: str | float) -> float:
    if isinstance(width, str):
        if width not in WIDTHS:
            raise unknown_name("width", width, [*WIDTHS, "journal"])
        return WIDTHS[width]
    if not isinstance(width, int | float) or not 2 <= width <= 50:
        raise InputError(f"width must be 'column', 'page', or 2 to 50 inches, not {width!r}.")
    return width


def wrapped(title: str, inches: float) -> str:
    """In lines that fit a panel, broken between the words of a name such as `TwoWords` too."""
    marked = re.sub(r"(?<=[a-z])(?=[A-Z])", "\t", title)
    lines = textwrap.fill(marked, int(inches * 13), expand_tabs=False, replace_whitespace=False)
    return lines.replace("\t", "")


def add_legend(figure: Figure, looks: Looks, title: str = "") -> None:
    """Below the panels, in as many columns as fit. The figure grows by its height."""
    lines = [Line2D([], [], **look) for look in looks.values()]
    style = {"frameon": False, "columnspacing": 1.2, "handlelength": 2.4, "borderpad": 0}
    for rows in range(1, len(lines) + 1):
        columns = math.ceil(len(lines) / rows)
        legend = figure.legend(
            lines, list(looks), loc="outside lower center", ncols=columns, title=title, **style
        )
        box = legend.get_window_extent()
        if box.width <= 0.98 * figure.bbox.width or columns == 1:
            break
        legend.remove()
    if box.width > figure.bbox.width:
        for text in legend.get_texts():
            text.set_text(text.get_text().replace("[", "\n[").replace(", ", ",\n"))
    figure.set_figheight(figure.get_figheight() + legend.get_window_extent().height / figure.dpi)


def count_logarithmically(ax: Axes, first: float, last: float) -> None:
    """A few labels, such as 10k and 1M, however long or short the axis is."""
    margin = 1.15 if last > 10 * first else 3.2
    ax.set(xscale="log", xlim=(first / margin, last * margin))
    ax.xaxis.set_major_locator(LogLocator(subs=(1,) if last > 100 * first else (1, 3), numticks=8))
    ax.xaxis.set_major_formatter(EngFormatter(sep=""))
    ax.xaxis.set_minor_formatter(NullFormatter())
