"""Each start is a fresh import of two small modules, one of which inlines the other's kernel."""

import importlib
import sys

import pytest

from face_perception.runtime import kernel_cache

INNER = """
from face_perception.runtime.kernels import inlined
@inlined
def step(x):
    return x + {}
"""
OUTER = """
from face_perception.runtime.kernels import kernel
from inner_kernel import step
from kernel_constants import FACTOR
@kernel
def run(x):
    return FACTOR * step(x)
"""
MODULES = ("inner_kernel", "kernel_constants", "outer_kernel")


@pytest.fixture
def start(tmp_path, monkeypatch):
    """Gives the kernel's result for 1, and whether it came from the cache."""
    for name, text in zip(MODULES, (INNER.format(1), "FACTOR = 10", OUTER), strict=True):
        (tmp_path / f"{name}.py").write_text(text)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setattr("numba.config.CACHE_DIR", "")

    def started():
        kernel_cache._file_digest.cache_clear()
        run = importlib.import_module("outer_kernel").run
        result = run(1)
        for name in MODULES:
            del sys.modules[name]
        return result, bool(run.stats.cache_hits)

    assert started() == (20, False)
    return started


def test_a_second_start_loads_the_cache(start):
    assert start() == (20, True)


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
@pytest.mark.parametrize("kept_bytes", [0, 100])
def test_a_damaged_cache_file_is_made_again(start, tmp_path, suffix, kept_bytes):
    [file] = tmp_path.rglob(f"*.{suffix}")
    file.write_bytes(file.read_bytes()[:kept_bytes])
    assert [start(), start()] == [(20, False), (20, True)]


def test_an_edit_to_an_inlined_kernel_or_an_imported_constant_takes_effect(start, tmp_path):
    (tmp_path / "inner_kernel.py").write_text(INNER.format(2))
    assert start() == (30, False)
    (tmp_path / "kernel_constants.py").write_text("FACTOR = 11")
    assert [start(), start()] == [(33, False), (33, True)]
