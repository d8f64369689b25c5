import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageSequence

from shepherd_ros.cli.main import main
from shepherd_ros.view import sprites
from shepherd_ros.view.gif import write_gif
from shepherd_ros.view.motion import Motion
from shepherd_ros.view.painter import Painter
from shepherd_ros.view.pasture.land import STONE
from shepherd_ros.view.pictures import Camera, write_paths
from shepherd_ros.view.scene import Overlays
from shepherd_ros.view.text import draw_text
from shepherd_ros.world import Cause, Outcome, Snapshot
from shepherd_ros.world.pasture import Pasture, PastureState

HERD = Pasture.load("herd").changed(sheep=1)
RED = sprites.dog_colour(0)


def yard(unit=1.0, **keys):
    def scaled(*numbers):
        return (np.array(numbers) * unit).tolist()

    return HERD.changed(
        dogs=[scaled(15, 15)],
        sheep=[scaled(15, 45)],
        dog_start=None,
        sheep_start=None,
        fence={"x": scaled(0, 60), "y": scaled(0, 60)},
        goal={"centre": scaled(48, 48), "radius": 8 * unit},
        obstacles=[{"x": scaled(40, 50), "y": scaled(5, 15)}],
        dog_speed=unit,
        sheep_args={"range": 8 * unit, "spacing": 2 * unit},
        **keys,
    )


def at(number, dogs, sheep, headings=None):
    cause = Cause.ROUND if number else Cause.START
    return Snapshot(0, 0, number, cause, Outcome.RUNNING, PastureState(dogs, sheep, headings))


def around(frame, layout, place, radius=0):
    x, y = layout.pixels(place).round().astype(int)
    return frame[y - radius : y + radius + 1, x - radius : x + radius + 1].astype(int)


def has(patch, colour, tolerance=25):
    return bool((abs(patch - colour).max(axis=-1) <= tolerance).any())


@pytest.mark.parametrize("unit", [0.001, 0.05, 1, 5000])
def test_everything_shows_where_it_is_in_any_unit(unit):
    pasture = yard(unit, dog_range=12 * unit)
    camera = Camera(pasture)
    frame = camera.frame(at(0, pasture.dogs, pasture.sheep))

    def near(x, y, radius=0):
        return around(frame, camera.painter.layout, (x * unit, y * unit), radius)

    assert has(near(15, 45, 2), sprites.WOOL) and has(near(15, 15, 9), sprites.COAT)
    assert has(near(48, 42, 3), sprites.STRAW) and has(near(45, 10), STONE)
    assert has(near(-1.5, 30), sprites.MEADOW)
    assert np.median(near(22, 15, 3)) > sprites.GRASS[0] >= np.median(near(24, 15, 3))  # is felt
    assert has(near(27, 15, 8), RED, 60) and not has(near(30, 15, 8), RED, 60)  # and sees


@pytest.mark.parametrize("degrees", range(10, 360, 50))
def test_a_sheep_turns_to_face_where_it_goes(degrees):
    way = np.array([math.cos(math.radians(degrees)), math.sin(math.radians(degrees))])
    camera = Camera(yard())
    for number in range(12):
        place = (25, 35) + 0.5 * number * way
        frame = camera.frame(at(number, [(2, 2)], [place]))
    patch = around(frame, camera.painter.layout, place, 18)
    down, right = np.argwhere(abs(patch - sprites.FACE).max(axis=2) < 6).mean(axis=0) - 18
    assert np.dot(way, (right, -down)) > 0.95 * math.hypot(right, down)


def test_the_view_glides_after_a_flock_and_points_to_the_goal_that_it_leaves():
    camera, middles, rng = Camera(HERD, 300), [], np.random.default_rng(0)
    for number in range(200):
        dog, sheep = (30 + number, rng.uniform(-1, 1)), (40 + number, 0)
        frame = camera.frame(at(number, [dog], [sheep]))
        layout = camera.painter.layout
        assert all(layout.rect.collidepoint(each) for each in layout.pixels([dog, sheep]).tolist())
        middles.append(layout.place(layout.rect.center))
        if not number:
            assert layout.rect.collidepoint(layout.pixels(HERD.goal.centre).tolist())
    assert abs(np.diff(middles, 2, axis=0)).max() * layout.cell < 0.3  # pixels: no jolt
    assert not layout.rect.collidepoint(layout.pixels((30, 0)).tolist())
    assert has(frame[:, :40].astype(int), sprites.STRAW, 5)
    assert not has(frame[:, 100:].astype(int), sprites.STRAW, 5)


def test_an_animal_that_outruns_the_view_stays_in_it():
    camera = Camera(HERD, 300)
    camera.draw(at(0, [(50, 50)], [(60, 60)]))
    camera.draw(at(1, [(50, 50)], [(60, 9000)]))
    layout = camera.painter.layout
    assert layout.rect.collidepoint(layout.pixels((60, 9000)).tolist())


FAR = st.floats(-1e6, 1e6) | st.floats(-60, 60)
PLACES = st.tuples(FAR, FAR)


