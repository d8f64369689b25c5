"""Import a class from a user's file, build it, and report what goes wrong in it as its own."""

from __future__ import annotations

import importlib.machinery
import importlib.util
import inspect
import os
import sys
import traceback
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType
from typing import Any, ClassVar

import numpy as np

from shepherd_ros.support.errors import InputError, ShepherdError, suggest

_PACKAGE = Path(__file__).parents[1]
# The code that calls a user's, which has no place in their traceback.
_CALLERS = (
    "<frozen",
    *(f"{_PACKAGE / each}{os.sep}" for each in ("support", "world", "controllers", "learning")),
)
_added_folders: set[str] = set()  # that `import_file` has put on the path


class CodeError(ShepherdError):
    """A user's code raised, or answered with nonsense. `summary` is the reason in one line."""

    role: ClassVar[str]  # what messages call that code
    arguments: ClassVar[str]  # and its keywords

    def __init__(self, summary: str, trace: str = "") -> None:
        super().__init__(f"{summary}\n{trace}".rstrip())
        self.summary = summary


@contextmanager
def blaming(kind: type[CodeError], name: str, doing: str) -> Iterator[None]:
    """Report what the code raises as its own error, with its part of the traceback."""
    try:
        yield
    except ShepherdError:
        raise
    except (Exception, SystemExit) as error:
        theirs = [
            frame
            for frame in traceback.extract_tb(error.__traceback__)
            if not frame.filename.startswith(_CALLERS)
            and not frame.filename.endswith("contextlib.py")
        ]
        summary = f"{kind.role} {name} failed {doing}: {type(error).__name__}: {error}"
        raise kind(summary, "".join(traceback.format_list(theirs))) from error


def import_file(path: Path) -> ModuleType:
    """Import under a name of its own, so that `random.py` or two `dog.py` files hide nothing."""
    name = f"shepherd_user_{len(sys.modules)}"
    loader = importlib.machinery.SourceFileLoader(name, str(path))
    spec = importlib.util.spec_from_file_location(name, path, loader=loader)
    assert spec is not None
    sys.modules[name] = module = importlib.util.module_from_spec(spec)
    _offer_neighbours(path.parent)
    loader.exec_module(module)
    return module


def path_for_workers() -> list[str]:
    """`sys.path` without the folders of users' files, which would hide their namesakes' helpers."""
    return [each for each in sys.path if each not in _added_folders]


def _offer_neighbours(folder: Path) -> None:
    """Let its modules be imported, also where another user's folder has some of the same name."""
    others = [each for each in sys.path if each in _added_folders and each != str(folder)]
    own = {each.stem for each in folder.glob("*")} - {_PACKAGE.name} if others else set()
    for name, module in list(sys.modules.items()):
        if (top := name.partition(".")[0]) in own:
            homes = [os.path.join(each, top + end) for each in others for end in (".py", os.sep)]
            if str(getattr(module, "__file__", "")).startswith(tuple(homes)):
                del sys.modules[name]
    if str(folder) not in sys.path:
        _added_folders.add(str(folder))
        sys.path.append(str(folder))
    sys.path[:] = [each for each in sys.path if each not in others] + others


def class_in(kind: type[CodeError], module: ModuleType, name: str) -> Callable[..., Any]:
    """The class that `name`, which is `source:Class`, picks from the imported source."""
    source, _, attribute = name.rpartition(":")
    if not callable(found := getattr(module, attribute, None)):
        classes = [key for key, value in vars(module).items() if hasattr(value, "act")]
        hint = suggest(attribute, classes) if classes else "It has no class with an act method."
        raise InputError(f"{kind.role}: {source} has no class '{attribute}'. {hint}")
    return found  # type: ignore[no-any-return]


def construct(
    kind: type[CodeError],
    name: str,
    build: Callable[..., Any],
    scenario: object,
    keywords: Mapping[str, Any],
) -> Any:
    """`build(scenario, **keywords)`, which must have a method `act`."""
    try:
        inspect.signature(build).bind(scenario, **keywords)
    except (TypeError, ValueError) as error:
        raise InputError(
            f"{kind.role} {name} cannot be built from the scenario and {kind.arguments} "
            f"{keywords}: {error}. Its constructor takes (self, scenario, ...)."
        ) from None
    with blaming(kind, name, "to start"):
        built = build(scenario, **keywords)
    if not callable(getattr(built, "act", None)):
        raise InputError(f"{kind.role} {name} has no method act(self, state). Add one.")
    return built


def reset(kind: type[CodeError], name: str, agent: Any, seed: Any) -> None:
    """Call the agent's `reset`, if it has one, with a generator of this seed."""
    if method := getattr(agent, "reset", None):
        with blaming(kind, name, "in reset"):
            method(np.random.default_rng(seed))


def ask(
    kind: type[CodeError],
    name: str,
    agent: Any,
    state: object,
    check: Callable[[Any, int], tuple[Any, ...]],
    count: int,
) -> tuple[Any, ...]:
    """`agent.act(state)`, which `check` turns into `count` actions or refuses with ValueError."""
    try:
        answer = agent.act(state)
        if isinstance(answer, Iterator):
            answer = list(answer)
    except BaseException:
        with blaming(kind, name, f"in {state}"[:300]):
            raise
    try:
        return check(answer, count)
    except ValueError as error:
        raise kind(f"{kind.role} {name} answered wrongly: {error}", place_of(agent.act)) from None


def place_of(function: Any) -> str:
    """Where it is written, as a traceback would say."""
    if code := getattr(inspect.unwrap(function), "__code__", None):
        return f'  File "{code.co_filename}", line {code.co_firstlineno}, in {code.co_name}'
    return ""
