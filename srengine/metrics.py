"""PSNR and SSIM against an original."""

from copy import copy
from typing import NamedTuple

import numpy as np

from srengine.arrays import Floats, Pixels
from srengine.errors import InputError
from srengine.imaging.colour import as_image, is_colour, luma, without_alpha
from srengine.imaging.resampling import Separable, gaussian_matrix

SSIM_RADIUS = 5
SSIM_VARIANT = "Wang's SSIM with an 11×11 Gaussian window"


class Score(NamedTuple):
    psnr: float
    ssim: float  # NaN if the image is smaller than the window


class Region(NamedTuple):
    name: str
    mask: Pixels  # true on the pixels that belong to it


class Scorer:
    """Scores results against one original, by the convention of the super-resolution papers.

    Calling it with a result gives `psnr` in dB and `ssim`, with Wang's 11×11 Gaussian window.

    Parameters
    ----------
    original : array
        (rows, columns) or (rows, columns, channels).
    value_range : tuple of float, optional
        Both images are clipped to it, and its width is PSNR's peak. By default the original's own.
    border : int
        The pixels to leave out on each side.
    region : Region, optional
        A name and a mask. Only the pixels in the mask are scored.

    Notes
    -----
    Colour is scored on studio-range luma (16 to 235), as MATLAB gives it. The window and `compare`
    leave out a border as wide as the scale. Their range is 0 to 255 for an 8-bit picture, and
    otherwise the original's, without its padding.

    Examples
    --------
    >>> import numpy as np
    >>> original = np.tile(np.arange(50.0), (50, 1))
    >>> score = srengine.Scorer(original, value_range=(0, 100))
    >>> round(score(original + 1).psnr, 2)
    40.0
    """

    def __init__(
        self,
        original: Pixels,
        value_range: tuple[float, float] | None = None,
        border: int = 0,
        region: Region | None = None,
    ) -> None:
        original = as_image(original)
        visible = without_alpha(original)
        self.value_range = value_range or (float(visible.min()), float(visible.max()))
        self.border = min(border, (min(original.shape[:2]) - 1) // 2)
        self.region = region
        self._shape, self._colour = original.shape[:2], is_colour(original)
        self._truth = truth = self._prepare(original)
        self._blur = Separable(*(gaussian_matrix(n, n, 1.5, SSIM_RADIUS) for n in truth.shape))
        self._mean = self._blur(truth)
        self._variance = self._blur(truth * truth) - self._mean**2

    def __call__(self, image: Pixels) -> Score:
        result = self._prepare(image)
        error = self._average(np.square(result - self._truth), self.border)
        return Score(
            psnr=float(-10 * np.log10(error)) if error else np.inf,
            ssim=self._average(self._similarity(result), self.border + SSIM_RADIUS),
        )

    def __str__(self) -> str:
        low, high = self.value_range
        channel = "luma" if self._colour else "grey values"
        place = self.region.name if self.region else "whole image"
        border = f"{self.border} border pixels left out"
        return f"{channel}, range {low:g} to {high:g}, {place}, {border}; {SSIM_VARIANT}"

    def within(self, region: Region) -> "Scorer":
        """The same scorer for another part of the image."""
        scorer = copy(self)
        scorer.region = region
        return scorer

    def local_ssim(self, image: Pixels) -> Floats:
        """SSIM in the window around each pixel."""
        return self._similarity(self._prepare(image))

    def _prepare(self, image: Pixels) -> Floats:
        """The luma of `image`, with the range scaled to span 0 to 1."""
        if image.shape[:2] != self._shape:
            raise InputError(f"A result of size {image.shape[:2]} does not fit {self._shape}.")
        low, high = self.value_range
        grey = (luma(image) - np.float64(low)) / ((high - low) or 1)
        unit = np.clip(grey, 0, 1).astype(np.float32)
        return (16 + 219 * unit) / np.float32(255) if self._colour else unit

    def _average(self, values: Floats, margin: int) -> float:
        inner = tuple(slice(margin, max(n - margin, 0)) for n in self._shape)
        values = values[inner][self.region.mask[inner]] if self.region else values[inner]
        return float(np.mean(values, dtype=np.float64)) if values.size else np.nan

    def _similarity(self, result: Floats) -> Floats:
        mean = self._blur(result)
        variance = self._blur(result * result) - mean**2
        covariance = self._blur(result * self._truth) - mean * self._mean
        brightness = (2 * mean * self._mean + 0.01**2) / (mean**2 + self._mean**2 + 0.01**2)
        structure = (2 * covariance + 0.03**2) / (variance + self._variance + 0.03**2)
        return np.asarray(brightness * structure, np.float32)
