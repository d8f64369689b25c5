"""Every stopping time in docs/robot-safety.md, on a simulated clock, for the worst of many."""

from copy import deepcopy
from dataclasses import replace
from functools import cache

import pytest
from robot_floor import Floor, cruising, lab_with, tracked_lab
from robot_pasture import cruising_on_pasture

from shepherd_ros.robots.lab import TICK_SECONDS, Safety
from shepherd_ros.robots.motion.plane import Pose
from shepherd_ros.robots.safety.watchdogs import DriverWatchdog, PlayerWatchdog
from shepherd_ros.world import Outcome

SEEDS = range(12)
ON_BOARD, ON_THE_DESK = "turtlebot4", "mocap"
PASTURE = " on a pasture"
LABS = [ON_BOARD, ON_THE_DESK, ON_BOARD + PASTURE, ON_THE_DESK + PASTURE]


@cache
def under_way(name, seed, timeout, **flaws):
    lab = tracked_lab(name.removesuffix(PASTURE), **flaws)
    set_going = cruising_on_pasture if PASTURE in name else cruising
    return set_going(replace(lab, safety=lab.safety._replace(timeout=timeout)), seed)


def worst_seconds(name, fault, timeout=0.3, **flaws):
    """From a fault to the zero that lasts, on every robot."""
    times = []
    for seed in SEEDS[:4] if PASTURE in name else SEEDS:
        floor = under_way(name, seed, timeout, **flaws)
        unchanging = floor.lab, floor.lab.plan, floor.lab.scenario
        floor = deepcopy(floor, {id(each): each for each in unchanging})
        began = floor.now
        fault(floor)
        assert floor.run(5, lambda floor=floor: floor.still)
        times.append(round(floor.now - began, 6))
        assert not floor.run(1, lambda floor=floor: not floor.still)
    return max(times)


def cut(floor, name):
    floor.deaf.add(name)
    floor.mute.add(name)


def jump(floor):
    floor.pilots["sheep"].measure(Pose(99), floor.now)


def stall(floor):
    floor.fakes["dog"].stalled = True


# The dog is the one that drives, so a fault of the sheep's has the longer way to go.
AT_ONCE = {
    "emergency stop": lambda floor: floor.supervisor.stop_for_emergency(),
    "NaN": lambda floor: floor.pilots["sheep"].measure(None, floor.now),
    "jump": jump,
    "stranger": lambda floor: setattr(floor.pilots["sheep"], "wiring", "a stranger publishes."),
}
SILENCES = {
    "own pose lost": lambda floor: floor.blind.add("dog"),
    "other's pose lost": lambda floor: floor.blind.add("sheep"),
    "own link cut": lambda floor: cut(floor, "dog"),
    "other's link cut": lambda floor: cut(floor, "sheep"),
    "orders lost": lambda floor: floor.deaf.add("dog"),
    "other's orders lost": lambda floor: floor.deaf.add("sheep"),
    "reports lost": lambda floor: floor.mute.add("dog"),
    "environment hung": lambda floor: floor.hung.add("environment"),
    "own driver hung": lambda floor: floor.hung.add("dog"),
    "other's driver hung": lambda floor: floor.hung.add("sheep"),
}


@pytest.mark.parametrize("name", LABS)
@pytest.mark.parametrize("fault", AT_ONCE)
def test_a_plain_fault_stops_all_within_a_tenth_of_a_second(name, fault):
    assert worst_seconds(name, AT_ONCE[fault]) <= 0.1


@pytest.mark.parametrize("name, timeout", [*((name, 0.3) for name in LABS), (ON_BOARD, 0.6)])
@pytest.mark.parametrize("fault", SILENCES)
def test_a_silence_stops_all_within_a_tenth_of_a_second_of_the_timeout(name, timeout, fault):
    assert timeout - 0.1 <= worst_seconds(name, SILENCES[fault], timeout) <= timeout + 0.1001


@pytest.mark.parametrize("also", [lambda f: cut(f, "dog"), lambda f: f.hung.add("environment")])
@pytest.mark.parametrize("name, bound", [(ON_BOARD, 0.35), (ON_BOARD + PASTURE, 0.4)])
def test_the_guard_alone_stops_a_robot_whose_driver_hangs(name, bound, also):
    """On a pasture the sheep drives too, and its stop is one order later."""
    assert worst_seconds(name, lambda floor: (floor.hung.add("dog"), also(floor))) <= bound


