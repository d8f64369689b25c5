import csv
import io
import json
from dataclasses import replace

import numpy as np
import pytest

pytest.importorskip("numba")

from hypothesis import given, settings
from hypothesis import strategies as st
from random_policies import random_policy
from worlds import worlds

from shepherd_ros.controllers import lookup, neuron_file
from shepherd_ros.controllers.neurons import NeuronDog
from shepherd_ros.controllers.protocol import Handler
from shepherd_ros.experiments.evaluation import Evaluator, evaluate, tables
from shepherd_ros.experiments.evaluation.grid.choosers import neuron_chooser
from shepherd_ros.experiments.evaluation.grid.heat_maps import by_sheep_cell
from shepherd_ros.experiments.evaluation.scores import score
from shepherd_ros.experiments.intervals import wilson
from shepherd_ros.support import cores
from shepherd_ros.support.errors import InputError
from shepherd_ros.world import Outcome, Scenario, State
from shepherd_ros.world.grid.batch import States

FIELD = Scenario((7, 7), 1, [(3, 3)], max_rounds=30)
PEN = Scenario((6, 5), 1, [(2, 2), (3, 2)], 2, 2, [(1, 3)], max_rounds=25)
PLAIN_GCC = "shepherd_ros.controllers.gcc:GccDog"


def refereed(handler, episodes):
    """How the referee ends each of the episodes, with no compiled code."""
    scenario, listed = episodes.scenario, episodes.listed_starts()
    starts = map(State, *listed) if listed else [None] * episodes.count
    ends = [[*handler.play(scenario, episodes.seed, *pair)][-1] for pair in enumerate(starts)]
    return [(end.outcome, end.round) for end in ends]


def pairs(results):
    return list(zip(results.outcomes.tolist(), results.rounds.tolist(), strict=True))


@pytest.mark.parametrize(
    ("reach", "mean", "gap"),
    [(1, 25.390, 3.04), (2, 26.012, 5.17), (3, 26.703, 7.02), (4, 27.413, 8.46), (5, 28.079, 9.26)],
)
def test_gcc_on_the_open_field(reach, mean, gap, shepherd_here):
    words = "evaluate", f"open-r{reach}", "GCC", "optimal", "--starts", "Inner", "--json"
    gcc, best = json.loads(shepherd_here(*words).stdout)
    assert gcc["solved"] == gcc["starts"] == best["solved"]
    assert round(gcc["mean_rounds"], 3) == mean
    assert round(gcc["mean_rounds"] - best["mean_rounds"], 2) == gap
    assert gcc["excess"] == pytest.approx(gcc["mean_rounds"] / best["mean_rounds"] - 1)
    assert (best["excess"], best["worst"], gcc["excess_interval"]) == (0, [], None)


@pytest.mark.parametrize("noise", [0, 0.2])
@pytest.mark.parametrize("starts", ["outer", 40, 200])
@pytest.mark.parametrize("name", ["gcc", PLAIN_GCC])
def test_every_way_of_playing_ends_as_the_referee_does(name, starts, noise):
    scenario = replace(FIELD, sheep_noise=noise, max_rounds=12)
    evaluator = Evaluator(scenario, starts, seed=2**40 + 5)
    expected = refereed(lookup.load("gcc", scenario), evaluator.episodes)
    assert {Outcome.SOLVED, Outcome.TIMEOUT} <= {outcome for outcome, _ in expected}
    assert pairs(evaluator.play(name)) == expected


@pytest.mark.parametrize("scenario", [FIELD, PEN, replace(PEN, sheep_noise=0.3)])
@pytest.mark.parametrize("starts", [30, 150])
def test_neurons_that_lose_and_loop_end_as_the_referee_does(scenario, starts):
    evaluator, policy = Evaluator(scenario, starts), random_policy(scenario, neighbours=2)
    expected = refereed(Handler(NeuronDog(scenario, policy), "dog", scenario), evaluator.episodes)
    assert pairs(evaluator.play(policy)) == expected


