"""The four methods that follow a stated trade-off of fitness against spread."""

import numpy as np
import pytest

import uqdbench

METHODS = [
    f"{base}-{rule}"
    for base in ("map-elites", "archive-sampling")
    for rule in ("weighted", "delta")
]


def ranked(name, *children, **settings):
    """The fitness in each slot of a single cell, after children of this (fitness, spread)."""
    task = uqdbench.make("TradeOff-Linear-v0", grid=(1, 1), delta_fitness=0.25, delta_spread=0.125)
    size = {"batch_size": len(children)} if "map" in name else {"generation": 3 * len(children)}
    search = uqdbench.algorithms[name](
        uqdbench.problem_of(task), np.random.default_rng(0), samples=3, **size, **settings
    )
    search.ask()
    fitness, spread = np.transpose(children)
    samples = np.c_[fitness, fitness, fitness], spread[:, None, None] * [[0, 0], [1, 1], [-1, -1]]
    flat = samples[0].ravel(), samples[1].reshape(-1, 2)
    search.tell(*(samples if "map" in name else flat))
    return search.archive[search.archive.places()].fitness.tolist()


@pytest.mark.parametrize("name", METHODS)
@pytest.mark.parametrize(
    ("newcomer", "by_weight", "by_delta"),
    [
        ((0.8, 0.9), False, True),  # Much fitter.
        ((0.7, 0.26), True, False),  # Fitter, but a little less steady.
        ((0.51, 0.24), True, True),  # Better in both.
        ((0.49, 0.2), True, False),  # Steadier, but not by the delta.
        ((0.26, 0.12), True, True),  # Much steadier, and nearly as fit.
        ((0.24, 0), True, False),  # Too unfit, however steady.
        ((0.49, 0.26), False, False),
    ],
)
def test_who_takes_a_cell(name, newcomer, by_weight, by_delta):
    wins = by_delta if "delta" in name else by_weight
    assert ranked(name, (0.5, 0.25), newcomer)[0] == (newcomer[0] if wins else 0.5)


def test_the_loser_of_a_comparison_moves_on():
    first, second, third = (0.5, 0.25), (0.6, 0.3), (0.55, 0.2)
    # The third displaces the first, which does not beat the second and so lands behind it.
    assert ranked("archive-sampling-delta", first, second, third, depth=3) == [0.55, 0.6, 0.5]
    assert ranked("archive-sampling-delta", first, second, third) == [0.55, 0.6]


@pytest.mark.parametrize("name", [*METHODS, "map-elites-sampling"])
@pytest.mark.parametrize("peak", ["Avoidable", "Unavoidable"])
def test_each_ends_on_the_preferred_side_of_the_peak(name, peak):
    task = uqdbench.make(f"TradeOff-{peak}Peak-v0", grid=(16, 16), fitness_genes=4)
    result = uqdbench.run(name, task, seed=100, budget=600_000, checkpoints=1)
    fitness = np.median(result.elites.fitness)
    if peak == "Avoidable" and name in METHODS:
        assert 0.85 < fitness < 0.9
    else:
        assert fitness > 0.95


@pytest.mark.parametrize("name", METHODS)
def test_each_runs_on_a_small_budget_and_refuses_what_it_cannot_do(name):
    task = uqdbench.make("TradeOff-Linear-v0", cells=25)
    result = uqdbench.run(name, task, seed=100, budget=1000, checkpoints=1)
    assert result.evaluations > 900
    assert result.scores.illusory_coverage > 0.5
    with pytest.raises(uqdbench.InputError, match="states a preference"):
        uqdbench.run(name, "RedundantArm-v0")
    with pytest.raises(uqdbench.InputError, match="samples must be at least 2"):
        uqdbench.run(name, task, samples=1)
