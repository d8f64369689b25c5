"""The rounds of a beam search, compiled.

The dogs decide one after another while the rest stand, and only the best *drafts* go on to the
next dog. So a round costs five expansions per dog and draft, and not five to the power of the
dogs. An expansion plays the real rules, on just those sheep that are near enough to matter,
unless the very same moves have been tried on the same flock.

A helper takes only the arrays that it needs, since a large tuple is slow to compile.
"""

from __future__ import annotations

from shepherd_ros.planning.planner.buffers import (
    BUCKETS,
    DEADLINE,
    DONE,
    DROPPED,
    EXPANSIONS,
    ROUNDS,
    STATES,
    Beam,
    Children,
    Drafts,
    Layer,
    Scratch,
    Trail,
)
from shepherd_ros.planning.planner.heuristic import (
    Guide,
    deepen_ruts,
    is_done,
    least_rounds,
    score,
)
from shepherd_ros.planning.planner.tours import improve
from shepherd_ros.support import compiled
from shepherd_ros.support.arrays import Array
from shepherd_ros.support.chance import absorb
from shepherd_ros.world.endings import LOST
from shepherd_ros.world.grid.board import BLOCKED, Board, distance
from shepherd_ros.world.grid.rules import STAND, judge, play_noisy_round

NO_NEGATIVE_INDICES = True  # see `support.compiled`

_TRIES_PER_DOG = 2  # changes that each new state tries on its tour


@compiled.lean_kernel
@compiled.short_loops
def advance(
    guide: Guide,
    beam: Beam,
    layers: tuple[Layer, Layer],
    drafts: tuple[Drafts, Drafts],
    trail: Trail,
) -> int:
    """Search as many rounds as `trail` has rows, or to the end. Returns how many it searched."""
    counts, dogs = beam.counts, len(guide.finishes)
    trial, tries = beam.scratch.tour, _TRIES_PER_DOG * dogs
    for row in range(len(trail.scores)):
        layer, following = layers[counts[ROUNDS] & 1], layers[1 - (counts[ROUNDS] & 1)]
        _open(guide.board, beam, layer, drafts[0], dogs)
        for dog in range(dogs):
            before, after = drafts[dog & 1], drafts[1 - (dog & 1)]
            children = _expand(guide, beam, layer, before, dog)
            _sort(beam.children, children)
            counts[STATES] = _select(beam, before, after, children, dog)
        if counts[STATES] == 0:
            return row
        chosen = drafts[dogs & 1]
        for state in range(counts[STATES]):
            _settle(guide.board, beam, layer, chosen, state, following)
            agents, tour, value = (
                following.agents[state],
                following.tours[state],
                chosen.scores[state],
            )
            key = absorb(counts[ROUNDS] << 20, state)
            following.scores[state] = improve(guide, agents, tour, trial, value, tries, 0, key)
            trail.origins[row, state] = chosen.origins[state]
            _copy(chosen.actions[state], trail.actions[row, state])
        trail.scores[row] = following.scores[0]
        _copy(following.agents[0], trail.agents[row])
        _copy(following.tours[0], trail.tours[row])
        deepen_ruts(guide, following.agents[0], following.tours[0])
        counts[ROUNDS] += 1
        if counts[DONE]:
            return row + 1
    return len(trail.scores)


@compiled.inlined
def _open(board: Board, beam: Beam, layer: Layer, drafts: Drafts, dogs: int) -> None:
    """Make a draft of each state, in which all dogs stand."""
    for state in range(beam.counts[STATES]):
        agents, near, key = layer.agents[state], 0, 0
        for sheep in range(dogs, len(agents)):
            nearest = board.sheep_range + 3
            for dog in range(dogs):
                nearest = min(nearest, distance(board, agents[dog], agents[sheep]))
            beam.near[state, near] = sheep
            near += nearest <= board.sheep_range + 2
            key += _mix(agents[sheep])
        beam.near_counts[state], beam.flock_keys[state] = near, key
        drafts.origins[state] = state
        for dog in range(dogs):
            drafts.actions[state, dog] = STAND


