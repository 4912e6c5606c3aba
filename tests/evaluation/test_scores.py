import numpy as np
import pytest

import uqdbench
from uqdbench import Grid, InputError, make, score


@pytest.fixture
def line():
    """Genes are the fitness, the descriptor and the descriptor's sigma, on four cells."""
    uqdbench.register(
        "Line-v0",
        lambda x: (x[:, 0], x[:, 1:2]),
        genes=3,
        grid=Grid((4,)),
        fitness_bounds=(0.2, 1),
        uncertainty=[("descriptor", "dependent_gaussian", {"sigma": lambda x: x[:, 2]})],
        reference_variance=0.25,
    )
    return "Line-v0"


def test_a_case_worked_by_hand(line):
    rows = [  # Genes; believed fitness and descriptor.
        ([1.0, 0.9, 0.0], 0.5, 0.1),  # Loses its believed cell, and so never counts.
        ([0.6, 0.1, 0.25], 1.4, 0.2),  # Lucky: q is 1.5, and really 0.5.
        ([0.4, 0.2, 0.0], 0.6, 0.3),  # Really in the cell above's, where it loses.
        ([0.0, 0.6, 0.9], 0.1, 0.7),  # Below the floor, and less steady than the reference.
    ]
    solutions, fitness, places = zip(*rows, strict=True)
    scores = score(line, solutions, fitness, np.array(places)[:, None], check=False)
    assert vars(scores) == pytest.approx(
        {
            "illusory_coverage": 0.75,
            "illusory_qd_score": 2.0,
            "corrected_coverage": 0.5,
            "corrected_qd_score": 0.5,
            "qd_score_loss": 0.75,
            "placement_accuracy": 2 / 3,
            "corrected_mean_fitness": 0.3,
            "corrected_max_fitness": 0.6,
            "reproducibility_score": 0.75,
            "global_reliability": None,
            "optimality_gap": None,
            "lookup_score": 0.5 + 0.25 / 1.4,  # The second cell's elite misses by 0.7 − 0.3.
            "lookup_gap": None,
            "correction": "exact",
        }
    )


def test_equal_fitness_goes_to_the_lower_variance(line):
    solutions = [[0.5, 0.1, 0.5], [0.5, 0.1, 0.25], [0.5, 0.1, 0.4]]
    assert score(line, solutions).reproducibility_score == 0.75


def test_solutions_without_beliefs_have_an_allowance(line):
    assert score(line, np.zeros((4, 3))).illusory_qd_score is None
    with pytest.raises(InputError, match=r"5 solutions.* 4 cells"):
        score(line, np.zeros((5, 3)))
    with pytest.raises(InputError, match="both"):
        score(line, np.zeros((1, 3)), [0])


def test_an_archive_may_come_whole():
    best = uqdbench.best_known("RedundantArm-v0").corrected
    arrays = best.solutions, best.fitness, best.descriptors
    assert (
        score("RedundantArm-v0", best)
        == score("RedundantArm-v0", arrays)
        == score("RedundantArm-v0", *arrays)
    )


def test_an_empty_archive_scores_zero_and_has_no_fitness():
    scores = score("RedundantArm-GaussPhenotype-v0", [], [], [])
    assert (
        scores.corrected_qd_score == scores.illusory_coverage == scores.reproducibility_score == 0
    )
    assert (scores.optimality_gap, scores.global_reliability) == (1, 0)
    assert scores.corrected_max_fitness is None


@pytest.mark.parametrize(
    ("name", "each"), [("GaussFitness", 1), ("SmallGaussDescriptor", 0), ("BimodalDescriptor", 0)]
)
def test_reproducibility_where_all_solutions_are_alike(name, each):
    assert score(f"RedundantArm-{name}-v0", np.full((1, 8), 0.5)).reproducibility_score == each


def test_512_reevaluations_lose_a_third_of_a_perfect_archive():
    task = make("RedundantArm-LargeGaussDescriptor-v0")
    scores = score(task, uqdbench.best_known(task).corrected.solutions, reevaluations=512)
    assert (scores.correction, scores.optimality_gap) == ("mean of 512", None)
    assert scores.corrected_coverage / 0.8024 == pytest.approx(0.67, abs=0.03)
