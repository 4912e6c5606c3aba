"""`uqdbench run`."""

import sys
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from uqdbench.core.errors import UnknownNameError, unknown_name
from uqdbench.core.files import write_text
from uqdbench.core.user_files import import_place
from uqdbench.execution.workers import Failure
from uqdbench.results.experiment import run_suite
from uqdbench.results.records import file_stem
from uqdbench.suites.listed import suites
from uqdbench.suites.suite import Entry, Suite
from uqdbench.tasks.registry import registry, spec

_FOR_A_LONE_TASK = (Entry("map-elites"), Entry("map-elites-sampling"))


def chosen_suite(
    target: str,
    algorithms: Sequence[str],
    settings: Mapping[str, Any],
    task_settings: Mapping[str, Any],
    budget: int | None,
) -> Suite:
    suite = find_suite(target) or _suite_of_task(target)
    if algorithms:
        suite = suite.entering(*algorithms)
    suite = replace(suite, entries=[entry.with_settings(settings) for entry in suite.entries])
    return suite.varied(budget=budget, task_settings=task_settings)


def find_suite(name: str) -> Suite | None:
    """A stock suite, or a user's own as `file.py:NAME`."""
    place, _, attribute = name.partition("[")[0].rpartition(":")
    if not place:
        return suites.get(name)
    defined = vars(import_place(place))
    own = {key: value for key, value in defined.items() if isinstance(value, Suite)}
    if own and attribute not in defined and "-v" not in attribute:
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


def run_and_show(
    suite: Suite, out: Path | None, *, compare: bool, figures: bool, **options: Any
) -> bool:
    """Returns whether every run succeeded."""
    folder = out or Path("results") / file_stem(suite.name)
    try:
        board = run_suite(suite, folder, **options)
    except KeyboardInterrupt:
        print(f"\nStopped. Finished runs are in {folder}; add --resume to go on.", file=sys.stderr)
        sys.exit(130)

    from uqdbench.results.board import as_csv
    from uqdbench.results.publish import BESIDE_PUBLISHED, published
    from uqdbench.views.tables import MARK_LEGEND, as_text

    if len(board.runs):
        theirs = published(suite.name) if compare and _is_stock(suite) else None
        if theirs:
            together = board.beside(theirs)
            write_text(folder / BESIDE_PUBLISHED, as_csv(together.leaderboard))
            print(as_text(together, marked=set(board.runs["algorithm"])))
            print(MARK_LEGEND)
        else:
            (folder / BESIDE_PUBLISHED).unlink(missing_ok=True)
            print(as_text(board))
        if figures:
            from uqdbench.views.gallery import write_figures

            write_figures(board, folder)
        print(f"Results are in {folder}.")
    show_failures(board.failures)
    return not board.failures


def _is_stock(suite: Suite) -> bool:
    """A user's suite may borrow a stock name, but then has no claim on its published rows."""
    stock = suites.get(suite.name)
    return stock is not None and replace(suite, entries=()) == replace(stock, entries=())


def show_failures(failures: Iterable[Failure]) -> None:
    """Each cause once."""
    by_cause = defaultdict(list)
    for failure in failures:
        by_cause[failure.cause].append(failure.run)
    for cause, runs in by_cause.items():
        others = f" (and {len(runs) - 1} more)" if len(runs) > 1 else ""
        print(f"error: {Failure(runs[0] + others, cause)}", file=sys.stderr)
