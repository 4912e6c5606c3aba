"""The suites that ship with uqdbench."""

from collections.abc import Mapping
from dataclasses import replace
from types import MappingProxyType

from uqdbench.core.errors import unknown_name
from uqdbench.core.settings import parse_label
from uqdbench.search.discovery import algorithms, baseline_names
from uqdbench.suites.arm import PLANAR_ARM, UQD, UQD_2023
from uqdbench.suites.damage import DAMAGE
from uqdbench.suites.landscape import LANDSCAPES
from uqdbench.suites.maze import MAZES, NOISY_MAZES
from uqdbench.suites.robots import BIPED, HEXAPOD, ROBOTS
from uqdbench.suites.suite import Criterion, Entry, Suite
from uqdbench.suites.trade_off import TRADE_OFFS

_DECLARED = (
    *(LANDSCAPES, UQD, ROBOTS, UQD_2023, TRADE_OFFS, PLANAR_ARM),
    *(MAZES, NOISY_MAZES, BIPED, DAMAGE, HEXAPOD),
)


_OPEN = (LANDSCAPES.name, UQD.name, UQD_2023.name)


def _with_submissions(suite: Suite) -> Suite:
    """A file in baselines/ that no suite lists is a submission.

    It enters the suites that its class names in `suites`: by default the main board and the two on
    uncertain arms.
    """
    listed = {entry.algorithm for each in _DECLARED for entry in each.entries}
    listed.update(*(each.left_out for each in _DECLARED))
    submitted = [
        Entry(name)
        for name in baseline_names()
        if name not in listed and suite.name in getattr(algorithms[name], "suites", _OPEN)
    ]
    return replace(suite, entries=(*suite.entries, *submitted)) if submitted else suite


#: Every stock suite, by name.
suites: Mapping[str, Suite] = MappingProxyType({s.name: _with_submissions(s) for s in _DECLARED})


def stock_suite(name: str) -> Suite:
    if name not in suites:
        raise unknown_name("suite", name, suites)
    return suites[name]


def has_stock_terms(suite: Suite) -> bool:
    """A user's suite may borrow a stock name, but then has no claim on its published rows."""
    stock = suites.get(parse_label(suite.name)[0])
    return stock is not None and _terms(suite) in map(_terms, stock.rungs())


def _terms(suite: Suite) -> Suite:
    return replace(suite, entries=(), ranking=[Criterion()])
