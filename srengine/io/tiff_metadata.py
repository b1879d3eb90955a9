"""What ImageJ, OME and TIFF's own tags say of a stack: its planes, its sizes and its values."""

from collections.abc import Iterator
from math import isclose
from typing import Any, NamedTuple
from xml.etree import ElementTree

import numpy as np

from srengine.arrays import Pixels
from srengine.io.guards import Unreadable
from srengine.io.lengths import millimetres
from srengine.io.raster import Size
from srengine.io.series import is_own

AXES = {"C": "channel", "T": "time", "Z": "slice"}
# Dots to the inch that programs and cameras write for printing, whatever the image shows.
SCREEN_DPI = (72, 96, 300)
PRINT_DPI = (*SCREEN_DPI, 1, 100, 120, 144, 150, 180, 200, 240, 350, 600)
INCH, CENTIMETRE = 2, 3
POLYNOMIALS, NO_FUNCTION = range(4), 20  # of ImageJ's calibration functions


class Planes(NamedTuple):
    pages: list[Any]
    label: str  # such as "channel 2"
    size: Size


def hyperstacks(tiff: Any, all_pages: list[Any]) -> Iterator[Planes]:
    """A stack along Z, or else along time, for each channel and whatever else the file has."""
    if not (tiff.is_imagej or tiff.is_ome):
        return
    images = [each for each in tiff.series if each.kind in ("imagej", "ome")]
    described = []
    if tiff.is_ome:
        described = ElementTree.fromstring(tiff.ome_metadata).findall("{*}Image/{*}Pixels")
        if not images:  # other files hold the rest, and tifffile then leaves the planes unnamed
            _check_one_stack(described, len(tiff.pages))
    by_offset = {page.offset: page for page in all_pages}
    for number, image in enumerate(images):
        axes = [(a, n) for a, n in zip(image.axes, image.shape, strict=True) if a not in "YXS"]
        names, sizes = [a for a, _ in axes], [n for _, n in axes]
        pages = list(image.pages)
        if len(pages) != np.prod(sizes) or any(page is None for page in pages):
            raise Unreadable("some of the planes that it describes are missing")
        along = next((names.index(name) for name in "ZTIQ" if name in names), None)
        places = np.arange(len(pages)).reshape(sizes)
        places = places[..., None] if along is None else np.moveaxis(places, along, -1)
        others = [name for axis, name in enumerate(names) if axis != along]
        size = size_of(tiff, image.keyframe, described[number] if number < len(described) else None)
        size = size if "Z" in names else size._replace(depth=None)
        for index in np.ndindex(places.shape[:-1]):
            words = [f"image {number + 1}"] if len(images) > 1 else []
            words += (f"{AXES.get(a, 'part')} {n + 1}" for a, n in zip(others, index, strict=True))
            yield Planes(
                [by_offset[pages[n].offset] for n in places[index]], ", ".join(words), size
            )


def _check_one_stack(described: list[Any], pages: int) -> None:
    sizes = {int(image.get(f"Size{axis}", 1)) for image in described for axis in "ZT"}
    if described and pages != 1 and pages not in sizes:
        raise Unreadable("its OME hyperstack is spread over several files; save it as one")


def size_of(tiff: Any, page: Any, ome: Any = None) -> Size:
    """By the file's `ome` element Pixels, by ImageJ's unit, or by TIFF's resolution."""
    if ome is not None:
        x, y, z = (
            float(ome.get(f"PhysicalSize{axis}", 0))
            * (millimetres(ome.get(f"PhysicalSize{axis}Unit", "µm")) or 0)
            for axis in "XYZ"
        )
        if x > 0 and y > 0:
            return Size((y, x), z if z > 0 else None)
    ratios = [page.tags.valueof(f"{axis}Resolution", (0, 0)) for axis in "YX"]
    if not all(isinstance(ratio, tuple) and len(ratio) == 2 and min(ratio) > 0 for ratio in ratios):
        return Size()
    down, across = (length / pixels for pixels, length in ratios)
    imagej = tiff.imagej_metadata or {}
    if mm := millimetres(str(imagej.get("unit", ""))):
        y_mm, z_mm = (millimetres(str(imagej.get(f"{axis}unit", ""))) or mm for axis in "yz")
        return Size((down * y_mm, across * mm), abs(float(imagej.get("spacing", 1))) * z_mm or None)
    unit = page.tags.valueof("ResolutionUnit", INCH)
    mm = {INCH: 25.4, CENTIMETRE: 10.0}.get(unit)
    if mm:
        usual = PRINT_DPI if unit == INCH else SCREEN_DPI
        is_for_print = any(isclose(25.4 / (across * mm), dpi, rel_tol=1e-3) for dpi in usual)
        is_photograph = unit == INCH and page.samplesperpixel >= 3
        if is_own(page.software) or not (is_for_print or is_photograph):
            return Size((down * mm, across * mm))
    return Size(pixel_shape=(down, across))


class Calibration(NamedTuple):
    """ImageJ's polynomial from stored values. It also keeps signed 16 bits, as 32768 more."""

    coefficients: tuple[float, ...] = ()
    units: str = ""

    def apply(self, stored: Pixels) -> Pixels:
        if not self.coefficients or stored.dtype.kind == "f" or stored.shape[2] > 1:
            return stored
        levels = stored + (32768.0 if stored.dtype == "i2" else 0.0)
        is_signed = self.coefficients == (-32768, 1) and stored.dtype.itemsize == 2
        values = np.polynomial.polynomial.polyval(levels, self.coefficients)
        return np.asarray(values, "i2" if is_signed else "f4")


def calibration(tiff: Any) -> Calibration:
    imagej = tiff.imagej_metadata or {}
    function, units = imagej.get("cf", NO_FUNCTION), str(imagej.get("vunit", ""))
    units = "" if units.lower() == "gray value" else units
    if function == NO_FUNCTION:
        return Calibration(units=units)
    if function not in POLYNOMIALS:
        raise Unreadable("its ImageJ calibration is no polynomial; convert it to 32 bits there")
    return Calibration(tuple(float(imagej[f"c{n}"]) for n in range(function + 2)), units)
