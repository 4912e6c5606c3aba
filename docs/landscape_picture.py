"""Draws landscapes.png: `python docs/landscape_picture.py`."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

import uqdbench

ROW = 16


def draw(path: Path) -> None:
    task = uqdbench.make("Landscape-Patchy-v0")
    owners = task.spec.environment.owners.reshape(32, 32)
    best = uqdbench.best_known(task).corrected.solutions.reshape(32, 32, -1)
    figure = Figure(figsize=(11, 3.4), layout="constrained")
    cells, fitness, descriptor = figure.subplots(1, 3)

    # Two cells of one row that different families own, and the straight line between their best.
    first = 4
    second = max(x for x in range(28) if owners[x, ROW] != owners[first, ROW])
    share = np.linspace(0, 1, 1001)
    line = best[first, ROW] + share[:, None] * (best[second, ROW] - best[first, ROW])
    truth = task.expected(line)

    cells.imshow(owners.T, origin="lower", extent=(0, 1, 0, 1), cmap="Set3", vmin=0, vmax=11)
    for name, point in zip("AB", truth.descriptors[[0, -1]], strict=True):
        cells.plot(*point, "ko")
        cells.annotate(name, point, xytext=(-3, 7), textcoords="offset points")
    cells.set(title="The cells of six families", xlabel="descriptor 1", ylabel="descriptor 2")
    fitness.plot(share, truth.fitness, "k")
    fitness.set(title="Fitness, from one family to another", ylim=(0, 1.03))
    descriptor.plot(share, truth.descriptors, label=["descriptor 1", "descriptor 2"])
    descriptor.set(title="Descriptor, on the same way", ylim=(0, 1))
    descriptor.legend(frameon=False)
    for axes in (fitness, descriptor):
        axes.set_xticks([0, 1], ["best of A", "best of B"])
        axes.set_xlabel("a straight line through the genes")
        axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, dpi=90)


if __name__ == "__main__":
    draw(Path(__file__).with_name("landscapes.png"))
