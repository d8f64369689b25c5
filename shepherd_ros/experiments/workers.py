"""The processes that evaluations and sweeps hand their work to.

They are plain subprocesses, since those of `multiprocessing`, and so of Pebble and loky, cannot
start in a Dask worker, and import whatever lies in the current folder under a library's name.
Calls and answers travel as `plain_data`, and a function by its name.
"""

from __future__ import annotations

import math
import multiprocessing
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from pkgutil import resolve_name
from typing import Any

from shepherd_ros.experiments.plain_data import pack, unpack
from shepherd_ros.support.errors import ShepherdError
from shepherd_ros.support.user_code import path_for_workers

POLL_SECONDS = 0.1
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
_START = f"import sys; sys.path[:] = sys.argv[2:]; from {__name__} import _serve; _serve()"


class WorkerError(ShepherdError):
    """A call has crashed its process or run out of time. The message lacks only its subject."""


class Pool:
    """Processes that do one call at a time. One that crashes or hangs takes no other call with it.

    Each has `env` added to its environment, and first calls `prepare`. They print to standard
    error, hear no Ctrl-C, and end with `close` or with their parent.
    """

    def __init__(
        self, size: int, prepare: Callable[[], Any] = int, env: Mapping[str, str] | None = None
    ) -> None:
        self._threads, self._lock = ThreadPoolExecutor(size), threading.Lock()
        self._prepare, self._env = prepare, {**os.environ, **(env or {})}
        self._idle: list[_Worker] = []
        self._busy: set[_Worker] = set()
        self._is_closed = False

    def keep_idle(self, count: int) -> None:
        """Start or end processes, until so many wait for a call."""
        with self._lock:
            while len(self._idle) < count:
                self._idle.append(_Worker(self._prepare, self._env))
            while len(self._idle) > count:
                self._idle.pop().end()

    def submit(self, *call: Any, timeout: float | None = None) -> Future[Any]:
        return self._threads.submit(self.call, *call, timeout=timeout)

    def call(self, *call: Any, timeout: float | None = None) -> Any:
        """The result of a function, given with its arguments, which must catch its own errors."""
        with self._lock:
            if self._is_closed:
                raise ShepherdError("the pool is closed.")
            self._idle = [each for each in self._idle if each.process.poll() is None]
            worker = self._idle.pop() if self._idle else _Worker(self._prepare, self._env)
            self._busy.add(worker)
        try:
            return worker.call(call, timeout or math.inf)
        finally:
            with self._lock:
                self._busy.remove(worker)
                self._idle.append(worker)

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        with self._lock:
            self._is_closed = True
            for worker in (*self._idle, *self._busy):
                worker.end()
            self._idle.clear()


class _Worker:
    def __init__(self, prepare: Callable[[], Any], env: Mapping[str, str]) -> None:
        self._pipe, theirs = multiprocessing.Pipe()
        with theirs:
            options: dict[str, Any] = {"pass_fds": [theirs.fileno()], "start_new_session": True}
            if sys.platform == "win32":
                os.set_handle_inheritable(theirs.fileno(), True)
                options = {"close_fds": False, "creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}
            words = [sys.executable, "-c", _START, str(theirs.fileno()), *path_for_workers()]
            self._pipe.send_bytes(_pack_call(prepare))
            options |= {"stdin": subprocess.PIPE, "stdout": 2, "env": env}
            self.process = subprocess.Popen(words, **options)

    def call(self, call: tuple[Any, ...], timeout: float) -> Any:
        deadline = time.monotonic() + timeout
        with suppress(EOFError, OSError):
            self._pipe.send_bytes(_pack_call(*call))
            while self.process.poll() is None:  # a child of its own may keep the pipe open
                if self._pipe.poll(min(POLL_SECONDS, timeout)):
                    return self._answer()
                if time.monotonic() > deadline:
                    self.end()
                    raise WorkerError(f"took longer than the timeout of {timeout:g} s")
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(1)
        self.end()
        status = self.process.returncode
        how = f"with status {status}" + (f" ({signal.strsignal(-status)})" if status < 0 else "")
        raise WorkerError(f"crashed its process, {how}")

    def _answer(self) -> Any:
        try:
            return unpack(self._pipe.recv_bytes())
        except ValueError:
            self.end()
            raise WorkerError("wrote into its process's pipe, and spoilt the answer") from None

    def end(self) -> None:
        with self.process:
            if sys.platform != "win32" and self.process.returncode is None:
                with suppress(ProcessLookupError, PermissionError):  # with what it has started
                    os.killpg(self.process.pid, signal.SIGKILL)
            self.process.kill()


def _pack_call(function: Callable[..., Any], *arguments: Any) -> bytes:
    return pack([f"{function.__module__}:{function.__qualname__}", *arguments])


def _carry_out(call: bytes) -> Any:
    name, *arguments = unpack(call)
    return resolve_name(name)(*arguments)


def _serve() -> None:
    pipe = type(multiprocessing.Pipe()[0])(int(sys.argv[1]))  # Windows has a class of its own
    threading.Thread(target=_end_with_parent, args=[os.dup(0)], daemon=True).start()
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    sys.stdout = sys.stderr
    with suppress(EOFError, ConnectionError):
        _carry_out(pipe.recv_bytes())
        while True:
            answer = _carry_out(pipe.recv_bytes())
            sys.stderr.flush()
            pipe.send_bytes(pack(answer))


def _end_with_parent(standard_input: int) -> None:
    os.read(standard_input, 1)
    os._exit(1)
