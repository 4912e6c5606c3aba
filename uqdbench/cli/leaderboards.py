"""`uqdbench leaderboard` and `uqdbench verify`."""

import secrets
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from uqdbench.cli.run import find_suite, show_failures
from uqdbench.core.errors import InputError, unknown_name
from uqdbench.core.folders import PACKAGE, is_checkout, shipped
from uqdbench.execution.jobs import Job, jobs_of
from uqdbench.execution.workers import Workers
from uqdbench.results.fresh import try_fresh
from uqdbench.results.publish import update
from uqdbench.results.verify import verify
from uqdbench.suites.listed import stock_suite, suites
from uqdbench.suites.suite import Suite
from uqdbench.views.board_page import illustrate, page
from uqdbench.views.tables import heading, number


def _suites(name: str | None) -> list[Suite]:
    chosen = suites.values() if name is None else [find_suite(name) or stock_suite(name)]
    return [rung for suite in chosen for rung in suite.rungs()]


def update_all(name: str | None, root: Path | None, workers: Workers) -> bool:
    if root is None and not is_checkout(PACKAGE.parent):
        raise InputError("Run this in a checkout of uqdbench, or name a folder with --dir.")
    succeeded = True
    for suite in _suites(name):
        board, ran = update(suite, root or shipped("leaderboards"), workers, illustrate)
        show_failures(board.failures)
        state = "is left as it was" if board.failures else "is up to date"
        print(f"{suite.name} {state}: {ran} runs made now, {len(board.runs)} in all.")
        succeeded &= not board.failures
    return succeeded


def verify_all(
    name: str | None,
    root: Path | None,
    workers: Workers,
    *,
    labels: Sequence[str],
    tasks: Sequence[str],
    seeds: int | None,
    fresh: bool,
) -> bool:
    chosen = _suites(name)
    jobs = [job for suite in chosen for job in jobs_of(suite)]
    known_labels = sorted({job.plan.label for job in jobs})
    known_tasks = sorted({task for suite in chosen for task in suite.tasks})
    for kind, given, known in (("entry", labels, known_labels), ("task", tasks, known_tasks)):
        for each in set(given) - set(known):
            raise unknown_name(kind, each, known)

    def replay(job: Job) -> bool:
        listed = job.plan.label in (labels or known_labels) and job.plan.task.id in (
            tasks or known_tasks
        )
        return listed and (seeds is None or job.seed < seeds)

    if seeds != 0 and not any(map(replay, jobs)):
        raise InputError("No published run is of that algorithm on that task.")
    passed, root = True, root or shipped("leaderboards")
    for suite in chosen:
        verdict = verify(suite, root, workers, page, lambda job: not fresh and replay(job))
        for problem in verdict.problems:
            print(f"{suite.name}: {problem}", file=sys.stderr)
        print(
            f"{suite.name}: {verdict.exact} runs replayed exactly, {verdict.close} within the "
            f"seeds' spread, {len(verdict.problems)} problems."
        )
        passed &= not verdict.problems
        if fresh and not verdict.problems:
            passed &= _holds_on_fresh_seeds(suite, root, workers, replay)
    return passed


def _holds_on_fresh_seeds(
    suite: Suite, root: Path, workers: Workers, chosen: Callable[[Job], bool]
) -> bool:
    offset = secrets.choice(range(10**6, 10**9, 1000))
    trials = try_fresh(suite, root, workers, chosen, offset)
    for each in trials:
        print(
            f"{suite.name}: {each.label} has a mean {heading(each.measure)} of "
            f"{number(each.fresh)} on seeds from {offset}, against {number(each.published)}: "
            f"{'WORSE than' if each.outside else 'no worse than'} its published spread allows."
        )
    return not any(each.outside for each in trials)
