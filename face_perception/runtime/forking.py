"""Spreads a command's work over processes, which do not wait for each other's Python lock.

A forked process starts at once, with the models and the kernels that its parent has loaded.
"""

import multiprocessing
import os
import sys
import threading
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from contextlib import AbstractContextManager
from typing import Any, TypeVar

from face_perception.errors import FacePerceptionError
from face_perception.runtime.batch import core_count, in_order

_Result = TypeVar("_Result")
_work: Callable[[int], Any]  # in a worker


def can_fork(jobs: int) -> bool:
    """Whether it is safe, and of any use."""
    return sys.platform == "linux" and min(core_count(), jobs) > 1


def in_processes(
    work: Callable[[int], _Result], jobs: int, threads_paused: AbstractContextManager[object]
) -> Iterator[_Result]:
    """The result for each job's number, in order. Only the results are pickled.

    A lock that another thread holds during a fork stays locked in the new process.
    """
    context = multiprocessing.get_context("fork")
    pool = ProcessPoolExecutor(min(core_count(), jobs), context, _start_worker, (work,))
    try:
        with threads_paused, warnings.catch_warnings():
            warnings.filterwarnings("ignore", ".*multi-threaded", DeprecationWarning)
            pool.submit(int)  # the first job forks all the workers
        yield from in_order(pool, _do_job, range(jobs))
    except BrokenExecutor as error:
        raise FacePerceptionError(
            "a worker process was killed, perhaps for lack of memory"
        ) from error
    finally:
        pool.shutdown(cancel_futures=True)


def _start_worker(work: Callable[[int], Any]) -> None:
    global _work
    _work = work
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _do_job(number: int) -> Any:
    return _work(number)


def _end_with_parent() -> None:
    """Else the workers of a killed command would wait for ever."""
    parent = multiprocessing.parent_process()
    assert parent
    parent.join()
    os._exit(1)
