"""The blur and the noise of a whole series: estimated once, or measured on an edge."""

import re
import threading
from typing import cast
from weakref import WeakKeyDictionary

import numpy as np
from cachetools import cached

from srengine.arrays import Pixels
from srengine.degradation import Degradation
from srengine.errors import InputError
from srengine.imaging.blur import MTF
from srengine.imaging.colour import as_image, luma
from srengine.imaging.edges import width_across
from srengine.imaging.outliers import fill_gaps
from srengine.io import Series
from srengine.pipeline.estimation import (
    Header,
    Measured,
    filled_in,
    filled_in_volume,
    measure,
    spread_over,
)

# The bone and lung kernels of GE, Siemens, Philips and Canon.
SHARP_KERNEL = re.compile(
    r"BONE|LUNG|EDGE|^[BHIJU][A-Z]?[6-9]\d|^Y[A-F]\b|^FC[358]\d", re.IGNORECASE
)


def estimate(
    series: Series | Pixels, scale: float | tuple[float, ...] | Degradation = 2
) -> Degradation:
    """Estimate the blur and the noise of a scan, once for all its slices.

    Parameters
    ----------
    series : Series or array
        A series from `read`, or one image as (rows, columns[, channels]). With three scales, an
        array is a volume, and the slices' profile is estimated too.
    scale : float, tuple of float or Degradation
        The ratio of enlargement. What a `Degradation` states is kept, and the rest is filled in.

    Returns
    -------
    Degradation
        With `blur`, `sigma`, `bandwidth`, `noise` and `noise_kind` filled in. Its `estimated` names
        what was estimated, so that `reconstruct` keeps its safeguards. `replace` overrides a value.

    Notes
    -----
    `reconstruct` would otherwise estimate each slice on its own, and the series would flicker.
    Where the evidence is weak, the estimate errs toward less blur.

    Examples
    --------
    >>> import srengine
    >>> from srengine.io import SAMPLES
    >>> found = srengine.estimate(srengine.read(SAMPLES["Head CT"])[0], scale=2)
    >>> found.blur, found.noise_kind, found.estimated
    ('gaussian', 'coloured', ('blur', 'noise'))
    """
    degradation = scale if isinstance(scale, Degradation) else Degradation(scale)
    if not isinstance(series, Series):
        return filled_in(degradation, fill_gaps(as_image(series, degradation.axes)))
    degradation = in_pixels(degradation, series.spacing)
    if degradation.complete:
        return degradation
    if degradation.axes == 2:
        return _measured(series).fill_in(degradation)
    step, stated = series.geometry.slice_spacing, series.geometry.thickness
    thickness = stated / step if step and stated else 1.0
    volume = cast(Pixels, series.pixels)
    return filled_in_volume(degradation, volume, _measured(series), series.padding, thickness)


def blur_from_edge(
    image: Pixels, start: tuple[float, float], end: tuple[float, float], degradation: Degradation
) -> Degradation:
    """`degradation` with the Gaussian that is as wide as the edge which a line crosses.

    `start` and `end` are (x, y) from the image's top left corner, in its pixels.
    """
    ends = np.array([start, end])[:, ::-1] - 0.5
    width = width_across(np.asarray(luma(image), np.float32), *ends)
    sigma = tuple(round(width * scale, 2) for scale in degradation.scales)
    return degradation.replace(blur="gaussian", sigma=sigma, bandwidth=None)


@cached(WeakKeyDictionary[Series, Measured](), key=lambda series: series, lock=threading.Lock())
def _measured(series: Series) -> Measured:
    images, damage = [], None
    for index in spread_over(len(series.pixels)):
        try:
            images.append(fill_gaps(series.pixels[index]))
        except InputError as error:  # the other slices will do
            damage = error
    if damage and not images:
        raise damage
    return measure(images, series.padding, _header(series))


def _header(series: Series) -> Header:
    if not series.frames:
        return Header()
    frame, (rows, columns) = series.frames[len(series.frames) // 2], series.pixels.shape[1:3]
    sharp = bool(SHARP_KERNEL.search(frame.text("ConvolutionKernel")))
    if not (matrix := frame.numbers("AcquisitionMatrix", 4)):
        return Header(sharp_kernel=sharp)
    frequency_across, frequency_down, phase_across, phase_down = matrix
    # A narrow field of view in a square image may have fewer lines and still the same resolution.
    field = (frame.number("PercentPhaseFieldOfView") or 100) / 100 if rows == columns else 1
    field = min(field, 1) if field > 0 else 1
    down = (frequency_down or phase_down / field) / rows
    across = (frequency_across or phase_across / field) / columns
    return Header([round(s, 2) if 0.2 < s < 0.9 else None for s in (down, across)], sharp)


def in_pixels(degradation: Degradation, spacing: tuple[float, ...] | None) -> Degradation:
    """With an MTF in cycles per mm turned into cycles per pixel, along each axis."""
    profiles = [blur.profile for blur in degradation.blurs]
    if not (
        spacing and degradation.axes == 2 and any(isinstance(p, MTF) and p.per_mm for p in profiles)
    ):
        return degradation
    return degradation.replace(
        blur=tuple(
            p.in_pixels(mm) if isinstance(p, MTF) and p.per_mm else p
            for p, mm in zip(profiles, spacing, strict=True)
        )
    )
