"""The image pyramid grown upward by self-similarity (Eq. 14–15)."""

import numpy as np

from srengine.arrays import Floats, Shape
from srengine.imaging.acquisition import Acquisition, enlarged_shape
from srengine.imaging.resampling import resize
from srengine.patches.grid import PatchGrid, blend, flatten, scatter
from srengine.patches.matching import Matches, match
from srengine.reuse import reusable

PATCH_SIZE = 5
MATCHES = 5
RADIUS = 8
DETAIL_SHARE = 0.6  # the data step restores part of the same detail


@reusable
def upper_layers(
    low: Floats, acquisition: Acquisition, steps: int, depth: int, tolerance: float, damping: float
) -> list[Floats]:
    """Layers of equal ratio above the input, up to the full size, each true to the data."""
    layers = [low]
    for step in range(1, steps + 1):
        shape = enlarged_shape(low.shape, tuple(s ** (step / steps) for s in acquisition.scales))
        layer = grow(layers[-1], shape, depth, tolerance, alike=len(set(acquisition.scales)) == 1)
        full = resize(layer, acquisition.shape)
        layers.append(layer + resize(acquisition.data_step(full, low, damping) - full, shape))
    return layers[1:]


def grow(layer: Floats, shape: Shape, depth: int, tolerance: float, alike: bool = True) -> Floats:
    """Enlarge `layer`, and give each patch the detail that similar ones gain on the way up.

    They are sought in `depth` layers below `layer`, and each gives the detail of the layer above
    its own. With `alike`, both axes have one ratio, which only rounding sets apart.
    """
    enlarged, grid = resize(layer, shape), PatchGrid(shape, PATCH_SIZE, stride=2)
    down, across = (old / new for old, new in zip(layer.shape, shape, strict=True))
    found: list[Matches] = []
    details = []
    while len(found) < depth and min(layer.shape) >= PATCH_SIZE:
        lower = resize(layer, enlarged_shape(layer.shape, (down, down if alike else across)))
        below = resize(lower, layer.shape)
        found.append(
            match(enlarged, grid, count=MATCHES, radius=RADIUS, source=below, brightness=0.0)
        )
        details.append((flatten(layer - below), layer.shape[1]))
        layer = lower
    weights = Matches(*map(np.hstack, zip(*found, strict=True))).weights(tolerance)
    shares = [np.ascontiguousarray(each) for each in np.hsplit(weights, len(found))]

    def add(band: slice, sums: Floats, start: int) -> None:
        for (pixels, width), matches, share in zip(details, found, shares, strict=True):
            detail = blend(pixels, width, matches.origins[band], share[band], grid.size)
            scatter(sums, start, grid.width, grid.origins[band], detail, grid.window)

    return enlarged + np.float32(DETAIL_SHARE) * grid.average(add)
