"""Where the package's own files are."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1]


def is_checkout(folder: Path) -> bool:
    """Whether `folder` is the top of a copy of uqdbench's repository."""
    marks = ("pyproject.toml", "baselines", "uqdbench/__init__.py")
    return all((folder / mark).exists() for mark in marks)


def shipped(name: str) -> Path:
    """A folder that lies beside the package in a checkout, and inside it in a wheel."""
    return (PACKAGE.parent if is_checkout(PACKAGE.parent) else PACKAGE) / name
