"""A subscription that takes on its publishers' QoS, and that its owner polls.

rclpy's executor goes through every service of the node each time it wakes, which for each frame
would cost half as much as the pipeline. So these wait alone, as `rclpy.wait_for_message` does.
"""

from typing import Any

from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.impl.implementation_singleton import rclpy_implementation
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy

from face_perception.ros.optional import qos_events


class _HiddenFromExecutor(ReentrantCallbackGroup):
    def can_execute(self, _: Any) -> bool:
        return False


class PolledSubscription:
    """For one thread. With `latching`, it also gets what a latched publisher sent before.

    A best-effort subscriber loses most of a reliable camera's large frames, and a reliable one
    gets nothing from a best-effort camera.
    """

    def __init__(
        self, node: Node, kind: type, name: str, depth: int, latching: bool = False
    ) -> None:
        self._node, self._kind, self._name = node, kind, name
        self._depth, self._latching = depth, latching
        self.topic = str(node.resolve_topic_name(name))
        self._wait_set = rclpy_implementation.WaitSet(1, 0, 0, 0, 0, 0, node.context.handle)
        self._policies = self._offered() or (ReliabilityPolicy.RELIABLE, DurabilityPolicy.VOLATILE)
        self._subscribe()

    def wait(self, timeout_s: float) -> None:
        """Until there is a message to take."""
        self._wait_set.clear_entities()
        self._wait_set.add_subscription(self._subscription.handle)
        self._wait_set.wait(int(timeout_s * 1e9))

    def take(self) -> Any:
        """The oldest message in the queue, or None."""
        taken = self._subscription.handle.take_message(self._kind, False)
        return taken and taken[0]

    def follow(self) -> None:
        if (offered := self._offered()) and offered != self._policies:
            self._node.destroy_subscription(self._subscription)
            self._policies = offered
            self._subscribe()

    def close(self) -> None:
        self._wait_set.destroy_when_not_in_use()
        self._node.destroy_subscription(self._subscription)

    def _subscribe(self) -> None:
        reliability, durability = self._policies
        self._subscription = self._node.create_subscription(
            self._kind,
            self._name,
            lambda _: None,
            QoSProfile(depth=self._depth, reliability=reliability, durability=durability),
            callback_group=_HiddenFromExecutor(),
            event_callbacks=qos_events.SubscriptionEventCallbacks(use_default_callbacks=False),
        )

    def _offered(self) -> tuple[ReliabilityPolicy, DurabilityPolicy] | None:
        offers = [info.qos_profile for info in self._node.get_publishers_info_by_topic(self.topic)]
        reliable = all(qos.reliability != ReliabilityPolicy.BEST_EFFORT for qos in offers)
        latched = all(qos.durability == DurabilityPolicy.TRANSIENT_LOCAL for qos in offers)
        policies = (
            ReliabilityPolicy.RELIABLE if reliable else ReliabilityPolicy.BEST_EFFORT,
            DurabilityPolicy.TRANSIENT_LOCAL
            if latched and self._latching
            else DurabilityPolicy.VOLATILE,
        )
        return policies if offers else None
