"""A user's own learner and reward."""

import itertools
import json
import math
import shutil
from pathlib import Path

import numpy as np
import pytest

pytest.importorskip("numba")

from shepherd_ros.cli.main import main
from shepherd_ros.controllers import neuron_file
from shepherd_ros.controllers.neurons import NeuronAgent, NeuronDog
from shepherd_ros.learning import checkpoint, player
from shepherd_ros.learning.training import Recipe, Training, train
from shepherd_ros.support.errors import InputError
from shepherd_ros.support.user_code import CodeError
from shepherd_ros.world import Outcome, Scenario, State, step
from shepherd_ros.world.pasture import Pasture

EXAMPLES = Path(__file__).parents[2] / "examples"
SARSA, TILES = (f"{EXAMPLES / 'sarsa.py'}:{name}" for name in ("Sarsa", "TileSarsa"))
SHAPED = f"{EXAMPLES / 'rewards.py'}:shaped"
FIELD = Scenario(size=(5, 5), sheep_range=1, targets=[(2, 2)])
BRIEF = {"episodes": 20, "evaluate_every": 10, "validation_starts": 5, "test_starts": 5}


def pasture():
    return Pasture.load("scatter").changed(dogs=2, sheep=3, max_rounds=150)


class Wanderer:
    """It learns nothing, and keeps all that it is told."""

    def __init__(self, env, rng, k=1, Rate=1, word="a", flag=False, layers=(2, 2)):  # noqa: N803
        self.rng, self.told, self.given = rng, [], (k, Rate, word, flag, layers)
        self.actions, self.bounds = env.actions, (env.low, env.high)

    def learn(self, env):
        env.reset()
        episode = [env.step(self.rng.integers(env.actions))]
        while not any(episode[-1][2:4]):
            episode.append(env.step(self.rng.integers(env.actions)))
        self.told.append(episode)

    def act(self, observation):
        return int(3 * sum(observation) + 7 * observation[0]) % self.actions


def noting(steps):
    return lambda step: steps.append(step) or step.reward


def test_the_example_learns_and_its_file_scores_as_it_does():
    result = train(FIELD, SARSA, {"episodes": 3000, "evaluate_every": 1000, "test_starts": 300})
    assert result.score.success > 0.95
    assert result.own.exact
    assert result.own.score == result.score
    assert result.policy.made["own_learner"].startswith("Sarsa of sarsa.py")
    assert str(EXAMPLES) not in json.dumps(result.policy.made)


def test_the_file_chooses_as_act_does_in_every_state():
    result = train(FIELD, Wanderer, BRIEF | {"symmetry": False, "offsets": False})
    dog, cells = NeuronDog(FIELD, result.policy), list(np.ndindex(5, 5))
    for state in (State([one], [other]) for one in cells for other in cells if one != other):
        assert dog.act(state) == (result.own.learner.act((*state.sheep[0], *state.dogs[0])),)


def test_a_sampled_copy_is_compared_with_the_learner():
    def agreement(steps):
        result = train("mountain-car", TILES, BRIEF | {"max_steps": 200, "copy_steps": steps})
        assert not result.own.exact
        return result.own.agreement

    assert agreement(1) < agreement(3000) < 1


def test_endings_are_told_apart_and_observations_keep_their_bounds():
    settings = BRIEF | {"episodes": 300, "evaluate_every": 300, "max_steps": 9, "discount": 0.9}
    result = train(FIELD, Wanderer, settings)
    learner = result.own.learner
    ends = {(round(each[-1][1]), *each[-1][2:4]) for each in learner.told}
    assert ends == {(0, True, False), (-10, True, False), (-1, False, True)}
    assert all(len(each) == 9 for each in learner.told if each[-1][3])
    assert (result.episodes, result.steps) == (300, sum(map(len, learner.told)))
    seen = np.array([told[0] for episode in learner.told for told in episode])
    assert ((learner.bounds[0] <= seen) & (seen <= learner.bounds[1])).all()


def test_a_learner_that_never_returns_gets_its_episodes_and_no_more():
    class Endless(Wanderer):
        def learn(self, env):
            while True:
                super().learn(env)

    assert len(train(FIELD, Endless, BRIEF).own.learner.told) == 20


