"""A task that can be evaluated."""

import copy
from functools import cached_property

import numpy as np
from gymnasium.spaces import Box
from numpy.typing import ArrayLike

from uqdbench.core.checks import Floats, as_count, as_floats, as_generator, as_seed, as_shaped
from uqdbench.core.compiled import kernel
from uqdbench.tasks.closed_form import closed_form, has_closed_form
from uqdbench.tasks.crew import Crew
from uqdbench.tasks.environment import Expectation
from uqdbench.tasks.meter import Meter
from uqdbench.tasks.reference import measure_reference
from uqdbench.tasks.sampling import Sampler, as_samples
from uqdbench.tasks.spec import TaskSpec
from uqdbench.tasks.stream import Stream


class Task:
    """A problem to evaluate solutions on, with a random stream of its own. `make` builds one.

    `evaluate` gives noisy samples, which are all that an algorithm sees. `expected` gives the
    truth, by which it is scored.
    """

    def __init__(self, spec: TaskSpec, seed: int | None = None) -> None:
        self._spec = spec
        self.seed = as_seed(seed)
        # Not default_rng(seed), which `expected` and the user's own solutions may draw from.
        self._stream = Stream(np.random.default_rng([self.seed, 3]))
        self.sampler = Sampler(spec, Meter(progress=True), Crew())
        self._measured: dict[str, float | None] = {}  # Shared with each `metered` twin.
        self._batch_shape = (None, spec.environment.genes)

    def __repr__(self) -> str:
        return f"<Task {self.spec.id}, seed {self.seed}>"

    @property
    def spec(self) -> TaskSpec:
        """The task's definition."""
        return self._spec

    def metered(self, meter: Meter, crew: Crew) -> Task:
        """This task, with the same stream, whose samples `crew` draws and `meter` counts."""
        twin = copy.copy(self)
        twin.sampler = Sampler(self.spec, meter, crew)
        return twin

    @cached_property
    def solution_space(self) -> Box:
        """The box of the solutions, which is [0, 1] for each gene."""
        return spaces(self.spec, self.seed)[0]

    @cached_property
    def descriptor_space(self) -> Box:
        """The box that the grid covers. Noisy descriptors can leave it."""
        return spaces(self.spec, self.seed)[1]

    @cached_property
    def exact(self) -> bool:
        """Whether `expected` has a closed form."""
        return has_closed_form(self.spec)

    @property
    def reference_variance(self) -> float | None:
        """The spec's, or else one that is measured once. None if its samples show no variance."""
        if self.spec.reference_variance is not None:
            return self.spec.reference_variance
        if not self._measured:
            self._measured["reference"] = measure_reference(self.spec, self.sampler.of)
        return self._measured["reference"]

    def evaluate(
        self,
        solutions: ArrayLike,
        samples: ArrayLike | None = None,
        *,
        rng: np.random.Generator | None = None,
    ) -> tuple[Floats, Floats]:
        """Noisy fitness (n,) and descriptors (n, d) of solutions (n, genes), clipped to [0, 1].

        With `samples`, the shapes are (n, samples) and (n, samples, d). With a count for each
        solution they are (total,) and (total, d), in the solutions' order. With `rng`, the noise
        comes from that generator, and the task's own stream stays where it is.
        """
        clipped = self.clipped(solutions)
        count = 1 if samples is None else as_samples(samples, len(clipped))
        rng = self._stream.rng() if rng is None else as_generator(rng)
        fitness, descriptors = self.sampler.sample(clipped, count, rng)
        return (fitness[:, 0], descriptors[:, 0]) if samples is None else (fitness, descriptors)

    def expected(
        self,
        solutions: ArrayLike,
        *,
        reevaluations: int | None = None,
        reduce: str = "mean",
        rng: np.random.Generator | None = None,
    ) -> Expectation:
        """Mean fitness (n,), mean descriptors (n, d) and descriptor variance summed over axes (n,).

        They are exact if `self.exact`, and else come from the task's number of re-evaluations.
        `reevaluations` asks for an estimate from that many, and `reduce="median"` for medians.
        Equal solutions share one estimate. Samples come from `rng`, or from a fixed seed, never
        from the task's own stream.
        """
        clipped = self.clipped(solutions)
        if reevaluations is None and reduce == "mean":
            exact = closed_form(self.spec, clipped)
            if exact is not None:
                return exact
        samples = self.spec.reevaluations if reevaluations is None else reevaluations
        samples = as_count("reevaluations", samples, minimum=2)
        rng = np.random.default_rng(0) if rng is None else as_generator(rng)
        return self.sampler.estimate(clipped, samples, reduce, rng)

    def clipped(self, solutions: ArrayLike) -> Floats:
        """The solutions as the task sees them: checked and clipped, but not always a copy."""
        array = as_shaped("solutions", solutions, self._batch_shape)
        if _inside_box(array):
            return array
        return as_floats("solutions", array, self._batch_shape).clip(0.0, 1.0)


def spaces(spec: TaskSpec, seed: int) -> tuple[Box, Box]:
    """New solution and descriptor spaces, whose `sample()` shares no stream with this seed's."""
    first, second = np.random.SeedSequence([seed, 1]).generate_state(2).tolist()
    low, high = np.transpose(spec.grid.bounds)
    return (
        Box(0.0, 1.0, (spec.environment.genes,), np.float64, seed=first),
        Box(low, high, dtype=np.float64, seed=second),
    )


@kernel
def _inside_box(solutions: Floats) -> bool:
    genes, inside = solutions.ravel(), True
    for i in range(len(genes)):
        inside &= (genes[i] >= 0.0) & (genes[i] <= 1.0)
    return inside
