"""Runs slow requests on other threads, so that the executor goes on answering the rest."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from rclpy.node import Node
from rclpy.task import Future

_Value = TypeVar("_Value")
_THREADS = 6  # one for each service and one for the action, made when first needed


class Background:
    """A change to the gallery may wait for seconds, on a lock or on the server."""

    def __init__(self, node: Node) -> None:
        self._node = node
        self._pool = ThreadPoolExecutor(_THREADS, "request")

    async def run(self, job: Callable[..., _Value], *arguments: Any) -> _Value:
        executor = self._node.executor
        finished = Future(executor=executor)

        def resume(_: object) -> None:
            finished.set_result(None)
            executor.wake()  # older executors look at a waiting task only when they wake

        running = self._pool.submit(job, *arguments)
        running.add_done_callback(resume)
        await finished
        return running.result()

    def close(self) -> None:
        """Waits for the jobs that have started."""
        self._pool.shutdown()
