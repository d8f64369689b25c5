"""A sweep's statistics, tables and pictures flatter no failure, and show nothing impossible."""

import csv
import itertools
import shutil
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

pytest.importorskip("numba")

from scipy import stats as scipy_stats

from shepherd_ros.experiments.sweep import file, plotting, run, runner, stats, store, tables
from shepherd_ros.experiments.sweep.plan import Arm, Sweep
from shepherd_ros.support.errors import ShepherdError

LIMIT = 100
STUDY = f"""\
scenarios: arena
learners: [{{learner: q, name: weak}}, {{learner: q, name: good, settings: {{episodes: 9}}}}]
settings: {{max_rounds: {LIMIT}}}
factorial: {{sheep_range: [1, 2]}}
seeds: 2
"""


@pytest.fixture(scope="module")
def sweep(tmp_path_factory):
    (path := tmp_path_factory.mktemp("study") / "s.yaml").write_text(STUDY)
    return file.load(path)


def record(success, rounds):
    charged = success * rounds + (1 - success) * LIMIT
    figures = {"success": success, "mean_rounds": rounds, "mean_rounds_all": charged}
    curve = {"success": [0, success], "mean_steps": [LIMIT, charged], "neurons": [2, rounds]}
    return {"figures": figures | {"neurons": rounds}, "curve": curve | {"episodes": [1, 2]}}


def results_of(sweep, folder, pairs):
    keys = [arm.key(seed) for arm in sweep.arms for seed in sweep.seeds]
    records = {key: record(*pair) for key, pair in zip(keys, pairs, strict=True)}
    return store.SweepResults(sweep, folder, records, {})


def rows(path):
    return list(csv.DictReader(path.read_text().splitlines()))


def test_intervals_are_those_of_a_t_test():
    first, second = np.random.default_rng(0).normal(size=(2, 6)).tolist()
    expected = scipy_stats.ttest_1samp(first, 0).confidence_interval()
    assert stats.estimate(first).interval == pytest.approx(tuple(expected))
    gap = stats.paired(dict(enumerate([*first, 99.0])), dict(reversed([*enumerate(second)])))
    expected = scipy_stats.ttest_rel(first, second).confidence_interval()
    assert gap.interval == pytest.approx(tuple(expected))


def test_effects_ignore_what_a_seed_adds_and_seeds_that_a_cell_lacks():
    cells = {
        (a, b): {seed: 100 * seed + 3 * a + 4 * a * b for seed in range(3)}
        for a, b in itertools.product((-1, 1), repeat=2)
    }
    cells[1, 1][7] = 1e6
    found = [(*each.size, each.share) for each in stats.effects(cells)]
    assert found == [(3, 3, None, 9 / 25), (3, 0, None, 0), (3, 4, None, 16 / 25)]


def test_a_dog_that_solves_only_the_easy_starts_looks_worse(sweep, tmp_path):
    results = results_of(sweep, tmp_path, ([(0.25, 10)] * 2 + [(1, 18)] * 2) * 2)
    lines = tables.summary_text(results).splitlines()
    cells = [[cell.strip() for cell in line.split("|")[2:-1]] for line in lines if "|" in line]
    assert cells[0][2:] == ["mean_rounds_all", "success", "neurons", "mean_rounds (solved only)"]
    assert [row[2] for row in cells[2:4]] == ["77.50", "18"]
    assert cells[9][:3] == ["good sheep_range=2", "weak", "-59.50"]
    tables.write_tables(results)
    for name in ("summary.csv", "effects.csv"):
        marks = {row["figure"]: row["solved_only"] for row in rows(tmp_path / name)}
        assert (next(iter(marks)), marks["success"], marks["mean_rounds"]) == (
            ("mean_rounds_all", "false", "true")
        )


@pytest.mark.parametrize("successes", [[0.99996], [1, 0.99999], [1] * 99 + [0.9]])
def test_a_rare_failure_is_not_rounded_away(successes):
    assert tables.shown(stats.estimate(successes, 0, 1)).startswith("0.99")


