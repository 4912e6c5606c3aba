"""QDax: tasks as scoring functions, and its MAP-Elites as an algorithm. JAX loads on first use."""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, NamedTuple

import numpy as np

from uqdbench.core.checks import Count, Floats, as_array
from uqdbench.core.errors import InputError
from uqdbench.core.estimates import sample_mean
from uqdbench.search.algorithm import Algorithm, Elites
from uqdbench.search.variation import uniform_solutions
from uqdbench.tasks.registry import as_task
from uqdbench.tasks.task import Task


def qdax_scoring_function(task: str | Task) -> Callable[[Any, Any], tuple[Any, Any, Any]]:
    """A task as a scoring function of QDax, for use under `jit`, `scan` and `vmap`.

    The function takes genotypes and a key, and returns `(fitnesses, descriptors, {})`. It calls
    back into `task.evaluate`, with noise that follows from the key alone.
    """
    import jax

    task = as_task(task)
    genes, dimensions = task.spec.environment.genes, task.spec.grid.dimensions

    def evaluate(genotypes: Any, keys: Any) -> tuple[Any, Any]:
        # Under vmap, both come with the same leading axes.
        genotypes, keys = np.asarray(genotypes), np.asarray(keys)
        fitness = np.empty(genotypes.shape[:-1], genotypes.dtype)
        descriptors = np.empty((*fitness.shape, dimensions), genotypes.dtype)
        for at in np.ndindex(keys.shape[:-1]):
            rng = np.random.default_rng(keys[at])
            fitness[at], descriptors[at] = task.evaluate(genotypes[at], rng=rng)
        return fitness, descriptors

    def scoring_function(genotypes: Any, key: Any) -> tuple[Any, Any, Any]:
        genotypes = jax.numpy.asarray(genotypes, float)
        if genotypes.shape[1:] != (genes,):
            raise InputError(f"genotypes must have shape (n, {genes}), not {genotypes.shape}.")
        shapes = (len(genotypes),), (len(genotypes), dimensions)
        results = tuple(jax.ShapeDtypeStruct(shape, genotypes.dtype) for shape in shapes)
        fitness, descriptors = jax.pure_callback(
            evaluate, results, genotypes, jax.random.key_data(key), vmap_method="broadcast_all"
        )
        return fitness, descriptors, {}

    return scoring_function


class _Search(NamedTuple):
    start: Callable[..., Any]
    ask: Callable[..., Any]
    tell: Callable[..., Any]
    samples: int
    takes_raw_samples: bool


@dataclass(kw_only=True, eq=False, repr=False)
class QdaxAlgorithm(Algorithm):
    """Subclass this and return a QDax `MAPElites` from `make_map_elites`.

    Its repertoire has the problem's cells, and it is told the mean of each solution's samples.
    A `MELS` is told the samples themselves, as many as its `num_samples`.
    """

    requires: ClassVar[tuple[str, ...]] = ("qdax", "jax")

    #: How often each solution is evaluated.
    samples: Count = 1
    #: How many uniform solutions start the search.
    initial_solutions: Count = 128

    def __post_init__(self) -> None:
        super().__post_init__()
        self.repertoire: Any = None
        self.state: Any = None

    @abstractmethod
    def make_map_elites(self) -> Any:
        """Build it without randomness. Its scoring function is never called, and may be None."""

    @cached_property
    def _compiled(self) -> _Search:
        import jax
        from qdax.core.mels import MELS

        search = self.make_map_elites()
        raw = isinstance(search, MELS)
        samples = search._num_samples if raw else self.samples
        if self.samples not in (1, samples):
            raise InputError(
                f"samples is {self.samples}, but the MELS has num_samples={samples}. "
                "Build it with num_samples=self.samples."
            )
        return _Search(
            search.init_ask_tell, jax.jit(search.ask), jax.jit(search.tell), samples, raw
        )

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_compiled"}

    def _key(self) -> Any:
        import jax

        return jax.random.key(int(self.rng.integers(2**31)))

    def ask(self) -> tuple[Floats, int]:
        import jax.numpy as jnp

        if self.repertoire is None:
            first = uniform_solutions(self.initial_solutions, self.problem.genes, self.rng)
            self.genotypes = jnp.asarray(first)
        else:
            self.genotypes, self.info = self._compiled.ask(self.repertoire, self.state, self._key())
        return np.asarray(self.genotypes), self._compiled.samples

    def tell(self, fitness: Floats, descriptors: Floats) -> None:
        import jax.numpy as jnp

        search = self._compiled
        outcomes = [
            jnp.asarray(each if search.takes_raw_samples else sample_mean(each))
            for each in (fitness, descriptors)
        ]
        if self.repertoire is None:
            centroids = jnp.asarray(self.problem.grid.centres)
            told = search.start(self.genotypes, *outcomes, centroids, self._key())
        else:
            told = search.tell(
                self.genotypes, *outcomes, self.repertoire, self.state, {}, self.info
            )
        self.repertoire, self.state = told[:2]

    def elites(self) -> Elites:
        return qdax_elites(*(getattr(self.repertoire, name) for name in QDAX_FIELDS))


QDAX_FIELDS = ("genotypes", "fitnesses", "descriptors")


def qdax_elites(genotypes: Any, fitnesses: Any, descriptors: Any) -> Elites:
    """The filled cells of a repertoire. Only a fitness of −∞ marks an empty one."""
    genotypes, fitnesses, descriptors = map(
        as_array, QDAX_FIELDS, (genotypes, fitnesses, descriptors), strict=True
    )
    cells = genotypes.shape[:1]
    if not cells or fitnesses.shape not in (cells, (*cells, 1)) or descriptors.shape[:1] != cells:
        raise InputError(
            "A repertoire needs a genotype, one fitness and a descriptor for each cell, but their "
            f"shapes are {genotypes.shape}, {fitnesses.shape} and {descriptors.shape}."
        )
    filled = fitnesses.ravel() != -np.inf
    return Elites(genotypes[filled], fitnesses.ravel()[filled], descriptors[filled])
