"""The blur and the noise of a whole series: estimated once, or measured on an edge."""

from contextlib import suppress

import numpy as np

from srengine.arrays import Pixels
from srengine.degradation import Degradation
from srengine.errors import InputError
from srengine.imaging.colour import as_image
from srengine.imaging.outliers import fill_gaps
from srengine.io import Series
from srengine.pipeline.estimation import filled_in

SLICES = 5  # spread over the middle of a series


def estimate(
    series: Series | Pixels, scale: float | tuple[float, ...] | Degradation = 2
) -> Degradation:
    """Estimate the blur and the noise once for all slices, so that they do not flicker."""
    degradation = scale if isinstance(scale, Degradation) else Degradation(scale)
    if not isinstance(series, Series):
        return filled_in(degradation, [fill_gaps(as_image(series))])
    count, images = len(series.pixels), []
    for index in np.unique(np.linspace(0, count, SLICES + 2)[1:-1].astype(int)):
        with suppress(InputError):
            images.append(fill_gaps(series.pixels[index]))
    return filled_in(degradation, images, series.padding)
