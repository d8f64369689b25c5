"""Users' classes in `shepherd evaluate`: their faults, their time, and what they cannot change."""

import csv
import io
import json
import re
import subprocess
import sys
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path

import numpy as np
import own_sheep
import pytest
from tqdm import tqdm

pytest.importorskip("numba")

from shepherd_ros.controllers import lookup
from shepherd_ros.experiments.evaluation import Evaluator
from shepherd_ros.experiments.evaluation.contest import Contest
from shepherd_ros.experiments.evaluation.faults import CRASHED, UNPLAYED, printable
from shepherd_ros.experiments.evaluation.isolated import entrant, lane, schedule, timer
from shepherd_ros.experiments.evaluation.isolated.replay import replay
from shepherd_ros.experiments.plain_data import pack, unpack
from shepherd_ros.support import document
from shepherd_ros.world import Scenario
from shepherd_ros.world.lookup import world_from_dict
from shepherd_ros.world.pasture import Pasture
from shepherd_ros.world.sheep_file import SheepError

FIELD = Scenario((7, 7), 1, [(3, 3)], max_rounds=30)
PASTURE = Pasture.load("scatter").changed(
    sheep=3, goal={"centre": [1, 0], "radius": 14}, max_rounds=120
)
WORLDS = {"gcc": FIELD, "lama": PASTURE}
each_world = pytest.mark.parametrize("name", WORLDS)
posix = pytest.mark.skipif(sys.platform == "win32", reason="needs signals")

# Plays as a built-in dog does. In some episodes it first does a deed, which is on DEED_LINE.
DOG = """\
import os, signal, sys, time
from shepherd_ros.controllers import lookup
from shepherd_ros.world import Referee; from shepherd_ros.world.snapshot import OUTCOMES

class Dog:
    def __init__(self, scenario):
        self.scenario, self.is_spoilt = scenario, False
        self.dog = lookup.load({name!r}, scenario)

    def reset(self, rng):
        assert not self.is_spoilt
        self.episode = FIRST_DRAWS.index(rng.random())

    def act(self, state):
        self.is_spoilt, actions = True, self.dog.act(state)
        exec({deeds!r}.get(self.episode, ""), globals(), locals())
        self.is_spoilt = False
        return "north" if self.episode == {babbles} else actions

import numpy as np
FIRST_DRAWS = [np.random.default_rng([0, episode]).random() for episode in range(20)]
"""
ACT_LINE, DEED_LINE = 14, 16

# A hang puts its call's start back, so limits can be so long that no slow machine reaches them.
LIMIT = 500
HANG = f"""\
import gc, time
[clock] = [each for each in gc.get_objects() if type(each).__name__ == "CallTimer"]
clock.slots[{timer._BEGAN}] -= 1e5; clock.slots[{timer._SINCE}] -= 1e5; time.sleep({LIMIT})"""


@pytest.fixture(autouse=True)
def _time_for_last_words(monkeypatch):
    monkeypatch.setattr(lane, "_LAST_WORDS_SECONDS", LIMIT)


def dog(folder, name="gcc", deeds=None, babbles=None, file="dog.py"):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / file).write_text(DOG.format(name=name, deeds=deeds or {}, babbles=babbles))
    return str(folder / file)


def compared(world, names, starts, **limits):
    contest = Contest(Evaluator(world, starts), names)
    contest.play(**limits)
    return contest


def rows(results):
    return np.column_stack(results).tolist()


@posix
@pytest.mark.parametrize(("name", "jobs"), [("gcc", 1), ("lama", 2)])
def test_a_fault_costs_its_episode_and_names_its_line(name, jobs, tmp_path):
    deeds = {
        1: "1 / 0",
        2: "sys.exit()",
        4: "os._exit(3)",
        5: "signal.raise_signal(signal.SIGSEGV)",
        6: HANG,
        8: "raise KeyboardInterrupt",
    }
    file = dog(tmp_path, name, deeds, babbles=9)
    usual, found = compared(
        WORLDS[name], [name, file], 12, jobs=jobs, patience=LIMIT, split=True
    ).scores
    reasons = "ZeroDivision", "SystemExit", "status 3", "status -11", "no answer", "Keyb", "wrongly"
    for fault, episode, reason in zip(found.faults, [*deeds, 9], reasons, strict=True):
        line = DEED_LINE if episode in deeds else ACT_LINE
        assert (fault.episode, fault.file, fault.line) == (episode, file, line)
        assert reason in fault.reason
    for episode, (own, other) in enumerate(zip(*map(rows, (found.results, usual.results)))):  # noqa: B905
        assert own[0] == CRASHED if episode in (*deeds, 9) else own == other
    assert (found.crashed, found.unplayed) == (7, 0)
    assert found.error.startswith(f"episodes 1, 2, 8: dog.py, line {DEED_LINE}: ZeroDivisionError")
    assert found.mean_rounds_all > 7 / 12 * WORLDS[name].max_rounds


