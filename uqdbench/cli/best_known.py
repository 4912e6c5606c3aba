"""`uqdbench best-known`."""

import numpy as np

from uqdbench.core.errors import InputError
from uqdbench.core.files import replacing
from uqdbench.core.folders import PACKAGE, is_checkout
from uqdbench.tasks.registry import registry


def make_best_known() -> None:
    if not is_checkout(PACKAGE.parent):
        raise InputError("Run this in a checkout of uqdbench.")
    suppliers = [spec.best_known for spec in registry.values() if spec.best_known is not None]
    makers = {path: maker for each in suppliers for path, maker in each.makers().items()}
    for path, maker in makers.items():
        solutions = maker()
        with replacing(path) as file:
            np.save(file, solutions)
        print(f"{path.name}: {len(solutions):,} solutions.")
