"""The library's warnings and errors, as the nodes report them."""

import logging

from rclpy.node import Node

from face_perception.errors import FacePerceptionError


def explain(error: Exception) -> str:
    """One line for a log, a response or the diagnostics."""
    expected = isinstance(error, FacePerceptionError)
    return str(error) if expected else f"unexpected {type(error).__name__}: {error}"


def forward_warnings(node: Node) -> None:
    """Send the library's warnings to the node's log."""
    logging.getLogger("face_perception").addHandler(_ToRosLog(node))


class _ToRosLog(logging.Handler):
    def __init__(self, node: Node) -> None:
        super().__init__(logging.WARNING)
        self._logger = node.get_logger()

    def emit(self, record: logging.LogRecord) -> None:
        self._logger.warning(record.getMessage())