def test_a_class_that_spoils_its_record_loses_only_that_episode(tmp_path):
    deed = """\
import gc
[worker] = [each for each in gc.get_objects() if hasattr(type(each), "_take_tape")]
worker._file.write(b"\\4\\0\\0\\0woof")"""
    usual, found = compared(FIELD, ["gcc", dog(tmp_path, deeds={1: deed})], 3).scores
    [fault] = found.faults
    assert fault.episode == 1 and "spoilt" in fault.reason
    assert rows(found.results)[::2] == rows(usual.results)[::2]


def test_a_worker_gets_a_map_with_more_obstacles_than_a_text_may_list(monkeypatch):
    monkeypatch.setattr(document, "MAX_VALUES", 5)
    world = replace(FIELD, obstacles=[(0, 0), (0, 1)])
    assert world_from_dict(unpack(pack(world.to_dict())), world.name) == world


def test_every_submission_gets_its_row(shepherd_here, tmp_path):
    steps = "from helper import WAY\nprint('woof')\nclass Rex:\n    def __init__(self, s): pass\n"
    steps += "    def act(self, state): return [1 // WAY]\n"
    texts = {"=a [1]": steps, "b": steps, "c": "\ndef (", "d": "input()", "e": "exit()", "f": ""}
    for way, (folder, text) in enumerate(texts.items()):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "dog.py").write_text(text)
        (tmp_path / folder / "helper.py").write_text(f"WAY = {way}")
    words = "*/dog.py", "absent.py", "--starts", 2, "--jobs", 2, "--results", "r.csv", "--csv"
    done = shepherd_here("evaluate", "open-r1", *words)
    marks = list(csv.DictReader(io.StringIO(done.stdout)))
    assert done.returncode == 0 and "woof" in done.stderr
    labels = ["'=a [1]/dog.py", *(f"{each}/dog.py" for each in "bcdef"), "absent.py"]
    assert [row["controller"] for row in marks] == labels
    errors = (
        "line 5: ZeroDiv",
        "",
        "line 2: Syntax",
        "1: EOFError",
        "1: SystemExit",
        "no class",
        "no file",
    )
    for row, error in zip(marks, errors, strict=True):
        assert error in row["error"] and bool(error) == bool(row["error"])
        assert (float(row["success"]), float(row["mean_rounds_all"])) == (0, 216)
    assert [row["crashed"] + row["unplayed"] for row in marks] == ["20", "00", *["02"] * 5]
    first, *_, last = csv.DictReader(io.StringIO((tmp_path / "r.csv").read_text()))
    assert (first["outcome"], first["dog_path"], last["error"]) == ("crashed", "", "")
    assert first["error"].startswith("dog.py, line 5: ZeroDivisionError")


@posix
def test_the_guide_gives_the_marks_that_it_shows(shepherd_here, tmp_path):
    page = (Path(__file__).parents[2] / "docs/guide-marking.md").read_text(encoding="utf-8")
    shown, on_the_grid = {}, page.partition("## On a pasture")[0]
    for language, text in re.findall(r"^```(\w+)\n(.*?)^```", on_the_grid, re.M | re.S):
        if named := re.match(r"# file: (.+)", text):
            (tmp_path / named[1]).write_text(text)
        elif re.search("^shepherd ", text, re.M):
            command, _, file = text.strip().partition(" > ")
            expand = ["bash", "-ec", 'shepherd() { printf "%s\\n" "$@"; }\n' + command]
            words = subprocess.check_output(expand, cwd=tmp_path, text=True).splitlines()
            shown[file] = shepherd_here(*words)
        elif language == "sh":
            subprocess.run(["sh", "-ec", text], cwd=tmp_path, check=True)
        elif language == "text":
            assert text in shown["feedback.txt"].stdout
    [heading] = re.findall(r"^\| `controller`.*", page, re.M)
    marks = csv.DictReader(io.StringIO(shown["marks.csv"].stdout))
    for line, row in zip(re.findall(r"^\| submissions.*", page, re.M), marks, strict=True):
        name, *figures = line.strip("| ").split(" | ")
        found = [float(row[key]) for key in re.findall(r"\w+", heading)[1:]]
        assert name == row["controller"] and 0 < float(row["seconds"]) < 30
        assert found == pytest.approx([*map(float, figures)], abs=5e-4)
    watched = shown[""]
    assert watched.returncode == 1 and "IndexError" in watched.stderr
    assert "Episode 19" in watched.stdout and (tmp_path / "episode.gif").exists()


