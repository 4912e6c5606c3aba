"""Scores against evaluations."""

import math
import textwrap
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import EngFormatter, LogLocator, NullFormatter

from uqdbench.core.checks import Floats
from uqdbench.core.errors import InputError, unknown_name
from uqdbench.core.settings import label
from uqdbench.evaluation.runner import Result
from uqdbench.results.board import Board
from uqdbench.views.figures import panels, styled
from uqdbench.views.tables import heading

_DASHES = ("-", "--", ":", "-.")


def plot_curves(source: Board | Result | Sequence[Result], score: str = "lookup") -> Figure:
    """The median and quartiles of a score against evaluations: a panel for each task.

    `score` is a column, or "headline", or "lookup": the look-up score where every point has one,
    and else the headline score. A board's tuned copies of a method are left out.
    """
    history, headlines = _histories(source)
    if score not in ("lookup", "headline") and score not in history:
        raise unknown_name("score", score, [*history.columns, "lookup", "headline"])
    names = sorted(history["algorithm"].unique())
    palette = sns.color_palette("colorblind")
    looks = {
        name: {"color": palette[i % 10], "linestyle": _DASHES[i // 10 % len(_DASHES)]}
        for i, name in enumerate(names)
    }
    tasks = history["task"].nunique()
    columns = min(4, tasks)
    with styled():
        figure, axes = panels(math.ceil(tasks / columns), columns, extra_width=1.5)
        for ax in axes.flat[tasks:]:
            ax.remove()
        for (task, points), ax in zip(history.groupby("task", sort=False), axes.flat, strict=False):
            column = _column(points, score, headlines[task])
            for name, own in points.dropna(subset=column).groupby("algorithm"):
                spent, (low, middle, high) = _quartiles(own, column)
                marker = "o" if len(spent) == 1 else ""
                sns.lineplot(x=spent, y=middle, errorbar=None, ax=ax, marker=marker, **looks[name])
                ax.fill_between(spent, low, high, color=looks[name]["color"], alpha=0.2, lw=0)
            ax.set(title=textwrap.fill(str(task), 45), xlabel="evaluations", ylabel=heading(column))
            _logarithmic(ax, points["evaluations"].min(), points["evaluations"].max())
            sns.despine(ax=ax)
        lines = [Line2D([], [], label=name, **looks[name]) for name in names]
        figure.legend(handles=lines, loc="outside lower center", ncols=columns, frameon=False)
        figure.set_figheight(figure.get_figheight() + 0.18 * math.ceil(len(names) / columns))
    return figure


def _column(points: pd.DataFrame, score: str, headline: str) -> str:
    if score == "lookup" and "lookup_score" in points and points["lookup_score"].notna().all():
        return "lookup_score"
    return headline if score in ("lookup", "headline") else score


def _logarithmic(ax: Axes, first: float, last: float) -> None:
    """A few labels, such as 10k and 1M, however long or short the curves are."""
    margin = 1.15 if last > 10 * first else 3.2
    ax.set(xscale="log", xlim=(first / margin, last * margin))
    ax.xaxis.set_major_locator(LogLocator(subs=(1,) if last > 100 * first else (1, 3), numticks=8))
    ax.xaxis.set_major_formatter(EngFormatter(sep=""))
    ax.xaxis.set_minor_formatter(NullFormatter())


def _untuned_history(board: Board) -> pd.DataFrame:
    """All of it, if the board has tuned copies alone."""
    if "tunes" not in board.runs:
        return board.history
    entrant = ["task", "algorithm"]
    usual = board.runs.loc[board.runs["tunes"].isna(), entrant].drop_duplicates()
    return board.history.merge(usual, on=entrant) if len(usual) else board.history


def _histories(source: Board | Result | Sequence[Result]) -> tuple[pd.DataFrame, dict[Any, str]]:
    if isinstance(source, Board):
        headlines = dict(zip(source.runs["task"], source.runs["headline"], strict=True))
        return _untuned_history(source), headlines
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
