import itertools
import json
from collections import Counter
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from worlds import actions_for, worlds

from shepherd_ros.support.errors import InputError
from shepherd_ros.world import Action, Cause, Outcome, Referee, Scenario, State, step
from shepherd_ros.world.grid import rules as rule_functions
from shepherd_ros.world.grid.scenario_file import LIMITS

N, E, S, W, STAND = Action
ROUNDS = Path(__file__).parents[1] / "data" / "rounds.jsonl"


def board(rows, sheep_range=2, **more):
    return Scenario.parse(json.dumps({"map": rows.split(), "sheep_range": sheep_range, **more}))


def gap(a, b):
    return abs(a[0] - b[0]) + abs(a[1] - b[1])


@pytest.mark.parametrize(
    ("before", "actions", "after"),
    [
        pytest.param("D..S..*", [E], ".D..S.*", id="a sheep sees a dog at exactly its range"),
        pytest.param("D...S.*", [E], ".D..S.*", id="and no farther"),
        pytest.param("D#S...*", [E], "D#.S..*", id="it sees across obstacles"),
        pytest.param("DS....*", [E], "D.S...*", id="a dog cannot step on a sheep"),
        pytest.param("D.D...S*", [E, W], "D.D...S*", id="dogs that want one cell stay"),
        pytest.param("DD....S*", [E, W], "DD....S*", id="dogs do not swap"),
        pytest.param("DD....S*", [E, E], ".DD...S*", id="a dog follows another"),
        pytest.param("DDD.D...S*", [E, E, E, W], "DDD.D...S*", id="a block passes down a queue"),
        pytest.param("DS.SD**", [STAND] * 2, "DS.SD**", id="sheep that want one cell stay"),
        pytest.param("DSS..**", [STAND], "DS.S.**", id="a sheep does not follow another"),
        pytest.param("*.. .S. D..", [STAND], "*.. ..S D..", id="from the south-west, east"),
        pytest.param("*.. .S. ..D", [STAND], "*S. ... ..D", id="from the south-east, north"),
        pytest.param("*.. DS# ...", [STAND], "*S. D.# ...", id="left comes before right"),
    ],
)
def test_one_round(before, actions, after):
    scenario = board(before)
    assert step(scenario, scenario.start(), actions) == board(after).start()


def test_every_sheep_of_a_large_flock_flees_its_own_dog_and_no_other_moves():
    sheep = [(2, y) for y in range(150)]
    for frightened in ([0], [63], [64], [63, 127], [5, 70, 149]):
        scenario = Scenario(
            (6, 150), 1, [(5, y) for y in range(150)], [(1, y) for y in frightened], sheep
        )
        after = step(scenario, scenario.start(), [STAND] * len(frightened))
        assert list(after.sheep) == [(2 + (y in frightened), y) for y in range(150)]


def test_the_reference_rounds():
    lines = ROUNDS.read_text().splitlines()
    assert len(lines) == 300
    for line in lines:
        case = json.loads(line)
        scenario = Scenario.parse(json.dumps(case["scenario"]))
        actions = [Action[name] for name in case["actions"]]
        assert step(scenario, scenario.start(), actions) == State(case["dogs"], case["sheep"]), line


@given(worlds(), st.sampled_from([0, 0.5]), st.data())
def test_agents_take_one_step_at_most_to_a_free_cell_of_their_own(world, noise, data):
    scenario, state = replace(world[0], sheep_noise=noise), world[1]
    after = step(scenario, state, data.draw(actions_for(state.dogs)))
    agents = after.dogs + after.sheep
    assert len(set(agents)) == len(state.dogs + state.sheep)
    assert all(scenario.is_free(cell) for cell in agents)
    assert all(gap(a, b) <= 1 for a, b in zip(state.dogs + state.sheep, agents, strict=True))


@given(worlds(), st.data())
def test_a_sheep_moves_only_if_it_sees_a_dog_and_never_toward_them(world, data):
    scenario, state = world
    after = step(scenario, state, data.draw(actions_for(state.dogs)))
    for old, new in zip(state.sheep, after.sheep, strict=True):
        seen = [dog for dog in after.dogs if gap(dog, old) <= scenario.sheep_range]
        assert seen or old == new
        assert sum(gap(dog, new) - gap(dog, old) for dog in seen) >= 0


@given(worlds(), st.data())
def test_the_rules_are_symmetric_under_a_quarter_turn(world, data):
    scenario, state = world
    width, height = scenario.size

    def turn(cells):
        return [(y, width - 1 - x) for x, y in cells]

    turned = Scenario(
        (height, width),
        scenario.sheep_range,
        *map(turn, (scenario.targets, state.dogs, state.sheep, scenario.obstacles)),
    )
    actions = data.draw(actions_for(state.dogs))
    after = step(scenario, state, actions)
    turned_actions = [a if a == STAND else (a + 1) % 4 for a in actions]
    assert step(turned, turned.start(), turned_actions) == State(
        turn(after.dogs), turn(after.sheep)
    )


@given(worlds(), st.data())
def test_the_order_of_the_sheep_does_not_matter(world, data):
    scenario, state = world
    shuffled = State(state.dogs, data.draw(st.permutations(state.sheep)))
    actions = data.draw(actions_for(state.dogs))
    assert shuffled == state
    assert hash(shuffled) == hash(state)
    assert step(scenario, shuffled, actions) == step(scenario, state, actions)


