"""The figure of a sweep."""

import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator

from uqdbench.core.errors import InputError
from uqdbench.views.figures import panels, styled
from uqdbench.views.tables import heading


def plot_sweep(table: pd.DataFrame) -> Figure:
    """The median gap and its quartiles against the swept setting, from the table of `sweep`."""
    if table["measure"].nunique() != 1:
        raise InputError("The sweep has no runs, or only some of its variants have an optimum.")
    setting = table.columns[1]
    values = list(dict.fromkeys(table[setting]))
    numeric = pd.api.types.is_numeric_dtype(table[setting]) and table[setting].dtype != bool
    places = {value: value if numeric else at for at, value in enumerate(values)}
    table = table.assign(place=[places[value] for value in table[setting]])
    with styled():
        figure, ((ax,),) = panels(1, 1, extra_width=3)
        lines = table.groupby("algorithm", sort=False)
        for (name, own), colour in zip(
            lines, sns.color_palette("colorblind", len(lines)), strict=True
        ):
            line = own.sort_values("place")
            ax.plot(line["place"], line["median"], "o-", color=colour, label=name)
            ax.fill_between(line["place"], line["q1"], line["q3"], color=colour, alpha=0.2, lw=0)
        if numeric and 0 < 8 * min(values) <= max(values):
            ax.set_xscale("log")
            ax.xaxis.set_minor_locator(NullLocator())
        ax.set_xticks(list(places.values()), [f"{v:,}" if numeric else str(v) for v in values])
        ax.set(xlabel=setting, ylabel=heading(table["measure"].iloc[0]))
        figure.legend(loc="outside right center", frameon=False)
        sns.despine(ax=ax)
    return figure
