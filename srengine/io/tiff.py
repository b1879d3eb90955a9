"""TIFF images and stacks."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from srengine.arrays import Pixels
from srengine.imaging.colour import is_colour
from srengine.io.guards import DAMAGED, Unreadable, check_shape
from srengine.io.profiles import convert, describes, to_srgb
from srengine.io.raster import raster_series
from srengine.io.series import Derivation, Series, is_own
from srengine.io.sources import File
from srengine.io.tiff_metadata import Calibration, Planes, calibration, hyperstacks, size_of

ASSOCIATED_ALPHA = 1


def recognises(file: File) -> bool:
    return file.head.startswith((b"II*\0", b"MM\0*", b"II+\0", b"MM\0+"))


def read(file: File) -> list[Series]:
    """One series for each channel and time of a hyperstack, or each size and kind of page."""
    from tifffile import TiffFile

    with file.open() as stream, TiffFile(stream, _multifile=False) as tiff:
        pages: list[Any] = list(tiff.pages)
        stream.seek(tiff.pages.next_page_offset or 0)
        if stream.read(tiff.tiff.offsetsize) != bytes(tiff.tiff.offsetsize):
            raise Unreadable(DAMAGED)  # the chain of pages breaks off
        if (tiff.imagej_metadata or {}).get("images", 0) > len(pages):
            raise Unreadable("ImageJ's form for stacks beyond 4 GB is not supported")
        stacks = list(hyperstacks(tiff, pages)) or _alike(tiff, pages)
        return [_series(file, planes, calibration(tiff)) for planes in stacks]


def _alike(tiff: Any, pages: list[Any]) -> list[Planes]:
    alike: defaultdict[Any, list[Any]] = defaultdict(list)
    for page in [page for page in pages if not (page.is_reduced or page.is_mask)] or pages[:1]:
        turn = page.tags.valueof("Orientation", 1)
        alike[page.shaped, page.dtype, page.photometric, turn].append(page)
    return [Planes(group, "", size_of(tiff, group[0])) for group in alike.values()]


def _series(file: File, planes: Planes, calibrated: Calibration) -> Series:
    from tifffile import TiffFile, TiffPage

    pages, first = planes.pages, planes.pages[0]
    offsets, turn = [page.offset for page in pages], first.tags.valueof("Orientation", 1)
    check_shape((len(pages), first.imagelength, first.imagewidth, first.samplesperpixel))
    if first.imagedepth > 1:
        raise Unreadable("volumetric TIFF tiles are not supported")
    profile = first.iccprofile

    def load(index: int) -> Pixels:
        with file.open() as stream, TiffFile(stream, is_scanimage=False) as tiff:
            tiff.filehandle.seek(offsets[index])  # without walking the chain of pages to it
            page: Any = TiffPage(tiff, index)
            end = max(map(sum, zip(page.dataoffsets, page.databytecounts, strict=True)))
            if end > tiff.filehandle.size:
                raise Unreadable(DAMAGED)
            samples = np.moveaxis(page.asarray(squeeze=False, maxworkers=1)[:, 0], 0, 2)
            return values(samples.reshape(*samples.shape[:2], -1), page)

    def values(samples: Pixels, page: Any) -> Pixels:
        if page.photometric.name == "SEPARATED" and describes(profile, "CMYK"):
            return convert(samples, profile, "cmyk")
        if calibrated.coefficients and page.photometric.name == "PALETTE":  # only for display
            return calibrated.apply(samples)
        return calibrated.apply(to_srgb(_straight(_colours(samples, page), page), profile))

    pixel = values(np.zeros((1, 1, first.samplesperpixel), first.dtype), first)
    shape = (len(pages), first.imagelength, first.imagewidth, pixel.shape[2])
    series = raster_series(file, shape, pixel.dtype, load, turn, planes.size)
    return replace(
        series,
        name=f"{file.name} ({planes.label})" if planes.label else file.name,
        units=calibrated.units,
        inverted=first.photometric.name == "MINISWHITE",
        processed=is_own(first.software),
        pages=tuple(page.index for page in pages),
    )


def _straight(samples: Pixels, page: Any) -> Pixels:
    """With the colour no longer multiplied by alpha, if the file has it so."""
    if tuple(page.extrasamples) != (ASSOCIATED_ALPHA,) or samples.shape[2] not in (2, 4):
        return samples
    white = np.iinfo(samples.dtype).max if samples.dtype.kind in "iu" else 1
    colour, alpha = samples[..., :-1], samples[..., -1:]
    colour = colour / np.where(alpha > 0, alpha / white, 1)
    colour = colour if samples.dtype.kind == "f" else np.rint(colour).clip(0, white)
    return np.dstack([colour.astype(samples.dtype), alpha])


def _colours(samples: Pixels, page: Any) -> Pixels:
    """(rows, columns, samples) as grey or RGB, with any alpha."""
    match page.photometric.name:
        case "MINISBLACK" | "MINISWHITE" | "RGB":
            return samples
        case "YCBCR" if "JPEG" in page.compression.name:  # its decoder gives RGB
            return samples
        case "PALETTE":
            table = page.colormap.T >> (8 if page.colormap.max() > 255 else 0)
            return np.asarray(table.astype(np.uint8)[samples[..., 0].astype(np.uint16)])
        case "SEPARATED" if samples.shape[2] == 4 and samples.dtype.kind == "u":
            white = np.iinfo(samples.dtype).max
            light = (white - samples[..., :3]) * (1 - samples[..., 3:] / white)
            return np.asarray(np.rint(light), samples.dtype)
    raise Unreadable(f"its colour model ({page.photometric.name}) is not supported")


def write(path: Path, result: Series, source: Series, derivation: Derivation) -> None:
    from tifffile import TiffWriter

    shape, colour = result.pixels.shape, is_colour(result.pixels[0])
    slices: Iterator[Pixels] = iter(result.pixels)
    dtype: np.dtype[Any] = np.dtype(np.float32)
    # Other programs take colour in floats to run from 0 to 1, or refuse it.
    if len(shape) == 4 and source.value_range and source.pixels.dtype.kind == "u":
        dtype, ends = source.pixels.dtype, source.value_range
        slices = (np.rint(image, dtype=float).clip(*ends).astype(dtype) for image in result.pixels)
    with TiffWriter(path, bigtiff=4 * np.prod(shape, dtype=float) > 4e9) as tiff:
        tiff.write(
            slices,
            shape=shape[len(result.pixels) == 1 :],
            dtype=dtype,
            photometric="rgb" if colour else "miniswhite" if result.inverted else "minisblack",
            planarconfig="contig" if len(shape) == 4 else None,
            extrasamples=["unassalpha"] if shape[3:] in ((2,), (4,)) else None,
            resolution=result.spacing and (10 / result.spacing[1], 10 / result.spacing[0]),
            resolutionunit=result.spacing and "centimeter",
            software=str(derivation),
        )
