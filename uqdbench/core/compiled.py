"""`kernel`: numba compilation that costs nothing until the first call, and is cached on disk.

Kernels never use fast-math, so they round alike on every processor and in every vector lane.
"""

import contextlib
import functools
import threading
from collections.abc import Callable
from typing import Any, cast

_linking = threading.RLock()


class _Kernel:
    """Stands in for a numba function, so that `import uqdbench` need not import numba."""

    def __init__(self, function: Any, options: dict[str, Any]) -> None:
        functools.update_wrapper(self, function)
        self._function = function
        self._options = options
        self._dispatcher: Any = None

    def __call__(self, *arguments: Any) -> Any:
        return (self._dispatcher or self._link())(*arguments)

    def __reduce__(self) -> str:
        return str(self._function.__qualname__)

    def __getattr__(self, name: str) -> Any:
        """Lets compiled code call this kernel, and the cache see what it is made of."""
        if name not in ("_numba_type_", "py_func", "targetoptions"):
            raise AttributeError(name)
        return getattr(self._link(), name)

    def _link(self) -> Any:
        import numba

        from uqdbench.core.compile_cache import KernelCache

        with _linking:
            if self._dispatcher is None:
                dispatcher = numba.njit(error_model="numpy", **self._options)(self._function)
                # With no writable folder at all, each process compiles for itself.
                with contextlib.suppress(RuntimeError):
                    dispatcher._cache = KernelCache(dispatcher)
                self._dispatcher = dispatcher
                # From now on, the kernel's own module calls numba directly.
                self._function.__globals__[self._function.__name__] = dispatcher
        return self._dispatcher


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a function of arrays with numba, on its first call, and cache it on disk.

    It checks no index, so its caller must.
    """
    return cast(Function, _Kernel(function, {}))


def threaded_kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a long loop that lets other threads run meanwhile."""
    return cast(Function, _Kernel(function, {"nogil": True}))


def inline_kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a helper into each kernel that calls it, so that their loops still vectorise."""
    return cast(Function, _Kernel(function, {"forceinline": True}))
