"""The simulation as real processes."""

import re
import shutil
import signal
import sys
from pathlib import Path

import pytest
from live import gone

from shepherd_ros.controllers import lookup
from shepherd_ros.world import Action, Scenario

pytest.importorskip("rclpy")

from rcl_interfaces.srv import DescribeParameters, ListParameters, SetParameters
from rclpy.parameter import Parameter
from std_srvs.srv import Trigger

from shepherd_ros import msg, srv
from shepherd_ros.ros import topics
from shepherd_ros.ros.conversions import snapshot_from_message

SIM = ("sim", "viewer:=false")
FLAT_OUT = (*SIM, "rate:=0", "results:=out.csv")
EXAMPLES = Path(__file__).parents[2] / "examples"


def expected(seed, episodes, scenario="open-r2", controller="gcc"):
    """The results file of the same episodes, played without ROS."""
    scenario = Scenario.load(scenario)
    dog = lookup.load(controller, scenario)
    ends = [list(dog.play(scenario, seed, episode))[-1] for episode in range(episodes)]
    rows = [f"{end.episode},{seed},{end.outcome.word},{end.round}" for end in ends]
    return ["episode,seed,outcome,rounds", *rows]


def results(ros, name="out.csv"):
    path = ros.folder / name
    return path.read_text().splitlines() if path.exists() else []


def test_a_flat_out_run_equals_the_same_episodes_without_ros(ros):
    run = ros.start(*FLAT_OUT, "episodes:=200", "seed:=1")
    assert run.wait() == 0, run.output
    assert results(ros) == expected(1, 200)
    again = ros.start(*FLAT_OUT, "episodes:=1")
    assert (again.wait(), results(ros)) == (2, expected(1, 200))
    assert "exists already" in again.output


def test_a_random_controller_and_noisy_sheep_play_as_they_do_without_ros(ros):
    field, dog = ros.folder / "my field: é.yaml", ros.folder / "random.py"
    field.write_text(
        "{size: [5, 5], sheep_range: 1, targets: [[0, 0], [0, 1], [1, 0]], dogs: 2, sheep: 2, "
        "sheep_noise: 0.3, max_rounds: 150}"
    )
    dog.write_text(
        "class Dog:\n def __init__(self, scenario, label='007'): assert label == '007'\n"
        " def reset(self, rng): self.rng = rng\n"
        " def act(self, state): return self.rng.integers(5, size=2)"
    )
    words = f"scenario:={field}", "controller:=random.py:Dog", "controller_args:=label='007'"
    run = ros.start(*FLAT_OUT, *words, "episodes:=12", command=[console_script()])
    assert run.wait() == 0, run.output
    assert results(ros) == expected(0, 12, field, f"{dog}:Dog")
    assert any("solved" in row for row in results(ros))


def console_script():
    return shutil.which("shepherd") or pytest.skip("the shepherd command is not on the PATH")


def test_nodes_started_alone_and_late_lose_nothing(ros):
    """Fault: the first messages are lost before discovery."""
    parameters = "-p", "rate:=0", "-p", "episodes:=3", "-p", "results:=out.csv"
    environment = ros.start("node", "environment", "--ros-args", *parameters)
    ros.until(lambda: "Waiting for the dog" in environment.output)
    dog = ros.start("node", "dog")
    ros.until(lambda: "Waiting for the sheep" in environment.output)
    sheep = ros.start("node", "sheep")
    assert [program.wait() for program in (environment, dog, sheep)] == [0, 0, 0]
    assert results(ros) == expected(0, 3)


def test_killed_nodes_carry_the_episode_on_when_started_again(ros):
    states, statuses = ros.listen(topics.of("grid").state), ros.listen(topics.STATUS)
    run = ros.start(*SIM, "rate:=0", "paused:=true", "episodes:=2", "results:=out.csv")

    def step(rounds):
        for _ in range(rounds):
            ros.call(Trigger, "/shepherd/step")

    for name, rounds in (("dog", 2), ("sheep", 6)):
        step(2)
        ros.until(lambda n=rounds: states and states[-1].turn.round == n)
        advice = re.compile(f"Waiting for the {name}.*start it with: (.*)\n")
        read = len(run.output)
        run.node(name).kill()
        step(2)  # it may have answered for one round already
        ros.until(lambda name=name: statuses and statuses[-1].waiting_for == name)
        command = ros.until(lambda advice=advice, read=read: advice.search(run.output, read))[1]
        ros.start(command=["sh", "-c", f"exec {command}"])
        ros.until(lambda n=rounds: states[-1].turn.round == n + 2 and not statuses[-1].waiting_for)
    ros.call(Trigger, "/shepherd/resume")
    assert run.wait() == 0, run.output
    assert results(ros) == expected(0, 2)


