"""The threads that the nodes keep running."""

import threading
from collections.abc import Callable


class LoopThread(threading.Thread):
    """Starts at once. Its loop is given an event, and must end soon after that is set."""

    def __init__(self, name: str, loop: Callable[[threading.Event], None]) -> None:
        self._closing = threading.Event()
        super().__init__(name=name, target=loop, args=(self._closing,))
        self.start()

    def close(self) -> None:
        self._closing.set()
        self.join()
