"""Limits how much of something, such as memory, several workers hold together."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any


class Budget:
    """A semaphore from which each worker takes an amount of its own, in the order of asking.

    `locks` is a context of `multiprocessing`, or `multiprocessing.dummy` for threads.
    """

    def __init__(self, total: int, locks: Any) -> None:
        self._total, self._free = total, locks.Value("q", total)
        self._queue = locks.Lock()  # so that small amounts cannot pass a large one for ever
        self._returned = locks.Condition()

    @contextmanager
    def reserve(self, amount: int) -> Iterator[None]:
        """Waits until the amount is free. More than the total waits for all of it."""
        amount = min(amount, self._total)
        with self._queue, self._returned:
            self._returned.wait_for(lambda: self._free.value >= amount)
            self._free.value -= amount
        try:
            yield
        finally:
            with self._returned:
                self._free.value += amount
                self._returned.notify()
