"""Rewrites the tables between `<!-- table: name -->` and `<!-- end -->` in the README and docs.

python docs/tables.py             From the leaderboards and the experiments.
python docs/tables.py speed.json  Also the timings that are in pytest-benchmark's file.
"""

import ast
import functools
import json
import re
import sys
from dataclasses import replace
from pathlib import Path

import pandas as pd
from tabulate import tabulate

import uqdbench
from uqdbench.results.agreement import rank_agreement
from uqdbench.suites.arm import ARM_TASKS
from uqdbench.tasks.arm.best_known import archive_name

ROOT = Path(__file__).resolve().parents[1]
SPEED, TIMINGS = ROOT / "docs" / "speed.md", ROOT / "docs" / "timings.md"
#: Words in the titles of the timings that the README repeats.
HEADLINE = ("the paper's workload", "100,000 × 8", "batch of 2,048", "A new process")
#: The same for speed.md. All other timings go to timings.md.
MAIN = (*HEADLINE, "ten checkpoints", " on `", "of the ant", "own time", "100% of 100 ×")
OURS = ATLAS, STEERED = ["atlas-elites", "steered-elites"]
MAIN_BOARDS = ("landscapes", "uqd", "robots")
UNSEEN = ("Bumpy", "Tails", "SixAxes", "Ant-NoisyOmni")
UNITS = (("s", 1), ("ms", 1e-3), ("µs", 1e-6), ("ns", 1e-9))

TABLES = {}


def table(function):
    TABLES[function.__name__.replace("_", "-")] = function
    return function


def markdown(headings, rows):
    return tabulate(rows, headings, "github", disable_numparse=True)


@functools.cache
def board(name):
    return uqdbench.published(name) or uqdbench.Board.read(ROOT / "experiments" / name)


def medians(name, column="median"):
    rows = board(name).leaderboard
    return rows.pivot(index="algorithm", columns="task", values=column)[rows["task"].unique()]


def short(task):
    if task == "RedundantArm-v0":
        return "RedundantArm"
    if "uncertainty=" in task:
        return "fitness and descriptor noise"
    return (
        re.sub(r"RedundantArm-|DeceptiveMaze-|Landscape-|-v0", "", task)
        .replace("[", ", ")
        .rstrip("]")
    )


def overall_of(suite, budget=None):
    return uqdbench.published(suite, budget=budget).overall.set_index("algorithm")


@table
def head():
    columns = [
        [f"`{name}` {gap:.1%}" for name, gap in overall_of(suite)["mean"].head(5).items()]
        for suite in MAIN_BOARDS
    ]
    headings = ["Rank", *(f"`{suite}`" for suite in MAIN_BOARDS)]
    return markdown(headings, zip(range(1, 6), *columns, strict=True))


@table
def ladder():
    rows = []
    for name in ("landscapes", "uqd"):
        for rung in uqdbench.suites[name].rungs():
            budget = rung.budget or uqdbench.spec(rung.tasks[0]).budget
            gaps = overall_of(name, budget)
            best = [leader(gaps[column].drop(OURS)) for column in ("mean", "tuned_mean")]
            plain = (f"{gaps['mean'][each]:.1%}" for each in ("map-elites", *OURS))
            rows.append((f"`{name}`", f"{budget:,}", *best, *plain))
    named = (f"`{name}`" for name in ("map-elites", *OURS))
    return markdown(["Board", "Budget", "Best published", "Best when tuned", *named], rows)


def leader(gaps):
    return f"`{gaps.idxmin()}` {gaps.min():.1%}"


@table
def best_known():
    rows = []
    for task in ("RedundantArm-v0", *ARM_TASKS):
        spec, solutions = uqdbench.spec(task), uqdbench.best_known(task).corrected.solutions
        headline = getattr(uqdbench.score(task, solutions), spec.headline)
        rows.append(
            (f"`{task}`", f"`{archive_name(spec)}`", f"{len(solutions):,}", f"{headline:,.1f}")
        )
    return markdown(["Task", "Archive", "Cells", "Headline score"], rows)


