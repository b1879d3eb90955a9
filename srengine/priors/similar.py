"""The patches that resemble each patch: in the image itself, and in shrunk or mirrored copies."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from srengine.arrays import Floats, Indices
from srengine.compute.simd import ROW, kernel
from srengine.imaging.acquisition import Acquisition
from srengine.imaging.resampling import resize, smooth
from srengine.patches.grid import PatchGrid
from srengine.patches.matching import FAR, Matches, match, weigh
from srengine.reuse import reusable


class Copy(NamedTuple):
    """A further image to search, made from the estimate and no wider than it."""

    make: Callable[[Floats], Floats]
    matches: int
    radius: int
    weight: float = 1.0  # of its patches, beside equally similar ones of the image itself


class SimilarPatches:
    """The origins and weights of similar patches, within an atlas of the image above its copies."""

    def __init__(
        self,
        image: Floats,
        grid: PatchGrid,
        own: Matches,
        tolerance: float,
        copies: Sequence[Copy] = (),
    ) -> None:
        self._own, self._tolerance, self._width = own, tolerance, grid.width
        self._found, top = [], len(image)
        for copy in copies:
            source = np.ascontiguousarray(copy.make(image))
            found = match(image, grid, count=copy.matches, radius=copy.radius, source=source)
            self._found.append((found, -tolerance * math.log(copy.weight), top, source.shape[1]))
            top += len(source)
        self.atlas = partial(_atlas, copies, top)

    def of(self, patches: Indices) -> tuple[Indices, Floats]:
        """A row of origins and one of weights for each of these patches of the grid."""
        parts = self._own, *(found for found, *_ in self._found)
        origins = np.hstack([part.origins.take(patches, 0) for part in parts])
        errors = np.hstack([part.errors.take(patches, 0) for part in parts])
        own = column = self._own.errors.shape[1]
        for found, handicap, top, width in self._found:
            first, column = column, column + found.errors.shape[1]
            _admit(origins, errors, own, first, column, handicap, top, width, self._width)
        return origins, weigh(errors, self._tolerance)


def _atlas(copies: Sequence[Copy], height: int, image: Floats) -> Floats:
    """The flat pixels that the origins refer to."""
    pixels = np.zeros(height * image.shape[1] + ROW, np.float32)
    rest = pixels[:-ROW].reshape(height, -1)
    for part in (image, *(copy.make(image) for copy in copies)):
        rest[: len(part), : part.shape[1]] = part
        rest = rest[len(part) :]
    return pixels


@kernel
def _admit(
    origins: Indices,
    errors: Floats,
    own: int,
    first: int,
    end: int,
    handicap: float,
    top: int,
    old_width: int,
    width: int,
) -> None:
    """Move a copy's patches into the atlas, and judge them beside the image's `own`.

    None counts as better than the best own, or a lone spot would follow its shrunk copy, whose
    pixels are not centred on it. One worse than the last own does not count at all: its slope
    would be printed on faint tissue as stripes.
    """
    for i in range(len(origins)):
        for k in range(first, end):
            row, column = divmod(origins[i, k], old_width)
            origins[i, k] = (top + row) * width + column
            fits = errors[i, k] <= errors[i, own - 1]
            errors[i, k] = max(errors[i, k], errors[i, 0]) + handicap if fits else FAR


def shrunk(image: Floats, factor: float) -> Floats:
    return resize(image, tuple(round(size * factor) for size in image.shape))


def mirrored(image: Floats) -> Floats:
    return image[:, ::-1]


@reusable
def sharpness(image: Floats, acquisition: Acquisition) -> float:
    """From 0 to 1: how far the image's strong edges stay sharp up to the limit of the data.

    Only then does a shrunk copy show what the missing detail looks like. A smooth CT kernel gives
    edges a width of their own, which borrowing from a shrunk copy would falsely narrow.
    """
    low = acquisition.forward(image)
    measured = acquisition.data_step(resize(low, acquisition.shape), low, 1e-5)
    fine, coarse = (
        smooth(measured, tuple(sigma * scale for scale in acquisition.scales))
        for sigma in (0.35, 0.7)
    )
    finest, next_finest = (
        np.sum(np.square(band * band), dtype=np.float64)
        for band in (measured - fine, fine - coarse)
    )
    return float(np.interp((finest / (next_finest + 1e-12)) ** 0.25, (0.62, 0.68), (0, 1)))
