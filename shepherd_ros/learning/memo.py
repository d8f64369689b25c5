"""A memo of the states that episodes have reached. It saves time, and changes no result.

Each state gets a row as it is first reached. The row keeps what each action did when it was
taken there, and whatever its owner looks up for the state, such as its nearest neurons. A state
for which there is no room takes turns with the one before it in the first two rows.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, cast

import numpy as np

from shepherd_ros.learning.tasks import callbacks, classic, grid, rooms  # noqa: F401 - see `methods`
from shepherd_ros.learning.tasks.task import Simulator, Task
from shepherd_ros.support import compiled
from shepherd_ros.support.arrays import Array
from shepherd_ros.support.prefetch import prefetch
from shepherd_ros.world.endings import RUNNING, TIMEOUT
from shepherd_ros.world.features import Features, rescale

NO_NEGATIVE_INDICES = True  # see `support.compiled`

PASSING_ROWS = 2
NEVER_LOOKED_UP = 0
_BYTES = 400_000_000
_FEW_ACTIONS = 5
_MIXER = 0x2545F4914F6CDD1D
# numba would make a float of a number that is now signed and now not.
signed = cast(Callable[[Any], int], np.int64)


class Memo(NamedTuple):
    simulator: Simulator
    rows: Array  # records; see `new_memo`
    observations: Array  # [row, axis]: a view of the rows
    slots: Array  # a hash table of the rows in use, or nothing if states are not remembered
    used: Array  # one number: of rows


def new_memo(task: Task, own_fields: Sequence[Any], capacity: int | None = None) -> Memo:
    """By default it has room for all the task's states, or as many as fit a few hundred MB."""
    simulator, each_action = task.simulator(), (task.actions,)
    exact = np.float32 if task.is_whole else np.float64
    row = np.dtype(
        [
            ("observation", exact, simulator.observation.shape),
            ("after", np.uint32, each_action),  # the next row, or 0 until the action is taken
            ("rewards", np.float32, each_action),
            ("version", np.uint32),  # of the neurons for which the owner's fields hold
            *own_fields,
            ("outcomes", np.uint8, each_action),
        ],
        align=True,
    )
    if capacity is None:
        capacity = min(task.state_count, _BYTES // (row.itemsize + 16))
    rows = np.zeros(PASSING_ROWS + capacity, row)
    slots = np.zeros(capacity and 2 << capacity.bit_length(), np.uint32)
    return Memo(simulator, rows, rows["observation"], slots, np.array([PASSING_ROWS]))


@compiled.inlined
def start(memo: Memo, key: int) -> tuple[int, int]:
    """Begin an episode. Returns its first row and the outcome."""
    outcome = memo.simulator.start(key)
    return enter(memo, 0), outcome


@compiled.inlined
def step(memo: Memo, state: int, action: int, key: int) -> tuple[int, float, int]:
    """Take an action in the episode's present state. Returns the next row, reward and outcome."""
    simulator, row = memo.simulator, memo.rows[state]
    is_certain = simulator.is_certain(key)
    if is_certain and row.after[action]:
        return signed(row.after[action]), row.rewards[action], signed(row.outcomes[action])
    if state >= PASSING_ROWS:  # the simulator may have been left behind
        for axis in range(len(simulator.observation)):
            simulator.observation[axis] = memo.observations[state, axis]
    reward, outcome = simulator.step(action, key)
    goes_on = outcome in (RUNNING, TIMEOUT)
    after = enter(memo, 1 if state == 0 else 0) if goes_on else state
    if is_certain and min(state, after) >= PASSING_ROWS:
        row.after[action], row.rewards[action], row.outcomes[action] = after, reward, outcome
    return after, reward, outcome


@compiled.inlined
def look_ahead(memo: Memo, state: int) -> None:
    """Have the rows that may come next loaded while an action is chosen. They lie far apart."""
    after = memo.rows[state].after
    if len(after) <= _FEW_ACTIONS:
        for action in range(len(after)):
            prefetch(memo.rows[after[action]])


@compiled.inlined
def enter(memo: Memo, passing_row: int) -> int:
    """The row of the simulator's observation."""
    seen, slots, state = memo.simulator.observation, memo.slots, passing_row
    if len(slots):
        slot = (_hash(seen) >> 32) & (len(slots) - 1)
        while slots[slot]:
            if _is_at(memo.observations, slots[slot], seen):
                return signed(slots[slot])
            slot = (slot + 1) & (len(slots) - 1)
        if memo.used[0] < len(memo.rows):
            state = slots[slot] = memo.used[0]
            memo.used[0] += 1
    for axis in range(len(seen)):
        memo.observations[state, axis] = seen[axis]
    memo.rows[state].version = NEVER_LOOKED_UP
    return state


@compiled.inlined
def locate(memo: Memo, state: int, features: Features, point: Array) -> None:
    """Write the state's features into `point`."""
    for axis in range(len(point)):
        point[axis] = memo.observations[state, axis]
    rescale(features, point)


@compiled.inlined
def _hash(observation: Array) -> int:
    mixed = 0
    for axis in range(len(observation)):
        mixed = (mixed ^ (mixed >> 32) ^ _bits(observation[axis])) * _MIXER
    return mixed


@compiled.inlined
def _bits(number: float) -> Any:
    return np.float32(number).view(np.int32)


@compiled.inlined
def _is_at(observations: Array, row: int, observation: Array) -> bool:
    for axis in range(len(observation)):
        if observations[row, axis] != observation[axis]:
            return False
    return True
