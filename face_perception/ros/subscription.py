"""A subscription that takes on its publishers' quality of service (QoS)."""

from typing import Any

from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy

from face_perception.ros.rclpy_internals import DirectSubscription


class MatchingSubscription:
    """For one thread. With `latching`, it also gets what a latched publisher sent before.

    A best-effort subscriber loses most of a reliable camera's large frames, and a reliable one
    gets nothing from a best-effort camera. While there is no publisher it is best effort, which
    every publisher accepts without a warning.
    """

    def __init__(
        self,
        node: Node,
        kind: type,
        name: str,
        depth: int,
        latching: bool = False,
        serialized: bool = False,
    ) -> None:
        self._node, self._kind, self._name = node, kind, name
        self._depth, self._latching, self._serialized = depth, latching, serialized
        self.topic = str(node.resolve_topic_name(name))
        self.has_publisher = False
        self._left_over: list[Any] = []  # from the subscription that was replaced
        self._subscribe(self._matching_policies())

    def wait(self, timeout_s: float) -> None:
        """Until there is a message to take."""
        if not self._left_over:
            self._subscription.wait(timeout_s)

    def take_all(self) -> list[Any]:
        """The messages that have come, oldest first."""
        messages, self._left_over = self._left_over, []
        while len(messages) < self._depth and (
            message := self._subscription.take(self._serialized)
        ):
            messages.append(message)
        return messages

    def match_publishers(self) -> None:
        if (policies := self._matching_policies()) != self._policies:
            self._left_over = self.take_all()
            self._subscription.close()
            self._subscribe(policies)

    def close(self) -> None:
        self._subscription.close()

    def _subscribe(self, policies: tuple[ReliabilityPolicy, DurabilityPolicy]) -> None:
        self._policies = reliability, durability = policies
        qos = QoSProfile(depth=self._depth, reliability=reliability, durability=durability)
        self._subscription = DirectSubscription(self._node, self._kind, self._name, qos)

    def _matching_policies(self) -> tuple[ReliabilityPolicy, DurabilityPolicy]:
        offers = [info.qos_profile for info in self._node.get_publishers_info_by_topic(self.topic)]
        self.has_publisher = bool(offers)
        reliable = offers and all(q.reliability != ReliabilityPolicy.BEST_EFFORT for q in offers)
        latched = offers and all(q.durability == DurabilityPolicy.TRANSIENT_LOCAL for q in offers)
        return (
            ReliabilityPolicy.RELIABLE if reliable else ReliabilityPolicy.BEST_EFFORT,
            DurabilityPolicy.TRANSIENT_LOCAL
            if latched and self._latching
            else DurabilityPolicy.VOLATILE,
        )
