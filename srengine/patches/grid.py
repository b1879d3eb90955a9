"""Overlapping square patches: where they lie, how they are read and how they are put back.

A patch is named by its origin, the flat index of its top left pixel.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from typing import TypeAlias

import numpy as np
from scipy import fft

from srengine.arrays import Floats, Indices, Shape
from srengine.compute.parallel import spans, spread, thread_count
from srengine.compute.simd import ROW, kernel, load_row, store
from srengine.imaging.resampling import smooth

FEWEST_BANDS = 8

# add(band, sums, start) adds a band's patches to `sums`, whose first pixel has flat index `start`.
Adder: TypeAlias = Callable[[slice, Floats, int], None]


@dataclass
class PatchGrid:
    """Patches at every `stride`-th pixel from `phase` on, and along all edges, in reading order.

    They are worked on in `bands` of whole rows: by default enough patches for efficient products,
    and few enough to stay in the cache and to share among cores.
    """

    shape: Shape
    size: int
    stride: int
    phase: int = 0
    band_patches: int = 4096

    def __post_init__(self) -> None:
        size, stride, self.width = self.size, self.stride, self.shape[1]
        self.rows, self.columns = (
            np.unique(np.r_[0, self.phase % stride : n - size : stride, n - size]).astype(np.int32)
            for n in self.shape
        )
        self.origins: Indices = np.add.outer(self.rows * self.width, self.columns).ravel()
        across = len(self.columns)
        most = min(self.band_patches // across, math.ceil(len(self.rows) / FEWEST_BANDS))
        self.bands = [
            slice(rows.start * across, rows.stop * across)
            for rows in spans(len(self.rows), max(most, 2))
        ]
        # A patch is less reliable toward its rim, so it counts for less there.
        self._taper = np.sin(np.pi * (np.arange(size) + 1) / (size + 1))
        self.window = np.zeros((size, ROW), np.float32)
        self.window[:, :size] = np.outer(self._taper, self._taper)

    def accumulate(self, add: Adder, reach: int = 0) -> Floats:
        """The sum of all that `add` adds. A band may write up to `reach` rows beyond its own."""
        image = np.zeros(self.shape, np.float32)
        for bands in spans(len(self.bands), 16 * thread_count()):  # bounds the memory in use
            self._add_bands(image, add, self.bands[bands], reach)
        return image

    def average(self, add: Adder) -> Floats:
        """Eq. 7: the mean of overlapping patches, for an `add` that weights each by `window`."""
        image = self.accumulate(add)
        image /= self._coverage
        return image

    def average_gradually(self, add: Adder, backdrop: Floats) -> Iterator[tuple[float, Floats]]:
        """`average` from the top down over `backdrop`, with the share that is done."""
        sums = np.zeros(self.shape, np.float32)
        for bands in spans(len(self.bands), 16 * thread_count()):
            self._add_bands(sums, add, self.bands[bands], reach=0)
            rest = self.bands[bands.stop :]
            done = self.origins[rest[0].start] // self.width if rest else len(sums)
            yield done / len(sums), np.r_[sums[:done] / self._coverage[:done], backdrop[done:]]

    def _add_bands(self, image: Floats, add: Adder, bands: list[slice], reach: int) -> None:
        def run(band: slice) -> tuple[int, Floats]:
            top = max(self.origins[band.start] // self.width - reach, 0)
            bottom = self.origins[band.stop - 1] // self.width + self.size + reach
            sums = np.zeros((min(bottom, self.shape[0]) - top) * self.width + ROW, np.float32)
            add(band, sums, int(top * self.width))
            return top, sums[:-ROW].reshape(-1, self.width)

        for top, sums in spread(run, bands):
            image[top : top + len(sums)] += sums

    @cached_property
    def _coverage(self) -> Floats:
        down, across = (
            np.convolve(np.bincount(starts), self._taper).astype(np.float32)
            for starts in (self.rows, self.columns)
        )
        return np.asarray(np.outer(down, across), np.float32)


def flatten(image: Floats) -> Floats:
    """The pixels in one row, with room after them for kernels that read whole vectors."""
    return np.concatenate([image.ravel(), np.zeros(ROW, np.float32)])


def high_pass(image: Floats) -> Floats:
    """The edges and texture by which patches are clustered."""
    return image - smooth(image, 1.5)


def extract(image: Floats, origins: Indices, size: int) -> Floats:
    """The patches at `origins`, one in each row."""
    return gather(flatten(image), image.shape[1], origins, size)


@cache
def cosine_basis(size: int) -> Floats:
    """The orthonormal two-dimensional DCT, one atom in each row, the constant first."""
    waves = fft.dct(np.eye(size), axis=0, norm="ortho")
    return np.asarray(np.kron(waves, waves), np.float32)


def lengths(vectors: Floats) -> Floats:
    """The length of each row, as a column that is safe to divide by."""
    squares: Floats = np.einsum("ij,ij->i", vectors, vectors)
    return np.asarray(np.sqrt(squares + 1e-20)[:, None], np.float32)


def centred(patches: Floats) -> Floats:
    """Each row less its mean."""
    means = patches @ np.full(patches.shape[1], 1 / patches.shape[1], np.float32)
    return np.asarray(patches - means[:, None], np.float32)


@kernel
def gather(pixels: Floats, width: int, origins: Indices, size: int) -> Floats:
    """`extract` for an image that has been through `flatten`."""
    length = size * size
    patches = np.empty(len(origins) * length + ROW, np.float32)
    for i in range(len(origins)):
        for row in range(size):  # each row overwrites the spare lanes of the one before
            store(patches, i * length + row * size, load_row(pixels, origins[i] + row * width))
    return patches[:-ROW].reshape(len(origins), length)


@kernel
def blend(pixels: Floats, width: int, origins: Indices, weights: Floats, size: int) -> Floats:
    """For each row of `origins`, the weighted sum of those patches."""
    length = size * size
    patches = np.empty(len(origins) * length + ROW, np.float32)
    zero = load_row(np.zeros(ROW, np.float32), 0)
    for i in range(len(origins)):
        for row in range(0, size, 2):  # two rows at once share the reading of origins and weights
            below = min(row + 1, size - 1)
            upper, lower = zero, zero
            for k in range(origins.shape[1]):
                upper += load_row(pixels, origins[i, k] + row * width) * weights[i, k]
                lower += load_row(pixels, origins[i, k] + below * width) * weights[i, k]
            store(patches, i * length + row * size, upper)
            store(patches, i * length + below * size, lower)
    return patches[:-ROW].reshape(len(origins), length)


@kernel
def scatter(
    sums: Floats, start: int, width: int, origins: Indices, patches: Floats, window: Floats
) -> None:
    """Add `patches`, weighted by `window`, to the flat image `sums` that begins at `start`."""
    size = len(window)
    padded = np.zeros(patches.size + ROW, np.float32)
    for i, value in enumerate(patches.ravel()):
        padded[i] = value
    for i in range(len(origins)):
        for row in range(size):
            at = origins[i] - start + row * width
            weighted = load_row(padded, (i * size + row) * size) * load_row(window, row * ROW)
            store(sums, at, load_row(sums, at) + weighted)