def test_the_optimal_dogs_end_as_the_referee_does_with_noise():
    evaluator = Evaluator(replace(PEN, sheep_noise=0.2), 20)
    score = evaluator.run("optimal")
    expected = refereed(lookup.load("optimal", evaluator.scenario), evaluator.episodes)
    assert pairs(score.results) == expected
    assert score.solved and score.excess_interval and score.mean_rounds_interval


@settings(max_examples=60)
@given(worlds(dogs=2, sheep=3), st.integers(0, 99), st.integers(1, 4), st.booleans(), st.booleans())
def test_compiled_neurons_choose_as_the_dog_node_does(world, seed, k, per_action, warp):
    scenario = world[0]
    policy = random_policy(scenario, seed, 60, k, per_action, warp)
    batch, rng = States.empty(scenario, 10), np.random.default_rng(seed)
    free = scenario.spots(filter(scenario.is_free, np.ndindex(scenario.size)))
    dog, expected = NeuronDog(scenario, policy), []
    for dogs, sheep in zip(*batch, strict=True):
        dogs[:], sheep[:] = np.split(rng.permutation(free)[: len(dogs) + len(sheep)], [len(dogs)])
        actions = dog.act(scenario.state_at(dogs.tolist(), sheep.tolist()))
        expected.append(list(actions))
    assert neuron_chooser(scenario, policy)(*batch).tolist() == expected


def test_a_loop_is_not_played_out():
    standing = replace(random_policy(FIELD), values=np.tile(np.arange(5), (40, 1)))
    score = evaluate(replace(FIELD, max_rounds=2_000_000_000), standing, 5)
    assert pairs(score.results) == [(Outcome.TIMEOUT, 2_000_000_000)] * 5
    assert score.mean_rounds is score.excess is None


def test_a_field_too_large_to_solve_is_still_sampled():
    score = evaluate(Scenario((400, 400), 3, [(200, 200)]), "gcc", 10)
    assert (score.solved, score.excess) == (10, None)
    assert score.worst[0]["rounds"] == score.results.rounds.max()


def test_naming_optimal_gives_every_row_its_excess(shepherd_here, monkeypatch):
    monkeypatch.setattr("shepherd_ros.experiments.evaluation.grid.analysis.SOLVED_UNASKED", 0)
    for others, is_known in (([], False), (["optimal"], True), (["--optimum"], True)):
        result = shepherd_here("evaluate", "open-r1", "gcc", *others, "--starts", 5, "--json")
        assert (json.loads(result.stdout)[0]["excess"] is not None) == is_known


def test_a_sample_solves_no_large_field_unasked(shepherd_here, monkeypatch, tmp_path):
    assert evaluate("open-r1", "gcc", 5).excess is not None
    monkeypatch.delattr("shepherd_ros.planning.solver.solve")
    (tmp_path / "big.yaml").write_text("{size: [60, 60], sheep_range: 2, targets: [[30, 30]]}")
    told = shepherd_here("evaluate", "big.yaml", "gcc", "--starts", 10)
    assert told.returncode == 0 and "add --optimum. That solves all 12,956,400" in told.stdout
    with pytest.raises(InputError, match="Evaluate it without the optimum"):
        evaluate(Scenario((400, 400), 3, [(200, 200)]), "gcc", 10, optimum=True)


def test_python_gets_the_excess_by_asking_or_with_the_optimal_dog(monkeypatch):
    monkeypatch.setattr("shepherd_ros.experiments.evaluation.grid.analysis.SOLVED_UNASKED", 0)
    evaluator = Evaluator(FIELD, 20)
    assert evaluator.run("gcc").excess is None
    assert evaluator.run("optimal").excess == 0
    assert evaluator.run("gcc").excess == evaluate(FIELD, "gcc", 20, optimum=True).excess > 0


