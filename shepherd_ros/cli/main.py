"""Pick the command, import that one alone, and turn errors into one message."""

from __future__ import annotations

import argparse
import importlib
import os
import sys
from collections.abc import Sequence
from contextlib import nullcontext, suppress
from typing import Any

from shepherd_ros.support import interrupts
from shepherd_ros.version import VERSION

COMMANDS = {
    "sim": "run the simulation as ROS 2 nodes",
    "play": "run the simulation in one process, without ROS",
    "evaluate": "compare controllers with each other and with the optimum",
    "solve": "compute the exact optimum of a scenario",
    "train": "learn a policy and save it as a neuron file",
    "compress": "store the optimal policy in few neurons",
    "inspect": "describe a scenario, a neuron file or a bag",
    "replay": "play a bag to the topics and the viewer",
    "export": "write a bag as CSV, GIF or PNG",
    "robots": "herd with the robots of a lab file",
    "gazebo": "herd in Gazebo, in a world made from a lab file",
    "driver": "run one robot's driver, on the robot",
    "check": "test a lab file against the robots, and measure their poses",
    "call": "anchor, arm, stop or release the robots of a run",
    "sweep": "run a study from a YAML file",
    "reproduce": "run the papers' experiments",
    "examples": "copy the manual's example dogs, sheep, learners and rewards to a folder",
    "warm": "compile now what the other commands would compile on their first run",
    "node": "start one node alone, as 'ros2 run shepherd_ros NAME' does",
}
_LAUNCHES = {
    "sim": "sim:LAUNCH",
    "replay": "replay:LAUNCH",
    "robots": "robots:ROBOTS",
    "gazebo": "gazebo:LAUNCH",
    "driver": "robots:DRIVER",
}


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command, and return the exit status."""
    words = list(sys.argv[1:] if argv is None else argv)
    parser = argparse.ArgumentParser(prog="shepherd", description="Dogs drive sheep to a target.")
    parser.add_argument("--version", action="version", version=VERSION)
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    parsers = {
        name: commands.add_parser(name, help=summary, description=summary)
        for name, summary in COMMANDS.items()
    }
    if not words or (name := words[0].lower()) not in parsers:
        parser.parse_args(words or ["--help"])
        return 2
    try:
        # A node has nothing to save until it spins, and its launcher expects it to die by signal.
        with nullcontext() if name == "node" else interrupts.listening():
            return _run(name, parsers[name], words[1:])
    except KeyboardInterrupt as stop:
        with suppress(OSError):
            print("shepherd: interrupted.", file=sys.stderr)
        return getattr(stop, "status", 130)
    except BrokenPipeError:
        # The reader has had enough, as `head` does. Python would complain when it flushes.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    finally:
        interrupts.exit_quietly()


def find_command(name: str) -> Any:
    """What has the command's `add_arguments` and `run`."""
    if name in _LAUNCHES:
        return importlib.import_module("shepherd_ros.cli.launching").LaunchCommand(_LAUNCHES[name])
    return importlib.import_module(f"shepherd_ros.cli.{name}")


def _run(name: str, parser: argparse.ArgumentParser, words: list[str]) -> int:
    from shepherd_ros.cli.warm import compiling_ahead
    from shepherd_ros.support.errors import ShepherdError

    try:
        command = find_command(name)
        command.add_arguments(parser)
        arguments = parser.parse_args(words)
        with compiling_ahead(name, arguments):
            status = int(command.run(arguments) or 0)
        sys.stdout.flush()
    except ShepherdError as error:
        print(f"shepherd {name}: {error}", file=sys.stderr)
        return error.status
    return status
