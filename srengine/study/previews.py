"""A quick look at what other parameters do to the part of a result that is in sight."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

from srengine.arrays import Floats
from srengine.display.layers import Point
from srengine.parameters import Parameters
from srengine.pipeline.reconstruction import preview
from srengine.pipeline.tiling import enlarged
from srengine.study.trial import Enlargement

FIRST_SIDE = 144  # of a result's pixels: about what can be done between two moves of a hand
WORTH_A_PREVIEW = 0.4  # of the image; beyond that, the result itself comes as soon


class Box(NamedTuple):
    """A part of the slice, by its opposite corners in the coordinates of `layers`."""

    start: Point
    end: Point


def previews(
    sight: Box, trial: Enlargement[Any], method: str, parameters: Parameters, earlier: Floats
) -> Iterator[tuple[Floats, Box]]:
    """`earlier` with the middle of `sight` redone and then all of it, each with its box."""
    width, height = trial.layer(trial.low).pixel_size

    def seen(start: float, end: float, size: float, length: int) -> slice:
        first = min(max(math.floor(start / size), 0), length - 1)
        return slice(first, min(max(math.ceil(end / size), first + 1), length))

    def middle(span: slice, scale: float) -> slice:
        spare = max(span.stop - span.start - int(FIRST_SIDE / scale), 0)
        return slice(span.start + spare // 2, span.stop - (spare + 1) // 2)

    across, down = map(seen, sight.start, sight.end, (width, height), trial.low.shape[1::-1])
    parts = [tuple(map(middle, (down, across), trial.degradation.scales))]
    small = trial.low[down, across].size < WORTH_A_PREVIEW * trial.low.size
    if small and (down, across) != parts[0]:
        parts.append((down, across))
    for rows, columns in parts:
        image = earlier.copy()
        image[enlarged((rows, columns), trial.low.shape, trial.shape)] = preview(
            trial.low, method, trial.degradation, (rows, columns),
            padding=trial.padding, **parameters.values(),
        )  # fmt: skip
        start = columns.start * width, rows.start * height
        yield image, Box(start, (columns.stop * width, rows.stop * height))
