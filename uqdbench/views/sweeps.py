"""The figure of a sweep."""

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator

from uqdbench.core.errors import InputError
from uqdbench.results.selection import Names, chosen_algorithms
from uqdbench.views.lines import Width, add_legend, looks_of, sheet
from uqdbench.views.tables import heading


def plot_sweep(table: pd.DataFrame, *, algorithms: Names = None, width: Width = None) -> Figure:
    """The median gap and its quartiles against the swept setting, from the table of `sweep`.

    `algorithms` and `width` are as for `plot_curves`.
    """
    if table["measure"].nunique() != 1:
        raise InputError("The sweep has no runs, or only some of its variants have an optimum.")
    setting = table.columns[1]
    values = list(dict.fromkeys(table[setting]))
    numeric = pd.api.types.is_numeric_dtype(table[setting]) and table[setting].dtype != bool
    places = {value: value if numeric else at for at, value in enumerate(values)}
    table = table.assign(place=[places[value] for value in table[setting]])
    looks = looks_of(chosen_algorithms(algorithms, table["algorithm"]))
    with sheet(1, width) as (figure, (ax,)):
        for name, look in looks.items():
            line = table[table["algorithm"] == name].sort_values("place")
            ax.plot(line["place"], line["median"], marker="o", markersize=4, label=name, **look)
            band = {"color": look["color"], "alpha": 0.2, "lw": 0}
            ax.fill_between(line["place"], line["q1"], line["q3"], **band)
        if numeric and 0 < 8 * min(values) <= max(values):
            ax.set_xscale("log")
            ax.xaxis.set_minor_locator(NullLocator())
        ax.set_xticks(list(places.values()), [f"{v:,}" if numeric else str(v) for v in values])
        ax.set(xlabel=setting, ylabel=heading(table["measure"].iloc[0]))
        add_legend(figure, looks)
    return figure