def test_a_label_stays_on_its_line_and_can_be_written():
    assert printable("gr\udcf6ße\n/dog.py").encode() == "gr\\udcf6ße\\n/dog.py".encode()


def test_a_class_that_always_hangs_is_stopped_at_the_same_episode(tmp_path, monkeypatch):
    monkeypatch.setitem(entrant._IN_A_ROW, "hang", 2)
    file = dog(tmp_path, deeds=dict.fromkeys([1, 2, *range(4, 20)], HANG))
    [found] = compared(FIELD, [file], 20, jobs=2, patience=LIMIT, split=True).scores
    assert (found.solved, found.crashed, found.unplayed) == (1, 2, 17)
    assert found.error.endswith("stopped after episode 2, as it hung time after time")


def test_the_budget_ends_at_the_same_episode_whatever_the_jobs(tmp_path):
    file = dog(tmp_path, deeds={2: HANG})
    for jobs in (1, 2):
        [found] = compared(FIELD, [file], 6, jobs=jobs, budget=LIMIT, split=True).scores
        assert (found.solved, found.crashed, found.unplayed, found.seconds) == (2, 0, 4, LIMIT)
        assert found.results.outcomes[2:].tolist() == [UNPLAYED] * 4
        assert found.mean_rounds_all == pytest.approx((2 * found.mean_rounds + 4 * 30) / 6)
        assert found.error == f"its budget of {LIMIT} s ran out in episode 2"


def test_only_a_classs_own_calls_count_and_not_its_wait_for_a_core(tmp_path, monkeypatch):
    clock = {"now": 1.0, "queued": 0.0}
    monkeypatch.setattr(timer, "monotonic", lambda: clock["now"])
    monkeypatch.setattr(timer.CallTimer, "_queued", lambda self: clock["queued"])

    def work(seconds):  # on a core that three others use too
        clock.update(now=clock["now"] + 4 * seconds, queued=clock["queued"] + 3 * seconds)

    def nap(_):
        clock.update(now=clock["now"] + 100, queued=clock["queued"] + 10)
        watch.slots[timer.HOLD] = 0

    monkeypatch.setattr(timer, "sleep", nap)
    watch = timer.CallTimer(tmp_path / "watch", is_new=True)
    watch.begin(0)
    watch.call(timer.DOG, 10, work, 9)
    work(50)
    watch.slots[timer.HOLD] = 1  # and it waits for its turn
    watch.call(timer.SHEEP, 10, work, 7)
    assert watch.seconds() == 9
    with pytest.raises(timer.OverdueError):
        watch.call(timer.DOG, 10, work, 500)
    assert watch.seconds() == 19


def test_a_slow_class_that_comes_first_keeps_no_row_back(shepherd_here, tmp_path, monkeypatch):
    def enter_and_ctrl_c(*arguments):
        enter(*arguments)
        raise KeyboardInterrupt

    enter = Contest._enter
    monkeypatch.setattr(Contest, "_enter", enter_and_ctrl_c)
    monkeypatch.setattr(schedule, "TURN_SECONDS", 0.2)
    monkeypatch.setattr(schedule, "_SPARE_BYTES", 0)
    names = dog(tmp_path / "a", deeds={0: "time.sleep(100)"}), dog(tmp_path / "b"), "gcc"
    options = "--starts", 2, "--jobs", 1, "--timeout", 200, "--json", "--results", "r.csv"
    done = shepherd_here("evaluate", "open-r1", *names, *options)
    slow, quick, gcc = json.loads(done.stdout)
    assert done.returncode == 130 and "interrupted" in slow["error"] and slow["success"] is None
    assert quick["seconds"] > 0 and quick | {"controller": "gcc", "seconds": None} == gcc
    assert len((tmp_path / "r.csv").read_text().splitlines()) == 5


def test_the_progress_tells_how_many_are_done(tmp_path, monkeypatch):
    bar = tqdm(file=io.StringIO(), total=2)
    monkeypatch.setattr(schedule, "progress", lambda *_: nullcontext(bar))
    compared(FIELD, [dog(tmp_path)] * 2, 1)
    bar.set_description_str("evaluating")  # as the ticker does before it draws
    assert "2 of 2 done" in str(bar)