@compiled.inlined
def _expand(guide: Guide, beam: Beam, layer: Layer, drafts: Drafts, dog: int) -> int:
    """Score each draft with each action of `dog`. Returns the number of children."""
    board, children, scratch, dogs = guide.board, beam.children, beam.scratch, len(guide.finishes)
    step, last, made = _mix(-1 - beam.counts[ROUNDS] * dogs - dog), dog == dogs - 1, 0
    gaps, left = guide.times.gaps, beam.counts[DEADLINE] - beam.counts[ROUNDS] - 1
    undecided = 0 if last else 2  # the other dogs may yet turn a sheep's step round
    for draft in range(beam.counts[STATES]):
        origin = drafts.origins[draft]
        start, near = layer.agents[origin], beam.near[origin, : beam.near_counts[origin]]
        _load(scratch, start, near, drafts.actions[draft])
        new = _try_actions(board, beam, start, len(near), beam.flock_keys[origin], dog, step)
        while new:
            action = _lowest_bit(new)
            new &= new - 1
            if last and judge(board, scratch.moved[action, : len(near)]) == LOST:
                continue
            _place(scratch, action, near, scratch.agents)
            if left >= 0 and least_rounds(board, gaps, dogs, scratch.agents) - undecided > left:
                continue
            value = drafts.scores[draft]  # in which this dog stood
            if action != STAND or dog == 0:
                value = score(guide, scratch.agents, layer.tours[origin])
            if last and is_done(gaps, dogs, scratch.agents, len(scratch.tour)):
                value, beam.counts[DONE] = value - (1 << 40), 1
            children.choices[made], children.keys[made] = 8 * draft + action, scratch.keys[action]
            children.scores[made], children.ranks[made] = value, scratch.flock_keys[action]
            made += 1
    for child in range(made):  # in a loop of their own, these look-ups wait for memory together
        crowd = _count_in(beam.crowds, children.ranks[child] + step)
        children.ranks[child] = children.scores[child] + crowd * guide.weights.crowding
    return made


@compiled.inlined
def _try_actions(
    board: Board, beam: Beam, start: Array, near: int, flock: int, dog: int, step: int
) -> int:
    """Play the loaded draft with each action of `dog`. Returns those that are new, as bits.

    A child's key is a hash of the state reached or, while dogs have yet to decide, of what is being
    tried. The keys are looked up with no branch between, so that they wait for memory together.
    """
    scratch, dogs = beam.scratch, len(beam.scratch.actions)
    last, others, new = dog == dogs - 1, flock, 0
    for i in range(0 if last else dogs):
        others += _dog_key(i, start[i] + board.steps[scratch.actions[i]]) * (i != dog)
    for action in range(STAND + 1):
        spot = start[dog] + board.steps[action]
        if not board.grid[spot] & BLOCKED:
            beam.counts[EXPANSIONS] += 1
            scratch.keys[action] = key = others + _dog_key(dog, spot)
            new |= (last or _is_new(beam.met, key + step)) << action
    waiting = new
    while waiting:
        action = _lowest_bit(waiting)
        waiting &= waiting - 1
        scratch.actions[dog] = action
        scratch.flock_keys[action] = key = flock + _play(board, scratch, start, near, action)
        if last:
            for i in range(dogs):
                key += _dog_key(i, scratch.dogs[action, i])
            scratch.keys[action] = key
            new ^= (not _is_new(beam.met, key + step)) << action
    return new


@compiled.inlined
def _load(scratch: Scratch, start: Array, near: Array, actions: Array) -> None:
    _copy(start, scratch.agents)
    _copy(actions, scratch.actions)
    for i in range(len(near)):
        scratch.sheep[i] = start[near[i]]


