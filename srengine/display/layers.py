"""Images of different resolution over one slice.

A place is (x, y) in the pixels of the slice as its file has it, from the top left corner: pixel
(row, column) covers column ≤ x < column + 1 and row ≤ y < row + 1.
"""

from dataclasses import dataclass
from math import floor
from typing import TypeAlias

from srengine.arrays import Pixels
from srengine.imaging.colour import without_alpha

Point: TypeAlias = tuple[float, float]


@dataclass(frozen=True, eq=False)
class Layer:
    image: Pixels
    pixel_size: float = 1  # in the slice's pixels

    def value_at(self, x: float, y: float) -> Pixels | None:
        """The grey value or the colour of the pixel there, if there is one."""
        row, column = floor(y / self.pixel_size), floor(x / self.pixel_size)
        inside = 0 <= row < self.image.shape[0] and 0 <= column < self.image.shape[1]
        return without_alpha(self.image)[row, column] if inside else None
