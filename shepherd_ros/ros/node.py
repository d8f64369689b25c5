"""What every node of ours shares: parameters, a steady tick, and a clean end."""

from __future__ import annotations

import faulthandler
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from itertools import pairwise
from typing import Any, Protocol

import rclpy
from rcl_interfaces.msg import ParameterDescriptor
from rclpy.clock import Clock, ClockType
from rclpy.duration import Duration
from rclpy.node import Node
from rclpy.parameter import Parameter
from rclpy.signals import SignalHandlerOptions

from shepherd_ros.ros.executor import Executor
from shepherd_ros.ros.graphs import graph
from shepherd_ros.ros.graphs.namespaces import DEFAULT_NAMESPACE
from shepherd_ros.ros.graphs.parameter_files import read_sections
from shepherd_ros.ros.settings import USE_SIM_TIME, Setting
from shepherd_ros.ros.topics import Topic
from shepherd_ros.support.errors import InputError, suggest
from shepherd_ros.support.interrupts import SIGNALS
from shepherd_ros.support.values import Value

TICK_SECONDS = 0.05
_GRACE_SECONDS = 4.0
_CLOCK_PATIENCE_SECONDS = 1.0
_SIMULATOR_SECONDS = 30.0


class BaseNode(Node):
    """A node that `spin` runs until `done` is set, by itself or by a signal.

    All its timers run on the steady clock, so neither `use_sim_time` nor a change of the
    system's time can stall it.
    """

    ros_arguments: Sequence[str] = ()
    _member_arguments: list[str] | None = None

    def __init__(self, name: str) -> None:
        super().__init__(name, namespace=DEFAULT_NAMESPACE, cli_args=BaseNode._member_arguments)
        self.done = False
        self._steady = Clock(clock_type=ClockType.STEADY_TIME)
        self._filed = self._parameters_filed_by_name()
        self.every(TICK_SECONDS, self.tick)
        if filed := self._filed.get(USE_SIM_TIME.name):
            self.set_parameters([Parameter(USE_SIM_TIME.name, value=filed.flag())])
        if self.get_parameter(USE_SIM_TIME.name).value:
            # A run that brings its own simulator gives it a topic of its own, and time to start.
            own = self.resolve_topic_name("/clock") != "/clock"
            patience = _SIMULATOR_SECONDS if own else _CLOCK_PATIENCE_SECONDS
            self._clock_check = self.every(patience, self._check_clock)

    @classmethod
    def awaited(cls, ros_arguments: Sequence[str]) -> str:
        """A sentence on what the node waits for before it joins ROS; blank once it may."""
        return ""

    def open(self) -> None:
        """Called once before all other callbacks, when the whole node has been built."""

    def tick(self) -> None:
        """Called every TICK_SECONDS."""

    def close(self) -> None:
        """Called once at the end, however it comes, while the node can still publish."""

    def build_member(
        self, kind: Callable[[], BaseNode], name: str, parameters: Mapping[str, Any]
    ) -> BaseNode:
        """A further node in this process, whose name and parameters outweigh the process's."""
        words = graph.ros_arguments(parameters)
        BaseNode._member_arguments = ["--ros-args", "-r", f"__node:={name}", *words]
        try:
            return kind()
        finally:
            BaseNode._member_arguments = None

    def setting(self, setting: Setting, read_only: bool = True) -> Any:
        """Declare a parameter, and return its checked value."""
        descriptor = ParameterDescriptor(
            description=setting.description, read_only=read_only, dynamic_typing=True
        )
        filed = self._filed.get(setting.name)
        default = setting.default if filed is None else setting.parse(filed)
        declared = self.declare_parameter(setting.name, default, descriptor, filed is not None)
        return setting.read(declared.value)

    def publisher(self, topic: Topic) -> Any:
        return self.create_publisher(topic.type, topic.name, topic.writing)

    def subscribe(self, topic: Topic, callback: Callable[[Any], None]) -> Any:
        return self.create_subscription(topic.type, topic.name, callback, topic.reading())

    def flush(self, publisher: Any) -> None:
        """Wait, a second at most, until what was published has arrived."""
        publisher.wait_for_all_acked(Duration(seconds=1))

    def spin_only(self, subscription: Any) -> None:
        """For `close`: wait a moment for one subscription, and run no callback but its own."""
        self.executor.only = subscription
        self.executor.spin_once(timeout_sec=TICK_SECONDS / 5)

    def every(self, seconds: float, callback: Callable[[], None]) -> Any:
        return self.create_timer(seconds, callback, clock=self._steady)

    def check_parameters(self) -> None:
        """Refuse a misspelt `-p name:=value`, which ROS would ignore."""
        for rule in self._ros_values("-p", "--param"):
            name = rule.partition(":=")[0]
            if ":" not in name and "." not in name and not self.has_parameter(name):
                known = self.get_parameters_by_prefix("")
                raise InputError(f"there is no parameter '{name}'. {suggest(name, known)}")

    def _ros_values(self, *flags: str) -> list[str]:
        return [value for flag, value in pairwise(self.ros_arguments) if flag in flags]

    def _parameters_filed_by_name(self) -> dict[str, Value]:
        """What a bare `environment:` section decides. ROS applies it in the root namespace only."""
        last = {
            key: (section.pattern, entry)
            for file in self._ros_values("--params-file")
            for section in read_sections(file)
            if section.matches(self.get_namespace(), self.get_name())
            for key, entry in section.values.items()
        }
        rules = (rule.partition(":=")[0] for rule in self._ros_values("-p", "--param"))
        typed = {rule.removeprefix(f"{self.get_name()}:") for rule in rules}
        return {
            key: entry
            for key, (pattern, entry) in last.items()
            if pattern == self.get_name() and key not in typed
        }

    def _check_clock(self) -> None:
        self._clock_check.cancel()
        if not self.get_clock().now().nanoseconds:
            self.get_logger().warning(
                "use_sim_time is set, but no time has come on /clock. Until one does, stamps "
                "are 0 and robots stand still. Rounds without robots go by the wall clock."
            )


