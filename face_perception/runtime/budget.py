"""Limits how much of something, such as memory, several threads hold together."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager


class Budget:
    """A semaphore from which each thread takes an amount of its own, in the order of asking."""

    def __init__(self, total: int) -> None:
        self._total = self._free = total
        self._queue = threading.Lock()  # so that small amounts cannot pass a large one for ever
        self._returned = threading.Condition()

    @contextmanager
    def reserve(self, amount: int) -> Iterator[None]:
        """Waits until the amount is free. More than the total waits for all of it."""
        amount = min(amount, self._total)
        with self._queue, self._returned:
            self._returned.wait_for(lambda: self._free >= amount)
            self._free -= amount
        try:
            yield
        finally:
            with self._returned:
                self._free += amount
                self._returned.notify()
