"""The saved archives of a results folder, and the figures that `uqdbench run` leaves there."""

from collections.abc import Iterator
from pathlib import Path

from uqdbench.core.errors import InputError
from uqdbench.evaluation.correction import Archives
from uqdbench.results.board import Board
from uqdbench.results.records import RunKey, file_stem
from uqdbench.results.store import Store
from uqdbench.tasks.registry import make
from uqdbench.views.figures import plot_archives, plot_curves, plot_variance, save

PICTURED_PER_TASK = 4


def best_archives(board: Board, folder: Path) -> Iterator[tuple[str, dict[str, Archives]]]:
    """For each task, the first seed's archives of the best algorithms whose runs are saved."""
    store = Store(folder / "runs")
    firsts = board.runs.drop_duplicates(["task", "algorithm"])
    keys = {row[:2]: RunKey(*row) for row in firsts[list(RunKey._fields)].itertuples(index=False)}
    for task_id, entrants in board.leaderboard.groupby("task", sort=False):
        try:
            # Reading results must import nothing that the file names.
            task = make(str(task_id)) if ":" not in str(task_id).partition("[")[0] else None
        except InputError:
            continue  # A user's own task, which this process does not know.
        named = {}
        for name in entrants["algorithm"].head(PICTURED_PER_TASK):
            record = store.get(keys[task_id, name], arrays=True)
            if task and record and record.arrays:
                named[name] = record.archives(task)
        if named:
            yield str(task_id), named


def write_figures(board: Board, folder: Path) -> None:
    figures = folder / "figures"
    save(plot_curves(board), figures / "curves.png")
    for task_id, named in best_archives(board, folder):
        save(plot_archives(named), figures / f"archives-{file_stem(task_id)}.png")
        if any(len(set(each.corrected.variance)) > 1 for each in named.values()):
            save(plot_variance(named), figures / f"variance-{file_stem(task_id)}.png")
