"""From values to the colours of the screen and of figures."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np

from srengine.arrays import Pixels
from srengine.display.maps import Map, scale_of
from srengine.imaging.colour import without_alpha


class Shades(NamedTuple):
    """The values in `span` run through `table`, or else from black to white."""

    span: tuple[float, float]
    table: Pixels | None = None

    def negative(self) -> "Shades":
        if self.table is None:
            return Shades(self.span[::-1])
        return Shades(self.span, 255 - self.table)

    def paint(self, image: Pixels) -> Pixels:
        """Red, green and blue, in 8 bits."""
        (first, last), table = self.span, self.table
        share = np.clip((without_alpha(image).astype(np.float64) - first) / (last - first), 0, 1)
        if table is None:
            shown = np.rint(255 * share).astype(np.uint8)
        else:
            shown = table[np.minimum(share * len(table), len(table) - 1).astype(int)]
        return np.broadcast_to(np.atleast_3d(shown), (*image.shape[:2], 3))


def curve_shades(curve: Callable[[Pixels], Pixels], level: float, width: float) -> Shades:
    """The span is generous, since other slices and the results reach beyond the first window."""
    span = level - 2 * width, level + 2 * width
    return Shades(span, np.rint(255 * curve(np.linspace(*span, 8192))).astype(np.uint8))


def map_shades(kind: Map, window_width: float) -> Shades:
    low, high, colours = scale_of(kind, window_width)
    return Shades((low, high), _gradient(colours))


@cache
def _gradient(colours: tuple[str, ...]) -> Pixels:
    """A colour table of odd length, so that zero has the middle colour exactly."""
    stops = np.array([list(bytes.fromhex(colour[1:])) for colour in colours])
    places = np.linspace(0, len(stops) - 1, 255)
    channels = [np.interp(places, range(len(stops)), channel) for channel in stops.T]
    return np.rint(np.stack(channels, axis=1)).astype(np.uint8)
