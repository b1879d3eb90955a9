"""The blur of an image, from the widths of its edges.

The steepest slope of a step falls as 1/√(σ² + s²) when it is blurred again by s. So the slopes
after two such blurs give σ, whatever the step's height.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from srengine.arrays import Floats
from srengine.errors import InputError
from srengine.imaging.resampling import Doubles

FINE, COARSE = 0.7, 1.4  # the two values of s, in pixels
STRONGEST = 0.1  # the share of the pixels among which edges are sought
FEWEST_EDGES = 15
WIDEST_EDGE = 4.0  # σ beyond which the two blurs differ too little to tell it
ALIGNED = np.cos(np.radians(25))  # an edge counts for an axis if it faces it within this angle


class Edges(NamedTuple):
    variances: Doubles  # σ², in pixels
    normals: Doubles  # (down, across) for each
    places: Doubles  # (row, column)
    slopes: Doubles

    def bounds(self, axis: int) -> tuple[float, float]:
        """σ² of the sharper edges that face `axis`, and of softer ones. Zero if there are few."""
        facing = self.variances[np.abs(self.normals[:, axis]) > ALIGNED]
        typical = facing if len(facing) >= 3 * FEWEST_EDGES else self.variances
        return _percentile(facing, 25), _percentile(typical, 75)


def find_edges(images: Sequence[Floats], noise: float) -> Edges:
    """Every pixel on the crest of a strong edge that stands clear of the noise."""
    found = [_crests(image, noise) for image in images]
    return Edges(*(np.concatenate(parts) for parts in zip(*found, strict=True)))


def width_across(image: Floats, start: Doubles, end: Doubles) -> float:
    """σ of the strongest edge that a line crosses, at any angle. Its ends are (row, column)."""
    first = np.maximum(np.minimum(start, end).astype(int) - 12, 0)
    last = np.maximum(np.maximum(start, end).astype(int) + 13, 0)
    around, (start, end) = (
        image[first[0] : last[0], first[1] : last[1]],
        np.array([start, end]) - first,
    )
    if around.size and (length := np.linalg.norm(end - start)):
        edges, way = _crests(around, noise=0, share=0.5), (end - start) / length
        along, aside = ((edges.places - start) @ v for v in (way, np.array([-way[1], way[0]])))
        crossed = (abs(aside) < 2.5) & (along > 0) & (along < length)
        crossed &= abs(edges.normals @ way) > 0.3
        # In noise alone, the strongest crest is no steeper than a few times the usual one.
        if crossed.any() and (steepest := edges.slopes[crossed].max()) > 6 * _usual_slope(around):
            variance = np.median(edges.variances[crossed & (edges.slopes > 0.8 * steepest)])
            if variance < WIDEST_EDGE**2:
                return float(np.sqrt(max(variance, 0)))
    raise InputError("The line crosses no clear, sharp edge; draw it across one.")


def _percentile(variances: Doubles, rank: float) -> float:
    return float(np.percentile(variances, rank)) if len(variances) >= FEWEST_EDGES else 0.0


def _usual_slope(image: Floats) -> float:
    return float(np.quantile(ndimage.gaussian_gradient_magnitude(image, COARSE), 0.3))


def _crests(image: Floats, noise: float, share: float = STRONGEST) -> Edges:
    gradient, coarse_gradient = (
        [ndimage.gaussian_filter(image, s, order) for order in ((1, 0), (0, 1))]
        for s in (FINE, COARSE)
    )
    fine, coarse = (np.sqrt(down**2 + across**2) for down, across in (gradient, coarse_gradient))
    strong = (coarse > max(np.quantile(coarse[::2, ::2], 1 - share), 0.6 * noise)) & (fine > 0)
    strong &= coarse > 0.02 * coarse.max()
    places, slope = np.array(np.nonzero(strong)), fine[strong]
    normals = np.array([part[strong] for part in gradient]) / slope

    profiles = [
        [
            ndimage.map_coordinates(g, places + side * normals, order=1, mode="nearest")
            for side in (-1, 0, 1)
        ]
        for g in (fine, coarse)
    ]
    crest = (slope > profiles[0][0]) & (slope >= profiles[0][2])
    (offset, peak), (coarse_offset, coarse_peak) = (
        _summit(np.array(p)[:, crest]) for p in profiles
    )
    # The flank of a thin line moves outward as it is blurred, and a step stays where it is.
    step = np.abs(coarse_offset - offset) < 0.4
    fall = np.square(peak / coarse_peak)
    variances = (COARSE**2 - fall * FINE**2) / np.maximum(fall - 1, 1e-3)
    return Edges(variances[step], normals.T[crest][step], places.T[crest][step], coarse_peak[step])


def _summit(samples: Doubles) -> tuple[Doubles, Doubles]:
    """The place and the height of the Gaussian through three samples one pixel apart."""
    before, middle, after = np.log(samples + 1e-12)
    offset = np.clip((after - before) / 2 / np.maximum(2 * middle - before - after, 1e-6), -2, 2)
    return offset, np.exp(middle + offset * (after - before) / 4)
