"""Nav2 and MovingAI maps as the field."""

import cmath
import json
import math
import pickle
from types import SimpleNamespace

import numpy as np
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from PIL import Image

from shepherd_ros.cli import check
from shepherd_ros.robots import lab_file
from shepherd_ros.robots.findings import Sample
from shepherd_ros.robots.motion.frames import lift
from shepherd_ros.robots.motion.plane import Pose
from shepherd_ros.support.errors import InputError
from shepherd_ros.world.lookup import load_world, parse_world
from shepherd_ros.world.maps.formats import read_nav2
from shepherd_ros.world.pasture import geometry

ROOM = """
    ??????????
    ?########?
    ?#......#?
    ?#..##..#?
    ?#......#?
    ?#......#?
    ?#....###?
    ?######.#?
"""
GRID = "sheep_range: 1\ntargets: [[3, 3]]\n"
PASTURE = "world: pasture\nsheep: 3\ngoal: {centre: [3.5, 3.5], radius: 0.5}\n"
MOVING_AI = "type octile\nheight 4\nwidth 5\nmap\n@O...\n...G.\n.S..T\n....W\n"


def shades(drawing, zoom=1):
    rows = [[{".": 254, "#": 0, "?": 205}[each] for each in row] for row in drawing.split()]
    return np.kron(rows, np.ones((zoom, zoom))).astype(np.uint8)


def nav2(folder, pixels, image="room.pgm", **keys):
    folder.mkdir(exist_ok=True)
    Image.fromarray(pixels).save(folder / image)
    usual = {"resolution": 1, "origin": [0, 0, 0], "negate": 0}
    usual |= {"occupied_thresh": 0.65, "free_thresh": 0.196}
    (folder / "room.yaml").write_text(yaml.safe_dump({"image": image, **usual, **keys}))
    return folder / "room.yaml"


def load(folder, text):
    (folder / "field.yaml").write_text(text)
    return load_world(folder / "field.yaml")


def drawn(grid):
    (width, height), free = grid.size, grid.is_free
    return ["".join("#."[free((x, y))] for x in range(width)) for y in reversed(range(height))]


def is_free(pasture, point):
    x, y, field = point.real, point.imag, pasture.field
    return geometry.is_fenced_in(field, x, y) and not geometry.is_in_obstacle(field.walls, x, y)


@pytest.mark.parametrize(
    ("keys", "meant"),
    [
        ({}, "##????.."),
        ({"free_thresh": 0.25}, "##???..."),
        ({"negate": True}, ".???####"),
        ({"mode": "Scale"}, "##......"),
        ({"mode": "raw", "negate": 1}, "...#????"),
    ],
)
def test_shades_mean_what_they_do_to_nav2(tmp_path, keys, meant):
    path = nav2(tmp_path, np.array([[0, 89, 90, 100, 170, 205, 206, 255]], np.uint8), **keys)
    known, either = (read_nav2(path, unknown).free[0] for unknown in (False, True))
    assert "".join("#?."[int(a) + int(b)] for a, b in zip(known, either, strict=True)) == meant


def test_colour_transparency_and_16_bits(tmp_path):
    colours = np.array([[[255, 255, 255, 255], [255, 255, 255, 254], [0, 0, 255, 255]]], np.uint8)
    path = nav2(tmp_path, colours, "room.png")
    assert read_nav2(path, False).free.tolist() == [[True, False, False]]
    assert read_nav2(path, True).free.tolist() == [[True, True, False]]
    path = nav2(tmp_path, np.array([[300, 65535]], np.uint16), "room.png")
    assert read_nav2(path, True).free.tolist() == [[False, True]]


def test_the_top_row_is_north_and_what_is_cut_off_is_an_obstacle(tmp_path):
    nav2(tmp_path / "maps", shades(ROOM, 5), resolution=0.1)
    grid = load(tmp_path, GRID + "map: {file: maps/room.yaml, cell_size: 0.5}")
    assert drawn(grid) == ROOM.replace("?", "#").replace("#.#", "###").split()


