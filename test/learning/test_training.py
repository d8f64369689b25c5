"""Whole runs: how well they learn, and the command around them."""

import csv
import json
import os
import shutil
import signal
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

pytest.importorskip("numba")

from shepherd_ros.controllers import neuron_file
from shepherd_ros.experiments.evaluation import evaluate
from shepherd_ros.experiments.sweep import run_sweep
from shepherd_ros.learning import checkpoint
from shepherd_ros.learning.condense.learned import Condensing
from shepherd_ros.learning.player import Player
from shepherd_ros.learning.training import Recipe, Training, train
from shepherd_ros.support.errors import InputError
from shepherd_ros.world import Scenario

DATA = Path(__file__).parents[1] / "data"
WALLED = Scenario.parse("""
sheep_range: 2
dogs: 1
sheep: 1
map: |
  ...........
  ...........
  ...#....*..
  ...#.......
  ...#.......
  .......#...
  ...........
  ...........
  ...........
""")
SHORT = "episodes=2", "test_starts=200", "validation_starts=20"


@pytest.mark.parametrize("learner", ["gng-q", "i-gng-q"])
def test_the_defaults_herd_around_obstacles(learner):
    result = train(WALLED, learner)
    score = evaluate(WALLED, result.policy)
    assert score.success >= 0.999
    assert score.excess <= 0.005
    assert len(result.policy.values) <= 0.03 * WALLED.state_count
    assert not any("symmetry" in fact for fact in result.policy.made["prior_knowledge"])


@pytest.mark.parametrize("changes", [{"episodes": 30}, {"learning_rate": 1e-9, "episodes": 20_000}])
@pytest.mark.parametrize("learner", ["gng-q", "i-gng-q"])
def test_no_later_phase_makes_up_for_what_was_not_learned(learner, changes):
    policy = train(WALLED, learner, {"test_starts": 1, **changes}).policy
    assert evaluate(WALLED, policy).success < 0.2


@pytest.mark.parametrize(
    "change", ["episodes=5", "learning_rate=0 episodes=2000", "learning_rate=1e-9 episodes=2000"]
)
@pytest.mark.parametrize("task", ["mountain-car", "random-world"])
def test_a_continuous_task_that_has_hardly_been_learned_is_poor(shepherd_here, task, change):
    brief = "test_starts=500", "validation_starts=50", "condense_starts=500"
    done = shepherd_here("train", task, "--json", "--set", *change.split(), *brief)
    assert json.loads(done.stdout)["poor"]


def test_a_search_is_reported_with_and_without(shepherd_here):
    brief = "episodes=200", "condense_starts=0", "max_neurons=10", "test_starts=500"
    done = shepherd_here("train", "mountain-car", "--json", "--set", "searches=2", *brief)
    facts = json.loads(done.stdout)
    assert facts["mean_steps"] < facts["phases"]["policy search"]["without"]["mean_steps"]


@pytest.mark.parametrize(("task", "fewest"), [("grid-world", 100 / 24), ("random-world", None)])
def test_the_fewest_steps_are_those_of_a_well_learned_policy(task, fewest):
    known = Recipe.of(task, "gng-q").task.fewest_steps
    assert known == pytest.approx(fewest or known)
    assert train(task, "gng-q").score.mean_steps == pytest.approx(known, rel=0.05)


def test_condensing_gives_up_when_it_needs_as_many_neurons_as_the_gas():
    result = train("office", "gng-q", {"episodes": 10_000, "max_neurons": 60, "test_starts": 1})
    assert len(result.policy.values) <= 60


def test_the_runs_that_place_lloyds_regions_are_counted():
    brief = {"episodes": 10, "states": 9, "test_starts": 1, "keep_best": False}
    result = train("arena", "lloyd-q", brief)
    survey, learning = result.policy.made["phases"].values()
    assert (result.episodes, result.steps) == (4010, survey["steps"] + learning["steps"])


