"""From enlarged slices to a file: where they lie in the patient, and which writer takes them."""

import warnings
from collections.abc import Callable, Iterable
from dataclasses import replace
from os import PathLike, fspath, sep
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, NamedTuple

import numpy as np

from srengine.arrays import Floats, Shape
from srengine.degradation import Degradation
from srengine.errors import InputError
from srengine.io import metaimage, nifti, npy, nrrd, picture, tiff, volume
from srengine.io.dicom import export
from srengine.io.dicom.deidentification import caution
from srengine.io.guards import quietly
from srengine.io.series import Derivation, Series
from srengine.io.stack import Stack
from srengine.monitor import check_cancelled
from srengine.system.files import drafting, is_among, is_empty


class Format(NamedTuple):
    write: Callable[[Path, Series, Series, Derivation], None]
    check: Callable[[Series, str], None] | None = None  # refuses a source before any work is done


FORMATS = {
    ".dcm": Format(export.write_file, export.check_file),
    ".nii": Format(nifti.write, nifti.check),
    ".nii.gz": Format(nifti.write, nifti.check),
    ".nrrd": Format(nrrd.write, volume.check_writable),
    ".mha": Format(metaimage.write, volume.check_writable),
    ".tif": Format(tiff.write),
    ".tiff": Format(tiff.write),
    ".png": Format(picture.write_png, picture.check_png),
    ".npy": Format(npy.write),
}
FOLDER = Format(export.write_folder)


def write(
    path: str | PathLike[str],
    slices: Iterable[Floats],
    source: Series,
    derivation: Derivation,
    *,
    overwrite: bool = False,
    shrunk: bool = False,
    deidentify: bool = False,
    volumes: int = 1,
) -> None:
    """Write the enlarged slices of `source`, in the format that the suffix names.

    A folder, or a name without a suffix, gets a DICOM series. `slices` is consumed one at a time,
    after `path` has been checked. If it raises, nothing is left behind. For one slice of a series,
    pass `source.only(index)`. `overwrite` replaces a file, but never a source or a folder.
    With `shrunk`, the slices are the source's degraded ones instead. `deidentify` applies DICOM's
    basic profile, and warns of what that leaves.
    A NIfTI takes several `volumes` like `source`, whose slices follow one another.
    """
    if deidentify:
        derivation = replace(derivation, deidentified=True)
        warnings.warn(caution(source), stacklevel=2)
    chosen, path = _format(fspath(path)), Path(path).resolve()
    if volumes > 1 and chosen.write is not nifti.write:
        raise InputError(
            f"Cannot write {path.name}: only NIfTI holds all {volumes} volumes; "
            f"choose one with --series 1 to {volumes}."
        )
    if chosen.check:
        chosen.check(source, path.name)
    degradation = derivation.degradation
    if degradation.axes == 3 and degradation.scales[0] != 1 and len(source.pixels) == 1:
        raise InputError(f"Cannot write {path.name}: one slice cannot be scaled across slices.")
    if shrunk:  # a simulation estimates nothing
        stated = degradation.replace(blur=degradation.blur or "box", noise=degradation.noise or 0)
        derivation = replace(derivation, degradation=stated)
    # The slices wait on disk, because a header needs the range of all their values.
    with drafting(path) as draft, TemporaryFile(dir=draft.parent) as spool:
        _check_free(path, source, overwrite)
        parts = _divided(_spooled(slices, spool), volumes)
        results = [_placed(part, source, degradation, shrunk) for part in parts]
        with quietly():
            if volumes > 1:
                nifti.write_volumes(draft, results, derivation)
            else:
                chosen.write(draft, results[0], source, derivation)
        _check_free(path, source, overwrite)  # hours may have passed


def _format(name: str) -> Format:
    path = Path(name)
    if path.is_dir() or not path.suffix or name.endswith(("/", sep)):
        return FOLDER
    for suffix, chosen in FORMATS.items():
        if name.lower().endswith(suffix):
            return chosen
    raise InputError(
        f"Cannot write {path.name}: use {', '.join(FORMATS)}, or a folder for a DICOM series."
    )


def _check_free(path: Path, source: Series, overwrite: bool) -> None:
    if path.is_dir():
        if not is_empty(path):
            raise InputError(f"{path.name} is not empty; name a new folder for the series.")
    elif path.exists():
        if is_among(path, source.files):
            raise InputError(f"{path.name} is the input; choose another name for the result.")
        if not (overwrite and path.is_file()):
            raise InputError(f"{path.name} exists; choose another name, or ask to overwrite it.")


def _spooled(slices: Iterable[Floats], spool: IO[bytes]) -> Stack:
    shapes: list[Shape] = []
    for image in slices:
        if not np.isfinite(image).all():
            raise InputError(f"Slice {len(shapes) + 1} of the result holds NaN or infinity.")
        spool.write(np.asarray(image, np.float32).tobytes())
        shapes.append(image.shape)
    if len(set(shapes)) != 1:
        raise InputError("A result needs at least one slice, and all of one size.")
    size = spool.tell() // len(shapes)

    def load(index: int) -> Floats:
        check_cancelled()
        spool.seek(index * size)
        return np.frombuffer(spool.read(size), np.float32).reshape(shapes[0])

    return Stack((len(shapes), *shapes[0]), np.float32, load)


def _divided(slices: Stack, count: int) -> list[Stack]:
    size = len(slices) // count

    def part(first: int) -> Stack:
        return Stack((size, *slices.shape[1:]), slices.dtype, lambda index: slices[first + index])

    return [part(number * size) for number in range(count)] if count > 1 else [slices]


def _placed(pixels: Stack, source: Series, degradation: Degradation, shrunk: bool) -> Series:
    """`source` with the new pixels, which cover the same part of the patient."""
    geometry, shape = source.geometry, pixels.shape[:3]
    if len(source.frames) not in (0, len(source.pixels)):
        raise InputError("The source's slices do not match its headers; use Series.only.")
    kept, scaled = geometry.shape[: -degradation.axes], geometry.shape[-degradation.axes :]
    low = kept + degradation.shrunk(scaled)
    cropped = kept + degradation.enlarged(degradation.shrunk(scaled))
    enlarged = kept + degradation.enlarged(scaled)
    # A result of the cropped size is the reconstruction of a source that was degraded first.
    fitting = [low] if shrunk else [enlarged, cropped]
    if shape not in fitting or pixels.shape[3:] != source.pixels.shape[3:]:
        raise InputError(
            f"A result of shape {pixels.shape} is not {source.pixels.shape} "
            f"{'shrunk' if shrunk else 'enlarged'} by {degradation.scale}."
        )
    if shrunk or shape != enlarged:
        geometry = geometry.cropped(cropped)
    nearest = ((np.arange(shape[0]) + 0.5) * geometry.shape[0] / shape[0]).astype(int)
    frames = source.frames and tuple(source.frames[index] for index in nearest)
    return replace(source, pixels=pixels, geometry=geometry.resized(shape), frames=frames)
