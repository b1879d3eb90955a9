"""Filling in what a degradation leaves unstated, from the images themselves."""

import dataclasses
import math
from collections.abc import Sequence
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np

from srengine.arrays import Floats, Pixels
from srengine.degradation import Degradation
from srengine.imaging.blur import Blur
from srengine.imaging.colour import luma, luma_noise
from srengine.imaging.edges import Edges, find_edges
from srengine.imaging.grain import Grain, find_bandwidths, measure_grain
from srengine.imaging.outliers import fill_gaps, without_metal, without_padding
from srengine.imaging.slice_profile import estimate_profile
from srengine.reuse import reusable

SLICES = 5
PROFILE_SLICES = 20
LARGEST_SIDE = 640  # the middle of a larger image tells as much as all of it

# Widths are standard deviations in acquired pixels.
BOX = 0.3  # a Gaussian this narrow is no more than the averaging over each pixel
LEAST = 0.4  # below it, soft anatomy explains the evidence as well as a blur does
WIDEST = 1.25  # undoing more brings out only noise
OWN_WIDTH = 0.3  # of the sharpest edges in the anatomy itself
ANISOTROPY = 0.04  # in σ²
CUT_SHORT = 0.93  # what is left of the width of the papers' Gaussian, which ends at 2.2 σ


class Header(NamedTuple):
    """What a file says of its acquisition."""

    bandwidths: Sequence[float | None] = (None, None)  # the acquired matrix over the stored one
    sharp_kernel: bool = False


class Measured(NamedTuple):
    """The blur along each axis and the noise of a scan, whatever it is enlarged by."""

    widths: Sequence[float]
    bandwidths: Sequence[float | None]
    noise: float
    coloured: bool
    grain: float  # the deviation in the calmest tissue: its noise and its texture

    def fill_in(self, degradation: Degradation) -> Degradation:
        """`degradation` with these in place of the blur and the noise that it lacks."""
        found: dict[str, Any] = {}
        if degradation.blur is None:
            found |= self._blur(degradation.scales)
        if degradation.noise is None:
            found |= {"noise": self.noise, "noise_kind": "coloured" if self.coloured else "white"}
        estimated = (*degradation.estimated, *(name for name in ("blur", "noise") if name in found))
        return dataclasses.replace(degradation, **found, estimated=estimated, grain=self.grain)

    def _blur(self, scales: Sequence[float]) -> dict[str, Any]:
        if fmean(self.widths) < LEAST and not any(self.bandwidths):
            return {"blur": "box"}
        # Coloured grain is the mark of a scanner's filter, which passes nothing beyond Nyquist.
        cut_off = self.coloured or any(self.bandwidths)
        widths = self.widths if cut_off else [width / CUT_SHORT for width in self.widths]
        return {
            "blur": "gaussian",
            "sigma": tuple(round(w * scale, 2) for w, scale in zip(widths, scales, strict=True)),
            "bandwidth": tuple(share or 1.0 for share in self.bandwidths) if cut_off else None,
        }


def filled_in(degradation: Degradation, image: Pixels, padding: float | None = None) -> Degradation:
    """`degradation` with estimates from one image or volume in place of what it lacks."""
    if degradation.complete:
        return degradation
    if degradation.axes == 2:
        return measure([image], padding).fill_in(degradation)
    slices = [image[index] for index in spread_over(len(image))]
    return filled_in_volume(degradation, image, measure(slices, padding), padding)


