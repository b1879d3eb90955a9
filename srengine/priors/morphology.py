"""Morphological component analysis: an image as structure plus texture (Eq. 1–7)."""

from itertools import pairwise

import numpy as np

from srengine.arrays import Floats
from srengine.imaging.resampling import smooth
from srengine.patches.grid import PatchGrid, cosine_basis, extract, scatter
from srengine.reuse import reusable

ROUNDS = 8
BLOCK = 8
LEAST_FREQUENCY = 2.5  # of a texture atom, in half waves across a block
FIRST_THRESHOLD = 60.0
LAST_THRESHOLD = 1.0
NOISE_THRESHOLD = 3.0  # deviations of the noise
WAVELET_WIDTHS = (1.0, 2.0, 4.0)
TV_WEIGHT = 0.05


@reusable
def split(image: Floats, noise: float = 0.0) -> tuple[Floats, Floats]:
    """Structure and texture, by block coordinate relaxation under a falling threshold.

    Each layer in turn takes what is sparse in its own dictionary of all that the other leaves:
    wavelets for the structure and local cosines for the texture. Without noise the two add up to
    the image (Eq. 4); with it, the noise is what neither takes (Eq. 5).
    """
    cosines = cosine_basis(BLOCK)
    oscillating = np.hypot(*np.indices((BLOCK, BLOCK))).ravel() >= LEAST_FREQUENCY
    texture = np.zeros_like(image)
    for threshold in np.geomspace(FIRST_THRESHOLD, LAST_THRESHOLD, ROUNDS).tolist():
        structure = _shrink_wavelets(image - texture, threshold)
        structure -= TV_WEIGHT * threshold * total_variation_gradient(structure)
        texture = _threshold_cosines(image - structure, threshold, cosines[oscillating])
    return structure, _threshold_cosines(image - structure, NOISE_THRESHOLD * noise, cosines)


def total_variation_gradient(image: Floats) -> Floats:
    """The gradient of Eq. 7, rounded off below a slope of one grey level."""
    down, across = np.diff(image, axis=0, append=image[-1:]), np.diff(image, append=image[:, -1:])
    slope = np.sqrt(down * down + across * across + 1)
    zero = np.float32(0)
    divergence = np.diff(down / slope, axis=0, prepend=zero) + np.diff(across / slope, prepend=zero)
    return np.asarray(-divergence, np.float32)


def _shrink_wavelets(image: Floats, threshold: float) -> Floats:
    """Undecimated isotropic wavelets. The finest band is left to the texture."""
    levels = [smooth(image, width) for width in WAVELET_WIDTHS]
    bands = (finer - coarser for finer, coarser in pairwise(levels))
    limit = threshold / 4  # these bands pass about a quarter of what a unit atom would
    return sum((band - band.clip(-limit, limit) for band in bands), start=levels[-1])


def _threshold_cosines(image: Floats, threshold: float, basis: Floats) -> Floats:
    if not threshold:
        return image
    grid = PatchGrid(image.shape, BLOCK, BLOCK // 2)

    def add(band: slice, sums: Floats, start: int) -> None:
        codes = extract(image, grid.origins[band], BLOCK) @ basis.T
        codes *= np.abs(codes) > threshold
        scatter(sums, start, grid.width, grid.origins[band], codes @ basis, grid.window)

    return grid.average(add)
