"""The thesis's Figure 4.9: how many states a field has, for every number of dogs and sheep."""

from __future__ import annotations

import math
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path

import numpy as np

from shepherd_ros.experiments.pictures import new_figure, save_formats
from shepherd_ros.experiments.sweep.tables import markdown
from shepherd_ros.world.grid.spec import Spec

_SIDE, _MOST_STATES = 10, "9.407e+157"


def report(folder: Path) -> Iterator[str]:
    cells = [(x, y) for x in range(_SIDE) for y in range(_SIDE)]
    counts = {
        (dogs, sheep): Spec((_SIDE, _SIDE), 1, cells[:sheep], dogs, sheep, max_rounds=1).state_count
        for dogs in range(1, len(cells))
        for sheep in range(1, len(cells) - dogs + 1)
    }
    digits = np.full((len(cells), len(cells)), np.nan)
    for (dogs, sheep), count in counts.items():
        digits[sheep, dogs] = math.log10(count)
    figure, (axes,) = new_figure(1, 1)
    figure.colorbar(axes.imshow(digits, origin="lower"), ax=axes, label="log10 of the states")
    axes.set(xlabel="dogs", ylabel="sheep", title=f"States of a {_SIDE} x {_SIDE} field")
    folder.mkdir(exist_ok=True)
    save_formats(figure, folder / "states")
    (dogs, sheep), most = max(counts.items(), key=lambda item: item[1])
    yield markdown(
        ["on 10 x 10 cells", "published", "ours"],
        [
            ["the most states", _MOST_STATES, f"{Decimal(most):.3e}"],
            ["dogs, sheep", "98, 1", f"{dogs}, {sheep}"],
        ],
    )
