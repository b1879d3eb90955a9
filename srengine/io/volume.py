"""What the formats with one affine have in common: cutting voxels into slices, and the way back.

A file's voxel axes are i, j and k, from the fastest. Arrays hold them as (k, j, i, channels).
"""

import threading
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from math import prod
from typing import Any, get_args

import numpy as np
from cachetools import LRUCache, cached

from srengine.arrays import Pixels, Shape
from srengine.errors import InputError
from srengine.imaging.geometry import Geometry, Known
from srengine.io.guards import Unreadable, check_shape
from srengine.io.raster import raster_series
from srengine.io.series import Cut, Series, SliceAxis, is_own
from srengine.io.sources import File
from srengine.io.stack import Stack

AXES: tuple[SliceAxis, ...] = ("k", "j", "i")
PLACED = Known.SPACING | Known.ORIENTATION | Known.POSITION
RAS_TO_LPS = np.diag([-1.0, -1.0, 1.0, 1.0])  # and back
REVERSED = [2, 1, 0, 3]  # an affine's columns, between (i, j, k) and (k, j, i)
PLANES = ("sagittal", "coronal", "axial")
# The directions along a row and down a column of those planes.
RADIOLOGICAL = np.array([[[0, 1, 0], [0, 0, -1]], [[1, 0, 0], [0, 0, -1]], [[1, 0, 0], [0, 1, 0]]])
THICK = 1.5  # times the other two sides, from which a voxel's side is taken for a slice's thickness

_UNPACKED: LRUCache[Any, Pixels] = LRUCache(3)  # for an original, its pair and a supplied result


@dataclass(frozen=True, eq=False)
class Voxels:
    """One or more volumes, as a header describes them."""

    shape: Shape  # (k, j, i, channels)
    dtype: np.dtype[Any]
    load: Callable[[int], Pixels]  # a volume, by its number
    affine: Pixels  # from (i, j, k) to the patient
    known: Known
    count: int = 1
    rescale: tuple[float, float] = (1, 0)
    window: tuple[float, float] | None = None
    units: str = ""
    description: str = ""
    header: Any = None  # a NIfTI's, for what its export keeps


def kept(load: Callable[[int], Pixels]) -> Callable[[int], Pixels]:
    """For what must be unpacked whole. Only the latest few of all files stay in memory."""
    token = object()
    return cached(_UNPACKED, key=lambda number: (token, number), lock=threading.Lock())(load)


