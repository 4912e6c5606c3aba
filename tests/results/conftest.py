import pytest

from uqdbench import InputError
from uqdbench.execution.children import Failure
from uqdbench.execution.jobs import require_packages
from uqdbench.execution.workers import Workers


@pytest.fixture
def in_this_process(monkeypatch):
    """Jobs run here, which is quicker than starting workers. It lists the seeds that were run."""
    seeds = []

    def carry_out(self, work, jobs, unit="run"):
        require_packages(jobs)
        for job in jobs:
            seeds.extend([job.seed] if unit == "run" else [])
            try:
                yield job, work(job)
            except (RuntimeError, InputError) as error:
                yield job, Failure(str(job), str(error))

    monkeypatch.setattr(Workers, "carry_out", carry_out)
    return seeds
