"""`uqdbench compare` and `uqdbench plot`."""

import contextlib
from pathlib import Path
from typing import Any

from uqdbench.core.errors import InputError, unknown_name
from uqdbench.core.files import write_text
from uqdbench.results.own_files import TABLES

_FORMATS = {".txt": "text", ".md": "markdown", ".tex": "latex", ".csv": "csv"}
_DOTS_PER_INCH = 300


def compare_and_show(
    sources: list[str], out: Path | None, kind: str | None, standalone: bool, **options: Any
) -> None:
    """The terminal gets the text when a file gets another format."""
    from uqdbench.views.comparison import compare

    if kind is None and out is not None:
        if out.suffix.lower() not in _FORMATS:
            raise InputError(f"Give --format, or end {out} in one of {', '.join(_FORMATS)}.")
        kind = _FORMATS[out.suffix.lower()]
    kind = kind or ("latex" if standalone else "text")
    if kind not in _FORMATS.values():
        raise unknown_name("format", kind, _FORMATS.values())
    if standalone and kind != "latex":
        raise InputError(f"--standalone is for LaTeX, but the format is {kind}.")
    if out is not None and out.name in TABLES and (out.parent / "suite.json").exists():
        raise InputError(f"{out} is one of the tables of a results folder. Choose another name.")
    found = compare(sources, **options)
    text = found.latex(standalone=True) if standalone else getattr(found, kind)()
    if out is None:
        print(text)
    else:
        write_text(out, text + "\n")
        print(found.text(), f"Wrote {out}.", sep="\n\n")


def plot_and_save(
    sources: list[str], out: Path | None, profile: bool, log: bool, width: str, **options: Any
) -> None:
    from uqdbench.views.curves import plot_curves
    from uqdbench.views.figures import save
    from uqdbench.views.profiles import plot_profile

    if profile and log:
        raise InputError("--log is for curves, and not for --profile.")
    options["width"] = width
    with contextlib.suppress(ValueError):
        options["width"] = float(width)
    figure = (
        plot_profile(sources, **options) if profile else plot_curves(sources, log=log, **options)
    )
    out = out or Path("profile.pdf" if profile else "curves.pdf")
    save(figure, out, _DOTS_PER_INCH)
    print(f"Wrote {out}.")
