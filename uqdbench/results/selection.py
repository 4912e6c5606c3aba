"""Choosing some of a board's algorithms and tasks, and the score to judge them by."""

from collections.abc import Iterable, Sequence

import pandas as pd

from uqdbench.core.errors import InputError, unknown_name
from uqdbench.core.settings import label, parse_label
from uqdbench.results import ranking
from uqdbench.results.board import Board
from uqdbench.results.overall import comparable
from uqdbench.suites.suite import Criterion
from uqdbench.tasks.ids import TaskId

#: One name or several. None leaves the choice open.
Names = str | Iterable[str] | None

#: Criteria that are no column themselves.
STANDING_FOR_OTHERS = ("lookup", "headline")


def chosen_algorithms(wanted: Names, known: Iterable[str]) -> list[str]:
    """In the order asked for. Settings in brackets may be spelled in any order."""
    known, chosen = list(dict.fromkeys(known)), []
    for name in known if wanted is None else _listed("algorithms", wanted):
        if (spelled := name if name in known else label(*parse_label(name))) not in known:
            raise unknown_name("algorithm", name, known)
        chosen.append(spelled)
    return list(dict.fromkeys(chosen))


def chosen_tasks(wanted: Names, known: Iterable[str]) -> list[str]:
    """In the order asked for. A registered ID that is not there itself stands for its variants."""
    known, chosen = list(dict.fromkeys(known)), []
    for name in known if wanted is None else _listed("tasks", wanted):
        variants = [task for task in known if TaskId.parse(task).registered == name]
        if name not in known and not variants:
            raise unknown_name("task", name, known)
        chosen += [name] if name in known else variants
    return list(dict.fromkeys(chosen))


def _listed(argument: str, names: str | Iterable[str]) -> list[str]:
    listed = list(names) if isinstance(names, Iterable) and not isinstance(names, str) else [names]
    if not listed or not all(isinstance(each, str) for each in listed):
        raise InputError(f"{argument} must be a name, or a list of one or more, not {names!r}.")
    return listed


def criterion_of(score: str | Criterion | None, criteria: Sequence[Criterion]) -> Criterion:
    """By default the board's first. A column that it ranks by keeps its average and direction."""
    if score is None or isinstance(score, Criterion):
        return score or criteria[0]
    return next((each for each in criteria if each.column == score), Criterion(score))


def scored(board: Board, tasks: Sequence[str], criterion: Criterion) -> pd.DataFrame:
    """The runs on these tasks, with their `value` of the criterion.

    `pooled` is the value that is averaged over tasks: as in the overall table, that is a gap for a
    criterion that stands for several scores. Each has a `_name`, and a `_sign` of 1 for a cost.
    """
    runs = board.runs
    runs = ranking.distinct(pd.concat([runs[runs["task"] == task] for task in tasks]))
    if criterion.column not in (known := [*STANDING_FOR_OTHERS, *ranking.measures(runs)]):
        raise unknown_name("score", criterion.column, known)
    names = ranking.measure_names(runs, criterion.column)
    values, signs = ranking.picked(runs, names), ranking.signs(criterion, names)
    as_overall = criterion == board.rules.ranking[0] or criterion.column in STANDING_FOR_OTHERS
    name, sign, pooled = comparable(runs, criterion) if as_overall else (names, signs, values)
    own = {"value": values, "value_name": names, "value_sign": signs}
    return runs.assign(**own, pooled=pooled, pooled_name=name, pooled_sign=sign)
