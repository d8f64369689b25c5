"""Nodes say when they compile or think for long, since they then look as if they had gone."""

from __future__ import annotations

import math
import time
from collections import defaultdict
from collections.abc import Callable
from typing import Any

from shepherd_ros import msg
from shepherd_ros.ros.node import BaseNode
from shepherd_ros.ros.topics import Topic
from shepherd_ros.support import compiling

COMPILING = Topic("compiling", msg.Compiling, latched=True)
_REPEAT_SECONDS = 1.0
_THOUGHT_SECONDS = 2.0  # for so long a node is believed that says it is thinking


class CompilingNode(BaseNode):
    """Publishes its process's compiling. The compiler itself calls it, so a hang silences it."""

    run = ""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._notices, self._notice_due = self.publisher(COMPILING), -math.inf
        compiling.listeners.append(self._on_compiling)

    def destroy_node(self) -> None:
        compiling.listeners.remove(self._on_compiling)
        super().destroy_node()

    def notify(self, **fields: bool) -> None:
        self._notices.publish(msg.Compiling(run=self.run, node=self.get_name(), **fields))

    def _on_compiling(self, is_busy: bool) -> None:
        if (now := time.monotonic()) >= self._notice_due or not is_busy:
            self.get_logger().info("Compiling, which takes some seconds, once only.", once=True)
            self._notice_due = now + _REPEAT_SECONDS * is_busy
            self.notify(busy=is_busy)


class Compilers:
    """Hears which of a run's nodes are compiling, or thinking."""

    def __init__(self, node: BaseNode, run: Callable[[], str]) -> None:
        self._run = run
        self._watches: dict[tuple[str, str], compiling.Stopwatch] = defaultdict(compiling.Stopwatch)
        self._thoughts: dict[tuple[str, str], float] = {}  # when each was last heard of
        node.subscribe(COMPILING, self._on_notice)

    def now(self) -> dict[str, float]:
        """Their names, with the seconds so far."""
        now, ours = time.monotonic(), self._run()
        times = {
            name: own.seconds(now) for (run, name), own in self._watches.items() if run == ours
        }
        return {name: seconds for name, seconds in times.items() if seconds is not None}

    def include(self, role: str) -> bool:
        """Whether a node of this role is among them, as `dog` and `dog_2` are of `dog`."""
        return any(name.partition("_")[0] == role for name in self.now())

    def is_thinking(self, name: str, since: float) -> bool:
        """Whether the node has just said so, and after `since`."""
        heard = self._thoughts.get((self._run(), name), -math.inf)
        return heard > max(since, time.monotonic() - _THOUGHT_SECONDS)

    def _on_notice(self, notice: Any) -> None:
        if notice.thinking:
            self._thoughts[notice.run, notice.node] = time.monotonic()
        else:
            self._watches[notice.run, notice.node].hear(notice.busy, time.monotonic())
