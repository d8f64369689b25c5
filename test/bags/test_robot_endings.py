"""However a robot run ends, it waits for the last poses of its episode.

SHEPHERD_FULL_CHECKS=1 also ends real rehearsals in each way, which takes half a minute.
"""

import os
import signal
from unittest.mock import Mock

import pytest

pytest.importorskip("rosbags")
pytest.importorskip("mcap")
pytest.importorskip("rclpy")

from live import signal_each
from robot_stage import LENIENT, write_lab

from shepherd_ros.recording.episodes import read_steps
from shepherd_ros.recording.robot_export import with_tracks
from shepherd_ros.recording.tracks import read_tracks
from shepherd_ros.robots import lab_file
from shepherd_ros.ros import topics
from shepherd_ros.ros.lab import pose_relay
from shepherd_ros.ros.node import _GRACE_SECONDS
from shepherd_ros.ros.nodes import recorder
from shepherd_ros.support.errors import ShepherdError


def test_the_run_waits_for_a_later_batch_from_each_robot_but_not_for_ever(tmp_path, monkeypatch):
    clock, node, journal = Mock(), Mock(), Mock()
    monkeypatch.setattr(pose_relay, "time", clock)
    node.create_subscription = lambda _kind, _topic, callback, _qos, raw: callback
    robots = lab_file.read(write_lab(tmp_path / "lab.yaml")).robots
    relay = pose_relay.PoseRelay(node, robots, journal)
    relay.tick()
    clock.monotonic.return_value = 10.0
    assert not relay.due()
    relay.note_ending()
    dog, sheep = relay.due()
    for now, due in ((10.05, [dog, sheep]), (10.25, [sheep]), (10.95, [sheep]), (11.05, [])):
        clock.monotonic.return_value = now
        dog(b"poses")
        assert relay.due() == due
    assert journal.add_other.call_count == 4


def test_a_recorder_whose_run_has_died_closes_its_bag_before_it_would_be_killed(monkeypatch):
    node, waits = Mock(_expects_more=True, _earlier_bags=0), []
    node._recording.bags = 1
    node.spin_only = lambda _subscription: waits.append(0.01)
    node.flush = lambda _publisher: waits.append(1)  # the dead acknowledge nothing
    monkeypatch.setattr(recorder, "time", Mock(monotonic=lambda: sum(waits)))
    with pytest.raises(ShepherdError, match="before the run said"):
        recorder.Recorder.close(node)
    assert node._recording.close.called and sum(waits) < _GRACE_SECONDS - 0.5


@pytest.mark.skipif(not os.environ.get("SHEPHERD_FULL_CHECKS"), reason="a full check")
@pytest.mark.parametrize("ending", ["by itself", "ctrl-c", "as ros2 launch does"])
def test_a_rehearsals_bag_and_its_copy_have_the_poses_up_to_the_end(ros, ending):
    lab, states = (
        write_lab(ros.folder / "lab.yaml", safety=LENIENT),
        ros.listen(topics.of("grid").state),
    )
    words = "fake:=true", "viewer:=false", "rate:=0", "record:=bags"
    run = ros.start("robots", f"lab:={lab}", *words)
    ros.until(lambda: states and states[-1].turn.round)
    if ending != "by itself":
        signal_each([run.process] if ending == "ctrl-c" else run.children(), signal.SIGINT)
    assert run.wait() == (130 if ending == "ctrl-c" else 0), run.output
    replay = ros.start("replay", "bag:=bags", "viewer:=false", "rate:=0", "record:=cut")
    assert replay.wait() == 0 and "leave out" not in replay.output, replay.output
    [(steps, old)], [(_, new)] = (with_tracks(read_steps(ros.folder / n)) for n in ("bags", "cut"))
    assert [t.rows.tobytes() for t in old.robots] == [t.rows.tobytes() for t in new.robots]
    last = steps[-1]
    # Where all end at once, the robots may be gone before the episode is given up.
    slack = 0.06 if ending == "as ros2 launch does" else 0
    for track in read_tracks(last.episode.bag, last.episode.run).robots:
        assert track.measured and track.rows["came"][-1] > last.nanoseconds / 1e9 - slack
