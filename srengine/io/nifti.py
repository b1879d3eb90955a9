"""NIfTI-1 and NIfTI-2. Slices lie along the third voxel axis, and are turned as DICOM has them."""

import gzip
import zlib
from dataclasses import replace
from functools import lru_cache
from math import prod
from pathlib import Path
from typing import Any

import numpy as np

from srengine.arrays import Pixels
from srengine.errors import InputError
from srengine.imaging.geometry import Geometry, Known
from srengine.io.guards import Unreadable, check_shape, check_unpacked
from srengine.io.raster import raster_series
from srengine.io.series import Derivation, Series
from srengine.io.sources import HEAD_BYTES, File

RAS_TO_LPS = np.diag([-1.0, -1.0, 1.0, 1.0])  # and back
REVERSED = [2, 1, 0, 3]  # an affine's columns, between (x, y, z) and (slice, row, column)
MILLIMETRES = {1: 1000.0, 3: 0.001}  # in a metre and a micron, by the header's code
# The directions along a row and down a column of a sagittal, a coronal and an axial slice.
RADIOLOGICAL = np.array([[[0, 1, 0], [0, 0, -1]], [[1, 0, 0], [0, 0, -1]], [[1, 0, 0], [0, 1, 0]]])


def _is_packed(file: File) -> bool:
    return file.head.startswith(b"\x1f\x8b")


def _head(file: File) -> bytes:
    if not _is_packed(file):
        return file.head
    with file.open() as stream:
        return zlib.decompressobj(wbits=31).decompress(stream.read(2**14), HEAD_BYTES)


def recognises(file: File) -> bool:
    head = _head(file)
    return b"n+1" in head[344:347] or b"n+2" in head[4:7]


def read(file: File) -> list[Series]:
    """One series for each volume."""
    from nibabel import Nifti1Header, Nifti2Header

    head = _head(file)
    kind: Any = Nifti2Header if head[4:7] == b"n+2" else Nifti1Header
    block = head[: kind.sizeof_hdr]
    has_zooms = all(kind(block, check=False)["pixdim"][1:3])  # checking turns 0 into 1
    header = kind(block)
    columns, rows, depth, *more = [*map(int, header.get_data_shape()), 1, 1]
    stored, volumes = header.get_data_dtype(), prod(more)
    channels = len(stored.names or "L")
    dtype = np.dtype("u1") if stored.names else stored
    check_shape((depth * volumes, rows, columns))
    slope, intercept = header.get_slope_inter()
    is_scaled = not stored.names and (slope, intercept) not in ((None, None), (1, 0))

    in_file = _geometry(header, (depth, rows, columns), has_zooms)
    across, down = RADIOLOGICAL[np.abs(np.cross(*in_file.axes[:, 1:].T)).argmax()]
    turn = in_file.turn_to(np.c_[np.cross(across, down), down, across])
    geometry = in_file.turned(turn)
    window = float(header["cal_min"]), float(header["cal_max"])

    # Seeking in gzip means unpacking all that comes before, so it is read a volume at a time.
    batch = depth if _is_packed(file) else 1
    size = batch * rows * columns * stored.itemsize
    check_unpacked(size)

    @lru_cache(1)
    def read_batch(number: int) -> Pixels:
        with file.open() as raw, gzip.open(raw) if _is_packed(file) else raw as stream:
            stream.seek(max(header.get_data_offset(), kind.single_vox_offset) + number * size)
            data = stream.read(size)
            stream.read(1)  # at its end, gzip verifies the checksum
        return np.frombuffer(data, dtype).reshape(batch, rows, columns, channels)

    def volume(number: int) -> Series:
        def load(index: int) -> Pixels:
            which, within = divmod(number * depth + turn.order(depth)[index], batch)
            image = turn.apply(read_batch(which)[within])
            return image * np.float64(slope) + intercept if is_scaled else image

        shape = (*geometry.shape, channels)
        series = raster_series(
            file, shape, np.promote_types(dtype, "f4") if is_scaled else dtype, load
        )
        name = f"{file.name} ({number + 1} of {volumes})" if volumes > 1 else file.name
        return replace(
            series, name=name, geometry=geometry, window=window if window[1] > window[0] else None
        )

    return [volume(number) for number in range(volumes)]


def _geometry(header: Any, shape: tuple[int, int, int], has_zooms: bool) -> Geometry:
    affine = RAS_TO_LPS @ header.get_best_affine()
    affine[:3] *= MILLIMETRES.get(header["xyzt_units"] & 7, 1)
    if not affine[:3, 2].any():  # a lone slice may leave its thickness out
        affine[:3, 2] = np.cross(*affine[:3, :2].T)
    known = Known.SPACING if header["sform_code"] or has_zooms else Known.NOTHING
    thickness = float(np.linalg.norm(affine[:3, 2])) if known else None
    if header["sform_code"] or header["qform_code"]:
        known |= Known.ORIENTATION | Known.POSITION
    try:
        return Geometry(shape, affine[:, REVERSED], known, thickness)
    except InputError as error:
        raise Unreadable("its affine does not describe a volume") from error


def check(source: Series, name: str) -> None:
    if source.pixels.ndim == 4 and (source.pixels.shape[3] < 3 or source.pixels.dtype != "u1"):
        raise InputError(f"Cannot write {name}: NIfTI holds only grey or 8-bit colour; use .tif.")
    if not source.geometry.is_even:
        raise InputError(
            f"Cannot write {name}: NIfTI cannot hold unevenly spaced slices; "
            "name a folder to write DICOM."
        )


def write(path: Path, result: Series, source: Series, derivation: Derivation) -> None:
    """Write NIfTI-1. A NIfTI source's voxel order is kept, to fit the user's other files."""
    from nibabel import Nifti1Header

    geometry, depth, channels = result.geometry, len(result.pixels), result.pixels.shape[3:]
    is_placed = geometry.positions is not None
    wanted = geometry.file_axes
    if wanted is None:  # without an affine, readers take the second axis to run upwards
        wanted = geometry.axes * [1, 1 if is_placed else -1, 1]
    turn = geometry.turn_to(wanted)
    in_file = geometry.turned(turn)
    affine = RAS_TO_LPS @ in_file.affine[:, REVERSED]
    is_sheared = not np.allclose(in_file.axes.T @ in_file.axes, np.eye(3), atol=1e-3)  # by a tilt

    header: Any = Nifti1Header()  # type: ignore[no-untyped-call]
    header.set_data_shape(in_file.shape[::-1])
    header.set_data_dtype([(c, "u1") for c in "RGBA"[: channels[0]]] if channels else np.float32)
    header.set_sform(affine, code=int(is_placed))
    header.set_qform(affine, code=int(is_placed and not is_sheared))
    header.set_xyzt_units("mm" if result.spacing else "unknown")
    header["descrip"] = str(derivation)[:79]
    with gzip.open(path, "wb", 1) if path.suffix.lower() == ".gz" else path.open("wb") as stream:
        header.write_to(stream)
        for index in turn.order(depth):
            image = turn.apply(result.pixels[index])
            stream.write(
                (np.rint(image).clip(0, 255).astype("u1") if channels else image).tobytes()
            )
