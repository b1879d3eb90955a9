"""Images of different resolution over one slice.

A place is (x, y) in the pixels of the slice as its file has it, from the top left corner: pixel
(row, column) covers column ≤ x < column + 1 and row ≤ y < row + 1.
"""

from dataclasses import dataclass
from math import floor
from typing import TypeAlias

import numpy as np

from srengine.arrays import Pixels
from srengine.imaging.colour import without_alpha

Point: TypeAlias = tuple[float, float]


@dataclass(frozen=True, eq=False)
class Layer:
    image: Pixels
    pixel_size: Point = (1, 1)  # its width and height, in the slice's pixels

    def resampled(self, shape: tuple[int, int]) -> Pixels:
        """The image on a grid of `shape` over the same field, by nearest neighbour."""
        rows, columns = (
            ((np.arange(new) + 0.5) * old / new).astype(int)
            for old, new in zip(self.image.shape, shape, strict=False)
        )
        return np.asarray(self.image[np.ix_(rows, columns)])

    def value_at(self, x: float, y: float) -> Pixels | None:
        """The grey value or the colour of the pixel there, if there is one."""
        row, column = floor(y / self.pixel_size[1]), floor(x / self.pixel_size[0])
        inside = 0 <= row < self.image.shape[0] and 0 <= column < self.image.shape[1]
        return without_alpha(self.image)[row, column] if inside else None
