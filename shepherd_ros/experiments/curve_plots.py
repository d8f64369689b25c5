"""The picture of one training run: its learning curve, on bands from the validation episodes."""

from __future__ import annotations

import math
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.patches import Patch
from matplotlib.ticker import LogFormatter

from shepherd_ros.experiments.intervals import Interval, student, wilson
from shepherd_ros.experiments.pictures import draw_curve, new_figure
from shepherd_ros.learning.training import Point, Recipe, Training
from shepherd_ros.view.labels import literal
from shepherd_ros.view.paper import COLUMN, add_legend, paper_style, save_picture

_NO_BAND = math.nan, math.nan
_NAMES = {"success": "share solved", "mean_steps": "mean steps", "mean_return": "mean return"}


@paper_style()
def plot_curve(path: Path, training: Training) -> None:
    """Against the steps played, with a line for each phase."""
    curve, recipe = training.curve, training.recipe
    shown = ["mean_return" if curve[-1].success is None else "success", "mean_steps"]
    shown += ["neurons"] * any(point.neurons for point in curve)
    figure, panels = new_figure(len(shown), 1, 0.4)
    for axes, key in zip(panels, shown, strict=True):
        for number, phase in enumerate(dict.fromkeys(point.phase for point in curve)):
            own = [point for point in curve if point.phase == phase]
            xs, ys = [point.steps for point in own], [getattr(point, key) for point in own]
            lows, highs = np.transpose([band(point, key, recipe) for point in own])
            draw_curve(axes, xs, ys, lows, highs, number, label=phase)
        axes.set(ylabel=_NAMES.get(key, key), xscale="log")
        axes.tick_params(axis="x", which="both", labelbottom=False)
        axes.grid()
        if key in ("neurons", "mean_steps"):
            _spread_out(axes)
    low, high = panels[-1].get_xlim()
    if high < 100 * low:  # which may hold just one power of ten, and so one number
        for axes in panels:
            axes.set_xscale("linear")
            axes.autoscale(axis="x")
            axes.locator_params(axis="x", nbins=4, integer=True)
            axes.xaxis.set_major_formatter("{x:,.0f}")
    panels[-1].set_xlabel("steps played")
    panels[-1].tick_params(axis="x", labelbottom=True)
    keys, starts = panels[0].get_legend_handles_labels()[0], recipe.settings.validation_starts
    keys.append(Patch(color=keys[0].get_color(), alpha=0.2, lw=0, label="95% interval"))
    add_legend(panels[0], keys, COLUMN - 0.3)
    names = f"{literal(recipe.learner)} on {literal(recipe.task.name)}"
    figure.suptitle(f"{names}\none run, played greedily from {starts:,} starts", fontsize=8)
    figure.align_ylabels()
    save_picture(figure, path)


def band(point: Point, key: str, recipe: Recipe) -> Interval:
    """How sure a point's figure is, from its episodes. Old checkpoints lack their spread."""
    count, mean = recipe.settings.validation_starts, getattr(point, key)
    if key == "success":
        return wilson(round(mean * count), count)
    spread = {"mean_steps": point.steps_sd, "mean_return": point.return_sd}.get(key)
    if spread is None:
        return _NO_BAND
    limits = (1, recipe.task.max_steps) if key == "mean_steps" else recipe.task.return_limits
    return student(mean, spread / math.sqrt(count), count, *limits)


def _spread_out(axes: Any) -> None:
    """Logarithmic, where the first points would squeeze the rest into a line."""
    low, high = axes.dataLim.intervaly
    if 0 < low < high / 10:
        axes.set_yscale("log")
        axes.yaxis.set_major_formatter("{x:,.0f}")
        axes.yaxis.set_minor_formatter(LogFormatter(minor_thresholds=(1.5, 0.4)))
