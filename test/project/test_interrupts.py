import csv
import ctypes
import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress
from itertools import count
from pkgutil import resolve_name

import pytest

from shepherd_ros.support import compiling, interrupts
from shepherd_ros.support.interrupts import Interrupted, held, listening

pytestmark = pytest.mark.skipif(os.name != "posix", reason="sends signals")


@pytest.fixture(autouse=True)
def usual_handlers():
    """Whatever started the tests may ignore some signals."""
    before = {number: signal.signal(number, signal.SIG_DFL) for number in interrupts.SIGNALS}
    signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    for number, handler in before.items():
        signal.signal(number, handler)


def terminate():
    signal.raise_signal(signal.SIGTERM)


@pytest.mark.parametrize("number", interrupts.SIGNALS)
def test_a_signal_lets_the_saving_finish_even_if_it_comes_twice(number):
    saved, usual = [], signal.getsignal(number)
    with pytest.raises(KeyboardInterrupt) as stop, listening():
        try:
            signal.raise_signal(number)
            saved.append("went on")
        finally:
            signal.raise_signal(number)
            time.sleep(0.1)
            saved.append("saved")
    assert (saved, stop.value.status) == (["saved"], 128 + number)
    assert signal.getsignal(number) is usual


def in_a_bare_except():
    with suppress(BaseException):
        terminate()


def in_a_finaliser():
    type("Doomed", (), {"__del__": lambda self: terminate()})()


def in_a_callback():
    ctypes.CFUNCTYPE(None)(terminate)()


def as_another_error():
    try:
        terminate()
    except BaseException:
        raise ImportError from None


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "lose", [in_a_bare_except, in_a_finaliser, in_a_callback, as_another_error]
)
def test_a_signal_cannot_be_lost(lose):
    with pytest.raises(Interrupted), listening():
        lose()
        time.sleep(30)
        lose = None
    assert lose


