"""MINC 1, which is netCDF, and MINC 2, which is HDF5."""

from collections.abc import Iterator
from contextlib import contextmanager
from math import prod
from typing import Any

import numpy as np

from srengine.arrays import Pixels
from srengine.io.guards import Unreadable, check_unpacked
from srengine.io.sources import File
from srengine.io.volume import PLACED, RAS_TO_LPS, REVERSED, Voxels, kept

HDF5 = b"\x89HDF"


def recognises(file: File) -> bool:
    return file.head.startswith((b"CDF\1", b"CDF\2", HDF5))


@contextmanager
def _opened(file: File) -> Iterator[Any]:
    from nibabel import minc1, minc2

    with file.open() as stream:
        if file.head.startswith(HDF5):
            import h5py

            with h5py.File(stream) as tree:
                if "minc-2.0" not in tree:
                    raise Unreadable("it is HDF5, but neither MINC nor MATLAB's")
                yield _regular(minc2.Minc2File, tree)
        else:
            from scipy.io import netcdf_file

            tree = netcdf_file(stream, mmap=False)
            if "image" not in tree.variables:
                raise Unreadable("it is netCDF, but not MINC")
            yield _regular(minc1.Minc1File, tree)


def _regular(kind: Any, tree: Any) -> Any:
    try:
        return kind(tree)
    except ValueError as error:
        if "Irregular" not in str(error):
            raise
        raise Unreadable("its spacing is irregular, which is not supported") from error


def voxels(file: File) -> Voxels:
    with _opened(file) as minc:
        sizes, names = tuple(map(int, minc.get_data_shape())), list(minc._dim_names)
        spatial = [axis for axis, name in enumerate(names) if name.endswith("space")]
        if len(spatial) != 3:
            raise Unreadable("it does not have the three spatial dimensions of a volume")
        affine = RAS_TO_LPS @ minc.get_affine()[:, REVERSED]
        stored = minc.get_data_dtype()
    check_unpacked(8 * prod(sizes))  # each slice has its own scale, which gives doubles
    shape = (*(sizes[axis] for axis in spatial), 1)
    dtype = np.dtype("f8" if stored.itemsize == 8 else "f4")

    @kept
    def whole(_: int) -> Pixels:
        with _opened(file) as minc:
            values = np.moveaxis(minc.get_scaled_data(), spatial, (-3, -2, -1))
            return np.asarray(values, dtype).reshape(-1, *shape)

    count = prod(sizes) // prod(shape)
    return Voxels(shape, dtype, lambda number: whole(0)[number], affine, PLACED, count)