def test_the_log_says_that_a_slow_dog_is_running(ros):
    (ros.folder / "slow.py").write_text(
        "import time\nclass Dog:\n def __init__(self, scenario): self.naps = [600, 0, 0, 0]\n"
        " def act(self, state): time.sleep(self.naps.pop()); return [4]"
    )
    run = ros.start(*FLAT_OUT, "controller:=slow.py:Dog")
    states = ros.listen(topics.of("grid").state)
    ros.until(lambda: states and states[-1].turn.round == 3)
    read = len(run.output)
    ros.until(lambda: "the dog. It is running, and still thinking." in run.output[read:])


@pytest.mark.parametrize(
    ("answer", "message"),
    [("{}['bone']", "KeyError: 'bone'"), ("'EAST'", "answered wrongly")],
)
def test_a_faulty_controller_ends_the_run_with_its_own_error(ros, answer, message):
    (ros.folder / "bad.py").write_text(
        f"class Dog:\n def __init__(self, scenario): pass\n def act(self, state): return {answer}"
    )
    run = ros.start(*FLAT_OUT, "controller:=bad.py:Dog")
    assert run.wait() == 1
    assert message in run.output
    assert "rclpy" not in run.output
    assert results(ros) == []


def test_the_example_of_an_external_dog_plays(ros):
    run = ros.start(*FLAT_OUT, "controller:=external", "episodes:=3")
    ros.until(lambda: "Your node answers /shepherd/state" in run.output)
    ros.start(command=[sys.executable, EXAMPLES / "external_dog.py"])
    assert run.wait() == 0, run.output
    assert results(ros) == expected(0, 3)


def test_only_an_answer_to_the_current_turn_counts(ros):
    states = ros.listen(topics.of("grid").state)
    run = ros.start(*FLAT_OUT, "controller:=external")
    moves = ros.speak(topics.of("grid").dog_moves)
    turn = ros.until(lambda: states)[0].turn
    for wrong in ({"run": "other"}, {"serial": 2}, {"episode": 1}, {"round": 1}):
        other = msg.Turn(**{"run": turn.run, "serial": turn.serial, **wrong})
        moves.publish(msg.Moves(turn=other, actions=[Action.WEST]))

    def answered():
        moves.publish(msg.Moves(turn=turn, actions=[Action.NORTH]))
        return states[-1].turn.round

    assert ros.until(answered) == 1
    assert list(states[-1].dog_actions) == [Action.NORTH]
    moves.publish(msg.Moves(turn=states[-1].turn, actions=[9]))
    assert run.wait() == 1
    assert "the dog node answered wrongly" in run.output


def test_a_dog_whose_topic_settings_do_not_match_is_named(ros):
    from rclpy.qos import qos_profile_sensor_data

    ros.node.create_publisher(msg.Moves, "/shepherd/dog_moves", qos_profile_sensor_data)
    environment = ros.start("node", "environment")
    ros.until(lambda: "incompatible QoS" in environment.output)