def test_the_guard_sends_zeros_only_while_its_driver_is_silent():
    watchdog, report = DriverWatchdog(Safety()), cruising().supervisor.reports["sheep"]
    assert watchdog.must_stop(0)
    watchdog.hear(report, 5)
    assert not watchdog.must_stop(5.29) and watchdog.must_stop(5.31)
    watchdog.hear(report, 6)
    assert not watchdog.must_stop(6)


@pytest.mark.parametrize("name, bound", [("mocap", 0.5), ("turtlebot4", 0.5), ("turtlebot3", 0.55)])
@pytest.mark.parametrize("world", ["", PASTURE])
def test_a_stuck_robot(name, bound, world):
    assert worst_seconds(name + world, stall) <= bound


def test_a_stuck_turtlebot3_with_steadier_poses():
    assert worst_seconds("turtlebot3", stall, noise=0.005, dropouts=0) <= 0.5


def seconds_unanswered(floor, who):
    """From the question that a hung node leaves unanswered, until no driver is armed."""
    floor.hung.add(f"{who} node")
    assert floor.run(30, lambda: floor.lockstep.awaited == who)
    asked = floor.times[-1]
    assert floor.run(99, lambda: not any(pilot.armed for pilot in floor.pilots.values()))
    return floor.now - asked


@pytest.mark.parametrize("who", ["dog", "sheep"])
@pytest.mark.parametrize("rounds, limit", [(0, 60), (1, 10)])
def test_a_node_that_does_not_answer_disarms_until_it_does(who, rounds, limit):
    floor = Floor(lab_with("mocap")).arm()
    if rounds:
        assert floor.run(30, lambda: floor.snapshots and floor.snapshots[-1].round == rounds)
    assert limit < seconds_unanswered(floor, who) <= limit + 2 * TICK_SECONDS + 1e-6
    reason = f"The {who} node has not answered in {limit} s."
    assert reason in floor.supervisor.stopped_by and reason in floor.supervisor.arm()
    floor.hung.clear()
    assert not floor.run(3, lambda: floor.supervisor.armed or not floor.still)
    assert floor.arm().play().outcomes == [Outcome.SOLVED]


def test_slow_answers_and_a_long_pause_stop_nothing():
    floor = Floor(lab_with("mocap"))
    floor.hung.add("dog node")
    floor.arm()
    for thinking in (55, 9, 9):
        assert floor.run(30, lambda: floor.lockstep.awaited == "dog")
        floor.run(thinking)
        floor.hung.clear()
        floor.tick()
        floor.hung.add("dog node")
    floor.hung.clear()
    floor.lockstep.pause()
    floor.run(70)
    floor.lockstep.pause(False)
    assert floor.play().outcomes == [Outcome.SOLVED]


def test_a_person_may_think_for_ever_but_their_window_may_not_hang():
    watchdog = PlayerWatchdog(Safety(), by_hand=True)
    watchdog.follow("dog", 1, 0)
    watchdog.hear_window(1000)
    assert not watchdog.problem(1009.9)
    assert "The window has hung" in watchdog.problem(1010.1)
    watchdog.hear_window(2000)
    watchdog.follow("sheep", 2, 1939)
    assert "The sheep node has not answered" in watchdog.problem(2000)


def test_time_that_the_awaited_node_spends_compiling_does_not_count():
    watchdog = PlayerWatchdog(Safety())
    watchdog.follow("dog", 1, 0)
    watchdog.hear_compiling(200)
    assert not watchdog.problem(259) and "The dog node has not answered" in watchdog.problem(261)


@pytest.mark.parametrize("who", ["dog", "sheep"])
def test_a_node_that_says_for_ever_that_it_is_compiling_counts_as_hung(who):
    watchdog = PlayerWatchdog(Safety())
    for serial, asked in enumerate([0, 1000]):
        watchdog.follow(who, serial, asked)
        for now in range(asked, asked + 400):
            watchdog.hear_compiling(now)
            assert bool(watchdog.problem(now)) == (now > asked + 360)


def test_the_first_round_never_has_less_time_than_the_others():
    watchdog = PlayerWatchdog(Safety(answer_timeout=100))
    watchdog.follow("dog", 1, 0)
    assert not watchdog.problem(99) and "safety.answer_timeout" in watchdog.problem(101)
