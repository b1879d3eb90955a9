"""The image pyramid grown upward by self-similarity (Eq. 14–15)."""

import numpy as np

from srengine.arrays import Floats, Shape
from srengine.imaging.acquisition import Acquisition
from srengine.imaging.resampling import resize
from srengine.patches.grid import PatchGrid, blend, flatten, scatter
from srengine.patches.matching import match
from srengine.priors.similar import shrunk
from srengine.reuse import reusable

PATCH_SIZE = 5
MATCHES = 5
RADIUS = 8
DETAIL_SHARE = 0.6  # the data step restores part of the same detail


@reusable
def upper_layers(
    low: Floats, acquisition: Acquisition, steps: int, tolerance: float, damping: float
) -> list[Floats]:
    """Layers of equal ratio above the input, up to the full size, each true to the data."""
    layers = [low]
    for step in range(1, steps + 1):
        shape = tuple(round(size * acquisition.scale ** (step / steps)) for size in low.shape)
        layer = grow(layers[-1], shape, tolerance)
        full = resize(layer, acquisition.shape)
        layers.append(layer + resize(acquisition.data_step(full, low, damping) - full, shape))
    return layers[1:]


def grow(layer: Floats, shape: Shape, tolerance: float) -> Floats:
    """Enlarge `layer`, and give each patch the detail that similar ones lose one layer down."""
    enlarged = resize(layer, shape)
    below = resize(shrunk(layer, len(layer) / shape[0]), layer.shape)
    lost = flatten(layer - below)
    grid = PatchGrid(shape, PATCH_SIZE, stride=2)
    found = match(enlarged, grid, count=MATCHES, radius=RADIUS, source=below, brightness=0.0)
    weights = found.weights(tolerance)

    def add(band: slice, sums: Floats, start: int) -> None:
        detail = blend(lost, layer.shape[1], found.origins[band], weights[band], grid.size)
        scatter(sums, start, grid.width, grid.origins[band], detail, grid.window)

    return enlarged + np.float32(DETAIL_SHARE) * grid.average(add)