def test_keywords_are_settings_under_their_own_names():
    typed = {"k": "3", "rate": "0.5", "word": "b", "flag": "yes", "reward_weight": 2}
    recipe = Recipe.of(FIELD, Wanderer, typed, reward=SHAPED)
    assert Training(recipe).learner.theirs.given == (3, 0.5, "b", True, (2, 2))
    again = Recipe.of(FIELD, Wanderer, vars(recipe.settings), reward=SHAPED)
    assert vars(again.settings) == vars(recipe.settings)


@pytest.mark.parametrize("learner", ["gng-q", Wanderer])
def test_the_reward_sees_the_real_rounds(learner):
    steps = []
    train(FIELD, learner, BRIEF | {"episodes": 200, "evaluate_every": 200}, reward=noting(steps))
    for each in steps:
        assert step(FIELD, each.before, each.actions) == each.after
        assert (each.outcome is Outcome.SOLVED) == (each.after.sheep == ((2, 2),))
        assert (each.reward < -1) == (each.outcome is Outcome.LOST)
    assert len({each.before.sheep for each in steps}) == 8  # on all sides, so none is turned
    known = {(each.before, each.actions) for each in steps}
    assert len(steps) == len(known) + min(len(known), 200)  # it is remembered, after a check


@pytest.mark.parametrize("learner", ["gng-q", SARSA], ids=["gng-q", "own"])
def test_a_reward_that_would_be_remembered_wrongly_is_refused(learner):
    rng, visits = np.random.default_rng(0), itertools.count(1)
    for reward in (lambda step: -1 - (rng.random() < 0.1), lambda step: 1 / next(visits)):
        with pytest.raises(CodeError, match="must depend on the step alone"):
            train(FIELD, learner, BRIEF | {"episodes": 200}, reward=reward)


@pytest.mark.parametrize("learner", ["gng-q", SARSA], ids=["gng-q", "own"])
def test_the_reward_decides_what_is_learned_and_not_the_score(learner):
    def result(reward):
        settings = {"episodes": 6000, "evaluate_every": 6000, "test_starts": 200}
        return train(FIELD, learner, settings, reward=reward)

    def losing(step):
        return 0.0 if step.outcome is Outcome.LOST else -20 if step.outcome else -1

    plain, lost = result(lambda step: step.reward).score, result(losing)
    assert plain.success > 0.9 > 0.05 > lost.score.success
    assert lost.score.mean_steps > 0.9 * FIELD.max_rounds
    assert lost.policy.made["own_reward"].startswith("losing of test_own_code.py")
    assert lost.policy.made["phases"].keys() == {"learning"}


@pytest.mark.parametrize(
    ("learner", "more"),
    [
        ("gng-q", {"episodes": 4}),
        (Wanderer, {"episodes": 4, "copy_steps": 1}),
        ("evolve", {"episodes": 1, "pairs": 1, "vary": 0, "step_rounds": 4}),
    ],
)
def test_the_reward_sees_a_pasture(learner, more):
    steps, field = [], pasture()
    train(field, learner, BRIEF | more, reward=noting(steps))
    chained = sum(one.after == other.before for one, other in itertools.pairwise(steps))
    assert chained >= len(steps) - 12 > 20  # all but the ends of the episodes
    for each in steps:
        assert each.before != each.after
        assert (len(each.actions), len(each.after.sheep)) == (2, 3)
        walked = max(map(math.dist, each.before.dogs, each.after.dogs))
        assert walked <= each.rounds * field.dog_speed + 1e-9


@pytest.mark.parametrize("task", ["scatter", "paddock", "herd", "open-r2", "mountain-car"])
def test_by_default_a_point_of_the_curve_is_few_enough_steps_for_python(task):
    recipe = Recipe.of(task, Wanderer, {})
    assert recipe.settings.validation_starts * recipe.task.max_steps <= 100_000


def test_a_gymnasium_task_takes_both():
    pytest.importorskip("gymnasium")
    steps = []
    recipe = Recipe.of("gym:CartPole-v1", Wanderer, BRIEF, reward=lambda s: steps.append(s) or 7)
    list((training := Training(recipe)).run())
    told = [each for episode in training.learner.theirs.told for each in episode]
    assert [(each.after, 7, each.outcome is Outcome.SOLVED) for each in steps] == [
        each[:3] for each in told
    ]
    assert training.curve[-1].mean_return == training.curve[-1].mean_steps


