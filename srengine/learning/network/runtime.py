"""Running a network file with onnxruntime, one stage at a time."""

import os
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from srengine.arrays import Floats
from srengine.compute.parallel import spans, spread
from srengine.errors import InputError
from srengine.learning.network.conditions import CONDITIONS
from srengine.system.files import RESOURCES

SHIPPED = RESOURCES / "networks" / "unrolled.onnx"
MARK = {"srengine": "unrolled 1"}  # in the file's metadata
MOST_BYTES = 50_000_000

STAGES = 4
FINE, COARSE = 32, 64  # features for each 2×2 and each 4×4 pixels
CELL = 4  # the network takes images whose sides are multiples of this
REACH = 5  # how many cells away a stage can see
BAND = 64  # the most rows of cells that one thread takes at a time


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

    def __init__(self, contents: bytes, name: str) -> None:
        if b"location" in contents:  # the key by which a tensor names the file that holds it
            raise InputError(f"{name} refers to other files, and a network must be one file.")
        # Unless it is told so before it starts, onnxruntime reports its use to its makers.
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # the engine's own threads share out the bands
        options.log_severity_level = 4
        self._name = name
        try:
            self._session = onnxruntime.InferenceSession(
                contents, options, ["CPUExecutionProvider"], enable_fallback=False
            )
        except Exception as error:  # onnxruntime's errors have no common base
            raise InputError(f"{name} is not a network file, or it is damaged.") from error
        if not MARK.items() <= self._session.get_modelmeta().custom_metadata_map.items():
            raise InputError(f"{name} was not made by this version of `srengine train-network`.")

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
        outputs, cells = [np.empty_like(each) for each in (inputs[0], *features)], len(inputs[-1])

        def rows(array: Floats, total: int, start: int, stop: int) -> Floats:
            return array[start * len(array) // total : stop * len(array) // total]

        def fill(band: slice) -> None:
            start, stop = max(band.start - REACH, 0), min(band.stop + REACH, cells)
            given = (rows(each, cells, start, stop) for each in inputs)
            _, *parts = self._run(stage, conditions, noise, *given)
            for output, part in zip(outputs, parts, strict=True):
                core = rows(part, stop - start, band.start - start, band.stop - start)
                rows(output, cells, band.start, band.stop)[...] = core

        spread(fill, spans(cells, BAND))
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


def load(path: Path) -> Runtime:
    """The network in the file, which is read again only when it has changed."""
    try:
        status = path.stat()
        if not path.is_file() or status.st_size > MOST_BYTES:
            raise InputError(f"{path.name} is not a network file, or it is damaged.")
        return _load(path.absolute(), status.st_mtime_ns, status.st_size)
    except OSError as error:
        raise InputError(f"The network {path.name} cannot be read: {error.strerror}.") from error


@lru_cache(maxsize=2)
def _load(path: Path, modified: int, size: int) -> Runtime:
    return Runtime(path.read_bytes(), path.name)
