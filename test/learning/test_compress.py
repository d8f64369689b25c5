import json
from dataclasses import replace

import numpy as np
import pytest

pytest.importorskip("numba")

from shepherd_ros.controllers import neuron_file
from shepherd_ros.experiments.evaluation import evaluate
from shepherd_ros.experiments.evaluation.grid.choosers import neuron_chooser
from shepherd_ros.experiments.evaluation.grid.states import fates_of
from shepherd_ros.learning import compress as compression
from shepherd_ros.learning.compress import compress, ever_smaller
from shepherd_ros.planning.limits import UNSOLVABLE
from shepherd_ros.planning.solver import solve
from shepherd_ros.support.errors import InputError
from shepherd_ros.world import Outcome, Scenario

WALLED = Scenario((10, 8), 2, [(6, 4)], obstacles=[(3, 2), (3, 3), (3, 4), (7, 6)])


def assert_optimal_everywhere(policy):
    solution = solve(policy.task)
    fates = fates_of(solution.space, neuron_chooser(policy.task, policy))
    rounds = np.where(fates.outcomes == Outcome.SOLVED, fates.rounds, UNSOLVABLE)
    assert np.array_equal(rounds, solution.rounds)


@pytest.mark.parametrize("name", [f"open-r{reach}" for reach in range(1, 6)])
def test_the_open_field_fits_in_a_small_file(name, shepherd_here):
    shepherd_here("compress", name, "--out", "a.npz", "--effort", 0.05)
    (score,) = json.loads(shepherd_here("evaluate", name, "a.npz", "--json").stdout)
    assert (score["solved"], score["excess"]) == (score["starts"], 0)
    facts = json.loads(shepherd_here("inspect", "a.npz", "--json").stdout)
    assert facts["neurons"] <= 100 and facts["bytes"] <= 4_000
    assert facts["made"]["method"] == "compressed from the solver"
    assert "learn" not in json.dumps(facts)


@pytest.mark.parametrize(
    "scenario",
    [
        WALLED,
        Scenario((9, 7), 2, [(4, 3)]),
        Scenario((5, 5), 1, [(2, 2)], 2),
        Scenario((5, 5), 1, [(2, 2), (1, 2), (3, 2), (2, 1), (2, 3)], 1, 2),
        Scenario((5, 1), 1, [(4, 0)], [(0, 0)], [(2, 0)]),
    ],
)
def test_every_result_is_optimal_and_smaller_than_the_last(scenario):
    policies = list(ever_smaller(scenario, effort=0.02))
    sizes = [len(policy.values) for policy in policies]
    assert len(sizes) > 1 and sizes == sorted(set(sizes), reverse=True)
    for policy in policies:
        assert_optimal_everywhere(policy)


def test_a_search_that_runs_out_of_effort_is_still_optimal(monkeypatch):
    monkeypatch.setattr(compression, "_GROWING_WORK", 10_000)
    assert_optimal_everywhere(compress(WALLED, effort=0))


def test_with_noise_it_stays_near_the_optimum_under_that_noise():
    """The dogs that are optimal without noise do not."""
    calm = Scenario((7, 7), 1, [(3, 3)])
    noisy = replace(calm, sheep_noise=0.3, max_rounds=5000)
    own, other = (evaluate(noisy, compress(each, effort=0), 50_000) for each in (noisy, calm))
    assert own.success == 1
    assert own.excess <= 0.01 < other.excess


def test_the_seed_decides_the_neurons():
    first, again, other = (compress(WALLED, seed, 0).positions.tobytes() for seed in (1, 1, 2))
    assert first == again != other


def test_ctrl_c_keeps_the_smallest_so_far(shepherd_here, tmp_path, monkeypatch):
    def interrupted(*words):
        yield next(ever_smaller(*words))
        raise KeyboardInterrupt

    monkeypatch.setattr(compression, "ever_smaller", interrupted)
    assert shepherd_here("compress", "open-r1", "--out", "a.npz").returncode == 130
    assert_optimal_everywhere(neuron_file.load(tmp_path / "a.npz"))


@pytest.mark.parametrize(
    ("scenario", "out", "message"),
    [
        ("open-r1", "a.txt", "end in .npz"),
        ("open-r1", "mine.npz", "exists"),
        ("s.yaml", "a.npz", "never"),
    ],
)
def test_mistakes_write_nothing(scenario, out, message, shepherd_here, tmp_path):
    (tmp_path / "mine.npz").write_text("mine")
    (tmp_path / "s.yaml").write_text('{"sheep_range": 1, "map": ["D..", ".*.", "..S"]}')
    result = shepherd_here("compress", scenario, "--out", out)
    assert result.returncode == 2 and message in result.stderr
    assert sorted(path.name for path in tmp_path.iterdir()) == ["mine.npz", "s.yaml"]
    assert (tmp_path / "mine.npz").read_text() == "mine"


def test_hundreds_of_dogs_are_refused_for_their_states():
    with pytest.raises(InputError, match="states, which need"):
        compress(Scenario((200, 200), 2, [(100, 100)], 450))
