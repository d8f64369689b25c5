"""What can be set for a learner, and how typed settings are read. Needs no numba."""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

from shepherd_ros.support.errors import InputError, suggest
from shepherd_ros.support.values import Value, fold

MAX_COUNT = 10**9
MAX_NEURONS = 1_000_000
RENAMED = {"rehearsals": "searches", "rehearsal_starts": "search_starts"}  # in stored files
_SYMBOLS = {"k": "neighbours", "neighbors": "neighbours", "p": "power", **RENAMED}
_HUGE = 1e9
_FEW_POINTS = 10  # of a curve
_MOST_STARTS = 10**7  # that are played at one go: each takes about 100 bytes
# The episodes that each one of these takes, and how many any run may have.
_AFFORDED = {"max_neurons": (10, 2000), "condense_starts": (1, 4000)}


def setting(
    default: Any, meaning: str, low: float = 0, high: float = MAX_COUNT, choices: str = ""
) -> Any:
    """A field of a settings class. Its type is that of `default`; `choices` is a list of words."""
    facts = {"meaning": meaning, "range": (low, high), "choices": choices.split()}
    return dataclasses.field(default=default, metadata=facts)


@dataclass(frozen=True)
class Settings:
    """What every learner has."""

    episodes: int = setting(20_000, "episodes to learn from", 1)
    max_steps: int = setting(1000, "steps after which a learning episode is cut off", 1)
    discount: float = setting(0.99, "gamma", 0, 1)
    symmetry: bool = setting(True, "scenarios: learn one turn of a symmetric field")
    offsets: bool = setting(True, "scenarios: see sheep from the targets and dogs from the sheep")
    even_sheep: bool = setting(False, "with offsets: a sheep's cells are evenly spaced")
    evaluate_every: int = setting(0, "episodes between points of the curve; 0 gives 50 points")
    validation_starts: int = setting(
        1000, "greedy episodes for each point of the curve", 1, _MOST_STARTS
    )
    test_starts: int = setting(10_000, "fresh greedy episodes for the final score", 1, _MOST_STARTS)
    keep_best: bool = setting(True, "end with the best policy of the curve, not the last")


@dataclass(frozen=True)
class QSettings(Settings):
    """Q-learning with Watkins's traces."""

    exploration: float = setting(0.1, "epsilon: the chance of a random action", 0, 1)
    learning_rate: float = setting(0.1, "alpha", 0, 1)
    cooling: float = setting(1.0, "the factor on alpha, reached over the last fifth", 1e-9, 1)
    repair: float = setting(0.0, "the share of last episodes where only failures teach", 0, 0.9)
    repair_rate: float = setting(0.1, "alpha in those episodes", 0, 1)
    rate_decay: float = setting(0.0, "omega: if above 0, alpha / (1 + visits ** omega)", 0, 1)
    shared_rate: bool = setting(False, "all traced pairs take the rate of the current one")
    trace_decay: float = setting(0.0, "lambda; 0 turns traces off", 0, 1)
    late_cut: bool = setting(False, "a random action cuts the traces after its update, not before")
    choose_ahead: bool = setting(True, "choose the next action before the update: it is faster")
    random_ties: bool = setting(False, "with one neighbour: draw among equally good actions")
    initial_value: float = setting(0.0, "the value of an action not yet tried", -_HUGE, _HUGE)
    advantage: float = setting(0.0, "the share of an action's lag that its target loses", 0, 0.99)
    max_drop: float = setting(_HUGE, "a TD error below minus this is clipped", 0, _HUGE)
    max_value: float = setting(_HUGE, "a target above this is clipped", -_HUGE, _HUGE)
    baseline: bool = setting(False, "scenarios: learn the rounds beyond a distance estimate")


@dataclass(frozen=True)
class GasSettings(QSettings):
    """GNG-Q and I-GNG-Q."""

    neighbours: int = setting(1, "k: the nearest neurons that share a state", 1, 64)
    power: float = setting(4.0, "p: the exponent of inverse distance weighting", 0, 64)
    averaging: bool = setting(False, "each neuron has its own TD error (Equation 8.13)")
    error: str = setting("value", "a neuron's error: TD, or policy changes", choices="value policy")
    error_decay: float = setting(1.0, "beta: the factor on all errors at each step", 0.5, 1)
    forget_errors: bool = setting(False, "zero the errors after every error_window episodes")
    error_window: int = setting(1, "with forget_errors: the episodes whose errors add up", 1)
    growth: str = setting("steady", "insert on a schedule, or by 7.8", choices="steady errors")
    grown_by: float = setting(0.5, "steady growth: the share of the episodes it takes", 1e-9, 1)
    growth_threshold: float = setting(1.0, "growth by errors: the mean error above which it grows")
    insertion: str = setting("sample", "where a new neuron goes", choices="sample halfway clone")
    insertion_delay: int = setting(40, "lambda_insert: episodes between insertions", 1)
    max_neurons: int = setting(24, "the most neurons", 2, MAX_NEURONS)
    good_enough: float = setting(_HUGE, "hold the gas at this mean return", -_HUGE, _HUGE)
    connections: str = setting("none", "which neurons", choices="none topological transition")
    max_age: int = setting(300, "age_max: the age at which a connection goes", 1)
    movement: float = setting(0.0, "epsilon_b: a neuron's step toward its centroid", 0, 1)
    movement_threshold: float = setting(1.0, "Delta: the error above which a neuron moves")
    condense_starts: int = setting(
        0, "episodes that few neurons must play as well; 0 keeps all", 0, _MOST_STARTS
    )
    condense_tolerance: float = setting(0.5, "actions this near the best value count as good")
    condense_slack: int = setting(0, "an episode this many steps too long is no example", 0, 9)
    searches: int = setting(0, "passes of the policy search that follows; 0 turns it off")
    search_starts: int = setting(
        100, "episodes that judge each change in that search", 1, _MOST_STARTS
    )


