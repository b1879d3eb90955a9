"""The spectrum of an image's calmest tissue, and what it tells of the noise and the blur.

A scanner's noise passes through the same filter as the anatomy: CT's kernel, or MR's window on
k-space. So where there is little else, the spectrum falls as the blur's transfer function does.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft, ndimage

from srengine.arrays import Floats, Pixels
from srengine.imaging.resampling import Doubles

BLOCK = 16
BLOCKS = 3000  # tried in each image
CALM_SHARE = 0.15
FEWEST_BLOCKS = 12
RAYLEIGH = 0.655  # the deviation that noise of 1 has in the air of a magnitude image
BACKGROUND = 0.12  # of the range; air has less noise than tissue, and is often clipped

# From simulated scanners, as σ² in pixels: what texture adds to the fall, and the ramp takes.
TEXTURE_FALL, RAMP_RISE = 0.125, 0.14
RAMP_EXCESS, TEXTURE_EXCESS = -0.3, 0.9  # the log of coarse grain over the fit, for each alone
FILTER_SHARE = 0.65  # near Nyquist, a scanner's filter falls faster than a Gaussian of its width

# Each coefficient's frequency, as a share of Nyquist's.
DOWN, ACROSS = np.indices((BLOCK, BLOCK)) / BLOCK
RADIUS = np.hypot(DOWN, ACROSS)


class Grain(NamedTuple):
    power: Doubles  # of each cosine in a typical calm block
    tissue: float  # the deviation in the calmest blocks of tissue, texture included
    air: float  # the same in the background, or infinity if that is clipped or missing

    def noise(self) -> tuple[float, bool]:
        """The noise's deviation, and whether it is coloured."""
        finest = float(np.sqrt(np.median(self.power[RADIUS > 0.75])))
        white = max(self._fit()[0]) < 0.15 and not self._rises() and finest > self.tissue / 2
        if white:
            return finest, False
        # Air has no texture, but some scanners mask or smooth it.
        least = float(np.clip(self.air / RAYLEIGH, 0.4 * self.tissue, self.tissue))
        # The calmest blocks are also calm by chance, the more so the fewer cosines carry the noise.
        scatter = np.sqrt(2 * np.sum(self.power**2)) / self.power.sum()
        return least / float(np.sqrt(max(1 - 1.5 * scatter, 0.5))), True

    def shows_ramp(self) -> bool:
        """Whether it lacks coarse grain, as the noise of CT does. Its filter is then the blur."""
        return self._rises() or self._fit()[1] < RAMP_EXCESS

    def _rises(self) -> bool:
        """Whether fine grain outweighs coarse, which only a sharp CT kernel brings about."""
        return self._mean(0.2, 0.35) < 0.78 * self._mean(0.4, 0.7)

    def blur_variances(self, bandwidths: Sequence[float | None]) -> list[float]:
        """σ² along each axis, in pixels, of the Gaussian blur that would give this spectrum.

        The finest grain is fitted. Texture makes it fall faster than the blur alone would, and the
        ramp filter of CT more slowly. Coarse grain above or below the fit tells which of them acts.
        """
        falls, coarse_excess = self._fit(bandwidths)
        texture = np.interp(coarse_excess, (RAMP_EXCESS, TEXTURE_EXCESS), (0, 1))
        falls = falls + (1 - texture) * RAMP_RISE
        return list(np.minimum(falls - texture * TEXTURE_FALL, FILTER_SHARE * falls).clip(0))

    def _fit(self, bandwidths: Sequence[float | None] = (None, None)) -> tuple[Doubles, float]:
        """σ² along each axis for the finest grain, and the log of coarse grain over that fit."""
        down, across = (share or 1.0 for share in bandwidths)
        reach = np.hypot(DOWN / down, ACROSS / across)
        fine = (reach > 0.5) & (reach < (0.85 if any(bandwidths) else 0.95))
        coarse = (RADIUS > 0.15) & (RADIUS < 0.35)
        terms = np.dstack([np.ones_like(DOWN), -((np.pi * DOWN) ** 2), -((np.pi * ACROSS) ** 2)])
        solution = np.linalg.lstsq(terms[fine], np.log(self.power[fine]))[0]
        return solution[1:], float(np.mean(np.log(self.power[coarse]) - terms[coarse] @ solution))

    def _mean(self, lowest: float, highest: float) -> float:
        return float(self.power[(lowest < RADIUS) & (highest > RADIUS)].mean())


