"""MATLAB's files, up to version 7.3. Each numeric array is (rows, columns, slices, volumes)."""

from collections.abc import Iterator
from dataclasses import replace
from math import prod
from typing import Any

import numpy as np

from srengine.arrays import Pixels, Shape
from srengine.io.guards import Unreadable, check_shape, check_unpacked
from srengine.io.raster import raster_series
from srengine.io.series import Series
from srengine.io.sources import File
from srengine.io.volume import kept

SMALLEST_SIDE = 5  # below it are lists, colour maps and affines
CLASSES = {"double": "f8", "single": "f4", "logical": "u1"}
CLASSES |= {
    f"{sign}int{bits}": f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)
}


def recognises(file: File) -> bool:
    return file.head.startswith(b"MATLAB ")


def read(file: File) -> list[Series]:
    """One series for each variable that is an image, and for each of its volumes."""
    images = [
        (name, shape, np.dtype(CLASSES[kind]))
        for name, shape, kind in _variables(file)
        if kind in CLASSES and len(shape) >= 2 and min(shape[:2]) >= SMALLEST_SIDE
    ]
    if not images:
        raise Unreadable("none of its variables is an image; structs and cells are not searched")
    return [
        series
        for name, shape, dtype in images
        for series in _series(
            file, name, shape, dtype, f"{file.name}: {name}" if images[1:] else file.name
        )
    ]


def _series(file: File, name: str, shape: Shape, dtype: np.dtype[Any], title: str) -> list[Series]:
    check_unpacked(prod(shape) * dtype.itemsize)
    rows, columns, third, *more = *shape, 1
    # MATLAB keeps a sequence of images as (rows, columns, 1 or 3, frames).
    channels = 3 if third == 3 and dtype == "u1" else 1
    slices, count = (prod(more), 1) if third == channels else (third, prod(more))
    check_shape((slices * count, rows, columns))

    @kept
    def whole(_: int) -> Pixels:
        values = _load(file, name)
        if values.dtype.kind not in "biuf":
            raise Unreadable(f"its {name} holds complex values, not real numbers")
        return values.reshape((rows, columns, channels, slices, count), order="F")

    def series(number: int) -> Series:
        found = raster_series(
            file, (slices, rows, columns, channels), dtype, lambda i: whole(0)[..., i, number]
        )
        return replace(found, name=f"{title} ({number + 1} of {count})" if count > 1 else title)

    return [series(number) for number in range(count)]


def _is_hdf5(file: File) -> bool:
    return file.head.startswith(b"MATLAB 7.3")


def _variables(file: File) -> Iterator[tuple[str, Shape, str]]:
    with file.open() as stream:
        if not _is_hdf5(file):
            from scipy.io import whosmat

            yield from whosmat(stream)
            return
        import h5py

        with h5py.File(stream) as tree:
            for name, item in tree.items():
                if isinstance(item, h5py.Dataset):
                    yield (
                        name,
                        item.shape[::-1],
                        np.bytes_(item.attrs.get("MATLAB_class", "")).decode(),
                    )


def _load(file: File, name: str) -> Pixels:
    with file.open() as stream:
        if not _is_hdf5(file):
            from scipy.io import loadmat

            return np.asarray(loadmat(stream, variable_names=[name])[name])
        import h5py

        with h5py.File(stream) as tree:
            return np.asarray(tree[name]).T
