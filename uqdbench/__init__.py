"""A benchmark suite for Quality-Diversity optimisation under uncertainty."""

import lazy_loader

from uqdbench.core.version import VERSION
from uqdbench.suites import stock_suites as suites
from uqdbench.tasks import families as _families  # noqa: F401 (registers the stock tasks)

__version__ = VERSION

__getattr__, _, __all__ = lazy_loader.attach_stub(__name__, __file__)
__all__ += ["suites"]


def __dir__() -> list[str]:
    return __all__
