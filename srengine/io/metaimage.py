"""ITK's MetaImage: lines of `Key = Value`, with the data attached or in one file beside them."""

import re
import zlib
from math import prod
from pathlib import Path
from typing import Any

import numpy as np

from srengine.arrays import Pixels
from srengine.imaging.geometry import Known
from srengine.io import volume
from srengine.io.guards import DAMAGED, Unreadable, check_unpacked
from srengine.io.series import Derivation, Series
from srengine.io.sources import File
from srengine.io.volume import PLACED, Voxels

TYPES = {
    "MET_CHAR": "i1",
    "MET_UCHAR": "u1",
    "MET_SHORT": "i2",
    "MET_USHORT": "u2",
    "MET_INT": "i4",
    "MET_UINT": "u4",
    "MET_LONG": "i4",
    "MET_ULONG": "u4",
    "MET_LONG_LONG": "i8",
    "MET_ULONG_LONG": "u8",
    "MET_FLOAT": "f4",
    "MET_DOUBLE": "f8",
}


class Header(dict[str, str]):
    def numbers(self, *keys: str) -> Pixels:
        """The values of the first key that is present. Most have several names."""
        return np.array(next((self[key] for key in keys if key in self), "").split(), float)

    def number(self, key: str, default: float) -> float:
        return float(self.get(key, default))

    def says(self, *keys: str) -> bool:
        return any(self.get(key, "").lower().startswith(("t", "1")) for key in keys)


def recognises(file: File) -> bool:
    return bool(re.search(rb"(?m)^NDims *=", file.head)) and file.head[:1].isalpha()


def voxels(file: File) -> Voxels:
    header, start = _header(file)
    data = file
    if header["ElementDataFile"].upper() != "LOCAL":
        data, start = file.data_file(header["ElementDataFile"]), 0
    if header.get("BinaryData", "true").lower().startswith(("f", "0")):
        raise Unreadable("its values are text, which is not supported")
    is_big_endian = header.says("BinaryDataByteOrderMSB", "ElementByteOrderMSB")
    dtype = np.dtype(TYPES[header["ElementType"].removesuffix("_ARRAY")])
    dtype = dtype.newbyteorder(">" if is_big_endian else "<")
    sizes: list[int] = header.numbers("DimSize").astype(int).tolist()
    columns, rows, depth, *more = [*sizes, 1]
    channels = int(header.number("ElementNumberOfChannels", 1))
    shape = depth, rows, columns, channels
    size, skip = prod(shape) * prod(more) * dtype.itemsize, int(header.number("HeaderSize", 0))

    if header.says("CompressedData"):
        check_unpacked(size)

        @volume.kept
        def whole(_: int) -> Pixels:
            unpacker = zlib.decompressobj(wbits=47)  # zlib or gzip
            values = unpacker.decompress(data.mapped()[max(skip, start) :].data, size + 1)
            return np.frombuffer(values, dtype).reshape(-1, *shape)

        def stored(number: int) -> Pixels:
            return np.asarray(whole(0)[number])
    else:
        offset = len(data.mapped()) - size if skip < 0 else max(skip, start)
        if offset < start:
            raise Unreadable(DAMAGED)
        stored = volume.raw_volumes(data, offset, dtype, shape)  # type: ignore[assignment]

    # The components of anything but colour, such as a displacement, are volumes of their own.
    parts = 1 if channels <= 4 and dtype.kind == "u" and dtype.itemsize <= 2 else channels
    return Voxels(
        (depth, rows, columns, channels // parts),
        dtype,
        stored if parts == 1 else lambda n: stored(n // parts)[..., n % parts, None],
        *_placed(header, len(sizes)),
        prod(more) * parts,
        (
            header.number("ElementToIntensityFunctionSlope", 1),
            header.number("ElementToIntensityFunctionOffset", 0),
        ),
        units=header.get("SampleUnits", ""),
        description=header.get("Comment", ""),
    )


def _header(file: File) -> tuple[Header, int]:
    """It ends with the line that says where the data is."""
    header = Header()
    with file.open() as stream:
        while "ElementDataFile" not in header:
            if not (line := stream.readline(2**16)):
                raise Unreadable(DAMAGED)
            key, _, value = line.decode(errors="replace").partition("=")
            header[key.strip()] = value.strip()
        return header, stream.tell()


def _placed(header: Header, axes: int) -> tuple[Pixels, Known]:
    spacing = header.numbers("ElementSpacing", "ElementSize")
    directions = header.numbers("TransformMatrix", "Rotation", "Orientation")
    origin = header.numbers("Offset", "Position", "Origin")
    steps = directions.reshape(axes, axes) if directions.size else np.eye(axes)
    steps = steps * spacing[:axes, None] if spacing.size else steps
    known = Known.SPACING if spacing.size else Known.NOTHING
    is_placed = axes > 2 and (directions.size or origin.size)
    return volume.affine_of(steps[:3, :3], origin[:3]), PLACED if is_placed else known


def write(path: Path, result: Series, source: Series, derivation: Derivation) -> None:
    planes, affine = volume.in_file_order(result)
    spacing = np.linalg.norm(affine[:3, :3], axis=0)
    # MetaIO takes a comment of 254 letters at most.
    header: dict[str, Any] = {
        "ObjectType": "Image",
        "NDims": 3,
        "Comment": str(derivation)[:254],
        "BinaryData": True,
        "BinaryDataByteOrderMSB": False,
    }
    if volume.has_axes(result):
        header |= {"TransformMatrix": (affine[:3, :3] / spacing).T, "Offset": affine[:3, 3]}
    if result.spacing:
        header["ElementSpacing"] = spacing
    if result.units and result.units.isprintable():
        header["SampleUnits"] = result.units
    header |= {
        "DimSize": planes.shape[2::-1],
        "ElementNumberOfChannels": prod(planes.shape[3:]),
        "ElementType": next(name for name, code in TYPES.items() if planes.dtype == code),
        "ElementDataFile": "LOCAL",
    }
    with path.open("wb") as stream:
        for key, value in header.items():
            stream.write(f"{key} = {' '.join(map(str, np.ravel(value).tolist()))}\n".encode())
        stream.writelines(plane.tobytes() for plane in planes)
