"""Counts the inputs that worked and those skipped, for the exit code."""

import logging
from collections.abc import Iterable, Iterator
from pathlib import Path

from tqdm import tqdm

from face_perception.cli.results import printable
from face_perception.media.photos import files_under

_log = logging.getLogger(__name__)
_SUCCESS, _FAILURE, _PARTIAL = 0, 1, 3


class BatchOutcome:
    def __init__(self, quiet: bool = False) -> None:
        """A quiet one leaves it to its owner to report what was skipped."""
        self.done, self._quiet = 0, quiet
        self.skipped: list[tuple[object, object]] = []

    def skip(self, what: object, reason: object) -> None:
        self.skipped.append((what, str(reason)))
        if not self._quiet:
            with tqdm.external_write_mode():
                _log.warning("Skipped %s: %s", printable(what), printable(reason))

    def files_in(self, paths: Iterable[Path]) -> Iterator[Path]:
        for path in paths:
            if not (files := files_under(path)):
                self.skip(path, "an empty folder")
            yield from files

    @property
    def exit_code(self) -> int:
        if not self.done:
            return _FAILURE
        return _PARTIAL if self.skipped else _SUCCESS
