"""A report of `shepherd reproduce` stands alone, and can be made from a run that was cut short."""

import json
import re
from importlib import metadata
from pathlib import Path

import pytest

pytest.importorskip("numba")

from shepherd_ros.experiments.reproduce import origin, report, tables
from shepherd_ros.experiments.reproduce.origin import Origin
from shepherd_ros.experiments.sweep import file, store
from shepherd_ros.experiments.sweep.store import SweepResults
from shepherd_ros.version import VERSION

ONLY = "reproduce", "--report-only", "--out", "r"


def words_of(parts):
    return " ".join(" ".join(parts).split())


@pytest.fixture
def cut_short(tmp_path, monkeypatch):
    """A full run of the office that has seeds 0, 1 and 3, and a part of seed 2."""
    monkeypatch.setattr(report, "write_plots", lambda *_: None)  # which is slow
    (folder := tmp_path / "r" / "office").mkdir(parents=True)
    sweep = file.load("office")
    Origin.begin(sweep, True, folder, False)
    for key, (arm, seed) in sweep.runs().items():
        if seed < 4 and (seed, arm) != (2, sweep.arms[-1]):
            figures = {"success": (0.1, 0.9, 0, 0)[seed], "neurons": 10}
            store.save_run(folder, key, {"recipe": arm.recipe, "figures": figures, "curve": {}})
    return folder


def test_the_finished_seeds_give_a_report_that_stands_alone(
    cut_short, shepherd_here, tmp_path, monkeypatch
):
    monkeypatch.setattr(origin, "software", lambda: "a later release")
    assert "2 of 5 seeds" in shepherd_here(*ONLY).stdout
    text = words_of([(tmp_path / "r" / "report.md").read_text(encoding="utf-8")])
    for expected in (
        "`shepherd reproduce office --full --seeds 2 --out report`",
        f"shepherd_ros {VERSION}+",
        f"numba {metadata.version('numba')}",
        "Seeds: 0 to 1, which is as far as a run of 5",
        "scored: 4,000 drawn",
        "| 0.6915 | 0.50 [0.00, 1.00] |",
        "| preset | default | default | default | thesis |",
        "| cycles | 30 | | | 2000 |",
        "lacks its map",
    ):
        assert expected in text
    assert not re.search(
        rf"{tmp_path.name}|{re.escape(str(Path(origin.__file__).parents[3]))}", text
    )


def test_a_resumed_run_names_each_install(cut_short, monkeypatch):
    sweep, first = file.load("office"), origin.this_install()
    assert Origin.begin(sweep, True, cut_short, True).installs == [first]
    monkeypatch.setattr(origin, "this_install", lambda: "second")
    assert Origin.begin(sweep, True, cut_short, True).installs == [first, "second"]
    assert Origin.begin(sweep, True, cut_short, False).installs == ["second"]


@pytest.mark.parametrize(
    ("spoil", "words", "message"),
    [
        (lambda path: path.unlink(), [], "holds no runs"),
        (lambda path: path.write_text("{"), [], "missing or damaged"),
        (lambda path: path.write_text(json.dumps({"version": 99})), [], "newer shepherd_ros"),
        (lambda path: [run.unlink() for run in path.parent.glob("runs/*-0.json")], [], "0 of 5"),
        (str, ["mountain-car"], "missing or damaged"),
        (str, ["--seeds", 1], "every finished seed"),
    ],
)
def test_what_cannot_be_reported_says_why(spoil, words, message, cut_short, shepherd_here):
    spoil(cut_short / origin.FILE)
    done = shepherd_here(*ONLY, *words)
    assert done.returncode == 2
    assert message in done.stderr


@pytest.mark.parametrize("name", report.EXPERIMENTS)
def test_every_experiment_lists_its_differences(name):
    text = words_of(tables.differences(name))
    assert "| difference | why |" in text
    assert ("exclude a dog in the sheep's sight" in text) == name.startswith("shepherding")


@pytest.mark.parametrize("name", ["shepherding", "shepherding-printed"])
def test_a_learner_that_mostly_fails_is_shown_to_save_nothing(name, tmp_path):
    sweep, figures = file.load(name, True), {"mean_rounds_all": 250}
    for kind in ("", "inner_", "outer_"):
        figures |= {f"{kind}success": 0.25, f"{kind}saved": 77, f"{kind}saved_max": 77}
    records = {key: {"figures": figures} for key in sweep.runs()}
    for table in tables.published(name):
        text = words_of(tables.side_by_side(table, SweepResults(sweep, tmp_path, records, {})))
        assert "| 77 |" not in text
        assert text.index("success, ours") < text.index("saved, ours")
        assert ("| method | rounds, ours |" in text) == ("saved" in table.figures)
