import importlib.util

import pytest

import uqdbench

# QDax cannot be installed on every Python.
collect_ignore = [] if importlib.util.find_spec("qdax") else ["test_qdax.py"]


@pytest.fixture
def holds_and_searches():
    def check(algorithm):
        task = uqdbench.make("RedundantArm-v0", grid=(10, 10))
        assert [str(each) for each in uqdbench.check(algorithm, task) if not each] == []
        result = uqdbench.run(algorithm, task, seed=0, budget=10_000, samples=2)
        assert result.history.corrected_qd_score.is_monotonic_increasing
        assert result.scores.corrected_coverage > 0.6
        assert result.scores.qd_score_loss == pytest.approx(0, abs=1e-6)

    return check
