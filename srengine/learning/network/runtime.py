"""Running a network file with onnxruntime, one stage at a time."""

from collections.abc import Sequence
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np

from srengine.arrays import Floats
from srengine.compute.onnx_files import open_session
from srengine.compute.parallel import spans, spread, widened
from srengine.errors import InputError
from srengine.learning.network.conditions import CONDITIONS
from srengine.system.files import RESOURCES

SHIPPED = RESOURCES / "networks" / "unrolled.onnx"
MARK = {"srengine": "unrolled 1"}  # in the file's metadata

STAGES = 4
FINE, COARSE = 32, 64  # features for each 2×2 and each 4×4 pixels
CELL = 4  # the network takes images whose sides are multiples of this
REACH = 5  # how many cells away a stage can see
TILE = 64, 128  # the most rows and columns of cells that one thread takes at a time


class Features(NamedTuple):
    """What one stage hands on to the next, as (rows, columns, channels)."""

    fine: Floats
    coarse: Floats

    @classmethod
    def empty(cls, shape: tuple[int, ...]) -> "Features":
        rows, columns = (-(-side // CELL) for side in shape)
        shapes = (2 * rows, 2 * columns, FINE), (rows, columns, COARSE)
        return cls(*(np.zeros(each, np.float32) for each in shapes))


class Runtime:
    """A loaded network. Images and noise are on a scale of 0 to 1."""

    def __init__(self, path: Path) -> None:
        # The engine's own threads share out the tiles.
        self._session, self._name = open_session(path, threads=1), path.name
        if not MARK.items() <= self._session.get_modelmeta().custom_metadata_map.items():
            raise InputError(f"{path.name} was not made by this version of srengine train-network.")

    def dampings(self, conditions: Floats, noise: float) -> list[float]:
        """Of the data steps before each stage, and of the one after the last."""
        blank = np.zeros((CELL, CELL), np.float32)
        found = self._run(0, conditions, noise, blank, blank, *Features.empty(blank.shape))[0]
        return list(map(float, found.ravel()))

    def improve(
        self,
        stage: int,
        conditions: Floats,
        noise: float,
        estimate: Floats,
        change: Floats,
        features: Features,
    ) -> tuple[Floats, Features]:
        """One stage's better `estimate`, given the `change` that the data step has made to it."""
        padding = [(0, -side % CELL) for side in estimate.shape]
        inputs = [*(np.pad(image, padding, "symmetric") for image in (estimate, change)), *features]
        outputs, cells = [np.empty_like(each) for each in (inputs[0], *features)], inputs[-1].shape

        def fill(core: tuple[slice, ...]) -> None:
            tile = [widened(span, REACH, count) for span, count in zip(core, cells, strict=False)]
            within = [
                slice(span.start - around.start, span.stop - around.start)
                for span, around in zip(core, tile, strict=True)
            ]
            _, *parts = self._run(stage, conditions, noise, *_cut(inputs, tile))
            for output, part in zip(_cut(outputs, core), _cut(parts, within), strict=True):
                output[...] = part

        spread(fill, product(*map(spans, cells, TILE)))
        return outputs[0][: len(estimate), : estimate.shape[1]], Features(*outputs[1:])

    def _run(self, stage: int, conditions: Floats, noise: float, *arrays: Floats) -> list[Floats]:
        estimate, change, fine, coarse = arrays
        inputs = {
            "stage": np.array(stage, np.int64),
            "conditions": conditions.reshape(1, CONDITIONS, 1, 1),
            "noise": np.full((1, 1, 1, 1), noise, np.float32),
            "estimate": estimate[None, None],
            "change": change[None, None],
            "fine": fine[None],
            "coarse": coarse[None],
        }
        shapes = (STAGES + 1,), estimate.shape, fine.shape, coarse.shape
        try:
            outputs = self._session.run(None, inputs)
            outputs = [each.reshape(shape) for each, shape in zip(outputs, shapes, strict=True)]
        except Exception as error:
            raise InputError(f"{self._name} cannot be run; it may be damaged.") from error
        if not all(np.isfinite(each).all() for each in outputs[:2]):
            raise InputError(f"{self._name} gives values that are not finite; it may be damaged.")
        return outputs


def _cut(arrays: Sequence[Floats], cells: Sequence[slice]) -> list[Floats]:
    """The same `cells` of some images, and then of the fine and the coarse features."""
    sides = [*[CELL] * (len(arrays) - 2), 2, 1]
    return [
        array[tuple(slice(side * span.start, side * span.stop) for span in cells)]
        for array, side in zip(arrays, sides, strict=True)
    ]
