"""A user's own sheep in evaluations, sweeps and checkpoints."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from own_sheep import DOGS, FIELDS, OWN, SHEEP, imports, write

pytest.importorskip("numba")

from shepherd_ros.controllers import lookup
from shepherd_ros.experiments.evaluation import Evaluator
from shepherd_ros.experiments.evaluation.contest import Contest
from shepherd_ros.experiments.sweep import file as sweep_file
from shepherd_ros.experiments.sweep.places import open_place
from shepherd_ros.experiments.sweep.run import attempt
from shepherd_ros.experiments.sweep.runner import complete
from shepherd_ros.learning import checkpoint
from shepherd_ros.learning.training import Recipe
from shepherd_ros.world import InputError
from shepherd_ros.world.lookup import load_world

# They walk east onto the target, if the module and the file beside them agree.
WALKER = """\
from pathlib import Path
from gait import EAST

class Restless:
    def __init__(self, scenario, every):
        self.walks = "go" in Path(__file__).with_name("mo" + "od").read_text()

    def act(self, state):
        return [EAST if self.walks else 4]
"""


@pytest.mark.parametrize("kind", FIELDS)
def test_a_compiled_dog_meets_the_users_sheep_here_and_in_workers(kind, tmp_path):
    near = {"sheep": [[10, 9]]} if kind == "grid" else {"sheep": [[3.2, 0]]}
    world = load_world(write(tmp_path, kind, **near))
    dog, evaluator = lookup.load(DOGS[kind], world), Evaluator(world, 8, seed=2)
    expected = [list(dog.play(world, 2, episode))[-1].round for episode in range(8)]
    assert len(set(expected)) > 1
    assert evaluator.play(DOGS[kind]).rounds.tolist() == expected
    (apart := Contest(evaluator, [DOGS[kind]])).play(jobs=2)
    assert apart.scores[0].results.rounds.tolist() == expected
    assert evaluator.optimum is None


def test_a_crash_in_a_worker_is_blamed_on_the_sheep(tmp_path, shepherd_here):
    write(tmp_path, "grid", SHEEP.replace("self.calls += 1", "1 / 0"))
    done = shepherd_here("evaluate", "own.yaml", "gng-q", "--starts", 1)
    assert done.returncode == 1
    assert "evaluate: sheep_model restless.py:Restless failed" in done.stderr
    assert 'restless.py", line 15' in done.stderr


def test_a_built_in_that_refuses_has_no_figures_and_a_submission_fails_all(tmp_path):
    evaluator = Evaluator(load_world(write(tmp_path, "grid")), 2)
    names = ["optimal", "lama", str(tmp_path / "dog.py"), str(tmp_path / "dog.npz")]
    (contest := Contest(evaluator, names)).play()
    found = [(each.success, each.mean_rounds_all, each.unplayed) for each in contest.scores]
    assert found == [(None, None, 0)] * 2 + [(0, evaluator.scenario.max_rounds, 2)] * 2
    assert all(each.error for each in contest.scores)


def test_inspect_names_the_class_and_does_not_run_it(tmp_path, shepherd_here):
    for kind in reversed(FIELDS):
        file = write(tmp_path, kind, dog_range=3)
        assert OWN["sheep_model"] in shepherd_here("inspect", file).stdout
        facts = json.loads(shepherd_here("inspect", file, "--json").stdout)
        assert facts.items() >= (OWN | {"dog_range": 3}).items()
    assert facts["gcc"].startswith("does not apply") and facts["symmetry"] == "none"
    assert imports(file) == 0


def test_a_checkpoint_runs_nothing(tmp_path, monkeypatch):
    file = write(tmp_path, "grid")
    monkeypatch.chdir(tmp_path)
    with np.load(Path(__file__).parents[1] / "data/training-v2.checkpoint") as archive:
        parts = dict(archive)
    meta = json.loads(str(parts["meta"]))
    meta["run"]["task"] = load_world(file).to_dict()
    np.savez("run.npz", **parts | {"meta": np.array(json.dumps(meta))})
    with pytest.raises(InputError, match="another task"):
        checkpoint.resume(Recipe.of("open-r2", "q", {}), tmp_path / "run.npz")
    assert imports(file) == 0


def study(folder):
    folder.mkdir()
    keys = {"sheep": [[5, 10]], "dogs": [[20, 20]], "max_rounds": 5, "sheep_args": {"every": "🐑"}}
    write(folder / "field", "grid", WALKER, **keys)
    (folder / "field/gait.py").write_text("EAST = 1")
    (folder / "field/mood").write_text("stay")
    text = "scenarios: field/own.yaml\ncontrollers: gng-q\nseeds: 1\nstarts: 2\n"
    (folder / "study.yaml").write_text(text)
    return folder


def test_a_sweep_sees_the_sheeps_files(tmp_path, capfd, monkeypatch):
    monkeypatch.setattr("shepherd_ros.experiments.sweep.plotting.write_plots", lambda *_: None)

    def success(folder):
        sweep = sweep_file.load(folder / "study.yaml")
        results = complete(sweep, tmp_path / "out", place)
        assert not results.errors
        return results.values(sweep.arms[0], "success")[0]

    first = study(tmp_path / "first")
    with open_place(1) as place:
        assert success(first) == success(first) == 0
        assert "Redoing" not in capfd.readouterr().err
        (first / "field/mood").write_text("go")
        assert success(first) == 1
        assert "mood has changed" in capfd.readouterr().err
        assert success(study(tmp_path / "second")) == 0
        for name in ("restless.py", "gait.py"):
            edited = study(tmp_path / name)
            with (edited / "field" / name).open("a") as source:
                source.write("\nEAST = 3\n")
            with pytest.raises(InputError, match="--out"):
                success(edited)


def test_the_sheeps_files_travel_to_a_worker_that_has_none(tmp_path):
    folder = study(tmp_path / "study")
    (folder / "field/restless.py").write_text(WALKER.replace('"go" in', "True or"))
    [arm] = sweep_file.load(folder / "study.yaml").arms
    shutil.rmtree(folder)
    with open_place(1) as place:
        answer = place.submit(attempt, arm.recipe, 0, arm.bundle, timeout=None).result()
    assert answer["figures"]["success"] == 1, answer
