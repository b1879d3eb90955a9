"""Sparsity of each patch in its own sub-dictionary, by reweighted soft thresholding."""

from typing import NamedTuple

import numpy as np

from srengine.arrays import Floats, Indices
from srengine.compute.matmul import multiply
from srengine.compute.simd import STRIP, kernel, load_strip, root, store
from srengine.learning.clustered import SubDictionaries
from srengine.patches.grid import PatchGrid, blend, flatten, gather, scatter
from srengine.priors.similar import SimilarPatches

BATCH = 48  # patches of one class that are transformed together
EPSILON = 0.3  # ε of Eq. 10, as a share of the threshold level
TRUST = 0.3  # where patches overlap, each counts by its variance to the minus this power


class _Band(NamedTuple):
    """The patches of one band, in order of their class."""

    labels: Indices
    origins: Indices  # of the patch itself, and then of the similar ones
    weights: Floats  # that give the patch less their mean
    variances: Floats
    trust: Floats


class SparsePrior:
    """Eq. 20–22 and Eq. 7, with thresholds σ² / (size + εσ) as in Eq. 10.

    Without `similar`, a coefficient shrinks toward zero and its size is its magnitude. With it,
    it shrinks toward its mean over the similar patches, and its size includes their spread.
    A patch's mean holds faint lesions, so it shrinks only toward similar patches, and only as far
    as `noise` explains.
    """

    def __init__(
        self,
        image: Floats,
        grid: PatchGrid,
        dictionaries: SubDictionaries,
        labels: Indices,
        similar: SimilarPatches | None,
        noise: float = 0.0,
    ) -> None:
        self._grid, self._bases = grid, dictionaries.bases
        self._atoms = np.ascontiguousarray(self._bases.swapaxes(1, 2))
        unused = np.arange(grid.size**2) >= dictionaries.ranks[:, None]
        self._least_thresholds = np.where(unused, np.inf, 0).astype(np.float32)
        self._noise = noise if similar else 0.0
        self._atlas = similar.atlas if similar else flatten
        pixels = self._atlas(image)
        self._by_class: dict[int, _Band] = {}

        def arrange(band: slice, sums: Floats, start: int) -> None:
            order = band.start + np.argsort(labels[band].astype(np.int16), kind="stable")
            origins, weights = grid.origins[order, None], np.ones((len(order), 1), np.float32)
            if similar:
                others, shares = similar.of(order)
                origins, weights = np.hstack([origins, others]), np.hstack([weights, -shares])
            arranged = labels[order], origins, weights
            variances = _variances(pixels, grid.width, grid.size, *arranged, self._atoms)
            trust = (np.einsum("ij->i", variances[:, 1:]) / (grid.size**2 - 1) + 1) ** -TRUST
            self._by_class[band.start] = _Band(*arranged, variances, trust)
            ones = np.repeat(trust[:, None], grid.size**2, axis=1)
            scatter(sums, start, grid.width, grid.origins[order], ones, grid.window)

        self._coverage = grid.accumulate(arrange)

    def __call__(self, image: Floats, level: float) -> Floats:
        grid, pixels = self._grid, self._atlas(image)
        shares = np.ones(grid.size**2, np.float32)
        shares[0] = min(self._noise / level, 1) ** 2

        def add(band: slice, sums: Floats, start: int) -> None:
            _add_excess(
                sums, start, pixels, grid.width, grid.window, *self._by_class[band.start],
                self._bases, self._atoms, self._least_thresholds, shares, np.float32(level),
            )  # fmt: skip

        excess = grid.accumulate(add)
        excess /= self._coverage
        return np.subtract(image, excess, out=excess)


@kernel
def _batch_end(labels: Indices, first: int, most: int) -> int:
    end = first + 1
    while end < min(len(labels), first + most) and labels[end] == labels[first]:
        end += 1
    return end


@kernel
def _variances(
    pixels: Floats,
    width: int,
    size: int,
    labels: Indices,
    origins: Indices,
    weights: Floats,
    atoms: Floats,
) -> Floats:
    """The variance of each coefficient over the similar patches, about their weighted mean.

    Every second of them is enough for that, and halves the largest product of an update.
    """
    count, length = origins.shape[1] // 2, size * size
    variances = np.zeros((len(labels), length), np.float32)
    chosen = np.empty(6 * (count + 1), np.int32)
    first = 0
    while count and first < len(labels):
        end = _batch_end(labels, first, 6)
        for i in range(end - first):
            for k in range(count + 1):  # the patch itself, and then every second
                chosen[i * (count + 1) + k] = origins[first + i, max(2 * k - 1, 0)]
        patches = gather(pixels, width, chosen[: (end - first) * (count + 1)], size)
        differences = blend(pixels, width, origins[first:end], weights[first:end], size)
        for i in range(end - first):
            for j in range(length):
                patches[i * (count + 1), j] -= differences[i, j]  # which leaves the mean
        codes = multiply(patches, atoms[labels[first]])
        for i in range(end - first):
            for j in range(0, length, STRIP):
                j = min(j, length - STRIP)
                mean = load_strip(codes, i * (count + 1) * length + j)
                squares = mean * 0
                for k in range(1, count + 1):
                    deviation = load_strip(codes, (i * (count + 1) + k) * length + j) - mean
                    squares += deviation * deviation
                store(variances, (first + i) * length + j, squares * (1 / count))
        first = end
    return variances


@kernel
def _add_excess(
    sums: Floats,
    start: int,
    pixels: Floats,
    width: int,
    window: Floats,
    labels: Indices,
    origins: Indices,
    weights: Floats,
    variances: Floats,
    trust: Floats,
    bases: Floats,
    atoms: Floats,
    least_thresholds: Floats,
    shares: Floats,
    level: np.float32,
) -> None:
    """Add what shrinkage takes away from each patch."""
    size, length = len(window), bases.shape[1]
    own_share = 0.5 if origins.shape[1] > 1 else 1.0
    removed, places = np.empty((BATCH, length), np.float32), np.empty(BATCH, np.int32)
    first = 0
    while first < len(labels):
        end, label = _batch_end(labels, first, BATCH), labels[first]
        differences = blend(pixels, width, origins[first:end], weights[first:end], size)
        codes = multiply(differences, atoms[label])
        for i in range(end - first):
            places[i] = origins[first + i, 0]
            for j in range(0, length, STRIP):
                j = min(j, length - STRIP)
                code = load_strip(codes, i * length + j)
                variance = load_strip(variances, (first + i) * length + j)
                threshold = (
                    level * level / (root(own_share * code * code + variance) + EPSILON * level)
                )
                threshold = max(threshold, load_strip(least_thresholds, label * length + j))
                excess = min(max(code, 0 - threshold), threshold) * load_strip(shares, j)
                store(removed, i * length + j, excess * trust[first + i])
        patches = multiply(removed[: end - first], bases[label])
        scatter(sums, start, width, places[: end - first], patches, window)
        first = end
