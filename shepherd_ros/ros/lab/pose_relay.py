"""Pass the drivers' batches of poses on to the `poses` topic, and to the recorder."""

from __future__ import annotations

import math
import time
from collections.abc import Sequence
from functools import partial
from typing import Any

from shepherd_ros.robots.lab import Robot
from shepherd_ros.ros.journal import Journal
from shepherd_ros.ros.lab.records import BATCH_SECONDS, POSES
from shepherd_ros.ros.lab.topics import link_topic
from shepherd_ros.ros.node import BaseNode

_CHANNEL = POSES.name, f"shepherd_ros/msg/{POSES.type.__name__}", POSES.writing.depth
_TRAVEL_SECONDS = 2 * BATCH_SECONDS  # a batch that comes sooner may have left before the ending
_PATIENCE_SECONDS = 1.0  # an ended bag takes no later poses


class PoseRelay:
    def __init__(self, node: BaseNode, robots: Sequence[Robot], journal: Journal | None) -> None:
        self._node, self._journal = node, journal
        self._topics = [link_topic(robot, "poses") for robot in robots]
        self._publisher = node.publisher(POSES)
        self._subscriptions: dict[str, Any] = {}
        self._heard = dict.fromkeys(self._topics, -math.inf)
        self._ended = -math.inf

    def tick(self) -> None:
        """It begins only once somebody listens, so that a run with no bag spares its Wi-Fi."""
        if not self._subscriptions and (self._journal or self._publisher.get_subscription_count()):
            for topic in self._topics:
                self._subscriptions[topic] = self._node.create_subscription(
                    POSES.type, topic, partial(self._on_batch, topic), POSES.reading(), raw=True
                )

    def note_ending(self) -> None:
        self._ended = time.monotonic()

    def due(self) -> list[Any]:
        """The subscriptions on which poses of the last episode may still come."""
        if time.monotonic() > self._ended + _PATIENCE_SECONDS:
            return []
        sure = self._ended + _TRAVEL_SECONDS
        return [each for topic, each in self._subscriptions.items() if self._heard[topic] < sure]

    def _on_batch(self, topic: str, data: bytes) -> None:
        self._heard[topic] = time.monotonic()
        if self._journal:
            self._journal.add_other(_CHANNEL, data)
        self._publisher.publish(data)
