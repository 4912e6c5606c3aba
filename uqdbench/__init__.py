"""A benchmark suite for Quality-Diversity optimisation under uncertainty."""

import importlib
from typing import TYPE_CHECKING, Any

from uqdbench.core.checks import Count, Floats, Fraction, Integers, NonNegative
from uqdbench.core.compiled import kernel
from uqdbench.core.cvt import CVT
from uqdbench.core.errors import AlgorithmError, InputError, SimulatorError
from uqdbench.core.estimates import sample_mean, sample_variance, spread
from uqdbench.core.grid import Cells, Grid
from uqdbench.core.network import Network
from uqdbench.core.preference import Preference
from uqdbench.core.threads import one_blas_thread
from uqdbench.core.version import VERSION
from uqdbench.evaluation.best_known import best_known
from uqdbench.evaluation.contract import check
from uqdbench.evaluation.correction import Archives
from uqdbench.evaluation.runner import Result, run
from uqdbench.evaluation.scores import Scores
from uqdbench.evaluation.session import problem_of
from uqdbench.interop.qdax import QdaxAlgorithm, qdax_scoring_function
from uqdbench.interop.ribs import RibsAlgorithm, ribs_archive
from uqdbench.interop.saved import load_archive
from uqdbench.interop.scoring import correct, score
from uqdbench.recovery.adaptation import (
    Recovery,
    displacement_trial_and_error,
    trial_and_error,
    try_at_random,
    try_best_first,
)
from uqdbench.search.algorithm import Algorithm, Elites, Problem, UpTo
from uqdbench.search.clouds import mean_pairwise_distance, modal_descriptor
from uqdbench.search.deep_algorithm import DeepAlgorithm
from uqdbench.search.deep_archive import DeepArchive
from uqdbench.search.discovery import algorithms
from uqdbench.search.entries import Entries
from uqdbench.search.evolution_strategies import EvolutionStrategies
from uqdbench.search.fourier_model import FourierModel
from uqdbench.search.gaussian_process import GaussianProcess
from uqdbench.search.grid_archive import GridArchive
from uqdbench.search.neat import NeatPopulation
from uqdbench.search.novelty import NoveltyArchive
from uqdbench.search.steering import steer
from uqdbench.search.variation import gaussian_mutation, iso_line_dd, uniform_solutions
from uqdbench.suites import stock_suites as suites
from uqdbench.tasks import families as _families  # noqa: F401 (registers the stock tasks)
from uqdbench.tasks.arm.damage import damage_cases
from uqdbench.tasks.distributions import Distribution, distributions
from uqdbench.tasks.environment import Environment
from uqdbench.tasks.episodes import Episode, Episodes
from uqdbench.tasks.registry import make, register, registry, spec
from uqdbench.tasks.robots.damage import damaged_hexapod, hexapod_map
from uqdbench.tasks.spec import TaskSpec
from uqdbench.tasks.task import Task
from uqdbench.tasks.uncertainty import Uncertainty

if TYPE_CHECKING:
    from uqdbench.results.board import Board, published
    from uqdbench.results.experiment import run_suite
    from uqdbench.results.ranking import leaderboard
    from uqdbench.results.sweep import sweep
    from uqdbench.suites.suite import Criterion, Entry, Suite
    from uqdbench.tasks.maze.picture import plot_maze
    from uqdbench.tasks.robots.animation import animate_gait, animate_recovery
    from uqdbench.tasks.robots.picture import plot_footfalls
    from uqdbench.views.comparison import Comparison, compare
    from uqdbench.views.curves import plot_curves
    from uqdbench.views.figures import plot_archives, plot_lookup, plot_loss, plot_variance
    from uqdbench.views.profiles import plot_profile
    from uqdbench.views.report import write_boards, write_report
    from uqdbench.views.scenes import plot_elites, plot_recovery
    from uqdbench.views.sweeps import plot_sweep

__version__ = VERSION

# These load pandas, seaborn or scipy, so they are imported when they are first used.
_ON_DEMAND = {
    "Board": "results.board",
    "Comparison": "views.comparison",
    "Criterion": "suites.suite",
    "Entry": "suites.suite",
    "Suite": "suites.suite",
    "compare": "views.comparison",
    "animate_gait": "tasks.robots.animation",
    "animate_recovery": "tasks.robots.animation",
    "plot_footfalls": "tasks.robots.picture",
    "leaderboard": "results.ranking",
    "plot_archives": "views.figures",
    "plot_curves": "views.curves",
    "plot_elites": "views.scenes",
    "plot_lookup": "views.figures",
    "plot_loss": "views.figures",
    "plot_maze": "tasks.maze.picture",
    "plot_profile": "views.profiles",
    "plot_recovery": "views.scenes",
    "plot_variance": "views.figures",
    "published": "results.board",
    "run_suite": "results.experiment",
    "sweep": "results.sweep",
    "plot_sweep": "views.sweeps",
    "write_boards": "views.report",
    "write_report": "views.report",
}


def __getattr__(name: str) -> Any:
    if name not in _ON_DEMAND:
        raise AttributeError(f"module 'uqdbench' has no attribute {name!r}")
    return getattr(importlib.import_module(f"uqdbench.{_ON_DEMAND[name]}"), name)


def __dir__() -> list[str]:
    return __all__


__all__ = [
    "CVT",
    "Algorithm",
    "AlgorithmError",
    "Archives",
    "Board",
    "Cells",
    "Comparison",
    "Count",
    "Criterion",
    "DeepAlgorithm",
    "DeepArchive",
    "Distribution",
    "Elites",
    "Entries",
    "Entry",
    "Environment",
    "Episode",
    "Episodes",
    "EvolutionStrategies",
    "Floats",
    "FourierModel",
    "Fraction",
    "GaussianProcess",
    "Grid",
    "GridArchive",
    "InputError",
    "Integers",
    "NeatPopulation",
    "Network",
    "NonNegative",
    "NoveltyArchive",
    "Preference",
    "Problem",
    "QdaxAlgorithm",
    "Recovery",
    "Result",
    "RibsAlgorithm",
    "Scores",
    "SimulatorError",
    "Suite",
    "Task",
    "TaskSpec",
    "Uncertainty",
    "UpTo",
    "algorithms",
    "animate_gait",
    "animate_recovery",
    "best_known",
    "check",
    "compare",
    "correct",
    "damage_cases",
    "damaged_hexapod",
    "displacement_trial_and_error",
    "distributions",
    "gaussian_mutation",
    "hexapod_map",
    "iso_line_dd",
    "kernel",
    "leaderboard",
    "load_archive",
    "make",
    "mean_pairwise_distance",
    "modal_descriptor",
    "one_blas_thread",
    "plot_archives",
    "plot_curves",
    "plot_elites",
    "plot_footfalls",
    "plot_lookup",
    "plot_loss",
    "plot_maze",
    "plot_profile",
    "plot_recovery",
    "plot_sweep",
    "plot_variance",
    "problem_of",
    "published",
    "qdax_scoring_function",
    "register",
    "registry",
    "ribs_archive",
    "run",
    "run_suite",
    "sample_mean",
    "sample_variance",
    "score",
    "spec",
    "spread",
    "steer",
    "suites",
    "sweep",
    "trial_and_error",
    "try_at_random",
    "try_best_first",
    "uniform_solutions",
    "write_boards",
    "write_report",
]
