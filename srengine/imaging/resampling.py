"""Linear maps that act on each axis separately: blur, decimation and interpolation.

One geometry holds everywhere. An image covers the same field whatever its size, so at scale s,
low-resolution pixel i covers pixels s·i … s·i+s−1. Beyond its edges an image is mirrored.
"""

import math
from collections.abc import Callable
from functools import lru_cache
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from srengine.arrays import Floats, Shape
from srengine.compute.parallel import spans, spread

Doubles: TypeAlias = NDArray[np.float64]
Matrix: TypeAlias = sparse.csr_array


def cubic(offset: Doubles) -> Doubles:
    """Keys' cubic convolution kernel with a = −0.5."""
    x = np.abs(offset)
    return np.where(x <= 1, (1.5 * x - 2.5) * x * x + 1, -0.5 * (x - 1) * (x - 2) ** 2 * (x < 2))


def filter_matrix(
    source: int,
    target: int,
    weight: Callable[[Doubles], Doubles],
    radius: float,
    field: tuple[float, float] | None = None,
) -> Matrix:
    """Each of `target` pixels as a weighted mean of the `source` pixels within `radius` of it.

    The target covers the whole source, or else the `field` between two places in it.
    """
    start, stop = field or (0, source)
    centres = start + (np.arange(target)[:, None] + 0.5) * (stop - start) / target - 0.5
    taps = np.ceil(centres - radius).astype(int) + np.arange(int(2 * radius) + 1)
    weights = weight(taps - centres) * (taps - centres <= radius)
    weights /= weights.sum(axis=1, keepdims=True)
    mirrored = np.minimum(taps % (2 * source), (-1 - taps) % (2 * source))
    rows = np.repeat(np.arange(target), taps.shape[1])
    matrix = sparse.csr_array((weights.ravel(), (rows, mirrored.ravel())), shape=(target, source))
    matrix.eliminate_zeros()
    return matrix


def bicubic_matrix(source: int, target: int) -> Matrix:
    """One axis of MATLAB's `imresize`, which widens the kernel when it shrinks."""
    width = max(source / target, 1.0)
    return filter_matrix(source, target, lambda offset: cubic(offset / width), 2 * width)


def gaussian_matrix(source: int, target: int, sigma: float, radius: float) -> Matrix:
    return filter_matrix(
        source, target, lambda offset: np.exp(-0.5 * (offset / sigma) ** 2), radius
    )


class Separable:
    """Applies one matrix along each axis.

    On a plane that is X ↦ A X Bᵀ, as dense products over the blocks of A and B that are not zero.
    """

    def __init__(self, *matrices: Matrix) -> None:
        self.shape: Shape = tuple(matrix.shape[0] for matrix in matrices)
        self._matrices = matrices
        if len(matrices) != 2:
            return
        vertical, horizontal = matrices
        dense = vertical.nnz > math.prod(vertical.shape) / 2  # small blocks would save nothing
        rows, columns, self._bands_at_once = (128, 512, 1) if dense else (16, 32, 32)
        self._bands = [_block(vertical, span) for span in spans(self.shape[0], rows)]
        self._strips = [_block(horizontal, span) for span in spans(self.shape[1], columns)]

    def __call__(self, image: Floats) -> Floats:
        if len(self.shape) != 2:
            for axis, matrix in enumerate(self._matrices):
                image = along(axis, matrix.astype(np.float32), image)
            return np.ascontiguousarray(image, np.float32)
        result = np.empty(self.shape, np.float32)

        def fill(bands: slice) -> None:
            blocks = self._bands[bands]
            rows = slice(blocks[0][0].start, blocks[-1][0].stop)
            halfway = np.concatenate([block @ image[source] for _, source, block in blocks])
            for columns, source, block in self._strips:
                np.matmul(halfway[:, source], block.T, out=result[rows, columns])

        spread(fill, spans(len(self._bands), self._bands_at_once))
        return result


def along(axis: int, matrix: Matrix | Floats, array: Floats) -> Floats:
    """`matrix` applied to every line of `array` that runs along `axis`."""
    lines = np.moveaxis(array, axis, 0)
    product = matrix @ lines.reshape(len(lines), -1)
    return np.moveaxis(product.reshape(-1, *lines.shape[1:]), 0, axis)


def resize(image: Floats, shape: Shape) -> Floats:
    """Bicubic resizing, equal to MATLAB's `imresize`."""
    return _resizer(image.shape, shape, bicubic_matrix)(image)


def resize_linearly(image: Floats, shape: Shape) -> Floats:
    """Bilinear enlargement, which never leaves the range of the neighbouring values."""
    return _resizer(image.shape, shape, _linear_matrix)(image)


def smooth(image: Floats, sigma: float | tuple[float, ...]) -> Floats:
    """Gaussian blur, of one width or of one for each axis."""
    sigmas = sigma if isinstance(sigma, tuple) else (sigma,) * image.ndim
    return _smoother(image.shape, sigmas)(image)


@lru_cache(maxsize=64)
def _resizer(source: Shape, target: Shape, matrix: Callable[[int, int], Matrix]) -> Separable:
    return Separable(*map(matrix, source, target))


def _linear_matrix(source: int, target: int) -> Matrix:
    return filter_matrix(source, target, lambda offset: 1 - np.abs(offset), 1)


@lru_cache(maxsize=64)
def _smoother(shape: Shape, sigmas: tuple[float, ...]) -> Separable:
    return Separable(*map(gaussian_matrix, shape, shape, sigmas, [3 * each for each in sigmas]))


def _block(matrix: Matrix, rows: slice) -> tuple[slice, slice, Floats]:
    """The given rows, the range of columns that they use, and that block as a dense array."""
    starts = matrix.indptr[rows.start : rows.stop + 1]
    columns = matrix.indices[starts[0] : starts[-1]]
    first, last = (int(columns.min()), int(columns.max())) if len(columns) else (0, 0)
    block = np.zeros((len(starts) - 1, last + 1 - first), np.float32)
    owners = np.repeat(np.arange(len(block)), np.diff(starts))
    block[owners, columns - first] = matrix.data[starts[0] : starts[-1]]
    return rows, slice(first, last + 1), block
