"""What a sweep's figures mean: which of them lead, which leave failures out, and their limits."""

from __future__ import annotations

import math

from shepherd_ros.experiments.intervals import Interval

LEADING = ("mean_rounds_all", "mean_steps")  # they count a failure as the limit
_SAVED = ("saved", "saved_deviation", "saved_min", "saved_max")
_SOLVED_ONLY = ("mean_rounds", "excess", *_SAVED)
_ROUNDS = (*LEADING, "mean_rounds", "median_rounds", "saved_deviation")
_WORDS = {
    "mean_rounds_all": "rounds (failure = limit)",
    "mean_steps": "steps (failure = limit)",
    "excess_all": "excess (failure = limit)",
    "mean_return": "return",
    "saved_all": "rounds saved (failure = limit)",
    "success": "share solved",
}


def is_solved_only(figure: str) -> bool:
    return _plain(figure) in _SOLVED_ONLY


def heading(figure: str) -> str:
    return f"{figure} (solved only)" if is_solved_only(figure) else figure


def axis_label(figure: str) -> str:
    return _WORDS.get(figure, heading(figure).replace("_", " "))


def limits(figure: str, most_rounds: float, returns: Interval, is_noisy: bool) -> Interval:
    """The least and the most that it can be."""
    name = _plain(figure)
    if name in ("success", "brought_in", "agreement"):
        return 0, 1
    if name in _ROUNDS:
        return 0, most_rounds
    if name in (*_SAVED, "saved_all"):
        return -most_rounds, most_rounds
    if name in ("excess", "excess_all"):  # with noise, luck may beat the optimum's average
        return -1 if is_noisy else 0, math.inf
    return returns if name == "mean_return" else (0, math.inf)


def _plain(figure: str) -> str:
    head, _, rest = figure.partition("_")
    return rest if head in ("without", "inner", "outer", "own") else figure
