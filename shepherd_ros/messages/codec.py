"""What a world supplies to nodes and bags: its messages, both ways."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from enum import IntEnum
from typing import Any, ClassVar

from shepherd_ros.messages.markers import MarkerLayer
from shepherd_ros.version import VERSION
from shepherd_ros.world import Actions, AnyState, Cause, Snapshot, World
from shepherd_ros.world.lookup import WORLDS, part
from shepherd_ros.world.snapshot import OUTCOMES

_CAUSES = tuple(Cause)


def member(table: Sequence[IntEnum], number: int) -> Any:
    """From an enum's members in order, the one that an unsigned field of a message names."""
    try:
        return table[number]
    except IndexError:
        raise ValueError(f"{number} is not a valid {type(table[0]).__name__}") from None


class Codec(ABC):
    """`types` has the message classes, rclpy's or a bag's. Reading needs none.

    A subclass deals in its world's own fields. Those that every world's messages have are here.
    """

    # The names of its three messages, as in msg/.
    SCENARIO: ClassVar[str]
    STATE: ClassVar[str]
    MOVES: ClassVar[str]
    COLUMNS: ClassVar[tuple[str, ...]]  # of an agent's row in a table, after x and y

    def __init__(self, types: Any = None) -> None:
        self.types = types

    def topics(self) -> list[tuple[str, str, bool]]:
        """Each topic's name, its message, and whether it is latched: in a run as in its bag."""
        return [
            ("scenario", self.SCENARIO, True),
            ("state", self.STATE, True),
            ("dog_moves", self.MOVES, False),
            ("dogs_moved", self.STATE, True),
            ("sheep_moves", self.MOVES, False),
        ]

    def write_scenario(
        self, world: World, run: str, controller: str = "", controller_args: str = ""
    ) -> Any:
        return getattr(self.types, self.SCENARIO)(
            run=run,
            name=world.name,
            controller=controller,
            controller_args=controller_args,
            **{"version": VERSION} | self.scenario_fields(world),
        )

    def write_snapshot(self, now: Snapshot, run: str, serial: int, stamp: Any) -> Any:
        return getattr(self.types, self.STATE)(
            stamp=stamp,
            turn=self.types.Turn(run=run, serial=serial, episode=now.episode, round=now.round),
            seed=now.seed,
            cause=int(now.cause),
            outcome=int(now.outcome),
            dog_actions=self.write_actions(now.dog_actions),
            sheep_actions=self.write_actions(now.sheep_actions),
            **self.state_fields(now.state),
        )

    def read_snapshot(self, message: Any) -> Snapshot:
        return Snapshot(
            message.seed,
            message.turn.episode,
            message.turn.round,
            member(_CAUSES, message.cause),
            member(OUTCOMES, message.outcome),
            self.read_state(message),
            self.read_actions(message.dog_actions),
            self.read_actions(message.sheep_actions),
        )

    def write_moves(self, turn: Any, actions: Any) -> Any:
        return getattr(self.types, self.MOVES)(turn=turn, actions=self.write_actions(actions))

    @abstractmethod
    def read_moves(self, message: Any) -> Any:
        """An answer as it was sent, for the world to check."""

    @abstractmethod
    def scenario_fields(self, world: Any) -> dict[str, Any]: ...

    @abstractmethod
    def read_scenario(self, message: Any) -> World: ...

    @abstractmethod
    def state_fields(self, state: AnyState) -> dict[str, Any]: ...

    @abstractmethod
    def read_state(self, message: Any) -> AnyState: ...

    @abstractmethod
    def write_actions(self, actions: Any) -> Any: ...

    @abstractmethod
    def read_actions(self, field: Any) -> Actions:
        """Raises ValueError for what is no action."""

    @abstractmethod
    def action_text(self, action: Any) -> str:
        """One action as reports spell it."""

    @abstractmethod
    def columns(self, action: Any, state: AnyState, sheep: int | None) -> list[Any]:
        """The COLUMNS of the sheep with this index, or of a dog. `action` may be None."""

    @abstractmethod
    def field_layers(self, world: Any) -> list[MarkerLayer]:
        """The markers of all that never moves."""

    @abstractmethod
    def agent_layers(self, world: Any, state: AnyState) -> list[MarkerLayer]:
        """The markers of a state. From one state to the next, only their places may change."""


def codec_for(kind: str, types: Any = None) -> Codec:
    codec: Codec = part("messages.{}", kind)(types)
    return codec


def readers() -> dict[str, Codec]:
    """Each world's codec, by the names of its messages."""
    codecs = map(codec_for, WORLDS)
    return {name: each for each in codecs for name in (each.SCENARIO, each.STATE, each.MOVES)}
