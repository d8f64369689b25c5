"""A sweep's pictures: every arm's figures, their course over a key, the curves and the effects."""

from __future__ import annotations

import itertools
import math
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.ticker import LogLocator, NullFormatter, StrMethodFormatter

from shepherd_ros.experiments.pictures import draw_curve, labels, literal, new_figure
from shepherd_ros.experiments.sweep.comparisons import LineChart, comparisons
from shepherd_ros.experiments.sweep.figures import axis_label
from shepherd_ros.experiments.sweep.plan import Arm, written
from shepherd_ros.experiments.sweep.stats import Effect, Estimate, estimate
from shepherd_ros.experiments.sweep.store import SweepResults
from shepherd_ros.experiments.sweep.tables import headline

_MOST_ARMS = 56  # in one picture, which is then as high as the text of a page
_MOST_LINES = 10
_MOST_EFFECTS = 15
_MOST_PICTURES = 40  # of one kind
_MOST_PANELS = 3  # side by side
_MOST_TICKS = 8
_ROW = 0.15  # inches, for a line of text
_MARKERS = "osD^vP*"

Drawing = Callable[[], Any]  # of a figure
Pictures = Iterator[tuple[str, Drawing]]


def planned(results: SweepResults) -> dict[Path, Drawing]:
    """By the stems of their files. Call each within `paper_style`."""
    found: dict[Path, Drawing] = {}
    for kind in (_summaries, _comparisons, _curves, _effects):
        for name, drawing in itertools.islice(kind(results), _MOST_PICTURES):
            stem = re.sub(r"[^\w.-]+", "-", name.lower()).strip("-")[:100]
            while results.folder / stem in found:
                stem += "_"
            found[results.folder / stem] = drawing
    return found


def _summaries(results: SweepResults) -> Pictures:
    names, everything = _few(headline(results)), results.sweep.arms
    for page, arms in enumerate(_pages(everything) if names else [], 1):
        name = f"summary-{page}" if page > 1 else "summary"
        yield name, partial(_summary_figure, results, arms, names)


def _summary_figure(results: SweepResults, arms: Sequence[Arm], names: list[str]) -> Any:
    """A row for each arm: its seeds as dots, and their mean with its interval."""
    has_tasks = len({arm.task for arm in results.sweep.arms}) > 1
    texts = labels(f"{arm.task}: " * has_tasks + arm.label for arm in arms)
    rows = [text[:70] + _gaps(results, [arm]) for text, arm in zip(texts, arms, strict=True)]
    figure, panels = new_figure(len(names), len(names))
    figure.set_size_inches(7, 0.6 + _ROW * len(arms))
    for axes, name in zip(panels, names, strict=True):
        seeds = [list(results.values(arm, name).values()) for arm in arms]
        if any(seeds):
            places = np.arange(len(arms)).repeat([len(values) for values in seeds])
            axes.plot(np.concatenate(seeds), places, ".", color="0.7")
            means, lows, highs = _band([results.estimate(arm, name) for arm in arms])
            axes.errorbar(means, range(len(arms)), None, [means - lows, highs - means], "o")
            _scale(axes, "x", name, np.concatenate(seeds))
        axes.set(ylim=(len(arms) - 0.5, -0.5), yticks=range(len(arms)), yticklabels=[])
        axes.set_xlabel(axis_label(name).replace(" (", "\n("))
        axes.grid(axis="y")
    panels[0].set_yticklabels(rows)
    return figure


