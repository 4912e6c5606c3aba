"""`uqdbench run`."""

import sys
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING, Any

from uqdbench.cli.pairs import Several
from uqdbench.core.errors import InputError, UnknownNameError, unknown_name
from uqdbench.core.files import file_stem
from uqdbench.core.user_files import import_place
from uqdbench.execution.children import Failure
from uqdbench.suites.listed import suites
from uqdbench.suites.suite import Criterion, Entry, Suite
from uqdbench.tasks.ids import TaskId
from uqdbench.tasks.registry import registry, spec

if TYPE_CHECKING:
    from uqdbench.results.board import Board

_FOR_A_LONE_TASK = (Entry("map-elites"), Entry("map-elites-sampling"))


def chosen_suite(
    target: str,
    algorithms: Sequence[str],
    settings: Mapping[str, Any],
    rank_by: Sequence[str],
    **variation: Any,
) -> Suite:
    """A setting whose key is `TASK:name` holds on that task alone. `Several` make a row each."""
    suite = find_suite(target) or _suite_of_task(target)
    if algorithms:
        suite = suite.entering(*algorithms)
    by_task: dict[str, dict[str, Any]] = defaultdict(dict)
    for key, value in settings.items():
        task, _, name = key.rpartition(":")
        if task and isinstance(value, Several):
            raise InputError(f"{key} takes one value. Put a tuple in brackets.")
        by_task[task][name] = value
    everywhere = by_task.pop("", {})
    choices = [value if isinstance(value, Several) else [value] for value in everywhere.values()]
    each_way = [dict(zip(everywhere, values, strict=True)) for values in product(*choices)]
    entries = [entry.with_settings(way) for entry in suite.entries for way in each_way]
    entries = [replace(entry, tuned=by_task or entry.tuned) for entry in entries]
    ranking = [*map(Criterion, rank_by)] or suite.ranking
    return replace(suite, entries=entries, ranking=ranking).varied(**variation)


def find_suite(name: str) -> Suite | None:
    """A stock suite, one of its rungs such as `uqd[budget=76800]`, or `file.py:NAME`."""
    place, attribute, _ = parsed = TaskId.parse(name)
    if not place:
        rungs = suites[attribute].rungs() if attribute in suites else []
        return next((rung for rung in rungs if rung.name == name), None)
    defined = vars(import_place(place))
    own = {key: value for key, value in defined.items() if isinstance(value, Suite)}
    if own and attribute not in defined and not parsed.versioned:
        raise unknown_name(f"suite in {place}:", attribute, own)
    return own.get(attribute)


def _suite_of_task(target: str) -> Suite:
    try:
        task = spec(target)
    except UnknownNameError:
        if "-v" in target or target.startswith(tuple(name.split("-")[0] for name in registry)):
            raise
        raise unknown_name("suite or task", target, [*suites, *registry]) from None
    return Suite(task.id, tasks=[task.id], entries=_FOR_A_LONE_TASK, description=task.description)


def run_and_show(suite: Suite, out: Path | None, *, figures: bool, **options: Any) -> bool:
    """Returns whether every run succeeded."""
    from uqdbench.results.own_files import OwnFiles
    from uqdbench.views.gallery import figure_names, write_figures
    from uqdbench.views.tables import MARK_LEGEND, as_text

    folder = out or Path("results") / file_stem(suite.name)
    if figures:
        OwnFiles(folder).require_free(figure_names(suite.tasks))
    board = run_into(folder, suite, **options)
    if len(board.runs):
        if board.among_published is board:
            print(as_text(board))
        else:
            print(
                as_text(board.among_published, set(board.runs["algorithm"])), MARK_LEGEND, sep="\n"
            )
        if figures:
            write_figures(board, folder)
        print(f"Results are in {folder}.")
    show_failures(board.failures)
    return not board.failures


def run_into(folder: Path, suite: Suite, **options: Any) -> Board:
    from uqdbench.results.experiment import run_suite

    try:
        return run_suite(suite, folder, **options)
    except KeyboardInterrupt:
        print(f"\nStopped. Finished runs are in {folder}; add --resume to go on.", file=sys.stderr)
        sys.exit(130)


def show_failures(failures: Iterable[Failure]) -> None:
    """Each cause once."""
    by_cause = defaultdict(list)
    for failure in failures:
        by_cause[failure.cause].append(failure.run)
    for cause, runs in by_cause.items():
        others = f" (and {len(runs) - 1} more)" if len(runs) > 1 else ""
        print(f"error: {Failure(runs[0] + others, cause)}", file=sys.stderr)
