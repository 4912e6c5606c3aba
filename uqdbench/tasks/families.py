"""The one list of the families that ship. Importing a family's `tasks` registers them."""

import importlib

from uqdbench.tasks.registry import registry

FAMILIES = ("arm", "maze", "landscape", "trade_off", "robots")

for _family in FAMILIES:
    importlib.import_module(f"uqdbench.tasks.{_family}.tasks")

#: The tasks that ship. The version in such an ID stands for its definition.
STOCK_IDS = frozenset(registry)
