"""Runs a method on a large image tile by tile, so that its memory stays bounded."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np

from srengine.arrays import Floats, Shape
from srengine.compute.parallel import spans, widened
from srengine.imaging.resampling import Separable, cubic, filter_matrix
from srengine.problem import Problem, Step

WHOLE_PIXELS = 4_500_000  # a result up to this size is made in one piece
TILE_SIDE = 1400  # of a result, without margins

# In low-resolution pixels on each side of a seam. Beyond the blend, a tile's edge is thrown away.
BLEND = 8
MARGIN = 24


def tiled(
    run: Callable[[Problem, Any], Iterator[Step]], problem: Problem, p: Any
) -> Iterator[Step]:
    """The steps of `run` itself, or else one for each tile. Tiles leave no products."""
    low_shape, shape = problem.low.shape, problem.acquisition.shape
    if shape[0] * shape[1] <= WHOLE_PIXELS:
        yield from run(problem, p)
        return
    result = problem.bicubic()
    tiles = list(product(*map(_cuts, low_shape, shape)))
    for done, ((rows, down), (columns, across)) in enumerate(tiles, start=1):
        part, low = (rows, columns), problem.low[rows, columns].copy()
        operator = problem.acquisition.resized(low.shape)
        tile = replace(problem, low=low, acquisition=operator, products={})
        [last] = deque(run(tile, p), maxlen=1)
        change = regridding(part, operator.shape, part, low_shape, shape)(
            last.image - tile.bicubic()
        )
        result[enlarged(part, low_shape, shape)] += np.outer(down, across) * change
        yield Step(result, done / len(tiles))


def enlarged(part: Iterable[slice], low_shape: Shape, shape: Shape) -> tuple[slice, ...]:
    """Where a part of the low-resolution image lies in the result, to the nearest pixel."""
    return tuple(
        slice(round(span.start * high / low), round(span.stop * high / low))
        for span, low, high in zip(part, low_shape, shape, strict=False)
    )


def regridding(
    tile: Iterable[slice], tile_shape: Shape, part: Iterable[slice], low_shape: Shape, shape: Shape
) -> Separable:
    """From the enlargement of a `tile` to the pixels that the whole result has over `part`.

    At a whole ratio that only cuts them out. At a fraction, the two grids differ by up to a pixel.
    """
    matrices = []
    places = enlarged(part, low_shape, shape)
    for span, size, place, low, high in zip(
        tile, tile_shape, places, low_shape, shape, strict=False
    ):
        start, stop = (
            (edge * low - span.start * high) * size / ((span.stop - span.start) * high)
            for edge in (place.start, place.stop)
        )
        matrices.append(filter_matrix(size, place.stop - place.start, cubic, 2, (start, stop)))
    return Separable(*matrices)


def _cuts(low: int, high: int) -> Iterator[tuple[slice, Floats]]:
    """Overlapping spans of one axis, with weights for their enlargements that add up to one."""
    for core in spans(low, TILE_SIDE * low // high):
        span = widened(core, MARGIN, low)
        [place] = enlarged([span], (low,), (high,))
        centres = (np.arange(place.start, place.stop) + 0.5) * low / high
        after_start = centres - core.start if core.start else np.full_like(centres, np.inf)
        before_stop = core.stop - centres if core.stop < low else np.inf
        depth = np.minimum(after_start, before_stop)
        yield span, np.interp(depth, (-BLEND, BLEND), (0, 1)).astype(np.float32)