@settings(max_examples=60)
@given(
    st.tuples(st.integers(1, 500), st.integers(1, 500)),
    st.sampled_from([0.4, 1, 64]),
    st.lists(st.tuples(st.integers(0, 4), PLACES, PLACES), min_size=1, max_size=4),
    st.sampled_from(
        [
            yard(dog_range=1e6),
            yard(1e-6),
            Pasture.load("trial").changed(sheep=1, dogs=1, fence=None, dog_range=1e-3),
            HERD.changed(fence={"x": [-1e6, 1e6], "y": [-1e6, 1e6]}, sheep_args={"range": 1e6}),
            HERD.changed(
                obstacles=[{"centre": [0, -1e6], "radius": 999_960}, [[-1e6, -9], [9, 0]]]
            ),
            HERD.changed(
                fence={"x": [-1e3, 1e3], "y": [0, 1e-3]},
                dogs=[[9, 0]],
                sheep=[[99, 0]],
                dog_start=None,
                sheep_start=None,
                goal={"centre": [0, 0], "radius": 1e-3},
            ),
        ]
    ),
)
def test_any_size_zoom_and_places_can_be_drawn(size, zoom, rounds, pasture):
    painter = Painter(pasture, size)
    surface, (first, *rest) = painter.backdrop.copy(), [at(n, [a], [b]) for n, a, b in rounds]
    motion = Motion(pasture, first)
    for snapshot in (first, *rest):
        motion.advance(snapshot)
        shown = Overlays(zoom=zoom, numbered=True, orders={0: snapshot.state.sheep[0]})
        painter.scene.draw(surface, motion, shown)
    assert surface.get_clip() == surface.get_rect() and np.isfinite(painter.layout.corner).all()


def walk(rounds):
    return [at(n, [(5 + n / 10, 25)], [(15, 55 - n / 20)]) for n in range(rounds + 1)]


@pytest.mark.parametrize(
    ("rate", "frames", "seconds"), [(None, 51, 3.4), (100, 15, 1.05), (0, 7, 0.5)]
)
def test_a_gif_skips_rounds_but_keeps_its_rate_and_its_end(tmp_path, rate, frames, seconds):
    write_gif(tmp_path / "a.gif", yard(), walk(99), rate, size=200)
    with Image.open(tmp_path / "a.gif") as gif:
        durations = [frame.info["duration"] for frame in ImageSequence.Iterator(gif)]
        gif.seek(len(durations) - 1)
        last = np.array(gif.convert("RGB"), int)
    assert len(durations) == pytest.approx(frames, abs=1)
    assert sum(durations) / 1000 - 0.5 == pytest.approx(seconds, abs=0.1)
    heading = Camera(yard(), 200).frame(walk(99)[-1])[:20]
    assert abs(last[:20] - heading).max() < 48  # round 99


def test_the_paths_show_the_whole_way_however_far_it_leads(tmp_path, monkeypatch):
    snapshots = [at(n, [(300 - n / 10, 200)], [(100, 400 - n / 20)]) for n in range(5000)]
    cameras = []
    monkeypatch.setattr(
        "shepherd_ros.view.pictures.Camera",
        lambda *given: cameras.append(Camera(*given)) or cameras[0],
    )
    write_paths(tmp_path / "a.png", HERD, iter(snapshots))
    with Image.open(tmp_path / "a.png") as image:
        frame, layout = np.array(image), cameras[0].painter.layout
    for x in range(-150, 301, 50):
        assert has(around(frame, layout, (x, 200), 3), RED)
    assert (
        around(frame, layout, (100, 350), 3)[..., 2].max() > sprites.GRASS[2] + 40
    )  # whiter than grass
    assert has(around(frame, layout, (0, -15), 3), sprites.STRAW)


def test_text_shows_every_kind_of_thing_and_the_scale():
    pasture = yard().changed(obstacles=[[[30, 0], [30, 20]], {"x": [40, 50], "y": [5, 15]}])
    state = PastureState([(0, 0)], [(0, 60), (48, 48)])
    *lines, scale = draw_text(pasture, state).splitlines()
    rows = [line.split() for line in reversed(lines)]
    assert scale == "x 0 to 60, y 0 to 60, 1.67 to a symbol"
    cells = (0, 0), (0, 35), (28, 28), (28, 30), (18, 5), (27, 6), (10, 10)
    assert "".join(rows[y][x] for x, y in cells) == "DSs*##."
    assert "D" in draw_text(HERD, PastureState([(-5000, 70)], [(80, 80)]))


def test_a_plot_has_the_goal_and_the_obstacles_in_the_fields_unit():
    pytest.importorskip("matplotlib")
    from shepherd_ros.experiments.pictures import draw_field, new_figure

    _, (axes,) = new_figure(1, 1)
    draw_field(axes, Pasture.load("trial"))
    assert (len(axes.patches), axes.get_xlim(), axes.get_ylim()) == (6, (0, 200), (0, 130))


def test_play_films_a_pasture(tmp_path, capsys):
    assert main(["play", "scatter", "lama", "--rate", "0", "--out", str(tmp_path / "a.gif")]) == 0
    rounds = int(capsys.readouterr().out.split("solved in ")[1].split()[0].replace(",", ""))
    with Image.open(tmp_path / "a.gif") as gif:
        assert gif.n_frames == 1 + math.ceil(rounds / 18)
