"""Volumes that a vendor tiles into one image."""

import warnings
from collections.abc import Callable
from functools import cache, lru_cache
from math import ceil, sqrt
from typing import Any

import numpy as np
from pydicom.dataset import Dataset

from srengine.arrays import Pixels
from srengine.io.dicom.frame import UIH_TILES, Frame
from srengine.io.dicom.instance import Instance
from srengine.io.dicom.placing import along
from srengine.io.guards import Unreadable

SIEMENS_TILES = 0x0019100A
SIEMENS_HEADERS = (0x00291010, 0x00291110, 0x00291210)


class Tile(Frame):
    """One slice of a Siemens mosaic of `side` × `side` places."""

    def __init__(self, whole: Frame, side: int, number: int, position: tuple[float, ...]) -> None:
        vars(self).update(vars(whole))
        self._side, self._place, self.position = side, number, position

    @property
    def shape(self) -> tuple[int, ...]:
        rows, columns, *channels = super().shape
        return rows // self._side, columns // self._side, *channels

    def stored(self) -> Pixels:
        (row, column), (rows, columns, *_) = divmod(self._place, self._side), self.shape
        return _decoded(self.instance)[row * rows :, column * columns :][:rows, :columns]


@lru_cache(1)
def _decoded(instance: Instance) -> Pixels:
    return instance.stored(0)


def unpacked(frames: list[Frame]) -> list[Frame]:
    """A file's frames, or its tiles if it is a mosaic."""
    first = frames[0]
    count = first.raw(UIH_TILES).strip(b"\0 ")
    if count not in (b"", b"0", b"1") and "UIH" in first.text("Manufacturer").upper():
        raise Unreadable("it is a UIH grid of slices, which cannot be unpacked; export single ones")
    if not _is_mosaic(first):
        return frames
    header = Instance(first.instance.file).header
    if any(tag in header for tag in (SIEMENS_TILES, *SIEMENS_HEADERS)):
        return _tiles(first, *_layout(header))
    for frame in frames:  # an anonymiser has left only a picture, whose position is no slice's
        frame.position = ()
    return frames


def is_left_whole(frame: Frame) -> bool:
    return _is_mosaic(frame) and not isinstance(frame, Tile)


def _is_mosaic(frame: Frame) -> bool:
    """Some enhanced files say MOSAIC and hold ordinary frames."""
    return "MOSAIC" in frame.text("ImageType") and not frame.has("PerFrameFunctionalGroupsSequence")


def _tiles(whole: Frame, count: int, normal: tuple[float, ...]) -> list[Frame]:
    side, size = ceil(sqrt(count)), np.array(whole.shape[:2])
    step = whole.number("SpacingBetweenSlices")
    if (size % side).any():
        raise Unreadable(f"it is a mosaic whose size does not fit its {count} slices")
    if not (whole.position and whole.spacing and (step or count == 1)):
        raise Unreadable("it is a mosaic that does not say where its slices lie")
    across, down = np.reshape(whole.orientation, (2, 3))
    if abs(np.cross(across, down) @ normal) < 0.99:
        raise Unreadable("it is a mosaic whose two orientations disagree")
    # The stated position is the corner of the whole image, were that centred on the first slice.
    margins = (size - size // side) / 2 * whole.spacing
    first = along(along(whole.position, down, margins[0]), across, margins[1])
    return [Tile(whole, side, n, along(first, normal, n * abs(step or 0))) for n in range(count)]


def _layout(header: Dataset) -> tuple[int, tuple[float, ...]]:
    """The number of slices and the direction in which they follow, from Siemens' CSA header."""
    try:
        tags = _csa_reader()(header)["tags"]
        [count], (x, y, z) = (
            tags[name]["items"] for name in ("NumberOfImagesInMosaic", "SliceNormalVector")
        )
        if int(count) < 1:
            raise ValueError(count)
        return int(count), (float(x), float(y), float(z))
    except Exception as error:
        raise Unreadable(
            "it is a mosaic without the Siemens header that gives its slices' number and order"
        ) from error


@cache
def _csa_reader() -> Callable[..., Any]:
    warnings.filterwarnings("ignore", "The DICOM readers are highly experimental")
    from nibabel.nicom.csareader import get_csa_header

    return get_csa_header