def test_a_cell_with_any_part_of_a_blocked_pixel_is_an_obstacle(tmp_path):
    nav2(tmp_path, shades("....... " * 5 + ".#..... ......."))
    grid = load(tmp_path, GRID + "obstacles: [[3, 0]]\nmap: {file: room.yaml, cell_size: 1.5}")
    assert drawn(grid) == ["....", "....", "##..", "##.#"]


def test_a_moving_ai_map_however_it_is_saved(tmp_path):
    for text in MOVING_AI, "\ufeff" + MOVING_AI.replace("\n", " \r\n") + "\r\n":
        (tmp_path / "a.map").write_bytes(text.encode())
        grid = load(tmp_path, GRID + "map: a.map")
        assert (drawn(grid), grid.site) == (["##...", ".....", "....#", "....#"], None)


@pytest.mark.parametrize("head", [GRID + "map: {cell_size: 1, ", PASTURE + "map: {"])
def test_what_is_stored_holds_the_field_and_no_text_reads_a_file(tmp_path, head):
    text = f"{head}file: {nav2(tmp_path, shades(ROOM))}}}"
    world = load(tmp_path, text)
    with pytest.raises(InputError, match="only a scenario that is loaded from a file"):
        parse_world(text, "sent")
    (tmp_path / "room.pgm").unlink()
    stored = json.dumps(world.to_dict())
    assert "room" not in stored
    assert parse_world(stored, "sent") == world == pickle.loads(pickle.dumps(world))


def lab(folder, arena="", options=""):
    nav2(folder / "maps", shades(ROOM, 5), resolution=0.1, origin=[10, 20, math.pi / 2])
    (folder / "maps" / "field.yaml").write_text(f"{GRID}map: {{file: room.yaml, {options}}}")
    (folder / "lab.yaml").write_text(
        f"scenario: maps/field.yaml\narena: {{cell_size: 0.5, {arena}}}\nrobots:\n"
        "  toy: {role: sheep, radius: 0.1, pose_topic: /toy, pose_type: PoseStamped}"
    )
    return lab_file.checked(lab_file.read(folder / "lab.yaml"))


@pytest.mark.parametrize(
    ("options", "pillar"), [("", (4, 4)), ("crop: {x: [7, 10], y: [20.5, 24]}", (3, 4))]
)
def test_a_lab_lies_where_its_map_says(tmp_path, options, pillar):
    read = lab(tmp_path, options=options)
    # The pillar's first cell is 2.25 m along the image and 2.25 m up it, turned a quarter left.
    seen = read.arena.origin.inverse().outward(Pose(complex(10 - 2.25, 20 + 2.25), math.pi / 2))
    assert seen == pytest.approx((read.arena.centre(pillar), 0))
    assert not read.scenario.is_free(pillar)
    assert read.scenario.is_free((pillar[0] - 1, pillar[1]))
    assert read.arena.room_at(0j) == pytest.approx(0.25)


def test_calibrating_on_a_map_gives_only_what_the_lab_file_takes(tmp_path, monkeypatch, capsys):
    read, heard = lab(tmp_path), [Sample(0, lift(Pose(8 + 22j, math.radians(-100)), "z"))]
    monkeypatch.setattr("builtins.input", str)
    probe = SimpleNamespace(listen=lambda robots, _seconds: {robots[0]: heard})
    check._calibrate(read, read.robots[0], probe)
    assert yaml.safe_load(capsys.readouterr().out) == {"robots": {"toy": {"marker_degrees": 170}}}