def test_services_and_parameters_steer_the_run(ros):
    """Fault: `rate:=2` is refused because the parameter is a double."""
    states, statuses = ros.listen(topics.of("grid").state), ros.listen(topics.STATUS)
    ros.start("node", "environment", "--ros-args", "-p", "rate:=2", "-p", "paused:=true")
    ros.start("node", "dog")
    ros.start("node", "sheep")
    assert ros.until(lambda: statuses)[-1].rate == 2
    assert ros.call(Trigger, "/shepherd/step").success
    ros.until(lambda: states and states[-1].turn.round == 1)
    assert ros.call(srv.Reset, "/shepherd/reset", seed=8, episode=3).success
    ros.until(lambda: states[-1].seed == 8)
    assert snapshot_from_message(states[-1]).state == Scenario.load("open-r2").start(8, 3)

    def set_rate(value):
        parameters = [Parameter("rate", value=value).to_parameter_msg()]
        reply = ros.call(
            SetParameters, "/shepherd/environment/set_parameters", parameters=parameters
        )
        return reply.results[0].successful

    assert (set_rate(-1), set_rate(0)) == (False, True)
    assert (states[-1].turn.episode, states[-1].turn.round) == (3, 0)
    ros.call(Trigger, "/shepherd/resume")
    ros.until(lambda: states[-1].turn.episode > 5 and not statuses[-1].paused)
    ros.call(Trigger, "/shepherd/pause")
    ros.until(lambda: statuses[-1].paused)
    for node in ("environment", "dog", "sheep"):
        names = ros.call(ListParameters, f"/shepherd/{node}/list_parameters").result.names
        ours = set(names) - {"use_sim_time", "start_type_description_service"}
        reply = ros.call(DescribeParameters, f"/shepherd/{node}/describe_parameters", names=[*ours])
        assert "run" in ours
        assert all(each.description for each in reply.descriptors)


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_signal_to_the_launcher_ends_every_node_quietly(ros, stop):
    """Faults: Ctrl-C prints a traceback; SIGTERM to the launcher leaves its children running."""
    run = ros.start("sim", "rate:=0", "results:=out.csv")
    ros.until(lambda: len(results(ros)) > 3)
    nodes = run.children()
    assert len(nodes) == 4
    run.process.send_signal(stop)
    assert run.wait() == (-stop if stop == signal.SIGKILL else 128 + stop)
    ros.until(lambda: gone(nodes))
    assert not any(word in run.output for word in ("Traceback", "Error", "ERROR", "ended by"))
    finished = [row for row in results(ros) if "aborted" not in row]
    assert finished == expected(0, len(finished) - 1)


@pytest.mark.parametrize("section", ["environment", "/**", "/lab/one/environment"])
def test_a_parameter_file_applies_under_a_namespace(ros, section):
    """Fault: parameters from a file stop applying under a namespace."""
    (ros.folder / "p.yaml").write_text(
        f"{section}:\n  ros__parameters:\n    scenario: open-r4\n    seed: 5\n    rate: 3\n"
    )
    states, statuses = (
        ros.listen(topic, "/lab/one") for topic in (topics.of("grid").state, topics.STATUS)
    )
    words = "--params-file", "p.yaml", "-r", "__ns:=/lab/one", "-p", "rate:=7"
    ros.start("node", "environment", "--ros-args", *words)
    ros.until(lambda: states and statuses)
    assert snapshot_from_message(states[0]).state == Scenario.load("open-r4").start(5)
    assert statuses[0].rate == 7


def test_a_misspelt_parameter_is_refused(ros):
    node = ros.start("node", "environment", "--ros-args", "-p", "sead:=3")
    assert node.wait() == 2
    assert "Did you mean 'seed'" in node.output


def test_sim_time_without_a_clock_is_named_and_stalls_nothing(ros):
    """Fault: `use_sim_time` without a /clock stalls with no word."""
    states = ros.listen(topics.of("grid").state)
    environment, *_ = (
        ros.start("node", name, "--ros-args", "-p", "use_sim_time:=true")
        for name in ("environment", "dog", "sheep")
    )
    ros.until(lambda: "/clock" in environment.output and states and states[-1].turn.round > 2)


def test_with_no_display_the_viewer_says_so_once_and_the_rest_runs_on(ros):
    """Fault: pygame crashes with no display."""
    nothing = dict.fromkeys(["DISPLAY", "WAYLAND_DISPLAY", "SDL_VIDEODRIVER"])
    run = ros.start("sim", "rate:=0", "episodes:=5", "results:=out.csv", env=nothing)
    assert run.wait() == 0, run.output
    assert run.output.lower().count("no display") == 1
    assert results(ros) == expected(0, 5)
    keyboard = ros.start("sim", "controller:=keyboard", env=nothing)
    assert keyboard.wait() == 2
    assert "display" in keyboard.output


def test_two_runs_at_once_get_a_namespace_each(ros):
    heard = [ros.listen(topics.of("grid").scenario, name) for name in ("/shepherd", "/shepherd_2")]
    for scenario in ("open-r1", "open-r3"):
        ros.start(*SIM, f"scenario:={scenario}")
    ros.until(lambda: all(heard))
    assert sorted(each.name for messages in heard for each in messages) == ["open-r1", "open-r3"]


