"""What the network is told about an acquisition, in training and in use."""

from functools import lru_cache

import numpy as np

from srengine.arrays import Floats
from srengine.imaging.acquisition import blur_mtf
from srengine.imaging.blur import Blur

# In cycles per low-resolution pixel. Those above 0.5 tell how much aliasing there is.
FREQUENCIES = np.array([0.08, 0.16, 0.25, 0.35, 0.45, 0.55, 0.7, 0.9])
CONDITIONS = 2 * (2 + len(FREQUENCIES)) + 1


def describe(scales: tuple[float, ...], blurs: tuple[Blur, ...], guessed: bool) -> Floats:
    """Each axis's ratio and MTF, and whether the true blur may be another."""
    return np.concatenate([*map(_describe_axis, scales, blurs), [guessed]], dtype=np.float32)


@lru_cache(maxsize=256)
def _describe_axis(scale: float, blur: Blur) -> Floats:
    mtf = blur_mtf(blur, scale, FREQUENCIES)
    return np.array([2 / scale - 1, np.log2(scale) / 2 - 1, *(2 * mtf - 1)], np.float32)
