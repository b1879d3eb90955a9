"""Simulated noise."""

import numpy as np
from scipy import fft

from srengine.arrays import Floats
from srengine.imaging.acquisition import Acquisition
from srengine.imaging.resampling import Doubles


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
