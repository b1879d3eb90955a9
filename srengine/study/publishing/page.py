"""Pixels, frames and plain text on a page, and the page as PNG, PDF or SVG.

Importing this imports matplotlib, which is slow.
"""

import io
import textwrap
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Literal, NamedTuple, TypeAlias

import matplotlib
import numpy as np
from matplotlib.artist import Artist
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, fontManager
from matplotlib.patches import Rectangle
from matplotlib.text import Text
from matplotlib.textpath import text_to_path
from matplotlib.transforms import Affine2D
from PIL import Image

from srengine.arrays import Pixels
from srengine.errors import InputError
from srengine.study.publishing.document import PROGRAM

Side: TypeAlias = Literal["left", "center", "right"]

POINTS = 7  # the size of text
PREVIEW_PIXELS = 2000  # along the longer side
LEAST_DPI = 60  # at which text can be read
MOST_PIXELS = 150_000_000
METADATA: dict[str, dict[str, str | None]] = {  # no dates, so that the bytes repeat
    "png": {"Software": PROGRAM},
    "pdf": {"Creator": PROGRAM, "CreationDate": None},
    "svg": {"Creator": PROGRAM, "Date": None},
}
# TrueType fonts for the scripts that matplotlib's own lacks.
OTHER_SCRIPTS = (
    "Microsoft YaHei",
    "Malgun Gothic",
    "NanumGothic",
    "Arial Unicode MS",
    "Droid Sans Fallback",
)
_STYLE_LOCK = threading.RLock()  # matplotlib's settings are global


@contextmanager
def house_style() -> Iterator[None]:
    """Text stays text, and the user's matplotlibrc has no effect."""
    installed = [name for name in OTHER_SCRIPTS if name in fontManager.get_font_names()]
    with _STYLE_LOCK, matplotlib.rc_context():
        matplotlib.rcdefaults()
        matplotlib.rcParams.update(
            {
                "font.family": ["DejaVu Sans", *installed, "sans-serif"],
                "font.size": POINTS,
                "text.parse_math": False,
                "text.hinting": "no_hinting",  # or a PNG's lines come out wider than measured
                "pdf.fonttype": 42,
                "svg.fonttype": "none",
                "svg.hashsalt": "SRViewer",
            }
        )
        yield


class Place(NamedTuple):
    left: float
    top: float
    width: float
    height: float


class Page:
    """Places are in a PNG's pixels, from the top left. Use it within `house_style`."""

    def __init__(self, width: int, millimetres: float) -> None:
        self.width, self._dpi = width, width / millimetres * 25.4
        self.point = self._dpi / 72
        self.line = 1.3 * POINTS * self.point
        self._figure = Figure()
        self._to_inches = Affine2D()  # known once the height is
        self._transform = self._to_inches + self._figure.dpi_scale_trans

    def paste(self, colours: Pixels, place: Place) -> None:
        """Draw a picture. For a PNG, the place must be a whole multiple of the picture's size."""
        self._add(_Picture(colours, place))

    def frame(self, place: Place, colour: str) -> None:
        """Draw a frame around the place, so that it covers nothing in it."""
        rim, (left, top, width, height) = max(round(0.7 * self.point), 1), place
        for x, y, across, down in (
            (left - rim, top - rim, width + 2 * rim, rim),
            (left - rim, top + height, width + 2 * rim, rim),
            (left - rim, top - rim, rim, height + 2 * rim),
            (left + width, top - rim, rim, height + 2 * rim),
        ):
            self._add(Rectangle((x, y), across, down, facecolor=colour, linewidth=0))

    def write(
        self, words: str, x: float, top: float, room: float, align: Side = "center", **font: Any
    ) -> float:
        """Wraps the words to the width of `room`, and returns where they end."""
        for line in self._wrap(words, room / self.point, FontProperties(**font)):
            top += self.line
            self._add(Text(x, top - self.line / 4, line, horizontalalignment=align, **font))
        return top

    def render(self, height: int, kind: str) -> bytes:
        """The `kind` "preview" is a PNG of modest size, whose pixels are not exact."""
        if kind == "png" and (self.width * height > MOST_PIXELS or max(self.width, height) > 65000):
            raise InputError(
                f"A PNG of {self.width}×{height} pixels is too large; use PDF or SVG, "
                "fewer panels or a lower magnification."
            )
        if kind == "png" and self._dpi < LEAST_DPI:
            raise InputError(
                f"A PNG {self.width} pixels wide is too coarse for its text; "
                "use a higher magnification or a smaller width."
            )
        self._to_inches.clear().translate(0, -height).scale(1 / self._dpi, -1 / self._dpi)
        # Sizes are rounded down, and division may fall short of the whole number.
        self._figure.set_size_inches((self.width + 1e-6) / self._dpi, (height + 1e-6) / self._dpi)
        file, dpi = io.BytesIO(), self._dpi
        if kind == "preview":
            kind, dpi = (
                "png",
                max(dpi * PREVIEW_PIXELS / max(self.width, height), 12),
            )  # or text fails
        self._figure.savefig(file, format=kind, dpi=dpi, metadata=METADATA[kind])
        return file.getvalue()

    def _add(self, artist: Artist) -> None:
        artist.set(transform=self._transform, zorder=1, clip_on=False)
        self._figure.add_artist(artist)

    @staticmethod
    def _wrap(words: str, room: float, font: FontProperties) -> list[str]:
        words = "".join(each if each.isprintable() else " " for each in words)  # as XML demands
        letters = len(words)
        while lines := textwrap.wrap(words, max(letters, 1), break_on_hyphens=False):
            widest = max(
                text_to_path.get_text_width_height_descent(x, font, False)[0] for x in lines
            )
            if widest <= room or letters <= 1:
                break
            letters = min(letters - 1, int(max(map(len, lines)) * room / widest) + 1)
        return lines


class _Picture(Artist):
    """matplotlib's own images go through its resampler; this one's pixels are handed on as is."""

    def __init__(self, colours: Pixels, place: Place) -> None:
        super().__init__()
        self._colours, self._place = colours, place

    def draw(self, renderer: Any) -> None:
        left, top, width, height = self._place
        corner, opposite = self.get_transform().transform(
            [(left, top + height), (left + width, top)]
        )
        rows, columns = self._colours.shape[:2]
        opaque = np.dstack([self._colours[::-1], np.full((rows, columns), 255, np.uint8)])
        pen = renderer.new_gc()
        if renderer.option_scale_image():
            renderer.draw_image(pen, *corner, opaque, Affine2D().scale(*(opposite - corner)))
        else:
            across, down = (max(round(length), 1) for length in opposite - corner)
            enlarged = np.array(
                Image.fromarray(opaque).resize((across, down), Image.Resampling.NEAREST)
            )
            renderer.draw_image(pen, *map(round, corner), enlarged)
        pen.restore()
