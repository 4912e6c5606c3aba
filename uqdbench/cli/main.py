"""The command line: argument parsing only. Commands import their work late, to start quickly."""

import os
import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from uqdbench.cli.pairs import parsed_pairs
from uqdbench.core.errors import InputError
from uqdbench.core.folders import PACKAGE, is_checkout
from uqdbench.core.user_files import import_place

app = typer.Typer(
    help="Benchmark Quality-Diversity algorithms under uncertainty.",
    add_completion=False,
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)


def _option(name: str, metavar: str, text: str, **more: Any) -> Any:
    return typer.Option(name, metavar=metavar, help=text, show_default=False, **more)


Texts = list[str] | None
Algorithms = Annotated[
    Texts, _option("--algorithm", "NAME", "A name or file.py:Class. Repeat it for several.")
]
Tasks = Annotated[Texts, _option("--task", "ID", "Only this task of the suite. Repeatable.")]
Seeds = Annotated[int | None, _option("--seeds", "N", "Seeds 0 to N-1.", min=1, max=100_000)]
Set = Annotated[
    Texts,
    _option(
        "--set", "KEY=VALUE", "A parameter of the algorithm. TASK:KEY=VALUE tunes it on one task."
    ),
]
TaskSet = Annotated[Texts, _option("--task-set", "KEY=VALUE", "A parameter of the task.")]
Out = Annotated[Path | None, _option("--out", "DIR", "By default results/<name>.")]
Resume = Annotated[bool, typer.Option("--resume", help="Skip the runs in DIR.")]
Jobs = Annotated[int | None, _option("--jobs", "N", "Processes; one a core by default.", min=1)]
Scheduler = Annotated[str | None, _option("--scheduler", "ADDRESS", "Run on this Dask cluster.")]
Timeout = Annotated[float | None, _option("--timeout", "SECONDS", "The most one run may take.")]
Imports = Annotated[
    Texts, _option("--import", "FILE.py", "Registers your own tasks, to draw their archives.")
]
ReplaySeconds = Annotated[
    float, _option("--replay-seconds", "S", "Time for drawing a run's elites; 2 by default.")
]
SuiteName = Annotated[str | None, typer.Argument(metavar="[SUITE]", help="All, by default.")]
Root = Annotated[Path | None, _option("--dir", "DIR", "Another folder than leaderboards/.")]
Sources = Annotated[
    list[str],
    typer.Argument(metavar="DIR...", help="Results folders, or a published board's name."),
]
Score = Annotated[str | None, _option("--score", "COLUMN", "By default what the board ranks by.")]


@app.command("list")
def list_all() -> None:
    """List the tasks with their declared uncertainty, the algorithms and the suites."""
    from uqdbench.cli.describe import listing

    print(listing())


@app.command()
def describe(
    names: list[str],
    only_bibtex: Annotated[
        bool, typer.Option("--bibtex", help="Print only the papers behind them.")
    ] = False,
) -> None:
    """Describe tasks, algorithms or suites."""
    from uqdbench.cli.describe import bibtex, description

    print(bibtex(names) if only_bibtex else "\n\n".join(map(description, names)))


@app.command()
def run(
    target: Annotated[str, typer.Argument(metavar="SUITE_OR_TASK")],
    algorithm: Algorithms = None,
    task: Tasks = None,
    seeds: Seeds = None,
    seed: Annotated[
        list[int] | None, _option("--seed", "K", "Only this seed, as in a job array.", min=0)
    ] = None,
    budget: Annotated[int | None, _option("--budget", "N", "Evaluations a run.", min=1)] = None,
    reevaluations: Annotated[
        int | None, _option("--reevaluations", "N", "Score each elite by N samples.", min=2)
    ] = None,
    rank_by: Annotated[
        Texts, _option("--rank-by", "COLUMN", "Such as headline. Later ones break ties.")
    ] = None,
    settings: Set = None,
    task_settings: TaskSet = None,
    out: Out = None,
    resume: Resume = False,
    figures: Annotated[bool, typer.Option(help="Draw DIR/figures.")] = True,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    timeout: Timeout = None,
) -> None:
    """Run a suite or a task, print the tables, and write the CSVs and figures."""
    from uqdbench.cli.run import chosen_suite, run_and_show

    if seeds and seed:
        raise InputError("Give --seeds or --seed, not both.")
    suite = chosen_suite(
        target,
        algorithm or [],
        parsed_pairs(settings),
        rank_by or [],
        budget=budget,
        reevaluations=reevaluations,
        task_settings=parsed_pairs(task_settings),
    )
    succeeded = run_and_show(
        suite,
        out,
        figures=figures,
        seeds=range(seeds) if seeds else seed or None,
        tasks=task,
        resume=resume,
        jobs=jobs,
        scheduler=scheduler,
        timeout=timeout,
    )
    raise typer.Exit(0 if succeeded else 1)


