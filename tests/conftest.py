import os
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from hypothesis import settings

ROOT = Path(__file__).resolve().parents[1]

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("quick")


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture(scope="session")
def forgetting_tasks():
    """A context at whose end the tasks that were registered in it are gone."""
    from uqdbench.tasks.registry import _specs

    @contextmanager
    def context():
        before = set(_specs)
        yield
        for task_id in set(_specs) - before:
            del _specs[task_id]
            del gymnasium.registry[f"uqdbench/{task_id}"]

    return context


@pytest.fixture(autouse=True)
def forget_registered_tasks(forgetting_tasks):
    with forgetting_tasks():
        yield


@pytest.fixture
def shell_environment():
    """Makes child processes use this checkout."""
    return {**os.environ, "PYTHONPATH": str(ROOT)}


@pytest.fixture
def python(tmp_path, shell_environment):
    """Runs Python in an empty folder."""

    def call(*arguments, cwd=tmp_path, **environment):
        return subprocess.run(
            [sys.executable, *map(str, arguments)],
            cwd=cwd,
            env=shell_environment | environment,
            capture_output=True,
            text=True,
            check=False,
        )

    return call


@pytest.fixture
def cli(python):
    return lambda *arguments, **options: python("-m", "uqdbench", *arguments, **options)


UNIFORM = """
import uqdbench

class Uniform:
    def __init__(self, problem, rng, *, batch=50):
        self.genes, self.rng, self.batch = problem.genes, rng, batch
        self.archive = uqdbench.GridArchive(problem.grid, problem.genes)

    def ask(self):
        self.solutions = self.rng.random((self.batch, self.genes))
        return self.solutions, 1

    def tell(self, fitness, descriptors):
        self.archive.add(self.solutions, fitness[:, 0], descriptors[:, 0])

    def elites(self):
        return self.archive.elites()
"""


@pytest.fixture
def user_file(tmp_path):
    """Writes a user's file that has the class Uniform, and then the given source."""

    def write(source="", name="mine.py"):
        path = tmp_path / name
        path.write_text(UNIFORM + source)
        return path

    return write


@pytest.fixture
def board_with():
    """Makes a board from {task: {algorithm: look-up gaps}}. A dict of gaps names its seeds."""
    from uqdbench.results.board import Board, Rules
    from uqdbench.results.records import FORMAT, Record
    from uqdbench.suites.suite import Criterion

    def make(gaps, name="made-up", ranking=None, instances=False, **cells):
        records = [
            Record(
                {"task": task, "algorithm": algorithm, "seed": seed, "fingerprint": "f"}
                | {"evaluations": 100, "budget": 100, "headline": "corrected_qd_score"}
                | {"lookup_gap": gap, "corrected_qd_score": 10 * (1 - gap), "format": FORMAT}
                | {"instance": seed if instances else None, "suite": name}
                | {"tunes": algorithm[:-6] if algorithm.endswith("-tuned") else None}
                | {key: cell(gap) if callable(cell) else cell for key, cell in cells.items()},
                [{"evaluations": 1, "lookup_gap": 1}, {"evaluations": 100, "lookup_gap": gap}],
            ).stamped()
            for task, entrants in gaps.items()
            for algorithm, own in entrants.items()
            for seed, gap in (own.items() if isinstance(own, dict) else enumerate(own))
        ]
        criteria = tuple(ranking or [Criterion()])
        rules = Rules(name=name, description="", tasks=tuple(gaps), ranking=criteria, columns=())
        return Board.of(rules, records)

    return make
