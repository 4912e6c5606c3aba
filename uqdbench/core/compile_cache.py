"""numba's disk cache, made quicker to load and safer to share."""

import contextlib
from typing import Any

from numba.core.caching import FunctionCache
from numba.core.runtime.nrt import rtsys


class KernelCache(FunctionCache):
    def __init__(self, function: Any, sources_digest: str) -> None:
        super().__init__(function)
        self._sources_digest = sources_digest

    def _index_key(self, sig: Any, codegen: Any) -> Any:
        # numba watches only the kernel's own file, and would miss a change in what it calls.
        return (*super()._index_key(sig, codegen), self._sources_digest)

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        # numba would first import its whole compiler and scipy.linalg, which doubles the time
        # to a first result. Compiled code needs only the memory runtime.
        rtsys.initialize(target_context)
        with contextlib.suppress(OSError):
            loaded = self._load_overload(sig, target_context)
            # Processes that save at once can leave one signature pointing at another's code.
            if loaded is not None and tuple(loaded.signature.args) == tuple(sig):
                return loaded
        return None

    def save_overload(self, sig: Any, data: Any) -> None:
        with contextlib.suppress(OSError):  # A full disk should not stop a run.
            super().save_overload(sig, data)
