"""Regions of interest: what is drawn on a slice to measure it, in the coordinates of `layers`."""

import math
from enum import StrEnum
from typing import NamedTuple

import numpy as np

from srengine.arrays import Pixels
from srengine.display.layers import Point


class Kind(StrEnum):
    ELLIPSE = "Ellipse"
    RECTANGLE = "Rectangle"
    LINE = "Line"


class Roi(NamedTuple):
    """A line between two points, or a region that fills the box between them."""

    kind: Kind
    start: Point
    end: Point

    def extent(self, spacing: tuple[float, float] | None) -> tuple[float, str]:
        """A line's length or a region's area, and its unit."""
        (down, across), unit = spacing or (1, 1), "mm" if spacing else "px"
        width = abs(self.end[0] - self.start[0]) * across
        height = abs(self.end[1] - self.start[1]) * down
        if self.kind == Kind.LINE:
            return math.hypot(width, height), unit
        return width * height * (math.pi / 4 if self.kind == Kind.ELLIPSE else 1), f"{unit}²"

    def mask(self, shape: tuple[int, int], pixel_size: Point) -> Pixels:
        """The pixels whose centres are in the region."""

        def offsets(count: int, size: float, start: float, end: float) -> Pixels:
            centres = (np.arange(count) + 0.5) * size
            return np.asarray(np.abs(2 * centres - start - end) / max(abs(end - start), 1e-9))

        x = offsets(shape[1], pixel_size[0], self.start[0], self.end[0])
        y = offsets(shape[0], pixel_size[1], self.start[1], self.end[1])[:, None]
        return np.asarray(x**2 + y**2 <= 1 if self.kind == Kind.ELLIPSE else (x <= 1) & (y <= 1))
