"""Whole runs over real ROS topics: rehearsals, and hardware runs with fake robots standing in."""

import math
import re
from importlib.util import find_spec

import pytest
import yaml
from robot_floor import simulated
from robot_stage import LENIENT, Operator, start_fakes, write_lab

from shepherd_ros.world import Outcome, Scenario

WHEELED = {"pose_type": "Odometry", "command_type": "Twist", "drive": "differential"}


@pytest.mark.parametrize("controller, wheeled", [("gcc", "dog"), ("i-gng-q", "sheep")])
def test_a_rehearsal_plays_the_simulations_episode_off_the_real_topics(ros, controller, wheeled):
    from std_srvs.srv import Trigger

    from shepherd_ros.ros import topics
    from shepherd_ros.ros.conversions import snapshot_from_message
    from shepherd_ros.ros.lab.topics import FLEET

    lab = write_lab(ros.folder / "lab.yaml", safety=LENIENT, **{wheeled: WHEELED})
    records = controller == "gcc" and find_spec("rosbags") and find_spec("mcap")
    states, fleets = ros.listen(topics.of("grid").state), ros.listen(FLEET)
    extra = ["record:=bags", "viewer:=false"] if records else []
    words = f"lab:={lab}", "fake:=true", f"controller:={controller}", "paused:=true"
    run = ros.start("robots", *words, *extra)
    ros.until(lambda: states and fleets)
    ros.call(Trigger, "/shepherd/resume")
    ros.until(lambda: len(states) > 1)
    names = [name for name, _ in ros.node.get_topic_names_and_types()]
    assert {name[:11] for name in names if "/dog/" in name or "/sheep/" in name} == {"/rehearsal_"}
    ros.until(lambda: not run.running)
    assert run.wait() == 0, run.output
    ros.until(lambda: states[-1].outcome)

    snapshots = {state.turn.serial: snapshot_from_message(state) for state in states}
    played, expected = simulated(Scenario.load("arena"), [*snapshots.values()], controller)
    assert played == expected and played[-1].outcome is Outcome.SOLVED
    ros.until(lambda: math.dist(((s := fleets[-1].robots[1]).x, s.y), (1.8, 1.8)) < 0.05)
    if records:
        from shepherd_ros.recording.inspection import examine

        bag = examine(ros.folder / "bags" / "episode_000000")
        assert bag["legal"] and "/shepherd/fleet" in bag["topics"]
        assert all(topic.startswith("/shepherd/") for topic in bag["topics"])
        check_the_last_poses(ros.folder / "bags" / "episode_000000", states[-1].stamp, run.output)
        check_the_robots_in_the_bag(ros, lab)


def check_the_last_poses(path, ending, log):
    """Each robot's poses outlast the episode, unless the run has waited its second in vain."""
    from shepherd_ros.recording.bag import Bag
    from shepherd_ros.recording.episodes import read_steps
    from shepherd_ros.recording.message_types import full_store
    from shepherd_ros.recording.tracks import POSES

    bag, last = Bag(path), [*read_steps(path)][-1].nanoseconds
    late = [record for record in bag.messages([POSES]) if record[1] > last]
    robots = {bag.decode(record, full_store().deserialize_cdr).robot for record in late}
    summed_up = float(re.search(r"\[([\d.]+)\].*: Episodes: ", log)[1])
    assert robots == {"dog", "sheep"} or summed_up > ending.sec + ending.nanosec / 1e9 + 1


def check_the_robots_in_the_bag(ros, lab):
    from shepherd_ros.recording.episodes import read_steps
    from shepherd_ros.recording.tracks import read_tracks
    from shepherd_ros.ros.lab.records import PATHS

    episode = next(read_steps(ros.folder / "bags")).episode
    tracks = read_tracks(episode.bag, episode.run)
    assert tracks.lab.text == lab.read_text() and tracks.robots[1].measured
    paths = ros.listen(PATHS)
    ros.start("replay", "bag:=bags", "viewer:=false", "rate:=1")
    ros.until(lambda: paths and len(paths[-1].robots) == len(paths[-1].homes) == 2)


