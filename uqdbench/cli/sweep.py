"""`uqdbench sweep`."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from tabulate import tabulate

from uqdbench.cli.pairs import Several
from uqdbench.cli.run import run_into, show_failures
from uqdbench.core.errors import InputError
from uqdbench.core.files import file_stem
from uqdbench.results.own_files import OwnFiles
from uqdbench.results.sweep import Sweep
from uqdbench.suites.suite import Entry
from uqdbench.tasks.registry import spec
from uqdbench.views.tables import heading, number

_TABLE, _FIGURE = "sweep.csv", "figures/sweep.png"


def chosen_sweep(
    task: str,
    algorithms: Sequence[str],
    settings: Mapping[str, Any],
    task_settings: Mapping[str, Any],
) -> Sweep:
    owners = {"task": dict(task_settings), "algorithm": dict(settings)}
    swept = [
        (of, key) for of, own in owners.items() for key in own if isinstance(own[key], Several)
    ]
    if len(swept) != 1:
        raise InputError(
            f"A sweep needs one setting with several values, and has {len(swept)}. Write them "
            "as in --task-set genes=8,32, --set samples=1,4 or --budget 10000,100000."
        )
    ((of, key),) = swept
    values = owners[of].pop(key)
    entries = [Entry(name, owners["algorithm"]) for name in algorithms]
    return Sweep(spec(task, **owners["task"]).id, entries, key, values, of)


def sweep_and_show(sweep: Sweep, out: Path | None, **options: Any) -> bool:
    """Returns whether every run succeeded."""
    from uqdbench.views.figures import rendered
    from uqdbench.views.sweeps import plot_sweep

    suite = sweep.suite()
    files = OwnFiles(out or Path("results") / file_stem(f"{suite.name}-{sweep.task}"))
    files.require_free([_TABLE, _FIGURE])
    board = run_into(files.folder, suite, **options)
    if len(board.runs) and len(table := sweep.table(board)):
        text = table.to_csv(index=False, lineterminator="\n")
        files.write({_TABLE: text.encode(), _FIGURE: rendered(plot_sweep(table))})
        medians = table.assign(median=table["median"].map(number)).astype({sweep.setting: str})
        rows = medians.pivot(index="algorithm", columns=sweep.setting, values="median")
        rows = rows[medians[sweep.setting].unique()].fillna("")
        print(f"Median {heading(table['measure'].iloc[0])} by {sweep.setting}")
        print(tabulate(rows, "keys", disable_numparse=True), f"\nResults are in {files.folder}.")
    show_failures(board.failures)
    return not board.failures
