"""What the formats without a patient's geometry have in common."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from srengine.arrays import Pixels, Shape
from srengine.imaging.geometry import Geometry
from srengine.io.guards import Unreadable, check_shape, reading
from srengine.io.series import Series
from srengine.io.sources import File
from srengine.io.stack import Stack


class Size(NamedTuple):
    """Of a voxel, in mm. Without a unit, a pixel may still have a height and a width."""

    spacing: tuple[float, float] | None = None
    depth: float | None = None
    pixel_shape: tuple[float, float] | None = None


UNKNOWN = Size()


def raster_series(
    file: File | str,
    shape: Shape,
    dtype: np.dtype[Any],
    load: Callable[[int], Pixels],
    turn: int = 1,
    size: Size = UNKNOWN,
) -> Series:
    """`shape` is (slices, rows, columns, channels) as stored, and `turn` the EXIF orientation.

    An array that is in no `file` has only a name.
    """
    name, files = (file, ()) if isinstance(file, str) else (file.name, (file.path,))
    check_shape(shape)
    if dtype.kind not in "biuf":
        raise Unreadable(f"it holds {dtype.name} values, not real numbers")
    slices, rows, columns, channels = shape
    stored = (rows, columns, channels) if channels > 1 else (rows, columns)
    is_level = dtype.kind == "u" and (dtype.itemsize == 1 or channels >= 3)

    def upright(image: Pixels) -> Pixels:
        image = image.swapaxes(0, 1) if turn in (5, 6, 7, 8) else image
        return image[:: -1 if turn in (3, 4, 7, 8) else 1, :: -1 if turn in (2, 3, 6, 7) else 1]

    def load_upright(index: int) -> Pixels:
        with reading(name):
            return upright(load(index).reshape(stored))

    shown = (slices, *upright(np.broadcast_to(0, stored)).shape)
    # SciPy takes neither half floats nor the other byte order, and booleans cannot be subtracted.
    usable = np.promote_types(dtype, {"f": "f4", "i": "i1"}.get(dtype.kind, "u1"))
    spacing, pixel_shape = (
        sides and sides[:: -1 if turn in (5, 6, 7, 8) else 1]
        for sides in (size.spacing, size.pixel_shape)
    )
    return Series(
        name,
        Stack(shown, usable, load_upright),
        geometry=Geometry.of(shown, spacing, thickness=size.depth, pixel_shape=pixel_shape),
        value_range=(0, np.iinfo(dtype).max) if is_level else None,
        files=files,
        entry="" if isinstance(file, str) else file.entry,
    )