@table
def picks():
    rows = []
    for suite in ("landscapes", "uqd"):
        settings = board(suite).runs.groupby(["task", "algorithm"])["settings"].first()
        for task, column in medians(suite).items():
            published = column.drop(OURS).dropna()
            usual, best = published[~published.index.str.endswith("-tuned")], published.idxmin()
            spelled = ",".join(
                f"{k}={v}" for k, v in ast.literal_eval(settings[task, best]).items()
            )
            tuned = f"`{best.removesuffix('-tuned')}`, `{spelled}` {published[best]:.1%}"
            ours = (f"{column[name]:.1%}" for name in OURS)
            rows.append((short(task), leader(usual), tuned * bool(spelled), *ours))
    named = (f"`{name}`" for name in OURS)
    return markdown(["Task", "Best published", "Better when tuned", *named], rows)


@table
def grid_size():
    scores = medians("grid-size", "lookup_score")
    shares = (scores / scores.loc["map-elites-sampling"]).drop("map-elites-sampling")
    rows = [(short(task), *(f"{share:.2f}" for share in column)) for task, column in shares.items()]
    return markdown(["Task", *(f"`{name}`" for name in shares.index)], rows)


@table
def ablation():
    gaps = medians("steered-elites-ablation", "lookup_gap").dropna(axis=1, how="all").dropna()
    gaps = gaps.loc[[STEERED, *gaps.index.drop(STEERED)]]
    rows = [(f"`{name}`", *(f"{gap:.2%}" for gap in own)) for name, own in gaps.iterrows()]
    return markdown(["Look-up gap of", *map(short, gaps)], rows)


@table
def fallback():
    scores = (
        medians("steered-elites-ablation", "lookup_score")
        .loc[[STEERED, "NoFallback"]]
        .dropna(axis=1)
    )
    return markdown(
        ["Look-up score of", *map(short, scores)],
        [(f"`{n}`", f"{s.item():.0f}") for n, s in scores.iterrows()],
    )


def beside_the_best(name, suites, wanted=lambda task: True):
    rows = []
    for suite in suites:
        for task, column in medians(suite, "lookup_score").items():
            ours, rivals = column[name], column.drop(OURS, errors="ignore")
            best, lead = f"`{rivals.idxmax()}` {rivals.max():,.0f}", ours / rivals.max() - 1
            if wanted(short(task)):
                rows.append((short(task), f"{ours:,.0f}", best, f"{lead:+.1%}"))
    return markdown(["Task", f"`{name}`", "Best published", "Difference"], rows)


@table
def carry_over():
    return beside_the_best(STEERED, ("noisy-mazes", "steered-elites-carry-over"))


@table
def controllers():
    return beside_the_best(ATLAS, ("robots", "noisy-mazes"), lambda task: task not in UNSEEN)


@table
def unseen():
    return beside_the_best(ATLAS, ("landscapes", "robots"), lambda task: task in UNSEEN)


@table
def atlas_ablation():
    scores = medians("atlas-elites-ablation", "lookup_score")
    changes = (scores / scores.loc[ATLAS] - 1).drop(ATLAS)
    rows = [(f"`{name}`", *(f"{each:+.1%}" for each in own)) for name, own in changes.iterrows()]
    return markdown(["Variant", *map(short, changes)], rows)


@table
def findings_2023():
    scores = medians("uqd-2023")
    gains = (scores / scores.loc["map-elites"] - 1).drop("map-elites")
    rows = [
        (short(t), *("" if pd.isna(g) else f"{g:+.1%}" for g in own)) for t, own in gains.items()
    ]
    return markdown(["Task", *(f"`{name}`" for name in gains.index)], rows)


