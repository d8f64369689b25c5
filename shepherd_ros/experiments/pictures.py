"""All that a plot of results needs: its file, its panels, the paper style, and curves."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure

from shepherd_ros import outputs
from shepherd_ros.support.errors import InputError
from shepherd_ros.view.labels import labels, literal
from shepherd_ros.view.paper import (
    COLUMN,
    MOST_MARKS,
    fix_layout,
    line_style,
    paper_style,
    save_picture,
)
from shepherd_ros.view.plain import draw_field

__all__ = [
    "SHADING",
    "add_colour_bar",
    "draw_curve",
    "draw_field",
    "draw_unsolved",
    "labels",
    "line_style",
    "literal",
    "new_figure",
    "new_picture",
    "paper_style",
    "save_formats",
    "save_picture",
]

SUFFIXES = (".png", ".svg", ".pdf", ".jpg")
FORMATS = (".png", ".pdf", ".svg")  # of each picture in a folder that we keep
# From light to dark, and nowhere as pale as the ground or the goal.
SHADING = LinearSegmentedColormap.from_list("shading", ["#C4E0F3", "#4B9BD0", "#06244F"])
UNSOLVED: dict[str, Any] = {"ls": "", "marker": "x", "color": "#D55E00"}
_TITLE = 0.3  # inches


def new_picture(name: str | os.PathLike[str]) -> Path:
    """Where a plot can be saved. Call it before the work that the plot shows."""
    if Path(name).suffix.lower() not in SUFFIXES:
        raise InputError(f"--plot: {name} must end in one of {', '.join(SUFFIXES)}.")
    return outputs.new_path(name)


@paper_style()
def new_figure(panels: int, columns: int, shape: float = 0.8) -> tuple[Figure, list[Any]]:
    """As wide as a paper's column, or with several columns as its page.

    `shape` is a panel's height over its width. Draw on it within `paper_style`.
    """
    rows = -(-panels // columns)
    width = COLUMN * max(min(columns, 2), columns / 2)
    height = rows * shape * width / columns + _TITLE
    figure = Figure(figsize=(width, height), constrained_layout=True)
    return figure, [figure.add_subplot(rows, columns, 1 + panel) for panel in range(panels)]


def save_formats(figure: Figure, stem: Path) -> None:
    """Write STEM.png, STEM.pdf and STEM.svg, over older ones: for a folder that we keep."""
    fix_layout(figure)
    for suffix in FORMATS:
        save_picture(figure, stem.with_name(stem.name + suffix), replace=True)


def draw_curve(
    axes: Any,
    xs: Any,
    means: Any,
    lows: Any = None,
    highs: Any = None,
    series: int = 0,
    **line: Any,
) -> Any:
    """The line of series number `series`, on its band. The band has a gap where an end is NaN."""
    line = line_style(series) | ({"marker": "o"} if len(xs) == 1 else {}) | line
    (drawn,) = axes.plot(xs, means, **line)
    if lows is not None:
        ends = np.array([lows, highs], float)
        if len(xs) == 1:
            axes.plot([*xs] * 2, ends.ravel(), color=drawn.get_color(), alpha=0.4, linewidth=2)
        else:
            axes.fill_between(xs, *ends, color=drawn.get_color(), linewidth=0, label="_band")
            bands = [each for each in axes.collections if each.get_label() == "_band"]
            for band in bands:  # however many overlap, half of the paper shows through
                band.set_alpha(min(0.2, 1 - 0.5 ** (1 / len(bands))))
    return drawn


def add_colour_bar(panels: Sequence[Any], shown: Any, label: str) -> None:
    """One for all these panels."""
    shrink = min(0.8, 1.6 / panels[0].get_gridspec().nrows)
    bar = panels[0].figure.colorbar(shown, ax=list(panels), shrink=shrink, aspect=25)
    bar.set_label(label, fontsize=7)
    bar.solids.set(rasterized=False, edgecolor="face")  # the edges close the seams in a PDF


def draw_unsolved(axes: Any, xs: Any, ys: Any, size: float) -> None:
    """Crosses on a map of starts, with a white edge that shows on any shade."""
    for edge in ({"color": "white", "mew": size / 2}, {"mew": size / 4}):
        axes.plot(xs, ys, ms=size, rasterized=len(xs) > MOST_MARKS, **UNSOLVED | edge)
