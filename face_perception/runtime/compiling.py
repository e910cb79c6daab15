"""Tells the user why the very first start is slow."""

from collections.abc import Callable

from numba.core import event

NOTICE = "Compiling for this processor. That takes some seconds, and is kept for later starts."


class _FirstCompile(event.Listener):
    def __init__(self, say: Callable[[str], object]) -> None:
        self._say, self._said = say, False

    def on_start(self, _: event.Event) -> None:
        if not self._said:
            self._said = True
            self._say(NOTICE)

    def on_end(self, _: event.Event) -> None:
        pass


def announce_compiling(say: Callable[[str], object]) -> None:
    event.register("numba:compile", _FirstCompile(say))
