"""Numbers as compressed text, which the page unpacks when it first draws them."""

import base64
import gzip
import json
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

_MOST_STEPS = 32_000


def packed_json(value: Any) -> str:
    return _text(json.dumps(value, separators=(",", ":"), allow_nan=False).encode())


def packed(values: ArrayLike, kind: str, unit: float = 1) -> dict[str, Any]:
    """An array, flattened. `kind` is "float32", "int32", or "int16" in steps of `unit`."""
    if kind == "int16":
        values = np.rint(np.asarray(values) / unit).clip(-_MOST_STEPS, _MOST_STEPS)
    raw = np.asarray(values).astype(np.dtype(kind).newbyteorder("<")).tobytes()
    return {"kind": kind, "unit": unit, "text": _text(raw)}


def _text(raw: bytes) -> str:
    return base64.b64encode(gzip.compress(raw, 3, mtime=0)).decode()
