"""Keeping a published leaderboard up to date."""

import shutil
from dataclasses import replace
from pathlib import Path

from uqdbench.core.files import write_text
from uqdbench.core.folders import shipped
from uqdbench.evaluation.runner import Result
from uqdbench.execution.jobs import Job, jobs_of
from uqdbench.execution.workers import Workers
from uqdbench.results.board import Board, Rules
from uqdbench.results.records import Record, RunKey
from uqdbench.results.store import Store, carry_out
from uqdbench.suites.suite import Suite
from uqdbench.views.tables import LEGEND, as_markdown, tables_of

BESIDE_PUBLISHED = "beside_published.csv"


def published(suite: str, root: Path | None = None) -> Board | None:
    """The leaderboard that ships with uqdbench for this suite, if there is one."""
    root = shipped("leaderboards") if root is None else root
    names = {path.parent.name for path in root.glob("*/runs.csv")}
    return Board.read(root / suite) if suite in names else None


def update(
    suite: Suite, root: Path, workers: Workers, *, progress: bool = True
) -> tuple[Board, int]:
    """Run what `root/<suite>` lacks or holds out of date. Returns the board and how many ran."""
    folder, jobs = root / suite.name, jobs_of(suite)
    before = published(suite.name, root)
    good = {each.key: each for each in before.records() if each.intact} if before else {}
    # Finished runs wait outside the published folder, so that an interruption loses none.
    pending = Store(root.parent / "results" / "unpublished" / suite.name)
    waiting = pending.missing(job for job in jobs if job.key not in good)
    failures = carry_out(waiting, workers, pending.put_scores, progress=progress)

    board = Board.of(Rules.of(suite), _records(jobs, good, pending))
    if not failures:
        changed = before is None or before.texts() != board.texts()
        _write_figures(suite, jobs, board, folder, again=changed)
        write_text(folder / "README.md", page(suite, board))
        board.write(folder)
        shutil.rmtree(pending.folder, ignore_errors=True)
    return replace(board, failures=tuple(failures)), len(waiting)


def _records(jobs: list[Job], good: dict[RunKey, Record], pending: Store) -> list[Record]:
    found = (good.get(job.key) or pending.get(job.key) for job in jobs)
    return [record for record in found if record]


def _write_figures(suite: Suite, jobs: list[Job], board: Board, folder: Path, again: bool) -> None:
    """Only when the numbers changed, since another matplotlib would draw other bytes."""
    from uqdbench.views.figures import plot_curves, save

    if _has_curves(board) and (again or not (folder / "curves.png").exists()):
        save(plot_curves(board), folder / "curves.png")
    if suite.showcase and (again or not (folder / "showcase.png").exists()):

        def replay(task: str, label: str, **options: bool) -> Result:
            return next(job for job in jobs if job.key[:2] == (task, label)).result(**options)

        save(suite.showcase(replay), folder / "showcase.png")


def _has_curves(board: Board) -> bool:
    return len(board.history) > len(board.runs)


def page(suite: Suite, board: Board) -> str:
    parts = [
        f"# {as_markdown(suite.name)}",
        as_markdown(suite.description),
        f"`uqdbench leaderboard {suite.name}` writes this page from [runs.csv](runs.csv). {LEGEND}",
        *(table.markdown() for table in tables_of(board)),
    ]
    if _has_curves(board):
        parts.append("## Curves\n\n![Median and quartiles against evaluations](curves.png)")
    if suite.showcase:
        parts.append("## One run\n\n![A picture of one run](showcase.png)")
    return "\n\n".join(parts) + "\n"
