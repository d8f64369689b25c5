"""Animated GIFs, written frame by frame. Pillow's own writer keeps every frame in memory."""

from __future__ import annotations

import io
import struct
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from shepherd_ros.outputs import atomic
from shepherd_ros.support.errors import InputError
from shepherd_ros.view.ground import ground_of
from shepherd_ros.view.pictures import Camera
from shepherd_ros.view.sdl import Surface, pygame
from shepherd_ros.world import Cause, Outcome, Snapshot, World

_CLEAR = 0  # the palette's entry for a pixel that is as in the frame before
_FRAME_SECONDS = 0.04
_SHORTEST_SECONDS = 0.02  # browsers slow down anything shorter
_FLAT_OUT = 250  # rounds a second, where a frame may skip some
_START_SECONDS, _END_SECONDS = 0.5, 1.5


class Animation:
    """Takes snapshots one by one, and writes the frames that lead to each.

    Of rounds that come within `frame` seconds, only the last is drawn.
    """

    def __init__(self, file: BinaryIO, camera: Camera, rate: float, frame: float) -> None:
        self._file, self._camera = file, camera
        self._stride = max(1, round(frame * (rate or _FLAT_OUT)))  # rounds to a frame
        self._seconds = min(max(self._stride / (rate or _FLAT_OUT), _SHORTEST_SECONDS), 60)
        self._skipped: Snapshot | None = None
        self._palette = _Palette()
        self._shown: NDArray[Any] | None = None
        self._layout = camera.painter.layout
        self._owed = 0.0  # GIF counts in hundredths of a second, and this is the remainder
        file.write(self._header())
        self._end = file.tell()
        self.frames = 0

    def add(self, snapshot: Snapshot) -> None:
        if snapshot.cause is Cause.DOGS_MOVED:
            return
        starts = snapshot.cause is Cause.START or not self.frames
        ends = snapshot.outcome is not Outcome.RUNNING
        if snapshot.round % self._stride and not (starts or ends):
            self._skipped = self._camera.note(snapshot).now
            return
        self._skipped, whole = None, starts or self._stride > 1
        frames = 1 if whole else min(max(1, round(self._seconds / _FRAME_SECONDS)), 8)
        moving = min(self._seconds / frames, 1.5 * _FRAME_SECONDS)
        for frame in range(1, frames):
            self._write(self._camera.draw(snapshot, frame / frames), moving)
        rest = self._seconds - moving * (frames - 1) + _START_SECONDS * starts
        self._write(self._camera.draw(snapshot), rest + _END_SECONDS * ends)

    def finish(self) -> None:
        """End the file after its last whole frame, and fill in the palette."""
        self._file.seek(self._end)
        if self._skipped:
            self._write(self._camera.draw(self._skipped), self._seconds)
        self._file.write(b";")
        self._file.truncate()
        self._file.seek(0)
        self._file.write(self._header())

    def _header(self) -> bytes:
        size = self._camera.surface.get_size()
        header = struct.pack("<6sHHB2x", b"GIF89a", *size, 0x87)  # with a palette of 256 colours
        header += self._palette.colours.astype(np.uint8).tobytes()
        return header + b"!\xff\x0bNETSCAPE2.0\x03\x01\0\0\0"  # loop for ever

    def _write(self, surface: Surface, seconds: float) -> None:
        """Write the box around what has changed, with the rest of that box transparent."""
        if self._layout != (layout := self._camera.painter.layout):
            self._layout, self._shown = layout, None  # a view that moves packs better whole
        pixels = pygame.surfarray.pixels2d(surface).T & 0xFFFFFF
        changed = pixels != self._shown if self._shown is not None else np.ones(pixels.shape, bool)
        changed[0, 0] |= not changed.any()
        self._shown = pixels
        rows, columns = np.flatnonzero(changed.any(axis=1)), np.flatnonzero(changed.any(axis=0))
        box = slice(rows[0], rows[-1] + 1), slice(columns[0], columns[-1] + 1)
        entries = np.full(changed[box].shape, _CLEAR, np.uint8)
        entries[changed[box]] = self._palette.entries(pixels[box][changed[box]])
        hundredths = max(2, round((self._owed + seconds) * 100))
        self._owed += seconds - hundredths / 100
        self._file.write(_frame(entries, columns[0], rows[0], hundredths))
        self._end = self._file.tell()
        self.frames += 1


def _frame(entries: NDArray[Any], left: int, top: int, hundredths: int) -> bytes:
    """A frame that is drawn over the one before. Its pixels are cut out of a still GIF."""
    still = io.BytesIO()
    Image.fromarray(entries).save(still, "GIF", optimize=False, interlace=False)
    data = still.getvalue()
    start = 13 + 3 * (2 << (data[10] & 7))  # after the header and the palette
    control = struct.pack("<4sHBx", b"!\xf9\x04\x05", hundredths, _CLEAR)
    return control + struct.pack("<cHH", b",", left, top) + data[start + 5 : -1]


class _Palette:
    """Gains colours as they appear. A colour keeps its entry, so nothing flickers."""

    def __init__(self) -> None:
        self.colours = np.zeros((256, 3), np.int32)
        self._used = 1
        self._entry_of = np.zeros(1 << 24, np.uint8)

    def entries(self, pixels: NDArray[Any]) -> NDArray[Any]:
        unseen = pixels[self._entry_of[pixels] == _CLEAR]
        values, counts = np.unique(unseen, return_counts=True)
        for index in np.argsort(-counts, kind="stable").tolist():
            self._entry_of[values[index]] = self._enter(int(values[index]), counts[index] >= 100)
        return np.asarray(self._entry_of[pixels])

    def _enter(self, value: int, common: bool) -> int:
        """A common colour gets an entry, and a rare one only if none is like it."""
        colour = (value >> 16, value >> 8 & 255, value & 255)
        errors = ((self.colours[1 : self._used] - colour) ** 2).sum(axis=1)
        tolerance, room = (12, 256) if common else (500, 224)
        if len(errors) and (errors.min() <= tolerance or self._used >= room):
            return 1 + int(errors.argmin())
        self.colours[self._used] = colour
        self._used += 1
        return self._used - 1


@contextmanager
def animation(
    path: Path, scenario: World, rate: float | None = None, size: int = 560, title: str = ""
) -> Iterator[Animation]:
    """An animation at `rate` rounds a second, which becomes the file if the block ends well."""
    ground = ground_of(scenario)
    rate = ground.film_rate if rate is None else rate
    with atomic(path) as scratch, scratch.open("wb") as file:
        film = Animation(file, Camera(scenario, size, title), rate, ground.film_frame)
        yield film
        if not film.frames:
            raise InputError(f"{path}: there is no state to draw.")
        film.finish()


def write_gif(
    path: Path,
    scenario: World,
    snapshots: Iterable[Snapshot],
    rate: float | None = None,
    size: int = 560,
    title: str = "",
) -> None:
    """Animate any number of snapshots, of one episode or several."""
    with animation(path, scenario, rate, size, title) as film:
        for snapshot in snapshots:
            film.add(snapshot)
