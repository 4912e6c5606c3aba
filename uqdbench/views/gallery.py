"""The saved archives of a results folder, and the figures that `uqdbench run` leaves there."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from uqdbench.core.files import unique_stem
from uqdbench.evaluation.correction import Archives
from uqdbench.results.board import Board
from uqdbench.results.migration import known_task
from uqdbench.results.own_files import OwnFiles
from uqdbench.results.records import RunKey
from uqdbench.results.store import Store
from uqdbench.suites.suite import INSTANCE

PICTURED_PER_TASK = 4

_CURVES = "figures/curves.png"


def best_archives(board: Board, folder: Path) -> Iterator[tuple[str, dict[str, Archives]]]:
    """For each task, the first seed's archives of the best algorithms whose runs are saved."""
    store = Store(folder / "runs")
    firsts = board.runs.drop_duplicates(["task", "algorithm"])
    keys = {row[:2]: RunKey(*row) for row in firsts[list(RunKey._fields)].itertuples(index=False)}
    for task_id, entrants in board.leaderboard.groupby("task", sort=False):
        named = {}
        for name in entrants["algorithm"].head(PICTURED_PER_TASK):
            record = store.get(keys[task_id, name], arrays=True)
            if record and record.arrays:
                instance = {key: value for key, value in record.row.items() if key == INSTANCE}
                if task := known_task(str(task_id), **instance):
                    named[name] = record.archives(task)
        if named:
            yield str(task_id), named


def figure_names(tasks: Iterable[str]) -> list[str]:
    """Those that `write_figures` may take."""
    return [_CURVES, *(_name(kind, task) for task in tasks for kind in ("archives", "variance"))]


def _name(kind: str, task_id: str) -> str:
    return f"figures/{kind}-{unique_stem(task_id)}.png"


def write_figures(board: Board, folder: Path) -> None:
    from uqdbench.views.curves import plot_curves
    from uqdbench.views.figures import plot_archives, plot_variance, rendered

    pictures = {_CURVES: rendered(plot_curves(board))}
    for task_id, named in best_archives(board, folder):
        pictures[_name("archives", task_id)] = rendered(plot_archives(named))
        if any(len(set(each.corrected.variance)) > 1 for each in named.values()):
            pictures[_name("variance", task_id)] = rendered(plot_variance(named))
    files = OwnFiles(folder)
    files.write(pictures)
    files.remove(
        name for name in files.names() if name.startswith("figures/") and name not in pictures
    )