def test_a_search_that_does_harm_is_dropped():
    """Stored sweeps ask for it on scenarios, by its old name."""
    brief = {"episodes": 20_000, "test_starts": 1, "rehearsals": 3, "rehearsal_starts": 10}
    result = train("arena", "gng-q", brief)
    assert result.curve[-1].success < 0.9
    assert evaluate("arena", result.policy).success == 1


def test_condensing_keeps_the_play_of_the_gas_and_counts_its_episodes():
    brief = {"episodes": 30_000, "test_starts": 1}
    gas, few = (train("arena", "gng-q", brief | own) for own in ({"condense_starts": 0}, {}))
    assert len(few.policy.values) < len(gas.policy.values) / 10
    assert few.curve[:-1] == gas.curve and few.curve[-1].phase == "condensing"
    assert few.curve[-1].episodes == few.episodes > gas.episodes == 30_000
    scores = [evaluate("arena", result.policy) for result in (gas, few)]
    assert scores[1].solved >= scores[0].solved and scores[1].excess <= scores[0].excess + 0.001


def test_the_defaults_have_no_cliff_as_the_field_grows():
    fields = (Scenario((side, side), 2, [(side // 2, side // 3)]) for side in range(10, 200, 11))
    chosen = [Recipe.of(field, "gng-q").settings for field in fields]
    for key in ("episodes", "max_neurons"):
        assert (sizes := [getattr(settings, key) for settings in chosen]) == sorted(sizes)


def test_a_short_run_gets_fewer_neurons_and_starts_unless_they_are_set():
    def sizes(**typed):
        settings = Recipe.of("open-r3", "gng-q", typed).settings
        return settings.max_neurons, settings.condense_starts

    assert sizes(episodes=30_000) == (3000, 30_000)
    assert sizes(episodes=10**7) == sizes()
    assert sizes(episodes=100, max_neurons=9000, condense_starts=70_000) == (9000, 70_000)


def test_a_short_run_among_obstacles_keeps_its_neurons_and_starts():
    walled = Scenario((19, 16), 2, [(7, 9)], obstacles=[(4, 4)])
    short, full = (Recipe.of(walled, "gng-q", typed).settings for typed in ({"episodes": 5000}, {}))
    assert (short.max_neurons, short.condense_starts) == (full.max_neurons, full.condense_starts)


def test_condensing_is_as_thorough_after_few_episodes_as_after_many():
    """Each smaller result is a simpler dog, which solves more of what the gas did not."""
    field = Scenario((7, 7), 1, [(3, 3)])
    run = train(field, "gng-q", {"episodes": 200, "condense_starts": 20, "test_starts": 1})
    player = Player(Recipe.of(field, "gng-q").task.unshaped)
    again = Condensing(player, replace(run.settings, episodes=10**6), 0, run.without)
    list(again.run())
    assert again.steps == run.policy.made["phases"]["condensing"]["steps"] > 0


@pytest.mark.parametrize(("episodes", "points"), [(50, 10), (20_000, 20), (400_000, 40)])
def test_a_short_run_is_not_mostly_validation(episodes, points):
    assert (
        episodes // Recipe.of("open-r3", "gng-q", {"episodes": episodes}).settings.evaluate_every
        == points
    )


def test_tabular_q_learning_finds_the_optimum():
    score = evaluate(WALLED, train(WALLED, "q", {"test_starts": 1}).policy)
    assert score.success == 1
    assert score.excess <= 0.001


def test_a_noisy_scenario_is_learned_with_its_noise():
    noisy = Scenario((7, 7), 1, [(3, 3)], sheep_noise=0.1)
    result = train(noisy, "gng-q", {"episodes": 400_000})
    score = evaluate(noisy, result.policy, 50_000)
    assert score.success >= 0.99 and score.excess <= 0.03
    with pytest.raises(InputError, match="no noise"):
        train(noisy, "gng-q", {"condense_starts": 100})


@pytest.mark.parametrize("learner", ["gng-q", "i-gng-q"])
def test_the_mountain_car_is_climbed_with_few_neurons(learner):
    result = train("mountain-car", learner)
    assert result.score.mean_steps <= 52
    assert len(result.policy.values) <= 24


def test_the_thesis_preset_is_near_its_published_steps():
    quiet = {"evaluate_every": 20_000, "test_starts": 2000}
    runs = [train("mountain-car", "gng-q", quiet, preset="thesis", seed=seed) for seed in range(7)]
    assert np.median([run.score.mean_steps for run in runs]) == pytest.approx(58.72, rel=0.1)
    assert runs[0].policy.made["prior_knowledge"] == []


@pytest.mark.parametrize("task", ["open-r1", "mountain-car"])
def test_a_shorter_run_still_grows_its_gas(task):
    result = train(task, "gng-q", {"episodes": 400, "condense_starts": 0, "max_neurons": 20})
    assert result.curve[-1].neurons == 20


RUNS = [
    ("arena", "i-gng-q", "default", {"episodes": 3000, "insertion_delay": 70, "searches": 2}),
    ("arena", "q", "default", {"episodes": 3000}),
    ("arena", "gng-q", "thesis", {"episodes": 600, "insertion_delay": 7, "max_age": 5}),
    ("mountain-car", "i-gng-q", "default", {"episodes": 900, "searches": 2, "condense_starts": 50}),
    ("random-world", "gng-q", "thesis", {"episodes": 900, "growth": "steady", "max_neurons": 30}),
]


@pytest.mark.parametrize(("task", "learner", "preset", "changes"), RUNS)
def test_a_run_resumed_at_every_turn_ends_the_same(tmp_path, task, learner, preset, changes):
    brief = {"evaluate_every": 300, "validation_starts": 5, "test_starts": 1, **changes}
    if learner != "q":
        brief["search_starts"] = 5
    whole = train(task, learner, brief, preset=preset, seed=5)
    recipe, kept = Recipe.of(task, learner, brief, preset=preset, seed=5), tmp_path / "kept"
    training = Training(recipe)
    while training.share < 1:
        points = len(training.curve)
        for _ in training.run():
            if len(training.curve) > points:
                break
        if training.learner.episodes < changes["episodes"] - 40:
            training.learner.learn(training.learner.episodes + 37)
        checkpoint.save(training, kept)
        training = checkpoint.resume(recipe, kept)
    assert training.curve == whole.curve
    assert training.policy().positions.tobytes() == whole.policy.positions.tobytes()
    assert training.policy().values.tobytes() == whole.policy.values.tobytes()


@pytest.mark.parametrize(
    ("stored", "words", "phases"),
    [
        ("v1", "mountain-car", "learning, policy search"),
        ("v1-searching", "mountain-car --set rehearsals=4", "learning, policy search"),
        ("v1-thesis", "mountain-car --learner i-gng-q --preset thesis", "learning"),
        ("v1-growing", "arena --episodes 40000", "learning"),
        ("v1-rehearsing", "arena --set rehearsals=20", "learning, rehearsal"),
        ("v1-table", "arena --learner q", "learning"),
        ("v2", "arena", "learning, condensing"),
    ],
)
def test_a_stored_checkpoint_resumes(shepherd_here, tmp_path, stored, words, phases):
    shutil.copy(DATA / f"training-{stored}.checkpoint", kept := tmp_path / "a.npz.checkpoint")
    with np.load(kept) as archive:
        meta = json.loads(str(archive["meta"]))
    command = "train", "--out=a.npz", *words.split()
    for change, cause in (("--seed=1", "seed"), ("--set=discount=0.5", "discount")):
        other = shepherd_here(*command, change)
        assert (other.returncode, f"another {cause}" in other.stderr) == (2, True)
    same = shepherd_here(*command)
    assert (same.returncode, "Resuming at" in same.stderr) == (0, True)
    assert os.listdir(tmp_path) == ["a.npz"]
    facts = json.loads(shepherd_here("inspect", "a.npz", "--json").stdout)
    made, held = facts["made"], meta.get("settings", meta["run"])
    assert all(held.get(key, value) == value for key, value in made["settings"].items())
    assert (
        ", ".join(name for name in made["phases"] if name != "validation"),
        "rehearsed" in facts,
    ) == (phases, "rehearsal" in phases)
    if words.startswith("arena"):
        assert evaluate("arena", tmp_path / "a.npz").success >= meta["best"][1] - 0.05


def test_a_file_that_was_rehearsed_says_so(shepherd_here):
    assert "not learned" in shepherd_here("inspect", DATA / "neurons-v1-rehearsed.npz").stdout


def test_a_damaged_checkpoint_is_named_and_kept(shepherd_here, tmp_path):
    kept = tmp_path / "car.npz.checkpoint"
    kept.write_bytes((DATA / "training-v1.checkpoint").read_bytes()[:900])
    done = shepherd_here("train", "mountain-car", "--out", "car.npz")
    assert (done.returncode, "damaged" in done.stderr, kept.exists()) == (2, True, True)


# It saves at every chance, and gets the signal once it has saved more than it began with.
CUT_SHORT = """
import os, sys, types
from shepherd_ros.cli import main, train
from shepherd_ros.learning import checkpoint

def save(training, path, usual=checkpoint.save):
    usual(training, path)
    if len(training.curve) > {points}:
        checkpoint.save = usual
        os.kill(os.getpid(), {number})

checkpoint.save, train._CHECKPOINT_SECONDS = save, 0
train.time = types.SimpleNamespace(monotonic=lambda: 0)
sys.exit(main.main())
"""


@pytest.mark.skipif(os.name != "posix", reason="sends signals")
def test_a_signal_and_a_kill_lose_nothing(shepherd_here, tmp_path):
    words = (
        "train",
        "mountain-car",
        "--set",
        "searches=6",
        "condense_starts=500",
        "test_starts=100",
        "--out",
    )
    assert shepherd_here(*words, "whole.npz").returncode == 0
    out, kept = tmp_path / "cut.npz", tmp_path / "cut.npz.checkpoint"

    def points():
        if not kept.exists():
            return 0
        with np.load(kept) as archive:
            return len(json.loads(str(archive["meta"]))["curve"])

    for sent in signal.SIGKILL, signal.SIGTERM:
        program = CUT_SHORT.format(points=points(), number=int(sent))
        process = subprocess.run([sys.executable, "-c", program, *words, out], capture_output=True)
        said = process.stderr.decode()
        assert out.exists() == (sent == signal.SIGTERM)
    assert (process.returncode, "Resuming" in said, "Traceback" in said) == (143, True, False)
    assert neuron_file.load(out).made["finished"] is False
    assert shepherd_here(*words, out, "--seed", "1").returncode == 2
    assert shepherd_here(*words, out).returncode == 0
    assert out.read_bytes() == (tmp_path / "whole.npz").read_bytes()
    assert shepherd_here(*words, out).returncode == 2


def test_the_command_reports_what_it_saved(shepherd_here, tmp_path):
    words = "Arena", "--learner", "I_GNG_Q", "--json", "--plot", "--plot-neurons"
    facts = json.loads(shepherd_here("train", *words, "--set", "Episodes=5e4").stdout)
    score = evaluate("arena", tmp_path / "arena-i-gng-q.npz")
    assert (facts["solved"], facts["excess"], facts["poor"]) == (score.starts, score.excess, False)
    learning, condensing = facts["phases"].values()
    assert facts["episodes"] - condensing["episodes"] == learning["episodes"] == 50_000
    assert facts["steps"] - condensing["steps"] == learning["steps"] > facts["seconds"] > 0
    assert condensing["without"]["neurons"] > facts["neurons"]
    assert sorted(os.listdir(tmp_path)) == ["arena-i-gng-q.npz", "curve.png", "neurons.png"]


@pytest.mark.parametrize("task", ["arena", "mountain-car", "pen"])
def test_a_poor_policy_is_called_poor(shepherd_here, task):
    done = shepherd_here("train", task, "--learner", "gng-q", "--set", *SHORT)
    assert (done.returncode, "This policy is poor" in done.stdout) == (0, True)
    assert ("planner" in done.stdout) == (task == "pen")


def test_without_an_optimum_a_policy_slower_than_gcc_is_poor(shepherd_here, tmp_path, monkeypatch):
    monkeypatch.setattr("shepherd_ros.experiments.evaluation.grid.analysis.NOISY_UNASKED", 0)
    field = Scenario((5, 5), 1, [(2, 2)], sheep_noise=0.1, max_rounds=1000)
    (tmp_path / "a.yaml").write_text(json.dumps(field.to_dict()))
    for episodes, is_poor in (30, True), (3000, False):
        words = "train", "a.yaml", "--json", f"--episodes={episodes}", f"--out={episodes}.npz"
        facts = json.loads(shepherd_here(*words).stdout)
        assert (facts["excess"], facts["success"] > 0.99, facts["poor"]) == (None, True, is_poor)


def test_hopeless_starts_do_not_make_a_policy_poor(shepherd_here, tmp_path, monkeypatch):
    """Also where the field is too large to be solved unasked."""
    monkeypatch.setattr("shepherd_ros.cli.train_report._ALL_STARTS_UP_TO", 0)
    monkeypatch.setattr("shepherd_ros.experiments.evaluation.grid.analysis.SOLVED_UNASKED", 0)
    rows = [".......", ".#####.", ".......", "...*...", ".......", "......."]
    (tmp_path / "a.yaml").write_text(json.dumps({"sheep_range": 1, "map": rows}))
    facts = json.loads(shepherd_here("train", "a.yaml", "--learner", "q", "--json").stdout)
    assert (facts["success"] < 0.95, facts["poor"]) == (True, False)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("mountaincar", "'mountain-car'"),
        ("arena --learner gngq", "'gng-q'"),
        ("arena --preset best", "thesis"),
        ("arena --seed -1", "seed: must be at least 0"),
        ("arena --episodes 0", "episodes: must be at least 1"),
        ("arena --set insertion_dealy=3", "'insertion_delay'"),
        ("arena --set exploration=1.5", "at most 1"),
        ("arena --set exploration", "name=value"),
        ("arena --set k=2 neighbours=3", "twice"),
        ("arena --set insertion=middle", "halfway"),
        ("arena --learner q --set k=2", "no such setting"),
        ("mountain-car --preset thesis --set growth=steady", "max_neurons"),
        ("arena --set condense_tolerance=-1", "at least 0"),
        ("arena --set condense_starts=1e9", "at most 10"),
        ("arena --out dog.txt", ".npz"),
        ("arena --plot a.png --plot-neurons a.png", "same file"),
        ("flock --learner q", "states"),
    ],
)
def test_a_mistake_is_named_before_any_work(shepherd_here, tmp_path, words, message):
    done = shepherd_here("train", *words.split())
    assert (done.returncode, os.listdir(tmp_path)) == (2, [])
    assert message in done.stderr


def test_the_docs_name_every_setting(shepherd_here):
    page = (Path(__file__).parents[2] / "docs/training.md").read_text(encoding="utf-8")
    listed = json.loads(shepherd_here("train", "arena", "--list-settings", "--json").stdout)
    assert [name for name in listed if f"`{name}" not in page] == []


@pytest.mark.parametrize(("task", "length"), [("mountain-car", "steps"), ("arena", "rounds")])
def test_a_sweeps_figures_without_a_phase_are_those_of_a_run_without_it(tmp_path, task, length):
    """The gas that is condensed may be the best of the curve, and not the last."""
    brief = {"episodes": 3000, "max_neurons": 100, "keep_best": True, "validation_starts": 50}
    study = {"tasks": [task], "learners": ["gng-q"], "settings": brief, "seeds": 1, "starts": 100}
    (tmp_path / "a.yaml").write_text(json.dumps(study | {"grid": {"condense_starts": [200, 0]}}))
    run_sweep(tmp_path / "a.yaml", tmp_path / "out", jobs=1)
    condensed, plain = csv.DictReader((tmp_path / "out/results.csv").read_text().splitlines())
    assert int(condensed["neurons"]) < int(plain["neurons"])
    for name in ("success", f"mean_{length}", "neurons"):
        assert (condensed[f"without_{name}"], plain[f"without_{name}"]) == (plain[name], "")
    assert "Without condensing" in (tmp_path / "out/summary.md").read_text()