def _pages(arms: Sequence[Arm]) -> list[Sequence[Arm]]:
    """As few as will do, and equally full, so that no row is left alone on the last."""
    count = math.ceil(len(arms) / _MOST_ARMS)
    ends = [len(arms) * page // count for page in range(count + 1)]
    return [arms[first:end] for first, end in itertools.pairwise(ends)]


def _comparisons(results: SweepResults) -> Pictures:
    """The leading figure and the success over one varied key, with a line for each method."""
    for each in comparisons(results.sweep):
        arms = [arm for line in each.lines.values() for arm in line.values()]
        if not (names := _measured(results, arms)[:2]):
            continue
        name = f"by {each.key} {literal(arms[0].task)} {literal(each.rest)}"
        yield name, partial(_comparison_figure, results, each, arms, names)


def _comparison_figure(
    results: SweepResults, each: LineChart, arms: list[Arm], names: list[str]
) -> Any:
    figure, panels = new_figure(len(names), 1, 0.42 if names[1:] else 0.65)
    panels[0].get_gridspec().set_height_ratios([2.2, 1][: len(names)])
    for axes, name in zip(panels, names, strict=True):
        _draw_comparison(axes, results, each, name)
    lines = [label + _gaps(results, line.values()) for label, line in each.lines.items()]
    x = literal(each.key) + _limits(results, arms)
    _finish(figure, panels, x, lines, [arms[0].task, each.rest])
    return figure


def _gaps(results: SweepResults, arms: Iterable[Arm]) -> str:
    """For a label: a mean of the runs that did not crash may flatter."""
    keys = (arm.key(seed) for arm in arms for seed in results.sweep.seeds)
    return " (runs failed)" * any(key in results.errors for key in keys)


def _limits(results: SweepResults, arms: Sequence[Arm]) -> str:
    """For the x axis, where a line would rise and fall with what a failure costs."""
    if not results.unequal_limits(arms):
        return ""
    limits = [arm.max_rounds for arm in arms]
    return f"\n(the limit varies from {min(limits):,.0f} to {max(limits):,.0f})"


def _draw_comparison(axes: Any, results: SweepResults, each: LineChart, name: str) -> None:
    xs = np.array(each.values if each.is_numeric else range(len(each.values)), float)
    texts, everywhere = [*map(written, each.values)], []
    for series, (label, line) in zip(range(_MOST_LINES), each.lines.items(), strict=False):
        known = [at for at, text in enumerate(texts) if text in line]
        means, lows, highs = _band([results.estimate(line[texts[at]], name) for at in known])
        marker = "" if label in each.constant else _MARKERS[series % len(_MARKERS)]
        draw_curve(axes, xs[known], means, lows, highs, series, marker=marker, markersize=3)
        everywhere += [*means]
    if each.is_numeric and xs[0] > 0 and xs[-1] > 20 * xs[0]:
        axes.set_xscale("log")
    if len(xs) <= _MOST_TICKS or not each.is_numeric:
        axes.set_xticks(xs, labels(text.replace("null", "none") for text in texts))
        axes.tick_params(axis="x", which="minor", bottom=False, labelbottom=False)
    if not each.is_numeric and sum(map(len, texts)) > 45:
        axes.tick_params(axis="x", labelrotation=90)
    _scale(axes, "y", name, everywhere)


def _curves(results: SweepResults) -> Pictures:
    """At each point, a picture for each method whose settings are varied, and one for the rest."""
    groups: dict[tuple[Any, str], list[Arm]] = {}
    for arm in results.sweep.arms:
        if len(results.curve(arm, "mean_steps")[0]) > 1:
            is_varied = arm.varied.keys() - {*arm.scenario_keys}
            groups.setdefault((arm.point, arm.method if is_varied else ""), []).append(arm)
    for (_, method), arms in groups.items():
        about = [arms[0].task, arms[0].choice_of(of_scenario=True), method]
        yield " ".join(["curves", *labels(about)]), partial(_curve_figure, results, arms, about)


def _curve_figure(results: SweepResults, arms: list[Arm], about: list[str]) -> Any:
    first, shown = arms[0], arms[:_MOST_LINES]
    names = ["mean_steps", "success"] if results.values(first, "success") else ["mean_return"]
    names += ["neurons"] * any(results.curve(arm, "neurons")[1].any() for arm in shown)
    figure, panels = new_figure(len(names), 1, 0.36)
    for axes, name in zip(panels, names, strict=True):
        everywhere = []
        for series, arm in enumerate(shown):
            episodes, values = results.curve(arm, name)
            means, lows, highs = _band([estimate(at, *arm.limits(name)) for at in values.T])
            if name != "neurons" or values.any():  # a user's learner has none
                draw_curve(axes, episodes, means, lows, highs, series)
                everywhere += [*means]
        is_rounds = name == "mean_steps" and "scenario" in first.recipe
        _scale(axes, "y", "mean_rounds_all" if is_rounds else name, everywhere)
        axes.locator_params(axis="x", nbins=4, integer=True)
        axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    lines = [(a.choice_of(of_scenario=False) or a.method) + _gaps(results, [a]) for a in arms]
    _finish(figure, panels, "episodes", lines, about)
    return figure


def _effects(results: SweepResults) -> Pictures:
    for arms in results.sweep.studies():
        found = {name: results.effects(arms, name) for name in _few(headline(results))}
        found = {
            name: terms for name, terms in found.items() if terms and terms[0][1].share is not None
        }
        if not found:
            continue
        about = " ".join(labels([arms[0].task, arms[0].method]))
        yield f"effects {about}", partial(_effect_figure, found, about)


def _effect_figure(found: dict[str, list[tuple[str, Effect]]], about: str) -> Any:
    leading = next(iter(found.values()))
    order = np.argsort([abs(effect.size.mean) for _, effect in leading])[-_MOST_EFFECTS:]
    figure, panels = new_figure(len(found), len(found))
    figure.set_size_inches(7, 0.85 + 1.3 * _ROW * len(order))
    for axes, (name, terms) in zip(panels, found.items(), strict=True):
        means, lows, highs = _band([terms[at][1].size for at in order])
        axes.barh(range(len(order)), means, xerr=[means - lows, highs - means])
        axes.axvline(0, color="black", linewidth=0.6)
        axes.set(yticks=range(len(order)), yticklabels=[])
        axes.locator_params(axis="x", nbins=4)
        axes.set_xlabel(f"effect on {axis_label(name)}".replace(" (", "\n("))
    panels[0].set_yticklabels(labels(leading[at][0] for at in order))
    figure.suptitle(about)
    return figure


def _measured(results: SweepResults, arms: Sequence[Arm]) -> list[str]:
    return [name for name in headline(results) if any(results.values(arm, name) for arm in arms)]


def _few(names: list[str]) -> list[str]:
    """The first, and the last too if it is the policy's size."""
    size = ["neurons"] * ("neurons" in names)
    return [name for name in names if name not in size][: _MOST_PANELS - len(size)] + size


def _band(estimates: Sequence[Estimate | None]) -> Any:
    """Rows of the means and of the intervals' ends. Where the seeds agree, the band closes."""
    rows = [
        (each.mean, *(each.interval or [each.mean] * 2)) if each else [np.nan] * 3
        for each in estimates
    ]
    return np.array(rows, float).reshape(-1, 3).T


def _scale(axes: Any, axis: str, name: str, values: Any) -> None:
    """Logarithmic where a few large values would squeeze the rest into a line."""
    low, high = np.nanmin([np.inf, *values]), np.nanmax([-np.inf, *values])
    ticks = getattr(axes, f"{axis}axis")
    ticks.set_label_text(axis_label(name).replace(" (", "\n("))
    if 1 <= low < high / 10:
        axes.set(**{f"{axis}scale": "log", f"{axis}lim": (low / 1.3, high * 1.3)})
        ticks.set_major_locator(LogLocator(subs=(1, 3) if high < 100 * low else (1,)))
        ticks.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
        ticks.set_minor_formatter(NullFormatter())
        return
    if name == "success":
        axes.set(**{f"{axis}lim": (-0.05, 1.05), f"{axis}ticks": (0, 0.5, 1)})
        return
    axes.locator_params(axis=axis, nbins=4 if axis == "x" else 5, steps=(1, 2, 5, 10))
    axes.ticklabel_format(axis=axis, useOffset=False)


def _finish(figure: Any, panels: list[Any], x: str, lines: list[str], about: list[str]) -> None:
    """For panels above one another: their x axis, and a legend that hides no line."""
    for axes in panels:
        axes.grid()
        axes.tick_params(labelbottom=axes is panels[-1])
    panels[-1].set_xlabel(x)
    figure.align_ylabels(panels)
    shown = [text[:60] for text in labels(lines[:_MOST_LINES])]
    columns = max(1, min(len(shown), 56 // (max(map(len, shown)) + 7)))
    some = f"first {_MOST_LINES} of {len(lines)}" * (len(lines) > _MOST_LINES)
    panels[0].legend(
        panels[0].lines,
        shown,
        title=", ".join(filter(None, [*labels(about), some])),
        ncol=columns,
        loc="lower center",
        bbox_to_anchor=(0.43, 1),
        borderaxespad=0.1,
    )
    figure.set_figheight(figure.get_figheight() + _ROW * (1 + (len(shown) - 1) // columns))
