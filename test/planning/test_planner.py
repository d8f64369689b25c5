import logging
from dataclasses import replace
from itertools import product

import numpy as np
import pytest

pytest.importorskip("numba")

from hypothesis import given, settings
from worlds import worlds

from shepherd_ros.controllers import lookup
from shepherd_ros.planning.limits import UNSOLVABLE
from shepherd_ros.planning.planner import PlannerDog, errands, fetch_times
from shepherd_ros.planning.solver import solve
from shepherd_ros.support.errors import InputError
from shepherd_ros.world import Action, Outcome, Referee, Scenario, State

FENCE = """
sheep_range: 2
map: |
  ......#....
  ......#....
  ......#.*..
  ........**.
  ......#....
  ......#....
  ......#....
"""


def field(side, target, dogs, sheep, sheep_range=2, **more):
    cells = range((side - target) // 2, (side + target) // 2)
    return Scenario((side, side), sheep_range, list(product(cells, cells)), dogs, sheep, **more)


def fence(dogs, sheep):
    return replace(Scenario.parse(FENCE), dogs=dogs, sheep=sheep, max_rounds=0)


def endings(scenario, episodes, **arguments):
    handler = lookup.load("planner", scenario, arguments)
    return [list(handler.play(scenario, 5, episode))[-1] for episode in range(episodes)]


def all_solved(ends):
    return all(end.outcome is Outcome.SOLVED for end in ends)


@pytest.mark.parametrize(
    "scenario",
    [
        field(21, 1, 1, 1),
        field(9, 3, 1, 2),
        field(9, 1, 2, 1),
        field(11, 1, 2, 1, sheep_range=3),
        field(6, 2, 2, 2, sheep_range=1),
        fence(1, 2),
        fence(2, 1),
    ],
    ids=lambda scenario: f"{scenario.size}-{scenario.dogs}-{scenario.sheep}",
)
def test_it_is_within_half_a_percent_of_the_optimum(scenario):
    solution, ends = solve(scenario), endings(scenario, 20)
    fewest = [solution.rounds_from(scenario.start(5, end.episode)) for end in ends]
    assert all_solved(ends)
    assert sum(fewest) <= sum(end.round for end in ends) <= 1.005 * sum(fewest)


@settings(max_examples=60)
@given(worlds(side=4, dogs=2, sheep=2, obstacles=4, sheep_range=3))
def test_it_solves_exactly_the_crowded_starts_that_can_be_solved(world):
    scenario, state = world
    fewest, (end,) = solve(scenario).rounds_from(state), endings(scenario, 1)
    assert (end.round if end.outcome is Outcome.SOLVED else None) == fewest


@pytest.mark.parametrize(
    ("name", "most_rounds"), [("pen", 45), ("gate", 110), ("maze", 130), ("flock", 187)]
)
def test_it_solves_the_built_in_scenarios(name, most_rounds):
    ends = endings(Scenario.load(name), 3, effort=4_000)
    assert all_solved(ends)
    assert sum(end.round for end in ends) / len(ends) < most_rounds


def test_every_sheep_of_gate_and_maze_must_pass_one_opening():
    for name in ("gate", "maze"):
        scenario = Scenario.load(name)
        opening = [(20, 8)] if name == "gate" else [(x, 7) for x in (12, 13, 14)]
        with pytest.raises(InputError, match="no room for a random start"):
            replace(scenario, obstacles=[*scenario.obstacles, *opening])


@pytest.mark.parametrize(
    "scenario",
    [
        field(200, 5, 2, 3),
        field(71, 15, 10, 30),
        field(90, 3, 1, 2, obstacles=[(35, y) for y in range(80)]),
    ],
    ids=["wide", "ten dogs", "long wall"],
)
def test_it_needs_no_table(scenario):
    assert not len(fetch_times.measure(scenario).table)
    assert all_solved(endings(scenario, 1, effort=2_000))


def test_a_large_flock_does_not_jam_at_the_rim_of_the_target():
    assert all_solved(endings(field(56, 19, 8, 190, max_rounds=900), 1))


@pytest.mark.parametrize(
    "more",
    [
        {"sheep_noise": 0.02},
        {"obstacles": [(7, y) for y in range(4, 20)]},
        {"dogs": 1},
        {"dogs": 16},
    ],
    ids=["noise", "wall", "one dog", "sixteen dogs"],
)
def test_errands_bring_in_a_large_flock_by_themselves(more, monkeypatch):
    monkeypatch.delattr(PlannerDog, "_replan")
    assert all_solved(endings(replace(field(27, 11, 3, 45, max_rounds=900), **more), 1))


def test_a_large_flock_does_not_plug_a_gate():
    ring = set(product(range(13, 32), repeat=2)) - set(product(range(14, 31), repeat=2))
    walls = sorted(ring - {(13, y) for y in range(20, 25)})
    (end,) = endings(scenario := field(45, 17, 6, 110, obstacles=walls, max_rounds=400), 1)
    assert len(set(end.state.sheep) & set(scenario.targets)) >= 30


def flock_with_strays(dogs, *strays):
    sheep = [*product(range(8, 15), range(8, 14)), (4, 18), *strays]
    return field(23, 11, dogs, sheep, max_rounds=400)


def test_errands_send_two_dogs_to_a_sheep_that_one_cannot_free(monkeypatch):
    monkeypatch.delattr(PlannerDog, "_replan")
    assert all_solved(endings(flock_with_strays([(3, 3), (19, 19)], (0, 9), (22, 0)), 1))


@pytest.mark.parametrize(("seed", "dogs"), [(15, 1), (25, 2), (5, 4)])
def test_dogs_break_out_through_sheep_that_line_the_rim(seed, dogs, monkeypatch):
    monkeypatch.delattr(PlannerDog, "_replan")
    monkeypatch.setattr(errands, "_FRESH_STARTS", 0)
    monkeypatch.setattr(fetch_times, "TABLE_CELLS", 0)
    rng = np.random.default_rng(seed)
    depths = {cell: min(min(cell) - 8, 23 - max(cell)) for cell in product(range(8, 24), repeat=2)}
    rim = [cell for cell, deep in depths.items() if deep < 2 and rng.random() < (0.97, 0.6)[deep]]
    y, middle = int(rng.integers(9, 21)), list(product(range(12, 20), repeat=2))
    inside = [middle[i] for i in rng.choice(len(middle), dogs, replace=False)]
    scenario = field(32, 16, inside, [*rim, (24, y), (24, y + 1)], max_rounds=400)
    assert all_solved(endings(scenario, 1))


def test_a_sheep_whose_errands_have_all_failed_gets_another_chance(monkeypatch):
    monkeypatch.delattr(PlannerDog, "_replan")
    failures, start_leg = iter(range(errands._TRIES)), errands.Errands._start_leg
    monkeypatch.setattr(
        errands.Errands, "_start_leg", lambda *a: next(failures, None) is None and start_leg(*a)
    )
    assert all_solved(endings(flock_with_strays([(3, 3)]), 1))


def test_with_a_large_flock_too_it_gives_up_only_on_what_it_cannot_do(caplog, monkeypatch):
    monkeypatch.setattr("shepherd_ros.planning.planner.effort._SEARCH_WORK", 3_000_000)
    scenario = flock_with_strays([(3, 3)], (0, 22))
    with caplog.at_level(logging.WARNING):
        (end,) = endings(scenario, 1)
    assert len(set(end.state.sheep) - set(scenario.targets)) == 1
    assert len(caplog.records) == 1


def test_errands_go_on_after_a_disturbance():
    scenario = field(27, 11, 3, 45, max_rounds=500)
    dog, referee = PlannerDog(scenario), Referee(scenario)
    while referee.running:
        if referee.now.round == 20:
            referee.disturb(scenario.start(0, 1))
        referee.play(dog.act(referee.now.state))
    assert referee.now.outcome is Outcome.SOLVED


@settings(max_examples=40)
@given(worlds(side=6, dogs=2, sheep=3, obstacles=8, sheep_range=3))
def test_its_table_is_the_optimum_of_one_dog_and_one_sheep(world):
    (scenario, state), times = world, fetch_times.measure(world[0])
    alone = State(state.dogs[:1], state.sheep[:1])
    fewest = solve(replace(scenario, dogs=alone.dogs, sheep=alone.sheep)).rounds_from(alone)
    sheep, dog = times.places[scenario.spots(alone.sheep + alone.dogs)]
    assert times.table[sheep, dog] == (UNSOLVABLE if fewest is None else fewest)


@pytest.mark.parametrize("cell", [(0, 7), (0, 0), (9, 14)])
@pytest.mark.parametrize("table_cells", [0, fetch_times.TABLE_CELLS])
def test_two_dogs_free_a_sheep_that_one_cannot(cell, table_cells, monkeypatch):
    assert solve(field(15, 3, [(7, 11)], [cell])).rounds_from(State([(7, 11)], [cell])) is None
    monkeypatch.setattr(fetch_times, "TABLE_CELLS", table_cells)
    assert all_solved(endings(field(15, 3, [(7, 11), (12, 2)], [cell, (4, 4)]), 1))


def test_a_sealed_cell_behind_the_target_misleads_no_tour():
    around = [(0, 6), (2, 6), (1, 5), (1, 7)]
    scenario = field(13, 3, [(1, 12)], [(2, 2), (10, 9), (9, 3)], sheep_range=3, obstacles=around)
    times = fetch_times.measure(scenario)
    assert times.work.min() >= -2 * scenario.sheep_range
    assert all_solved(endings(scenario, 1))


def test_without_a_plan_it_says_so_once_and_brings_in_the_rest(caplog, capsys):
    scenario = field(9, 3, [(4, 7)], [(0, 4), (2, 2)], sheep_range=1, max_rounds=200)
    handler = lookup.load("planner", scenario)
    with caplog.at_level(logging.WARNING):
        end = list(handler.play(scenario))[-1]
    assert end.outcome is Outcome.TIMEOUT
    assert end.state.sheep[1] in scenario.targets
    assert len(caplog.records) == 1 and "every sheep" in caplog.text
    assert handler.controller.searches <= 10
    assert not capsys.readouterr().out


def test_it_plans_once_while_the_world_agrees_and_again_when_it_does_not():
    scenario = Scenario.load("pen")
    dog, referee = PlannerDog(scenario, effort=2_000), Referee(scenario)
    for _ in range(10):
        state = referee.now.state
        referee.play(dog.act(State(state.dogs, state.sheep[::-1] if dog.searches else state.sheep)))
    assert dog.searches == 1
    referee.disturb(scenario.start(0, 1))
    while referee.running:
        referee.play(dog.act(referee.now.state))
    assert (referee.now.outcome, dog.searches) == (Outcome.SOLVED, 2)


def test_it_copes_with_noise():
    noisy = replace(Scenario.load("pen"), sheep_noise=0.05, max_rounds=0)
    assert all_solved(endings(noisy, 8))


@pytest.mark.parametrize("scenario", [Scenario.load("pen"), field(27, 11, 3, 45, max_rounds=60)])
def test_an_episode_does_not_depend_on_those_before_it(scenario):
    scenario = replace(scenario, sheep_noise=0.02)
    used, fresh = (lookup.load("planner", scenario, {"effort": 2_000}) for _ in range(2))
    list(used.play(scenario, 0, 0))
    assert list(used.play(scenario, 0, 1)) == list(fresh.play(scenario, 0, 1))


@pytest.mark.parametrize("effort", [500, 5_000])
def test_effort_bounds_the_expansions_of_each_round(effort):
    scenario = Scenario.load("pen")
    handler = lookup.load("planner", scenario, {"effort": effort})
    rounds = list(handler.play(scenario))[-1].round
    assert effort * rounds / 2 < handler.controller.expansions <= effort * rounds


@pytest.mark.parametrize("effort", [0, -5, 2.5, "lots", 10**12, True])
def test_a_bad_effort_is_refused(effort):
    with pytest.raises(InputError, match="effort"):
        PlannerDog(Scenario.load("pen"), effort=effort)


@pytest.mark.parametrize(
    "state",
    [State([(1, 1)], [(5, 5)]), State([(1, 1), (2, 2)], [(99, 5)]), State([(1, 1)] * 2, [(5, 5)])],
)
def test_a_state_of_another_scenario_is_refused(state):
    with pytest.raises(InputError, match="state"):
        PlannerDog(field(9, 1, 2, 1)).act(state)


def test_the_dogs_stand_once_all_sheep_are_in():
    assert PlannerDog(field(9, 1, 1, 1)).act(State([(0, 0)], [(4, 4)])) == [Action.STAND]