def test_the_number_of_processes_changes_nothing(tmp_path):
    (file := tmp_path / "a.py").write_text(
        "class Dog:\n    def __init__(self, scenario): pass\n"
        "    def reset(self, rng): self.rng = rng\n"
        "    def act(self, state): return [self.rng.integers(5)]"
    )
    [found] = compared(FIELD, [str(file)], "inner", jobs=3, split=True).scores
    assert replace(found, seconds=None) == (usual := Evaluator(FIELD, "inner").run(file))
    assert rows(found.results[:2]) == rows(usual.results[:2])


def test_a_class_that_remembers_gets_one_mark_whoever_else_plays(shepherd_here, tmp_path):
    # It fails in the third episode that its process sees.
    deeds = dict.fromkeys(
        range(4), "(seen := vars(sys).setdefault('seen', set())).add(self.episode)"
    )
    file = dog(tmp_path, deeds={n: f"{deed}; assert len(seen) < 3" for n, deed in deeds.items()})

    def crashes(*words):
        done = shepherd_here("evaluate", "open-r1", file, *words, "--starts", 4, "--json")
        return [fault["episode"] for fault in json.loads(done.stdout)[0]["faults"]]

    assert crashes("--jobs", 2) == crashes(file, "--jobs", 1) == [2, 3]
    assert crashes("--jobs", 2, "--split") == []


@each_world
def test_patching_the_rules_gains_nothing(name, tmp_path):
    deeds = {
        0: "object.__setattr__(state, 'sheep', state.dogs); vars(self.scenario)['max_rounds'] = 1",
        1: "Referee._judge = lambda self, state, rounds: OUTCOMES[rounds > 0]",
    }
    usual, cheat = compared(WORLDS[name], [name, dog(tmp_path, name, deeds)], 3).scores
    assert rows(cheat.results)[0] == rows(usual.results)[0]
    assert [(fault.episode, fault.kind) for fault in cheat.faults] == [
        (1, "mismatch"),
        (2, "mismatch"),
    ]


@each_world
def test_actions_that_the_rules_refuse_end_no_episode(name):
    world = WORLDS[name]
    evaluator, handler = Evaluator(world, 7), lookup.load(name, world)
    played = [list(handler.play(world, 0, episode))[1:] for episode in range(7)]
    tapes = [np.array([now.dog_actions for now in each]) for each in played]
    tapes[0][-1] = 7 if name == "gcc" else np.nan
    tapes[1:5] = tapes[1][:-1], tapes[2].repeat(2, axis=1), tapes[3][..., None], np.empty(0)
    tapes[5] = np.concatenate([tapes[5], tapes[5]])
    replay(
        evaluator.episodes,
        None,
        dict(enumerate(tapes)),
        found := evaluator.episodes.blank_results(),
    )
    assert not found.outcomes[:5].any()
    assert rows(found)[5:] == rows(evaluator.play(name))[5:]


@pytest.mark.parametrize(
    ("kind", "deed", "reason"),
    [
        ("pasture", "__import__('os')._exit(1)", "line 15: crashed its process"),
        pytest.param("grid", f"exec({HANG!r})", "line 15: no answer", marks=posix),
    ],
)
def test_a_fault_of_the_sheep_is_not_the_classs(kind, deed, reason, tmp_path):
    source = own_sheep.SHEEP.replace(
        "self.calls += 1", f"self.calls += 1; self.calls < 3 or {deed}"
    )
    file = dog(tmp_path, own_sheep.DOGS[kind])
    done = compared(own_sheep.write(tmp_path, kind, source), [file], 1, patience=LIMIT)
    assert isinstance(done.errors[0], SheepError) and done.scores[0].success is None
    assert (
        "restless.py:Restless failed in episode 0: restless.py, " + reason in done.scores[0].error
    )


def test_own_sheep_are_replayed_and_a_class_cannot_blame_them(tmp_path):
    world = own_sheep.write(tmp_path, "grid", sheep=[[10, 9]])
    sabotage = "[m for m in sys.modules.values() if 'Restless' in dir(m)][0].Restless.act = None"
    usual, found = compared(world, ["gng-q", dog(tmp_path, "gng-q", {3: sabotage})], 4).scores
    assert rows(found.results)[:3] == rows(usual.results)[:3]
    assert [fault.episode for fault in found.faults] == [3]


def test_sheep_that_never_repeat_are_not_held_against_a_class(tmp_path):
    source = own_sheep.SHEEP[: own_sheep.SHEEP.index("self.calls += 1")]
    source += "return [len(open(mark.name).read()) - 1]"  # another way after each import
    world = own_sheep.write(tmp_path, "grid", source, sheep=[[10, 9]], dogs=[[0, 0]])
    done = compared(world, [dog(tmp_path, "gng-q")], 1)
    assert "moves differently each time" in str(done.errors[0])