def test_an_import_finishes_first_unless_it_hangs(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    source = "import signal, time; signal.raise_signal(signal.SIGTERM); time.sleep({})"
    for name, seconds, patience in ("brief_module", 0, 30), ("hanging_module", 30, 0.1):
        (tmp_path / f"{name}.py").write_text(source.format(seconds))
        monkeypatch.setattr(interrupts, "_PATIENCE_SECONDS", patience)
        with pytest.raises(Interrupted), listening():
            __import__(name)
        assert bool(sys.modules.pop(name, None)) == (name == "brief_module")


def test_a_held_block_finishes_unless_the_user_insists(monkeypatch):
    steps = []
    with pytest.raises(Interrupted), held():
        signal.raise_signal(signal.SIGINT)
        monkeypatch.setattr(interrupts, "_PATIENCE_SECONDS", 0)
        time.sleep(0.1)
        steps.append(interrupts.pending())
        for _ in range(100):
            signal.raise_signal(signal.SIGINT)
        steps.append("went on")
    assert steps == [True]


def test_a_block_that_another_thread_holds_delays_nothing():
    inside, over, steps = threading.Event(), threading.Event(), []

    def hold():
        with held():
            inside.set()
            over.wait(30)
        steps.append("not interrupted")

    thread = threading.Thread(target=hold)
    with pytest.raises(Interrupted), listening():
        thread.start()
        inside.wait(30)
        terminate()
        steps.append("went on")
    over.set()
    thread.join()
    assert steps == ["not interrupted"]


def test_nohup_is_respected():
    signal.signal(signal.SIGHUP, signal.SIG_IGN)
    with listening():
        signal.raise_signal(signal.SIGHUP)
        assert not interrupts.pending()


def test_closing_the_terminal_keeps_the_animation(tmp_path):
    ours, theirs = os.openpty()
    words = "play", "open-r2", "--out", "a.gif", "--episodes", "9999"
    command = [sys.executable, "-m", "shepherd_ros", *words]
    with subprocess.Popen(command, cwd=tmp_path, stdout=theirs, stderr=theirs) as process:
        os.close(theirs)
        seen = b""
        while b"Episode 1" not in seen:
            seen += os.read(ours, 1000)
        os.close(ours)
        process.send_signal(signal.SIGHUP)
        assert process.wait(60) == 129
    assert os.listdir(tmp_path) == ["a.gif"]


def test_sigterm_keeps_what_compress_has_found(shepherd_here, tmp_path, monkeypatch):
    compress = pytest.importorskip("shepherd_ros.learning.compress")
    search = compress.ever_smaller

    def cut_short(*given):
        yield next(search(*given))
        terminate()

    monkeypatch.setattr(compress, "ever_smaller", cut_short)
    (tmp_path / "field.yaml").write_text("size: [7, 7]\nsheep_range: 1\ntargets: [[3, 3]]\n")
    assert shepherd_here("compress", "field.yaml", "--out", "a.npz").returncode == 143
    assert (tmp_path / "a.npz").exists()


def test_a_long_save_after_a_hang_up_does_not_run_out_of_files(monkeypatch):
    terminals = {1, 2}
    monkeypatch.setattr(os, "isatty", lambda stream: stream in terminals)
    monkeypatch.setattr(os, "dup2", lambda null, stream: silenced.append(stream))
    silenced = []
    with pytest.raises(Interrupted), listening(), held():
        terminals.clear()
        for _ in range(5):  # as it is repeated
            signal.raise_signal(signal.SIGHUP)
    assert silenced == [1, 2]


def signalling(function, number, call):
    """`function`, with the signal coming just before that call of it."""
    calls = count(1)

    def signalled(*given, **named):
        if next(calls) == call:
            signal.raise_signal(number)
        return function(*given, **named)

    return signalled


each_signal = pytest.mark.parametrize("number", interrupts.SIGNALS, ids=lambda each: each.name)


@each_signal
@pytest.mark.parametrize("name", ["a.csv", "a.gif", "a.png"])
def test_a_signal_leaves_no_part_of_an_export(shepherd_here, tmp_path, monkeypatch, name, number):
    episodes = pytest.importorskip("shepherd_ros.recording.episodes", exc_type=ImportError)
    from bag_makers import play, record

    record(tmp_path / "bags", play())
    monkeypatch.setattr(episodes, "Step", signalling(episodes.Step, number, 9))
    assert shepherd_here("export", "bags", "--out", name).returncode == 128 + number
    assert os.listdir(tmp_path) == ["bags"]
    assert shepherd_here("export", "bags", "--out", name).returncode == 0


@each_signal
@pytest.mark.parametrize(
    ("during", "call", "finished"),
    [("evaluator.Evaluator.run", 2, ["gcc"]), ("tables._episode_rows", 1, ["gcc", "gng-q"])],
)
def test_a_signal_keeps_what_evaluate_has_finished(
    shepherd_here, tmp_path, monkeypatch, number, during, call, finished
):
    pytest.importorskip("numba")
    victim = f"shepherd_ros.experiments.evaluation.{during}"
    monkeypatch.setattr(victim, signalling(resolve_name(victim), number, call))
    done = shepherd_here("evaluate", "arena", "gcc", "gng-q", "--starts", "3", "--results", "a.csv")
    assert done.returncode == 128 + number and "gcc" in done.stdout
    rows = list(csv.DictReader((tmp_path / "a.csv").read_text().splitlines()))
    assert [row["controller"] for row in rows] == sorted(finished * 3)


@each_signal
def test_a_signal_keeps_what_reproduce_has_finished(shepherd_here, tmp_path, monkeypatch, number):
    report = pytest.importorskip("shepherd_ros.experiments.reproduce.report", exc_type=ImportError)
    monkeypatch.setattr(report, "complete", signalling(report.complete, number, 1))
    words = "--out", "out", "--jobs", "1"
    done = shepherd_here("reproduce", "state-space", "grid-world", *words)
    assert done.returncode == 128 + number
    assert "9.407e+157" in (tmp_path / "out" / "report.md").read_text()
    assert shepherd_here("reproduce", "state-space", *words).returncode == 0  # it is not locked


def test_a_compile_that_a_save_needs_is_finished():
    steps = []
    with pytest.raises(Interrupted), held(), held(unless_compiling=True):
        signal.raise_signal(signal.SIGINT)
        steps.append(compiling.report(True))
    compiling.report(False)
    assert steps


@pytest.mark.parametrize(
    ("task", "learner", "reward"),
    [
        ("arena", "q", None),
        ("arena", "gng-q", lambda step: 0.0),
        ("gym:MountainCar-v0", "i-gng-q", None),
    ],
)
def test_ctrl_c_does_not_wait_for_a_learner_to_compile(task, learner, reward):
    pytest.importorskip("numba")
    pytest.importorskip("gymnasium")
    from shepherd_ros.learning.training import Recipe, Training

    def compile_slowly(*_):
        signal.raise_signal(signal.SIGINT)
        finished.append(compiling.report(True))

    chosen, finished = Training(Recipe.of(task, learner, reward=reward)).learner, []
    chosen._algorithm = compile_slowly
    with pytest.raises(Interrupted), listening():
        chosen.warm_up()
    compiling.report(False)
    assert not finished
