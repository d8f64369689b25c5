import multiprocessing
import os
import pickle
import signal
import subprocess
import sys
import time
from contextlib import closing

import numpy as np
import psutil
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from shepherd_ros.experiments.evaluation import Evaluator
from shepherd_ros.experiments.evaluation.contest import Contest
from shepherd_ros.experiments.plain_data import pack, unpack
from shepherd_ros.experiments.workers import Pool, WorkerError
from shepherd_ros.support.errors import ShepherdError
from shepherd_ros.world import Scenario

FIELD = Scenario((7, 7), 1, [(3, 3)], max_rounds=30)
posix = pytest.mark.skipif(sys.platform == "win32", reason="forks, or sends a signal")


@pytest.fixture
def pool():
    with closing(Pool(2)) as pool:
        yield pool


@pytest.mark.parametrize(
    ("call", "timeout", "message"),
    [
        ((os._exit, 0), None, "status 0"),
        ((sys.exit, 4), None, "status 4"),
        ((time.sleep, 600), 0.2, "timeout of 0.2 s"),
        ((eval, "10 ** 10 ** 10"), 0.2, "timeout of 0.2 s"),
        pytest.param(
            (exec, "import os; os.fork() and os._exit(5); os.read(int(sys.argv[1]), 1)"),
            None,
            "status 5",
            marks=posix,
        ),
    ],
)
def test_a_lost_process_is_replaced(pool, call, timeout, message):
    first = pool.call(os.getpid)
    assert pool.call(os.getpid) == first
    with pytest.raises(WorkerError, match=message):
        pool.call(*call, timeout=timeout)
    assert not psutil.pid_exists(first)
    assert pool.call(abs, -1) == 1


@posix
def test_an_answer_is_never_unpickled(pool):
    answer = pickle.dumps("woof")
    message = len(answer).to_bytes(4, "big") + answer
    with pytest.raises(WorkerError, match="spoilt the answer"):
        pool.call(exec, f"os.write(int(sys.argv[1]), {message!r})")
    assert pool.call(abs, -1) == 1


LEAVES = st.none() | st.booleans() | st.integers() | st.floats() | st.text() | st.binary()


@given(st.recursive(LEAVES, lambda each: st.lists(each) | st.dictionaries(st.text(), each)))
@example([{chr(number): 3} for number in range(256)])
def test_plain_data_arrives_exactly(value):
    assert repr(unpack(pack(value))) == repr(value)


def test_arrays_arrive_whole_and_no_object_does():
    arrays = [np.arange(6, dtype=np.int8).reshape(2, 3).T, np.array([[0.1, -np.inf]]), np.empty(0)]
    data = pack(arrays)
    assert repr(unpack(data)) == repr(arrays)
    for wrong in data[:-1], data.replace(b"<f8", b"O"), data.replace(b"<f8", b"?!"), b"[" * 10**5:
        with pytest.raises(ValueError):
            unpack(wrong)
    with pytest.raises(TypeError, match="Scenario is not plain"):
        pack([FIELD])


def test_closing_ends_the_calls_under_way(pool, tmp_path):
    code = f"open({str(tmp_path / 'begun')!r}, 'w'); import time; time.sleep(600)"
    future = pool.submit(exec, code)
    while not (tmp_path / "begun").exists() and not future.done():
        time.sleep(0.01)
    pool.close()
    assert isinstance(future.exception(60), WorkerError)
    with pytest.raises(ShepherdError, match="closed"):
        pool.call(abs, -1)


def test_it_works_in_a_daemon_and_imports_nothing_from_the_current_folder(tmp_path, monkeypatch):
    for name in "random", "signal", "pickle":
        (tmp_path / f"{name}.py").write_text("raise SystemExit(9)")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [folder for folder in sys.path if folder])
    monkeypatch.setattr(multiprocessing.current_process(), "daemon", True)
    with closing(Pool(1)) as pool:
        assert pool.call(abs, -1) == 1


def test_a_plain_script_runs_once_and_its_class_gets_no_numba(tmp_path):
    (tmp_path / "dog.py").write_text(
        "import sys\nclass Dog:\n    def __init__(self, scenario): print('noise')\n"
        "    def act(self, state): assert 'numba' not in sys.modules; return [0]"
    )
    (tmp_path / "script.py").write_text(
        "from shepherd_ros.experiments.evaluation import Evaluator\n"
        "from shepherd_ros.experiments.evaluation.contest import Contest\n"
        "(both := Contest(Evaluator('open-r1', 2), ['dog.py'])).play(jobs=2)\n"
        "print(both.scores[0].timeout + both.scores[0].lost)"
    )
    pytest.importorskip("numba")
    assert subprocess.check_output([sys.executable, "script.py"], cwd=tmp_path).split() == [b"2"]


@posix
def test_ctrl_c_is_heard_while_a_process_starts(monkeypatch):
    def pipe_and_ctrl_c(*arguments):
        os.kill(os.getpid(), signal.SIGINT)
        return usual(*arguments)

    contest = Contest(Evaluator(FIELD, 1), ["shepherd_ros.controllers.gcc:GccDog"])
    usual, before = os.pipe, psutil.Process().children()
    monkeypatch.setattr(os, "pipe", pipe_and_ctrl_c)
    heard = []

    def once(*_):
        monkeypatch.setattr(os, "pipe", usual)
        if not heard:
            heard.append(True)
            raise KeyboardInterrupt

    handler = signal.signal(signal.SIGINT, once)
    try:
        with pytest.raises(KeyboardInterrupt):
            contest.play()
    finally:
        signal.signal(signal.SIGINT, handler)
    assert set(psutil.Process().children()) <= set(before)
