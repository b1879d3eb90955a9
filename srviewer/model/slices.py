"""Getting a slice ready for the panels. All of this runs in a worker."""

from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from srengine.errors import InputError
from srengine.io import Series, join, read
from srengine.pipeline.reconstruction import result_shape
from srengine.study.setups import Setup
from srengine.study.trial import Enlargement, Original, Outcome


class Request(NamedTuple):
    series: Series
    number: int  # of the slice, from 0
    setup: Setup


class Slice(NamedTuple):
    """Either a trial with its bicubic result, or what is wrong with the slice."""

    request: Request
    trial: Enlargement[Any] | None = None
    bicubic: Outcome[Any] | None = None
    damage: str = ""

    def weight(self) -> int:
        """The memory that this takes in bytes, roughly; a scorer holds three images."""
        return 6 * self.bicubic.image.nbytes if self.bicubic else 1000


class Study(NamedTuple):
    paths: Sequence[Path] = ()  # those that could be read
    series: Sequence[Series] = ()
    skipped: int = 0  # files in a folder that are not images
    problem: str = ""  # with one of the other paths


def prepare(request: Request, methods: Sequence[str] = ()) -> Slice:
    """Raises `InputError` if the slice is sound, but its size does not suit."""
    try:
        original = Original(request.series, request.number)
    except InputError as error:
        return Slice(request, damage=str(error))
    trial = request.setup.trial(original)
    for method in methods:
        result_shape(trial.low, method, trial.degradation)
    return Slice(request, trial, trial.result("bicubic", {}))


def open_study(paths: Sequence[Path], setup: Setup, methods: Sequence[str]) -> tuple[Study, Slice]:
    """All the series under `paths`, and the first slice to show."""
    found, problems = {}, []
    for path in paths:
        try:
            found[path] = read(path)
        except InputError as error:
            problems.append(str(error))
    study = Study(
        list(found),
        join([series for each in found.values() for series in each]),
        sum(each.skipped for each in found.values()),
        problems[0] if problems else "",
    )
    for series in study.series:
        try:
            for number in from_the_middle(series):
                if (first := prepare(Request(series, number, setup), methods)).trial:
                    return study, first
                problems.append(first.damage)
        except InputError as error:
            problems.append(str(error))
    raise InputError(problems[0])


def from_the_middle(series: Series) -> Iterator[int]:
    """A few slices to try, the most telling first."""
    count = len(series.pixels)
    return islice(sorted(range(count), key=lambda number: abs(number - count // 2)), 9)
