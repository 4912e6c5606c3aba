"""Suites: which algorithms run on which tasks, and how the results are ranked."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from uqdbench.suites.suite import Suite


class _StockSuites(Mapping[str, "Suite"]):
    """Every stock suite, by name. They are built at first use, since that imports baselines."""

    def __getitem__(self, name: str) -> Suite:
        return self._built()[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._built())

    def __len__(self) -> int:
        return len(self._built())

    def __repr__(self) -> str:
        return f"<suites: {', '.join(self)}>"

    def _built(self) -> Mapping[str, Suite]:
        from uqdbench.suites.listed import suites

        return suites


#: The public name `uqdbench.suites` stands for this, and not for the package.
stock_suites: Mapping[str, Suite] = _StockSuites()