@app.command()
def sweep(
    task: str,
    algorithm: Annotated[list[str], _option("--algorithm", "NAME", "Repeat it for several.")],
    budget: Annotated[str | None, _option("--budget", "N", "Evaluations a run.")] = None,
    settings: Set = None,
    task_settings: TaskSet = None,
    seeds: Seeds = None,
    out: Out = None,
    resume: Resume = False,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    timeout: Timeout = None,
) -> None:
    """Plot the gap along the one setting that has several values, as in --task-set genes=8,32."""
    from uqdbench.cli.sweep import chosen_sweep, sweep_and_show

    of_task = parsed_pairs([*(task_settings or []), *([f"budget={budget}"] if budget else [])])
    succeeded = sweep_and_show(
        chosen_sweep(task, algorithm, parsed_pairs(settings), of_task),
        out,
        seeds=range(seeds) if seeds else None,
        resume=resume,
        jobs=jobs,
        scheduler=scheduler,
        timeout=timeout,
    )
    raise typer.Exit(0 if succeeded else 1)


@app.command()
def score(
    file: Path,
    task: Annotated[str, _option("--task", "ID", "The task to score it on.")],
    task_settings: TaskSet = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
    plot: Annotated[Path | None, _option("--plot", "FILE", "Draw the archives here.")] = None,
    gene_bounds: Annotated[
        Texts,
        _option("--gene-bounds", "LOW,HIGH", "The genes' range. Give it once, or for each gene."),
    ] = None,
    clip: Annotated[bool, typer.Option("--clip", help="Clip genes to their range.")] = False,
    unchecked: Annotated[
        bool, typer.Option("--no-check", help="Take beliefs that cannot be the task's.")
    ] = False,
    columns: Annotated[
        str | None, _option("--columns", "ORDER", "Without a header: descriptor,fitness,genes.")
    ] = None,
    solutions_only: Annotated[
        bool, typer.Option("--solutions-only", help="Ignore the stored fitness and descriptors.")
    ] = False,
    reevaluations: Annotated[
        int | None, _option("--reevaluations", "N", "Estimate from N samples, not exactly.")
    ] = None,
    reduce: Annotated[str, _option("--reduce", "mean|median", "Of those samples.")] = "mean",
) -> None:
    """Score an archive saved by pyribs, QDax, pymap_elites or uqdbench."""
    from uqdbench.cli.score import parse_gene_bounds, show_scores
    from uqdbench.interop.saved import load_archive
    from uqdbench.interop.scoring import correct
    from uqdbench.tasks.registry import make

    chosen = make(task, **parsed_pairs(task_settings))
    saved = load_archive(
        file,
        chosen,
        gene_bounds=parse_gene_bounds(gene_bounds) if gene_bounds else None,
        clip=clip,
        check=not unchecked,
        solutions_only=solutions_only,
        columns=columns,
    )
    archives = correct(chosen, *saved, check=False, reevaluations=reevaluations, reduce=reduce)
    show_scores(archives, as_json=as_json, plot=plot)


@app.command()
def check(
    algorithm: Annotated[str, typer.Argument(metavar="FILE.py:CLASS")],
    settings: Set = None,
    task: Annotated[str | None, _option("--task", "ID", "Check on this task alone.")] = None,
) -> None:
    """Hold an algorithm to the interface, and say what to mend."""
    from uqdbench.evaluation.contract import check as findings_of

    findings = findings_of(algorithm, task, **parsed_pairs(settings))
    print(*findings, sep="\n")
    raise typer.Exit(0 if all(findings) else 1)


@app.command()
def report(
    folder: Annotated[Path, typer.Argument(metavar="DIR")],
    imports: Imports = None,
    replay_seconds: ReplaySeconds = 2.0,
) -> None:
    """Write DIR/index.html: one interactive page, which needs no network, of the results in DIR."""
    from uqdbench.views.report import write_report

    for place in imports or []:
        import_place(place)
    print(f"Wrote {write_report(folder, replay_seconds=replay_seconds)}.")


@app.command()
def boards(
    folders: Annotated[list[Path] | None, typer.Argument(metavar="[DIR]...")] = None,
    out: Annotated[Path, _option("--out", "DIR", "By default results/boards.")] = Path(
        "results/boards"
    ),
    imports: Imports = None,
    replay_seconds: ReplaySeconds = 2.0,
) -> None:
    """Write that page for all published boards, with your results in each DIR among them."""
    from uqdbench.views.report import write_boards

    for place in imports or []:
        import_place(place)
    print(f"Wrote {write_boards(out, folders or [], replay_seconds=replay_seconds)}.")


