"""The settings by which a variant changes the declared noise."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

from uqdbench.core.checks import as_non_negative
from uqdbench.core.errors import InputError, unknown_name
from uqdbench.tasks.uncertainty import Uncertainty


def with_settings(
    task_id: str, declared: Sequence[Uncertainty], settings: dict[str, Any], taken: Collection[str]
) -> tuple[list[Uncertainty], dict[str, Any]]:
    """The uncertainties under these settings, and the settings that changed anything.

    A key is a parameter, with or without its location in front, as in `fitness_sigma`; or it is
    `noise`, a factor that applies last. `taken` holds the names of the task's other settings.
    """
    owners: dict[str, list[tuple[int, str]]] = {}
    for index, each in enumerate(declared):
        for name in each.settings:
            for key in (name, f"{each.location}_{name}"):
                owners.setdefault(key, []).append((index, name))

    wanted: dict[tuple[int, str], Any] = {}
    factor = 1.0
    for key, value in settings.items():
        if key == "noise" and key not in owners:
            factor = as_non_negative(key, value)
        elif key not in owners:
            raise unknown_name(f"{task_id} parameter", key, [*taken, *owners, "noise"])
        elif len(owners[key]) > 1:
            raise _ambiguous(key, [declared[index].location for index, _ in owners[key]])
        else:
            wanted[owners[key][0]] = value

    changed, changes = list(declared), {}
    for index, each in enumerate(declared):
        own = {name: value for (owner, name), value in wanted.items() if owner == index}
        if own:
            changed[index] = replace(each, parameters={**each.parameters, **own})
        for name, value in own.items():
            if value != each.settings[name]:
                plain = len(owners[name]) == 1 and name not in taken
                changes[name if plain else f"{each.location}_{name}"] = value
    if factor != 1:
        if not declared:
            raise InputError(f"{task_id} declares no noise for noise= to scale.")
        changed, changes["noise"] = [_scaled(each, factor) for each in changed], settings["noise"]
    return changed, changes


def _ambiguous(key: str, locations: list[str]) -> InputError:
    advice = "Declare them anew with uncertainty=[...]."
    if len(set(locations)) == len(locations):
        advice = f"Say {' or '.join(f'{each}_{key}' for each in locations)}, or scale all by noise."
    return InputError(
        f"{key!r} is ambiguous, since {len(locations)} uncertainties have it. {advice}"
    )


def _scaled(each: Uncertainty, factor: float) -> Uncertainty:
    if each.noise.lengths is None:
        raise InputError(f"noise= cannot scale {each}. Change its own parameters.")
    scaled = {
        name: factor * each.settings[name] for name in each.noise.lengths if each.settings[name]
    }
    return replace(each, parameters={**each.parameters, **scaled})
