"""Everything that depends on rclpy's private parts, or on its version.

package.xml bounds rclpy to the versions for which this file is written.
"""

import inspect
from collections.abc import Callable
from importlib import import_module
from typing import Any

from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.impl.implementation_singleton import rclpy_implementation
from rclpy.node import Node
from rclpy.qos import QoSProfile

try:
    qos_events: Any = import_module("rclpy.event_handler")
except ImportError:  # its name before Iron
    qos_events = import_module("rclpy.qos_event")


def parameter_overrides(node: Node) -> dict[str, Any]:
    """The values that the node was started with.

    The public way to see them is to declare them all, which would publish a password.
    """
    return {name: parameter.value for name, parameter in node._parameter_overrides.items()}


class _HiddenFromExecutor(ReentrantCallbackGroup):
    def can_execute(self, _: Any) -> bool:
        return False


class DirectSubscription:
    """A subscription that one thread reads without an executor.

    Even an executor that serves nothing else adds about a sixth of the pipeline's CPU time.
    """

    def __init__(self, node: Node, kind: type, name: str, qos: QoSProfile) -> None:
        self._node, self._kind = node, kind
        self._subscription = node.create_subscription(
            kind,
            name,
            lambda _: None,
            qos,
            callback_group=_HiddenFromExecutor(),
            event_callbacks=qos_events.SubscriptionEventCallbacks(use_default_callbacks=False),
        )
        self._handle = self._subscription.handle
        self._wait_set = rclpy_implementation.WaitSet(1, 0, 0, 0, 0, 0, node.context.handle)

    def wait(self, timeout_s: float) -> None:
        """Until there is a message to take."""
        self._wait_set.clear_entities()
        self._wait_set.add_subscription(self._handle)
        self._wait_set.wait(int(timeout_s * 1e9))

    def take(self, serialized: bool) -> Any:
        """The oldest message in the queue, or None."""
        taken = self._handle.take_message(self._kind, serialized)
        return taken and taken[0]

    def close(self) -> None:
        self._wait_set.destroy_when_not_in_use()
        self._node.destroy_subscription(self._subscription)


def end_goal(set_state: Callable[..., None], result: Any) -> Any:
    """Call a goal's `succeed`, `abort` or `canceled`, and return the result.

    Where these take a result, some versions send an empty one unless it is given to them
    (ros2/rclpy#1598). Older versions send only what the execute callback returns.
    """
    if inspect.signature(set_state).parameters:
        set_state(result)
    else:
        set_state()
    return result


def answer_wrong_transitions(node: Node) -> None:
    """rclpy raises, and sends no answer, when it is asked to activate an active node, say."""
    service = next(s for s in node.services if s.srv_name.endswith("/change_state"))
    change_state: Callable[[Any, Any], Any] = service.callback

    def guarded(request: Any, response: Any) -> Any:
        try:
            return change_state(request, response)
        except RuntimeError as error:
            node.get_logger().warning(f"no such transition from this state: {error}")
            return response

    service.callback = guarded