@app.command()
def compare(
    sources: Sources,
    algorithm: Annotated[
        str | None, _option("--algorithm", "NAME", "The one to test; by default your own.")
    ] = None,
    against: Annotated[
        Texts, _option("--against", "NAME", "A rival. Repeat it for several; all by default.")
    ] = None,
    task: Tasks = None,
    score: Score = None,
    by: Annotated[
        str, _option("--by", "rival|task", "A table, and a correction, for each of these.")
    ] = "rival",
    out: Annotated[Path | None, _option("--out", "FILE", "A .tex, .md, .csv or .txt.")] = None,
    kind: Annotated[
        str | None, _option("--format", "NAME", "text, markdown, latex or csv.")
    ] = None,
    standalone: Annotated[bool, typer.Option("--standalone", help="A whole document.")] = False,
) -> None:
    """Test one algorithm against others: differences, intervals and corrected p-values."""
    from uqdbench.cli.compare import compare_and_show

    chosen = {"algorithm": algorithm, "against": against or None, "tasks": task or None}
    compare_and_show(sources, out, kind, standalone, score=score, by=by, **chosen)


@app.command()
def plot(
    sources: Sources,
    algorithm: Annotated[
        Texts, _option("--algorithm", "NAME", "Yours or a published one. Repeat it for several.")
    ] = None,
    task: Tasks = None,
    score: Score = None,
    profile: Annotated[bool, typer.Option("--profile", help="A performance profile.")] = False,
    log: Annotated[bool, typer.Option("--log", help="A logarithmic axis of scores.")] = False,
    width: Annotated[
        str, _option("--width", "column|page|INCHES", "By default a column for up to four panels.")
    ] = "journal",
    out: Annotated[Path | None, _option("--out", "FILE", "By default curves.pdf.")] = None,
) -> None:
    """Draw chosen algorithms' curves or profiles, at the size of a journal's figure."""
    from uqdbench.cli.compare import plot_and_save

    chosen = {"algorithms": algorithm or None, "tasks": task or None}
    plot_and_save(sources, out, profile, log, width, score=score, **chosen)


@app.command()
def leaderboard(
    suite: SuiteName = None,
    root: Root = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    timeout: Timeout = None,
) -> None:
    """Bring leaderboards/ up to date, running only what is missing or has changed."""
    _use_this_checkout()
    from uqdbench.cli.leaderboards import update_all
    from uqdbench.execution.workers import Workers

    workers = Workers(jobs=jobs, scheduler=scheduler, timeout=timeout)
    raise typer.Exit(0 if update_all(suite, root, workers) else 1)


@app.command()
def verify(
    suite: SuiteName = None,
    algorithm: Annotated[Texts, _option("--algorithm", "LABEL", "Replay only its runs.")] = None,
    task: Tasks = None,
    seeds: Annotated[
        int | None, _option("--seeds", "N", "Replay only seeds below N; 0 replays none.", min=0)
    ] = None,
    fresh: Annotated[
        bool, typer.Option("--fresh", help="Run on unseen seeds and instances, and compare.")
    ] = False,
    root: Root = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
) -> None:
    """Check every published row and table, and replay the runs."""
    _use_this_checkout()
    from uqdbench.cli.leaderboards import verify_all
    from uqdbench.execution.workers import Workers

    workers = Workers(jobs=jobs, scheduler=scheduler)
    passed = verify_all(
        suite, root, workers, labels=algorithm or [], tasks=task or [], seeds=seeds, fresh=fresh
    )
    raise typer.Exit(0 if passed else 1)


@app.command("best-known")
def best_known() -> None:
    """Make the best-known archives in leaderboards/ again. It takes a few minutes."""
    _use_this_checkout()
    from uqdbench.cli.best_known import make_best_known

    make_best_known()


def _use_this_checkout() -> None:
    """In a checkout, its own baselines and leaderboards are meant, not an installed copy's."""
    if is_checkout(Path.cwd()) and PACKAGE.parent != Path.cwd().resolve():
        environment = {key: value for key, value in os.environ.items() if key != "PYTHONSAFEPATH"}
        os.execve(sys.executable, [sys.executable, "-m", "uqdbench", *sys.argv[1:]], environment)


def main() -> None:
    sys.path.append(str(Path.cwd()))  # So that `module:Name` finds the user's modules.
    try:
        sys.exit(app(standalone_mode=False))
    except (InputError, OSError) as error:
        message = str(error)
    except typer.Abort:
        sys.exit(130)
    except Exception as error:
        if not hasattr(error, "format_message"):  # Which the parser's own errors have.
            raise
        message = error.format_message()
    print(
        message if "Usage:" in message else f"error: {' '.join(message.split())}", file=sys.stderr
    )
    sys.exit(2)
