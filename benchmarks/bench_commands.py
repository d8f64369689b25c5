"""Each command and documented call, warm, at ten times the usual size against the usual size.

`python benchmarks/bench_commands.py [WORD...]` times only the rows that have one of the words, and
by CPU time, which a busy machine disturbs less.
"""

import json
import math
import os
import random
import sys
import tempfile
import time
from collections import deque
from functools import cache
from pathlib import Path

from bench_nodes import VARIABLES
from harness import SHEPHERD, Ratio, command_seconds

from shepherd_ros.controllers.lookup import load
from shepherd_ros.recording.episodes import read_steps
from shepherd_ros.ros import interfaces
from shepherd_ros.support.compiled import cache_folder
from shepherd_ros.world import Referee
from shepherd_ros.world.lookup import load_world
from shepherd_ros.world.pasture import Pasture, step

SCRATCH = tempfile.TemporaryDirectory()
FOLDER = Path(SCRATCH.name)
DOGS = """\
class Grid:
    def __init__(self, scenario): pass
    def act(self, state): return [(x + y) % 4 for x, y in state.dogs]

class Pasture:
    def __init__(self, scenario): pass
    def act(self, state): return [(state.sheep[0][0] - x, state.sheep[0][1] - y)
                                  for x, y in state.dogs]
"""


