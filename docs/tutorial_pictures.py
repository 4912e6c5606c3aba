"""Draws the tutorial's pictures by running its code: `python docs/tutorial_pictures.py`."""

import contextlib
import re
import tempfile
from pathlib import Path

import matplotlib
import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from PIL import Image

DOCS = Path(__file__).resolve().parent
CELL = 0.01


def draw_samples(samples: np.ndarray, truth: np.ndarray) -> Figure:
    figure = Figure(figsize=(6, 3.6), layout="constrained")
    axes = figure.subplots()
    corner = np.floor(truth / CELL) * CELL
    x_edges, y_edges = corner[:, None] + CELL * np.arange(-3, 5)
    axes.add_patch(Rectangle(corner, CELL, CELL, color="gold", label="the cell where it belongs"))
    axes.plot(*samples.T, "o", color="steelblue", markersize=4, label="a sample")
    axes.plot(*truth, "k+", markersize=12, markeredgewidth=2, label="its expected descriptor")
    axes.set(xticks=x_edges, yticks=y_edges, xlabel="x of the tip", ylabel="y of the tip")
    axes.set_aspect("equal")
    axes.grid()
    axes.legend(frameon=False, loc="center left", bbox_to_anchor=(1, 0.5))
    return figure


def main() -> None:
    code = re.findall(
        r"^```python\n(.*?)^```", (DOCS / "tutorial.md").read_text("utf-8"), re.S | re.M
    )
    matplotlib.rcParams.update({"savefig.dpi": 90, "savefig.bbox": "tight"})
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        exec("".join(code), made := {})
        draw_samples(made["samples"][0], made["truth"][0]).savefig("samples.png")
        for file in Path(folder).glob("*.png"):
            picture = Image.open(file).convert("RGB").quantize(256, dither=Image.Dither.NONE)
            picture.save(DOCS / "tutorial" / file.name, optimize=True)


if __name__ == "__main__":
    main()
