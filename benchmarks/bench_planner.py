"""The planner: against the bare compiled rules, with 1,000 sheep, and as a command."""

from functools import partial
from itertools import islice, product

import numpy as np
from harness import SHEPHERD, Ratio, command_seconds, seconds

from shepherd_ros.controllers import lookup
from shepherd_ros.planning.planner import PlannerDog
from shepherd_ros.support import compiled
from shepherd_ros.world import Outcome, Scenario
from shepherd_ros.world.grid.rules import play_round


def field(side, target, dogs, sheep):
    cells = range((side - target) // 2, (side + target) // 2)
    name = f"{dogs} dogs, {sheep:,} sheep"
    return Scenario((side, side), 2, list(product(cells, cells)), dogs, sheep, name=name)


@compiled.kernel
def wander(board, dogs, sheep, actions):
    """A round for each row of `actions`, and nothing else."""
    next_dogs, next_sheep = dogs.copy(), sheep.copy()
    for row in range(0, len(actions) - 1, 2):
        play_round(board, dogs, sheep, actions[row], next_dogs, next_sheep)
        play_round(board, next_dogs, next_sheep, actions[row + 1], dogs, sheep)


def bare_seconds(scenario):
    """The time of one round of the compiled rules, with dogs that move at random."""
    board, start = scenario.arrays()[0], scenario.start()
    dogs, sheep = (np.array(scenario.spots(cells)) for cells in (start.dogs, start.sheep))
    rounds = 2 * (1_000_000 // len(sheep))
    actions = np.random.default_rng(0).integers(0, 5, (rounds, len(dogs)))
    return seconds(lambda: wander(board, dogs, sheep, actions)) / rounds


@compiled.kernel
def try_moves(board, dogs, sheep, rows, actions):
    """A round from each of these rows of states, and nothing else."""
    next_dogs, next_sheep = dogs[0].copy(), sheep[0].copy()
    for i, row in enumerate(rows):
        play_round(board, dogs[row], sheep[row], actions[i], next_dogs, next_sheep)


def working_seconds(scenario, episodes):
    """The same from the states that the planner passes through, where its dogs are at work."""
    handler, board = lookup.load("planner", scenario), scenario.arrays()[0]
    states = [now.state for episode in episodes for now in handler.play(scenario, 0, episode)]
    dogs = np.array([scenario.spots(state.dogs) for state in states])
    sheep = np.array([scenario.spots(state.sheep) for state in states])
    rng, rounds = np.random.default_rng(0), 2_000_000 // scenario.sheep_count
    rows, actions = rng.integers(0, len(states), rounds), rng.integers(0, 5, (rounds, len(dogs[0])))
    return seconds(lambda: try_moves(board, dogs, sheep, rows, actions)) / rounds


def expansion_rates(name):
    """Whole first plans, with all that they need besides the expansions.

    From 5 to 14% of the expansions repeat an earlier one, and are dropped before they are played.
    """
    scenario = Scenario.load(name)
    dog, starts = PlannerDog(scenario), [scenario.start(0, episode) for episode in range(4)]
    took = seconds(lambda: [(dog.reset(), dog.act(start)) for start in starts], 1)
    what = f"planner expansions / bare compiled rules, {name}"
    yield Ratio(what, dog.expansions / took, 1 / bare_seconds(scenario), "states/s", at_least=0.25)
    what = f"planner expansions / bare compiled rules on the planner's states, {name}"
    yield Ratio(what, dog.expansions / took, 1 / working_seconds(scenario, range(4)), "states/s")


def play(scenario, rounds=None):
    """From making the planner to the last round, with the referee in plain Python."""
    for now in islice(lookup.load("planner", scenario).play(scenario), rounds and rounds + 1):
        assert now.outcome in (Outcome.RUNNING, Outcome.SOLVED)


def large_flocks():
    small, large = field(200, 61, 10, 100), field(200, 61, 10, 1_000)
    usual = seconds(lambda: play(Scenario.load("flock"), 1))
    for scenario in (large, field(1_000, 21, 2, 5)):
        what = f"planner's first move, {scenario.name} on {scenario.size[0]:,} squared / flock"
        yield Ratio(what, seconds(partial(play, scenario, 1)), usual, "s")
    ours, base = (seconds(partial(play, scenario, 300)) for scenario in (large, small))
    yield Ratio("300 rounds of planner and referee, 1,000 / 100 sheep", ours, base, "s", at_most=10)
    what = f"a whole episode, {large.name} / five minutes"
    yield Ratio(what, seconds(partial(play, large), 1), 300, "s", at_most=1)


def command():
    warm = command_seconds(*SHEPHERD, "play", "pen", "--no-viewer")
    numba = command_seconds(SHEPHERD[0], "-c", "import numba; numba.njit(lambda: 0)()")
    yield Ratio("shepherd play pen, warm / starting numba", warm, numba, "s")


def run():
    for name in ("pen", "gate", "maze", "flock"):
        yield from expansion_rates(name)
    yield from large_flocks()
    yield from command()
