"""Recording and replaying with the real nodes.

SHEPHERD_FULL_CHECKS=1 plays 500 episodes and makes 50 kills, which takes some minutes.
"""

import csv
import os
import random
import signal
import time

import pytest

pytest.importorskip("rosbags")
pytest.importorskip("mcap")

pytest.importorskip("rclpy")

import psutil
from bag_makers import foreign_bag, heard, play, record, state_of, wholes
from live import gone, signal_each
from rosbags.highlevel import AnyReader
from std_srvs.srv import Trigger
from visualization_msgs.msg import MarkerArray

from shepherd_ros import msg
from shepherd_ros.recording.bag import find_bags
from shepherd_ros.recording.episodes import read_steps
from shepherd_ros.recording.inspection import examine
from shepherd_ros.recording.message_types import TYPES
from shepherd_ros.ros import topics
from shepherd_ros.ros.conversions import snapshot_from_message
from shepherd_ros.ros.graphs.sim import LAUNCH
from shepherd_ros.ros.neighbours import is_alone

FULL = bool(os.environ.get("SHEPHERD_FULL_CHECKS"))
EPISODES, KILLS = (500, 50) if FULL else (30, 4)
SIM = ("sim", "viewer:=false", "record:=bags", "results:=out.csv")
REPLAY = ("replay", "viewer:=false")


def results(folder):
    file = folder / "out.csv"
    rows = csv.DictReader(file.read_text().splitlines()) if file.exists() else []
    return [(int(row["episode"]), row["outcome"], int(row["rounds"])) for row in rows]


def recorded(folder):
    reports = [examine(bag) for bag in find_bags(folder)]
    assert all(each["legal"] and each["begun"] and not each["gaps"] for each in reports)
    return [(each["episode"], each["outcome"], each["rounds"]) for each in reports]


def snapshots_in(path):
    return [step.snapshot for step in read_steps(path)]


def test_a_flat_out_run_is_recorded_whole_and_replays_to_the_same(ros, tmp_path):
    run = ros.start(*SIM, "rate:=0", f"episodes:={EPISODES}")
    assert run.wait(900) == 0, run.output
    played = [snapshot for episode in range(EPISODES) for snapshot in wholes(play(episode))]
    assert snapshots_in(tmp_path / "bags") == played
    assert recorded(tmp_path / "bags") == results(tmp_path)
    for bag in find_bags(tmp_path / "bags"):
        report = examine(bag)
        counts = sorted(count for _, count in report["topics"].items())
        assert counts == [1, 1, *[report["rounds"]] * 3, *[report["rounds"] + 1] * 2]
    replay = ros.start(*REPLAY, "bag:=bags", "rate:=0", "record:=again")
    assert replay.wait(900) == 0, replay.output
    assert recorded(tmp_path / "again") == results(tmp_path)
    assert snapshots_in(tmp_path / "again") == played


@pytest.mark.parametrize("attempt", range(KILLS))
def test_a_kill_loses_no_finished_episode_and_at_most_a_second(ros, tmp_path, attempt):
    states, everything = ros.listen(topics.of("grid").state), attempt % 2
    run = ros.start(*SIM, f"rate:={(0, 10, 40)[attempt // 2 % 3]}", f"seed:={attempt}")
    ros.until(lambda: states)
    moment = time.monotonic() + random.Random(attempt).uniform(1.1, 3 if FULL else 1.5)
    ros.until(lambda: time.monotonic() > moment)
    nodes, recorder = run.children(), run.node("recorder")
    killed = time.time()
    run.kill() if everything else recorder.kill()
    assert run.wait() != 0 and (everything or "recorder node was ended by SIGKILL" in run.output)
    ros.until(lambda: gone(nodes))
    bags, finished = recorded(tmp_path / "bags"), results(tmp_path)
    assert bags[: len(finished)] == finished
    assert [outcome for _, outcome, _ in bags[:-1]] == ["solved"] * (len(bags) - 1)
    last = snapshots_in(tmp_path / "bags")[-1]
    assert bags[-1][1] == ("solved" if last.outcome else "aborted")
    older = [each for each in states if each.stamp.sec + each.stamp.nanosec / 1e9 < killed - 1]
    assert (last.episode, last.round) >= (older[-1].turn.episode, older[-1].turn.round)
    with AnyReader(find_bags(tmp_path / "bags")[-1:]) as other_reader:
        assert len(list(other_reader.messages())) >= 4 + 5 * last.round


@pytest.mark.parametrize("to_all_nodes", [False, True], ids=["shepherd", "as ros2 launch does"])
def test_ctrl_c_ends_the_open_episode_in_its_bag(ros, tmp_path, to_all_nodes):
    states = ros.listen(topics.of("grid").state)
    run = ros.start(*SIM, "rate:=2")  # so the episode's end is far off
    ros.until(lambda: states and states[-1].turn.round >= 2)
    everyone = [run.node("recorder"), *run.children()]
    signal_each(everyone if to_all_nodes else [run.process], signal.SIGINT)
    assert run.wait() == (0 if to_all_nodes else 130) and "Traceback" not in run.output
    assert recorded(tmp_path / "bags") == results(tmp_path)
    assert snapshots_in(tmp_path / "bags")[-1].cause.name == "ABORT"


