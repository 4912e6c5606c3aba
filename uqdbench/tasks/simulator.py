"""A user's stochastic function as an environment."""

import math
import traceback
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from uqdbench.core.checks import Floats, as_array, as_count, as_finite, as_floats
from uqdbench.core.errors import InputError, SimulatorError
from uqdbench.core.settings import frozen
from uqdbench.tasks.functions import FIXED, FunctionEnvironment

#: Unless it declares its own. Each one is a call of the simulator, for every elite.
SIMULATOR_REEVALUATIONS = 32


@dataclass(frozen=True, kw_only=True)
class Simulator(FunctionEnvironment):
    """`function(solution, rng)` gives one sample, and draws all its randomness from `rng`."""

    #: If set, the function takes up to this many solutions at once, with one generator.
    batch_size: int | None = field(default=None, metadata=FIXED)
    #: The fitness and descriptor of an episode that raises or is not finite. None stops the run.
    failure: Any = field(default=None, metadata=FIXED)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.batch_size is not None:
            object.__setattr__(self, "batch_size", as_count("batch_size", self.batch_size))
        if self.failure is not None:
            if not isinstance(self.failure, tuple | list) or len(self.failure) != 2:
                raise InputError(f"failure must be (fitness, descriptor), not {self.failure!r}.")
            fitness = as_finite("The fitness of failure", self.failure[0])
            descriptor = np.atleast_1d(as_array("The descriptor of failure", self.failure[1]))
            as_floats("The descriptor of failure", descriptor, (self.dimensions,))
            object.__setattr__(self, "failure", (fitness, frozen(descriptor)))

    @property
    def noise_inputs(self) -> dict[str, int]:
        """The seed of each sample's generator."""
        return {"simulator": 1}

    def expected(self, solutions: Floats) -> Any:
        raise InputError("A simulator has no outcome without noise.")

    def evaluate(self, solutions: Floats, **noise: Floats) -> tuple[Floats, Floats]:
        """It runs in workers, so it uses no compiled code, which they would first have to load."""
        rows, seeds = self.in_own_units(solutions), noise["simulator"][:, 0].astype(int).tolist()
        fitness, descriptors = np.empty(len(rows)), np.empty((len(rows), self.dimensions))
        if self.batch_size is None:
            # Made between episodes, which flush the processor's caches, they cost far more.
            rngs = list(map(np.random.default_rng, seeds))
            for row, given in enumerate(zip(rows, rngs, seeds, strict=True)):
                fitness[row], descriptors[row] = self._episode(*given)
        else:
            for start in range(0, len(rows), self.batch_size):
                batch = slice(start, start + self.batch_size)
                fitness[batch], descriptors[batch] = self._batch(rows[batch], seeds[start])
        return fitness, descriptors

    def _episode(self, solution: Floats, rng: np.random.Generator, seed: int) -> tuple[Any, Any]:
        try:
            returned = self.function(solution.copy(), rng)
        except Exception as error:
            return self._failed(solution, seed, _raised(error), error)
        fitness, descriptor = self._shaped(returned, solution, seed)
        if math.isfinite(fitness) and all(map(math.isfinite, descriptor.tolist())):
            return fitness, descriptor
        return self._failed(solution, seed, _returned(fitness, descriptor))

    def _batch(self, solutions: Floats, seed: int) -> tuple[Floats, Floats]:
        try:
            returned = self.function(solutions.copy(), np.random.default_rng(seed))
        except Exception as error:
            # Never a declared failure: it would spoil the other solutions, or give one a new try.
            raise self._blame(solutions, seed, error) from error
        fitness, descriptors = (each.copy() for each in self._shaped(returned, solutions, seed))
        for row in np.flatnonzero(~(np.isfinite(fitness) & np.isfinite(descriptors).all(axis=1))):
            cause = _returned(fitness[row], descriptors[row])
            fitness[row], descriptors[row] = self._failed(solutions[row], None, cause)
        return fitness, descriptors

    def _blame(self, solutions: Floats, seed: int, error: Exception) -> SimulatorError:
        """The error for the first solution that fails alone too, or else for the whole batch."""
        advice = "A batched simulator marks a failure by NaN, and needs failure= for it."
        for solution in solutions:
            try:
                self.function(solution[None].copy(), np.random.default_rng(seed))
            except Exception as alone:
                if type(alone) is type(error):
                    return _error(solution, None, _raised(alone), advice)
        return _error(solutions, seed, _raised(error), advice)

    def _failed(
        self, solution: Floats, seed: int | None, cause: str, error: Exception | None = None
    ) -> tuple[Any, Any]:
        if self.failure is None:
            advice = "If such episodes are part of the task, register it with failure=."
            raise _error(solution, seed, cause, advice) from error
        return self.failure

    def _shaped(self, returned: Any, given: Floats, seed: int) -> tuple[Floats, Floats]:
        """A wrong shape is a mistake in the function, and never a failed episode."""
        count = given.shape[:-1]
        wanted = count, (*count, self.dimensions)
        try:
            if not isinstance(returned, tuple | list) or len(returned) != 2:
                raise InputError(f"it is of the type {type(returned).__name__}, and not a pair.")
            fitness = _numbers("fitness", returned[0])
            descriptors = _numbers("descriptor", returned[1])
            if self.dimensions == 1 and descriptors.shape == count:
                descriptors = descriptors[..., None]
            if (shapes := (fitness.shape, descriptors.shape)) != wanted:
                raise InputError(f"their shapes are {shapes[0]} and {shapes[1]}.")
        except InputError as error:
            cause = (
                f"must return a fitness of shape {wanted[0]} and a descriptor of shape "
                f"{wanted[1]}, but {str(error).removesuffix('.')}"
            )
            raise _error(given, seed, cause) from None
        return fitness, descriptors


def _numbers(name: str, value: Any) -> Floats:
    if value is None:  # NumPy would make it NaN.
        raise InputError(f"the {name} is None.")
    return np.array(value) if isinstance(value, float) else as_array(f"the {name}", value)


def _raised(error: Exception) -> str:
    frame = traceback.extract_tb(error.__traceback__, limit=-1)[0]
    place = f"{Path(frame.filename).name}, line {frame.lineno}, in {frame.name}"
    return f"raised {type(error).__name__}: {error} ({place})"


def _returned(fitness: Any, descriptor: Floats) -> str:
    return f"returned the fitness {fitness} and the descriptor {descriptor.tolist()}"


def _error(given: Floats, seed: int | None, cause: str, advice: str = "") -> SimulatorError:
    what = "solution" if given.ndim == 1 else "batch of solutions"
    shown = np.array2string(
        given, max_line_width=10**6, separator=", ", threshold=200, formatter={"all": str}
    )
    rng = "" if seed is None else f", and rng was numpy.random.default_rng({seed})"
    error = SimulatorError(f"The simulator {cause}. The {what} was {shown}{rng}. {advice}".strip())
    error.solution, error.seed = given.copy(), seed
    return error
