"""Results as one interactive HTML page, which needs no network."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import jinja2
from plotly.offline import get_plotlyjs

from uqdbench.core.checks import as_non_negative
from uqdbench.core.errors import InputError
from uqdbench.core.version import VERSION
from uqdbench.results.board import Board, published
from uqdbench.results.own_files import OwnFiles
from uqdbench.results.pool import Pool
from uqdbench.suites.listed import suites
from uqdbench.views.gallery import PICTURED_PER_TASK
from uqdbench.views.page.archives import archives_in
from uqdbench.views.page.boards import Rung
from uqdbench.views.page.terms import WORDS, Term

_PAGE = "index.html"
_SOURCES = Path(__file__).with_name("page")
# They share one scope, in this order.
_SCRIPTS = ("charts", "tables", "lines", "curves", "solution", "panel", "archives", "report")


@dataclass(frozen=True)
class _Chapter:
    """A board at each of its budgets, the largest last."""

    name: str
    rungs: Sequence[Rung]
    yours: bool = False

    def terms(self) -> dict[str, list[Term]]:
        found: dict[str, dict[str, Term]] = {}
        for rung in self.rungs:
            for title, terms in rung.terms().items():
                found.setdefault(title, {}).update({term.name.lower(): term for term in terms})
        return {title: [own[name] for name in sorted(own)] for title, own in found.items() if own}


def write_report(folder: str | Path, *, replay_seconds: float = 2.0) -> Path:
    """Write `index.html` into a results folder: one interactive page, which needs no network.

        page = uqdbench.write_report("results/uqd")

    `folder` is what `run_suite` or `uqdbench run` wrote, in today's format or an earlier one. The
    page has its tables, its curves, and the first seed's archives of the best four algorithms on
    each task. Runs that were made on the terms of a published board stand among its rows, and are
    marked. A task of your own must be registered for its archives to be drawn.

    `replay_seconds` is the processor time, for each pictured run, after which no more elites get a
    drawing and a cloud of noisy outcomes. The best come first, and then a random choice. The
    default is enough for all of them, unless each is a slow simulation.

    It returns the page's path. It raises `InputError` if the folder holds no finished run, or an
    `index.html` that uqdbench did not write.
    """
    seconds = as_non_negative("replay_seconds", replay_seconds)
    folder = Path(folder)
    board = _finished(folder)
    OwnFiles(folder).require_free([_PAGE])
    return _write([_Chapter(board.rules.name, [_own_rung(board, folder, seconds)])], folder)


def write_boards(
    out: str | Path, folders: Iterable[str | Path] = (), *, replay_seconds: float = 2.0
) -> Path:
    """Write `index.html` into `out`: the page of `write_report`, for all published boards.

    The page is one file, so any static host can serve it. `out` is made if need be.

    `folders` are results folders of your own. Runs that were made on the terms of a published board
    join it, and are marked. Any other folder becomes a board of its own. Only your runs have
    archives, and `replay_seconds` is as for `write_report`.

    It returns the page's path. It raises `InputError` if a folder holds no finished run, if one
    name stands for different algorithms on a board, or if `out` has an `index.html` that uqdbench
    did not write.
    """
    seconds = as_non_negative("replay_seconds", replay_seconds)
    given = [folders] if isinstance(folders, str | Path) else folders
    places = {Path(each).resolve(): Path(each) for each in given}.values()
    own = {folder: _finished(folder) for folder in places}
    OwnFiles(Path(out)).require_free([_PAGE])
    chapters = []
    for name, suite in suites.items():
        rungs = []
        for board in filter(None, (published(rung.name) for rung in suite.rungs())):
            joining = {
                folder: own.pop(folder) for folder in list(own) if _joins(own[folder], board)
            }
            rungs.append(_joined_rung(board, joining, seconds) if joining else Rung(board))
        if rungs:
            chapters.append(_Chapter(name, rungs, any(rung.yours for rung in rungs)))
    for folder, board in own.items():
        name = f"{board.rules.name} ({folder.resolve().name})"
        if name in (chapter.name for chapter in chapters):
            name += f" {len(chapters) + 1}"
        chapters.append(_Chapter(name, [_own_rung(board, folder, seconds)], yours=True))
    return _write(chapters, Path(out))


def _finished(folder: Path) -> Board:
    board = Board.read(folder)
    if board.runs.empty:
        raise InputError(f"{folder} holds no finished run.")
    return board


def _own_rung(board: Board, folder: Path, seconds: float) -> Rung:
    ranked = board.among_published
    yours = () if ranked is board else set(board.runs["algorithm"])
    return Rung(ranked, yours, archives_in({folder: board}, seconds))


def _joins(own: Board, board: Board) -> bool:
    return own.rules.beside_published and own.rules.name == board.rules.name


def _joined_rung(board: Board, own: dict[Path, Board], seconds: float) -> Rung:
    """The whole published board, ranked by its own rules, with these folders' runs among it."""
    mine = Pool.of(list(own)).own
    given = {name for each in own.values() for name in each.runs["algorithm"]}
    if clashing := given - set(mine.runs["algorithm"]):  # A pool renames them.
        raise InputError(
            f"In {' and '.join(map(str, own))}, {min(clashing)} stands for different code or "
            "settings. Leave a folder out, or give one of them another name."
        )
    mine = replace(mine, rules=replace(board.rules, beside_published=True))
    tasks = set(mine.runs["task"])
    elsewhere = [each for each in board.records() if each.key.task not in tasks]
    return Rung(
        Board.of(board.rules, mine.among_published.records() + elsewhere),
        set(mine.runs["algorithm"]),
        archives_in(own, seconds),
    )


def _write(chapters: Sequence[_Chapter], folder: Path) -> Path:
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_SOURCES),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    page = templates.get_template("report.html").render(
        chapters=chapters,
        words=WORDS,
        pictured=PICTURED_PER_TASK,
        version=VERSION,
        data=[{"name": each.name, "rungs": [r.data() for r in each.rungs]} for each in chapters],
        plotly=get_plotlyjs(),
        style=(_SOURCES / "report.css").read_text("utf-8"),
        script="\n".join((_SOURCES / f"{name}.js").read_text("utf-8") for name in _SCRIPTS),
    )
    OwnFiles(folder).write({_PAGE: page.encode()})
    return folder / _PAGE
