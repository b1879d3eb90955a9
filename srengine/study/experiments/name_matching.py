"""Finding, among images from elsewhere, the one that belongs to each slice."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from itertools import takewhile
from operator import eq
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
    def folders(self) -> tuple[str, ...]:
        return _parts(self.file.parent) if self.series.files else ()

    @property
    def size(self) -> int:
        return len(self.series.pixels) if self.number is None else 1


class NameMatcher:
    """Matches by name, whatever the case and the extension. A lone image or series needs none.

    Where `originals` share a name, the patient or the folders must say whose an image is.
    """

    def __init__(
        self,
        path: Path,
        title: str,
        slices: Sequence[tuple[Series, int]],
        originals: Sequence[Series],
    ) -> None:
        axes = {series.cut.axis if series.cut else None for series, _ in slices}
        self.path, self.title = path, title
        self.contents = read(path, axes.pop() if len(axes) == 1 else None)  # cut as they were
        self._alone = len(self.contents) == len({series for series, _ in slices}) == 1
        self._one_slice = len(slices) == 1
        self._namesakes: defaultdict[str, set[Place]] = defaultdict(set)
        for series in originals:
            for number in range(len(series.pixels)):
                for name, place in _names(series, number):
                    self._namesakes[name].add(place)
        places = set().union(*self._namesakes.values())
        self._subjects = {label for place in places for label in _labels(place)}
        self._root = _parts(path if path.is_dir() else path.parent)
        self._owner = cache(self._find_owner)
        wanted = set(self._namesakes)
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
                f"Nothing in {path.name} matches the originals by name and number of slices. "
                "Originals that share a name need their folders' names too."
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
            named = self._places.get(name, ())
            if found := [each for each in named if self._owner(name, each) == own]:
                alike = [each for each in found if each.folders[-1:] == own.folders[-1:]]
                return alike or found
        only, own = Place(self.contents[0], None), Place(series, None)
        fits = only.size == len(series.pixels) or (only.size == 1 and self._one_slice)
        return [only] if self._alone and fits and not self._is_claimed(only, own) else []

    def _is_claimed(self, only: Place, own: Place) -> bool:
        """Whether the lone image's name or subfolder says that it is not `own`'s."""
        names = [name for name, places in self._places.items() if only in places]
        owners = {self._owner(name, only) for name in names}
        is_filed = only.folders != self._root
        return self._is_anothers(only, own) or bool(owners - ({own} if is_filed else {own, None}))

    def _find_owner(self, name: str, image: Place) -> Place | None:
        """The one original of that name that `image` is closest to."""
        rivals = defaultdict(list)
        for own in self._namesakes.get(name, ()):
            if own.size == image.size and not self._is_anothers(image, own):
                rivals[self._closeness(name, image, own)].append(own)
        closest = rivals[max(rivals)] if rivals else []
        return closest[0] if len(closest) == 1 else None

    def _is_anothers(self, image: Place, own: Place) -> bool:
        """Whether it has the patient or a subfolder of some original, which `own` has not."""
        labels = {image.series.patient, *image.folders[len(self._root) :]}
        return bool((labels & self._subjects) - _labels(own))

    def _closeness(self, name: str, image: Place, own: Place) -> tuple[int, ...]:
        """How much of the original's folders recurs: in the subfolders and in what was added to
        the name, then in the same order, then in the path that was given."""
        added = _stem(image.file.name).removeprefix(name)
        below = "/".join([*image.folders[len(self._root) :], added])
        return (
            sum(len(folder) for folder in set(own.folders) if _mentions(below, folder)),
            sum(takewhile(bool, map(eq, image.folders[::-1], own.folders[::-1]))),
            len(set(own.folders) & set(self._root)),
        )


def _labels(original: Place) -> set[str]:
    return {original.series.patient, *original.folders} - {""}


def _parts(folder: Path) -> tuple[str, ...]:
    return _absolute_parts(folder.absolute())  # the working folder may change


@lru_cache(2**12)
def _absolute_parts(folder: Path) -> tuple[str, ...]:
    return Path(os.path.normpath(folder).lower()).parts


def _mentions(text: str, word: str) -> bool:
    return word in text and bool(re.search(rf"(?<![^\W_]){re.escape(word)}(?![^\W_])", text))


def _names(series: Series, number: int) -> Iterator[tuple[str, Place]]:
    """What a slice may go by, the most telling first."""
    if series.parts:
        yield _stem(series.parts[number].name), Place(series, number)
    elif series.frames and len(series.files) == len(series.pixels) > 1:
        yield _stem(series.files[number].name), Place(series, number)
    elif series.frames:
        yield _stem(series.frames[0].instance.file.name), Place(series, None)
    yield _stem(series.name), Place(series, None)


def _stem(name: str) -> str:
    return EXTENSION.sub("", name.lower(), count=1)