@settings(max_examples=10, deadline=None)
@given(st.lists(st.tuples(st.floats(0, 1), st.integers(1, LIMIT)), min_size=8, max_size=8))
def test_no_table_holds_an_impossible_interval(sweep, tmp_path_factory, pairs):
    folder = tmp_path_factory.mktemp("tables")
    tables.write_tables(results_of(sweep, folder, pairs))
    for row in rows(folder / "summary.csv") + rows(folder / "effects.csv"):
        most = {"success": 1, "neurons": np.inf}.get(row["figure"], LIMIT)
        own = (-most / 2, most / 2) if "effect" in row else (0, most)
        for prefix, (low, high) in ("", own), ("difference_", (-most, most)):
            if row.get(f"{prefix}low"):
                ends = float(row[f"{prefix}low"]), float(row[f"{prefix}high"])
                assert low - 1e-9 <= ends[0] <= ends[1] <= high + 1e-9


@pytest.fixture
def drawn(monkeypatch):
    figures = {}
    monkeypatch.setattr(plotting, "save_formats", lambda it, at: figures.update({at.name: it}))
    return figures


def test_a_limit_that_varies_and_runs_that_failed_are_shown(tmp_path, drawn):
    (path := tmp_path / "s.yaml").write_text(
        "scenarios: arena\nlearners: [q, gng-q]\ngrid: {max_rounds: [100, 400]}\nseeds: 1"
    )
    sweep = file.load(path)
    assert "goes from" not in tables.summary_text(results_of(sweep, tmp_path, [(1, 10)] * 4))
    results = results_of(sweep, tmp_path, [(0.5, 10)] * 4)
    results.errors[key := sweep.arms[3].key(0)] = "it crashed"
    del results.records[key]
    assert "max_rounds goes from 100 to 400" in tables.summary_text(results)
    plotting.write_plots(results)
    rounds, success = drawn["by-max_rounds-arena"].axes
    assert "from 100 to 400" in success.get_xlabel()
    for texts, marked in (
        (rounds.get_legend().get_texts(), [False, True]),
        (drawn["curves-arena-max_rounds-100"].axes[0].get_legend().get_texts(), [False, False]),
        (drawn["summary"].axes[0].get_yticklabels(), [False, False, False, True]),
    ):
        assert ["runs failed" in text.get_text() for text in texts] == marked


def test_the_pictures_have_a_line_and_a_possible_band_for_each_method(sweep, tmp_path, drawn):
    results = results_of(sweep, tmp_path, [(0.43, 10), (0.97, 20), (1, 18), (1, 19)] * 2)
    assert "goes from" not in tables.summary_text(results)
    assert "0.70 [0.00, 1.00]" in tables.summary_text(results)
    plotting.write_plots(results)
    rounds, success = drawn["by-sheep_range-arena"].axes
    assert [text.get_text() for text in rounds.get_legend().get_texts()] == ["weak", "good"]
    assert rounds.lines[1].get_xydata().tolist() == [[1, 18.5], [2, 18.5]]
    curves = drawn["curves-arena-sheep_range-2"].axes
    assert all(tick.is_integer() for tick in curves[-1].get_xticks())
    for axes, most in (rounds, LIMIT), (success, 1), (curves[0], LIMIT), (curves[1], 1):
        weak, _ = (band.get_paths()[0].vertices[:, 1] for band in axes.collections)
        assert (weak.min(), weak.max()) == (0, most)


@pytest.mark.parametrize(("arms", "rows"), [(45, [45]), (57, [28, 29])])
def test_a_summary_fills_one_picture_or_is_shared_evenly(arms, rows, tmp_path, drawn):
    sweep = Sweep("s", [Arm("t", f"m{i}", {}, (), {"i": i}) for i in range(arms)], [0])
    records = {key: {"figures": {"mean_steps": 1}, "curve": {}} for key in sweep.runs()}
    older = [f"summary-{page}.{end}" for page in (2, 3) for end in ("pdf", "png", "svg")]
    users = ["summary-4.pdf", "summary-old.png"]
    for name in older + users:
        (tmp_path / name).touch()
    plotting.write_plots(store.SweepResults(sweep, tmp_path, records, {}))
    assert [len(figure.axes[0].get_yticks()) for figure in drawn.values()] == rows
    assert sorted(path.name for path in tmp_path.iterdir()) == older[: 3 * len(rows) - 3] + users