def filled_in_volume(
    degradation: Degradation,
    volume: Pixels,
    measured: Measured,
    padding: float | None = None,
    thickness: float = 1.0,
) -> Degradation:
    """The same for three scales, given what was `measured` within the slices.

    `thickness` is that of a slice, as a share of their spacing.
    """
    (ratio, *scales), (_, *blurs) = degradation.scales, degradation.blurs
    within = degradation.with_axes(scales, blurs)
    within = measured.fill_in(within if degradation.blur else within.replace(blur=None))
    if degradation.blur:
        return within.with_axes(degradation.scales, degradation.blurs)
    first = max(len(volume) - PROFILE_SLICES, 0) // 2
    middle = np.array(
        [_middle(fill_gaps(image), padding) for image in volume[first : first + PROFILE_SLICES]],
        np.float32,
    )
    profile = estimate_profile(middle, ratio, thickness)
    found = zip(degradation.scales, (profile, *within.blurs), strict=True)
    return within.with_axes(degradation.scales, [b if s > 1 else Blur() for s, b in found])


def spread_over(count: int) -> list[int]:
    """The slices of a series that its estimate is made from."""
    return sorted({int(count * (k + 1) / (SLICES + 1)) for k in range(SLICES)})


@reusable
def measure(
    images: Sequence[Pixels], padding: float | None, header: Header | None = None
) -> Measured:
    """One estimate for all `images`, which are slices of one scan."""
    header, (anatomy, unit) = header or Header(), _on_unit_scale(images, padding)
    grain = measure_grain(anatomy)
    noise, coloured = grain.noise() if grain else (0.0, False)
    pairs = zip(find_bandwidths(anatomy), header.bandwidths, strict=True)
    bandwidths = [seen or declared for seen, declared in pairs]
    edges = find_edges(anatomy, noise)
    from_grain = grain.blur_variances(bandwidths) if grain else [0.0, 0.0]
    # Where the scanner's filter is known, edges that are wider still are the anatomy's own.
    trust_edges = not (header.sharp_kernel or (grain and grain.shows_ramp()) or any(bandwidths))
    down, across = (_variance(edges, axis, from_grain[axis], trust_edges) for axis in (0, 1))
    # Anatomy has directions of its own, so a small difference between the axes is not the blur's.
    chance = np.clip((down - across) / 2, -ANISOTROPY, ANISOTROPY)
    widths = [min(math.sqrt(variance), WIDEST) for variance in (down - chance, across + chance)]
    return Measured(widths, bandwidths, noise * unit, coloured, _calmest(grain) * unit)


@reusable
def grain_of(image: Pixels, padding: float | None) -> float:
    """The `grain` that `measure` finds in one image, without the work of finding its blur."""
    anatomy, unit = _on_unit_scale([image], padding)
    return _calmest(measure_grain(anatomy)) * unit


def _calmest(grain: Grain | None) -> float:
    return max(grain.tissue, grain.noise()[0]) if grain else 0.0


def _on_unit_scale(images: Sequence[Pixels], padding: float | None) -> tuple[list[Floats], float]:
    """The anatomy from 0 to 1, and what a deviation of 1 there is on each channel of the images."""
    greys = [_anatomy(image, padding) for image in images]
    unit = max(float(grey.max()) for grey in greys) or 1.0  # so that squares fit into float32
    return [(grey / unit).astype(np.float32) for grey in greys], unit / luma_noise(images[0])


def _middle(image: Pixels, padding: float | None) -> Pixels:
    grey = without_padding(luma(image), padding)
    rows, columns = (slice(max(n - LARGEST_SIDE, 0) // 2, None) for n in grey.shape)
    return grey[rows, columns][:LARGEST_SIDE, :LARGEST_SIDE]


def _anatomy(image: Pixels, padding: float | None) -> Pixels:
    grey = without_metal(_middle(image, padding).astype(np.float64))
    return np.asarray(grey - grey.min())


def _variance(edges: Edges, axis: int, from_grain: float, trust_edges: bool) -> float:
    """σ² along one axis. Each of the two clues is read so that it errs toward too little.

    The grain shows the scanner's filter alone, but not a blur that came before the noise, and
    denoising makes it too smooth. So the sharper edges set the least, and softer ones the most.
    """
    least, most = edges.bounds(axis)
    variance = min(from_grain, most)
    if trust_edges:
        variance = max(variance, least - OWN_WIDTH**2)
    return max(variance, BOX**2)