def cells(times):
    side = round(21 * math.sqrt(times))
    return {"size": [side, side], "sheep_range": 3, "targets": [[side // 3, side // 2]]}


def states(times):
    return cells(math.sqrt(times))


def flock(times):
    side = round(41 * math.sqrt(times))
    pen = [[x, y] for x in range(side // 3, side // 2) for y in range(side // 3, side // 2)]
    keys = {"sheep_range": 2, "dogs": 3, "sheep": 20 * times, "max_rounds": 300}
    return {"size": [side, side], "targets": pen, **keys}


def sheep(times):
    """Like every pasture here, it times out, so that both sizes play equally many rounds."""
    return Pasture.load("herd").changed(sheep=100 * times, max_rounds=200).to_dict()


def trees(times):
    rng = random.Random(0)
    places = [(rng.uniform(35, 150), rng.uniform(5, 125)) for _ in range(10 * times)]
    obstacles = [{"centre": place, "radius": rng.uniform(0.5, 1.5)} for place in places]
    return Pasture.load("trial").changed(obstacles=obstacles, max_rounds=60).to_dict()


def rooms(times):
    """A map with 50 blocks of furniture, or 500."""
    rng, side = random.Random(0), round(100 * math.sqrt(times))
    rows = [["."] * side for _ in range(side)]
    for _ in range(50 * times):
        x, y = rng.randrange(20, side - 4), rng.randrange(side - 4)
        for row in rows[y : y + rng.randint(1, 4)]:
            row[x : x + 3] = "@@@"
    lines = ["type octile", f"height {side}", f"width {side}", "map", *map("".join, rows)]
    (path := FOLDER / f"rooms-{times}.map").write_text("\n".join(lines))
    goal = {"centre": [10, 10], "radius": 9}
    return {"world": "pasture", "map": str(path), "goal": goal, "sheep": 20, "max_rounds": 200}


def grid_rooms(times):
    return {"map": rooms(times)["map"], "sheep_range": 2, "targets": [[10, 10]]}


def runs(times):
    return {"scenarios": ["open-r1"], "controllers": ["gcc"], "seeds": 20 * times, "starts": 100}


@cache
def file_of(size, times):
    (path := FOLDER / f"{size.__name__}-{times}.yaml").write_text(json.dumps(size(times)))
    return path


def own_dog(file):
    return f"{FOLDER / 'dogs.py'}:{load_world(str(file)).kind.title()}"


@cache
def bag_of(file):
    bag = file.with_suffix("")
    command(f"{SIM} viewer:=false controller:={{own}} record:={bag}", file)()
    return bag


def command(text, file):
    names = {"file": file, "own": "{own}" in text and own_dog(file)}
    names["bag"] = "{bag}" in text and bag_of(file)
    words = [word.format(**names) for word in text.split()]
    return lambda: command_seconds(*SHEPHERD, *words, repeats=1, env=VARIABLES)


def load_scenario(file):
    return lambda: load_world(str(file))


def load_the_default_dog(file):
    worlds = (load_world(str(file)).changed(max_rounds=rounds) for rounds in range(1, 9))
    return lambda: load("", next(worlds))  # a new one each time, since a dog's ways are kept


def draw_100_starts(file):
    world = load_world(str(file))
    return lambda: [world.start(0, episode) for episode in range(100)]


def step_100_times(file):
    world = load_world(str(file))
    state = world.start()
    return lambda: [step(world, state, [(1, 0)] * world.dog_count) for _ in range(100)]


def referee_100_rounds(file):
    referee = Referee(load_world(str(file)))
    return lambda: [referee.play([turn % 4] * 3) for turn in range(100)]


def read_steps_of_a_bag(file):
    bag = bag_of(file)
    return lambda: deque(read_steps(bag), 0)


SIM = "sim scenario:={file} rate:=0 episodes:=1"
CASES = (
    ("play {file} --no-viewer", cells, sheep, trees),
    ("play {file} {own} --no-viewer", flock, rooms),
    ("play {file} --rate 0 --episodes 1", cells, sheep),
    ("play {file} --out a.gif", cells, sheep),
    ("play {file} --out a.png", cells, sheep),
    ("play {file} --out a.pdf", cells, sheep),
    (f"{SIM} viewer:=false", cells, sheep),
    (SIM, cells, sheep),
    (f"{SIM} viewer:=false record:=bags", cells, sheep),
    ("evaluate {file} gcc", states),
    ("evaluate {file} evolved --starts 20", sheep, trees),
    ("evaluate {file} strombom --starts 20", sheep, rooms),
    ("evaluate {file} {own} --starts 20", flock, sheep),
    ("solve {file}", states),
    ("compress {file} --effort 0 --out a.npz", states),
    ("train {file} --learner gng-q --episodes 20000", states),
    ("train {file} --learner gng-q --episodes 50 --out a.npz", sheep),
    ("inspect {file}", grid_rooms, rooms),
    ("inspect {bag}", flock, sheep, rooms),
    ("export {bag} --out a.csv", flock, sheep),
    ("export {bag} --out a.gif", flock, sheep),
    ("replay bag:={bag} rate:=0 viewer:=false", flock, sheep),
    ("sweep {file} --out out", runs),
    (load_scenario, cells, grid_rooms, sheep, rooms),
    (load_the_default_dog, trees),
    (draw_100_starts, flock, grid_rooms, sheep, rooms),
    (step_100_times, sheep, rooms),
    (referee_100_rounds, flock),
    (read_steps_of_a_bag, flock, sheep),
)


def warm(call, clock):
    """The time of the first run that compiles nothing, and imports nothing here."""
    while True:
        before = len(sys.modules), len([*cache_folder().glob("*/*")])
        began = clock()
        call()
        spent = clock() - began
        if before == (len(sys.modules), len([*cache_folder().glob("*/*")])):
            return spent


def run(words=("",), clock=time.perf_counter):
    interfaces.prepare()
    with SCRATCH:
        (FOLDER / "dogs.py").write_text(DOGS)
        for case, *sizes in CASES:
            is_command = isinstance(case, str)
            name = f"`{case}`" if is_command else case.__name__.replace("_", " ")
            for size in sizes:
                what = f"{name}: 10 x the {size.__name__.replace('_', ' ')}"
                if any(word in what for word in words):
                    files = file_of(size, 1), file_of(size, 10)
                    calls = (command(case, file) if is_command else case(file) for file in files)
                    usual, large = (warm(call, clock) for call in calls)
                    yield Ratio(what, large, usual, "s")


if __name__ == "__main__":
    for row in run(sys.argv[1:] or [""], lambda: time.process_time() + sum(os.times()[2:4])):
        print(f"{row.baseline:8.3f} {row.ours:8.3f} {row.value:6.1f}  {row.what}", flush=True)