def test_hardware_moves_only_once_its_own_run_is_anchored_and_armed(ros):
    from std_msgs.msg import Bool

    from shepherd_ros import msg
    from shepherd_ros.ros import topics
    from shepherd_ros.ros.lab.topics import FLEET, LATEST

    kinds = {"safety": LENIENT, "dog": {"pose_type": "Odometry"}, "sheep": {"command_timeout": 0.5}}
    lab = write_lab(ros.folder / "lab.yaml", "/bench", **kinds)
    start_fakes(ros.start, fakes := write_lab(ros.folder / "fakes.yaml", **kinds))
    orders, topic = [], "/bench/dog/cmd_vel/shepherd_order"
    ros.node.create_subscription(msg.Order, topic, orders.append, LATEST)
    button = ros.node.create_publisher(
        Bool, "/shepherd/emergency_stop", topics.of("grid").state.writing
    )
    button.publish(Bool(data=True))  # latched, and before the run starts
    run, operator = ros.start("robots", f"lab:={lab}", "viewer:=false"), Operator(ros, "/bench")
    operator.reads("The emergency stop was pressed. It is latched.")
    button.publish(Bool(data=False))
    ros.until(lambda: operator.call("release").success)
    operator.reads("dog: its driver is silent. On the robot, start the driver with robot:=dog.")
    assert not operator.call("arm").success

    ros.start("driver", f"lab:={lab}", "robot:=dog", "same_computer:=true")
    operator.reads("Put dog on cell [0, 4] facing east. To anchor")
    assert not operator.call("arm").success
    ros.until(lambda: operator.call("anchor").success)
    operator.reads("To arm")
    assert not any(speed for each in operator.commands for _, speed in each.heard)
    operator.set_going()
    recorded = ros.until(lambda: [order for order in orders if order.arm and order.goal])
    assert operator.call("stop").success and operator.call("release").success
    ros.until(lambda: operator.call("unmoved").success)
    operator.reads("To arm")

    # The old orders are played again, and a rehearsal runs beside it.
    player = ros.node.create_publisher(msg.Order, topic, LATEST)
    ros.node.create_timer(0.05, lambda: player.publish(recorded[-1]))
    stopped = len(operator.commands[0].heard)
    rehearsal = "robots", f"lab:={fakes}", "fake:=true", "viewer:=false"
    intruder = ros.start(*rehearsal, "namespace:=shepherd")
    assert intruder.wait() == 2 and "another run is using" in intruder.output
    beside = ros.listen(FLEET, "/shepherd_2")
    ros.start(*rehearsal, "episodes:=0")
    ros.until(lambda: beside and beside[-1].armed and beside[-1].robots[0].forward)

    # A run on another computer shares the namespace, so a call may be meant for either.
    neighbour = ros.speak(FLEET)
    ros.node.create_timer(0.05, lambda: neighbour.publish(msg.Fleet(run="elsewhere")))
    ros.until(lambda: not operator.call("release").success)
    assert "Another run shares" in operator.call("arm").message
    assert operator.stays_still()
    assert not any(speed for _, speed in operator.commands[0].heard[stopped:])
    assert run.running


def test_check_names_each_mistake_and_a_run_is_not_armed_with_one(ros):
    def check(**changes):
        program = ros.start("check", write_lab(ros.folder / "lab.yaml", "/bench", **changes))
        return program.wait(), program.output

    start_fakes(ros.start, write_lab(ros.folder / "fakes.yaml"))
    ros.until(lambda: all(ros.node.count_publishers(f"/bench/{n}/pose") for n in ("dog", "sheep")))
    status, output = check(safety=LENIENT)
    assert status == 0 and "[0, 4]" in output and "[2, 3]" in output, output
    assert not ros.node.count_publishers("/bench/dog/cmd_vel")

    twist = {"command_type": "Twist", "command_timeout": 0.5}
    status, output = check(radius=0.3, dog=twist, sheep={"pose_topic": "/bench/shep/pose"})
    assert status == 2
    assert "too small for the robots" in output
    assert "/bench/dog/cmd_vel takes TwistStamped, and its command_type is Twist" in output
    assert "nothing publishes its pose_topic /bench/shep/pose. Topics of that kind: " in output

    lab = write_lab(ros.folder / "lab.yaml", "/bench", dog=twist, safety=LENIENT)
    run = ros.start("robots", f"lab:={lab}", "viewer:=false")
    ros.until(lambda: "takes TwistStamped, and its command_type is Twist" in run.output)


def test_calibration_prints_the_arena_of_a_lab_file(tmp_path, monkeypatch, capsys):
    from shepherd_ros.cli import check
    from shepherd_ros.robots import lab_file
    from shepherd_ros.robots.findings import Sample
    from shepherd_ros.robots.motion.frames import lift
    from shepherd_ros.robots.motion.plane import Pose

    lab = lab_file.read(write_lab(tmp_path / "lab.yaml"))
    prompts = []

    class Placed:
        def listen(self, robots, _seconds):
            cell = yaml.safe_load(prompts[-1].split("cell ")[1].split(", facing")[0])
            pose = lab.arena.origin.outward(Pose(lab.arena.centre(cell), math.pi / 2))
            return {robots[0]: [Sample(0, lift(pose, "y"))]}

    monkeypatch.setattr("builtins.input", prompts.append)
    check._calibrate(lab, lab.robots[0], Placed())
    assert yaml.safe_load(capsys.readouterr().out) == {
        "arena": {"up": "y", "origin": [2, -1], "heading_degrees": 30, "cell_size": 0.6},
        "robots": {"dog": {"marker_degrees": 90}},
    }
