"""Runs a method on a large image tile by tile, so that its memory stays bounded."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np

from srengine.arrays import Floats
from srengine.compute.parallel import spans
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
    whole = problem.acquisition
    if whole.shape[0] * whole.shape[1] <= WHOLE_PIXELS:
        yield from run(problem, p)
        return
    bicubic, scale = problem.bicubic(), int(whole.scales[0])
    result = bicubic.copy()
    tiles = list(product(*(_cuts(length, scale) for length in problem.low.shape)))
    for done, ((rows, down), (columns, across)) in enumerate(tiles, start=1):
        low = problem.low[rows, columns].copy()
        operator = whole.resized(low.shape)
        part = replace(problem, low=low, acquisition=operator, products={})
        [last] = deque(run(part, p), maxlen=1)
        place = enlarged((rows, columns), scale)
        result[place] += np.outer(down, across) * (last.image - bicubic[place])
        yield Step(result, done / len(tiles))


def enlarged(part: Iterable[slice], scale: int) -> tuple[slice, ...]:
    """Where a part of the low-resolution image lies in the result."""
    return tuple(slice(scale * span.start, scale * span.stop) for span in part)


def widened(span: slice, margin: int, length: int) -> slice:
    return slice(max(span.start - margin, 0), min(span.stop + margin, length))


def _cuts(length: int, scale: int) -> Iterator[tuple[slice, Floats]]:
    """Overlapping spans of one axis, with weights for their enlargements that add up to one."""
    for core in spans(length, TILE_SIDE // scale):
        span = widened(core, MARGIN, length)
        centres = (np.arange(scale * span.start, scale * span.stop) + 0.5) / scale
        after_start = centres - core.start if core.start else np.full_like(centres, np.inf)
        before_stop = core.stop - centres if core.stop < length else np.inf
        depth = np.minimum(after_start, before_stop)
        yield span, np.interp(depth, (-BLEND, BLEND), (0, 1)).astype(np.float32)
