"""What the plots of an evaluation and of a training run say."""

import io
import math

import pytest

pytest.importorskip("numba")
pytest.importorskip("matplotlib")

from matplotlib.backends.backend_svg import RendererSVG

from shepherd_ros.experiments import curve_plots, pictures
from shepherd_ros.experiments.evaluation import Evaluator, plots
from shepherd_ros.experiments.evaluation.scores import Score
from shepherd_ros.learning.training import Point, Recipe, Training
from shepherd_ros.world import Scenario


def drawn(monkeypatch, module, plot, *given):
    figures = []
    monkeypatch.setattr(module, "save_picture", lambda figure, path: figures.append(figure))
    plot(None, *given)
    return figures[0]


def test_a_curve_of_solved_starts_ends_at_the_success(monkeypatch):
    scenario = Scenario((7, 7), 1, [(3, 3)], dogs=1, sheep=1, max_rounds=10)
    score = (evaluator := Evaluator(scenario, 200)).run("gcc")
    failed = Score("/home/me/dog.py:Dog", 200, error="It crashed.")
    figure = drawn(monkeypatch, plots, plots.plot_scores, evaluator, [score, failed])
    (axes,) = (each for each in figure.axes if each.get_legend())
    assert 0 < score.success < 0.9
    assert axes.lines[0].get_ydata()[-1] == pytest.approx(100 * score.success)
    band = axes.collections[0].get_paths()[0].vertices
    assert band[:, 1].max() == pytest.approx(100 * score.success_interval[1])
    keys = {each.get_text() for each in axes.get_legend().get_texts()}
    assert {"gcc", "dog.py:Dog: failed", "an unsolved start"} <= keys
    assert f"{100 * score.success:g}% solved" in figure.axes[0].get_title()


@pytest.mark.parametrize("count", [1, 7, 30])
def test_bands_that_overlap_do_not_hide_their_curves(count):
    _, (axes,) = pictures.new_figure(1, 1)
    for series in range(count):
        pictures.draw_curve(axes, [0, 1], [1, 1], [0, 0], [2, 2], series)
    assert 0.499 < math.prod(1 - band.get_alpha() for band in axes.collections) < 0.81


@pictures.paper_style()
def test_one_layout_leaves_room_for_long_labels_in_vectors_too():
    figure, (axes,) = pictures.new_figure(1, 1)
    figure.set_figwidth(7)
    axes.set(xticks=[], yticks=[0], yticklabels=["gng-q insertion_delay=400 max_age=500 " * 2])
    pictures.fix_layout(figure)
    figure.set_dpi(72)
    assert 0 < figure.get_tightbbox(RendererSVG(1, 1, io.StringIO())).x0 < 0.1


def test_a_learning_curve_lies_on_bands_within_what_is_possible(monkeypatch):
    settings = {"episodes": 200, "evaluate_every": 50, "validation_starts": 8}
    training = Training(recipe := Recipe.of("arena", "q", settings))
    list(training.run())
    steps = recipe.task.max_steps
    for key, least, most in (
        ("success", 0, 1),
        ("mean_steps", 0, steps),
        ("mean_return", -steps, 0),
    ):
        bands = [(*curve_plots.band(it, key, recipe), getattr(it, key)) for it in training.curve]
        assert all(least <= low <= mean <= high <= most for low, high, mean in bands)
        assert any(low < high for low, high, _ in bands)
    known = Point(1, 1, 0, None, 50.0, -3.0, return_sd=math.sqrt(8))
    assert curve_plots.band(known, "mean_return", recipe) == pytest.approx((-5.365, -0.635), 1e-3)
    assert curve_plots.band(known._replace(return_sd=1e3), "mean_return", recipe) == (-steps, 0)
    training.curve = [Point(*point[:7])._replace(neurons=0) for point in training.curve]
    training.curve[-1] = training.curve[-1]._replace(phase="last")
    figure = drawn(monkeypatch, curve_plots, curve_plots.plot_curve, training)
    assert [axes.get_ylabel() for axes in figure.axes] == ["share solved", "mean steps"]
    keys = [each.get_text() for each in figure.axes[0].get_legend().get_texts()]
    assert keys == ["learning", "last", "95% interval"]
    for span in (2, 30, 5000):  # the axis can be read, however few powers of ten it holds
        training.curve = [training.curve[0]._replace(steps=n) for n in (1200, 1200 * span)]
        axes = drawn(monkeypatch, curve_plots, curve_plots.plot_curve, training).axes[-1]
        low, high = axes.get_xlim()
        assert sum(low <= tick <= high for tick in axes.get_xticks()) >= 2