@compiled.inlined
def _play(board: Board, scratch: Scratch, start: Array, near: int, row: int) -> int:
    """Play the loaded draft into a row of `scratch`. Returns the change in the sheep's hash."""
    dogs, change = len(scratch.actions), 0
    sheep, moved = scratch.sheep[:near], scratch.moved[row, :near]
    if play_noisy_round(
        board, start[:dogs], sheep, scratch.actions, scratch.dogs[row], moved, 0.0, 0
    ):
        for i in range(near):
            change += _mix(moved[i]) - _mix(sheep[i])
    return change


@compiled.inlined
def _place(scratch: Scratch, row: int, near: Array, agents: Array) -> None:
    """Put the agents that were played into this row where they went."""
    _copy(scratch.dogs[row], agents)
    for i in range(len(near)):
        agents[near[i]] = scratch.moved[row, i]


@compiled.inlined
def _sort(children: Children, count: int) -> None:
    """A stable counting sort into `order`. Ranks far behind the best count as equal."""
    ranks, buckets, best, worst = children.ranks, children.buckets, 1 << 62, -(1 << 62)
    for child in range(count):
        best, worst = min(best, ranks[child]), max(worst, ranks[child])
    top = min(worst - best, BUCKETS - 1) if count else 0
    for bucket in range(top + 2):
        buckets[bucket] = 0
    for child in range(count):
        ranks[child] = min(ranks[child] - best, top)
        buckets[ranks[child] + 1] += 1
    for bucket in range(top):
        buckets[bucket + 1] += buckets[bucket]
    for child in range(count):
        children.order[buckets[ranks[child]]] = child
        buckets[ranks[child]] += 1


@compiled.inlined
def _select(beam: Beam, before: Drafts, after: Drafts, children: int, dog: int) -> int:
    """Make drafts of the best children. Returns how many."""
    dogs, kept = len(beam.scratch.actions), 0
    for i in range(children):
        if kept == len(after.origins):
            beam.counts[DROPPED] = 1
            break
        child = beam.children.order[i]
        if dog < dogs - 1 or _is_new(beam.visited, beam.children.keys[child]):
            draft, action = beam.children.choices[child] >> 3, beam.children.choices[child] & 7
            after.origins[kept] = before.origins[draft]
            after.scores[kept] = beam.children.scores[child]
            _copy(before.actions[draft], after.actions[kept])
            after.actions[kept, dog] = action
            kept += 1
    return kept


@compiled.inlined
def _settle(
    board: Board, beam: Beam, layer: Layer, drafts: Drafts, state: int, following: Layer
) -> None:
    """Make a state of a finished draft."""
    origin = drafts.origins[state]
    start, near = layer.agents[origin], beam.near[origin, : beam.near_counts[origin]]
    _load(beam.scratch, start, near, drafts.actions[state])
    _play(board, beam.scratch, start, len(near), 0)
    _place(beam.scratch, 0, near, beam.scratch.agents)
    _copy(beam.scratch.agents, following.agents[state])
    _copy(layer.tours[origin], following.tours[state])


@compiled.inlined
def _copy(source: Array, copy: Array) -> None:
    for i in range(len(source)):
        copy[i] = source[i]


@compiled.inlined
def _mix(value: int) -> int:
    """A 64-bit hash. It relies on compiled integers wrapping around."""
    value *= 0x2545F4914F6CDD1D
    value = (value ^ (value >> 29)) * 0x5851F42D4C957F2D
    return value ^ (value >> 32)


@compiled.inlined
def _dog_key(dog: int, spot: int) -> int:
    return _mix(((dog + 1) << 32) + spot)


@compiled.inlined
def _lowest_bit(bits: int) -> int:
    return (bits & -bits).bit_length() - 1


@compiled.inlined
def _is_new(table: Array, key: int) -> bool:
    slot = key & (len(table) - 1)
    new: bool = table[slot] != key
    table[slot] = key
    return new


@compiled.inlined
def _count_in(table: Array, key: int) -> int:
    """How often `key` was counted before. A slot keeps that in the bits that its place implies."""
    mask = len(table) - 1
    held = table[key & mask]
    count: int = min((held & mask) + 1, mask) if held | mask == key | mask else 0
    table[key & mask] = (key & ~mask) | count
    return count
