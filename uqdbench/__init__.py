"""A benchmark suite for Quality-Diversity optimisation under uncertainty."""

from uqdbench.core.checks import Count, Floats, Fraction, NonNegative
from uqdbench.core.errors import AlgorithmError, InputError
from uqdbench.core.estimates import sample_mean, sample_variance, spread
from uqdbench.core.grid import Cells, Grid
from uqdbench.evaluation.correction import Archives, correct
from uqdbench.evaluation.runner import Result, run
from uqdbench.evaluation.scores import Scores, score
from uqdbench.evaluation.session import problem_of
from uqdbench.search.algorithm import Algorithm, Elites, Problem
from uqdbench.search.catalogue import algorithms
from uqdbench.search.grid_archive import GridArchive
from uqdbench.search.variation import gaussian_mutation, iso_line_dd, uniform_solutions
from uqdbench.tasks.distributions import Distribution, distributions
from uqdbench.tasks.environment import Environment
from uqdbench.tasks.registry import make, register, registry, spec
from uqdbench.tasks.spec import TaskSpec
from uqdbench.tasks.task import Task
from uqdbench.tasks.uncertainty import Uncertainty

__version__ = "0.1.0"

__all__ = [
    "Algorithm",
    "AlgorithmError",
    "Archives",
    "Cells",
    "Count",
    "Distribution",
    "Elites",
    "Environment",
    "Floats",
    "Fraction",
    "Grid",
    "GridArchive",
    "InputError",
    "NonNegative",
    "Problem",
    "Result",
    "Scores",
    "Task",
    "TaskSpec",
    "Uncertainty",
    "algorithms",
    "correct",
    "distributions",
    "gaussian_mutation",
    "iso_line_dd",
    "make",
    "problem_of",
    "register",
    "registry",
    "run",
    "sample_mean",
    "sample_variance",
    "score",
    "spec",
    "spread",
    "uniform_solutions",
]
