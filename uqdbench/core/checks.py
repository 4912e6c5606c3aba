"""Checks on what users pass in. Each returns the value in its plain form, or raises."""

import dataclasses
import functools
import math
from annotationlib import Format
from numbers import Integral, Real
from typing import Annotated, Any, get_args, get_type_hints

import numpy as np
from numpy import ndarray
from numpy.random import Generator
from numpy.typing import ArrayLike, NDArray

from uqdbench.core.compiled import kernel
from uqdbench.core.errors import InputError

#: The annotation of a NumPy array of float64.
Floats = NDArray[np.float64]
#: The annotation of a NumPy array of int64.
Integers = NDArray[np.int64]

MAX_REQUEST_BYTES = 4 * 2**30

_FLOAT = np.dtype(np.float64)


def as_floats(name: str, value: ArrayLike, shape: tuple[int | None, ...]) -> Floats:
    """A finite, C-ordered float64 array of this shape, where None allows any length.

    It may be the caller's own array, so do not write to it.
    """
    array = as_shaped(name, value, shape)
    if not _all_finite(array):
        place = np.argwhere(~np.isfinite(array))[0]
        raise InputError(f"{name} must be finite, but row {place[0]} holds {array[tuple(place)]}.")
    return array


def as_shaped(name: str, value: Any, shape: tuple[int | None, ...]) -> Floats:
    """`as_floats` without the look at each value."""
    value = as_array(name, value)
    actual = value.shape
    if actual == shape or _fits(actual, shape):
        return value
    if actual == (0,) and not shape[0]:
        return value.reshape([length or 0 for length in shape])
    lengths = ", ".join("n" if length is None else str(length) for length in shape)
    comma = "," * (len(shape) == 1)
    raise InputError(f"{name} must have shape ({lengths}{comma}), but has shape {actual}.")


@functools.lru_cache(maxsize=1024)  # The same few shapes come many times a generation.
def _fits(actual: tuple[int, ...], shape: tuple[int | None, ...]) -> bool:
    pairs = zip(shape, actual, strict=False)
    return len(actual) == len(shape) and all(wanted in (None, length) for wanted, length in pairs)


def as_array(name: str, value: ArrayLike) -> Floats:
    """A float64 array in the one layout that kernels are compiled for."""
    if type(value) is ndarray and value.dtype == _FLOAT and value.flags.carray:
        return value
    problem = f"{name} must be a rectangular array of real numbers"
    try:
        array = np.asarray(value)
    except (TypeError, ValueError) as error:
        raise InputError(f"{problem}: {error}") from None
    if array.dtype.kind not in "fiubO":
        raise InputError(f"{problem}, not of {array.dtype.name}.")
    require_memory(name, array.size)
    try:
        return np.array(array, dtype=_FLOAT, order="C")
    except (TypeError, ValueError) as error:
        raise InputError(f"{problem}: {error}") from None


@kernel
def _all_finite(array: Floats) -> bool:
    values, bad = array.ravel(), False
    for i in range(len(values)):
        bad |= not abs(values[i]) < np.inf
    return not bad


def require_memory(what: str, floats: int) -> None:
    """Refuse at once what would otherwise fill the machine's memory."""
    if 8 * floats > MAX_REQUEST_BYTES:
        raise InputError(
            f"Too large for memory: {what} would take {8 * floats / 2**30:,.1f} GiB, and the "
            f"limit is {MAX_REQUEST_BYTES // 2**30} GiB a call. Ask for less at a time."
        )


def as_count(name: str, value: Any, minimum: int = 1) -> int:
    if type(value) is int and value >= minimum:
        return value
    whole = isinstance(value, Integral) or (isinstance(value, float) and value.is_integer())
    if not whole or isinstance(value, bool) or value < minimum:
        raise InputError(f"{name} must be a whole number of at least {minimum}, not {value!r}.")
    return int(value)


def as_finite(name: str, value: Any) -> float:
    real = type(value) is float or (isinstance(value, Real) and not isinstance(value, bool))
    if not real or not math.isfinite(value):
        raise InputError(f"{name} must be a finite number, not {value!r}.")
    return float(value)


def as_non_negative(name: str, value: Any) -> float:
    if type(value) is float and 0 <= value < math.inf:
        return value
    if as_finite(name, value) < 0:
        raise InputError(f"{name} must not be negative, but is {value!r}.")
    return float(value)


def as_fraction(name: str, value: Any) -> float:
    if not 0 < as_finite(name, value) < 1:
        raise InputError(f"{name} must lie strictly between 0 and 1, but is {value!r}.")
    return float(value)


def as_flag(name: str, value: Any) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise InputError(f"{name} must be True or False, not {value!r}.")
    return bool(value)


def as_interval(name: str, value: Any) -> tuple[float, float]:
    try:
        low, high = value
    except TypeError, ValueError:
        raise InputError(f"{name} must be a pair (low, high), not {value!r}.") from None
    if not as_finite(name, low) < as_finite(name, high):
        raise InputError(f"{name} must have low below high, but is {value!r}.")
    return float(low), float(high)


def as_gene_bounds(name: str, value: Any, genes: int) -> tuple[Floats, Floats]:
    """The lowest and highest value of each gene, from one pair or from a pair for each."""
    pairs = as_array(name, value)
    if pairs.shape not in ((2,), (genes, 2)):
        raise InputError(
            f"{name} must be one pair (low, high), or one for each of the {genes} genes, but has "
            f"shape {pairs.shape}."
        )
    low, high = np.broadcast_to(pairs, (genes, 2)).T.copy()
    with np.errstate(over="ignore", invalid="ignore"):
        finite = np.isfinite(high - low)
    for sound, demand in ((finite, "be finite"), (low < high, "have low below high")):
        if not sound.all():
            gene = int(sound.argmin())
            which = "is" if pairs.ndim == 1 else f"that of gene {gene} is"
            raise InputError(f"{name} must {demand}, but {which} ({low[gene]:g}, {high[gene]:g}).")
    return low, high


def as_seed(seed: Any) -> int:
    """The seed as a plain integer. None draws a fresh one."""
    if seed is None:
        return int(np.random.default_rng().integers(2**53))
    return as_count("seed", seed, minimum=0)


def as_generator(rng: Any) -> np.random.Generator:
    if not isinstance(rng, Generator):
        raise InputError(f"rng must be a numpy.random.Generator, not {rng!r}.")
    return rng


# Annotations for the settings of a dataclass, enforced by `check_fields`.

#: A setting with this annotation must be a whole number, and at least 1.
Count = Annotated[int, as_count]
Finite = Annotated[float, as_finite]
#: A setting with this annotation must be a finite number, and at least 0.
NonNegative = Annotated[float, as_non_negative]
#: A setting with this annotation must lie strictly between 0 and 1.
Fraction = Annotated[float, as_fraction]


def check_fields(instance: Any) -> None:
    """Apply the check that each field of a dataclass, frozen or not, is annotated with."""
    for name, check in _field_checks(type(instance)):  # type: ignore[arg-type]
        object.__setattr__(instance, name, check(name, getattr(instance, name)))


@functools.cache
def _field_checks(cls: type) -> list[tuple[str, Any]]:
    hints = get_type_hints(cls, include_extras=True, format=Format.FORWARDREF)
    known = (as_flag, as_count, as_finite, as_non_negative, as_fraction)
    return [
        (field.name, extra)
        for field in dataclasses.fields(cls)
        for extra in ((as_flag,) if hints[field.name] is bool else get_args(hints[field.name]))
        if extra in known
    ]
