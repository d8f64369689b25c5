"""The one style of every matplotlib figure, and how a figure becomes a file."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from matplotlib import style
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from shepherd_ros import outputs

COLUMN = 3.5  # inches
DPI = 300
# Beyond these, a layer of a PDF or an SVG is kept as pixels, or the file would take megabytes.
MOST_POINTS, MOST_MARKS = 100_000, 3_000
# Okabe and Ito's, which any colour vision tells apart. Dark and light take turns, for grey print.
COLOURS = ("#0072B2", "#E69F00", "#000000", "#56B4E9", "#D55E00", "#009E73", "#CC79A7")
_DASHES = ("-", (0, (4, 1.5)), (0, (1, 1.2)), (0, (5, 1.2, 1, 1.2)), (0, (2, 2)))
_STYLE: Any = {
    "font.size": 8,
    "axes.titlesize": 8,
    "figure.titlesize": 9,
    "xtick.labelsize": 7,
    "ytick.labelsize": 7,
    "legend.fontsize": 7,
    "legend.frameon": False,
    "legend.columnspacing": 1.2,
    "legend.handletextpad": 0.5,
    "axes.linewidth": 0.6,
    "axes.prop_cycle": f"cycler(color={COLOURS})",
    "grid.color": "0.9",
    "grid.linewidth": 0.5,
    "axes.axisbelow": True,
    "lines.linewidth": 1.1,
    "lines.markersize": 4,
    "patch.linewidth": 0.6,
    "text.hinting": "no_hinting",  # so that text is as wide in pixels as in vectors
    "pdf.fonttype": 42,  # TrueType: publishers refuse the default, Type 3
    "svg.fonttype": "path",  # outlines, which need no font
    "svg.hashsalt": "shepherd",  # or the elements' ids are random
}
_KEY, _LETTER, _ROW = 0.36, 0.052, 0.15  # inches, in a legend
_UNDATED: dict[str, Any] = {".pdf": {"CreationDate": None}, ".svg": {"Date": None}}


@contextmanager
def paper_style() -> Iterator[None]:
    """Draw within this, as a `with` block or a decorator. The user's settings return afterwards."""
    with style.context(["default", _STYLE]):
        yield


def line_style(number: int) -> dict[str, Any]:
    """Keywords for a series' line. The first 35 differ, and neighbours do so in grey too."""
    return {"color": COLOURS[number % len(COLOURS)], "linestyle": _DASHES[number % len(_DASHES)]}


def add_legend(axes: Any, keys: Sequence[Any], width: float, **place: Any) -> float:
    """Above the axes, in as many columns as fit into `width`. Returns its height, in inches too."""
    # Older releases of matplotlib leave out a name that begins with an underscore.
    names = [re.sub("^_", " _", key.get_label()) for key in keys]
    columns = max(1, int(width / (_KEY + _LETTER * max(map(len, names)))))
    rows = -(-len(keys) // columns)
    place = place or {"loc": "lower center", "bbox_to_anchor": (0.5, 1)}
    axes.legend(keys, names, ncol=-(-len(keys) // rows), borderaxespad=0.1, **place)
    return rows * _ROW


@paper_style()
def fix_layout(figure: Any) -> None:
    """Place the panels once. Each saving would do that anew, and draw everything twice for it."""
    FigureCanvasAgg(figure)
    figure.set_dpi(DPI)
    if hasattr(figure, "get_layout_engine"):
        figure.get_layout_engine().execute(figure)
        figure.set_layout_engine(None)
    else:  # before matplotlib 3.6
        figure.execute_constrained_layout()
        figure.set_constrained_layout(False)


@paper_style()
def save_picture(figure: Figure, path: Path, replace: bool = False, dpi: float = DPI) -> None:
    """In the format that the suffix names. The same drawing gives the same bytes."""
    undated = _UNDATED.get(path.suffix.lower())
    with outputs.atomic(path, replace) as scratch:
        figure.savefig(scratch, dpi=dpi, **({"metadata": undated} if undated else {}))