class _NodeClass(Protocol):
    def __call__(self) -> BaseNode: ...

    def awaited(self, ros_arguments: Sequence[str]) -> str: ...


def spin(build: _NodeClass, ros_arguments: Sequence[str]) -> None:
    """Run one node to its end. SIGINT, SIGTERM and the launcher's death each end it cleanly."""
    launcher = int(os.environ.pop(graph.LAUNCHER_VARIABLE, 0))
    stopping = _watch_for_stop(launcher)
    if awaited := build.awaited(ros_arguments):
        print(awaited, file=sys.stderr)
    while build.awaited(ros_arguments):
        if stopping:
            return
        time.sleep(2 * TICK_SECONDS)
    try:
        rclpy.init(args=["node", *ros_arguments], signal_handler_options=SignalHandlerOptions.NO)
    except RuntimeError as error:
        raise InputError(f"ROS refused the arguments: {error}") from None
    BaseNode.ros_arguments = ros_arguments
    node = build()
    executor = Executor(node)
    succeeded = False
    try:
        try:
            node.check_parameters()
            node.open()
            while not node.done and not stopping:
                executor.spin_once()
        finally:
            node.close()
        succeeded = True
    finally:
        if launcher or stopping:
            _limit_teardown(succeeded)
        executor.shutdown()
        node.destroy_node()
        rclpy.shutdown()
        # Python drops its handlers as it exits, and a late signal would look like a crash.
        for number in SIGNALS:
            signal.signal(number, signal.SIG_IGN)


def _limit_teardown(succeeded: bool) -> None:
    """No thread of ours could end a hang in DDS's teardown, or in Python's own.

    A launcher takes SIGALRM for a success, so a node that has failed ends with status 1 instead.
    """
    if not succeeded:
        faulthandler.dump_traceback_later(_GRACE_SECONDS + 1, exit=True)
    elif sys.platform != "win32":
        signal.alarm(int(_GRACE_SECONDS) + 1)


def _watch_for_stop(launcher: int) -> list[int]:
    """A list that gains a signal when the node should stop. One that then hangs is ended."""
    signals: list[int] = []
    for number in SIGNALS:
        signal.signal(number, lambda number, _frame: signals.append(number))

    def watch() -> None:
        while not signals:
            time.sleep(2 * TICK_SECONDS)
            if launcher and os.getppid() != launcher:
                signals.append(signal.SIGTERM)
        time.sleep(_GRACE_SECONDS)
        os.kill(os.getpid(), getattr(signal, "SIGKILL", signal.SIGTERM))

    threading.Thread(target=watch, daemon=True).start()
    return signals
