"""The figure of performance profiles."""

from collections.abc import Iterable

import numpy as np
from matplotlib.figure import Figure

from uqdbench.results.pool import Pool, Source
from uqdbench.results.profiles import profiles_of
from uqdbench.results.selection import Names
from uqdbench.views.lines import Width, add_legend, chosen, count_logarithmically, looks_of, sheet
from uqdbench.views.tables import heading


def plot_profile(
    source: Source | Iterable[Source],
    score: str | None = None,
    *,
    algorithms: Names = None,
    tasks: Names = None,
    width: Width = None,
) -> Figure:
    """For each value of a score, the share of runs over all tasks that are at least so good.

    A higher line is better. The band is a 95% bootstrap interval. The arguments are those of
    `plot_curves`, and `score` may be any column of the runs.
    """
    pool = Pool.of(source)
    names, on, left_out = chosen(pool, algorithms, tasks)
    if algorithms is None:
        runs = pool.only(names).runs
        counts = runs[runs["task"].isin(on)].groupby("algorithm")["task"].nunique()
        whole = [name for name in names if counts[name] == len(on)]
        if whole and whole != names:
            names, left_out = whole, "Those that ran on every task"
    profiles, looks = profiles_of(pool.only(names), score, names, on), looks_of(names)
    first = profiles[0]
    with sheet(1, width) as (figure, (ax,)):
        for each in reversed(profiles):  # The first lies on top.
            look = looks[each.algorithm]
            band = {"color": look["color"], "alpha": 0.2, "lw": 0, "step": "post"}
            ax.fill_between(each.thresholds, each.low, each.high, **band)
            steps = np.r_[each.thresholds[0], each.thresholds], np.r_[0, each.share]
            ax.step(*steps, where="post", label=each.algorithm, **look)
        if first.score == "evaluations_to_solve":
            count_logarithmically(ax, first.thresholds[0], first.thresholds[-1])
        ax.set(
            xlabel=f"{heading(first.score)} τ",
            ylabel=f"share of runs with at {'most' if first.lower_is_better else 'least'} τ",
            ylim=(-0.03, 1.03),
            title=on[0] if len(on) == 1 else f"{len(on)} tasks of {pool.own.rules.name}",
        )
        add_legend(figure, looks, left_out)
    return figure