def test_a_reward_may_count_where_states_recur_and_nothing_is_remembered():
    pytest.importorskip("gymnasium")
    calls = itertools.count()
    recipe = Recipe.of("gym:CartPole-v1", Wanderer, BRIEF, reward=lambda step: next(calls))
    recipe.task.state_count = 100  # as for an environment with few observations
    list((training := Training(recipe)).run())
    told = [each[1] for episode in training.learner.theirs.told for each in episode]
    assert told == [*range(next(calls))]


def test_evolve_follows_the_reward():
    def walked(sign):
        steps, settings = [], {"episodes": 1000, "pairs": 4, "vary": 0, "max_steps": 40}

        def reward(step):
            steps.append(sum(map(math.dist, step.before.dogs, step.after.dogs)) / step.rounds)
            return sign * steps[-1]

        train(pasture(), "evolve", BRIEF | settings | {"evaluate_every": 1000}, reward=reward)
        return np.mean(steps[-100:])

    assert walked(1) > 1.2 * walked(-1)


def test_on_a_pasture_act_plays_the_episodes_that_a_file_does():
    training = Training(Recipe.of(pasture(), Wanderer, BRIEF | {"copy_steps": 300}))
    task, copy = training.recipe.task, training.learner.policy()
    seen, agent, which = [], NeuronAgent(copy), ((0, player.TEST), np.arange(2), 40)
    rows = task.play_team_by(lambda each: seen.append(each) or agent.act(each), *which)
    assert (rows == task.play_team(copy, *which)).all()
    assert len(seen) == 2 * rows[1].sum()
    assert (abs(np.array(seen)) <= task.bounds[1]).all()


@pytest.mark.parametrize(
    ("task", "learner", "settings", "words"),
    [
        (FIELD, "actor-critic", {}, "takes no other"),
        (FIELD, "ennc-ql", {}, "takes no other"),
        *((FIELD, "gng-q", {key: 1}, key) for key in ("baseline", "condense_starts", "searches")),
        (FIELD, "q", {"repair": 0.1}, "repair"),
        (FIELD, SARSA, {"keep_best": True}, "keep_best"),
        (FIELD, SARSA, {"alhpa": 1}, "alpha"),
        (FIELD, SARSA + "h", {}, "Sarsa"),
        (FIELD, "nowhere.py:Sarsa", {}, "no file"),
        (FIELD, str(EXAMPLES / "sarsa.py"), {}, "mine.py:NAME"),
    ],
)
def test_what_cannot_work_is_refused_in_advance(task, learner, settings, words):
    with pytest.raises(InputError, match=words):
        Recipe.of(task, learner, settings, reward=SHAPED)


SOUND = """class Mine:
    def __init__(self, env, rng): pass
    def learn(self, env): env.reset(); env.step(0)
    def act(self, observation): return 0
def reward(step): return 1
"""


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("pass", "1 / 0", r'(?s)to start: ZeroDivisionError.*mine.py", line 2'),
        ("step(0)", "step(5)", r'(?s)from 0 to 4, not 5.*mine.py", line 3'),
        ("step(0)", "step(1.0)", "whole number"),
        ("env.reset(); ", "", r"(?s)env.reset\(\) first.*line 3"),
        ("; env.step(0)", "", r"(?s)took no step.*line 3"),
        ("return 0", "return -1", r"(?s)in act.*not -1.*line 4"),
        ("return 0", "return {}[observation]", r"(?s)in act.*KeyError.*line 4"),
        ("return 0", "self.n = getattr(self, 'n', 0) + 1; return self.n % 5", "one answer"),
        ("def act", "def choose", r"needs a method act\(self, observation\)"),
        ("def learn(self, env)", "def learn(self)", r"needs a method learn\(self, env\)"),
        ("    def act", "    def save(self): pass\n    def act", "needs a method load"),
        ("env, rng", "env", r"must take \(env, rng\)"),
        ("env, rng", "env, rng, baseline=True", "Rename it"),
        ("reward(step)", "reward(a, b)", r"(?s)must take \(step\).*line 5"),
        *(
            ("return 1", f"return {wrong}", r"(?s)one finite number.*line 5")
            for wrong in ("float('nan')", "None", "[1]", "1e99", "'1'")
        ),
        ("return 1", "return step.nothing", r"(?s)reward reward failed.*line 5"),
        ("class Mine:", "class Mine", "SyntaxError.*line 1"),
    ],
)
def test_mistakes_are_named_with_their_line(tmp_path, old, new, words):
    (file := tmp_path / "mine.py").write_text(SOUND.replace(old, new))
    with pytest.raises((CodeError, InputError), match=words) as error:
        train(FIELD, f"{file}:Mine", BRIEF, reward=f"{file}:reward")
    assert "shepherd_ros" not in str(error.value).replace(str(tmp_path), "")


