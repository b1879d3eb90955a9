"""Where bytes come from: a file on disk, one in a zip, or either gzipped. Nothing is extracted."""

import gzip
import io
import os
import posixpath
import zlib
from collections.abc import Callable
from functools import cached_property, lru_cache
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import IO
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo

import numpy as np

from srengine.arrays import Pixels
from srengine.io.guards import MOST_FILES, Unreadable, check_unpacked

HEAD_BYTES = 544  # enough to tell the formats apart, and for a NIfTI's header


class File:
    def __init__(self, path: Path) -> None:
        self.path, self.name, self.folder = path, path.name, str(path.parent)
        self._version: tuple[int, int] | None = None
        self.companions: list[File] = []  # other files that hold a part of its image

    @cached_property
    def head(self) -> bytes:
        with self.open() as stream:
            return stream.read(HEAD_BYTES)

    def open(self) -> IO[bytes]:
        status = self.path.stat()
        if not status.st_size:  # also pipes and devices, which would block
            raise Unreadable("the file is empty")
        version = status.st_size, status.st_mtime_ns
        self._version = self._version or version
        if version != self._version:  # pixels are read later than the header that describes them
            raise Unreadable("the file has changed since it was opened")
        return self.path.open("rb")

    def mapped(self) -> Pixels:
        """All its bytes. Map it for each slice, since Windows cannot replace a mapped file."""
        with self.open() as stream:
            if isinstance(stream, io.BytesIO):
                return np.frombuffer(stream.getvalue(), np.uint8)
            return np.memmap(stream, np.uint8, "r")

    @property
    def entry(self) -> str:
        """Its path on the disk, or within its zip."""
        return f"{self.folder}/{self.name}"

    @property
    def paths(self) -> tuple[Path, ...]:
        return tuple(dict.fromkeys(file.path for file in (self, *self.companions)))

    def find(self, *names: str) -> "File | None":
        """The first of these files that lies beside this one. It becomes a companion."""
        found = next(filter(None, map(self._beside, names)), None)
        self.companions += [found] if found else []
        return found

    def companion(self, *names: str) -> "File":
        if not (found := self.find(*names)):
            raise Unreadable(f"its other half, {names[0]}, is missing")
        return found

    def data_file(self, name: str) -> "File":
        """The file that a header names. A header from elsewhere must not reach other files."""
        if name.split()[0].upper() == "LIST" or "%" in name:
            raise Unreadable("its data is spread over several files, which is not supported")
        spelled = PureWindowsPath(name)
        is_outside = spelled.anchor or ".." in spelled.parts
        return self.companion(spelled.name if is_outside else spelled.as_posix())

    def _beside(self, name: str) -> "File | None":
        return File(path) if (path := self.path.parent / name).is_file() else None


class Member(File):
    """A file in the zip at `path`."""

    def __init__(
        self, path: Path, archive: ZipFile, entry: ZipInfo, unpack: Callable[[ZipInfo], bytes]
    ) -> None:
        inner = PurePosixPath(entry.filename.replace("\\", "/"))
        self.path, self.name, self.folder = path, inner.name, str(inner.parent)
        self.companions = []
        self._archive, self._entry, self._unpack = archive, entry, unpack

    @cached_property
    def head(self) -> bytes:
        if self._entry.flag_bits & 1:
            raise Unreadable("it is protected by a password")
        if self._entry.compress_type not in (ZIP_STORED, ZIP_DEFLATED):  # others have no bound
            raise Unreadable("its zip compression is not supported, so unpack it first")
        check_unpacked(self._entry.file_size)
        with self._archive.open(self._entry) as stream:
            return stream.read(HEAD_BYTES)

    def open(self) -> IO[bytes]:
        return io.BytesIO(self._unpack(self._entry))

    def _beside(self, name: str) -> File | None:
        entry = self._archive.NameToInfo.get(posixpath.normpath(f"{self.folder}/{name}"))
        found = entry and Member(self.path, self._archive, entry, self._unpack)
        return found if found and found.head else None  # which checks the limits


class Gzipped(File):
    """What the file `packed` holds."""

    def __init__(self, packed: File) -> None:
        self.path, self.name, self.folder = packed.path, packed.name, packed.folder
        self.packed, self.companions = packed, packed.companions

    @cached_property
    def head(self) -> bytes:
        with self.packed.open() as stream:
            return zlib.decompressobj(wbits=31).decompress(stream.read(2**14), HEAD_BYTES)

    def open(self) -> IO[bytes]:
        return io.BytesIO(_gunzip(self.packed))

    def _beside(self, name: str) -> File | None:
        return self.packed._beside(name)


def unzipped(file: File) -> File:
    return Gzipped(file) if file.head.startswith(b"\x1f\x8b\x08") else file


@lru_cache(1)  # for the slices of one file
def _gunzip(file: File) -> bytes:
    whole = io.BytesIO()
    with file.open() as raw, gzip.open(raw) as stream:
        while whole.write(stream.read(2**22)):
            check_unpacked(whole.tell())
    return whole.getvalue()


def files_in_folder(folder: Path) -> list[File]:
    files: list[File] = []
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        files += (File(Path(parent, name)) for name in sorted(names))
        _check_count(len(files))
    return files


def files_in_zip(path: Path) -> list[File]:
    archive = ZipFile(path)  # open for as long as its series live
    entries = sorted((e for e in archive.infolist() if not e.is_dir()), key=lambda e: e.filename)
    _check_count(len(entries))

    @lru_cache(1)  # for the frames of one file
    def unpack(entry: ZipInfo) -> bytes:
        with archive.open(entry) as stream:
            return stream.read(entry.file_size)  # never more than was declared

    return [Member(path, archive, entry, unpack) for entry in entries]


def _check_count(count: int) -> None:
    if count > MOST_FILES:
        raise Unreadable(f"it holds more than the limit of {MOST_FILES:,} files")
