"""Scores against evaluations."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, MaxNLocator, NullFormatter

from uqdbench.core.errors import InputError
from uqdbench.evaluation.runner import Result
from uqdbench.results.curves import SOLVED, Curve, board_of_results, curves_of
from uqdbench.results.pool import Pool, Source
from uqdbench.results.selection import STANDING_FOR_OTHERS, Names
from uqdbench.views.lines import (
    Looks,
    Width,
    add_legend,
    chosen,
    count_logarithmically,
    looks_of,
    sheet,
    wrapped,
)
from uqdbench.views.tables import averaged, heading, short_names


def plot_curves(
    source: Source | Result | Iterable[Source] | Iterable[Result],
    score: str | None = None,
    *,
    algorithms: Names = None,
    tasks: Names = None,
    width: Width = None,
    log: bool = False,
) -> Figure:
    """The median and quartiles of a score against evaluations: a panel for each task.

    `source` is what `compare` takes, or results of `run`. `score` is a column, "lookup" or
    "headline". By default it is what the board ranks by, or the headline score if only that has a
    curve. "solved" gives the share of the seeds that have solved the task.

    `algorithms` may name published ones too. By default they are the source's own, or the first six
    of many. `width` is a journal's "column" or "page", "journal" for whichever suits, or inches.
    `log` makes the score's axis logarithmic, which tells small gaps apart.
    """
    pool = _pool(source)
    names, on, left_out = chosen(pool, algorithms, tasks)
    curves = curves_of(pool.only(names), score, algorithms=names, tasks=on)
    by_task = {task: own for task in on if (own := [c for c in curves if c.task == task])}
    looks, titles = looks_of(names), short_names(list(by_task))
    labels = {task: _label(own[0]) for task, own in by_task.items()}
    ranked_by, unranked = pool.own.rules.ranking[0].column, ""
    if score is None and ranked_by not in (*STANDING_FOR_OTHERS, curves[0].score):
        unranked = f"Ranks are by {heading(ranked_by)}, which has no curve"
    with sheet(len(by_task), width) as (figure, axes):
        for (task, own), ax in zip(by_task.items(), axes, strict=True):
            place: Any = ax.get_subplotspec()
            columns = place.get_gridspec().ncols
            if all(len(curve.evaluations) == 1 for curve in own):
                _draw_ends(ax, own, looks)
            else:
                _draw_lines(ax, own, looks)
                ax.set_xlabel("evaluations" * (place.num1 + columns >= len(axes)))
            _scale_scores(ax, own, log)
            ax.set_title(wrapped(titles[task], figure.get_figwidth() / columns))
            if place.is_first_col() or len(set(labels.values())) > 1:
                ax.set_ylabel(labels[task])
        add_legend(figure, looks, "\n".join(filter(None, [left_out, unranked])))
    return figure


def _pool(source: Any) -> Pool:
    listed = (
        list(source) if isinstance(source, Iterable) and not isinstance(source, str) else [source]
    )
    of_runs = not listed or isinstance(listed[0], Result)
    return Pool.of(board_of_results(listed) if of_runs else listed)


def _label(curve: Curve) -> str:
    return averaged(SOLVED, "mean") if curve.score == SOLVED else heading(curve.score)


def _draw_lines(ax: Axes, curves: list[Curve], looks: Looks) -> None:
    for at, curve in enumerate(curves):
        spent, look = curve.evaluations, looks[curve.algorithm]
        if not curve.steps:  # The bands of a share are so wide that they would hide each other.
            ax.fill_between(spent, curve.low, curve.high, color=look["color"], alpha=0.2, lw=0)
        ax.plot(
            spent,
            curve.middle,
            label=curve.algorithm,
            drawstyle="steps-post" if curve.steps else "default",
            marker="o" * (len(spent) == 1),
            zorder=3 - at / len(curves),
            **look,
        )
    counts = np.concatenate([curve.evaluations for curve in curves])
    count_logarithmically(ax, counts.min(), counts.max())


def _draw_ends(ax: Axes, curves: list[Curve], looks: Looks) -> None:
    """Runs that were scored only once stand side by side."""
    for at, curve in enumerate(curves):
        colour = looks[curve.algorithm]["color"]
        ax.plot(at, curve.middle, "o", color=colour, label=curve.algorithm)
        ax.vlines(at, curve.low, curve.high, color=colour)
    ax.set(xticks=[], xlim=(-1, len(curves)), xlabel="at the end of a run")


def _scale_scores(ax: Axes, curves: list[Curve], log: bool) -> None:
    if not log:
        if curves[0].score == SOLVED:
            ax.set_ylim(-0.03, 1.03)
        ax.yaxis.set_major_locator(_round_ticks())
        ax.ticklabel_format(axis="y", useOffset=False)
        return
    for curve in (each for each in curves if min(each.middle) <= 0):
        raise InputError(
            f"A logarithmic axis cannot show {curve.algorithm} on {curve.task}: its "
            f"{_label(curve)} reaches {min(curve.middle):g}."
        )
    ax.set_yscale("log")
    low, high = ax.get_ylim()
    powers = LogLocator(subs=(1,) if high > 100 * low else (1, 2, 5), numticks=9)
    ax.yaxis.set_major_locator(powers if high > 10 * low else _round_ticks())
    ax.yaxis.set_major_formatter("{x:g}")
    ax.yaxis.set_minor_formatter(NullFormatter())


def _round_ticks() -> MaxNLocator:
    return MaxNLocator(5, min_n_ticks=3, steps=[1, 2, 5, 10])
