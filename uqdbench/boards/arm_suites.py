"""The suites on the redundant arm."""

from uqdbench.boards.suite import Entry, Suite


def _arms(*names: str) -> tuple[str, ...]:
    return tuple(f"RedundantArm-{name}-v0" for name in names)


FITNESS_TASKS = _arms("GaussFitness", "BimodalFitness")
DESCRIPTOR_TASKS = _arms("SmallGaussDescriptor", "LargeGaussDescriptor", "BimodalDescriptor")
REPRODUCIBILITY_TASKS = _arms("TwoVariance", "ContinuousVariance", "GaussPhenotype")
ARM_TASKS = FITNESS_TASKS + DESCRIPTOR_TASKS + REPRODUCIBILITY_TASKS

UQD_2023 = Suite(
    "uqd-2023",
    description=(
        "The experiment of Flageat, Grillotti and Cully (2023): 2,000 generations of 128 "
        "solutions, so that sampling spends 30 times the evaluations of MAP-Elites."
    ),
    tasks=ARM_TASKS,
    seeds=range(5),
    entries=(
        Entry("map-elites", budget=256_000),
        Entry("map-elites-sampling"),
        Entry("map-elites-sampling-reproducibility", tasks=REPRODUCIBILITY_TASKS),
    ),
    showcase=("RedundantArm-LargeGaussDescriptor-v0", "map-elites"),
)
