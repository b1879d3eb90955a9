"""The part of the image that a figure enlarges."""

from typing import Any, NamedTuple

import numpy as np
from scipy import ndimage

from srengine.arrays import Pixels
from srengine.errors import InputError
from srengine.imaging.colour import luma
from srengine.study.rois import Roi
from srengine.study.trial import Enlargement

ZOOM = 4  # of the automatic region


class Box(NamedTuple):
    """A rectangle in whole pixels, from the top left."""

    left: int
    top: int
    width: int
    height: int

    def cut(self, image: Pixels) -> Pixels:
        return image[self.top : self.top + self.height, self.left : self.left + self.width]


def box_of(region: Roi, trial: Enlargement[Any]) -> Box:
    """The pixels of a result whose centres are between the region's corners."""
    corners = np.sort([region.start, region.end], axis=0) / trial.pixel_size
    start, end = np.clip(np.ceil(corners - 0.5), 0, trial.shape[::-1]).astype(int)
    if (end <= start).any():
        raise InputError("The marked region holds no pixel of the image.")
    return Box(*start.tolist(), *(end - start).tolist())


def most_detailed(shown: Pixels, trial: Enlargement[Any]) -> Box:
    """Where the reference, as it is `shown`, has the most edges. No result has a say in it.

    The box holds whole low-resolution pixels.
    """
    rows, columns = trial.low.shape[:2]
    ys, xs = (
        np.arange(n + 1) * size // n for n, size in zip((rows, columns), trial.shape, strict=True)
    )
    # The root favours many edges over the one steep edge of the skin.
    widths = np.reciprocal(trial.pixel_size[::-1])
    detail = np.sqrt(ndimage.gaussian_gradient_magnitude(luma(shown), widths))
    detail = np.add.reduceat(np.add.reduceat(detail, ys[:-1], 0), xs[:-1], 1)
    height, width = max(rows // ZOOM, 1), max(columns // ZOOM, 1)
    means = ndimage.uniform_filter(detail, (height, width))
    within = means[height // 2 :, width // 2 :][: rows - height + 1, : columns - width + 1]
    row, column = divmod(int(within.argmax()), within.shape[1])
    (top, bottom), (left, right) = (
        ys[[row, row + height]].tolist(),
        xs[[column, column + width]].tolist(),
    )
    return Box(left, top, right - left, bottom - top)
