"""Spreads batch work over threads. The kernels, OpenCV and BLAS all release the GIL."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from typing import TypeVar

import numpy as np
from threadpoolctl import threadpool_limits

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def in_parallel(work: Callable[[_Item], _Result], items: Iterable[_Item]) -> Iterator[_Result]:
    with threadpool_limits(1), ThreadPoolExecutor(core_count()) as pool:
        yield from in_order(pool, work, items)


def in_order(
    pool: Executor, work: Callable[[_Item], _Result], items: Iterable[_Item]
) -> Iterator[_Result]:
    """The results in order. Only a few items are in hand at a time, since they may be photos."""
    pending: deque[Future[_Result]] = deque()
    for item in items:
        pending.append(pool.submit(work, item))
        if len(pending) > 4 * core_count():
            yield pending.popleft().result()
    while pending:
        yield pending.popleft().result()


def each(title: str, work: Callable[[_Item], _Result], items: Iterable[_Item]) -> list[_Result]:
    """`in_parallel`, with a progress bar on a terminal."""
    from tqdm import tqdm

    items = list(items)
    return list(tqdm(in_parallel(work, items), title, len(items), leave=False, disable=None))


def each_seeded(
    title: str,
    work: Callable[[_Item, np.random.Generator], _Result],
    items: Iterable[_Item],
    rng: np.random.Generator,
) -> list[_Result]:
    """Each item gets random numbers of its own, so the results do not depend on the cores."""
    seeded = [(item, rng.integers(2**63)) for item in items]
    return each(title, lambda pair: work(pair[0], np.random.default_rng(pair[1])), seeded)
