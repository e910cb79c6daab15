"""Numba's cache on disk, made safe against damaged files and against stale code.

Numba has no public API for this. All our use of its private classes is in this file, and setup.py
bounds its version.
"""

import hashlib
import importlib
import inspect
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from types import CodeType
from typing import Any

import numpy as np
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys

_OPTIONS_FILE = str(Path(__file__).with_name("kernels.py"))
_CONSTANT_TYPES = (int, float, complex, str, tuple, np.generic)


def enable_cache(dispatcher: Any) -> None:
    """Does nothing if neither the install nor the home folder is writable."""
    with suppress(RuntimeError):
        dispatcher._cache = _KernelCache(inspect.unwrap(dispatcher))


class _KernelCache(FunctionCache):
    def load_overload(self, sig: Any, target_context: Any) -> Any:
        # Numba would first import its whole compiler, and SciPy with it. Compiled code needs only
        # the memory runtime and the symbols that the hashing module defines.
        importlib.import_module("numba.cpython.hashing")
        rtsys.initialize(target_context)
        try:
            return self._load_overload(sig, target_context)
        except Exception:  # unpickling a damaged file can raise anything
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(Exception):  # a full disk, or a damaged index that could not be replaced
            super().save_overload(sig, data)

    def _index_key(self, sig: Any, codegen: Any) -> Any:
        """Numba watches only the kernel's own file, though it compiles in code from others."""
        digest = hashlib.sha256(_file_digest(_OPTIONS_FILE))
        for part in _compiled_in(self._py_func, set()):
            digest.update(part)
        return (*super()._index_key(sig, codegen), digest.hexdigest())


def _compiled_in(function: Any, seen: set[Any]) -> Iterator[bytes]:
    """The source and the constants of a kernel, and of each kernel that it calls."""
    seen.add(function)
    yield _file_digest(function.__code__.co_filename)
    names = list(_names(function.__code__))
    values = [function.__globals__.get(name) for name in names]
    values += [cell.cell_contents for cell in function.__closure__ or ()]
    package = function.__module__.partition(".")[0]
    for module in [value for value in values if inspect.ismodule(value)]:
        if module.__name__.partition(".")[0] == package:
            values += [vars(module).get(name) for name in names]
    for value in values:
        if isinstance(value, np.ndarray):
            yield value.tobytes()
        elif isinstance(value, _CONSTANT_TYPES):
            yield repr(value).encode()
        elif (
            inspect.isfunction(called := getattr(value, "__wrapped__", None)) and called not in seen
        ):
            yield from _compiled_in(called, seen)


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)


@cache
def _file_digest(path: str) -> bytes:
    return hashlib.sha256(Path(path).read_bytes()).digest()