def test_a_labs_pasture_lies_where_its_map_says(tmp_path):
    nav2(tmp_path, shades(ROOM, 5), resolution=0.1, origin=[10, 20, math.pi / 2])
    (tmp_path / "lab.yaml").write_text(
        "scenario: {world: pasture, map: room.yaml, sheep: 1, goal: {centre: [85, 215], radius: 3}}"
        "\narena: {metres_per_unit: 0.1, seconds_per_round: 1}\nrobots:\n"
        "  toy: {role: sheep, radius: 0.1, pose_topic: /toy, pose_type: PoseStamped}"
    )
    read = lab_file.read(tmp_path / "lab.yaml")
    assert read.arena.origin == Pose()
    assert read.arena.floor == pytest.approx((7 + 21j, 9.5 + 24j))
    assert not is_free(read.scenario, 77.5 + 222.5j) and is_free(read.scenario, 77.5 + 217.5j)


def test_a_lab_may_not_contradict_its_map(tmp_path):
    for arena in ("origin: [0, 0]", "heading_degrees: 5", "up: y"):
        with pytest.raises(InputError, match="Nav2 map places the field"):
            lab(tmp_path, arena)
    with pytest.raises(InputError, match=r"differs from the lab's 0\.5 m"):
        lab(tmp_path, options="cell_size: 0.4")


def test_a_pasture_has_the_maps_coordinates_in_its_own_unit(tmp_path):
    nav2(tmp_path, shades(ROOM, 5), resolution=0.1, origin=[-0.5, 0, 0])
    pasture = load(tmp_path, PASTURE + "map: {file: room.yaml, unit: 0.5}")
    assert pasture.fence == pasture.sheep_start == ((1, 7), (1, 6))
    assert sorted(sorted(each.polygon) for each in pasture.obstacles) == [
        [(3, 4), (3, 5), (5, 4), (5, 5)],
        [(5, 1), (5, 2), (7, 1), (7, 2)],
    ]


def test_a_slanted_wall_takes_few_corners(tmp_path):
    ys, xs = np.mgrid[:100, :100]
    nav2(tmp_path, np.where(ys > 0.37 * xs + 9, 254, 0).astype(np.uint8))
    counts = [
        len(load(tmp_path, f"{PASTURE}map: {each}").obstacles[0].polygon)
        for each in ("room.yaml", "{file: room.yaml, tolerance: 0}")
    ]
    assert counts[0] < 15 < 70 < counts[1]