AnySettings = TypeVar("AnySettings", bound=Settings)


def with_defaults(kind: type[AnySettings], *layers: Mapping[str, Any]) -> AnySettings:
    """Settings from layers of values, the later winning. Names that `kind` lacks are skipped."""
    known = {field.name for field in dataclasses.fields(kind)}
    return kind(**{key: value for layer in layers for key, value in layer.items() if key in known})


def without_own(settings: Settings) -> dict[str, Any]:
    """Its values, without the keywords of a user's code."""
    fields = dataclasses.fields(settings)
    return {f.name: getattr(settings, f.name) for f in fields if not f.metadata.get("is_own")}


def with_own(settings: AnySettings, defaults: Mapping[str, Any], meaning: str) -> AnySettings:
    """With the keywords of a user's code as settings. One that it has takes their default."""
    facts = {**setting(0, meaning).metadata, "is_own": True}
    fields = [
        (name, type(default), dataclasses.field(default=default, metadata=facts))
        for name, default in defaults.items()
        if name not in vars(settings)
    ]
    kind = dataclasses.make_dataclass("OwnSettings", fields, bases=(type(settings),), frozen=True)
    shared = {name: defaults[name] for name in vars(settings) if name in defaults}
    return with_typed(kind(**vars(settings)), shared)  # type: ignore[no-any-return]


def name_of(word: str, settings: Settings) -> str:
    """The setting that a user means. Those of their own code may have any name."""
    if word in vars(settings):
        return word
    names = _SYMBOLS | {fold(name): name for name in vars(settings)}
    return names.get(fold(word), fold(word))


def with_typed(settings: AnySettings, typed: Mapping[str, Any]) -> AnySettings:
    """Change settings as a user wrote them: as text, numbers or entries of a file."""
    fields = {field.name: field for field in dataclasses.fields(settings)}
    changes = {}
    for word, value in typed.items():
        entry = value if isinstance(value, Value) else Value(value, f"setting {word}")
        name = name_of(word, settings)
        if name not in fields:
            raise entry.error(f"this learner has no such setting. {suggest(name, fields)}")
        if name in changes:
            raise entry.error(f"'{name}' is given twice. Keep one of them.")
        changes[name] = _read(fields[name], entry)
    return dataclasses.replace(settings, **changes)


def stretched(settings: AnySettings, episodes: int, keeps_sizes: bool) -> AnySettings:
    """With another number of episodes, and as many insertions and points of the curve as before.

    A short run gets fewer points and, unless it `keeps_sizes`, fewer neurons and starts.
    """
    if without_own(settings).get("growth") != "steady":
        return settings
    spans = {key: getattr(settings, key) for key in ("insertion_delay", "evaluate_every")}
    changes: dict[str, Any] = {
        key: span and max(span * episodes // settings.episodes, 1) for key, span in spans.items()
    }
    # Each point plays its validation episodes, which must not dwarf the learning.
    sparse = min(settings.evaluate_every, settings.validation_starts, episodes // _FEW_POINTS)
    changes["evaluate_every"] = max(changes["evaluate_every"], sparse)
    changes |= {
        key: min(getattr(settings, key), max(episodes // cost, least))
        for key, (cost, least) in _AFFORDED.items()
        if not keeps_sizes
    }
    return dataclasses.replace(settings, episodes=episodes, **changes)


def parse_pairs(pairs: list[str]) -> dict[str, str]:
    """Words of the form name=value."""
    typed = {}
    for pair in pairs:
        name, equals, value = pair.partition("=")
        if not equals:
            raise InputError(f"setting '{pair}' has no value. Write it as name=value.")
        if (name := name.strip().removesuffix(":")) in typed:
            raise InputError(f"setting {name}: is given twice. Keep one of them.")
        typed[name] = value
    return typed


def _read(field: dataclasses.Field[Any], entry: Value) -> Any:
    low, high = field.metadata["range"]
    if isinstance(field.default, bool):
        return entry.flag()
    if field.metadata.get("is_own"):
        return _read_own(field.default, entry)
    if isinstance(field.default, int):
        return entry.integer(math.ceil(low), math.floor(high))
    if isinstance(field.default, float):
        return entry.number(float(low), float(high))
    return entry.choice(field.metadata["choices"])


def _read_own(default: object, entry: Value) -> Any:
    """People write `gamma=1` for a number that need not be whole."""
    if isinstance(default, str):
        return entry.text()
    number = entry.number()
    return entry.integer() if isinstance(default, int) and number.is_integer() else number