def test_the_intervals_cover_the_truth_95_times_in_100():
    truth, covered = evaluate(FIELD, "gcc"), np.zeros(2)
    for seed in range(300):
        sample = evaluate(FIELD, "gcc", 120, seed)
        (a, b), (c, d) = sample.mean_rounds_interval, sample.excess_interval
        covered += a <= truth.mean_rounds <= b, c <= truth.excess <= d
    assert covered / 300 == pytest.approx([0.95, 0.95], abs=0.03)
    assert wilson(81, 263) == pytest.approx((0.2553, 0.3662), abs=1e-4)


def test_the_charged_intervals_cover_the_truth_when_failures_are_rare():
    field = replace(FIELD, max_rounds=18)
    truth, covered = evaluate(field, "gcc"), np.zeros(2)
    assert 0.9 < truth.success < 1
    for seed in range(100):
        sample = evaluate(field, "gcc", 20, seed)
        (a, b), (c, d) = sample.mean_rounds_all_interval, sample.excess_all_interval
        covered += a <= truth.mean_rounds_all <= b, c <= truth.excess_all <= d
    assert covered.min() >= 93


def test_a_worst_start_can_be_pasted_into_a_scenario(shepherd_here, tmp_path):
    dogs, sheep = shepherd_here("evaluate", "open-r2", "gcc").stdout.splitlines()[-6:-4]
    field = "size: [21, 21]\nsheep_range: 2\ntargets: [[10, 10]]"
    (tmp_path / "s.yaml").write_text(f"{field}\n{dogs}\n{sheep}")
    gcc, best = json.loads(shepherd_here("evaluate", "s.yaml", "gcc", "optimal", "--json").stdout)
    assert dogs.endswith(f"after {gcc['mean_rounds']:g} rounds, optimal {best['mean_rounds']:g}")
    evaluator = Evaluator("open-r2")
    widest = (evaluator.play("gcc").rounds - evaluator.optimum).max()
    assert (gcc["starts"], gcc["mean_rounds"] - best["mean_rounds"]) == (1, widest)


def test_the_leading_figures_charge_for_failure():
    evaluator = Evaluator(FIELD, 40)
    best = evaluator.play("optimal")
    easy = best.rounds <= np.quantile(best.rounds, 0.25)
    quitter = best._replace(outcomes=np.where(easy, Outcome.SOLVED, Outcome.LOST))
    scores = [score("dog", evaluator.episodes, each, evaluator.optimum) for each in (quitter, best)]
    poor, perfect = scores
    charged = np.where(easy, best.rounds, FIELD.max_rounds)
    assert poor.excess == perfect.excess == perfect.excess_all == 0
    assert poor.excess_all == pytest.approx(charged.sum() / best.rounds.sum() - 1)
    assert poor.mean_rounds < perfect.mean_rounds_all < poor.mean_rounds_all == charged.mean()
    leading, solved_only = tables.report(evaluator.episodes, scores).split("solved starts only")
    assert f"{poor.mean_rounds:.3f}" in solved_only and f"{poor.mean_rounds:.3f}" not in leading
    assert leading.splitlines()[6].split()[1] == f"{charged.mean():.3f}"
    assert tables.summary_csv(scores).startswith("controller,starts,mean_rounds_all,")


@pytest.mark.parametrize("starts", [1, 2, 3, 5])
def test_no_interval_leaves_what_is_possible(starts):
    for seed in range(10):
        found = evaluate(replace(FIELD, max_rounds=10), "gcc", starts, seed).to_dict()
        most = {"success": 1, "mean_rounds": 10, "mean_rounds_all": 10}
        for key in (*most, "excess", "excess_all"):
            if interval := found[f"{key}_interval"]:
                assert 0 <= interval[0] <= found[key] <= interval[1] <= most.get(key, np.inf)


