from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from random_policies import random_policy
from worlds import worlds

from shepherd_ros.controllers import network
from shepherd_ros.controllers.neurons import NeuronAgent, NeuronDog
from shepherd_ros.controllers.policy import Policy
from shepherd_ros.world import Action, Scenario, State
from shepherd_ros.world.features import box_features
from shepherd_ros.world.grid.features import herding_features, locate, symmetry


def agent(positions, values, **keywords):
    return NeuronAgent(Policy(positions, values, box_features([0], [1]), "line", **keywords))


@given(st.integers(0, 99), st.integers(1, 150), st.integers(1, 5), st.integers(1, 6))
def test_the_tree_finds_the_nearest_neurons_with_the_earlier_first(seed, count, dimensions, k):
    rng = np.random.default_rng(seed)
    positions = rng.integers(0, 4, (count, dimensions))
    trees = network.plant(positions, np.zeros((count, 1)), 1)
    search = network.new_search(dimensions, k, 1)
    for point in rng.integers(-1, 8, (5, dimensions)) / 2:
        search.point[:] = point
        network.find_nearest(trees, 0, search)
        nearest = np.argsort(((positions - point) ** 2).sum(axis=1), kind="stable").tolist()
        assert search.found.tolist() == [*nearest, *[-1] * k][:k]
        first = int(rng.integers(count))
        network.forget(search)
        network.consider_from(trees, 0, first, search)
        assert search.found.tolist() == [*(row for row in nearest if row >= first), *[-1] * k][:k]


@pytest.mark.parametrize(("power", "share"), [(0, 1 / 2), (1, 3 / 4), (3, 27 / 28), (5000, 1)])
def test_the_nearest_k_share_by_inverse_distance(power, share):
    line = agent([[0], [1], [9]], [[1, 0], [0, 1], [50, 50]], neighbours=2, power=power)
    line.act([0.25])
    assert line.search.q == pytest.approx([share, 1 - share])


def test_a_neuron_at_the_very_point_decides_alone():
    line = agent([[0], [1]], [[1, 0], [0, 99]], neighbours=5, power=0)
    assert (line.act([0]), line.act([1e-9])) == (0, 1)


def test_nan_gives_each_action_its_own_neurons():
    line = agent([[0], [1], [0.1]], [[1, np.nan], [3, np.nan], [np.nan, 2]])
    assert (line.act([0.1]), line.search.q) == (1, [1, 2])
    assert (line.act([0.9]), line.search.q) == (0, [3, 2])


@pytest.mark.parametrize("observation", [[], [1, 2], [np.nan]])
def test_a_wrong_observation_is_refused(observation):
    with pytest.raises(ValueError, match="1 finite"):
        agent([[0]], [[1]]).act(observation)


@pytest.mark.parametrize(
    ("size", "targets", "obstacles", "turns"),
    [
        ((7, 7), [(3, 3)], [], 4),
        ((6, 6), [(2, 2), (2, 3), (3, 2), (3, 3)], [(1, 0), (5, 1), (4, 5), (0, 4)], 4),
        ((7, 9), [(3, 4)], [], 2),
        ((7, 7), [(3, 3)], [(1, 2), (5, 4)], 2),
        ((7, 7), [(3, 3)], [(1, 2), (5, 2)], 1),  # the sheep's reflex does not mirror
        ((7, 7), [(3, 4)], [], 1),
    ],
)
def test_symmetry_is_found_from_the_field(size, targets, obstacles, turns):
    assert symmetry(Scenario(size, 1, targets, obstacles=obstacles)) == turns


def test_the_features_are_those_of_the_docs():
    scenario, point = Scenario.load("open-r1"), [0] * 4
    dogs, sheep = scenario.spots([(18, 2)]), scenario.spots([(14, 1)])
    assert locate(herding_features(scenario), scenario.board(), dogs, sheep, point) == 1
    assert point == [3 * 3, 3 * 2, 2 * -1, 2 * 2]


@pytest.mark.parametrize("episode", range(12))
def test_a_turned_state_gets_the_turned_actions(episode):
    scenario = Scenario((7, 7), 1, [(3, 3), (2, 3), (4, 3), (3, 2), (3, 4)], 2, 2)
    dog, state = NeuronDog(scenario, random_policy(scenario)), scenario.start(0, episode)
    turned = State(*([(6 - y, x) for x, y in cells] for cells in (state.dogs, state.sheep)))
    expected = [a if a is Action.STAND else (a + 3) % 4 for a in dog.act(state)]
    assert list(dog.act(turned)) == expected


@given(worlds(dogs=2), st.randoms())
def test_the_order_of_the_sheep_does_not_matter(world, random):
    scenario, state = world
    dog = NeuronDog(scenario, random_policy(scenario))
    assert dog.act(State(state.dogs, random.sample(state.sheep, len(state.sheep)))) == dog.act(
        state
    )


def test_the_values_alone_give_the_joint_action():
    scenario = Scenario((8, 7), 1, [(3, 3)], 2)
    values = np.zeros((40, 25))
    values[:, 5 * Action.WEST + Action.EAST] = 1
    dog = NeuronDog(scenario, replace(random_policy(scenario), values=values))
    assert dog.act(scenario.start()) == (Action.WEST, Action.EAST)