@given(worlds(), st.sampled_from([0, 0.4]), st.data())
def test_half_rounds_add_up_to_a_whole_one_and_leave_no_marks(world, noise, data):
    scenario, state = replace(world[0], sheep_noise=noise), world[1]
    referee, field = Referee(scenario, 3, 4), scenario.board()
    for number in range(3):
        actions = data.draw(actions_for(state.dogs))
        dogs, sheep = scenario.spots(state.dogs), scenario.spots(state.sheep)
        rule_functions.play_noisy_round(field, dogs, sheep, actions, dogs[:], sheep[:], noise, 1)
        state = step(scenario, state, actions, seed=3, episode=4, round=number)
        played = referee.play(actions).state
        assert (played.dogs, played.sheep) == (state.dogs, state.sheep)
    assert field.grid == scenario.board().grid


@pytest.mark.parametrize("width", [2, 5, 6, 7, 13, 14, 15])
@pytest.mark.parametrize("reach", [1, 2, 3, 4, 9, 4_000])
def test_a_sheep_sees_as_far_as_its_range_and_never_round_the_edge(width, reach):
    scenario = Scenario((width, 3), reach, [(0, 0)], [(0, 1)], [(0, 2)])
    field, cells = scenario.board(), [(x, y) for x in range(width) for y in range(3)]
    for (x, y), spot in zip(cells, scenario.spots(cells), strict=True):
        seen = [field.sightings[len(field.grid) + spot - dog] > 0 for dog in scenario.spots(cells)]
        assert seen == [0 < abs(x - u) + abs(y - v) <= reach for u, v in cells]


@pytest.mark.parametrize(("side", "flight"), [(1, (24, 25)), (-1, (26, 25))])
def test_a_sheep_flees_from_as_many_dogs_as_there_can_be(side, flight):
    dogs = [(25 + side * (1 + i // 24), 25 + side * (1 + i % 24)) for i in range(LIMITS["dogs"][1])]
    scenario = Scenario((51, 51), 100, [(0, 50)], dogs, [(25, 25)])
    assert step(scenario, scenario.start(), [STAND] * len(dogs)).sheep == (flight,)


def test_noise_picks_evenly_among_the_legal_moves():
    scenario = board("D....#. .....S. ......*", sheep_noise=0.4)
    cells = Counter(
        step(scenario, scenario.start(), [STAND], round=n).sheep[0] for n in range(4000)
    )
    assert set(cells) == {(5, 1), (4, 1), (6, 1), (5, 0)}
    assert all(330 < cells[cell] < 470 for cell in [(4, 1), (6, 1), (5, 0)])


@pytest.mark.parametrize(
    ("rows", "more", "outcome"),
    [
        ("..... .DS*. .....", {}, Outcome.SOLVED),
        ("..... .*DS. .....", {}, Outcome.LOST),
        ("...... .#.... ..*DS. ......", {}, Outcome.LOST),
        ("....* ..DS. .....", {}, Outcome.RUNNING),
        ("#.... .*DS. .....", {}, Outcome.RUNNING),
        ("D.... .*DS. .....", {}, Outcome.RUNNING),
        ("..... .*DS. .....", {"sheep_noise": 1e-9}, Outcome.RUNNING),
        ("...#. D*.#S ...#.", {}, Outcome.LOST),
        ("..... DS.*. .....", {"max_rounds": 1}, Outcome.TIMEOUT),
        ("..... .DS*. .....", {"max_rounds": 1}, Outcome.SOLVED),
    ],
)
def test_endings(rows, more, outcome):
    scenario = board(rows, **more)
    assert Referee(scenario).play([STAND] * scenario.dog_count).outcome is outcome


def test_bodies_that_reach_other_cells_are_a_disturbance():
    referee = Referee(board("...... D..S*. ......"))
    elsewhere = State([(0, 0)], [(3, 1)])
    now = referee.accept(referee.move_dogs([E]), elsewhere)
    assert (now.cause, now.round, now.state) == (Cause.DISTURBANCE, 1, elsewhere)


@pytest.mark.parametrize("actions", [[], [E, E], [5], [-1], ["EAST"], [1.0], E, None, [True], "1"])
def test_nonsense_is_no_action(actions):
    scenario = board("D..S..*")
    with pytest.raises(ValueError, match="expected a list of 1 action"):
        step(scenario, scenario.start(), actions)


@pytest.mark.parametrize("dog", [(-1, 0), (7, 0), (1, 0), (3, 0)])
def test_an_impossible_state_is_refused(dog):
    with pytest.raises(InputError, match="state"):
        step(board("D#.S..*"), State([dog], [(3, 0)]), [E])


@given(worlds(side=5, dogs=1, sheep=1, obstacles=2))
def test_lost_is_declared_only_where_no_move_can_undo_it(world):
    scenario = world[0]
    free = list(filter(scenario.is_free, itertools.product(*map(range, scenario.size))))
    for dog, sheep in itertools.permutations(free, 2):
        state = State([dog], [sheep])
        if Referee(scenario, start=state).now.outcome is Outcome.LOST:
            for action in Action:
                assert Referee(scenario, start=state).play([action]).outcome is Outcome.LOST