def test_the_files_and_the_csv_hold_the_same_episodes(shepherd_here, tmp_path):
    scenario = Scenario.load("open-r1")
    neuron_file.save(random_policy(scenario), tmp_path / "=$a.npz")
    words = "evaluate", "open-r1", "gcc", "=$a.npz", "--starts", "1e2", "--seed", 3, "--csv"
    result = shepherd_here(*words, "--results", "r.csv", "--plot", "p.png")
    gcc, neurons = csv.DictReader(io.StringIO(result.stdout))
    rows = list(csv.DictReader(io.StringIO((tmp_path / "r.csv").read_text())))
    assert len(rows) == 200 and neurons["controller"] == rows[-1]["controller"] == "'=$a.npz"
    assert float(gcc["mean_rounds"]) == np.mean([int(row["rounds"]) for row in rows[:100]])
    assert list(rows[7].values())[:3] == ["7", "3", "solved"]
    assert json.loads(rows[7]["sheep"]) == [list(scenario.start(3, 7).sheep[0])]
    assert (tmp_path / "p.png").read_bytes().startswith(b"\x89PNG")


def test_the_heat_map_has_each_start_at_its_sheep_s_cell():
    evaluator = Evaluator(Scenario((9, 7), 1, [(3, 3)], sheep=[(6, 2)]))
    score = evaluator.run("gcc")
    heat, failed = by_sheep_cell((9, 7), evaluator.episodes, score.results, evaluator.optimum)
    assert np.argwhere(~np.isnan(heat)).tolist() == [[2, 6]] and not failed.any()
    assert heat[2, 6] == pytest.approx(100 * score.excess) and score.excess > 0


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["gcc", "optimall"], "Did you mean 'optimal'"),
        (["absent.npz"], "no file"),
        (["absent/*/dog.py", "gcc"], "no file matches"),
        (["gcc", "--budget", "0"], "--budget"),
        (["keyboard", "--jobs", "1"], "live run"),
        (["gcc", "--starts", "iner"], "Did you mean 'inner'"),
        (["gcc", "--starts", "0"], "at least 1"),
        (["gcc", "--seed", "-1"], "at least 0"),
        (["gcc", "--controller-args", "a=1"], "only the planner"),
        (["gcc", "--plot", "a.txt"], "must end in"),
        (["gcc", "--results", "."], "exists already"),
    ],
)
def test_mistakes_get_one_message(words, message, shepherd_here):
    result = shepherd_here("evaluate", "open-r1", *words)
    assert (result.returncode, result.stdout) == (2, "")
    assert message in result.stderr


@pytest.mark.parametrize(
    ("scenario", "starts", "controller"),
    [
        (FIELD, "all", "optimal"),
        (replace(FIELD, sheep_noise=0.2), 300, "gcc"),
        ("pen", 12, "actor-critic"),
    ],
)
def test_the_number_of_threads_changes_no_result(scenario, starts, controller, monkeypatch):
    monkeypatch.setattr("shepherd_ros.experiments.evaluation.selection._AGENTS_AT_ONCE", 100)
    monkeypatch.setattr("shepherd_ros.planning.space._STATES_AT_ONCE", 200)
    used, spread = [], cores.spread
    monkeypatch.setattr(cores, "spread", lambda *call: (used.append(len(call[0])), spread(*call)))
    results = []
    for threads in (1, 3):
        used.clear()
        results.append(Evaluator(scenario, starts, threads=threads).run(controller).results)
        assert set(used) == {threads}
    assert all(map(np.array_equal, *results))


@pytest.mark.parametrize(("sheep", "starts"), [(1, 1000), (20, 1000), (50, 100), (1000, 2)])
def test_the_default_sample_shrinks_with_a_large_flock(sheep, starts):
    targets = [(x, y) for x in range(20, 60) for y in range(20, 60)]
    scenario = Scenario((80, 80), 2, targets, 3, sheep)
    assert Evaluator(scenario, controllers=["planner"]).episodes.count == starts
