"""The decorators that compile the hot loops with Numba."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

from face_perception.runtime.kernel_cache import enable_cache

_Function = TypeVar("_Function", bound=Callable[..., Any])

# Reordering sums lets loops vectorise; NaN and infinity keep their meaning.
_OPTIONS = {
    "nogil": True,
    "no_cfunc_wrapper": True,
    "error_model": "numpy",
    "fastmath": {"reassoc", "contract", "nsz", "arcp"},
}


def kernel(function: _Function) -> _Function:
    """Compile with Numba on first use, and keep the result on disk where that is possible."""
    dispatcher = numba.njit(**_OPTIONS)(function)
    enable_cache(dispatcher)
    return cast(_Function, dispatcher)


def subkernel(function: _Function) -> _Function:
    """For kernels alone to call. With no way in from Python, it compiles sooner."""
    return cast(_Function, numba.njit(no_cpython_wrapper=True, **_OPTIONS)(function))


def inlined(function: _Function) -> _Function:
    """A part of kernels, compiled into each so that their constants reach its loops."""
    return cast(_Function, numba.njit(inline="always", **_OPTIONS)(function))
