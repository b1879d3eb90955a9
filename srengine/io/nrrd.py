"""NRRD, with its data attached or in one file beside it."""

import bz2
import gzip
import io
from math import prod
from pathlib import Path
from typing import IO, Any

import numpy as np

from srengine.arrays import Pixels
from srengine.imaging.geometry import Known
from srengine.io import volume
from srengine.io.guards import Unreadable, check_unpacked
from srengine.io.lengths import millimetres
from srengine.io.series import Derivation, Series
from srengine.io.sources import File
from srengine.io.volume import PLACED, Voxels

# The signs that turn each anatomical space into the patient's.
SPACES = {
    **dict.fromkeys(("left-posterior-superior", "lps"), (1, 1, 1)),
    **dict.fromkeys(("right-anterior-superior", "ras"), (-1, -1, 1)),
    **dict.fromkeys(("left-anterior-superior", "las"), (1, -1, 1)),
}
UNPACKERS: dict[str, Any] = {"gzip": gzip.open, "gz": gzip.open, "bzip2": bz2.open, "bz2": bz2.open}
TEXT = ("ascii", "text", "txt")
COLOURS = {2: "2-vector", 3: "RGB-color", 4: "RGBA-color"}


def recognises(file: File) -> bool:
    return file.head.startswith(b"NRRD000")


def voxels(file: File) -> Voxels:
    import nrrd
    from nrrd.reader import _determine_datatype

    with file.open() as stream:
        header: dict[str, Any] = nrrd.read_header(stream)
        data, start = file, stream.tell()
    if name := header.get("data file", header.get("datafile")):
        data, start = file.data_file(name), 0
    dtype, sizes = _determine_datatype(header), header["sizes"].tolist()
    spatial, colour = _axes(header, dtype)
    others = [axis for axis in range(len(sizes)) if axis not in spatial + colour]
    shape = (*[1] * (3 - len(spatial)), *(sizes[axis] for axis in spatial[::-1]))
    shape += (prod(sizes[axis] for axis in colour),)
    order = others[::-1] + spatial[::-1] + colour
    is_raw = header["encoding"].lower() == "raw"
    if not is_raw:
        check_unpacked(prod(sizes) * dtype.itemsize)

    def flat(_: int) -> Pixels:
        return _values(header, data, start, dtype, prod(sizes))

    whole = flat if is_raw else volume.kept(flat)

    def load(number: int) -> Pixels:
        volumes = whole(0).reshape(sizes, order="F").transpose(order)
        return np.asarray(volumes[np.unravel_index(number, volumes.shape[: len(others)])]).reshape(
            shape
        )

    return Voxels(
        shape,
        dtype,
        load,
        *_placed(header, spatial),
        prod(sizes[axis] for axis in others),
        units=header.get("sample units", "").strip('"'),
        description=header.get("content", ""),
    )


def _axes(header: dict[str, Any], dtype: np.dtype[Any]) -> tuple[list[int], list[int]]:
    """The axes in space, and any that holds colour. The rest count volumes."""
    sizes = header["sizes"]
    kinds = [kind.lower() for kind in header.get("kinds", ["???"] * len(sizes))]
    if "complex" in kinds or any(kind[:3] in ("hsv", "xyz") for kind in kinds):
        raise Unreadable("its values are complex, or colours other than RGB")
    if "space directions" in header:
        spatial = [axis for axis, step in enumerate(header["space directions"]) if _is_step(step)]
    else:
        spatial = [a for a, kind in enumerate(kinds) if kind in ("domain", "space", "???", "none")]
        measured = [a for a in spatial if _is_step(header.get("spacings", sizes)[a])]
        spatial = measured if len(measured) >= 2 else spatial
    spatial = spatial[:3]
    if len(spatial) < 2:
        raise Unreadable("it has fewer than the two axes of an image")
    # ITK calls every colour a vector.
    is_colour = kinds[0].endswith("-color") or (kinds[0].endswith("vector") and dtype == "u1")
    named = [axis for axis, kind in enumerate(kinds) if kind.endswith("-color")]
    return spatial, named[:1] or ([0] if is_colour and sizes[0] <= 4 and 0 not in spatial else [])


