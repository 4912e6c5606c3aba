"""Bringing what an earlier format stored up to today's. The files stay as they are."""

import math
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from uqdbench.core.errors import InputError
from uqdbench.evaluation.scores import scores_of
from uqdbench.results.records import Record, curve_point
from uqdbench.results.store import Store
from uqdbench.tasks.ids import TaskId
from uqdbench.tasks.registry import make
from uqdbench.tasks.task import Task

# Format 1 knew one protocol of recovery, and did not store it.
_TRIALS_OF_FORMAT_1 = {
    "ways": ["trial_and_error", "displacement", "random_elites", "best_first"],
    "without_map": ["bayesian_optimisation"],
    "max_trials": 20,
}


def migrated_rules(stored: dict[str, Any], folder: Path) -> dict[str, Any]:
    """The content of suite.json."""
    if stored["format"] > 1:
        return stored
    return stored | {
        "trials": _TRIALS_OF_FORMAT_1 if (folder / "recoveries.csv").exists() else None,
        "beside_published": (folder / "beside_published.csv").exists(),
    }


def lacks_scores(record: Record) -> bool:
    return record.row["format"] == 1 and "lookup_score" not in record.row


def migrated(record: Record, store: Store) -> Record:
    """The run with the scores that it lacks, where its elites are saved and its task is known."""
    if not lacks_scores(record):
        return record
    task, saved = known_task(record.row["task"]), store.get(record.key, arrays=True)
    if task is None:
        return record
    scores = {}
    if saved and saved.arrays:
        try:
            scores = asdict(scores_of(saved.archives(task)))
        except InputError:
            return record
        if not math.isclose(scores["corrected_qd_score"], record.row["corrected_qd_score"]):
            return record  # The ID now stands for another task.
    lacking = {name: value for name, value in scores.items() if name not in record.row}
    history = [*record.history[:-1], *(curve_point(lacking) | p for p in record.history[-1:])]
    return replace(record, history=history).stamped(**lacking, cells=task.spec.grid.size)


def known_task(task_id: str, **settings: Any) -> Task | None:
    """None for a task that this process lacks. Reading results imports nothing that they name."""
    try:
        return None if TaskId.parse(task_id).place else make(task_id, seed=0, **settings)
    except InputError:
        return None
