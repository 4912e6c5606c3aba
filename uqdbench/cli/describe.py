"""`uqdbench list` and `uqdbench describe`."""

import inspect
import sys

from tabulate import tabulate

from uqdbench.cli.run import find_suite
from uqdbench.core.errors import InputError, UnknownNameError, unknown_name
from uqdbench.core.settings import parameters_of, spell
from uqdbench.search.discovery import algorithms, resolve
from uqdbench.suites.listed import suites
from uqdbench.suites.suite import Suite
from uqdbench.tasks.ids import TaskId
from uqdbench.tasks.registry import make, registry
from uqdbench.tasks.spec import TaskSpec
from uqdbench.tasks.task import Task
from uqdbench.views.references import references, without_keys


def listing() -> str:
    tables = {
        ("task", "uncertainty"): [(name, _noises(spec)) for name, spec in registry.items()],
        ("algorithm", "what it does"): [(name, _summary(name)) for name in algorithms],
        ("suite", "what it is"): [(name, suite.description) for name, suite in suites.items()],
    }
    return "\n\n".join(tabulate(rows, headings) for headings, rows in tables.items())


def _noises(spec: TaskSpec) -> str:
    return "; ".join(map(str, spec.uncertainty)) or "none"


def _summary(name: str) -> str:
    try:
        return (inspect.getdoc(algorithms[name]) or "").partition("\n")[0]
    except ImportError as error:  # One broken plug-in should not hide the rest.
        return f"Cannot be loaded: {error}"


def description(name: str) -> str:
    subject = _named(name)
    if isinstance(subject, Suite):
        return _suite(subject)
    facts = _task(subject) if isinstance(subject, Task) else _algorithm(name, subject)
    return f"{facts}\n\n{_bibtex(subject)}".rstrip()


def bibtex(names: list[str]) -> str:
    """The papers behind some tasks, algorithms and suites, each once."""
    if text := _bibtex(*map(_named, names)):
        return text
    raise InputError(f"No docstring of {', '.join(names)} has a line 'BibTeX: key, key'.")


def _bibtex(*subjects: Suite | Task | type) -> str:
    cited: list[object] = []
    for each in subjects:
        if isinstance(each, Suite):
            cited += [make(task).spec.environment for task in each.tasks]
            cited += [resolve(entry.algorithm) for entry in each.entries]
        else:
            cited.append(each.spec.environment if isinstance(each, Task) else each)
    return "\n\n".join(references(*cited).values())


def _named(name: str) -> Suite | Task | type:
    if suite := find_suite(name):
        return suite
    try:
        return make(name)
    except UnknownNameError:
        if name in algorithms or (".py" in name and not TaskId.parse(name).versioned):
            return resolve(name)
        if "-v" in name or ":" in name or "[" in name:
            raise
    raise unknown_name("task, algorithm or suite", name, [*registry, *algorithms, *suites])


def _task(task: Task) -> str:
    spec = task.spec
    facts = {
        "uncertainty": _noises(spec),
        "settings": spell(spec.environment_settings),
        "genes": spec.environment.genes,
        "gene bounds": spec.environment.gene_bounds or (0.0, 1.0),
        "cells": spec.grid,
        "fitness bounds": spec.fitness_bounds,
        "budget": f"{spec.budget:,} evaluations",
        "headline score": spec.headline,
        "expectations": "exact" if task.exact else f"from {spec.reevaluations} samples",
        "reference variance": "measured"
        if spec.reference_variance is None
        else spec.reference_variance,
    }
    table = tabulate(facts.items(), tablefmt="plain", disable_numparse=True)
    return f"{spec.id}\n{spec.description}\n\n{table}"


def _algorithm(name: str, cls: type) -> str:
    parameters = parameters_of(cls)[2:]
    rows = [(p.name, "" if p.default is p.empty else repr(p.default)) for p in parameters]
    table = tabulate(rows, ("parameter", "default"), disable_numparse=True) if rows else None
    docs = [without_keys(inspect.getdoc(each) or "") for each in (cls, sys.modules[cls.__module__])]
    parts = [name, *docs, table]
    return "\n\n".join(part for part in parts if part)


def _suite(suite: Suite) -> str:
    rows = [
        (
            entry.label,
            spell(entry.settings),
            f"{budget:,}" if (budget := entry.budget or suite.budget) else "the task's",
            len(suite.tasks_of(entry)),
            len(entry.seeds or suite.seeds),
        )
        for entry in suite.entries
    ]
    ranking = ", then ".join(f"{each.average} {each.column}" for each in suite.ranking)
    entries = tabulate(rows, ("entry", "settings", "budget", "tasks", "seeds"))
    tasks = "\n".join(suite.tasks)
    notes = [f"Ranked by {ranking}."]
    notes += [f"Also published at {budget:,} evaluations." for budget in suite.ladder]
    notes += [f"Left out: {name} ({reason})." for name, reason in suite.left_out.items()]
    notes += ["--bibtex prints the papers behind its tasks and entries."]
    return "\n".join([suite.name, suite.description, *notes, "", tasks, "", entries])
