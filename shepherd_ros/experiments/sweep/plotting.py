"""Drawing and saving a sweep's pictures, in several processes where that pays."""

from __future__ import annotations

import itertools
from collections.abc import Container
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from shepherd_ros.experiments.pictures import FORMATS, paper_style, save_formats
from shepherd_ros.experiments.sweep.plan import Arm, Sweep
from shepherd_ros.experiments.sweep.plots import Drawing, planned
from shepherd_ros.experiments.sweep.store import SweepResults
from shepherd_ros.experiments.workers import ONE_THREAD, Pool, WorkerError
from shepherd_ros.support.errors import ShepherdError

_WORTH_A_PROCESS = 3  # pictures, which take about twice as long as its start
_MOST_COPIED = 1_000_000  # numbers, over all the processes


def write_plots(results: SweepResults, cores: int = 1) -> None:
    pictures = [*planned(results).items()]
    with suppress(OSError):  # saving will name what is wrong with the folder
        _remove_spare_summaries(results.folder, dict(pictures))
    runs = {
        key: {part: it[part] for part in ("figures", "curve")}
        for key, it in results.records.items()
    }
    numbers = sum(len(it["figures"]) + sum(map(len, it["curve"].values())) for it in runs.values())
    shares = min(cores, len(pictures) // _WORTH_A_PROCESS, 1 + _MOST_COPIED // (1 + numbers))
    if shares < 2:
        _save(pictures)
        return
    arms = [arm.to_dict() for arm in results.sweep.arms]
    given = arms, [*results.sweep.seeds], str(results.folder), runs, dict(results.errors)
    with closing(Pool(shares - 1, env=ONE_THREAD)) as pool:
        others = [pool.submit(_save_share, *given, share, shares) for share in range(1, shares)]
        _save(pictures[::shares])
        for other in others:
            try:
                failure = other.result()
            except WorkerError as error:
                failure = f"drawing a picture {error}."
            if failure:
                raise ShepherdError(failure)


def _remove_spare_summaries(folder: Path, kept: Container[Path]) -> None:
    """An earlier drawing may have had more pages. What lacks one of our formats is the user's."""
    for page in itertools.count(2):
        if (stem := folder / f"summary-{page}") not in kept:
            paths = [stem.with_suffix(suffix) for suffix in FORMATS]
            if not all(path.is_file() for path in paths):
                return
            for path in paths:
                path.unlink()


@paper_style()
def _save(pictures: list[tuple[Path, Drawing]]) -> None:
    for stem, drawing in pictures:
        save_formats(drawing(), stem)


def _save_share(
    arms: list[Any], seeds: list[int], folder: str, runs: Any, errors: Any, share: int, shares: int
) -> str:
    """In a worker. Returns what went wrong, if anything."""
    sweep = Sweep("", [*map(Arm.from_dict, arms)], seeds)
    try:
        _save([*planned(SweepResults(sweep, Path(folder), runs, errors)).items()][share::shares])
    except ShepherdError as error:
        return str(error)
    return ""
