"""Read a Nav2 map as its map_server does, or a MovingAI map."""

from __future__ import annotations

import cmath
import re
import warnings
from pathlib import Path
from typing import NamedTuple

import numpy as np

from shepherd_ros.support.arrays import Array
from shepherd_ros.support.document import MAX_BYTES, Entry
from shepherd_ros.support.errors import InputError
from shepherd_ros.support.values import fold

MAX_PIXELS = 25_000_000
_IMAGES = ("PPM", "PNG", "BMP", "JPEG", "TIFF", "GIF")  # Pillow's PPM includes PGM
_NAV2_KEYS = ("image", "resolution", "origin", "negate", "occupied_thresh", "free_thresh")
_PASSABLE, _IMPASSABLE = ".GS", "@OTW"
_HEADER = re.compile(
    r"\s*type\s+\S+\s+(height|width)\s+(\d{1,9})\s+(?!\1)(height|width)\s+(\d{1,9})\s+map\s", re.I
)


class Raster(NamedTuple):
    """Square pixels in the map's frame, in which a point is x + iy."""

    free: Array  # of bool, by row from the bottom and then by column
    resolution: float = 1.0
    origin: complex = 0j  # the outer corner of pixel [0, 0]
    yaw: float = 0.0

    @property
    def along(self) -> complex:
        """From a pixel to the next in its row."""
        return cmath.rect(self.resolution, self.yaw)

    def centres(self) -> tuple[Array, Array]:
        """The x and the y of each pixel's centre."""
        rows, columns = (np.arange(count) + 0.5 for count in self.free.shape)
        first, up = self.origin + columns * self.along, rows[:, None] * 1j * self.along
        return first.real + up.real, first.imag + up.imag


def read_nav2(path: Path, unknown_is_free: bool) -> Raster:
    root = Entry.read(path)
    # The map_server passes over keys that it does not know.
    keys = {fold(key.text()): value for key, value in root.pairs() if not value.is_blank}
    if missing := [key for key in _NAV2_KEYS if key not in keys]:
        raise root.error(f"is no Nav2 map, as '{missing[0]}' is missing.")
    mode = keys["mode"].choice(("trinary", "scale", "raw")) if "mode" in keys else "trinary"
    resolution = keys["resolution"].number(1e-4, 1e3)
    x, y, yaw = (each.number(-1e8, 1e8) for each in keys["origin"].items(3))
    low, high = (np.float32(keys[f"{end}_thresh"].number(0, 1)) for end in ("free", "occupied"))

    # What each of the 256 shades means. Of the occupancies from 0 to 100, only 100 is a wall.
    shades = np.arange(256, dtype=np.float32)
    if mode == "raw":
        free, unknown = shades < 100, shades > 100
    else:
        dark = shades / 255 if keys["negate"].flag() else 1 - shades / 255
        free, unknown = dark <= low, (low < dark) & (dark < high)
        if mode == "scale" and low < high:
            free |= (dark - low) / (high - low) < 0.995
            unknown[:] = False
    grey, opaque = _read_image(path.parent / keys["image"].text(), keys["image"])
    pixels = (free | (unknown & unknown_is_free))[grey]
    if mode != "raw":
        pixels[~opaque] = unknown_is_free
    return Raster(pixels[::-1], resolution, complex(x, y), yaw)


def read_moving_ai(path: Path) -> Raster:
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path}: is larger than the limit of {MAX_BYTES:,} bytes.")
    text = path.read_text(encoding="utf-8-sig", errors="replace")
    if not (header := _HEADER.match(text)):
        raise InputError(
            f"{path}: is no MovingAI map, which begins with the four lines 'type octile', "
            "'height N', 'width N' and 'map'."
        )
    size = {header[1].lower(): int(header[2]), header[3].lower(): int(header[4])}
    rows = text[header.end() :].upper().split()
    if not rows or len(rows) != size["height"]:
        raise InputError(f"{path}: has {len(rows):,} rows, and its height is {size['height']:,}.")
    for number, row in enumerate(rows, 1):
        if strange := set(row) - {*_PASSABLE, *_IMPASSABLE}:
            raise InputError(
                f"{path}: row {number} has {min(strange)!r}, which is none of "
                f"{' '.join(_PASSABLE + _IMPASSABLE)}."
            )
        if len(row) != size["width"]:
            raise InputError(
                f"{path}: row {number} has {len(row):,} cells, and its width is {size['width']:,}."
            )
    symbols = np.frombuffer("".join(rows).encode(), np.uint8).reshape(len(rows), -1)
    return Raster(np.isin(symbols, list(_PASSABLE.encode()))[::-1])


def _read_image(path: Path, entry: Entry) -> tuple[Array, Array]:
    """Each pixel's shade from 0 to 255, and whether it is wholly opaque, from the top row."""
    from PIL import Image

    if not path.is_file():
        raise entry.error(f"there is no file {path}.")
    too_large = entry.error(f"{path} has more than the limit of {MAX_PIXELS:,} pixels.")
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", Image.DecompressionBombWarning)  # ours is lower
            image = Image.open(path, formats=_IMAGES)
        with image:
            if image.width * image.height <= MAX_PIXELS:
                if image.mode.startswith("I"):  # 16 bits, which `convert` would clip
                    grey = np.rint(np.asarray(image) / 257).clip(0, 255).astype(np.uint8)
                    return grey, np.ones(grey.shape, bool)
                both = np.asarray(image.convert("RGBA").convert("LA"))
                return both[..., 0], both[..., 1] == 255
    except Image.DecompressionBombError:
        pass
    except (OSError, ValueError, SyntaxError) as error:
        raise entry.error(
            f"{path} cannot be read as an image ({error}). Save it as PNG or binary PGM."
        ) from None
    raise too_large
