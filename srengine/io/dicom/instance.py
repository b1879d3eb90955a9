"""One DICOM file: its header, and the stored values of a frame."""

import io
import zlib
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from functools import lru_cache
from math import ceil
from typing import IO, Any, BinaryIO, cast

from pydicom import uid
from pydicom.dataset import Dataset
from pydicom.filereader import read_dataset
from pydicom.pixels.utils import as_pixel_options

from srengine.arrays import Pixels
from srengine.io.dicom.codecs import decoder_for, is_available
from srengine.io.guards import DAMAGED, MOST_UNPACKED, Unreadable, check_unpacked
from srengine.io.sources import File

PIXEL_KEYWORDS = {
    0x7FE00010: "PixelData",
    0x7FE00008: "FloatPixelData",
    0x7FE00009: "DoubleFloatPixelData",
}


def has_preamble(file: File) -> bool:
    return file.head[128:132] == b"DICM"


def recognises(file: File) -> bool:
    """Whether it is DICOM. Without a preamble, that starts with group 2 or 8 in either order."""
    return has_preamble(file) or file.head.startswith((b"\2\0", b"\x08\0", b"\0\x08"))


def is_directory(file: File) -> bool:
    return has_preamble(file) and uid.MediaStorageDirectoryStorage.encode() in file.head


def listed_files(directory: File) -> list[list[str]]:
    """The parts of each path in a DICOMDIR."""
    records = Instance(directory).header.DirectoryRecordSequence
    names = [record.get("ReferencedFileID") for record in records]
    return [[name] if isinstance(name, str) else list(name) for name in names if name]


class Instance:
    """Reads the header, or only its `tags`, and notes where the pixels start."""

    def __init__(self, file: File, tags: Collection[int] | None = None) -> None:
        self.file = file
        self.pixel_keyword, self._pixel_vr, self._pixel_length = "", "", 0
        with file.open() as stream:
            stream.seek(132 if has_preamble(file) else 0)
            self.meta = _parse(stream, False, True, stop_when=lambda tag, *_: tag >> 16 != 2)
            self._start, first = stream.tell(), stream.read(6)
        self.syntax = _syntax(getattr(self.meta.get_item(0x00020010), "value", None), first)
        self.is_little_endian = self.syntax != uid.ExplicitVRBigEndian
        with self._body() as stream:
            self.header = _parse(
                stream,
                self.syntax == uid.ImplicitVRLittleEndian,
                self.is_little_endian,
                stop_when=self._note_pixels,
                specific_tags=tags,
            )
            self._pixel_start = stream.tell() + (12 if self._pixel_vr else 8)

    def stored(self, index: int) -> Pixels:
        """A frame's stored values, with colour as RGB."""
        decoder = decoder_for(self.syntax)
        options: dict[str, Any] = {
            "pixel_keyword": self.pixel_keyword,
            "pixel_vr": self._pixel_vr,
            # What old and careless writers leave out.
            "bits_stored": self.header.BitsAllocated,
            "pixel_representation": 0,
            "samples_per_pixel": 1,
            "planar_configuration": 0,
            "photometric_interpretation": "MONOCHROME2",
        }
        options |= {name: value for name, value in as_pixel_options(self.header).items() if value}
        if not self.pixel_keyword:
            raise Unreadable("it holds no pixels, and may be incomplete")
        if decoder.is_native:
            self._check_length(options, index)
        if low_bit := self._low_bit(options):
            options["bits_stored"] += low_bit
        with self._body() as stream:
            stream.seek(self._pixel_start)
            cells = decoder.as_array(cast(BinaryIO, stream), index=index, **options)[0]
        return cells >> low_bit if low_bit else cells

    def _low_bit(self, options: dict[str, Any]) -> int:
        """PS3.5 8.1.1: older files may hold a value anywhere in its cell, up to High Bit."""
        end = (self.header.get("HighBit") or 0) + 1
        if not options["bits_stored"] < end <= options["bits_allocated"]:
            return 0
        if is_available(self.syntax):
            raise Unreadable("its High Bit leaves open which of its compressed bits count")
        return int(end - options["bits_stored"])

    def _check_length(self, options: dict[str, Any], index: int) -> None:
        """Refuse pixel data that is too short; pydicom would read on into what follows it."""
        is_subsampled = options["photometric_interpretation"] == "YBR_FULL_422"
        samples = 2 if is_subsampled else options["samples_per_pixel"]
        size = options["rows"] * options["columns"] * samples * options["bits_allocated"] / 8
        if not ceil(size * (index + 1)) <= self._pixel_length < 0xFFFFFFFF:
            raise Unreadable(DAMAGED)
        if is_subsampled and self._pixel_length >= 1.5 * size * options["number_of_frames"]:
            options["photometric_interpretation"] = "YBR_FULL"  # decompressed, but not relabelled

    def _note_pixels(self, tag: int, vr: str | None, length: int) -> bool:
        if tag < 0x7FE00008 or tag not in PIXEL_KEYWORDS:
            return False
        self.pixel_keyword, self._pixel_vr, self._pixel_length = (
            PIXEL_KEYWORDS[tag],
            vr or "",
            length,
        )
        return True

    @contextmanager
    def _body(self) -> Iterator[IO[bytes]]:
        """What follows the file's meta information."""
        if self.syntax == uid.DeflatedExplicitVRLittleEndian:
            yield io.BytesIO(_inflate(self.file, self._start))
        else:
            with self.file.open() as stream:
                stream.seek(self._start)
                yield stream


def _parse(stream: IO[bytes], implicit: bool, little_endian: bool, **options: Any) -> Dataset:
    return read_dataset(cast(BinaryIO, stream), implicit, little_endian, **options)


@lru_cache(64)
def _syntax(declared: bytes | None, first_element: bytes) -> uid.UID:
    if name := (declared or b"").strip(b"\0 "):
        return uid.UID(name.decode())
    if not first_element[4:6].isupper():
        return uid.ImplicitVRLittleEndian
    return uid.ExplicitVRLittleEndian if first_element[0] else uid.ExplicitVRBigEndian


@lru_cache(1)  # for the frames of one file
def _inflate(file: File, start: int) -> bytes:
    """Unpack a deflated file, once its size has been checked piece by piece."""
    with file.open() as stream:
        stream.seek(start)
        packed = stream.read(MOST_UNPACKED)
    inflater, size = zlib.decompressobj(-zlib.MAX_WBITS), 0
    for offset in range(0, len(packed), 2**14):
        size += len(inflater.decompress(packed[offset : offset + 2**14]))
        check_unpacked(size)
    return zlib.decompressobj(-zlib.MAX_WBITS).decompress(packed)