@settings(max_examples=40, deadline=None, derandomize=True)
@given(
    arrays(bool, (7, 8), elements=st.sampled_from([True, True, False]), fill=st.nothing()),
    st.sampled_from([0, 0.4, math.pi / 2, -2.5]),
    st.sampled_from([0, 1, 2.5]),
)
def test_outlines_cover_every_blocked_pixel_and_little_more(tmp_path_factory, free, yaw, tolerance):
    from scipy import ndimage

    folder, turn = tmp_path_factory.mktemp("map"), cmath.rect(1, yaw)
    free = np.pad(free, ((0, 0), (0, 7)), constant_values=True)
    nav2(folder, (free[::-1] * 254).astype(np.uint8), origin=[3, -2, yaw])
    goal = 3 - 2j + (11.5 + 3.5j) * turn
    pasture = load(
        folder,
        f"world: pasture\nsheep: 1\ngoal: {{centre: [{goal.real}, {goal.imag}], radius: 0.2}}\n"
        f"map: {{file: room.yaml, tolerance: {tolerance}}}",
    )
    parts = ndimage.label(free)[0]
    ground = np.pad(parts == parts[3, 11], 3)
    room = ndimage.distance_transform_edt(ground)
    for (row, column), is_ground in np.ndenumerate(ground):
        for within in (0.03 + 0.04j, 0.96 + 0.03j, 0.04 + 0.97j, 0.97 + 0.96j):
            point = 3 - 2j + (complex(column - 3, row - 3) + within) * turn
            if not is_ground or not tolerance or room[row, column] > tolerance + 1.5:
                assert is_free(pasture, point) == is_ground


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (GRID + "map: room.yaml", "needs the cells' size"),
        (GRID + "map: room.pgm", "not its image"),
        (GRID + "map: gone.map", "line 3: map: there is no file .*gone.map"),
        (GRID + "map: field.yaml", "no Nav2 map, as 'image' is missing"),
        (GRID + "map: {file: room.yaml, cell_size: 0.001}", "10,000 x 8,000 cells"),
        (GRID + "map: {file: room.yaml, cell_size: 4}", "no cell that is wholly free"),
        (GRID + "map: {file: room.yaml, cell_size: 0.5}", r"nearest free cell is \[4, 3\]"),
        (GRID + "dogs: [[7, 0]]\nmap: {file: room.yaml, cell_size: 1}", "no way to a target"),
        (GRID + "size: [3, 3]\nmap: {file: room.yaml, cell_size: 1}", r"map's \[10, 8\]"),
        ("sheep_range: 1\nmap: {file: room.yaml, cell_size: 1}", r"'targets: \[\[5, 3\]\]'"),
        ("sheep_range: 1\ntargets: [[170, 170]]\nmap: {file: room.yaml, cell_size: 0.02}", "limit"),
        (PASTURE + "map: {file: room.yaml, crop: {x: [20, 30], y: [0, 5]}}", "spans 0 to 10"),
        (PASTURE + "map: {file: room.yaml, crop: {x: [0, 2], y: [0, 5]}}", "no free ground"),
        (PASTURE + "map: {file: room.yaml, unit: 0.1}", "goal: is not on the map's free ground"),
        (PASTURE + "fence: {x: [0, 9], y: [0, 9]}\nmap: room.yaml", "give the map a crop"),
    ],
)
def test_a_mistake_is_named(tmp_path, text, message):
    nav2(tmp_path, shades(ROOM))
    with pytest.raises(InputError, match=message):
        load(tmp_path, text)


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("room.pgm", b"P5 10 8 255 abc", "cannot be read as an image"),
        ("room.pgm", b"<html>", "cannot be read as an image"),
        ("room.pgm", b"P5 10000 10000 255 abc", "limit of 25,000,000 pixels"),
        ("room.pgm", b"P5 90000 90000 255 abc", "limit of 25,000,000 pixels"),
        ("a.map", b"\xff\x00", "no MovingAI map"),
        ("a.map", MOVING_AI[:-6].encode(), "has 3 rows"),
        ("a.map", MOVING_AI[:-2].encode(), "row 4 has 4 cells"),
        ("a.map", MOVING_AI.replace("G", "x").encode(), "row 2 has 'X'"),
    ],
)
def test_a_broken_map_is_named(tmp_path, name, data, message):
    nav2(tmp_path, shades(ROOM))
    (tmp_path / name).write_bytes(data)
    with pytest.raises(InputError, match=message):
        load(tmp_path, f"{PASTURE}map: {name.replace('pgm', 'yaml')}")


def test_too_many_corners_are_refused_with_a_tolerance_that_fits(tmp_path):
    pixels = np.full((8, 2600), 254, np.uint8)
    pixels[1, 1:-1] = pixels[2, 1:-1:2] = 0
    nav2(tmp_path, pixels)
    with pytest.raises(InputError, match=r"limit is 5,000.*'tolerance: 1'"):
        load(tmp_path, PASTURE + "map: {file: room.yaml, tolerance: 0}")
    assert load(tmp_path, PASTURE + "map: {file: room.yaml, tolerance: 1}").obstacles


def test_a_sweep_sees_an_edit_of_either_file(tmp_path):
    pytest.importorskip("numba", minversion="0.57")
    from shepherd_ros.experiments.sweep import file

    def keys(drawing, **changes):
        nav2(tmp_path, shades(drawing), **changes)
        return file.load(tmp_path / "study.yaml").arms[0].key(0)

    (tmp_path / "field.yaml").write_text(GRID + "map: {file: room.yaml, cell_size: 1}")
    (tmp_path / "study.yaml").write_text("scenarios: field.yaml\ncontrollers: planner\nstarts: 3")
    first = keys(ROOM)
    assert keys(ROOM.replace(".##.", ".#..")) != first == keys(ROOM) != keys(ROOM, resolution=1.1)
