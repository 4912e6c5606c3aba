"""One algorithm against its rivals, as tables for a terminal, a README or a paper."""

import math
import textwrap
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from uqdbench.core.errors import InputError, unknown_name
from uqdbench.results.differences import OVERALL, Note, differences, families
from uqdbench.results.pool import Pool, Source
from uqdbench.results.ranking import CONFIDENCE
from uqdbench.results.selection import Names, chosen_tasks, criterion_of, scored
from uqdbench.results.significance import LEVEL
from uqdbench.suites.suite import Criterion
from uqdbench.views.latex import latex_file
from uqdbench.views.tables import Table, as_markdown, averaged, heading, short_names

_GROUPINGS = ("rival", "task")
_MOST_DECIMALS = 8


@dataclass(frozen=True, eq=False, kw_only=True)
class Comparison:
    """What `compare` found. Printing it gives `text()`."""

    #: A row for each task and rival. In the rows over all tasks, `task` is "overall".
    table: pd.DataFrame
    suite: str
    #: "median" or "mean", over the seeds.
    average: str
    #: "rival" or "task": what the rows of one printed table share.
    by: str
    _notes: list[Note]

    @property
    def notes(self) -> list[str]:
        """What a reader should know, such as where there were too few seeds."""
        return self._notes_on(self.table)

    def __repr__(self) -> str:
        return self.text()

    def _repr_markdown_(self) -> str:
        return self.markdown()

    def text(self) -> str:
        """The tables for a terminal, with the overall one last."""
        parts = [f"{each.title}\n{each.text()}" for each in self._tables(whole_names=True)]
        return "\n\n".join(
            [
                *parts,
                *(
                    textwrap.fill(each, 100, break_on_hyphens=False)
                    for each in self._explanations()
                ),
            ]
        )

    def markdown(self) -> str:
        """The tables in GitHub's Markdown."""
        tables = [each.markdown() for each in self._tables(whole_names=True)]
        return "\n\n".join([*tables, *map(as_markdown, self._explanations())])

    def latex(self, *, standalone: bool = False) -> str:
        """A booktabs float for each table, to `\\input`, or with `standalone` a whole document."""
        tables = [
            replace(table, note=" ".join([self._legend(rows), *self._notes_on(rows)]))
            for table, (_, rows) in zip(self._tables(), families(self.table, self.by), strict=True)
        ]
        return latex_file(tables, standalone=standalone)

    def csv(self) -> str:
        """`table` with every digit. A name that a spreadsheet would run as a formula is refused."""
        for name in self.table[["task", "algorithm", "rival", "score"]].to_numpy().flat:
            if name.lstrip().startswith(tuple("=+-@")):
                raise InputError(f"A spreadsheet would take {name!r} for a formula. Rename it.")
        return self.table.to_csv(index=False, lineterminator="\n").rstrip("\n")

    def _tables(self, *, whole_names: bool = False) -> list[Table]:
        tasks = [task for task in self.table["task"].unique() if task != OVERALL]
        names = {task: task for task in tasks} if whole_names else short_names(tasks)
        return [self._table(*family, names) for family in families(self.table, self.by)]

    def _table(self, shared: str, rows: pd.DataFrame, tasks: dict[str, str]) -> Table:
        first, scores = rows.iloc[0], rows["score"].map(heading)
        overall, one_score = first["task"] == OVERALL, scores.nunique() == 1
        columns = (
            {"task": rows["task"].map(tasks)} if shared == "rival" else {"rival": rows["rival"]}
        )
        columns |= {} if one_score else {"score": scores}
        cells = [self._cells(row, overall) for row in rows.to_dict("records")]
        headings = [
            "seeds",
            first["algorithm"],
            first["rival"] if shared == "rival" else "the rival",
        ]
        headings += ["difference", f"{CONFIDENCE:.0%} interval", "P(better)", "Holm p", "verdict"]
        if overall:
            where = f"overall on {self.suite}"
            what = (
                f"the mean over {len(tasks)} tasks of the {averaged(first['score'], self.average)}"
            )
        else:
            where = (
                f"against {first['rival']} on {self.suite}"
                if shared == "rival"
                else f"on {first['task']}"
            )
            what = f"the {averaged(first['score'] if one_score else 'score', self.average)}"
        if rows["lower_is_better"].nunique() == 1:
            what += f" ({'lower' if first['lower_is_better'] else 'higher'} is better)"
        else:
            columns["score"] = scores + rows["lower_is_better"].map(
                {True: " (min)", False: " (max)"}
            )
        return Table(
            f"{first['algorithm']} {where}: {what}",
            [*columns, *headings, *["tasks won/lost"] * overall],
            [[*names, *rest] for *names, rest in zip(*columns.values(), cells, strict=True)],
        )

    def _cells(self, row: dict[str, Any], overall: bool) -> list[str]:
        decimals = _decimals(row)

        def spelled(name: str, sign: str = "") -> str:
            return f"{row[name]:{sign if round(row[name], decimals) else ''}z,.{decimals}f}"

        cells = [
            "/".join(dict.fromkeys(map(str, (row["seeds"], row["rival_seeds"])))),
            spelled("value"),
            spelled("rival_value"),
            spelled("difference", "+"),
            "" if pd.isna(row["ci_low"]) else f"{spelled('ci_low')} to {spelled('ci_high')}",
            f"{row['probability']:.2f}",
            _p_value(row["p_holm"]),
            row["verdict"],
        ]
        if overall:
            others = self.table[
                (self.table["rival"] == row["rival"]) & (self.table["task"] != OVERALL)
            ]
            cells.append("/".join(str((others["verdict"] == v).sum()) for v in ("better", "worse")))
        return cells

    def _notes_on(self, rows: pd.DataFrame) -> list[str]:
        whole = rows is self.table
        about = (text for text, index in self._notes if whole or index.isin(rows.index).any())
        return list(dict.fromkeys(about))

    def _explanations(self) -> list[str]:
        return [self._legend(self.table), *self.notes]

    def _legend(self, rows: pd.DataFrame) -> str:
        name, tests = rows["algorithm"].iloc[0], " or ".join(sorted(set(rows["test"]) - {""}))
        chance = "on the same instance" if rows["paired"].all() else "in a pair of runs"
        legend = (
            f"The difference is {name} minus the rival. P(better) is the chance that it beats the "
            f"rival {chance}."
        )
        if tests:
            legend += (
                f" Holm p is from a two-sided {tests} test, corrected for the rows of its table, "
                f"and a verdict needs it below {LEVEL}."
            )
        if (rows["task"] == OVERALL).any():
            legend += (
                " Overall, the test is of each seed's mean over the tasks, and a task is won or "
                "lost by its verdict."
            )
        return legend


