"""The files that a project depends on: where they are, and whether they are still the same."""

import hashlib
import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path, PurePosixPath
from weakref import WeakKeyDictionary

from srengine.errors import InputError
from srengine.io import SAMPLES, Series
from srengine.io.dicom.instance import is_directory
from srengine.io.guards import reading
from srengine.io.sources import File as Stored
from srengine.monitor import check_cancelled
from srengine.study.publishing.document import File
from srengine.system.files import is_among, version

UNKNOWN = "sha256:" + 64 * "0"  # of a file that changed or went too soon; no file matches it

_remembered: WeakKeyDictionary[Series, dict[Path, str]] = WeakKeyDictionary()


class Moved(InputError):
    """A file is no longer at `path`, as the project spells it."""

    def __init__(self, project: Path, path: str) -> None:
        super().__init__(f"{project.name} needs {path}, which was moved or deleted.")
        self.path = path


def refuse_overwriting(target: Path, inputs: Iterable[Path]) -> None:
    if is_among(target, inputs):
        raise InputError(f"{target.name} is one of the inputs; choose another name.")


def refer(path: Path, project: Path, checksums: Iterable[str] = ()) -> File:
    if sample := next((name for name, each in SAMPLES.items() if each == path), None):
        return File(sample=sample, checksums=tuple(checksums))
    return File(path=relative_path(path, project), checksums=tuple(checksums))


def relative_path(path: Path, project: Path) -> str:
    # `..` leads out of the real folder, not out of a link to it. The file itself may be a link.
    place = path.parent.resolve() / path.name
    try:
        return Path(os.path.relpath(place, project.parent.resolve())).as_posix()
    except ValueError:  # it is on another drive
        return place.as_posix()


def locate(file: File, project: Path, moved: Mapping[str, Path]) -> Path:
    """`moved` says where some files are now. Their neighbours are looked for there too."""
    if not file.path:
        if file.sample not in SAMPLES:
            raise InputError(f"{project.name} needs the sample {file.sample!r}, and there is none.")
        return SAMPLES[file.sample]
    spelled = PurePosixPath(file.path)
    places = [
        *(new for old, new in moved.items() if PurePosixPath(old) == spelled),
        Path(os.path.normpath(project.parent.resolve() / file.path)),  # with its drive
        *(
            new.parent / spelled.name
            for old, new in moved.items()
            if PurePosixPath(old).parent == spelled.parent
        ),
    ]
    if not (found := next(filter(os.path.exists, places), None)):
        raise Moved(project, file.path)
    return found.absolute()


def checksum(path: Path) -> str:
    check_cancelled()
    with reading(path.name), path.open("rb") as stream:
        return f"sha256:{hashlib.file_digest(stream, 'sha256').hexdigest()}"


def checksums(path: Path, study: Sequence[Series]) -> dict[Series, str]:
    """The checksum of each series that comes from `path`, as its files were when it was read.

    Only its own files count, so that a project or a figure can be saved beside them. Their names
    do not, since those are often UIDs. A checksum is remembered, so it outlives the files.
    """
    root, once = _root(path), cache(checksum)
    found = {}
    for series in study:
        if files := [file for file in series.files if file.is_relative_to(root)]:
            remembered = _remembered.setdefault(series, {})
            for file in (file for file in files if file not in remembered):
                with suppress(InputError):
                    digest = once(file)
                    if version(file) == series.versions.get(file):
                        remembered[file] = digest
            found[series] = _combined([remembered.get(file, UNKNOWN) for file in files])
    return found


def _root(path: Path) -> Path:
    """What holds the files that `path` gives. For a DICOMDIR that is its folder."""
    is_listing = path.name.upper() == "DICOMDIR"
    with suppress(InputError), reading(path.name):
        is_listing = not path.is_dir() and is_directory(Stored(path))
    return (path.parent if is_listing else path).absolute()


def match(saved: Sequence[str], found: Mapping[Series, str]) -> list[Series | None]:
    """The series for each saved checksum. A changed one is taken to be the next that is left."""
    left = dict(found)

    def take(wanted: str | None) -> Series | None:
        series = next((each for each in left if wanted in (None, left[each])), None)
        if series:
            del left[series]
        return series

    same = [take(each) for each in saved]
    return [*(series or take(None) for series in same), *left]


def _combined(parts: Sequence[str]) -> str:
    if len(parts) == 1:
        return parts[0]
    return f"sha256:{hashlib.sha256(' '.join(sorted(parts)).encode()).hexdigest()}"
