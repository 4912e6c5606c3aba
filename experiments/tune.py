"""Finds the settings of a board's tuned results: python experiments/tune.py SUITE [BUDGET ...]

Each method is tried with a few values of one setting, on seeds and instances that the board does
not use. A value is kept for a task and budget if it cuts the mean `lookup_gap` of the default by a
tenth or more. On the landscapes, where most gaps are near 1, a tenth more of the score is enough.

Not tried: 32 samples where the default is 30, and samples for `map-elites` and `deep-grid`, whose
`-sampling` rows are just that. The full budget of `uqd` is too dear for more than one seed, or for
the values that `worth_trying` rules out.
"""

import json
import sys
from concurrent.futures import ProcessPoolExecutor
from statistics import mean

import uqdbench
from uqdbench.suites.arm import FITNESS_TASKS
from uqdbench.suites.tuning import tuning_file

SEEDS = {
    "uqd": {76_800: (100, 101, 102), 768_000: (100, 101), 7_680_000: (100,)},
    "landscapes": {10_000: (100, 101, 102), 100_000: (100, 101, 102), 1_000_000: (100, 101)},
}
LEAST_GAIN = 0.1

# The values other than the default.
TRIED = {
    "map-elites-sampling": ("samples", (2, 8)),
    "map-elites-sampling-reproducibility": ("samples", (2, 8)),
    "map-elites-low-spread": ("samples", (2, 8)),
    "deep-grid-sampling": ("samples", (2, 32)),
    "archive-sampling": ("samples", (2, 8, 32)),
    "archive-sampling-reproducibility": ("samples", (8, 32)),
    "parallel-adaptive-sampling": ("samples", (2, 8, 32)),
    "adaptive-sampling": ("samples", (2, 8, 32)),
    "extract-map-elites": ("samples", (8, 32)),
    "cma-me": ("samples", (2, 8, 32)),
    "cma-mae": ("samples", (2, 8, 32)),
    "aria": ("learning_rate", (0.001, 0.003, 0.03)),
}
TRIED_BY_SUITE = {
    "uqd": TRIED,
    "landscapes": TRIED
    | {
        "random-search": ("samples", (8, 32)),
        "genetic-algorithm": ("sigma", (0.01, 0.03)),
        "novelty-local-competition": ("sigma", (0.03,)),
        "map-elites": ("iso_sigma", (0.005, 0.02)),
        "deep-grid": ("iso_sigma", (0.005, 0.02)),
    },
}


def worth_trying(algorithm, task, samples):
    """At the full budget, by what 768,000 evaluations showed."""
    if task in FITNESS_TASKS:  # More samples than the default never paid.
        return samples < uqdbench.algorithms[algorithm].samples
    return samples > 2 or algorithm.endswith("reproducibility")  # 2 is too few for a descriptor.


def tune(suite, algorithm, budget, task):
    """The row for this case, or None if the default is good enough."""

    def made(seed):
        instance = {"instance": seed} if uqdbench.suites[suite].instances else {}
        return uqdbench.make(task, seed=seed, **instance)

    def gap(**settings):
        options = {"budget": budget, "checkpoints": 1, "progress": False, **settings}
        runs = (uqdbench.run(algorithm, made(seed), **options) for seed in SEEDS[suite][budget])
        return mean(run.scores.lookup_gap for run in runs)

    key, values = TRIED_BY_SUITE[suite][algorithm]
    if key == "samples" and budget == max(SEEDS["uqd"]):
        values = [value for value in values if worth_trying(algorithm, task, value)]
    if not values:
        return None
    default, (least, best) = gap(), min((gap(**{key: value}), value) for value in values)
    print(f"{algorithm} {budget} {task}: {default:.4f}, and {least:.4f} at {best}", flush=True)
    scale = min(default, 1 - default) if suite == "landscapes" else default
    if default - least < LEAST_GAIN * scale:
        return None
    return {"algorithm": algorithm, "budget": budget, "task": task, "settings": {key: best}}


def main(name, budgets):
    suite, file = uqdbench.suites[name], tuning_file(name)
    cases = [
        (name, entry.label, budget, task)
        for budget in budgets
        for entry in suite.entries
        if entry.label in TRIED_BY_SUITE[name]
        for task in suite.tasks_of(entry)
    ]
    with ProcessPoolExecutor() as pool:
        rows = [row for row in pool.map(tune, *zip(*cases, strict=True)) if row]
    rows += [row for row in json.loads(file.read_bytes()) if row["budget"] not in budgets]
    rows.sort(key=lambda row: (row["algorithm"], row["budget"], row["task"]))
    lines = ",\n".join(f"  {json.dumps(row)}" for row in rows)
    file.write_text(f"[\n{lines}\n]\n", encoding="utf-8")


if __name__ == "__main__":
    main(sys.argv[1], [int(budget) for budget in sys.argv[2:]] or list(SEEDS[sys.argv[1]]))