@table
def planar_arm():
    published = {
        "map-elites": ("0.7200 [0.7166, 0.7212]", "1,753 [1,745, 1,756]", "0.9975"),
        "genetic-algorithm": ("0.2596 [0.2198, 0.3120]", "588 [492, 710]", "1.0000"),
        "random-search": ("0.4226 [0.4197, 0.4256]", "927 [920, 932]", "0.9704"),
    }
    ours, worst = (
        board("planar-arm").leaderboard.set_index("algorithm"),
        uqdbench.spec("PlanarArm-v0").fitness_bounds[0],
    )
    rows = []
    for name, (coverage, qd_score, best) in published.items():
        own = ours.loc[name]
        best_q = f"{1 - own.corrected_max_fitness / worst:.4f}"
        rows.append(
            (
                f"`{name}`",
                f"{own.corrected_coverage:.4f}",
                coverage,
                f"{own['median']:,.0f}",
                qd_score,
                best_q,
                best,
            )
        )
    return markdown(
        ["Method", "Coverage", "Published", "QD-score", "Published", "Best q", "Published"], rows
    )


@table
def mazes():
    published = {
        ("Mini", "genetic-algorithm"): ("9 of 30", ""),
        ("Mini", "novelty-search"): ("27 of 30", ""),
        ("Mini", "random-selection"): ("0 of 30", ""),
        ("Medium", "neat-fitness"): ("40 of 40", "56,334"),
        ("Medium", "neat-novelty"): ("40 of 40", "18,274"),
        ("Medium", "neat-random"): ("21 of 40", ""),
        ("Hard", "neat-fitness"): ("3 of 40", ""),
        ("Hard", "neat-novelty"): ("39 of 40", ""),
        ("Hard", "neat-novelty-capped"): ("40 of 40", ""),
        ("Hard", "neat-random"): ("4 of 40", ""),
        ("Open", "neat-fitness"): ("2 of 100", ""),
        ("Open", "neat-novelty"): ("5 of 100", ""),
    }
    groups, rows = board("mazes").runs.groupby(["task", "algorithm"]), []
    for (maze, name), (solved, spent) in published.items():
        own = groups.get_group((f"DeceptiveMaze-{maze}-v0", name))
        mean = f"{own.evaluations_to_solve.mean():,.0f}" if spent else ""
        rows.append((maze, f"`{name}`", f"{own.solved.sum()} of {len(own)}", solved, mean, spent))
    return markdown(
        ["Maze", "Method", "Solved", "Published", "Mean evaluations", "Published"], rows
    )


@table
def hexapod():
    ways = board("hexapod").recoveries.query("damage == 'a leg missing'")
    speeds = ways.pivot(index="algorithm", columns="adaptation", values="median_early")
    spent = ways.query("adaptation == 'trial_and_error'").set_index("algorithm")["median_spent"]
    with_map = ("best_gait", "random_elites", "best_first", "trial_and_error")
    rows = [("The paper's", "13,200", "0.42 to 0.46", "0.04", "", "", "", "", "0.21", "about 8")]
    for name, own in board("hexapod").leaderboard.set_index("algorithm").iterrows():
        figures = (
            own["corrected_max_fitness"],
            *speeds.loc["no map", ["tripod", "bayesian_optimisation"]],
            *speeds.loc[name, list(with_map)],
        )
        gaits = f"{own['corrected_coverage'] * 5**6:,.0f}"
        rows.append((f"`{name}`", gaits, *(f"{v:.2f}" for v in figures), f"{spent[name]:g}"))
    headings = ["Map", "Gaits", "Best, intact", "Tripod", "On the genes", "Best gait"]
    return markdown([*headings, "Random", "Best first", "Trial and Error", "Its trials"], rows)


@table
def biped():
    published = {"neat-novelty": "4.04 (2.57)", "neat-fitness": "2.88 (1.04)"}
    walks, rows = board("biped").runs.groupby("algorithm")["corrected_max_fitness"], []
    for name, theirs in published.items():
        own = walks.get_group(name)
        spread = f"{own.min():.2f} to {own.max():.2f}"
        rows.append((f"`{name}`", len(own), f"{own.mean():.2f} ({own.std():.2f})", spread, theirs))
    return markdown(["Search", "Runs", "Mean metres (sd)", "Range", "Published, 50 runs"], rows)


