"""Running a network that was made elsewhere. What it takes and gives is found by trying it."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from functools import lru_cache
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from srengine.arrays import Floats
from srengine.compute.onnx_files import open_session
from srengine.compute.parallel import spans, thread_count
from srengine.errors import InputError
from srengine.monitor import check_cancelled

LAYOUTS = ("nchw", "nhwc", "chw", "hwc", "hw")  # of the axes: batch, channel, height and width
TYPES = {"float": np.float32, "float16": np.float16, "double": np.float64, "uint8": np.uint8}
PROBE = 64  # a side that networks take even if they halve the image several times
ODD_PROBE = 37, 45
LARGEST_TILE = 512  # of the input, where the network leaves the size open
LARGEST_FIXED = 4096
MARGIN = 32  # of a tile, whose result is thrown away


class ForeignNetwork:
    """It takes and gives (rows, columns, channels), on the network's own scale of values."""

    def __init__(self, session: Any, name: str) -> None:
        self._session, self.name = session, name
        if len(inputs := session.get_inputs()) != 1:
            raise InputError(f"{name} takes {len(inputs)} inputs, and must take one image alone.")
        self._input = inputs[0]
        if (kind := self._input.type.removeprefix("tensor(").removesuffix(")")) not in TYPES:
            raise InputError(f"{name} takes numbers of the type {kind}, which are not an image's.")
        self.dtype = np.dtype(TYPES[kind])
        if not any(self._try(layout, channels) for layout, channels in product(LAYOUTS, (1, 3))):
            raise InputError(
                f"{name} does not turn a grey or RGB image into one that is a whole number of "
                "times as large."
            )
        odd = tuple(fixed or side for fixed, side in zip(self._fixed, ODD_PROBE, strict=True))
        self._multiple = 1 if self._ratios_at(odd) == self.ratios else PROBE

    def enlarge(self, image: Floats) -> Floats:
        """Tile by tile, where the network has a fixed size or the image is large."""
        down, across = self.ratios
        result = np.empty((len(image) * down, image.shape[1] * across, self.channels), np.float32)
        for (rows, kept_rows, height), (columns, kept_columns, width) in product(
            *map(self._cuts, image.shape[:2], self._fixed)
        ):
            tile = image[rows, columns]
            padding = (0, height - len(tile)), (0, width - tile.shape[1]), (0, 0)
            large = self._run(np.pad(tile, padding, "symmetric"))
            if large.shape != (height * down, width * across, self.channels):
                raise InputError(f"{self.name} gives a result of the wrong size for this image.")
            within = _scaled(kept_rows, down, rows), _scaled(kept_columns, across, columns)
            result[_scaled(kept_rows, down), _scaled(kept_columns, across)] = large[within]
        return result

    def _cuts(self, length: int, fixed: int) -> Iterator[tuple[slice, slice, int]]:
        """Along one axis: each tile's span, the span that is kept of it, and its padded side."""
        side = fixed or min(-(-length // self._multiple) * self._multiple, LARGEST_TILE)
        margin = 0 if length <= side else min(MARGIN, side // 4)
        for kept in spans(length, side - 2 * margin):
            start = max(min(kept.start - margin, length - side), 0)
            yield slice(start, start + side), kept, side

    def _try(self, layout: str, channels: int) -> bool:
        """Adopt this layout, and say whether it works."""
        declared = [side if isinstance(side, int) and side > 0 else 0 for side in self._input.shape]
        if len(declared) != len(layout) or max(declared) > LARGEST_FIXED:
            return False
        sides = dict(zip(layout, declared, strict=True))
        self._layout, self.channels, self._fixed = layout, channels, (sides["h"], sides["w"])
        self._batch = sides.get("n") or 1
        if (sides.get("c", 1) or channels) != channels or any(0 < n <= 4 for n in self._fixed):
            return False
        self.ratios: tuple[int, ...] = self._ratios_at(tuple(n or PROBE for n in self._fixed))
        return bool(self.ratios)

    def _ratios_at(self, size: tuple[int, ...]) -> tuple[int, ...]:
        """By how much it enlarges each axis of an image of this size; empty if it cannot."""
        with suppress(InputError):
            *sides, channels = self._run(np.zeros((*size, self.channels), np.float32)).shape
            ratios, rests = np.divmod(sides, size)
            if channels == self.channels and ratios.all() and not rests.any():
                return tuple(ratios.tolist())
        return ()

    def _run(self, image: Floats) -> Floats:
        from onnxruntime import RunOptions

        layout, options = self._layout, RunOptions()
        options.log_severity_level = 4
        if self.dtype == np.uint8:
            image = image.round().clip(0, 255)
        batch = np.einsum(f"nhwc->{layout}", np.repeat(image[None], self._batch, axis=0))
        feed = {self._input.name: np.ascontiguousarray(batch, self.dtype)}
        with ThreadPoolExecutor(1) as worker:  # a large network takes too long to wait for
            running = worker.submit(self._session.run, None, feed, options)
            try:
                while wait([running], 0.05).not_done:
                    check_cancelled()
            finally:
                options.terminate = True
        try:
            missing = "".join(axis for axis in "nc" if axis not in layout)
            output = np.asarray(running.result()[0], np.float32)[(None,) * len(missing)]
            return np.asarray(np.einsum(f"{missing}{layout}->nhwc", output)[0])
        except Exception as error:  # onnxruntime's errors have no common base
            size = f"{image.shape[1]}×{len(image)}"
            raise InputError(f"{self.name} fails on an image of {size} pixels.") from error


def load(path: Path) -> ForeignNetwork:
    return _examined(open_session(path, thread_count()), path.name)


_examined = lru_cache(maxsize=4)(ForeignNetwork)


def _scaled(span: slice, ratio: int, tile: slice = slice(0, 0)) -> slice:
    """Where `span` lies in the enlargement, counted from the start of the `tile`."""
    return slice((span.start - tile.start) * ratio, (span.stop - tile.start) * ratio)
