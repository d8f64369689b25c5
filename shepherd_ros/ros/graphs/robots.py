"""The nodes of a robot run and those on a robot, for the launch files and the commands."""

from __future__ import annotations

import math
from typing import Any

from shepherd_ros.robots import lab_file
from shepherd_ros.robots.lab import Lab
from shepherd_ros.ros import settings
from shepherd_ros.ros.graphs.arguments import Launch
from shepherd_ros.ros.graphs.graph import Graph, NodeSpec, new_run
from shepherd_ros.ros.graphs.namespaces import DEFAULT_NAMESPACE, Claim, full_namespace
from shepherd_ros.ros.graphs.sim import PLAYING, playing_nodes
from shepherd_ros.ros.lab import settings as lab_settings
from shepherd_ros.support.errors import InputError

_RECORDED = ("lab", "fleet")  # the poses come with the states, in the journal
# Discovery that is kept to one computer finds about 32 processes, the user's tools among them.
_MOST_APART = 10  # robots whose driver and fake have a process each
_GROUP, _MOST_GROUPS = 2, 20


def _plan_robots(values: dict[str, Any]) -> Graph:
    run, fake = new_run(), values["fake"]
    prefix = lab_settings.REHEARSAL + run.rpartition("-")[2] if fake else ""
    lab = lab_file.checked(read_lab(values))
    nodes = lab_nodes(values, lab, run, prefix)
    shared = {"lab": lab.source, "scenario": values["scenario"], "prefix": prefix}
    names, shared = [robot.name for robot in lab.robots], shared | {"seed": values["seed"]}
    if fake and len(names) > _MOST_APART:
        nodes = [node for node in nodes if node.executable != "driver"]
        count = min(_MOST_GROUPS, math.ceil(len(names) / _GROUP))
        for index in range(count):
            own = shared | {"robots": " ".join(names[index::count])}
            nodes.append(NodeSpec("robot_group", own, f"robot_group_{index}", essential=True))
    elif fake:
        nodes += [NodeSpec("fake_robot", shared | {"robot": n}, f"fake_{n}") for n in names]
    if rate := values["clock_rate"]:
        if not fake:
            raise InputError("clock_rate: only fake robots can follow it. Add fake:=true.")
        clock = NodeSpec("fake_clock", {"prefix": prefix, "clock_rate": rate}, essential=True)
        nodes = [*on_clock(nodes, f"{prefix}/clock"), clock]
    return Graph(nodes, values["namespace"], network=not fake, alone=True, commands_robots=True)


def lab_nodes(values: dict[str, Any], lab: Lab, run: str, prefix: str) -> list[NodeSpec]:
    """Those on the lab's computer. With a `prefix` the robots are not real, so that is all."""
    shared = {"lab": lab.source, "scenario": values["scenario"], "prefix": prefix}
    # A bag holds no topic of a robot's own, so no way of playing it can move one.
    environment, *players = playing_nodes(values, lab.scenario, run, recorded=_RECORDED)
    nodes = [NodeSpec("lab_environment", {**environment.parameters, **shared})]
    # The environment cannot tell a killed dog from one that is thinking, so the launcher does.
    for node in players:
        executable = "lab_viewer" if node.executable == "viewer" else node.executable
        nodes.append(node._replace(executable=executable, essential=True))
    for robot in lab.robots:
        own = shared | {"robot": robot.name}
        if prefix or not (robot.drive and robot.drive.on_board):
            nodes.append(NodeSpec("driver", own, f"driver_{robot.name}"))
    return nodes


def on_clock(nodes: list[NodeSpec], topic: str) -> list[NodeSpec]:
    """On the time of this topic. On /clock itself, two simulators would set each other's time."""
    timed, remaps = {settings.USE_SIM_TIME.name: True}, {"/clock": topic}
    return [each._replace(parameters={**each.parameters, **timed}, remaps=remaps) for each in nodes]


def _plan_driver(values: dict[str, Any]) -> Graph:
    lab = read_lab(values)
    name = lab_file.robot_named(lab, values["robot"]).name
    own = {"lab": lab.source, "robot": name, "same_computer": values["same_computer"]}
    # The guard leads, so that the driver never runs without it.
    nodes = [
        NodeSpec("guard", own, f"guard_{name}"),
        NodeSpec("driver", own, f"driver_{name}", essential=True),
    ]
    return Graph(nodes, values["namespace"], network=True, commands_robots=True)


def read_lab(values: dict[str, Any]) -> Lab:
    if not values["lab"]:
        raise InputError(f"lab: is missing. Add lab:=FILE, with {lab_settings.LAB.description}.")
    return lab_file.read(values["lab"], values.get("scenario", ""))


def _namespace(values: dict[str, Any], claim: Claim) -> str:
    """Robot runs never share one, or a call meant to arm a rehearsal would arm the hardware too.

    Hardware never moves to another by itself, as an emergency stop's button would miss it.
    """
    default = "" if values["fake"] else DEFAULT_NAMESPACE.lstrip("/")
    return claim.choose(values["namespace"] or default)


_PLAYING = [lab_settings.EPISODES if each is settings.EPISODES else each for each in PLAYING]
ROBOTS = Launch(
    (
        lab_settings.LAB,
        lab_settings.FAKE,
        lab_settings.CLOCK_RATE,
        lab_settings.SCENARIO,
        *_PLAYING,
    ),
    _plan_robots,
    _namespace,
)
DRIVER = Launch(
    (lab_settings.LAB, lab_settings.ROBOT, lab_settings.SAME_COMPUTER),
    _plan_driver,
    lambda _values, claim: full_namespace("", claim.base),
    first_node="guard",
)