def test_the_run_waits_for_a_stalled_recorder(ros, tmp_path):
    states, statuses = ros.listen(topics.of("grid").state), ros.listen(topics.STATUS)
    run = ros.start(*SIM, "rate:=60", "episodes:=2", "paused:=true")
    ros.until((tmp_path / "bags" / "episode_000000").exists)
    ros.call(Trigger, "/shepherd/step")
    ros.until(lambda: states and states[-1].turn.round)
    recorder = run.node("recorder")
    recorder.suspend()
    ros.call(Trigger, "/shepherd/resume")
    ros.until(
        lambda: statuses and not (last := statuses[-1]).paused and last.waiting_for == "recorder"
    )
    recorder.resume()
    assert run.wait() == 0
    assert snapshots_in(tmp_path / "bags") == wholes(play(0) + play(1))


def test_a_write_that_fails_stops_the_run(ros, tmp_path):
    abouts = ros.listen(topics.of("grid").scenario)
    run = ros.start(*SIM, "rate:=20", "paused:=true")
    ros.until(lambda: abouts and (tmp_path / "bags" / "episode_000000").exists())
    run.node("recorder").rlimit(psutil.RLIMIT_FSIZE, (9_000, 9_000))
    ros.speak(topics.COMMAND).publish(msg.Command(run=abouts[0].run, kind=msg.Command.RESUME))
    assert run.wait() == 1
    assert "bags: cannot be written: File too large" in run.output and "Traceback" not in run.output
    assert [outcome for _, outcome, _ in recorded(tmp_path / "bags")] == ["aborted"]
    assert results(tmp_path) == []


def test_a_bad_folder_or_a_missing_library_stops_before_any_node(
    tmp_path, shepherd_here, monkeypatch
):
    record(tmp_path / "bags", play())
    (tmp_path / "file").touch()
    for folder, told in (
        ("file", "It is a file"),
        ("file/bags", "cannot be written"),
        ("bags/episode_000000", "is a bag"),
    ):
        done = shepherd_here("sim", "viewer:=false", "episodes:=1", f"record:={folder}")
        assert done.returncode == 2 and told in done.stderr
    monkeypatch.setattr(
        "shepherd_ros.support.optional.find_spec", lambda name: name != "mcap" or None
    )
    for words in ("sim episodes:=1 record:=new", "replay bag:=bags", "export bags --out a.csv"):
        done = shepherd_here(*words.split())
        assert done.returncode == 1 and "needs mcap" in done.stderr
    assert not (tmp_path / "new").exists()


def test_markers_are_live_and_other_topics_join_the_bag(ros, tmp_path):
    from geometry_msgs.msg import PoseStamped
    from rclpy.qos import qos_profile_sensor_data

    field, agents = (
        ros.listen(topics.Topic(name, MarkerArray, latched=True))
        for name in ("field_markers", "agent_markers")
    )
    states = ros.listen(topics.of("grid").state)
    poses = ros.node.create_publisher(PoseStamped, "/dog1/pose", qos_profile_sensor_data)
    ros.node.create_timer(0.02, lambda: poses.publish(PoseStamped()))
    graph = LAUNCH.graph({"viewer": "false", "record": str(tmp_path / "bags"), "rate": "0"})
    extra = {"environment": {"paused": True}, "recorder": {"topics": "/dog1/pose"}}
    programs = [
        ros.start("node", *words(node, extra.get(node.executable, {}))) for node in graph.nodes
    ]
    bag = tmp_path / "bags" / "episode_000000"
    ros.call(Trigger, "/shepherd/step")
    # A whole round shows that the sheep has found the run, and so will hear of its end.
    ros.until(lambda: states and states[-1].turn.round)
    [(x, y)] = play()[2].state.dogs
    ros.until(lambda: agents and (p := agents[-1].markers[0].points[0]) and (p.x, p.y) == (x, y))
    ros.until(lambda: field and bag.exists() and examine(bag)["topics"].get("/dog1/pose", 0) > 5)
    assert [(point.x, point.y) for point in field[0].markers[2].points] == [(10, 10)]
    programs[0].process.terminate()
    assert [program.wait() for program in programs] == [0] * 4
    with AnyReader([bag]) as reader:
        [offered] = reader.topics["/dog1/pose"].connections[0].ext.offered_qos_profiles
    assert offered.reliability.name == "BEST_EFFORT" and examine(bag)["legal"]


def words(node, more):
    from shepherd_ros.ros.graphs.graph import node_words

    return node_words(node._replace(parameters={**node.parameters, **more}), "/shepherd")