def measure_grain(images: Sequence[Floats]) -> Grain | None:
    """None, if the images are too small or their calm parts are perfectly flat."""
    found = [_blocks(image) for image in images if min(image.shape) >= BLOCK]
    if not found:
        return None
    blocks, bright = (np.concatenate(parts) for parts in zip(*found, strict=True))
    if len(blocks) < FEWEST_BLOCKS:
        return None
    cosines = fft.dctn(blocks, axes=(1, 2), norm="ortho")
    cosines[:, RADIUS < 2.1 / BLOCK] = 0  # a block's level, slope and bend are anatomy
    energies = np.einsum("ijk,ijk->i", cosines, cosines) / BLOCK**2
    tissue = np.flatnonzero(bright if bright.sum() >= FEWEST_BLOCKS else np.ones_like(bright))
    count = max(int(CALM_SHARE * len(tissue)), FEWEST_BLOCKS)
    calm = tissue[np.argsort(energies[tissue])[:count]]
    typical, least = np.quantile(energies[calm], [0.5, 0.2])
    if least <= (1e-5 * max(map(np.ptp, images))) ** 2:  # rounding errors alone
        return None
    air = np.quantile(energies[~bright], 0.2) if (~bright).sum() >= FEWEST_BLOCKS else np.inf
    # A taper keeps strong low frequencies from leaking into the faint high ones.
    taper = np.sin(np.pi * (np.arange(BLOCK) + 0.5) / BLOCK) * 2**0.5
    tapered = fft.idctn(cosines[calm], axes=(1, 2), norm="ortho") * np.outer(taper, taper)
    power = np.square(fft.dctn(tapered, axes=(1, 2), norm="ortho"))
    shape = power.sum(axis=0) / energies[calm].sum() + 1e-12
    return Grain(shape * typical, float(np.sqrt(least)), float(np.sqrt(air)))


def find_bandwidths(images: Sequence[Floats]) -> list[float | None]:
    """For each axis, the share of Nyquist's frequency at which the spectrum drops like a cliff.

    MR has one where a small acquired matrix was filled up with zeros.
    """
    power = np.square([fft.dctn(image, norm="ortho") for image in images], dtype=float).sum(axis=0)
    return [_cliff(np.moveaxis(power, axis, 0)) for axis in (0, 1)]


def _cliff(power: Doubles) -> float | None:
    if min(power.shape) < 48:
        return None
    (count, columns), width = power.shape, max(len(power) // 32, 3)
    # The lowest frequencies of the other axis are left out: a few straight edges dominate them.
    inner = power[:, columns // 10 : columns // 2 + 1]
    level = np.log(inner + 1e-9 * power.mean() + 1e-30).mean(axis=1)
    level = ndimage.uniform_filter1d(level, width)
    drops = level[:-width] - level[width:]
    places = np.arange(max(count // 4, 2 * width), count - 3 * width)
    # Only what exceeds the slope before and after it is a cliff.
    excess = drops[places] - np.maximum(drops[places - 2 * width], drops[places + 2 * width - 1])
    best = int(np.argmax(excess))
    chance = 10 / np.sqrt(width * inner.shape[1])  # few coefficients scatter widely
    if excess[best] < 0.8 + chance:
        return None
    return round(float((places[best] + width / 2) / count), 2)


def _blocks(image: Floats) -> tuple[Floats, Pixels]:
    """Blocks from all over the image that are not clipped, and which are brighter than air."""
    stride = max(round((image.size / BLOCKS) ** 0.5), 2)
    blocks = sliding_window_view(image, (BLOCK, BLOCK))[::stride, ::stride].reshape(
        -1, BLOCK, BLOCK
    )
    darkest, brightest = np.quantile(image[::2, ::2], [0.01, 0.999])
    clipped = np.mean((blocks == image.min()) | (blocks == image.max()), axis=(1, 2)) > 0.02
    blocks = blocks[~clipped]
    return blocks, blocks.mean(axis=(1, 2)) > darkest + BACKGROUND * (brightest - darkest)
