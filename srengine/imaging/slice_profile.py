"""The profile of a stack's slices, from the grain that neighbouring slices share.

Slices with a box profile share none of their noise. With a Gaussian of σ slices, neighbours
correlate by exp(−1/4σ²).
"""

import math

import numpy as np
from scipy import ndimage

from srengine.arrays import Floats
from srengine.imaging.blur import Blur, Kernel
from srengine.imaging.grain import BACKGROUND

# From thin MR volumes that were thickened: the correlation that anatomy itself leaves at a ratio
# of 1, which falls in proportion to the ratio; and how much more is needed to rule out a box.
OWN_CORRELATION = 0.28
LEAST_EXCESS = 0.08
FEWEST_VOXELS = 2000
WIDEST = 0.6  # σ in slices


def estimate_profile(volume: Floats, ratio: float, thickness: float = 1.0) -> Blur:
    """The blur across slices. `thickness` is the header's, as a share of the slices' spacing.

    Too soft a profile would draw a dark line along the pleura, so in doubt it is the box.
    """
    excess = _shared_grain(volume) - OWN_CORRELATION / ratio
    overlap = max(1 - 1 / thickness, 0)  # what box-shaped slices share if they overlap
    if excess < overlap + LEAST_EXCESS:
        return _box(thickness, ratio)
    # The calmest places are calm partly by chance, which lowers their correlation by about 0.05.
    sigma = 0.5 / math.sqrt(-math.log(min(excess + 0.05, 0.9)))
    return Blur("gaussian", round(min(sigma, WIDEST * max(thickness, 1)) * ratio, 2))


def _box(thickness: float, ratio: float) -> Blur:
    if abs(thickness - 1) < 0.05:
        return Blur()
    half = max(thickness * ratio, 1) / 2
    # Its weights lie where the thin slices do, if a whole number of them fits into a thick one.
    count = 2 * math.ceil(half) + round(ratio) % 2
    places = np.arange(count) - (count - 1) / 2
    return Blur(Kernel(np.trim_zeros(np.clip(half + 0.5 - np.abs(places), 0, 1).round(3))))


def _shared_grain(volume: Floats) -> float:
    """The correlation of the finest grain between neighbours, less that at twice the distance."""
    if len(volume) < 3:
        return 0.0
    grain = volume - ndimage.gaussian_filter(volume, (0, 0.8, 0.8))
    first, second, third = grain[:-2], grain[1:-1], grain[2:]
    power = (first**2 + second**2 + third**2) / 3
    energy = ndimage.uniform_filter(power, (0, 7, 7))
    darkest, brightest = np.quantile(volume[:, ::2, ::2], [0.01, 0.999])
    tissue = volume[1:-1] > darkest + BACKGROUND * (brightest - darkest)
    tissue &= energy > (1e-5 * (brightest - darkest)) ** 2
    if tissue.sum() < FEWEST_VOXELS:
        return 0.0
    calm = tissue & (energy <= np.median(energy[tissue]))
    shared = (first + third) * second / 2 - first * third
    return float(np.sum(shared[calm] / energy[calm]) / np.sum(power[calm] / energy[calm]))
