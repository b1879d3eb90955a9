"""What keeps a result true to a scan whose blur or noise was not stated. See docs/safety.md.

A method's estimate x gives the sharpening x − bicubic(Hx). That is added to the bicubic enlargement
of the scan itself, so all that x leaves unexplained, be it noise or a finding, stays in the result.
"""

import numpy as np
from scipy import ndimage

from srengine.arrays import Floats, Pixels, Shape
from srengine.degradation import Degradation
from srengine.imaging.acquisition import Acquisition
from srengine.imaging.colour import luma
from srengine.imaging.resampling import resize, resize_linearly, smooth

# Sharpening fades in while the local contrast rises between these multiples of the noise.
FADE = (0.9, 1.9)
FLOOR_REACH = 5  # the side, in acquired pixels, of the area whose darkest value is the limit
PEAK_GROWTH = 1.0  # how much a thin bright structure may grow, as a share of its height
HIGHEST_GROWTH = 0.15  # how much the brightest value may grow, as a share of the range
MEAN_REACH = 3.0  # denoising keeps the means of areas wider than this, in acquired pixels


class Safeguards:
    """Limits that follow from the scan `low` alone, whose grain has the deviation `noise`."""

    def __init__(
        self, low: Floats, acquisition: Acquisition, noise: float, degradation: Degradation
    ) -> None:
        self._low, self._acquisition, shape = low, acquisition, acquisition.shape
        self._bicubic, self._sharpness = resize(low, shape), np.float32(degradation.sharpness)
        stated = degradation.states("noise")
        self._denoising = float(bool(degradation.noise)) if stated else degradation.denoising
        tissue = _without_grain(low, noise)
        self._weight = resize_linearly(_clearness(low, tissue, noise), shape)
        self._least, self._most = _bounds(tissue, shape)

    def __call__(self, estimate: Floats) -> Floats:
        shape, explained = self._acquisition.shape, self._acquisition.forward(estimate)
        sharpening = estimate - resize(explained, shape)
        sharpening *= self._weight * self._sharpness
        bounded = sharpening.clip(self._least, self._most)
        # The bounds cut more on the dark side, which would raise the mean of uneven tissue.
        gained = smooth(resize(bounded - sharpening, self._low.shape), MEAN_REACH)
        bounded -= self._weight * resize_linearly(np.maximum(gained, 0), shape)
        result = self._bicubic + np.maximum(bounded, self._least)
        if self._denoising:
            residual = self._low - explained
            result -= np.float32(self._denoising) * resize(
                residual - smooth(residual, MEAN_REACH), shape
            )
        return np.asarray(result, np.float32)


def removed(low: Pixels, result: Floats) -> Floats:
    """The share of the scan's detail that `result` lacks, in luma and on the grid of the result.

    It is zero wherever the result has as much contrast as the bicubic enlargement, or more.
    """
    shape = result.shape[:2]
    reach = tuple(1.5 * high / size for high, size in zip(shape, low.shape, strict=False))
    grey = np.ascontiguousarray(luma(low), np.float32)
    level = resize(smooth(grey, MEAN_REACH), shape)
    acquired, kept = resize(grey, shape) - level, np.asarray(luma(result) - level, np.float32)
    share = smooth(acquired * kept, reach) / (smooth(acquired**2, reach) + np.float32(1e-12))
    return np.asarray(acquired * np.clip(1 - share, 0, 1), np.float32)


def _without_grain(low: Floats, noise: float) -> Floats:
    """Lee's filter: the local mean where only noise varies, and the scan where more does."""
    mean = smooth(low, 1.0)
    detail = low - mean
    variance = smooth(detail * detail, 1.0) + np.float32(1e-12)
    return np.asarray(mean + detail * np.maximum(1 - noise**2 / variance, 0), np.float32)


def _clearness(low: Floats, tissue: Floats, noise: float) -> Floats:
    """From 0 to 1: how far the structure at each pixel stands clear of the grain.

    Sharpening the grain itself would turn it into herringbone.
    """
    detail = low - smooth(low, 1.25)
    contrast = np.sqrt(smooth(detail * detail, 1.25))
    # That measure spreads from a strong edge into the flat tissue beside it, and this one does not.
    contrast = np.minimum(contrast, 0.4 * ndimage.morphological_gradient(tissue, 3))
    share = (contrast / np.float32(noise + 1e-6) - FADE[0]) / (FADE[1] - FADE[0])
    return np.asarray(share.clip(0, 1), np.float32)


def _bounds(tissue: Floats, shape: Shape) -> tuple[Floats, Floats]:
    """The least and the most that may be added to each pixel of the bicubic enlargement.

    Nothing becomes darker than all around it, since a dark rim would pass for fluid or air. A step
    gets no bright rim either, while a thin vessel may regain the height that the blur took.
    """
    floor = ndimage.minimum_filter(tissue, FLOOR_REACH)
    peaks = tissue + PEAK_GROWTH * ndimage.white_tophat(tissue, FLOOR_REACH)
    ceiling = np.minimum(ndimage.maximum_filter(peaks, 3), 255 * (1 + HIGHEST_GROWTH))
    plain = resize(tissue, shape)
    least, most = (resize_linearly(bound, shape) - plain for bound in (floor, ceiling))
    return np.minimum(least, 0), np.maximum(most, 0)