@pytest.mark.parametrize("learner", ["gng-q", "sarsa.py:Sarsa"])
def test_a_checkpoint_resumes_exactly_and_only_with_the_same_code(tmp_path, monkeypatch, learner):
    shutil.copytree(EXAMPLES, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    code = tmp_path / ("rewards.py" if learner == "gng-q" else "sarsa.py")
    code.write_text(code.read_text() + "def later(): import near\n")
    Path("near.py").write_text("import far\n")
    Path("far.py").write_text("")

    def recipe(reward="rewards.py:shaped"):
        return Recipe.of(FIELD, learner, BRIEF | {"episodes": 100}, reward=reward)

    whole, kept = Training(recipe()), tmp_path / "kept"
    for share in whole.run():
        if share < 0.6:
            checkpoint.save(whole, kept)
    resumed = checkpoint.resume(recipe(), kept)
    assert 0 < resumed.share < 1
    list(resumed.run())
    assert resumed.curve == whole.curve
    assert np.array_equal(resumed.policy().values, whole.policy().values)

    for other in (None, "rewards.py:thrifty"):
        with pytest.raises(InputError, match="another reward"):
            checkpoint.resume(recipe(other), kept)
    for edited in code, Path("near.py"), Path("far.py"):
        edited.write_text((text := edited.read_text()) + "# changed\n")
        with pytest.raises(InputError, match=r"another .* file"):
            checkpoint.resume(recipe(), kept)
        edited.write_text(text)
    Path("unrelated.py").write_text("")
    assert checkpoint.resume(recipe(), kept).share


@pytest.fixture
def command(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("field.yaml").write_text("size: [5, 5]\nsheep_range: 1\ntargets: [[2, 2]]")
    settings = [f"{key}={value}" for key, value in BRIEF.items()]
    return lambda *words: main(["train", "field.yaml", *words, "--set", *settings])


@pytest.mark.parametrize("learner", ["gng-q", "mine.py:Mine"])
def test_code_that_fails_early_leaves_nothing_in_the_way(command, capsys, learner):
    late = "calls = []\ndef reward(step): calls.append(1); return 1 / (len(calls) < 18)"
    Path("mine.py").write_text(SOUND + late)
    assert command("--learner", learner, "--reward", "mine.py:reward") == 1
    assert "line 7" in capsys.readouterr().err
    assert not list(Path().glob("*.npz*"))


def test_ctrl_c_keeps_the_policy_and_a_second_run_does_not_replace_it(command, capsys):
    stop = "env.step(0)\n        if env.episodes > 15: raise KeyboardInterrupt"
    Path("mine.py").write_text(
        SOUND.replace("env.reset(); env.step(0)", f"\n        env.reset(); {stop}")
    )
    assert command("--learner", "mine.py:Mine") == 130
    assert "cannot go on" in capsys.readouterr().err
    assert neuron_file.load("field-Mine.npz").made["finished"] is False
    assert command("--learner", "mine.py:Mine") == 2


def test_the_command_reports_the_learner_beside_its_file(command, capsys):
    assert not command("--learner", SARSA, "--json")
    facts = json.loads(capsys.readouterr().out)
    assert facts["poor"]
    assert facts["own"]["exact"]
    assert facts["own"]["learner"]["starts"] == 5
