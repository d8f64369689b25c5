"""The tasks, against Gymnasium's car and the world's own rules."""

import json
import os
import signal

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from worlds import worlds

pytest.importorskip("numba")
gymnasium = pytest.importorskip("gymnasium")

from shepherd_ros.controllers.neurons import NeuronAgent  # noqa: E402
from shepherd_ros.controllers.policy import Policy  # noqa: E402
from shepherd_ros.learning import memo  # noqa: E402
from shepherd_ros.learning.player import TEST, Player, Playlist  # noqa: E402
from shepherd_ros.learning.tasks.classic import STRIDE, Car, RandomWorld  # noqa: E402
from shepherd_ros.learning.tasks.grid import Herding  # noqa: E402
from shepherd_ros.learning.training import Recipe, train  # noqa: E402
from shepherd_ros.support.errors import InputError, ShepherdError  # noqa: E402
from shepherd_ros.world import Action, Scenario, step  # noqa: E402
from shepherd_ros.world.endings import RUNNING, SOLVED  # noqa: E402
from shepherd_ros.world.features import points_of  # noqa: E402
from shepherd_ros.world.grid.features import locate, split_joint, unfold  # noqa: E402
from shepherd_ros.world.grid.rules import judge  # noqa: E402


@given(st.floats(-1.2, 0.49), st.floats(-0.07, 0.07), st.integers(0, 2))
def test_the_car_moves_as_gymnasiums_does(position, velocity, action):
    theirs = gymnasium.make("MountainCar-v0").unwrapped
    theirs.state, ours = (position, velocity), Car([position, velocity])
    ended, (reward, outcome) = theirs.step(action)[2], ours.step(action, 0)
    assert (reward, outcome == SOLVED) == (ended - 1, ended)
    assert ours.observation == pytest.approx([min(theirs.state[0], 0.5), theirs.state[1]], abs=1e-9)


@given(st.integers(0, 1000), st.integers(0, 2**32 - 1))
def test_the_random_worlds_target_can_be_walked_to(seed, key):
    walker = RandomWorld(seed).simulator()
    (x, y), place = walker.corner, walker.observation
    walker.start(key)
    for _ in range(2 * round(1 / STRIDE) + 2):
        is_level = 0 <= place[1] - y <= STRIDE
        action = (1 if place[0] < x else 3) if is_level else (0 if place[1] < y else 2)
        reward, outcome = walker.step(action, 0)
        if outcome == SOLVED:
            break
        assert reward == -0.5
    assert reward == 0


def features_of(task, state):
    scenario, point = task.scenario, np.zeros(len(task.features.origin))
    spots = scenario.spots(state.dogs), scenario.spots(state.sheep)
    return point, locate(task.features, scenario.board(), *spots, point)


@settings(max_examples=40)
@given(worlds(dogs=3, sheep=3), st.lists(st.integers(0, 124), max_size=8), st.booleans())
def test_the_simulator_plays_by_the_rules(world, joints, offsets):
    (scenario, state), moves = world, [0] * world[0].dog_count
    task = Herding(scenario, symmetry=scenario.sheep_count == 1, offsets=offsets)
    assume(judge(scenario.board(), scenario.spots(state.sheep)) == RUNNING)
    simulator = task.simulator()
    simulator.start(0)
    for joint in joints:
        point, turn = features_of(task, state)
        assert points_of(task.features, simulator.observation).tolist() == point.tolist()
        split_joint(unfold(joint % task.actions, turn, len(moves)), moves)
        state = step(scenario, state, [Action(move) for move in moves])
        is_solved = set(state.sheep) <= set(scenario.targets)
        reward, outcome = simulator.step(joint % task.actions, 0)
        assert (reward, outcome == SOLVED) == (is_solved - 1, is_solved)


