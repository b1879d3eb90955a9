"""A folder of numbered slices, such as a micro-CT's, as one series."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping
from dataclasses import replace
from itertools import groupby, pairwise

import numpy as np

from srengine.imaging.geometry import Geometry
from srengine.io import tiff
from srengine.io.series import Series
from srengine.io.sources import File
from srengine.io.stack import Stack

FEWEST = 3  # slices of a stack
# What a file's name may have before a number.
SLICE_WORDS = ("z", "slice")
TIME_WORDS = ("t", "tp", "time")
OTHER_WORDS = ("c", "ch", "channel", "w", "case", "patient", "sub", "subj", "subject")


def in_natural_order(file: File) -> list[str | int]:
    """A key by which slice2 comes before slice10."""
    parts = re.split(r"(\d+)", f"{file.folder}/\0{file.name}")
    return [int(part) if index % 2 else part for index, part in enumerate(parts)]


def stack_numbered(found: Mapping[File, list[Series]]) -> list[Series]:
    """All series in natural order, with each run of numbered slices as one."""
    files = sorted(found, key=in_natural_order)
    stacked = dict(found)
    for family in _families([file for file in files if _may_be_slice(file, found[file])]):
        if len({_kind(found[file][0]) for file in family}) > 1:  # photographs differ in size
            continue
        for run in _runs(family):
            stacked |= {file: [] for file in run}
            stacked[run[0]] = [_stacked([found[file][0] for file in run])]
    return [series for file in files for series in stacked[file]]


def _may_be_slice(file: File, held: list[Series]) -> bool:
    """A TIFF of one page, or a grey PNG or BMP. Other pictures are taken for photographs."""
    if len(held) > 1 or len(held[0].pixels) > 1:
        return False
    is_grey = held[0].pixels.ndim == 3
    return tiff.recognises(file) or (is_grey and file.head.startswith((b"\x89PNG", b"BM")))


def _kind(series: Series) -> Hashable:
    return series.pixels.shape, series.pixels.dtype, series.spacing, series.inverted, series.units


def _families(files: list[File]) -> Iterator[dict[File, int]]:
    """Files whose names differ only in the number of their slice."""
    alike: defaultdict[tuple[str, ...], dict[File, list[int]]] = defaultdict(dict)
    for file in files:
        numbers = [int(each) for each in re.findall(r"\d+", file.name)]
        alike[file.folder, *re.split(r"\d+", file.name)][file] = numbers
    for (_, *texts), group in alike.items():
        if (which := _slice_number(texts, list(group.values()))) is None:
            continue
        families: defaultdict[Hashable, dict[File, int]] = defaultdict(dict)
        for file, numbers in group.items():
            families[*numbers[:which], *numbers[which + 1 :]][file] = numbers[which]
        yield from families.values()


def _slice_number(texts: list[str], numbers: list[list[int]]) -> int | None:
    """Which of a name's numbers counts slices: the last that varies, unless their words tell."""
    ranks = {}
    for index, column in enumerate(zip(*numbers, strict=True)):
        word = re.split(r"[^a-z]", texts[index].lower().rstrip("-_. "))[-1]
        if len(set(column)) > 1 and word not in OTHER_WORDS:
            ranks[index] = word in SLICE_WORDS, word not in TIME_WORDS, index
    return max(ranks, key=ranks.__getitem__, default=None)


def _runs(family: dict[File, int]) -> Iterator[list[File]]:
    """A missing number ends a run, so that a stack's slices are evenly spaced."""
    step = min((after - before for before, after in pairwise(family.values())), default=0)
    for _, run in groupby(enumerate(family), lambda each: family[each[1]] - step * each[0]):
        if step and len(files := [file for _, file in run]) >= FEWEST:
            yield files


def _stacked(parts: list[Series]) -> Series:
    first = parts[0]
    shape = (len(parts), *first.pixels.shape[1:])
    geometry = first.geometry
    return replace(
        first,
        name=f"{first.name} to {parts[-1].name}",
        pixels=Stack(shape, first.pixels.dtype, lambda index: np.asarray(parts[index].pixels[0])),
        geometry=Geometry(shape[:3], geometry.affine, geometry.known, geometry.thickness),
        files=tuple(part.files[0] for part in parts),
        parts=tuple(parts),
    )
