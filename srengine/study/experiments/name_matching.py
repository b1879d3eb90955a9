"""Finding, among images from elsewhere, the one that belongs to each slice."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from srengine.errors import InputError
from srengine.io import Series, read
from srengine.study.supplied import Supplied

EXTENSION = re.compile(r"(\.[a-z][a-z0-9]{1,4})?(\.gz)?$")
ADDITION = re.compile(r"[-_. ]|x\d")  # how programs extend a name: baby_SwinIR, 0801x2


class Place(NamedTuple):
    """What a name stands for: one slice, or with no number a whole series."""

    series: Series
    number: int | None

    @property
    def file(self) -> Path:
        return self.series.files[self.number or 0]

    @property
    def size(self) -> int:
        return len(self.series.pixels) if self.number is None else 1


class NameMatcher:
    """Matches by name, whatever the case and the extension. A lone image or series needs none."""

    def __init__(self, path: Path, title: str, slices: Sequence[tuple[Series, int]]) -> None:
        self.path, self.title, self.contents = path, title, read(path)
        self._alone = len(self.contents) == len({series for series, _ in slices}) == 1
        self._one_slice = len(slices) == 1
        wanted = {name for each in slices for name, _ in _names(*each)}
        exact, extended = defaultdict(set), defaultdict(set)
        for series in self.contents:
            for number in range(len(series.pixels)):
                for name, place in _names(series, number):
                    exact[name].add(place)
                    starts = [name[: end.start()] for end in ADDITION.finditer(name)]
                    if name not in wanted and (fitting := wanted.intersection(starts)):
                        extended[max(fitting, key=len)].add(place)
        self._places = {**extended, **exact}
        if not any(self._candidates(*each) for each in slices):
            raise InputError(
                f"Nothing in {path.name} matches the originals by name and number of slices."
            )

    def find(self, series: Series, number: int) -> Supplied:
        if len(found := self._candidates(series, number)) != 1:
            amount = "several images that match" if found else "no image that matches"
            raise InputError(f"{self.path.name} holds {amount} by name.")
        [place] = found
        images = place.series if place.number is None else place.series.only(place.number)
        return Supplied(self.title, place.file, images, series, number if place.size == 1 else 0)

    def _candidates(self, series: Series, number: int) -> list[Place]:
        for name, own in _names(series, number):
            if found := [each for each in self._places.get(name, ()) if each.size == own.size]:
                alike = [each for each in found if each.file.parent.name == own.file.parent.name]
                return alike or found
        only = Place(self.contents[0], None)
        fits = only.size == len(series.pixels) or (only.size == 1 and self._one_slice)
        return [only] if self._alone and fits else []


def _names(series: Series, number: int) -> Iterator[tuple[str, Place]]:
    """What a slice may go by, the most telling first."""
    if len(series.files) == len(series.pixels) > 1:
        yield _stem(series.files[number].name), Place(series, number)
    elif series.frames:
        yield _stem(series.frames[0].instance.file.name), Place(series, None)
    yield _stem(series.name), Place(series, None)


def _stem(name: str) -> str:
    return EXTENSION.sub("", name.lower(), count=1)
