"""Which images an experiment runs on."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import NamedTuple

from srengine.errors import InputError
from srengine.io import Series, join, read
from srengine.io.series import SliceAxis
from srengine.monitor import check_cancelled
from srengine.study.experiments.name_matching import NameMatcher
from srengine.study.redaction import discreet, identifiers


class Case(NamedTuple):
    name: str
    series: Series
    number: int  # of the slice, from 0


class Images(NamedTuple):
    cases: Sequence[Case]
    low: NameMatcher | None
    others: Mapping[str, NameMatcher]
    problems: Sequence[str]
    files: frozenset[Path]  # all that were found, chosen or not
    identifiers: re.Pattern[str] | None

    def discreet(self, text: str) -> str:
        return discreet(text, self.identifiers)


@dataclass(frozen=True)
class Selection:
    """`series` counts from 1, as `srengine info` does. `slices` is read by `slice_numbers`. `low`
    holds real low-resolution images, and `others` the results of other programs, by title."""

    paths: Sequence[Path]
    series: int | None = None
    slices: str = "all"
    low: Path | None = None
    others: Mapping[str, Path] = field(default_factory=dict)
    loaded: Sequence[Series] = ()  # further images, which are in memory already
    slice_axis: SliceAxis | None = None

    def gather(self) -> Images:
        """Reads headers only. A path that cannot be read is named, and the rest go on."""
        slice_numbers(self.slices, 2)
        found, problems = self._read()
        patients = identifiers(each.patient for each in found)
        if self.series is not None and not 1 <= self.series <= len(found):
            raise InputError(f"There is no series {self.series}; choose from 1 to {len(found)}.")
        chosen = _photographs_apart(found) if self.series is None else [found[self.series - 1]]
        cases, namesakes = list[Case](), Counter[str]()
        for series in chosen:
            name, count = discreet(series.name, patients), len(series.pixels)
            namesakes[name] += 1
            name += f" #{namesakes[name]}" if namesakes[name] > 1 else ""
            if not (numbers := slice_numbers(self.slices, count)):
                problems.append(f"{name} has {count} slices, and none of {self.slices}.")
            cases += (
                Case(f"{name}, slice {n + 1}" if count > 1 else name, series, n) for n in numbers
            )
        if not cases:
            raise InputError(problems[-1])

        wanted = [(case.series, case.number) for case in cases]
        matching = partial(NameMatcher, slices=wanted, originals=found)
        low = matching(self.low, "The low-resolution image") if self.low else None
        others = {title: matching(path, title) for title, path in self.others.items()}
        for matcher in filter(None, [low, *others.values()]):
            problems += matcher.contents.unreadable
            found += matcher.contents
        files = frozenset(file for series in found for file in series.files)
        patients = identifiers(each.patient for each in found)  # with those of the other images
        problems = [discreet(problem, patients) for problem in problems]
        return Images(cases, low, others, problems, files, patients)

    def _read(self) -> tuple[list[Series], list[str]]:
        found, problems = list[Series](), list[str]()
        seen = set[tuple[str, tuple[Path, ...]]]()  # an image that is given twice counts once
        for path in self.paths:
            check_cancelled()
            try:
                contents = read(path, self.slice_axis)
            except InputError as error:
                problems.append(str(error))
                continue
            found += (series for series in contents if (series.name, series.files) not in seen)
            seen.update((series.name, series.files) for series in contents)
            problems += contents.unreadable
        if not (found or self.loaded):
            raise InputError(problems[0] if problems else "There are no images to run on.")
        return [*join(found), *self.loaded], problems


def _photographs_apart(found: Sequence[Series]) -> list[Series]:
    """Numbered files of 8 bits or in colour are as likely to be a set of photographs as a stack."""
    return [each for series in found for each in (series.value_range and series.parts) or [series]]


def slice_numbers(choice: str, count: int) -> list[int]:
    """The indices that `choice` means among `count` slices. A single image is always taken.

    `choice` is all, middle, every:5 or 3,10-20, and counts from 1.
    """
    choice = choice.replace(" ", "").lower()
    if choice == "middle":
        return [count // 2]
    if every := re.fullmatch(r"all|every:([1-9]\d{0,8})", choice):
        return list(range(0, count, int(every[1] or 1)))
    spans = [re.fullmatch(r"(\d{1,9})(?:-(\d{1,9}))?", part) for part in choice.split(",")]
    ends = [(int(span[1]), int(span[2] or span[1])) for span in spans if span]
    if len(ends) < len(spans) or not all(1 <= first <= last for first, last in ends):
        raise InputError(f"Slices are chosen as all, middle, every:5 or 3,10-20, not {choice!r}.")
    return [n for n in range(count) if count == 1 or any(a <= n + 1 <= b for a, b in ends)]
