"""Low rank of groups of similar patches."""

import numpy as np

from srengine.arrays import Floats, Indices
from srengine.compute.matmul import multiply
from srengine.compute.parallel import spread
from srengine.compute.simd import RUN, kernel, load_run, store
from srengine.patches.grid import PatchGrid, flatten, gather, scatter
from srengine.patches.matching import match

LARGEST_GROUP = RUN  # a row of a group's matrix is one vector


class LowRankPrior:
    """Shrinks each singular value s of a group, less its mean patch, by s² / (s² + n·level²).

    That is one reweighted least-squares step on the log-determinant, a close stand-in for the
    rank. With G the Gram matrix of the group in `image`, it is the filter I − (I + G/n·level²)⁻¹,
    so no SVD is needed, and it serves until the groups are chosen again.
    """

    def __init__(
        self, image: Floats, grid: PatchGrid, count: int, radius: int, level: float
    ) -> None:
        self._grid, self._radius = grid, radius
        found = match(image, grid, count=count - 1, radius=radius)
        self.groups: Indices = np.c_[grid.origins, found.origins]
        self._filters = np.empty((len(self.groups), count, count), np.float32)
        pixels = flatten(image)

        def design(band: slice) -> None:
            _design(pixels, grid.width, grid.size, self.groups[band], level, self._filters[band])

        spread(design, grid.bands)
        self._coverage = self._sum(np.ones_like(image))

    def __call__(self, image: Floats) -> Floats:
        return self._sum(image) / self._coverage

    def _sum(self, image: Floats) -> Floats:
        grid, pixels = self._grid, flatten(image)

        def add(band: slice, sums: Floats, start: int) -> None:
            groups, filters = self.groups[band], self._filters[band]
            _filter(sums, start, pixels, grid.width, grid.window, groups, filters)

        return grid.accumulate(add, self._radius)


@kernel
def _design(
    pixels: Floats, width: int, size: int, groups: Indices, level: float, filters: Floats
) -> None:
    count, length = groups.shape[1], size * size
    matrix, mean = np.zeros((count, RUN), np.float32), np.empty(length, np.float32)
    for g in range(len(groups)):
        patches = gather(pixels, width, groups[g], size)
        mean[:] = 0
        for a in range(count):
            for j in range(length):
                mean[j] += patches[a, j] / np.float32(count)
        for a in range(count):
            for j in range(length):
                patches[a, j] -= mean[j]
        gram, floor = patches @ patches.T, np.float32(length * level**2)
        for a in range(count):
            floor = max(floor, np.float32(1e-4) * gram[a, a])  # keeps the inverse within float32
        for a in range(count):
            for b in range(count):
                matrix[a, b] = gram[a, b] / floor + (a == b)
        _invert(matrix)
        for a in range(count):
            row = np.float32(0)
            for b in range(count):
                row += matrix[a, b]
            for b in range(count):  # rows that add up to one give the mean patch back
                filters[g, a, b] = (a == b) - matrix[a, b] + row / np.float32(count)


@kernel
def _invert(matrix: Floats) -> None:
    """Gauss–Jordan elimination in place. A positive definite matrix needs no pivoting."""
    for a in range(len(matrix)):
        pivot, matrix[a, a] = matrix[a, a], 1
        row = load_run(matrix, a * RUN) / pivot
        for b in range(len(matrix)):
            factor, matrix[b, a] = matrix[b, a], 0
            store(matrix, b * RUN, load_run(matrix, b * RUN) - row * factor)
        store(matrix, a * RUN, row)


@kernel
def _filter(
    sums: Floats,
    start: int,
    pixels: Floats,
    width: int,
    window: Floats,
    groups: Indices,
    filters: Floats,
) -> None:
    for g in range(len(groups)):
        patches = multiply(filters[g], gather(pixels, width, groups[g], len(window)))
        scatter(sums, start, width, groups[g], patches, window)
