"""The one list of the families that ship. Importing a family's `tasks` registers them."""

import importlib

FAMILIES = ("arm", "maze", "landscape", "trade_off")

for _family in FAMILIES:
    importlib.import_module(f"uqdbench.tasks.{_family}.tasks")
