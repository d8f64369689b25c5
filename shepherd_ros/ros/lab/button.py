"""The emergency stop's topic, as a run and a test drive hear it, and a test drive's service."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from rclpy.qos import DurabilityPolicy, QoSProfile
from std_msgs.msg import Bool
from std_srvs.srv import Trigger

from shepherd_ros.ros.graphs.namespaces import TEST_DRIVE_STOP
from shepherd_ros.ros.lab.topics import LATEST
from shepherd_ros.ros.lab.wiring import is_latched

NAME = "emergency_stop"

_LATCHED = QoSProfile(depth=10, durability=DurabilityPolicy.TRANSIENT_LOCAL)


class Button:
    """Calls back with each `true`. `look_for_latched` must be polled."""

    def __init__(self, node: Any, topic: str, pressed: Callable[[], None]) -> None:
        self.topic, self.down = topic, False
        self._node, self._pressed, self._hears_latched = node, pressed, False
        for profile in (LATEST, 10):  # one matches every publisher, and the other loses nothing
            node.create_subscription(Bool, topic, self._hear, profile)

    def look_for_latched(self) -> None:
        """It may have been pressed before we started. Subscribing always would warn the others."""
        if not self._hears_latched and is_latched(self._node, self.topic):
            self._hears_latched = True
            self._node.create_subscription(Bool, self.topic, self._hear, _LATCHED)

    def _hear(self, message: Any) -> None:
        self.down = message.data
        if message.data:
            self._pressed()


class AnyButton:
    """Those of all namespaces, for a test drive, which cannot know the one that the lab's runs use.

    `look` must be polled.
    """

    def __init__(self, node: Any, usual_namespace: str) -> None:
        self._node, self._pressed = node, ""
        self.called = False  # by `shepherd call stop`
        self._buttons: dict[str, Button] = {}
        self._add(f"{usual_namespace}/{NAME}")

    @property
    def problem(self) -> str:
        if self.called:
            return f"the service {TEST_DRIVE_STOP} stopped the test drive."
        return self._pressed and f"the emergency stop on {self._pressed} was pressed."

    def serve_stop(self) -> None:
        def stop(_request: Any, response: Any) -> Any:
            self.called = response.success = True
            response.message = "The test drive is stopped."
            return response

        self._node.create_service(Trigger, TEST_DRIVE_STOP, stop)

    def forget_released(self) -> None:
        """A latched topic may tell of presses that are long over."""
        self._pressed = next((topic for topic, each in self._buttons.items() if each.down), "")

    def look(self) -> None:
        for topic, types in self._node.get_topic_names_and_types():
            is_button = topic.endswith(f"/{NAME}") and "std_msgs/msg/Bool" in types
            if is_button and topic not in self._buttons:
                self._add(topic)
        for button in self._buttons.values():
            button.look_for_latched()

    def _add(self, topic: str) -> None:
        def pressed() -> None:
            self._pressed = topic

        self._buttons[topic] = Button(self._node, topic, pressed)
