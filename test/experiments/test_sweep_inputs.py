import json
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path

import pytest

pytest.importorskip("numba")

from shepherd_ros.experiments.sweep import file, inputs
from shepherd_ros.experiments.sweep.places import open_place
from shepherd_ros.experiments.sweep.runner import complete

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses libc and cat")

DOG = """\
import ctypes, importlib, os, subprocess, sys, tempfile
from pathlib import Path
import numpy as np
from shepherd_ros.controllers.gcc import GccDog
HERE = Path(__file__).parent
FAR = HERE.parent / "far"
NAME = "w" + ".txt"

def in_c(path):
    libc, text = ctypes.CDLL(None), ctypes.create_string_buffer(9)
    libc.read(libc.open(os.fsencode(path), 0), text, 8)
    return text.value.decode()

def module(folder, name):
    sys.path.append(str(folder))
    return importlib.import_module(name)

class Dog(GccDog):
    def __init__(self, scenario, **settings):
        super().__init__(scenario)
        with open(HERE / "log.txt", "a") as log:
            print("started", file=log)
        with tempfile.TemporaryDirectory() as scratch, open(os.devnull):
            Path(scratch, "own").write_text(scratch)
            Path(scratch, "own").read_text()
        self.good = "good" in str(READ)

    def act(self, state):
        return super().act(state) if self.good else [4]
"""
STUDY = "scenarios: field.yaml\ncontrollers: dog.py:Dog\nseeds: 2\nstarts: 3\n"
# What the dog reads, and the file that then makes it good.
WAYS = {
    "python": ("(FAR / NAME).read_text()", "far/w.txt"),
    "numpy": ("np.fromfile(FAR / NAME, 'u1').tobytes()", "far/w.txt"),
    "setting": ("in_c(settings['weights'])", "far/w.txt"),
    "literal": ("in_c(HERE / '../far/w.txt')", "far/w.txt"),
    "c": ("in_c(HERE / 'data' / NAME)", "study/data/w.txt"),
    "c, too busy to follow": (
        "[(HERE / 'field.yaml').read_text() for _ in range(9000)] and in_c(HERE / 'data' / NAME)",
        "study/data/w.txt",
    ),
    "appended to": ("open(FAR / NAME, 'a') and open(FAR / NAME).read()", "far/w.txt"),
    "program": ("subprocess.check_output(['cat', FAR / NAME])", "far/w.txt"),
    "looked for": ("(FAR / 'new').exists() and 'good'", "far/new"),
    "accessible": ("os.access(FAR / 'new', os.R_OK) and 'good'", "far/new"),
    "measured": ("os.path.getsize(FAR / NAME) > 5 and 'good'", "far/w.txt"),
    "c, hidden": ("in_c(HERE / '.cache' / NAME)", "study/.cache/w.txt"),
    "c, linked": ("in_c(HERE / ('li' + 'nk'))", "far/w.txt"),
    "listed": ("os.listdir(FAR)", "far/good"),
    "imported": ("module(FAR, 'far_helper').__doc__", "far/far_helper.py"),
    "remembered": ("module(FAR, 'reader').TEXT", "far/w.txt"),
    "installed": ("module(FAR / 'site-packages', 'kit.a').__doc__", "far/site-packages/kit/a.py"),
}


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def lay_out(folder, way):
    write(folder / "study/dog.py", DOG.replace("READ", WAYS[way][0]))
    write(folder / "study/field.yaml", "size: [7, 7]\nsheep_range: 1\ntargets: [[3, 3]]\n")
    settings = f"settings: {{weights: {json.dumps(str(folder / 'far/w.txt'))}}}"
    write(folder / "study/study.yaml", STUDY + settings * (way == "setting"))
    write(folder / "far/reader.py", "TEXT = open(__file__[:-9] + 'w.txt').read()")
    for name in "far/w.txt", "study/data/w.txt", "far/far_helper.py", "far/site-packages/kit/a.py":
        write(folder / name, "'bad'")
    write(folder / "study/.cache/w.txt", "'bad'")
    (folder / "study/link").symlink_to(folder / "far/w.txt")


def successes(folder, place):
    sweep = file.load(folder / "study/study.yaml")
    results = complete(sweep, folder / "study/out", place)
    assert not results.errors
    return list(results.values(sweep.arms[0], "success").values())


@pytest.fixture(autouse=True)
def no_plots(monkeypatch):
    monkeypatch.setattr("shepherd_ros.experiments.sweep.plotting.write_plots", lambda *_: None)


@pytest.fixture(scope="module")
def shared():
    with open_place(1) as place:
        yield place


@pytest.mark.parametrize("way", WAYS)
def test_a_run_is_redone_if_and_only_if_what_it_read_has_changed(tmp_path, capfd, shared, way):
    def run():
        if way not in ("imported", "remembered", "installed"):
            return successes(tmp_path, shared)
        with open_place(1) as place:  # as for each command, since these modules stay loaded
            return successes(tmp_path, place)

    lay_out(tmp_path, way)
    assert run() == [0, 0]
    write(tmp_path / "study/notes.txt", "read by nobody")
    assert successes(tmp_path, shared) == [0, 0]
    assert (tmp_path / "study/log.txt").read_text().count("started") == 2
    assert "Redoing" not in capfd.readouterr().err
    write(tmp_path / WAYS[way][1], "'good'")
    assert run() == [1, 1]
    assert f"Redoing 2 of 2 stored runs: {tmp_path}" in capfd.readouterr().err


