import json
from dataclasses import replace

import numpy as np
import pytest

pytest.importorskip("numba")

from hypothesis import example, given, settings
from hypothesis import strategies as st
from plain_search import all_states, fewest_rounds
from worlds import worlds

from shepherd_ros.controllers import lookup
from shepherd_ros.planning.figures import optimal_figures
from shepherd_ros.planning.limits import UNSOLVABLE, TooLargeError
from shepherd_ros.planning.optimal import optimum_of
from shepherd_ros.planning.solver import solve
from shepherd_ros.planning.space import NO_START, Space
from shepherd_ros.world import Action, Outcome, Scenario, State, endings, step
from shepherd_ros.world.grid.batch import States, judge_all

small_worlds = (
    st.one_of(
        worlds(side=7, dogs=1, sheep=1),
        worlds(side=4, dogs=1, sheep=3, obstacles=4),
        worlds(side=4, dogs=2, sheep=2, obstacles=4),
    )
    .map(lambda world: world[0])
    .filter(lambda scenario: scenario.state_count * 5**scenario.dog_count < 30_000)
)
THREE_DOGS = Scenario((3, 2), 2, [(1, 0)], [(0, 0), (0, 1), (1, 1)], [(2, 0)])


def batch_of(scenario, states):
    return States(*map(np.vstack, zip(*(States.of(scenario, s) for s in states), strict=True)))


def write(scenario, folder):
    (folder / "s.yaml").write_text(json.dumps(scenario.to_dict()))
    return "s.yaml"


@settings(max_examples=30)
@given(small_worlds)
@example(THREE_DOGS)
def test_the_solver_agrees_with_a_plain_search(scenario):
    solution, expected, states = solve(scenario), fewest_rounds(scenario), [*all_states(scenario)]
    rounds = solution.rounds[solution.space.numbers(batch_of(scenario, states))]
    assert rounds.tolist() == [expected.get(state, UNSOLVABLE) for state in states]
    space = solution.space
    outcomes = judge_all(space.board, space.states(np.arange(space.count)).sheep)
    assert space.solved().tolist() == np.flatnonzero(outcomes == endings.SOLVED).tolist()
    assert (solution.rounds[outcomes == endings.LOST] == UNSOLVABLE).all()


@settings(max_examples=25)
@given(small_worlds)
@example(THREE_DOGS)
def test_states_are_numbered_without_gaps_whatever_the_order_of_the_sheep(scenario):
    space, states = Space(scenario), list(all_states(scenario))
    numbers = space.numbers(batch_of(scenario, [State(s.dogs, s.sheep[::-1]) for s in states]))
    assert sorted(numbers.tolist()) == list(range(scenario.state_count))
    dogs, sheep = (spots.tolist() for spots in space.states(numbers))
    assert list(map(scenario.state_at, dogs, sheep)) == states


@pytest.mark.parametrize("noise", [0, 0.2])
def test_the_number_of_threads_changes_nothing(noise, monkeypatch):
    scenario = Scenario((6, 5), 2, [(2, 2), (3, 2)], 1, 2, [(1, 3)], 30, sheep_noise=noise)
    usual = optimum_of(scenario, threads=1)
    monkeypatch.setattr("shepherd_ros.planning.space._STATES_AT_ONCE", 500)
    monkeypatch.setattr("shepherd_ros.planning.solver._MOST_STRIDE", 100)  # and queues run full
    monkeypatch.setattr("shepherd_ros.planning.value_iteration._STATES_A_THREAD", 500)
    shared = optimum_of(scenario, threads=3)
    assert (usual.rounds == shared.rounds).all()
    assert optimal_figures(usual) == optimal_figures(shared)


def test_transitions_are_the_rounds_of_the_rules():
    scenario = Scenario((5, 4), 1, [(2, 2), (3, 2)], 2, 2, [(1, 1)])
    space = Space(scenario)
    table = space.successors(space.states(np.arange(space.count)))
    for episode in range(50):
        state, actions = scenario.start(0, episode), divmod(episode % 25, 5)
        here, there = space.numbers(batch_of(scenario, [state, step(scenario, state, actions)]))
        assert table[here, episode % 25] == there


