"""Quadratic terms ‖(I − A)x‖², in which A predicts each pixel from others.

The non-local term (Eq. 11–13) predicts it from the same pixel of similar patches, and the
autoregressive term from its eight neighbours.
"""

import numpy as np

from srengine.arrays import Floats, Indices
from srengine.compute.simd import kernel
from srengine.learning.clustered import Clusters
from srengine.learning.kmeans import members
from srengine.patches.grid import PatchGrid

RING = [(row, column) for row in (-1, 0, 1) for column in (-1, 0, 1) if row or column]


class Predictor:
    """Predicts the central stride × stride pixels of each patch from other patches.

    The others lie at `origins`, at most `reach` rows away, and count by `weights`.
    """

    def __init__(self, grid: PatchGrid, origins: Indices, weights: Floats, reach: int) -> None:
        self._grid, self._origins, self._weights, self._reach = grid, origins, weights, reach

    @classmethod
    def autoregressive(cls, grid: PatchGrid, taps: Floats) -> "Predictor":
        offsets = np.array([row * grid.width + column for row, column in RING], np.int32)
        return cls(grid, grid.origins[:, None] + offsets, taps, reach=1)

    def gradient(self, image: Floats) -> Floats:
        """(I − A)ᵀ(I − A) image."""
        grid, pixels = self._grid, image.ravel()
        middle = np.arange(grid.stride, dtype=np.int32) + (grid.size - grid.stride) // 2
        cell = np.add.outer(middle * grid.width, middle).ravel()

        def add(band: slice, sums: Floats, start: int) -> None:
            others, weights = self._origins[band], self._weights[band]
            _add_gradient(sums, start, pixels, cell, grid.origins[band], others, weights)

        return grid.accumulate(add, self._reach)

    def descend(self, image: Floats, step: float) -> Floats:
        return image - np.float32(step) * self.gradient(image) if step else image


def learn_taps(clusters: Clusters) -> Floats:
    """The least-squares autoregressive model of each cluster, then of all for smooth patches."""
    size = round(clusters.patches.shape[1] ** 0.5)
    middle = size // 2 * (size + 1)
    ring = [middle + row * size + column for row, column in RING]
    differences = clusters.patches[:, ring] - clusters.patches[:, [middle]]
    groups = [differences[rows] for rows in members(clusters.labels, len(clusters.centres))]
    taps = []
    for group in [*groups, differences]:
        # Taps that add up to one keep a constant; the ridge keeps them small and the step stable.
        scatter = (group.T @ group).astype(np.float64)
        ridge = 1e-4 * scatter.diagonal().mean() + 1e-6
        weights = np.linalg.solve(scatter + ridge * np.eye(len(RING)), np.ones(len(RING)))
        taps.append(weights / weights.sum())
    return np.array(taps, np.float32)


@kernel
def _add_gradient(
    sums: Floats,
    start: int,
    pixels: Floats,
    cell: Indices,
    own: Indices,
    others: Indices,
    weights: Floats,
) -> None:
    at = np.uint64  # spares the test for negative indices
    for i in range(len(own)):
        for offset in cell:
            error = pixels[at(own[i] + offset)]
            for k in range(others.shape[1]):
                error -= pixels[at(others[i, k] + offset)] * weights[i, k]
            sums[at(own[i] + offset - start)] += error
            for k in range(others.shape[1]):
                sums[at(others[i, k] + offset - start)] -= error * weights[i, k]
