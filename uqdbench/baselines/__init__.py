"""The algorithms that ship with uqdbench, one to a file."""

from uqdbench.core.folders import shipped

__path__ = [str(shipped("baselines"))]
