"""`uqdbench score`."""

import json
from dataclasses import asdict
from pathlib import Path

from tabulate import tabulate

from uqdbench.core.errors import InputError
from uqdbench.evaluation.correction import Archives
from uqdbench.evaluation.scores import reproducibility_tells, scores_of


def parse_gene_bounds(texts: list[str]) -> list[float] | list[list[float]]:
    """One pair from one `LOW,HIGH`, and else a pair for each gene."""
    pairs = []
    for text in texts:
        try:
            low, high = map(float, text.strip("()[] ").split(","))
        except ValueError:
            raise InputError(f"--gene-bounds takes two numbers, LOW,HIGH, not {text!r}.") from None
        pairs.append([low, high])
    return pairs[0] if len(pairs) == 1 else pairs


def show_scores(archives: Archives, *, as_json: bool, plot: Path | None) -> None:
    scores = {"task": archives.task.spec.id, **asdict(scores_of(archives))}
    if plot:
        from uqdbench.views.figures import plot_archives, save

        save(plot_archives(archives), plot)
    if as_json:
        print(json.dumps(scores, indent=2))
        return
    if not reproducibility_tells(archives.task):
        del scores["reproducibility_score"]
    rows = [
        (name, value if isinstance(value, str) else f"{value:.6g}")
        for name, value in scores.items()
        if value is not None
    ]
    print(tabulate(rows, tablefmt="plain", disable_numparse=True))