def test_two_runs_on_the_same_topics_never_mix(ros):
    """Fault: two people on one network steer each other's simulation."""
    scenarios, states = (
        ros.listen(topics.of("grid").scenario, "/class"),
        ros.listen(topics.of("grid").state, "/class"),
    )
    shared = (*SIM, "rate:=0", "episodes:=15", "namespace:=class", "paused:=true")
    runs = {
        name: ros.start(*shared, f"scenario:={name}", f"results:={name}.csv")
        for name in ("open-r1", "open-r3")
    }
    ros.until(lambda: len(scenarios) == 2)
    keys = ros.speak(topics.COMMAND, "/class")
    first, second = scenarios

    def press(scenario, kind):
        keys.publish(msg.Command(run=scenario.run, kind=kind))

    def rounds(scenario):
        return max([0, *(state.turn.round for state in states if state.turn.run == scenario.run)])

    ros.until(lambda: press(first, msg.Command.STEP) or rounds(first) > 2)
    assert rounds(second) == 0
    ros.until(lambda: not [press(s, msg.Command.RESUME) for s in scenarios if runs[s.name].running])
    for name, run in runs.items():
        assert (run.wait(), results(ros, f"{name}.csv")) == (0, expected(0, 15, name))


OWN_SHEEP = """
import rclpy
from shepherd_ros import msg
rclpy.init()
node = rclpy.create_node("sheep", namespace="shepherd")
moves = node.create_publisher(msg.Moves, "sheep_moves", 10)
def answer(half):  # to the border, and back to the target
    moves.publish(msg.Moves(turn=half.turn, actions=[1 if half.turn.round else 3]))
node.create_subscription(msg.State, "dogs_moved", answer, 10)
rclpy.spin(node)
"""
EDGE = "{size: [7, 7], sheep_range: 1, targets: [[3, 3]], dogs: [[%d, %d]], sheep: [[%d, 3]]}"


def test_a_users_sheep_is_not_lost_on_the_border_and_its_bags_check_and_replay(ros):
    pytest.importorskip("rosbags")
    (ros.folder / "edge.yaml").write_text(EDGE % (6, 6, 1))
    words = "scenario:=edge.yaml rate:=0 episodes:=2 results:=out.csv wait_for_recorder:=true"
    parameters = [word for each in words.split() for word in ("-p", each)]
    run = ros.start("node", "environment", "--ros-args", *parameters)
    recorder = ros.start("node", "recorder", "--ros-args", "-p", "record:=bags")
    ros.start("node", "dog")
    ros.start(command=[sys.executable, "-c", OWN_SHEEP])
    assert (run.wait(), recorder.wait()) == (0, 0), run.output
    assert results(ros)[1:] == ["0,0,solved,4", "1,0,solved,4"]
    replay = ros.start("replay", "bag:=bags", "viewer:=false", "rate:=100", "record:=again")
    assert replay.wait() == 0 and "Episode 1: solved after 4 rounds" in replay.output
    for folder in ("bags", "again"):
        check = ros.start("inspect", folder)
        assert check.wait() == 0 and "OTHER SHEEP" in check.output


@pytest.mark.parametrize(("sheep_x", "rounds"), [(0, 0), (1, 1)])
def test_our_sheep_is_lost_on_the_border_in_the_same_round_as_without_ros(ros, sheep_x, rounds):
    (ros.folder / "edge.yaml").write_text(EDGE % (2, 3, sheep_x))
    (ros.folder / "idle.py").write_text(
        "class Dog:\n def __init__(self, scenario): pass\n def act(self, state): return [4]"
    )
    run = ros.start(*FLAT_OUT, "scenario:=edge.yaml", "controller:=idle.py:Dog", "episodes:=2")
    assert run.wait() == 0, run.output
    assert results(ros)[1:] == [f"0,0,lost,{rounds}", f"1,0,lost,{rounds}"]


HANGS_AT_EXIT = """
import atexit, ctypes

class Dog:
    def __init__(self, scenario):
        atexit.register(ctypes.PyDLL(None).sleep, 600)  # and keeps every Python thread waiting

    def act(self, state):
        return [4]
"""


def test_a_node_that_hangs_as_it_ends_does_not_outlive_its_launcher(ros):
    (ros.folder / "dog.py").write_text(HANGS_AT_EXIT)
    states = ros.listen(topics.of("grid").state)
    run = ros.start("sim", "viewer:=false", "controller:=dog.py:Dog")
    ros.until(lambda: states and states[-1].turn.round)
    nodes = run.children()
    run.process.kill()
    ros.until(lambda: gone(nodes), timeout=30)
