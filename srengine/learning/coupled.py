"""Yang's coupled dictionaries: one sparse code for a patch's features and for its detail."""

from collections.abc import Sequence

import numpy as np

from srengine.arrays import Floats, Indices
from srengine.degradation import Degradation
from srengine.imaging.resampling import resize
from srengine.learning.features import Derivatives
from srengine.learning.photographs import random_origins, require_enough
from srengine.learning.store import Arrays
from srengine.monitor import announce
from srengine.patches.grid import centred, extract, lengths
from srengine.patches.lasso import Lasso

ATOMS = 1024
SAMPLES = 100_000
LEAST_VARIANCE = 10.0
TRAINING_PENALTY = 0.15
CODING_PENALTY = 0.2
ROUNDS = 40


def train(images: Sequence[Floats], degradation: Degradation, size: int) -> Arrays:
    """The `low` and `high` atoms, and the `gain` in contrast from a bicubic patch to a true one."""

    def sample(image: Floats, origins: Indices) -> tuple[Floats, Floats, Floats]:
        blurred = resize(degradation.apply(image), image.shape)
        sharp = centred(extract(image, origins, size))
        busy = sharp.var(axis=1) > LEAST_VARIANCE
        contrast = lengths(centred(extract(blurred, origins[busy], size)))
        return Derivatives(blurred).at(origins[busy], size), sharp[busy], contrast

    images = [degradation.crop(image) for image in images]
    samples = map(sample, images, random_origins(images, size, 3 * SAMPLES))
    features, sharp, contrast = (np.concatenate(part) for part in zip(*samples, strict=True))
    require_enough(len(features))
    split = features.shape[1]
    # Each half has unit length and then weighs by the root of its dimension.
    pairs = np.hstack([half / lengths(half) * half.shape[1] ** 0.5 for half in (features, sharp)])
    joint = _learn_atoms(pairs / lengths(pairs), ATOMS)
    low, high = joint[:, :split] / lengths(joint[:, :split]), joint[:, split:]

    coded = Lasso(low).code_all(features / lengths(features), CODING_PENALTY) @ high
    coded *= contrast / lengths(coded)
    gain = np.array(np.sum(coded * sharp) / np.sum(coded**2))
    return {"low": low.astype(np.float16), "high": high.astype(np.float16), "gain": gain}


def _learn_atoms(signals: Floats, count: int) -> Floats:
    """Alternate lasso coding of a batch with least squares on the batches so far."""
    random = np.random.default_rng(0)
    atoms = signals[random.choice(len(signals), count, replace=False)]
    usage, evidence = np.zeros((count, count), np.float32), np.zeros_like(atoms)
    for done in range(ROUNDS):
        announce("Training Yang's dictionaries", done / ROUNDS)
        batch = signals[random.integers(len(signals), size=SAMPLES // 5)]
        codes = Lasso(atoms).code_all(batch, TRAINING_PENALTY)
        memory = 0.8 * done / ROUNDS  # early codes come from poor atoms
        usage = memory * usage + (codes.T @ codes).toarray()
        evidence = memory * evidence + codes.T @ batch
        for k in np.flatnonzero(usage.diagonal()):
            atoms[k] += (evidence[k] - usage[k] @ atoms) / usage[k, k]
            atoms[k] /= np.linalg.norm(atoms[k])
    return atoms
