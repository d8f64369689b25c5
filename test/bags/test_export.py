"""`shepherd export`: tables and pictures, with no display and no ROS."""

import csv
import subprocess
import sys

import pytest

pytest.importorskip("rosbags")
pytest.importorskip("mcap")

from bag_makers import play, record, wander, wholes
from PIL import Image

from shepherd_ros.world import Scenario


def rows_of(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def test_the_csv_has_a_row_for_each_agent_in_each_state(tmp_path, shepherd_here):
    scenario = Scenario((9, 9), 2, [(4, 4), (4, 5), (5, 5)], dogs=2, sheep=3, name="=cmd()")
    played = wander(scenario, rounds=5)
    record(tmp_path / "bags", played + played, scenario, '@dog, "%s"')
    assert shepherd_here("export", "bags", "--out", "all.CSV").returncode == 0
    rows = rows_of(tmp_path / "all.CSV")
    cells = [cell for each in wholes(played) * 2 for cell in each.state.dogs + each.state.sheep]
    assert [(int(row["x"]), int(row["y"])) for row in rows] == cells
    actions = [action.name.lower() for action in played[2].dog_actions + played[2].sheep_actions]
    assert [row["action"] for row in rows[:10]] == [""] * 5 + actions
    assert [row["agent"] + row["index"] for row in rows[1:3]] == ["dog1", "sheep0"]
    assert (rows[0]["scenario"], rows[0]["controller"]) == ("'=cmd()", "'" + '@dog, "%s"')
    assert (rows[-1]["take"], rows[-1]["outcome"]) == ("2", played[-1].outcome.word)
    assert float(rows[len(rows) // 2]["seconds"]) == 0
    assert float(rows[5]["seconds"]) == pytest.approx(0.02)


def test_pictures_need_no_display_and_no_ros(tmp_path):
    record(tmp_path / "bags", play(1) + play(2))
    program = (
        "import os, sys; sys.modules.update(rclpy=None, numba=None)\n"
        "for name in ('DISPLAY', 'SDL_VIDEODRIVER'): os.environ.pop(name, None)\n"
        "from shepherd_ros.cli.main import main\n"
        "words = ['export', 'bags', '--episode', '2', '--size', '200', '--out']\n"
        "sys.exit(main([*words, 'a.gif']) or main([*words, 'a.png']))"
    )
    subprocess.run([sys.executable, "-c", program], cwd=tmp_path, check=True, timeout=120)
    with Image.open(tmp_path / "a.gif") as gif, Image.open(tmp_path / "a.png") as png:
        assert gif.n_frames > play(2)[-1].round
        assert png.format == "PNG" and len(png.getcolors(1 << 16)) > 20


@pytest.mark.parametrize("words", ["a.png", "a.png --plain", "a.pdf", "a.gif --size 400 --rate 0"])
def test_no_picture_depends_on_the_controllers_folder(tmp_path, shepherd_here, words):
    for name in ("one", "two"):
        record(tmp_path / name, play()[:3], controller=f"/home/{name}/dog.py:Dog")
        assert shepherd_here("export", name, "--out", *f"{name}/{words}".split()).returncode == 0
    (one,), (two,) = ((tmp_path / name).glob("a.*") for name in ("one", "two"))
    assert one.read_bytes() == two.read_bytes()


def test_a_damaged_bag_gives_what_can_be_read_and_says_so(tmp_path, shepherd_here):
    [bag] = record(tmp_path / "bags", play(), save_every=21)
    file = bag / "episode_0.mcap"
    file.write_bytes(file.read_bytes()[:5000])
    done = shepherd_here("export", bag, "--out", "a.csv")
    assert done.returncode == 1 and "cut off" in done.stderr
    assert 0 < int(rows_of(tmp_path / "a.csv")[-1]["round"]) < play()[-1].round


@pytest.mark.parametrize(
    ("words", "told"),
    [
        ("bags --out a.mp4", ".csv, .gif, .png, .pdf or .svg"),
        ("bags --out a.svg", "--episode 0"),
        ("bags --out a.gif --plain", "does not apply"),
        ("bags --out a.png", "--episode 0"),
        ("bags --out a.csv --episode 7", "numbered from 0 to 1"),
        ("bags --out a.csv --episode x", "--episode"),
        ("bags --out a.csv --take 2", "Name the episode"),
        ("bags --out a.csv --size 300", "does not apply"),
        ("bags --out old.csv", "exists already"),
        ("nothing --out a.csv", "no such bag"),
        ("old.csv --out a.csv", "is not a bag"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_written(tmp_path, shepherd_here, words, told):
    record(tmp_path / "bags", play(0) + play(1))
    (tmp_path / "old.csv").write_text("mine")
    done = shepherd_here("export", *words.split())
    assert done.returncode == 2 and told in done.stderr
    assert sorted(path.name for path in tmp_path.iterdir()) == ["bags", "old.csv"]
    assert (tmp_path / "old.csv").read_text() == "mine"