@table
def agreement():
    rows, robots = [], board("robots")
    robots = replace(robots, runs=robots.runs[~robots.runs["algorithm"].isin(OURS)])
    for name, budget in (("landscapes", 100_000), ("uqd", 768_000)):
        other = uqdbench.published(name, budget=budget)
        tau, low, high, names = rank_agreement(robots, other)
        each = f"{budget / other.runs['cells'].iloc[0]:.0f}"
        interval = "" if pd.isna(low) else f"{low:.2f} to {high:.2f}"
        rows.append((f"`{name}`", f"{budget:,}", each, len(names), f"{tau:.2f}", interval))
    return markdown(["Board", "Budget", "For each cell", "Algorithms", "τ", "95% interval"], rows)


@table
def headline_speed():
    lines = [line.strip("|").split("|") for line in SPEED.read_text("utf-8").splitlines()]
    rows = [cells[:4] for cells in lines if len(cells) == 5 and mentions(cells[0], HEADLINE)]
    return markdown(["Work ([method](docs/speed.md))", "uqdbench", "Peer", "Ratio"], rows)


def mentions(title, words):
    return any(each in title for each in words)


def duration(seconds):
    unit, size = next(pair for pair in UNITS if seconds >= 0.9995 * pair[1])
    return f"{seconds / size:.3g} {unit}"


def timings(path):
    benchmarks = json.loads(Path(path).read_bytes())["benchmarks"]
    return [
        {"table": table, "seconds": each["stats"]["median"] / info["calls"], **info}
        for each in benchmarks
        for info in [each["extra_info"]]
        for table in ["speed" if mentions(info.get("title", ""), MAIN) else "other-timings"]
    ]


def timed_before(name):
    """The headings and the rows of a table of timings."""
    pages = "".join(page.read_text("utf-8") for page in (SPEED, TIMINGS))
    block = pages.partition(f"<!-- table: {name} -->\n")[2].partition("\n<!--")[0]
    headings, _, *rows = ([c.strip() for c in line[1:-1].split("|")] for line in block.splitlines())
    return headings, rows


def speed(name, timed):
    rows = {row[0]: row for row in timed_before(name)[1]}
    for info in timed:
        ours = info["seconds"]
        peers = sorted(info["peers"].items(), key=lambda peer: peer[1])
        theirs = "; ".join(f"{name} {duration(seconds)}" for name, seconds in peers)
        ratio = f"{peers[0][1] / ours:.3g}×" if peers else ""
        memory = f"{info['megabytes']} MB" if "megabytes" in info else ""
        rows[info["title"]] = info["title"], duration(ours), theirs, ratio, memory
    return markdown(
        ["Work", "uqdbench", "Peer", "Ratio", "Peak memory"],
        sorted(rows.values(), key=lambda row: not row[2]),
    )


def scaling(name, timed):
    headings, before = timed_before(name)
    cells = {
        (row[0], c): text for row in before for c, text in zip(headings[1:], row[1:], strict=True)
    }
    for info in timed:
        row = f"`{short(info['row'])}`"
        cells[row, info["column"]] = duration(info["seconds"])
        if "megabytes" in info:
            cells[row, "Peak memory"] = f"{info['megabytes']} MB"
    rows = dict.fromkeys(row for row, _ in cells)
    columns = dict.fromkeys(column for _, column in cells)
    return markdown(
        ["", *columns], [(row, *(cells.get((row, c), "") for c in columns)) for row in rows]
    )


TIMED_TABLES = {
    **{name: functools.partial(speed, name) for name in ("speed", "other-timings")},
    **{name: functools.partial(scaling, name) for name in ("baselines", "tasks")},
}


def refreshed(text):
    def fill(match):
        name = match[1]
        if name in TIMED_TABLES and name not in TABLES:
            return match[0]
        return f"<!-- table: {name} -->\n{TABLES[name]()}\n<!-- end -->"

    return re.sub(r"<!-- table: ([\w-]+) -->.*?<!-- end -->", fill, text, flags=re.S)


if __name__ == "__main__":
    if len(sys.argv) > 1:
        timed = timings(sys.argv[1])
        for name, make in TIMED_TABLES.items():
            TABLES[name] = functools.partial(make, [t for t in timed if t["table"] == name])
    for page in (*ROOT.glob("docs/*.md"), ROOT / "README.md"):
        page.write_text(refreshed(page.read_text("utf-8")), "utf-8")
