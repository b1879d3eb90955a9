"""Simulating noise, and estimating it."""

import numpy as np
from scipy import fft

from srengine.arrays import Floats
from srengine.imaging.acquisition import Acquisition
from srengine.imaging.resampling import Doubles
from srengine.patches.grid import PatchGrid, extract
from srengine.reuse import reusable

BLOCK = 8


def add_noise(
    low: Floats, deviation: float, kind: str, operator: Acquisition, seed: tuple[int, int]
) -> Floats:
    random = np.random.default_rng(seed)
    noise = random.standard_normal(low.shape)
    if kind == "coloured":
        noise = _colour(noise, operator)
    noisy = low + deviation * noise
    if kind == "rician":  # the magnitude of a complex signal with noise on both parts
        noisy = np.hypot(noisy, deviation * random.standard_normal(low.shape))
    return np.asarray(noisy, np.float32)


def _colour(white: Doubles, operator: Acquisition) -> Doubles:
    """Filtered back-projection gives noise a power of |f|·MTF(f)² within each slice."""
    axes = range(len(operator.shape))[-2:]
    down, across = (np.arange(white.shape[axis]) / white.shape[axis] / 2 for axis in axes)
    gain = np.outer(operator.mtf(axes[0], down), operator.mtf(axes[1], across))
    gain *= np.hypot(down[:, None], across) ** 0.5
    gain /= np.sqrt(np.mean(gain**2)) or 1
    gain = gain.reshape(gain.shape + (1,) * (white.ndim - len(operator.shape)))
    spectrum = fft.dctn(white, axes=axes, norm="ortho") * gain
    return np.asarray(fft.idctn(spectrum, axes=axes, norm="ortho"))


@reusable
def estimate_noise(image: Floats) -> float:
    """The deviation of the highest frequencies in the blocks that have the least structure.

    Real noise is seldom white and is weakest up there, so this errs toward too little.
    """
    stride = max(2, round(image.size**0.5 / 150))
    blocks = extract(image, PatchGrid(image.shape, BLOCK, stride).origins, BLOCK)
    # A background that is clipped or masked says nothing about the noise.
    blocks = blocks[np.mean((blocks == image.min()) | (blocks == image.max()), axis=1) < 0.1]
    if len(blocks) < 50:
        return 0.0
    power = np.square(fft.dctn(blocks.reshape(-1, BLOCK, BLOCK), axes=(1, 2), norm="ortho"))
    frequency = np.add.outer(np.arange(BLOCK), np.arange(BLOCK))
    structure = power[:, (frequency > 0) & (frequency < 9)].sum(axis=1)
    calmest = power[np.argsort(structure)[: max(len(blocks) // 20, 25)]]
    return float(np.sqrt(np.median(calmest[:, frequency >= 9].mean(axis=0))))