def test_a_replay_is_steered_and_says_only_our_topics_under_a_new_run(ros, tmp_path):
    messages = heard(play(0) + play(2), namespace="/lab")
    messages.insert(state_of(messages, 1), ("/dog1/cmd_vel", TYPES.Twist()))
    batch = TYPES.Poses(run="run-1", robot="dog1")
    messages.insert(0, ("/lab/lab", TYPES.LabFile(run="run-1", text="mine")))
    messages.insert(-1, ("/dog1/pose", TYPES.PoseStamped()))
    messages.insert(-1, ("/dog1/cmd_vel", TYPES.Twist()))
    messages.append(("/lab/poses", batch))
    foreign_bag(tmp_path / "bag", messages, "sqlite3")
    abouts, states = ros.listen(topics.of("grid").scenario), ros.listen(topics.of("grid").state)
    halves, moves = (
        ros.listen(topics.of("grid").dogs_moved),
        ros.listen(topics.of("grid").dog_moves),
    )
    run = ros.start(*REPLAY, "bag:=bag", "episode:=2", "paused:=true", "record:=cut")
    ros.until(lambda: states and abouts and ros.node.count_publishers("/shepherd/dog_moves"))
    for service, round_number in (("step", 1), ("step", 2), ("back", 1), ("step", 2)):
        ros.call(Trigger, f"/shepherd/{service}")
        ros.until(lambda number=round_number: states[-1].turn.round == number)
    assert states[0].turn.run == abouts[0].run != "run-1" and abouts[0].controller == "gcc"
    assert ros.node.count_publishers("/dog1/cmd_vel") == 0
    commands = ros.speak(topics.COMMAND)
    commands.publish(msg.Command(run=abouts[0].run, kind=msg.Command.RATE, rate=30.0))
    commands.publish(msg.Command(run=abouts[0].run, kind=msg.Command.RESUME))
    ros.until(lambda: states[-1].outcome)
    assert run.wait() == 0, run.output
    played = wholes(play(2))
    assert list(map(snapshot_from_message, states)) == played[:3] + played[1:]
    ros.until(
        lambda: (
            halves and moves and halves[-1].turn.round == moves[-1].turn.round == played[-2].round
        )
    )
    assert snapshot_from_message(halves[-1]) == play(2)[-2]
    assert tuple(moves[-1].actions) == played[-1].dog_actions
    assert snapshots_in(tmp_path / "cut") == played
    old, new = (read_steps(tmp_path / name, 2) for name in ("bag", "cut"))
    assert all(abs(a.nanoseconds - b.nanoseconds) < 10 for a, b in zip(old, new, strict=True))
    counts = examine(tmp_path / "cut" / "episode_000000")["topics"]
    assert [counts[name] for name in ("/shepherd/lab", "/shepherd/poses", "/dog1/pose")] == [1] * 3
    assert "/dog1/cmd_vel" not in counts and run.output.count("leave out '/dog1/cmd_vel'") == 1


def test_a_replay_skips_its_wait_only_if_no_other_process_could_subscribe(ros, monkeypatch):
    domain, sockets = int(ros.variables["ROS_DOMAIN_ID"]), psutil.net_connections("udp")
    own = [each for each in sockets if each.pid == os.getpid()]
    strangers = [each._replace(pid=None) for each in own]
    for found, reach, processes, alone in (
        (own, "LOCALHOST", 1, True),
        (own, "SUBNET", 1, False),
        (own + strangers, "LOCALHOST", 1, False),
        (own + strangers, "LOCALHOST", 2, True),
        (strangers, "LOCALHOST", 1, False),
    ):
        monkeypatch.setenv("ROS_AUTOMATIC_DISCOVERY_RANGE", reach)
        monkeypatch.setattr(psutil, "net_connections", lambda _kind, found=found: found)
        assert is_alone(domain, processes) == alone and not is_alone(domain + 1, processes)


def test_a_replay_leaves_out_a_run_of_another_controller_and_says_so(ros, tmp_path):
    record(tmp_path / "bags", play(2))
    record(tmp_path / "bags", play(2), controller="keyboard")
    ros.listen(topics.of("grid").state)
    run = ros.start(*REPLAY, "bag:=bags", "rate:=500")
    assert run.wait() == 0 and "episode:=2 take:=2" in run.output
    assert run.output.count("Episode 2: solved after 20 rounds") == 1


@pytest.mark.parametrize("window", [True, False])
def test_a_replay_stays_at_its_end_only_while_there_is_a_window(ros, tmp_path, window):
    record(tmp_path / "bags", play(2))
    states = ros.listen(topics.of("grid").state)
    no_display = dict.fromkeys(() if window else ("SDL_VIDEODRIVER", "DISPLAY", "WAYLAND_DISPLAY"))
    run = ros.start("replay", "bag:=bags", "rate:=100", env=no_display)
    if window:
        ros.until(lambda: states and states[-1].outcome)
        ros.call(Trigger, "/shepherd/back")
        ros.until(lambda: states[-1].turn.round == 19)
        commands = ros.speak(topics.COMMAND)
        commands.publish(msg.Command(run=states[0].turn.run, kind=msg.Command.QUIT))
    assert run.wait() == 0 and "Episode 2: solved" in run.output
