"""Hands frames from a camera's thread to a slower one."""

import threading
from typing import Generic, TypeVar

_Item = TypeVar("_Item")


class Newest(Generic[_Item]):
    """Holds one item. A new one replaces any that was not taken."""

    def __init__(self) -> None:
        self.dropped = 0
        self._item: _Item | None = None
        self._changed = threading.Condition()

    def put(self, item: _Item) -> None:
        with self._changed:
            self.dropped += self._item is not None
            self._item = item
            self._changed.notify()

    def take(self, timeout_s: float) -> _Item | None:
        with self._changed:
            self._changed.wait_for(lambda: self._item is not None, timeout_s)
            item, self._item = self._item, None
            return item