def _decimals(row: dict[str, Any]) -> int:
    """As in a board's tables, but enough that a small difference does not read as none."""
    largest, apart = max(abs(row["value"]), abs(row["rival_value"])), abs(row["difference"])
    usual = 0 if largest >= 10_000 else 1 if largest >= 100 else 4
    needed = -math.floor(math.log10(apart)) if apart else 0
    return max(usual, needed) if needed <= _MOST_DECIMALS else usual


def _p_value(p: float) -> str:
    return "" if pd.isna(p) else "<0.001" if p < 0.001 else f"{p:.3f}"


def compare(
    source: Source | Iterable[Source],
    algorithm: str | None = None,
    *,
    against: Names = None,
    tasks: Names = None,
    score: str | Criterion | None = None,
    by: str = "rival",
) -> Comparison:
    """Test one algorithm against others, on each task and overall.

        found = uqdbench.compare("results/landscapes", against=["aria", "extract-map-elites"])
        print(found.latex())

    `source` is a results folder, a `Board`, the name of a published board, or a list of these.
    Runs that were made on a published board's terms are joined by its runs. `algorithm` can be left
    out if the first source has just one of its own. The rivals in `against` are by default all the
    others, and the `tasks` all that it ran on. `score` is a column of runs.csv or a `Criterion`: by
    default what the board ranks by. `by` gives a table for each "rival" or for each "task", and
    Holm's correction is within each table.
    """
    if by not in _GROUPINGS:
        raise unknown_name("grouping", by, _GROUPINGS)
    pool = Pool.of(source)
    board, (name,) = pool.board, pool.algorithms([algorithm or pool.newcomer()])
    ran_on = list(pool.only([name]).runs["task"].unique())
    chosen = ran_on if tasks is None else chosen_tasks(tasks, board.rules.tasks)
    for task in (each for each in chosen if each not in ran_on):
        raise InputError(f"{name} has not run on {task}.")
    rivals = pool.ranked(chosen) if against is None else pool.algorithms(against)
    if not (rivals := [each for each in rivals if each != name]):
        raise InputError(
            f"There is no other algorithm to compare {name} with. {pool.lack()}".strip()
        )
    criterion = criterion_of(score, board.rules.ranking)
    runs = scored(pool.only([name, *rivals]), chosen, criterion)
    table, notes = differences(runs, name, rivals, criterion.average, by)
    return Comparison(
        table=table, _notes=notes, suite=board.rules.name, average=criterion.average, by=by
    )
