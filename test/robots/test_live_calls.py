"""`shepherd call` and a gap in the poses, over real topics."""

import sys
import time

import pytest
from live import SHEPHERD
from robot_faults import FAR
from robot_stage import LENIENT, Commands, Operator, all_still, moved, start_fakes, write_lab


def test_a_run_is_worked_by_calls_and_rides_out_a_gap(ros):
    from std_msgs.msg import String

    kinds = {"command_timeout": 0.5, "pose_type": "Odometry", **FAR}
    kinds["safety"] = LENIENT | {"timeout": 2, "ride_out": 10}
    start_fakes(ros.start, write_lab(ros.folder / "fakes.yaml", **kinds))
    lab = write_lab(ros.folder / "lab.yaml", "/bench", **kinds)
    run, operator = ros.start("robots", f"lab:={lab}", "viewer:=false"), Operator(ros, "/bench")
    hand = ros.node.create_publisher(String, "/shepherd/fake_sheep/mishap", 9)

    def call(service):
        program = ros.start("call", service, "--timeout", 60)
        ros.until(lambda: not program.running)
        return program.wait(), program.output

    def sets_off():
        since = time.time()
        return ros.until(lambda: operator.commands[0].cruising(since))

    operator.reads("To anchor")
    status, output = call("arm")
    assert status == 1 and "arm was refused" in output
    assert call("anchor")[0] == 0
    assert call("/shepherd/arm") == (0, "The robots are armed.\n") and sets_off()

    ros.until(hand.get_subscription_count)
    hand.publish(String(data="silence"))
    operator.reads("Holding")
    hand.publish(String(data="none"))
    ros.until(lambda: "The robots go on" in run.output)
    assert sets_off() and "Disarmed" not in run.output

    assert call("stop")[0] == 0
    all_still(ros, operator.commands, time.time())
    for words in ("Armed, by the service /shepherd/arm", "stop, by the service /shepherd/stop"):
        ros.until(lambda words=words: words in run.output)


def test_a_stop_ends_a_test_drive_and_still_reaches_the_run(ros):
    from std_srvs.srv import Trigger

    kinds = {"command_timeout": 0.5, "pose_type": "Odometry", "safety": LENIENT}
    kinds["dog"] = {"speed": 0.01}  # so that the drive outlasts the call
    start_fakes(ros.start, write_lab(ros.folder / "fakes.yaml", **kinds))
    lab = write_lab(ros.folder / "lab.yaml", "/bench", **kinds)
    pressing_enter = ["sh", "-c", 'echo | "$@"', "sh", *SHEPHERD]
    check = ros.start("check", lab, "--drive", "dog", command=pressing_enter)
    dog = Commands().listen(ros.node, "/bench/dog/cmd_vel")
    ros.until(lambda: moved([dog], 0))
    stop = ros.start("call", "stop", "--timeout", 60)
    ros.until(lambda: "The test drive is stopped" in stop.output and not dog.heard[-1][1])
    assert check.wait() == 1 and "stopped the test drive" in check.output

    assert stop.running, "a run that is slow to be found must be stopped too"
    answer = Trigger.Response(success=True, message="So is the run.")
    ros.node.create_service(Trigger, "/shepherd/stop", lambda *_: answer)
    ros.until(lambda: not stop.running)
    assert stop.wait() == 0 and answer.message in stop.output


def test_a_call_that_nobody_answers_says_so(ros):
    stop = ros.start("call", "stop", "--timeout", 0.1)
    assert stop.wait() == 3 and "MAY STILL BE MOVING" in stop.output


def test_a_call_waits_for_neither_our_messages_nor_the_worlds(ros):
    code = "import sys, shepherd_ros.cli.call, shepherd_ros.ros.lab.caller; print(*sys.modules)"
    program = ros.start(command=[sys.executable, "-c", code])
    assert program.wait() == 0
    assert not {"shepherd_ros.msg", "shepherd_ros.world"} & {*program.output.split()}


@pytest.mark.parametrize("words", [["halt"], ["/no such/stop"], ["stop", "--timeout", "soon"]])
def test_a_wrong_call_is_refused(shepherd_here, words):
    assert shepherd_here("call", *words).returncode == 2
