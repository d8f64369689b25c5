"""Turn recorded episodes into a table or a picture."""

from __future__ import annotations

import csv
import io
from collections.abc import Callable, Iterable, Iterator
from itertools import zip_longest
from pathlib import Path
from typing import Any

from shepherd_ros.messages.codec import Codec, codec_for
from shepherd_ros.outputs import atomic, csv_text
from shepherd_ros.recording.bag import DamageError
from shepherd_ros.runtime.steps import Episode, Step
from shepherd_ros.support.errors import InputError
from shepherd_ros.view.labels import without_folders

COLUMNS = (
    *("scenario", "controller", "seed", "episode", "take", "round", "seconds", "cause", "outcome"),
    *("agent", "index", "x", "y"),
)


def export(
    path: Path, steps: Iterable[Step], writer: Callable[..., None] | None = None, **options: Any
) -> None:
    """Write the format that the suffix names. A picture takes `size`, and a GIF also `rate`.

    A PNG may be `plain`. A `writer` is called instead, with the path, steps and options.
    Of a damaged bag it writes all that comes before the damage, and then raises DamageError.
    """
    steps = iter(steps)
    first, damage = next(steps), []

    def readable() -> Iterator[Step]:
        yield first
        try:
            yield from steps
        except DamageError as error:
            damage.append(error)

    if writer:
        writer(path, readable(), **options)
    elif path.suffix.lower() == ".csv":
        _write_csv(path, first.episode.setup.scenario.kind, readable())
    else:
        _write_picture(path, first.episode, readable(), options)
    if damage:
        raise DamageError(f"{damage[0]} {path} has only what could be read.")


def _write_csv(path: Path, kind: str, steps: Iterable[Step]) -> None:
    """A row for each agent in each state, with the action that led there."""
    with atomic(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
        codec = codec_for(kind)
        file.write(_fields((*COLUMNS, *codec.COLUMNS)) + "\n")
        firsts: dict[str, Step] = {}
        for step in steps:
            first = firsts.get(step.episode.run)
            if first is None or first.episode is not step.episode:
                first = firsts[step.episode.run] = step
            if (other := step.episode.setup.scenario.kind) != kind:
                raise InputError(
                    f"{step.episode.bag}: is of a {other}, whose columns are not those of the "
                    f"{kind} before it. Export each world's bags by themselves."
                )
            file.write(_rows(codec, step, (step.nanoseconds - first.nanoseconds) / 1e9))


def _write_picture(
    path: Path, episode: Episode, steps: Iterable[Step], options: dict[str, Any]
) -> None:
    from shepherd_ros.view.gif import write_gif
    from shepherd_ros.view.pictures import write_paths

    setup = episode.setup
    draw = write_gif if path.suffix.lower() == ".gif" else write_paths
    (title,) = without_folders([setup.controller])
    snapshots = (step.snapshot for step in one_episode(steps))
    draw(path, setup.scenario, snapshots, title=title, **options)


def one_episode(steps: Iterable[Step]) -> Iterator[Step]:
    """The steps, unless they are of several episodes."""
    episode = None
    for step in steps:
        if step.episode is not (episode := episode or step.episode):
            raise InputError(
                "a picture shows one episode, and there are several. Choose one, as with "
                f"--episode {episode.number}; `shepherd inspect` lists them."
            )
        yield step


def _rows(codec: Codec, step: Step, seconds: float) -> str:
    """An agent's own fields are numbers and words of ours, so only the shared ones need `csv`.

    That module looks at every character, which would double the time for a flock.
    """
    episode, now = step.episode, step.snapshot
    names = csv_text(episode.setup.scenario.name), csv_text(episode.setup.controller)
    when = now.seed, now.episode, episode.take, now.round, f"{seconds:.6f}"
    shared = _fields((*names, *when, now.cause.name.lower(), now.outcome.word)) + ","
    state, columns = now.state, codec.columns
    rows = [""]
    for agent, cells, actions in (
        ("dog", now.state.dogs, now.dog_actions),
        ("sheep", now.state.sheep, now.sheep_actions),
    ):
        row, is_sheep = agent + ",%s" * (3 + len(codec.COLUMNS)) + "\n", agent == "sheep"
        rows += [
            row % (index, *cell, *columns(action, state, index if is_sheep else None))
            for index, (cell, action) in enumerate(zip_longest(cells, actions[: len(cells)]))
        ]
    return shared.join(rows)


def _fields(values: Iterable[Any]) -> str:
    """A line of CSV without its end."""
    csv.writer(text := io.StringIO()).writerow(values)
    return text.getvalue().removesuffix("\r\n")
