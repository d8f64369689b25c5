"""Steps of learning a second, against plain Q-learning and against stepping MountainCar-v0."""

import random
import time
from collections import defaultdict
from dataclasses import replace

import gymnasium
import numpy as np
from harness import Ratio, seconds

from shepherd_ros.learning.training import Recipe, Training
from shepherd_ros.world import Scenario

LEARNERS = ("q", "gng-q", "i-gng-q")
GOALS = {"open-r3": 200, "mountain-car": 50}
TEN_TIMES = Scenario((37, 37), 3, [(18, 18)])  # 1,872,792 states


def gymnasium_speed(steps=50_000):
    env, actions = (
        gymnasium.make("MountainCar-v0"),
        np.random.default_rng(0).integers(3, size=steps),
    )
    env.reset(seed=0)

    def play():
        for action in actions.tolist():
            if any(env.step(action)[2:4]):
                env.reset()

    return steps / seconds(play)


def car_cell(seen):
    position, velocity = seen.tolist()
    return int(position // 0.09), int(velocity // 0.007)


def plain_q_speed(env, key, steps=100_000):
    """Steps a second of textbook Q-learning in plain Python. `key` names an observation's row."""
    rng, actions = random.Random(0), range(env.action_space.n)

    def learn():
        table = defaultdict(lambda: [0.0] * len(actions))
        row = table[key(env.reset(seed=0)[0])]
        for _ in range(steps):
            action = rng.choice(actions) if rng.random() < 0.1 else row.index(max(row))
            seen, reward, terminated, truncated, _ = env.step(action)
            following = table[key(seen)]
            row[action] += 0.1 * (reward + 0.95 * (not terminated) * max(following) - row[action])
            row = table[key(env.reset()[0])] if terminated or truncated else following

    return steps / seconds(learn)


def speed(task, name, since=0.0, **changes):
    """Steps a second, from the making of the learner or from a share of its episodes to the end.

    The kernels are compiled and loaded beforehand. Filling the memo and growing the gas count.
    """
    Training(Recipe.of(task, name, changes)).learner.warm_up()
    steps, began = 0, time.perf_counter()
    learner = Training(Recipe.of(task, name, changes)).learner
    total = learner.settings.episodes
    if since:
        learn_until(learner, int(total * since))
        steps, began = learner.steps, time.perf_counter()
    learn_until(learner, total)
    return (learner.steps - steps) / (time.perf_counter() - began)


def learn_until(learner, episodes):
    while learner.episodes < episodes:
        learner.learn(episodes)


def growth_in_cost(task, few, many, **changes):
    times = [1e9 / speed(task, "gng-q", 0.6, max_neurons=size, **changes) for size in (many, few)]
    name = f"a step with {many:,} neurons / with {few}, {task}"
    return Ratio(name, *times, "ns", at_most=many / few / 10)


def run():
    peer = gymnasium_speed()
    rates = {(task, name): speed(task, name) for task in GOALS for name in LEARNERS}
    for (task, name), rate in rates.items():
        what = f"{name} learning {task} / stepping MountainCar-v0"
        yield Ratio(what, rate, peer, "steps/s", at_least=GOALS[task])
    field = gymnasium.make("shepherd_ros.envs:Shepherd-v0", scenario="open-r3")
    for task, env, key in (
        ("open-r3", field, np.ndarray.tobytes),
        ("mountain-car", gymnasium.make("MountainCar-v0"), car_cell),
    ):
        what = f"q learning {task} / Q-learning in plain Python"
        yield Ratio(what, rates[task, "q"], plain_q_speed(env, key), "steps/s")
    quiet = rates["open-r3", "gng-q"]
    for noise in (0.05, 0.2):
        rate = speed(
            replace(Scenario.load("open-r3"), sheep_noise=noise), "gng-q", episodes=1_500_000
        )
        what = f"gng-q learning open-r3 with noise {noise} / without"
        yield Ratio(what, rate, quiet, "steps/s", at_least=0.5)
    rate = speed(TEN_TIMES, "gng-q", episodes=1_000_000, insertion_delay=5000)
    yield Ratio("gng-q learning 37 x 37 / stepping MountainCar-v0", rate, peer, "steps/s")
    yield growth_in_cost("open-r3", 100, 10_000)
    still = {"movement": 0, "insertion": "sample", "episodes": 30_000}
    yield growth_in_cost("mountain-car", 50, 5000, **still)
    brief = {"episodes": 60, "insertion_delay": 1}
    yield Ratio(
        "gng-q learning gym:MountainCar-v0 / stepping it",
        speed("gym:MountainCar-v0", "gng-q", **brief),
        peer,
        "steps/s",
    )
