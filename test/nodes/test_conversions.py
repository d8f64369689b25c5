from dataclasses import replace
from unittest.mock import Mock

import pytest
from hypothesis import given
from worlds import worlds

from shepherd_ros.messages.codec import codec_for
from shepherd_ros.ros import conversions
from shepherd_ros.runtime.commands import ON_THE_WIRE
from shepherd_ros.world import Action, Cause, Outcome, Referee, Scenario

pytest.importorskip("rclpy")

from builtin_interfaces.msg import Time
from rclpy.serialization import deserialize_message, serialize_message

from shepherd_ros import msg


def over_the_wire(message):
    return deserialize_message(serialize_message(message), type(message))


@given(worlds())
def test_scenarios_and_snapshots_come_back_unchanged(world):
    for scenario in (replace(world[0], sheep_noise=0.1), Scenario.load("pen")):
        message = over_the_wire(codec_for("grid", msg).write_scenario(scenario, "run"))
        assert conversions.scenario_from_message(message) == scenario
    snapshot = Referee(world[0], 2**63 - 1, 7).play([Action.WEST] * world[0].dog_count)
    message = over_the_wire(codec_for("grid", msg).write_snapshot(snapshot, "run", 1, Time()))
    assert conversions.snapshot_from_message(message) == snapshot


def test_the_messages_number_things_as_the_world_does():
    for kind, members in (
        (msg.Moves, Action),
        (msg.State, Cause),
        (msg.State, Outcome),
        (msg.PastureState, Cause),
        (msg.PastureState, Outcome),
        (msg.Command, ON_THE_WIRE),
    ):
        assert all(getattr(kind, member.name) == member for member in members)


@given(worlds())
def test_journal_entries_come_back_unchanged(world):
    from shepherd_ros.ros.journal import Journal, entries

    referee = Referee(world[0], 2**63 - 1, 7)
    snapshots = referee.now, referee.play([Action.WEST] * world[0].dog_count)
    states = [codec_for("grid", msg).write_snapshot(each, "run", 3, Time()) for each in snapshots]
    node = Mock()
    journal = Journal(node, "run", Mock())
    sent = list(zip(states, (False, True), strict=True))
    for state, other_sheep in sent:
        journal.add(state, other_sheep, None)
    journal.end()
    (batch,) = node.publisher().publish.call_args.args
    came = entries(over_the_wire(batch))
    assert [(deserialize_message(data, msg.State), other) for data, *_, other in came] == sent