@pytest.mark.parametrize(
    "scenario",
    [
        Scenario((7, 7), 2, [(3, 3)]),
        Scenario((7, 5), 1, [(3, 2)], sheep_noise=0.2),
        Scenario((6, 5), 1, [(3, 2)], obstacles=[(1, 1), (4, 0)]),
        Scenario((4, 4), 1, [(1, 1), (2, 2)], sheep=2, sheep_noise=0.1),
    ],
)
def test_the_memo_changes_nothing_however_small(scenario, monkeypatch):
    task, rng = Herding(scenario, baseline=True), np.random.default_rng(0)
    neurons = rng.normal(size=(30, len(task.features.origin))), rng.random((30, task.actions))
    policy, logs = Policy(*neurons, task.features, scenario), []
    for size in (10**8, 10**4, 0):
        monkeypatch.setattr(memo, "_BYTES", size)
        endings, log = Player(task).record(policy, Playlist.of(0, TEST, range(500), 40), 0.5)
        logs.append([column.tolist() for column in (*endings, *log)])
    assert logs[0] == logs[1] == logs[2]


@pytest.mark.parametrize("size", [10**8, 10**4])
@pytest.mark.parametrize("noise", [0, 0.2])
def test_remembered_endings_are_those_of_episodes_played_step_by_step(noise, size, monkeypatch):
    monkeypatch.setattr(memo, "_BYTES", size)
    field, rng = Scenario((7, 7), 1, [(3, 3)], sheep_noise=noise), np.random.default_rng(0)
    player = Player(Herding(field))
    playlist = Playlist.of(0, TEST, range(2000), 1)._replace(max_steps=rng.integers(1, 20, 2000))
    for episodes in 300, 3000:
        brief = {"episodes": episodes, "condense_starts": 0, "test_starts": 1}
        policy = train(field, "gng-q", brief | {"evaluate_every": episodes}).policy
        endings = player.play(policy, playlist)
        assert 0 < endings.successes.mean() < 1
        assert np.array_equal(endings, player.record(policy, playlist)[0])


@pytest.mark.parametrize("insertion", ["sample", "halfway", "clone"])
@pytest.mark.parametrize("learner", ["gng-q", "i-gng-q"])
def test_a_growing_gas_learns_the_same_without_the_memo(learner, insertion, monkeypatch):
    brief = {"episodes": 400, "insertion": insertion, "insertion_delay": 20, "test_starts": 1}
    brief |= {"condense_starts": 0, "evaluate_every": 400, "validation_starts": 1}
    remembered = train("arena", learner, brief).policy
    monkeypatch.setattr(memo, "_BYTES", 0)
    assert len(remembered.values) > 100
    assert np.array_equal(train("arena", learner, brief).policy.values, remembered.values)


def test_a_learner_knows_only_the_states_that_it_has_reached():
    listed = Scenario((21, 21), 1, [(10, 10)], dogs=[(0, 0)], sheep=[(15, 15)])
    result = train(listed, "q", {"episodes": 50, "max_steps": 3, "test_starts": 1})
    assert result.steps == 150
    assert len(result.policy.values) <= 10  # the cells within three steps of a corner


class Dial(gymnasium.Env):
    """Pays for naming the third in which the first number lies. The other two mean nothing."""

    observation_space = gymnasium.spaces.Box(
        np.float32([0, 7, -np.inf]), np.float32([3, 7, np.inf])
    )
    action_space = gymnasium.spaces.Discrete(3, start=-1)
    fault, resets = None, 0

    def reset(self, seed=None, options=None):
        super().reset(seed=seed)
        self.resets += 1
        self.seen = np.float32([self.np_random.uniform(0, 3), 7, 0])
        return self.seen, {}

    def step(self, action):
        if self.fault and self.resets > 3100:
            return self.fault()
        return self.seen.copy(), float(action == int(self.seen[0]) - 1), True, False, {}


gymnasium.register("Dial-v0", Dial, disable_env_checker=True)
QUICK = {"episodes": 1500, "exploration": 0.5, "validation_starts": 100}


