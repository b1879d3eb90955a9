"""The patches that resemble each patch: in the image itself, and in shrunk or mirrored copies."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from srengine.acquisition import Acquisition
from srengine.arrays import Floats, Indices
from srengine.matching import FAR, Matches, match
from srengine.parallel import by_rows
from srengine.patches import PatchGrid
from srengine.resampling import resize, smooth
from srengine.reuse import reusable
from srengine.simd import ROW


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
        self._copies = copies
        origins, errors, top = [own.origins], [own.errors], len(image)
        for copy in copies:
            source = copy.make(image)
            found = match(image, grid, count=copy.matches, radius=copy.radius, source=source)
            into_atlas = partial(_moved, top=top, old_width=source.shape[1], width=grid.width)
            origins.append(by_rows(into_atlas, found.origins))
            handicap = np.float32(-tolerance * np.log(copy.weight))
            errors.append(by_rows(_beside_own, found.errors, own.errors) + handicap)
            top += len(source)
        self._height = top
        together = Matches(*(by_rows(lambda *a: np.hstack(a), *part) for part in (origins, errors)))
        self.origins, self.weights = together.origins, together.weights(tolerance)

    def atlas(self, image: Floats) -> Floats:
        """The flat pixels that `origins` refer to."""
        pixels = np.zeros(self._height * image.shape[1] + ROW, np.float32)
        rest = pixels[:-ROW].reshape(self._height, -1)
        for part in (image, *(copy.make(image) for copy in self._copies)):
            rest[: len(part), : part.shape[1]] = part
            rest = rest[len(part) :]
        return pixels


def _beside_own(errors: Floats, own: Floats) -> Floats:
    """The errors of a copy's patches, as they count beside the image's own.

    None counts as better than the best own, or a lone spot would follow its shrunk copy, whose
    pixels are not centred on it. One worse than the last own does not count at all: its slope
    would be printed on faint tissue as stripes.
    """
    fits = errors <= own[:, -1:]
    return np.where(fits, np.maximum(errors, own[:, :1]), np.float32(FAR))


def _moved(origins: Indices, top: int, old_width: int, width: int) -> Indices:
    return origins + origins // old_width * (width - old_width) + top * width


def shrunk(image: Floats, factor: float) -> Floats:
    return resize(image, tuple(round(size * factor) for size in image.shape))


def mirrored(image: Floats) -> Floats:
    return np.ascontiguousarray(image[:, ::-1])


@reusable
def sharpness(image: Floats, acquisition: Acquisition) -> float:
    """From 0 to 1: how far the image's strong edges stay sharp up to the limit of the data.

    Only then does a shrunk copy show what the missing detail looks like. A smooth CT kernel gives
    edges a width of their own, which borrowing from a shrunk copy would falsely narrow.
    """
    low = acquisition.forward(image)
    measured = acquisition.data_step(resize(low, acquisition.shape), low, 1e-5)
    fine, coarse = (smooth(measured, acquisition.scale * sigma) for sigma in (0.35, 0.7))
    finest, next_finest = (
        np.sum(np.square(band * band), dtype=np.float64)
        for band in (measured - fine, fine - coarse)
    )
    return float(np.interp((finest / (next_finest + 1e-12)) ** 0.25, (0.62, 0.68), (0, 1)))