def _is_step(step: Any) -> bool:
    return step is not None and bool(np.isfinite(step).all())


def _placed(header: dict[str, Any], spatial: list[int]) -> tuple[Pixels, Known]:
    if "space directions" not in header:
        lengths = [header["spacings"][axis] if "spacings" in header else np.nan for axis in spatial]
        units = [header["units"][axis] if "units" in header else "" for axis in spatial]
        steps = np.multiply(lengths, [millimetres(unit or "mm") or np.nan for unit in units])
        if not (_is_step(steps[:2]) and steps[:2].all()):
            return np.eye(4), Known.NOTHING
        return volume.affine_of(np.diag(np.nan_to_num(np.abs(steps)))), Known.SPACING
    steps = np.array([header["space directions"][axis][:3] for axis in spatial], float)
    units = header.get("space units", ["mm"] * 3)[: steps.shape[1]]
    scales = [millimetres(unit or "mm") for unit in units]
    if not all(scales):
        return np.eye(4), Known.NOTHING
    steps, origin = steps * scales, header.get("space origin", np.zeros(3))[: len(scales)] * scales
    space = header.get("space", "").lower()
    signs = SPACES.get(space.removesuffix("-time")) or SPACES.get(space.removesuffix("t"))
    if not signs:
        return volume.affine_of(steps, np.nan_to_num(origin)), Known.SPACING
    return volume.affine_of(steps * signs, np.nan_to_num(origin) * signs), PLACED


def _values(
    header: dict[str, Any], data: File, start: int, dtype: np.dtype[Any], count: int
) -> Pixels:
    """Unlike pynrrd, this maps raw data and never unpacks more than the header declares."""
    encoding, size = header["encoding"].lower(), count * dtype.itemsize
    skip = header.get("byte skip", header.get("byteskip", 0))
    with data.open() as stream:
        stream.seek(start)
        for _ in zip(
            range(header.get("line skip", header.get("lineskip", 0))), stream, strict=False
        ):
            pass
        if encoding == "raw":
            stored = data.mapped()[stream.tell() :]
            return (stored[-size:] if skip < 0 else stored[skip:][:size]).view(dtype)
        if encoding in TEXT:
            stream.seek(max(skip, 0), io.SEEK_CUR)
            return np.array(stream.read().replace(b",", b" ").split()[:count]).astype(dtype)
        if encoding not in UNPACKERS:
            raise Unreadable(f"its encoding ({encoding}) is not supported")
        return np.frombuffer(
            _unpacked(UNPACKERS[encoding](io.BytesIO(stream.read())), skip, size), dtype
        )


def _unpacked(stream: IO[bytes], skip: int, size: int) -> bytes:
    stream.seek(*((-size, io.SEEK_END) if skip < 0 else (skip,)))
    data = stream.read(size)
    stream.read(1)  # at its end, the checksum is verified
    return data


def write(path: Path, result: Series, source: Series, derivation: Derivation) -> None:
    import nrrd

    planes, affine = volume.in_file_order(result)
    array, steps = np.asarray(planes), affine[:3, :3].T
    colour = [COLOURS[size] for size in array.shape[3:]]
    header: dict[str, Any] = {"kinds": [*colour, *["domain"] * 3], "content": str(derivation)}
    if volume.has_axes(result):
        header["space"] = "left-posterior-superior"
        header["space directions"] = np.vstack([np.full((len(colour), 3), np.nan), steps])
        header["space origin"], header["space units"] = affine[:3, 3], ["mm"] * 3
    elif result.spacing:
        header["spacings"] = [*[np.nan] * len(colour), *np.linalg.norm(steps, axis=1)]
    if result.units.isascii() and result.units.isprintable() and result.units:
        header["sample units"] = result.units
    with path.open("wb") as stream:
        nrrd.write(stream, array, header, compression_level=1, index_order="C")
