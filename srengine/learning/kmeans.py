"""Lloyd's k-means, with the same outcome on any number of threads."""

import numpy as np

from srengine.arrays import Floats, Indices
from srengine.compute.parallel import by_rows
from srengine.compute.simd import kernel


def nearest(points: Floats, centres: Floats) -> Indices:
    """The number of the centre nearest to each point."""
    scores = points @ centres.T
    scores -= 0.5 * np.einsum("ij,ij->i", centres, centres)
    return np.asarray(scores.argmax(axis=1), np.int32)


def assign(points: Floats, centres: Floats) -> Indices:
    """`nearest`, on all cores."""
    return by_rows(lambda some: nearest(some, centres), points, rows=2048)


def kmeans(points: Floats, centres: Floats, rounds: int) -> tuple[Floats, Indices]:
    """Improve `centres`, and return them with the cluster of each point."""
    for _ in range(rounds):
        labels = assign(points, centres)
        centres = _means(points, labels, centres)
    return centres, labels


def members(labels: Indices, count: int) -> list[Indices]:
    """For each of the labels 0 … count−1, the places where it occurs."""
    order = np.argsort(labels.astype(np.int16), kind="stable").astype(np.int32)  # a radix sort
    ends = np.cumsum(np.bincount(labels + 1, minlength=count + 1))
    return np.split(order, ends)[1:-1]


@kernel
def _means(points: Floats, labels: Indices, previous: Floats) -> Floats:
    means = np.zeros_like(previous)
    counts = np.zeros(len(previous), np.float32)
    for i in range(len(points)):
        counts[labels[i]] += 1
        for j in range(points.shape[1]):
            means[labels[i], j] += points[i, j]
    for k in range(len(means)):
        for j in range(means.shape[1]):
            means[k, j] = means[k, j] / counts[k] if counts[k] else previous[k, j]
    return means
