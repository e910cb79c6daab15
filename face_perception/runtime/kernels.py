"""The decorators that compile the hot loops with Numba."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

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
    try:
        return cast(_Function, numba.njit(cache=True, **_OPTIONS)(function))
    except RuntimeError:  # neither the install nor the home folder is writable
        return cast(_Function, numba.njit(**_OPTIONS)(function))


def subkernel(function: _Function) -> _Function:
    """For kernels alone to call. With no way in from Python, it compiles sooner."""
    return cast(_Function, numba.njit(no_cpython_wrapper=True, **_OPTIONS)(function))


def inlined(function: _Function) -> _Function:
    """A part of kernels, compiled into each so that their constants reach its loops."""
    return cast(_Function, numba.njit(inline="always", **_OPTIONS)(function))
