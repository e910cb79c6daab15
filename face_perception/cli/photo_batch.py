"""Reads a command's photos and works on them, on every core."""

import multiprocessing
import multiprocessing.dummy
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from functools import partial
from pathlib import Path
from typing import TypeVar

from face_perception.imaging.arrays import ColorImage
from face_perception.media.photos import MAX_PIXELS, photo_in_memory
from face_perception.pipeline import Pipeline
from face_perception.runtime.batch import in_parallel
from face_perception.runtime.budget import Budget
from face_perception.runtime.forking import can_fork, in_processes

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")
Reader = Callable[[Path], AbstractContextManager[ColorImage]]


def on_every_core(
    work: Callable[[Reader, _Item], _Result], items: Sequence[_Item], pipeline: Pipeline
) -> Iterator[_Result]:
    """The results in order. `work` may run in another process, so it must return all that it finds.

    The photos that are read at one time have no more pixels than the largest single one may have.
    """
    forks = can_fork(len(items))
    locks = multiprocessing.get_context("fork") if forks else multiprocessing.dummy
    do = partial(work, partial(photo_in_memory, budget=Budget(MAX_PIXELS, locks)))
    if not forks:
        return in_parallel(do, items)
    pipeline.warm_up()  # once, and not in each process
    return in_processes(lambda k: do(items[k]), len(items), pipeline.gallery.upkeep_lock)