@pytest.mark.parametrize("way", ["python", "c"])
def test_what_people_look_at_meanwhile_redoes_nothing(tmp_path, shared, way):
    lay_out(tmp_path, way)
    study, table = tmp_path / "study/study.yaml", tmp_path / "study/table.csv"
    write(table, "old")
    with ThreadPoolExecutor(1) as thread:
        running = thread.submit(successes, tmp_path, shared)
        while not wait([running], 0.001).done:
            study.read_text()
            if way == "python":  # a read by native code cannot be told from this one
                table.read_text()
    write(study, STUDY.replace("seeds: 2", "seeds: 3"))
    write(table, "new")
    assert successes(tmp_path, shared) == [0, 0, 0]
    assert (tmp_path / "study/log.txt").read_text().count("started") == 3


@pytest.mark.parametrize(
    ("read", "is_told"),
    [
        ("in_c(FAR / NAME)", True),
        ("os.popen(f'cat {FAR}/{NAME}').read()", True),
        ("os.system(f'test -s {FAR}/{NAME}')", True),
        ("importlib.import_module('lz4.frame').open", True),
        ("np.random.default_rng(0), np.fft.fft([1]), (FAR / NAME).read_text(), 'good'", False),
    ],
)
def test_the_user_is_told_of_reads_that_cannot_be_seen(tmp_path, capfd, monkeypatch, read, is_told):
    monkeypatch.setitem(WAYS, "far", (f"({read})", ""))
    lay_out(tmp_path, "far")
    write(tmp_path / "study/study.yaml", STUDY + "versus: gcc")
    with open_place(1) as place:
        assert successes(tmp_path, place) == successes(tmp_path, place)
    assert capfd.readouterr().err.count("Keeping 2 stored runs that used native") == is_told


def test_a_variable_that_the_controller_names_counts(tmp_path, monkeypatch, capfd):
    read = "os.getenv('DOG_MOOD'), os.getenv('OMP_NUM_THREADS'), os.environ.update({'OWN': '1'})"
    monkeypatch.setitem(WAYS, "variable", (f"({read})", ""))
    lay_out(tmp_path, "variable")
    for mood, expected in ("bad", 0), ("bad", 0), ("good", 1):
        monkeypatch.setenv("DOG_MOOD", mood)
        with open_place(1) as place:
            assert successes(tmp_path, place) == [expected] * 2
    assert capfd.readouterr().err.count("Redoing") == 1


def test_a_file_that_changes_during_a_run_outdates_it(tmp_path, shared, monkeypatch):
    read = "in_c(HERE / 'data' / NAME), os.system(f'echo good > {HERE}/data/' + NAME)"
    monkeypatch.setitem(WAYS, "late", (f"({read})", ""))
    lay_out(tmp_path, "late")
    assert successes(tmp_path, shared) == [0, 1]
    assert successes(tmp_path, shared) == [1, 1]


def test_ctrl_c_during_the_pictures_keeps_the_rest(tmp_path, shared, monkeypatch, capfd):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr("shepherd_ros.experiments.sweep.plotting.write_plots", interrupt)
    lay_out(tmp_path, next(iter(WAYS)))
    with pytest.raises(KeyboardInterrupt):
        successes(tmp_path, shared)
    assert "2 runs are kept. The same command resumes." in capfd.readouterr().err
    for name in ("results.csv", "summary.md"):
        assert "success" in (tmp_path / "study/out" / name).read_text()


def test_a_copied_study_goes_by_its_own_files(tmp_path, shared):
    lay_out(tmp_path / "a", "python")
    assert successes(tmp_path / "a", shared) == [0, 0]
    shutil.copytree(tmp_path / "a", tmp_path / "b")
    write(tmp_path / "b/far/w.txt", "good")
    assert successes(tmp_path / "b", shared) == [1, 1]


@pytest.mark.parametrize(
    ("recipe", "redone"),
    [
        ({"task": "arena", "controller": "gcc"}, False),
        ({"task": "arena", "controller": "a.npz"}, False),
        ({"task": "arena", "learner": "q"}, False),
        ({"task": "arena", "controller": "dog.py:Dog"}, True),
        ({"task": "gym:Acrobot-v1", "learner": "q"}, True),
    ],
)
def test_a_run_with_no_record_is_trusted_only_if_all_its_code_is_ours(recipe, redone):
    assert bool(inputs.outdated({"a": {"recipe": recipe}}, {"a": None}, None)) == redone


def test_every_worker_must_have_the_file_that_was_read():
    records, same, other = {"a": {"inputs": {"/w": "1"}}}, {"/w": "1"}, {"/w": "2"}
    for workers, redone in ([same, same], False), ([same, other], True), ([], True):
        assert bool(inputs.outdated(records, {"a": None}, lambda _, w=workers: w)) == redone


@pytest.mark.parametrize(
    "changed",
    [
        "config/policies/gng-q/arena.npz",
        "shepherd_ros/world/grid/rules.py",
        "shepherd_ros/support/chance.py",
        "shepherd_ros/experiments/evaluation/scores.py",
    ],
)
def test_our_own_code_and_policies_count_as_inputs(changed, tmp_path):
    for folder in ("config", "shepherd_ros"):
        shutil.copytree(Path(__file__).parents[2] / folder, tmp_path / folder)
    code = "from shepherd_ros.experiments.sweep.sources import software; print(software())"
    before = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path)
    with (tmp_path / changed).open("ab") as file:
        file.write(b"\n")
    assert subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path) != before
