"""How a result's values are stored as whole numbers."""

from typing import NamedTuple

import numpy as np
from pydicom.valuerep import format_number_as_ds

from srengine.arrays import Pixels
from srengine.imaging.colour import is_colour, without_alpha
from srengine.io.dicom import values
from srengine.io.series import Series


class Encoding(NamedTuple):
    dtype: str
    slope: float = 1
    intercept: float = 0
    bounds: tuple[float, float] = (-np.inf, np.inf)  # black and white, where the source fixes them

    def levels(self, image: Pixels) -> Pixels:
        shifted: Pixels = np.asarray(image, float).clip(*self.bounds) - self.intercept
        return np.asarray(np.rint(shifted / self.slope))

    def holds(self, image: Pixels) -> bool:
        limits, levels = np.iinfo(self.dtype), self.levels(image)
        return bool(limits.min <= levels.min() and levels.max() <= limits.max)

    def store(self, image: Pixels) -> bytes:
        limits = np.iinfo(self.dtype)
        levels = self.levels(without_alpha(image)).clip(limits.min, limits.max)
        return levels.astype(self.dtype).tobytes()


def needs_own_slopes(source: Series) -> bool:
    """Whether the slices differ so much that one slope would leave the faint ones few levels."""
    lines = set(map(values.rescale, source.frames))
    is_proportional = len(lines) > 1 and not any(intercept for _, intercept in lines)
    return source.pixels.ndim == 3 and (source.modality == "PT" or is_proportional)


def own_slope(image: Pixels) -> Encoding:
    """The finest steps for one slice, without the intercept that PET forbids."""
    return Encoding("<i2", _as_written(float(np.abs(image).max()) / 32767 or 1))


def choose_encoding(result: Series, source: Series, multiframe: bool) -> Encoding:
    """The source's own steps if 16 bits hold the result's overshoot too, else the finest that do.

    A multi-frame secondary capture allows neither signed values nor colour deeper than 8 bits.
    """
    bounds = source.value_range or (-np.inf, np.inf)
    ends = np.array([(v.min(), v.max()) for v in map(without_alpha, result.pixels)], float)
    ends = ends.clip(*bounds)
    low, high = ends.min(), ends.max()
    if is_colour(result.pixels[0]):
        white = bounds[1] if source.value_range else high or 1
        return (
            Encoding("<u2", white / 65535)
            if white > 255 and not multiframe
            else Encoding("u1", white / 255)
        )

    is_float = any(
        "Float" in frame.instance.pixel_keyword or values.is_tabulated(frame)
        for frame in source.frames
    )
    if not is_float and (source.frames or source.pixels.dtype.kind != "f"):
        slope, intercept = min(map(values.rescale, source.frames), default=(1, 0))
        slope = abs(slope)
        shifted = intercept + slope * np.floor((low - intercept) / slope)
        is_signed = any(frame.get("PixelRepresentation") for frame in source.frames[:1])
        kinds = ["<u2"] if multiframe else ["<i2", "<u2"] if is_signed else ["<u2", "<i2"]
        for dtype, offset in [*((kind, intercept) for kind in kinds), ("<u2", shifted)]:
            encoding = Encoding(dtype, _as_written(slope), _as_written(offset), bounds)
            if encoding.holds(ends):
                return encoding
    return Encoding("<u2", _as_written((high - low) / 65535 or 1), _as_written(low), bounds)


def _as_written(number: float) -> float:
    return float(format_number_as_ds(float(number)))
