"""Episodes on robots, against the least time that the robots' limits allow.

`python benchmarks/bench_robots.py` prints the grid's figures in docs/robot-results.md instead, and
with the word `pasture` the pasture's.
"""

import re
import statistics
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from harness import SHEPHERD, Ratio, command_seconds

sys.path.append(str(Path(__file__).parents[1] / "test"))

from robot_floor import Floor, cell_of, lab_with, tracked_lab
from robot_pasture import FLOCKING, LAB, OMNIDIRECTIONAL, pasture_lab, played

from shepherd_ros.world import Outcome

LABS = ("turtlebot3", "turtlebot4", "mocap")
GOAL = 1.3


def run():
    for name in LABS:
        floors = [Floor(tracked_lab(name), seed).arm().play() for seed in range(50)]
        yield against_limits(f"50 episodes on the motion model, {name}", floors)
    pens = [Floor(lab_with("pen"), seed, controller="planner").arm().play() for seed in range(2)]
    yield against_limits("2 episodes on the motion model, the seven robots of pen", pens)
    for what, sheep in (("simulated", 0), ("real", 3)):
        runs = [*pasture_runs(pasture_lab(sheep), "", 50)]
        assert all(each.solved and min(each.gap, each.room) > 0 for each in runs)
        taken, simulated = sum(each.rounds for each in runs), sum(each.simulated for each in runs)
        what = f"50 pasture episodes on the motion model, {what} sheep / the simulation"
        yield Ratio(what, taken, simulated, "rounds", at_most=GOAL)
    yield over_ros("turtlebot3")
    bare = command_seconds(sys.executable, "-c", "import numpy, yaml")
    helped = command_seconds(*SHEPHERD, "check", "--help")
    yield Ratio("shepherd check --help / importing numpy and yaml", helped, bare, "s")


def against_limits(what, floors):
    assert all(floor.outcomes == [Outcome.SOLVED] for floor in floors)
    taken = sum(floor.times[-1] - floor.times[0] for floor in floors)
    least = sum(floor.least_seconds() for floor in floors)
    return Ratio(f"{what} / the limits", taken, least, "s", at_most=GOAL)


def over_ros(name):
    """From the log's line on arming to that on the ending."""
    words = [*SHEPHERD, "robots", f"lab:={name}", "fake:=true", "viewer:=false"]
    log = subprocess.run(words, capture_output=True, text=True, timeout=300, check=True).stderr
    armed, solved = (
        float(re.search(rf"\[([\d.]+)\].*{line}", log)[1]) for line in ("Armed, by", "0: solved")
    )
    least = Floor(lab_with(name)).arm().play().least_seconds()
    what = f"a rehearsal over ROS, {name} / the limits"
    return Ratio(what, solved - armed, least, "s", at_most=GOAL)


def print_reliability(name, episodes=1000):
    lab, solved, gap, room = tracked_lab(name), 0, 9.0, 9.0
    for seed in range(episodes):
        floor = Floor(lab, seed).arm().play()
        solved += floor.outcomes == [Outcome.SOLVED]
        gap, room = min(gap, floor.least_gap), min(room, floor.least_room)
    print(f"{name}: {solved} of {episodes} solved, gap {gap:.3f} m, fence {room:.3f} m", flush=True)


class PastureRun(NamedTuple):
    solved: bool
    rounds: int
    simulated: int
    gap: float
    room: float
    stopped_by: str


def pasture_runs(lab, controller, episodes):
    for seed in range(episodes):
        floor, simulated = played(lab, seed, controller)
        solved, rounds = floor.outcomes == [Outcome.SOLVED], floor.snapshots[-1].round
        stop = floor.supervisor.stopped_by
        yield PastureRun(solved, rounds, simulated, floor.least_gap, floor.least_room, stop)


def print_pasture(what, lab, controller, episodes):
    solved, rounds, simulated, gap, room, stops = zip(
        *pasture_runs(lab, controller, episodes), strict=True
    )
    print(
        f"{what}, {controller}: {sum(solved)} of {episodes} solved in "
        f"{statistics.mean(rounds):.0f} rounds, {sum(rounds) / sum(simulated):.2f} times the "
        f"simulation's, gap {min(gap):.3f} m, fence {min(room):.3f} m",
        *(f"\n  seed {seed}: {stop}" for seed, stop in enumerate(stops) if stop),
        flush=True,
    )


def print_pastures():
    for what, sheep in (("simulated sheep", 0), ("real sheep", 3)):
        for controller in ("evolved", "lama"):
            print_pasture(what, pasture_lab(sheep), controller, 1000)
    print_pasture("flocking sheep", pasture_lab(**FLOCKING), "strombom", 200)
    print_pasture("omnidirectional", pasture_lab(3, OMNIDIRECTIONAL), "evolved", 200)
    print_pasture("as shipped, on odometry", lab_with(LAB), "evolved", 200)


def odometry_life(lab, seed):
    """The seconds and episodes until a robot touches another or the fence, or is off its cell."""
    floor = Floor(lab, seed, episodes=0).arm()

    def failed():
        fresh = floor.times and floor.times[-1] == floor.now
        off = fresh and any(
            floor.true_cell(robot.name) != cell_of(robot, floor.snapshots[-1])
            for robot in lab.robots
        )
        return off or min(floor.least_gap, floor.least_room) < 0 or not floor.supervisor.armed

    floor.run(3600, failed)
    return floor.now, len(floor.outcomes)


def print_odometry(name, slip, runs=50):
    lab = lab_with(name, flaws={"slip": slip})
    seconds, episodes = zip(*(odometry_life(lab, seed) for seed in range(runs)), strict=True)
    print(
        f"{name} on odometry, {slip:.0%} slip: median {statistics.median(seconds) / 60:.1f} min "
        f"and {statistics.median(episodes):g} episodes, shortest {min(seconds) / 60:.1f} min "
        f"and {min(episodes)} episodes",
        flush=True,
    )


if __name__ == "__main__" and sys.argv[1:] == ["pasture"]:
    print_pastures()
elif __name__ == "__main__":
    for name in LABS:
        print_reliability(name)
    for name in LABS[:2]:
        for slip in (0.02, 0.05):
            print_odometry(name, slip)
