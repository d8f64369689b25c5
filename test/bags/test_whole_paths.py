"""A bag holds its episode's whole path, however late the poses come, and so does its copy."""

import pytest

pytest.importorskip("rosbags")
pytest.importorskip("mcap")

from bag_makers import EPOCH, OPEN, announced, foreign_bag, heard, wander

from shepherd_ros.recording import metadata
from shepherd_ros.recording.bag import Bag, find_bags
from shepherd_ros.recording.copying import Copier
from shepherd_ros.recording.episodes import read_steps
from shepherd_ros.recording.inspection import examine
from shepherd_ros.recording.message_types import TYPES, encode, full_store
from shepherd_ros.recording.metadata import Channel
from shepherd_ros.recording.recording import Recording
from shepherd_ros.recording.robot_export import with_tracks
from shepherd_ros.recording.tracks import LAB, POSES

MS = 10**6
EPISODE = wander(OPEN, rounds=2)
OWN_LAB = TYPES.LabFile(run="run-1", text="mine", cell_size=0.5, homes=[TYPES.Robot(name="dog")])


def batch(times, sent, run="run-1"):
    """Poses whose x is the millisecond in which they came."""
    raw = {"position": [0, 0, 0], "orientation": [0, 0, 0, 1]}
    poses = [TYPES.RawPose(**raw, x=each, age=(sent - each) / 1e3) for each in times]
    return TYPES.Poses(run=run, robot="dog", poses=poses)


def drive(folder, state_ms, rest_ms, delay_ms):
    """Record three episodes, with a pose every 20 ms. Returns the x of those in each."""
    recording, events, spans, now = Recording(folder, OPEN, "run-1"), [], [], 1205
    recording.add_other(Channel("/shepherd/lab", LAB, 1, True), EPOCH, encode(OWN_LAB))
    for _ in range(3):
        times = range(now, now + len(EPISODE) * state_ms, state_ms)
        for at, snapshot in zip(times, EPISODE, strict=True):
            events.append((at, announced(snapshot, len(events) + 1)))
        spans.append([x for x in range(0, times[-1], 20) if x > now])
        now = times[-1] + rest_ms
    for first in range(0, now + 100, 100):
        sent = first + 81 + delay_ms
        events.append((sent, batch(range(first, first + 100, 20), sent)))
    for at, message in sorted(events, key=lambda event: event[0]):
        if message.__msgtype__ == POSES:
            recording.add_late(Channel("poses", POSES, 100), EPOCH + at * MS, encode(message))
        else:
            recording.add(message, EPOCH + at * MS)
    recording.save()
    return recording, spans


def cut(source, folder, episode=None):
    """As a replay and its recorder do, but with no half rounds. Returns what was left out."""
    recording, left_out = Recording(folder, OPEN, "run-2"), []
    recording.is_copy = True
    copier = Copier(
        "run-2",
        lambda state, _, nanoseconds: recording.add(state, nanoseconds),
        lambda channel, data, nanoseconds: recording.add_late(channel, nanoseconds, data),
        lambda topic, _: left_out.append(topic),
    )
    for serial, step in enumerate(read_steps(source, episode, run_by_run=True), 1):
        copier.add(step, [announced(step.snapshot, 2 * serial, "run-2")])
    copier.end_episode()
    recording.close()
    return left_out


def paths(folder):
    return [tracks.robots[0].rows["x"].tolist() for _, tracks in with_tracks(read_steps(folder))]


def held(bag, topic):
    decode = full_store().deserialize_cdr
    return [decode(data, kind) for (name, kind), _, data in Bag(bag).messages() if name == topic]


@pytest.mark.parametrize(
    ("state_ms", "rest_ms", "delay_ms"), [(10, 10, 0), (70, 130, 900), (70, 1500, 250)]
)
def test_every_pose_of_an_episode_is_in_its_bag_and_its_copy_once(
    tmp_path, state_ms, rest_ms, delay_ms
):
    bags, copies = tmp_path / "bags", tmp_path / "copies"
    recording, spans = drive(bags, state_ms, rest_ms, delay_ms)
    recording.close()
    cut(bags, copies)
    assert paths(bags) == spans == paths(copies)
    assert not any(Bag(bag).metadata.open for bag in find_bags(bags) + find_bags(copies))


def test_a_kill_while_poses_are_awaited_loses_no_episode(tmp_path):
    recording, spans = drive(tmp_path, 70, 130, 0)
    assert Bag(find_bags(tmp_path)[-1]).metadata.open
    reports = [examine(bag) for bag in find_bags(tmp_path)]
    assert [each["legal"] and each["ended"] for each in reports] == [True] * 3
    assert paths(tmp_path) == spans
    recording.close_ended(EPOCH + 10**10)
    assert recording.bags == 3


@pytest.mark.parametrize("ends", [True, False], ids=["ended", "killed"])
def test_a_long_recording_is_cut_up_with_all_that_is_its_runs(tmp_path, ends):
    messages = [("/lab/lab", OWN_LAB)]
    for at, pair in enumerate(heard((EPISODE * 2)[: None if ends else -1], namespace="/lab")):
        messages += [
            pair,
            ("/lab/poses", batch([at], at)),
            ("/dog/cmd_vel/shepherd_poses", batch([at], at)),
            ("/other/poses", batch([-1], -1, "another")),
            ("/lab/fleet", TYPES.Fleet(run="run-1", cell_size=0.5, notice=str(at))),
            ("/dog/odom", TYPES.Point(x=at)),
            ("/dog/cmd_vel", TYPES.Twist()),
            ("/camera", TYPES.CompressedImage()),
        ]
    foreign_bag(tmp_path / "long", messages)
    assert cut(tmp_path / "long", tmp_path / "cut") == ["/dog/cmd_vel", "/camera"]
    # The scenario is number 0, and each episode has 10 messages, of which the last is its ending.
    last = 20 if ends else 19
    assert (
        paths(tmp_path / "cut") == paths(tmp_path / "long") == [[*range(1, 10)], [*range(11, last)]]
    )
    first, second = find_bags(tmp_path / "cut")
    assert [each.poses[0].x for each in held(second, "/shepherd/poses")] == [*range(11, last + 1)]
    assert [each.x for each in held(second, "/dog/odom")] == [*range(11, 20)]
    assert [int(each.notice) for each in held(first, "/shepherd/fleet")] == [*range(1, 10)]
    for bag in (first, second):
        assert [(lab.run, lab.text) for lab in held(bag, "/shepherd/lab")] == [("run-2", "mine")]
        assert not held(bag, "/dog/cmd_vel") and examine(bag)["legal"]


def test_a_copy_keeps_stamps_latched_messages_and_their_quality_of_service(tmp_path):
    recording = Recording(tmp_path / "bags", OPEN, "run-1")
    channel = Channel("/map", "std_msgs/msg/String", 3, latched=True, reliable=False)
    recording.add_other(channel, EPOCH, encode(TYPES.String(data="old")))
    for serial, snapshot in enumerate(EPISODE, 70):
        recording.add(announced(snapshot, serial), EPOCH + serial * MS)
    cut(tmp_path / "bags", tmp_path / "cut")
    [old], [new] = find_bags(tmp_path / "bags"), find_bags(tmp_path / "cut")
    assert [each.data for each in held(new, "/map")] == ["old"]
    assert metadata.channel(Bag(new).metadata, *channel[:2]) == channel
    stamps = [[each.stamp for each in held(bag, "/shepherd/state")] for bag in (old, new)]
    assert stamps[0] == stamps[1]
