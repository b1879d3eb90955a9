"""The derivative features from which Yang and MCA predict detail."""

import numpy as np
from scipy import ndimage

from srengine.arrays import Floats, Indices
from srengine.patches.grid import flatten, gather

LEAST_CURVATURE = 10.0  # below it, 1/f″ fades to zero rather than growing without bound


class Derivatives:
    """The first and second derivatives of an image along both axes, read patch by patch.

    With `delta`, each first derivative becomes the MCA paper's direction (1 + δ/f″)·f′.
    """

    def __init__(self, image: Floats, delta: float = 0.0) -> None:
        self._width = image.shape[1]
        slopes, curvatures = (
            [ndimage.correlate1d(image, taps, axis) for axis in (1, 0)]
            for taps in ([-1, 0, 1], [1, 0, -2, 0, 1])
        )
        if delta:
            for slope, curvature in zip(slopes, curvatures, strict=True):
                slope *= 1 + delta * curvature / (curvature**2 + LEAST_CURVATURE**2)
        self._planes = [flatten(plane) for plane in (*slopes, *curvatures)]

    def at(self, origins: Indices, size: int) -> Floats:
        return np.hstack([gather(plane, self._width, origins, size) for plane in self._planes])