@pytest.mark.parametrize("learner", ["q", "'mine.py:Mine'"])
@pytest.mark.parametrize(
    ("task", "least", "most"),
    [("mountain-car", -2000, 0), ("random-world", -200, 0), ("office", 0, 100), ("arena", -96, 0)],
)
def test_the_interval_of_a_return_is_possible(task, least, most, learner, tmp_path):
    (tmp_path / "mine.py").touch()
    learner = learner if task == "arena" else learner.replace("q", "gng-q")
    (path := tmp_path / "s.yaml").write_text(f"tasks: {task}\nlearners: {learner}\nseeds: 2")
    (arm,) = (sweep := file.load(path)).arms
    records = {
        arm.key(seed): {"figures": {"mean_return": value, "own_mean_return": value}}
        for seed, value in enumerate([least + 1, most - 1])
    }
    results = store.SweepResults(sweep, tmp_path, records, {})
    for figure in ("mean_return", "own_mean_return"):
        assert results.estimate(arm, figure).interval == (least, most)


@pytest.mark.parametrize(
    ("lines", "advised"),
    [
        ("scenarios: big.yaml\ncontrollers: planner", 2),
        ("scenarios: big.yaml\ncontrollers: planner\nstarts: 1000", None),
        ("scenarios: pen\ncontrollers: planner", None),
        ("scenarios: scatter\ncontrollers: [lama, dog.py]", 50),
        ("scenarios: scatter\ncontrollers: lama", None),
    ],
)
def test_a_default_of_starts_that_may_take_hours_is_announced(lines, advised, tmp_path, capsys):
    targets = [[x, y] for x in range(20, 38) for y in range(20, 38)]
    (tmp_path / "big.yaml").write_text(
        f"size: [60, 60]\nsheep_range: 2\nsheep: 300\ntargets: {targets}"
    )
    (tmp_path / "dog.py").touch()
    (path := tmp_path / "s.yaml").write_text(lines)
    sweep = file.load(path)
    assert {arm.recipe["starts"] for arm in sweep.arms} == {1000}
    runner.announce_long_runs(sweep, sweep.runs())
    assert not capsys.readouterr().err  # all are done
    runner.announce_long_runs(sweep, {})
    told = capsys.readouterr().err
    assert f"add 'starts: {advised}'" in told if advised else not told


def test_the_rounds_saved_charge_for_failures_too(tmp_path):
    (path := tmp_path / "s.yaml").write_text(
        "scenarios: arena\ncontrollers: [gcc, optimal]\nversus: optimal\nsettings: {max_rounds: 12}"
    )
    gcc, best = (
        run.carry_out(arm.recipe, 0, arm.bundle)["figures"] for arm in file.load(path).arms
    )
    assert gcc["success"] < best["success"]
    assert gcc["saved_all"] == pytest.approx(best["mean_rounds_all"] - gcc["mean_rounds_all"])


def test_another_process_draws_its_share_and_reports_a_failure(tmp_path, drawn, monkeypatch):
    arms = [Arm("t", "m", {"k": k}, (), {"k": k}, axes=("k",)) for k in (1, 2)]
    sweep = Sweep("s", arms, [0])
    records = {key: {"figures": {"mean_steps": 1}, "curve": {}} for key in sweep.runs()}
    monkeypatch.setattr(plotting, "_WORTH_A_PROCESS", 1)
    (tmp_path / "by-k-t.pdf").mkdir()
    with pytest.raises(ShepherdError, match=r"by-k-t\.pdf: cannot be written"):
        plotting.write_plots(store.SweepResults(sweep, tmp_path, records, {}), 2)
    assert [*drawn] == ["summary"]
    assert [path.name for path in tmp_path.glob("*.png")] == ["by-k-t.png"]


def test_a_folder_of_format_1_is_tabulated(tmp_path):
    shutil.copytree(Path(__file__).parents[1] / "data/sweep-v1", tmp_path, dirs_exist_ok=True)
    records = store.read_runs(tmp_path)
    arms = [Arm("open-r1", "gcc", {}, (), each["recipe"]) for each in records.values()]
    text = tables.summary_text(store.SweepResults(Sweep("old", arms, [0]), tmp_path, records, {}))
    assert "mean_rounds (solved only)" in text and "27.94" in text
