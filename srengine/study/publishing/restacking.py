"""The series that a format-1 project counts, and where each of their slices is today."""

from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import replace
from pathlib import Path
from zipfile import is_zipfile

from srengine.io import Contents, Series
from srengine.io.dicom.frame import Frame
from srengine.io.dicom.mosaic import Tile
from srengine.io.dicom.stacks import stacked
from srengine.study.publishing.project import Slice

# Each key stands for one earlier series, by its files. A mosaic is not among them.
Earlier = dict[Series, list[Slice]]


def slices_of(series: Series) -> list[Slice]:
    return [(series, index) for index in range(len(series.pixels))]


def earlier_series(study: Sequence[Series]) -> Earlier:
    """`study` must have been read with the slice axis k."""
    others = sorted(_others(study), key=lambda each: each[0].entry.removeprefix("./"))
    return dict([*_dicom(study), *others])


def is_uncertain(saved: Sequence[str], found: Collection[str], held: Contents) -> bool:
    """Whether a source may hold other series than it did, even if no file has changed."""
    then, now = Counter(saved), Counter(found)
    has_tiles = any(isinstance(frame, Tile) for series in held for frame in series.frames)
    is_recounted = any(now[checksum] not in (0, count) for checksum, count in then.items())
    is_short = bool(held.unreadable) and len(found) < len(saved)
    return bool(held.copies or has_tiles or is_recounted or is_short)


def only_certain(
    path: Path, saved: Sequence[str], matched: Sequence[Series | None], found: Mapping[Series, str]
) -> list[Series | None]:
    """`matched`, without the guesses: a checksum must belong to as many series as it did."""
    if is_zipfile(path):  # whose one checksum says nothing of a series' own files
        return []
    then, now = Counter(saved), Counter(found.values())
    pairs = zip(saved, matched, strict=False)
    return [series if then[checksum] == now[checksum] else None for checksum, series in pairs]


def _dicom(study: Sequence[Series]) -> Iterator[tuple[Series, list[Slice]]]:
    today = {
        _as_read_then(frame): (series, index)
        for series in study
        for index, frame in enumerate(series.frames)
        if not isinstance(frame, Tile)
    }
    in_file_order = sorted(today, key=lambda frame: frame.instance.file.entry.removeprefix("./"))
    for stacks in stacked(in_file_order, basic=True):
        for stack in stacks:
            files = tuple(dict.fromkeys(frame.instance.file.path for frame in stack))
            slices = [today[frame] for frame in stack]
            yield replace(slices[0][0], files=files, versions={}), slices


def _as_read_then(frame: Frame) -> Frame:
    """Placed only as CT is."""
    then = copy(frame)
    if frame.has("DetectorInformationSequence"):
        then.orientation = ()
    has_own = frame.count == 1 or frame.has("PerFrameFunctionalGroupsSequence")
    then.position = frame.numbers("ImagePositionPatient", 3) if has_own and then.orientation else ()
    if not any(
        map(frame.has, ("PixelSpacing", "ImagerPixelSpacing", "NominalScannedPixelSpacing"))
    ):
        then.spacing = None
    return then


def _others(study: Sequence[Series]) -> Iterator[tuple[Series, list[Slice]]]:
    """Numbered files were apart, and a hyperstack's pages were one series."""
    alike: defaultdict[Hashable, dict[int, Slice]] = defaultdict(dict)
    for series in study:
        if series.parts:
            yield from ((part, [(series, index)]) for index, part in enumerate(series.parts))
        elif series.pages:
            is_whole_file = series.entry.endswith(f"/{series.name}")
            kind = series.files, series.entry, series.pixels.shape[1:], series.pixels.dtype
            alike[series if is_whole_file else kind] |= zip(
                series.pages, slices_of(series), strict=True
            )
        elif not series.frames:
            yield series, slices_of(series)
    for pages in alike.values():
        slices = [pages[number] for number in sorted(pages)]
        yield slices[0][0], slices
