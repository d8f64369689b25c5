"""Call a robot run's service from outside, so that the caller knows what came of it."""

from __future__ import annotations

import os
import time
from collections.abc import Callable
from typing import Any

import rclpy
from rcl_interfaces.srv import GetParameters
from rclpy.executors import SingleThreadedExecutor
from rclpy.signals import SignalHandlerOptions
from std_srvs.srv import Trigger

from shepherd_ros.ros.graphs.namespaces import TEST_DRIVE_STOP
from shepherd_ros.support.errors import ShepherdError

_REPEAT_SECONDS = 0.1
_ANSWER_SECONDS = 10.0  # longer than a request may wait in the run


class NoAnswerError(ShepherdError):
    status = 3


def call(namespace: str, service: str, seconds: float) -> tuple[bool, str]:
    """Whether it was done, and what the run says."""
    # As for the run itself: over shared memory, a frozen process could hold up a stop.
    os.environ.setdefault("FASTDDS_BUILTIN_TRANSPORTS", "UDPv4")
    rclpy.init(args=[], signal_handler_options=SignalHandlerOptions.NO)
    node = rclpy.create_node(
        f"shepherd_call_{os.getpid()}", enable_rosout=False, start_parameter_services=False
    )
    try:
        answer = _Caller(node, seconds).call(namespace, service)
    finally:
        node.destroy_node()
        rclpy.shutdown()
    return answer.success, answer.message


class _Caller:
    """A server drops its answers to a client that it has yet to discover."""

    def __init__(self, node: Any, seconds: float) -> None:
        self._node, self._seconds = node, seconds
        self._executor = SingleThreadedExecutor()
        self._executor.add_node(node)
        self._due = time.monotonic() + seconds

    def call(self, namespace: str, service: str) -> Any:
        name = f"{namespace}/{service}"
        client = self._node.create_client(Trigger, name)
        if service == "stop":  # which does no harm twice, and cannot wait
            return self._stop(client, name)
        # A second `anchor` would take other robots to be at home, and a second `arm` could undo a
        # stop. Endpoints are discovered in order, so an answer to a younger client clears the way.
        younger = self._node.create_client(GetParameters, f"{namespace}/environment/get_parameters")
        if not (self._wait(client.service_is_ready, self._due) and self._repeat(younger)):
            raise NoAnswerError(f"{self._silence(name)} Nothing was done.")
        future = client.call_async(Trigger.Request())
        if not self._wait(future.done, time.monotonic() + _ANSWER_SECONDS):
            raise NoAnswerError(
                f"{name} was called, and has not answered. The run's log tells whether it was done."
            )
        return future.result()

    def _stop(self, run: Any, name: str) -> Any:
        """Stop the run, and any test drive. Neither's answer stands for the other's."""
        drive = self._node.create_client(Trigger, TEST_DRIVE_STOP)
        answers: dict[Any, Any] = {}
        while unheard := [each for each in (run, drive) if each not in answers]:
            if unheard == [drive] and not drive.service_is_ready():
                break
            if not (first := self._repeat(*unheard)):
                break
            client, answer = first
            answers[client] = answer
            if unheard == [run, drive] and client is drive:
                print(f"{answer.message} Now calling {name}.", flush=True)
        for client, service in (run, name), (drive, TEST_DRIVE_STOP):
            if client not in answers and (not answers or client.service_is_ready()):
                raise NoAnswerError(f"{self._silence(service)} THE ROBOTS MAY STILL BE MOVING.")
        if run not in answers:
            answers[drive].message += f" No run was found at {name}."
        return answers.get(run) or answers[drive]

    def _repeat(self, *clients: Any) -> tuple[Any, Any] | None:
        """The first client to get an answer, and that answer; None if none comes in time."""
        futures: dict[Any, Any] = {}

        def found() -> int:
            return sum(each.service_is_ready() for each in clients)

        def has_news() -> bool:  # a service that has just been found is called at once
            return any(future.done() for future in futures) or found() > known

        while time.monotonic() < self._due:
            known = found()
            futures.update({each.call_async(each.srv_type.Request()): each for each in clients})
            self._wait(has_news, time.monotonic() + _REPEAT_SECONDS)
            for future, client in futures.items():
                if future.done():
                    return client, future.result()
        return None

    def _wait(self, condition: Callable[[], bool], until: float) -> bool:
        while not condition() and time.monotonic() < until:
            self._executor.spin_once(timeout_sec=0.01)
        return condition()

    def _silence(self, name: str) -> str:
        names = (each for each, _ in self._node.get_service_names_and_types())
        runs = [each.removesuffix("unmoved") for each in names if each.endswith("/unmoved")]
        service = name.rpartition("/")[2]
        others = sorted({run + service for run in runs} - {name})
        domain = os.environ.get("ROS_DOMAIN_ID") or "0"
        hint = f"Other runs have {', '.join(others)}." if others else "Is a robot run going there?"
        return f"{name} has not answered in {self._seconds:g} s, in ROS domain {domain}. {hint}"
