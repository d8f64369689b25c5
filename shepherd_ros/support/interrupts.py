"""Ctrl-C, SIGTERM and SIGHUP as one exception, raised where it is safe and until it is heard.

Python raises KeyboardInterrupt between any two steps. In a callback from compiled code that
crashes the process, and in a finaliser or under a bare `except` it is lost. Here a signal is
repeated until the exception is on its way out, so `except` and `finally` can save the work.
"""

from __future__ import annotations

import _thread
import atexit
import os
import signal
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from types import FrameType

from shepherd_ros.support import compiling

SIGNALS = [each for each in signal.Signals if each.name in ("SIGINT", "SIGTERM", "SIGHUP")]
_REPEAT_SECONDS = 0.02
# So long a signal waits for an import or for numba. After that, another one cuts a save short.
_PATIENCE_SECONDS = 3.0


class Interrupted(KeyboardInterrupt):
    """A signal has ended the work. `status` is the exit status that shells give it."""

    def __init__(self, number: int) -> None:
        super().__init__()
        self.status = 128 + number


class _Listener:
    def __init__(self) -> None:
        self.number = 0  # of the first signal
        self.holds = 0
        self.kernel_holds = 0  # those among them that do not hold through a compile
        self.open = True
        self.repeating = threading.Lock()
        self._since = 0.0
        self._is_repeat = False
        self._terminals = {stream for stream in (1, 2) if os.isatty(stream)}

    def hear(self, number: int, frame: FrameType | None) -> None:
        is_repeat, self._is_repeat = self._is_repeat, False
        if not self.number:
            self.number, self._since = number, time.monotonic()
            _thread.start_new_thread(self._repeat, ())  # `threading` takes locks that may be held
        for stream in [each for each in self._terminals if not os.isatty(each)]:
            self._terminals.discard(stream)  # it has hung up, and a failing print would end a save
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
        packages = set()
        while frame:
            packages.add(str(frame.f_globals.get("__name__")).partition(".")[0])
            frame = frame.f_back
        is_late = time.monotonic() - self._since > _PATIENCE_SECONDS
        is_fragile = "llvmlite" in packages or (packages & {"importlib", "numba"} and not is_late)
        is_saving = (self.holds or _is_under_way()) and (is_repeat or not is_late)
        if self.open and not is_fragile and not is_saving:
            raise Interrupted(self.number)

    def hear_compiler(self, is_busy: bool) -> None:
        """Between two functions numba is ready for an exception, so no signal need wait longer."""
        is_main = threading.current_thread() is threading.main_thread()
        if is_busy and is_main and self.holds == self.kernel_holds and not _is_under_way():
            self.raise_if_heard()

    def raise_if_heard(self) -> None:
        if self.number:
            raise Interrupted(self.number)

    def _repeat(self) -> None:
        while self.open:
            time.sleep(_REPEAT_SECONDS)
            with self.repeating:
                if self.open and not self._is_repeat:
                    self._is_repeat = True
                    if sys.platform == "win32":
                        _thread.interrupt_main()
                    else:  # which also ends a sleep
                        signal.pthread_kill(threading.main_thread().ident or 0, self.number)


_listeners: list[_Listener] = []


@contextmanager
def listening(numbers: Sequence[int] = SIGNALS) -> Iterator[_Listener]:
    """After one of these signals the block ends in Interrupted, whatever else it makes of it.

    A signal that is ignored, as under nohup, or that has a handler of its own is left alone.
    """
    is_main = threading.current_thread() is threading.main_thread()
    if _listeners or not is_main:
        yield _listeners[0] if is_main else _Listener()  # no other thread is ever interrupted
        return
    listener, usual_hook = _Listener(), sys.unraisablehook
    with ExitStack() as stack:
        stack.callback(listener.raise_if_heard)
        stack.callback(_listeners.clear)
        stack.callback(setattr, sys, "unraisablehook", usual_hook)
        stack.callback(compiling.listeners.remove, listener.hear_compiler)
        _listeners.append(listener)
        compiling.listeners.append(listener.hear_compiler)
        sys.unraisablehook = lambda lost: lost.exc_type is Interrupted or usual_hook(lost)
        try:
            for number in numbers:
                usual = signal.getsignal(number)
                if usual in (signal.SIG_DFL, signal.default_int_handler):
                    stack.callback(signal.signal, number, usual)
                    signal.signal(number, listener.hear)
            yield listener
        finally:
            listener.open = False
            if listener.number:
                with listener.repeating:  # the last repeat must not reach the usual handler
                    time.sleep(_REPEAT_SECONDS)


@contextmanager
def held(unless_compiling: bool = False) -> Iterator[None]:
    """Let the block finish before a signal takes effect.

    `unless_compiling` is for the call of a kernel, which has done nothing until it is compiled.
    """
    with listening([signal.SIGINT]) as listener:
        listener.holds += 1
        listener.kernel_holds += unless_compiling
        try:
            yield
        finally:
            listener.kernel_holds -= unless_compiling
            listener.holds -= 1
        if not listener.holds and not _is_under_way():
            listener.raise_if_heard()


def pending() -> bool:
    """Whether a signal has come, for long work in a `held` block."""
    return any(listener.number for listener in _listeners)


def exit_quietly() -> None:
    """While Python shuts down, let Ctrl-C end it with no traceback from some library's clean-up."""
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        atexit.register(signal.signal, signal.SIGINT, signal.SIG_DFL)


def _is_under_way() -> bool:
    """Whether this code runs in an `except`, `finally` or `with` that an interruption passes."""
    error = sys.exc_info()[1]
    while error and not isinstance(error, KeyboardInterrupt):
        error = error.__context__
    return error is not None
