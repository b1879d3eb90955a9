"""Sub-dictionaries: patches are clustered by their edges, and each cluster gets a PCA basis."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from srengine.arrays import Floats, Indices, Pixels
from srengine.compute.parallel import spread
from srengine.learning.kmeans import assign, kmeans, members, nearest
from srengine.learning.photographs import random_origins, require_enough
from srengine.patches.grid import (
    PatchGrid,
    centred,
    cosine_basis,
    extract,
    flatten,
    gather,
    high_pass,
    lengths,
)
from srengine.reuse import reusable

# Deviations of a high-pass patch, on a scale of 0 to 255.
LEAST_TO_LEARN_FROM = 4.5  # Δ
LEAST_TO_CLASSIFY = 4.0  # fainter patches form the smooth class
LEAST_MEMBERS = 100  # per cluster, on average


class Samples(NamedTuple):
    """Training patches, one in each row."""

    patches: Floats  # means removed
    edges: Floats  # high-pass, at unit length so that clusters differ in shape and not contrast


class Clusters(NamedTuple):
    centres: Floats
    labels: Indices
    patches: Floats


def sample(images: Sequence[Floats], size: int, count: int) -> Samples:
    """Of `count` random patches, those with some structure, in random order."""
    none = np.empty((0, size * size), np.float32)
    patches, edges, ranks = [none], [none], [np.empty(0)]
    images = [image for image in images if min(image.shape) >= size]
    random = np.random.default_rng(0)
    for image, origins in zip(images, random_origins(images, size, count), strict=True):
        kept, shapes = _structured(extract(high_pass(image), origins, size), LEAST_TO_LEARN_FROM)
        patches.append(centred(extract(image, origins[kept], size)))
        edges.append(shapes)
        # Ranks are drawn for all, so that one patch more or less does not reshuffle the rest.
        ranks.append(random.random(len(origins))[kept])
    order = np.argsort(np.concatenate(ranks))
    return Samples(np.concatenate(patches)[order], np.concatenate(edges)[order])


def sample_all_ways(images: Sequence[Floats], size: int, count: int) -> Samples:
    """`sample`, with patches turned and flipped, since photographs favour level edges."""
    samples = sample(images, size, count)
    require_enough(len(samples.patches))
    square = np.arange(size * size).reshape(size, size)
    turns = [np.rot90(side, quarters) for side in (square, square.T) for quarters in range(4)]
    for first, turn in enumerate(turns):
        for part in samples:
            part[first::8] = part[first::8, turn.ravel()]
    return samples


def cluster(samples: Samples, count: int, rounds: int) -> Clusters:
    count = min(count, -(-len(samples.edges) // LEAST_MEMBERS))
    if not count:
        return Clusters(samples.edges, np.empty(0, np.int32), samples.patches)
    return Clusters(*kmeans(samples.edges, samples.edges[:count], rounds), samples.patches)


def admit(clusters: Clusters, own: Samples, candidates: Samples, share: float) -> Clusters:
    """Add each candidate that lies within δ·r of its nearest centre, δ being `share`."""
    centres, labels, patches = clusters
    if not (len(candidates.edges) and len(centres)):
        return clusters
    radii = np.zeros(len(centres), np.float32)
    np.maximum.at(radii, labels, lengths(own.edges - centres[labels])[:, 0])
    closest = assign(candidates.edges, centres)
    near = lengths(candidates.edges - centres[closest])[:, 0] < share * radii[closest]
    return Clusters(centres, np.r_[labels, closest[near]], np.r_[patches, candidates.patches[near]])


@dataclass(frozen=True)
class SubDictionaries:
    """An orthonormal basis for each cluster, then the cosine basis for smooth patches."""

    centres: Floats
    bases: Floats  # (class, atom, pixel); the first atom is constant, the rest by falling variance
    ranks: Indices  # how many atoms of each basis are in use

    @classmethod
    def learn(cls, clusters: Clusters, sparsity: float = 0.0) -> Self:
        """Eq. 16 by PCA, with the rank that Eq. 17 gives for λ = `sparsity`."""
        cosines = cosine_basis(math.isqrt(clusters.patches.shape[1]))
        # Where a cluster has too few samples, smooth atoms come before rough ones.
        tie_break = np.diag(1e-2 / np.arange(1, len(cosines)))

        def principal_axes(rows: Indices) -> tuple[Floats, int]:
            patches = clusters.patches[rows]
            scatter = cosines[1:] @ (patches.T @ patches) @ cosines[1:].T
            axes = np.linalg.eigh(scatter + tie_break)[1].T[::-1].astype(np.float32)
            basis = np.r_[cosines[:1], axes @ cosines[1:]]
            return basis, 1 + best_rank(patches @ basis[1:].T, sparsity)

        learned = spread(principal_axes, members(clusters.labels, len(clusters.centres)))
        bases, ranks = zip(*learned, (cosines, len(cosines)), strict=True)
        return cls(clusters.centres, np.stack(bases), np.array(ranks, np.int32))

    @reusable
    def select(self, image: Floats, grid: PatchGrid) -> Indices:
        """Eq. 18: the class of each patch."""
        detail = flatten(high_pass(image))

        def label(band: slice) -> Indices:
            edges = gather(detail, grid.width, grid.origins[band], grid.size)
            labels = np.full(len(edges), len(self.centres), np.int32)
            if len(self.centres):
                kept, shapes = _structured(edges, LEAST_TO_CLASSIFY)
                labels[kept] = nearest(shapes, self.centres)
            return labels

        return np.concatenate(spread(label, grid.bands))

    def products(self, grid: PatchGrid, labels: Indices) -> dict[str, Pixels]:
        """The class of each patch as a map, and the bases as (class, atom, row, column)."""
        atoms = self.bases.reshape(*self.bases.shape[:2], grid.size, grid.size)
        return {"clusters": labels.reshape(len(grid.rows), -1), "atoms": atoms}


def best_rank(codes: Floats, sparsity: float) -> int:
    """Eq. 17: each further atom removes its energy from the error and adds its l1 norm."""
    sizes = np.abs(codes)
    cost = np.cumsum(np.einsum("ij,ij->j", sizes, np.float32(sparsity) - sizes), dtype=np.float64)
    return len(cost) - int(np.argmin(cost[::-1]))


def _structured(edges: Floats, least_deviation: float) -> tuple[Indices, Floats]:
    norms = lengths(edges)
    kept = np.flatnonzero(norms > least_deviation * edges.shape[1] ** 0.5).astype(np.int32)
    return kept, edges[kept] / norms[kept]
