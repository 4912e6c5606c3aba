"""The page of a published board, and its pictures."""

import io
from pathlib import Path

from uqdbench.core.files import replacing, write_text
from uqdbench.core.settings import parse_label
from uqdbench.evaluation.runner import Result
from uqdbench.execution.jobs import Job
from uqdbench.results.board import Board, published_folder
from uqdbench.results.curves import has_curves
from uqdbench.suites.suite import Suite
from uqdbench.views.tables import as_markdown, legend, tables_of


def illustrate(suite: Suite, jobs: list[Job], board: Board, folder: Path, changed: bool) -> None:
    """Pictures are drawn only when the numbers changed, as another matplotlib gives other bytes."""
    from uqdbench.views.figures import save

    def replay(task: str, label: str, **options: bool) -> Result:
        chosen = (job for job in jobs if (job.plan.task.id, job.plan.label) == (task, label))
        return next(chosen).result(**options)

    if has_curves(board) and (changed or not (folder / "curves.png").exists()):
        save_curves(board, folder / "curves.png")
    if suite.showcase and (changed or not (folder / "showcase.png").exists()):
        save(suite.showcase(replay), folder / "showcase.png")
    write_text(folder / "README.md", page(suite, board))


def save_curves(board: Board, path: Path) -> None:
    """In 256 colours, which takes a third of the bytes that ship with each board."""
    from PIL import Image

    from uqdbench.views.curves import plot_curves
    from uqdbench.views.figures import rendered

    picture = Image.open(io.BytesIO(rendered(plot_curves(board)))).convert("RGB")
    with replacing(path) as file:
        picture.quantize(256, dither=Image.Dither.NONE).save(file, "png", optimize=True)


def page(suite: Suite, board: Board) -> str:
    command = f"uqdbench leaderboard {parse_label(suite.name)[0]}"
    parts = [f"# {as_markdown(suite.name)}", as_markdown(suite.description)]
    if suite.instances:
        parts[-1] += " Seed k runs instance k."
    if suite.ladder:
        inside = {
            rung.budget: published_folder(rung.name, Path()).name for rung in suite.rungs()[:-1]
        }
        links = [f"[{budget:,}]({folder}/README.md)" for budget, folder in inside.items()]
        parts.append(f"It is also published at {' and '.join(links)} evaluations.")
    parts.append(f"`{command}` writes this page from [runs.csv](runs.csv). {legend(board)}")
    parts += [table.markdown() for table in tables_of(board)]
    if has_curves(board):
        parts.append("## Curves\n\n![The first algorithms against evaluations](curves.png)")
    if suite.showcase:
        parts.append("## One run\n\n![A picture of one run](showcase.png)")
    return "\n\n".join(parts) + "\n"
