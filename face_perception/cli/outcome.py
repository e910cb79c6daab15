"""Counts the inputs that worked and those skipped, for the exit code."""

import logging
from collections.abc import Iterable, Iterator
from pathlib import Path

from face_perception.cli.results import printable
from face_perception.errors import FacePerceptionError
from face_perception.media.photos import files_under

_log = logging.getLogger(__name__)
SUCCESS, FAILURE, PARTIAL = 0, 1, 3


class BatchOutcome:
    """How many inputs worked, and why each of the others did not."""

    def __init__(self, quiet: bool = False) -> None:
        """With `quiet`, the caller reports what was skipped."""
        self.done, self._quiet = 0, quiet
        self.skipped: list[tuple[object, object]] = []

    def skip(self, what: object, reason: object) -> None:
        self.skipped.append((what, str(reason)))
        if not self._quiet:
            from tqdm import tqdm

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
            return FAILURE
        return PARTIAL if self.skipped else SUCCESS


def reason_of(error: Exception) -> str:
    """One line about an error that cost one input, and that must not end the others."""
    if isinstance(error, OSError) and error.filename:
        return f"cannot write {error.filename}: {error.strerror}"
    if isinstance(error, FacePerceptionError):
        return str(error)
    return f"{type(error).__name__}: {' '.join(str(error).split())}"