@pytest.mark.parametrize(
    ("dogs", "sheep"),
    [(1, 1), (1, 2), ([(0, 0), (4, 3)], 1), (1, [(0, 1), (2, 2)]), ([(1, 1)], [(1, 2)])],
)
def test_the_starts_are_those_that_are_drawn(dogs, sheep):
    scenario = Scenario((5, 4), 1, [(2, 2), (3, 2)], dogs, sheep, [(2, 1)])
    space = Space(scenario)
    drawn = space.numbers(batch_of(scenario, [scenario.start(0, k) for k in range(600)]))
    assert np.unique(drawn).tolist() == np.flatnonzero(space.start_kinds() != NO_START).tolist()


@pytest.mark.parametrize(
    ("reach", "starts", "mean", "longest", "inner_starts", "inner_mean"),
    [
        (1, 156_960, 24.013, 58, 125_568, 22.349),
        (2, 154_156, 24.291, 57, 95_872, 20.840),
        (3, 150_140, 24.783, 56, 69_888, 19.684),
        (4, 145_060, 25.515, 55, 48_000, 18.956),
        (5, 139_060, 26.512, 54, 30_400, 18.814),
    ],
)
def test_the_open_field(reach, starts, mean, longest, inner_starts, inner_mean, shepherd_here):
    shown = json.loads(shepherd_here("solve", f"open-r{reach}", "--json").stdout)
    assert (shown["states"], shown["starts"], shown["solvable_starts"]) == (194_040, starts, starts)
    assert (round(shown["mean_rounds"], 3), shown["max_rounds"]) == (mean, longest)
    inner = shown["inner"]
    assert (inner["starts"], round(inner["mean_rounds"], 3)) == (inner_starts, inner_mean)
    assert f" {mean:.3f} " in shepherd_here("solve", f"open-r{reach}").stdout


def test_the_optimal_dogs_take_the_fewest_rounds():
    scenario = Scenario((6, 5), 2, [(2, 2), (3, 2)], 2, 2, [(1, 3)])
    dogs = lookup.load("optimal", scenario)
    for episode in range(10):
        first, *_, last = dogs.play(scenario, episode=episode)
        assert last.outcome is Outcome.SOLVED
        assert last.round == dogs.controller.solution.rounds_from(first.state)


def test_the_optimal_dog_stands_where_nothing_helps():
    dog = lookup.load("optimal", Scenario.load("open-r1"))
    hopeless = State([(5, 5)], [(0, 5)])
    assert dog.controller.solution.rounds_from(hopeless) is None
    assert dog.act(hopeless) == (Action.STAND,)


def test_starts_that_need_more_than_max_rounds_are_counted_apart(shepherd_here, tmp_path):
    name = write(replace(Scenario.load("open-r1"), max_rounds=20), tmp_path)
    shown = json.loads(shepherd_here("solve", name, "--json").stdout)
    (played,) = json.loads(shepherd_here("evaluate", name, "optimal", "--json").stdout)
    assert (shown["max_rounds"], shown["mean_rounds"]) == (20, played["mean_rounds"])
    assert (shown["solvable_starts"], shown["beyond_max_rounds"]) == (
        played["solved"],
        played["timeout"],
    )


@pytest.mark.parametrize(
    "words", [["solve"], ["compress", "--out", "a.npz"], ["evaluate", "gcc", "--starts", "all"]]
)
@pytest.mark.parametrize(("dogs", "size"), [(1, "8,099,910,000"), (400, "e+1986")])
def test_what_cannot_fit_is_refused_with_its_size(words, dogs, size, shepherd_here, tmp_path):
    name = write(Scenario((300, 300), 2, [(9, 9)], dogs), tmp_path)
    result = shepherd_here(words[0], name, *words[1:])
    assert result.returncode == 2
    assert f"{size} states" in result.stderr


def test_a_container_s_memory_limit_counts(tmp_path, monkeypatch):
    (tmp_path / "limit").write_text("1000000000\n")
    monkeypatch.setattr("shepherd_ros.planning.limits._CONTAINER_LIMIT", tmp_path / "limit")
    with pytest.raises(TooLargeError, match=r"207,345,600 states, which need 1\.45 GB"):
        solve(Scenario((120, 120), 2, [(9, 9)]))
