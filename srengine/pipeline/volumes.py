"""From thick slices to thin ones, by the same methods as within the slice. See docs/volumes.md.

Each coronal and each sagittal plane is an image that was shrunk along one axis. Both sets of planes
are enlarged and the two volumes averaged, which keeps the agreement with the data.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Protocol

import numpy as np
from scipy import ndimage

from srengine.arrays import Floats, Pixels, Shape
from srengine.degradation import Degradation
from srengine.errors import InputError
from srengine.imaging.blur import Blur
from srengine.imaging.resampling import along
from srengine.monitor import check_cancelled
from srengine.pipeline.estimation import spread_over
from srengine.problem import Step

MOST_VOXELS = 400_000_000  # of a result
STRIP_PIXELS = 700_000  # planes are enlarged side by side, to about this many at once
GUTTER = 3  # mirrored columns between two planes


class Enlarge(Protocol):
    def __call__(self, low: Pixels, degradation: Degradation, examples: Sequence[Pixels]) -> Floats:
        """Enlarge one image, given sharp slices of the same volume to learn from."""


def check_volume(shape: Shape, degradation: Degradation, least_side: int) -> None:
    size = "×".join(map(str, shape[::-1]))
    if len(shape) != 3:
        raise InputError("Slices in colour cannot be made thinner; only grey ones can.")
    if shape[0] < least_side:
        raise InputError(f"This method needs at least {least_side} slices, and has {shape[0]}.")
    if min(shape) < least_side:
        raise InputError(f"A volume of {size} voxels is too small; it needs {least_side} a side.")
    if math.prod(degradation.enlarged(shape)) > MOST_VOXELS:
        raise InputError(
            f"Enlarging {size} voxels to {'×'.join(map(str, degradation.enlarged(shape)[::-1]))} "
            f"is beyond the limit of {MOST_VOXELS // 10**6} million."
        )


def spline(volume: Pixels, shape: Shape) -> Floats:
    """Cubic B-spline interpolation, the baseline for volumes."""
    result = np.asarray(volume, np.float32)
    for axis, (old, new) in enumerate(zip(volume.shape, shape, strict=True)):
        if new != old:
            matrix = ndimage.zoom(np.eye(old), (new / old, 1), mode="reflect", grid_mode=True)
            result = along(axis, matrix.astype(np.float32), result)
    return np.array(result, order="C")


def thinned(volume: Pixels, degradation: Degradation, enlarge: Enlarge) -> Iterator[Step]:
    """Steps toward the enlarged volume: within the slices first, if at all, and then across."""
    (ratio, *scales), (profile, *blurs) = degradation.scales, degradation.blurs
    within = degradation.with_axes(scales, blurs)
    across = degradation.with_axes((ratio, 1), (profile, Blur()))
    result = spline(volume, shape := degradation.enlarged(volume.shape))
    share = 0.0  # of the work that lies within the slices
    if _has_effect(within):
        share, slices = 1 / (1 + 2 * ratio * _has_effect(across)), []
        for index, image in enumerate(volume):
            yield Step(result, share * index / len(volume))
            slices.append(enlarge(image, within, []))
        result = spline(volume := np.array(slices), shape)
    examples = [volume[index] for index in spread_over(len(volume))]
    enlarge_strip = partial(enlarge, degradation=across, examples=examples)
    for turn, axis in enumerate((1, 2) if _has_effect(across) else ()):
        planes, thin = np.moveaxis(volume, axis, 0), np.moveaxis(result, axis, 0)
        # A strip takes planes from all over the volume, so that all have the same range of values.
        count = min(math.ceil(math.prod(shape) / STRIP_PIXELS), len(planes))
        for first in range(count):
            check_cancelled()
            yield Step(result, share + (1 - share) * (turn + first / count) / 2)
            part = _side_by_side(planes[first::count], enlarge_strip)
            thin[first::count] = (thin[first::count] + part) / 2 if turn else part
    yield Step(result, 1.0)


def _has_effect(degradation: Degradation) -> bool:
    """At a ratio of 1, the named blurs change nothing, except for a Gaussian with a width."""
    return any(
        scale != 1 or not isinstance(profile, str) or (profile == "gaussian" and sigma)
        for scale, (profile, sigma, _) in zip(degradation.scales, degradation.blurs, strict=True)
    )


def _side_by_side(planes: Pixels, enlarge: Callable[[Pixels], Floats]) -> Floats:
    """Enlarge the planes as one wide image, since every run of a method has a cost of its own."""
    padded = np.pad(planes, ((0, 0), (0, 0), (GUTTER, GUTTER)), mode="symmetric")
    strip = enlarge(np.hstack(list(padded)))
    return strip.reshape(len(strip), len(planes), -1).swapaxes(0, 1)[..., GUTTER:-GUTTER]