def raw_volumes(
    file: File, offset: int, dtype: np.dtype[Any], shape: Shape
) -> Callable[[int], Pixels]:
    """Loads volumes that lie one after another. One that breaks off lacks its last planes."""
    plane = prod(shape[1:]) * dtype.itemsize

    def load(number: int) -> Pixels:
        data = file.mapped()[offset + number * shape[0] * plane :][: shape[0] * plane]
        return data[: len(data) // plane * plane].view(dtype).reshape(-1, *shape[1:])

    return load


def affine_of(steps: Pixels, origin: Any = ()) -> Pixels:
    """From the step along each of two or three axes, as rows, in two or three dimensions."""
    affine = np.diag([0.0, 0, 0, 1])
    affine[: steps.shape[1], : len(steps)] = steps.T
    affine[: len(origin), 3] = origin
    return affine


def check_axis(slice_axis: str | None) -> None:
    if slice_axis not in (None, *get_args(SliceAxis)):
        choices = ", ".join(get_args(SliceAxis))
        raise InputError(f"The slice axis is one of {choices}, not {slice_axis!r}.")


def chosen_axis(study: Iterable[Series]) -> SliceAxis | None:
    """The `slice_axis` that reads these series again, if they need one."""
    return next((each.cut.axis for each in study if each.cut and each.cut.is_chosen), None)


def cut(file: File, voxels: Voxels, slice_axis: str | None) -> list[Series]:
    """One series for each volume, turned as DICOM has its slices."""
    check_shape((voxels.shape[0] * voxels.count, *voxels.shape[1:]))
    whole = _geometry(voxels)
    usual = _usual_axis(whole)
    axis = usual if slice_axis is None else _chosen_axis(whole, slice_axis)
    order = _order(axis)
    affine = whole.affine[:, [*order, 3]]
    thickness = float(np.linalg.norm(affine[:3, 0])) if whole.known else None
    in_file = Geometry(tuple(whole.shape[each] for each in order), affine, whole.known, thickness)
    across, down = RADIOLOGICAL[np.abs(np.cross(*in_file.axes[:, 1:].T)).argmax()]
    turn = in_file.turn_to(np.c_[np.cross(across, down), down, across])
    geometry = in_file.turned(turn)
    (slope, intercept), is_scaled = voxels.rescale, voxels.rescale != (1, 0)
    dtype = np.promote_types(voxels.dtype, "f4") if is_scaled else voxels.dtype

    def series(number: int) -> Series:
        def load(index: int) -> Pixels:
            slices = voxels.load(number).transpose(*order, 3)
            image = turn.apply(slices[turn.order(geometry.shape[0])[index]])
            return image * np.float64(slope) + intercept if is_scaled else image

        return replace(
            raster_series(file, (*geometry.shape, voxels.shape[3]), dtype, load),
            name=f"{file.name} ({number + 1} of {voxels.count})" if voxels.count > 1 else file.name,
            units=voxels.units,
            geometry=geometry,
            window=voxels.window,
            processed=is_own(voxels.description),
            files=file.paths,
            cut=Cut(
                AXES[axis], axis != usual, voxels.count, whole.affine[:, REVERSED], voxels.header
            ),
        )

    return [series(number) for number in range(voxels.count)]


def _geometry(voxels: Voxels) -> Geometry:
    affine = np.array(voxels.affine, float)
    for axis in np.flatnonzero(~affine[:3, :3].any(axis=0)):  # a lone slice may have no thickness
        normal = np.cross(affine[:3, (axis + 1) % 3], affine[:3, (axis + 2) % 3])
        affine[:3, axis] = normal / (np.linalg.norm(normal) or 1)
    try:
        return Geometry(voxels.shape[:3], affine[:, REVERSED], voxels.known)
    except InputError as error:
        raise Unreadable("its affine does not describe a volume") from error


def _usual_axis(whole: Geometry) -> int:
    """Across a lone slice, or along the thick side of a voxel, or else k."""
    if 1 in whole.shape:
        return whole.shape.index(1)
    sides = np.linalg.norm(whole.affine[:3, :3], axis=0)
    return int(sides.argmax()) if sides.max() >= THICK * np.median(sides) else 0


def _chosen_axis(whole: Geometry, name: str) -> int:
    if name not in PLANES:
        return AXES.index(name)
    if Known.ORIENTATION not in whole.known:
        raise Unreadable(f"it does not say which plane is {name}, so choose the axis i, j or k")
    return int(np.abs(whole.axes[PLANES.index(name)]).argmax())


def _order(axis: int) -> list[int]:
    return [axis, *(each for each in range(3) if each != axis)]


def check_writable(source: Series, name: str) -> None:
    if not source.geometry.is_even:
        raise InputError(
            f"Cannot write {name}: one affine cannot hold unevenly spaced slices; "
            "name a folder to write DICOM."
        )


def has_axes(result: Series) -> bool:
    """Whether its affine is worth writing, if only to keep left and right."""
    return result.positions is not None or bool(result.orientation and result.spacing)


def in_file_order(result: Series, upwards: bool = False) -> tuple[Pixels | Stack, Pixels]:
    """The voxels as (k, j, i[, channels]), and their affine from (i, j, k) to the patient.

    A volume's own voxel order is kept, to fit the user's other files. `upwards` is for NIfTI,
    where j runs upwards if there is no orientation. Colour is rounded to its levels.
    """
    geometry = result.geometry
    wanted, came_upwards = geometry.file_axes, bool(result.cut and result.cut.header)
    # Without an orientation, only the two formats' customs say which way is up.
    if wanted is None or (not has_axes(result) and upwards != came_upwards):
        wanted = geometry.axes * [1, -1 if upwards and not has_axes(result) else 1, 1]
    turn = geometry.turn_to(wanted)
    turned, channels = geometry.turned(turn), result.pixels.shape[3:]
    white = result.value_range[1] if channels and result.value_range else None
    dtype = np.dtype("<f4" if white is None else "u1" if white <= 255 else "<u2")

    def load(index: int) -> Pixels:
        image = turn.apply(result.pixels[turn.order(turned.shape[0])[index]])
        return image if white is None else np.rint(image).clip(0, white)

    slices = Stack((*turned.shape, *channels), dtype, load)
    back = np.argsort(_order(AXES.index(result.cut.axis) if result.cut else 0)).tolist()
    affine = turned.affine[:, [*back, 3]][:, REVERSED]
    return (slices if back[0] == 0 else np.moveaxis(slices[:], back, range(3))), affine
