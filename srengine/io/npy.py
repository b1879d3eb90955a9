"""NumPy arrays."""

from pathlib import Path

import numpy as np

from srengine.arrays import Pixels
from srengine.io.guards import Unreadable, reading
from srengine.io.raster import raster_series
from srengine.io.series import Derivation, Series
from srengine.io.sources import File, Gzipped, Member


def recognises(file: File) -> bool:
    return file.head.startswith(b"\x93NUMPY")


def read(file: File) -> list[Series]:
    if b"'|O'" in file.head[:64]:
        raise Unreadable("it holds Python objects, not real numbers")
    if isinstance(file, Member | Gzipped):
        stack = _as_stack(np.load(file.open()))
        return [raster_series(file, stack.shape, stack.dtype, lambda index: stack[index])]
    stack = _mapped(file)
    return [raster_series(file, stack.shape, stack.dtype, lambda i: np.array(_mapped(file)[i]))]


def as_series(array: Pixels, name: str) -> Series:
    """What `read` would give if `array` were saved."""
    with reading(name):
        stack = _as_stack(array)
        return raster_series(name, stack.shape, stack.dtype, lambda index: stack[index])


def _mapped(file: File) -> Pixels:
    """Map the file. This is done for each slice, since Windows cannot replace a mapped file."""
    with file.open():  # which refuses a file that has changed
        return _as_stack(np.load(file.path, mmap_mode="r"))


def _as_stack(array: Pixels) -> Pixels:
    if not 2 <= array.ndim <= 4:
        raise Unreadable(f"an array of shape {array.shape} is not an image or a stack of images")
    if array.ndim == 2 or (array.ndim == 3 and array.shape[2] > 4):
        array = array[..., None]
    return array if array.ndim == 4 else array[None]


def write(path: Path, result: Series, source: Series, derivation: Derivation) -> None:
    shape = result.pixels.shape[len(result.pixels) == 1 :]
    with path.open("wb") as stream:
        header = {"descr": "<f4", "fortran_order": False, "shape": shape}
        np.lib.format.write_array_header_1_0(stream, header)
        stream.writelines(image.tobytes() for image in result.pixels)