def test_a_gymnasium_task_is_learned_alike_each_time():
    first, second = (train("gym:Dial-v0", "gng-q", QUICK) for _ in range(2))
    assert first.score.mean_return > 0.9
    assert (first.curve, first.score.success) == (second.curve, None)
    assert [NeuronAgent(first.policy).act([x, 7, 0]) for x in (0.4, 1.5, 2.6)] == [0, 1, 2]


def test_a_search_stops_when_every_episode_meets_the_threshold():
    gymnasium.register("Lax-v0", Dial, disable_env_checker=True, reward_threshold=0.0)
    searching = QUICK | {"searches": 1, "search_starts": 10}
    phases = train("gym:Lax-v0", "gng-q", searching).policy.made["phases"]
    assert phases["policy search"]["episodes"] == 20


def interrupt(self):
    signal.raise_signal(signal.SIGINT)
    return self.seen, 0.0, False, False, {}


@pytest.mark.parametrize(
    ("fault", "error", "words"),
    [
        (lambda self: 1 / 0, ShepherdError, "ZeroDivisionError"),
        (lambda self: (self.seen, np.nan, True, False, {}), ShepherdError, "not finite"),
        pytest.param(
            interrupt,
            KeyboardInterrupt,
            None,
            marks=pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals"),
        ),
    ],
)
def test_what_an_environment_raises_ends_the_run(monkeypatch, fault, error, words):
    monkeypatch.setattr(Dial, "fault", fault)
    usual = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(error, match=words):
            train("gym:Dial-v0", "gng-q", QUICK)
    finally:
        assert signal.signal(signal.SIGINT, usual) is signal.default_int_handler


@pytest.mark.parametrize(
    ("name", "words"),
    [("Pendulum-v1", "Discrete"), ("FrozenLake-v1", "Box"), ("Acrobat-v1", "Acrobot")],
)
def test_an_unsuitable_environment_is_refused(name, words):
    with pytest.raises(InputError, match=words):
        Recipe.of(f"gym:{name}", "gng-q")


class Coin(Dial):
    """Says how it went, and pays nothing."""

    def step(self, action):
        seen, reward, *_ = super().step(action)
        return seen, 0.0, True, False, {"is_success": bool(reward)}


gymnasium.register("Coin-v0", Coin, disable_env_checker=True)
PEN = Scenario((6, 5), 1, [(4, 2)], obstacles=[(2, 2)])
gymnasium.register("Pen-v0", "shepherd_ros.envs.single:ShepherdEnv", kwargs={"scenario": PEN})


@pytest.mark.parametrize(
    ("name", "changes", "is_poor"),
    [
        ("Dial-v0", "episodes=1500 exploration=0.5", False),
        ("Coin-v0", "episodes=50", True),
        ("Pen-v0", "episodes=20", True),
        ("Pen-v0", "episodes=15000", False),
    ],
)
def test_an_environment_is_judged_by_what_it_tells(shepherd_here, name, changes, is_poor):
    words = "train", f"gym:{name}", "--json", "--set", *changes.split()
    facts = json.loads(shepherd_here(*words).stdout)
    assert (facts["poor"], facts["success"] is None) == (is_poor, name == "Dial-v0")


def test_our_own_environment_is_judged_by_its_optimum_too(shepherd_here):
    """A restless sheep gets there in the end, whatever the dog does."""
    windy = {"scenario": Scenario((5, 5), 1, [(2, 2)], sheep_noise=0.3, max_rounds=1000)}
    gymnasium.register("Windy-v0", "shepherd_ros.envs.single:ShepherdEnv", kwargs=windy)
    brief = "episodes=1000", "test_starts=500", "validation_starts=5"
    facts = json.loads(shepherd_here("train", "gym:Windy-v0", "--json", "--set", *brief).stdout)
    assert (facts["success"], facts["poor"]) == (1, True)
