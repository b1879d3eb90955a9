"""From a file to its project."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import msgspec

from srengine.display.maps import Map
from srengine.errors import InputError
from srengine.io import join, read
from srengine.methods import WITH_OWN
from srengine.study.choices import Choices, each_table
from srengine.study.entries import Entry, Setting, own_title
from srengine.study.publishing.document import (
    FORMAT,
    PROGRAM,
    File,
    Images,
    Pin,
    Place,
    load,
)
from srengine.study.publishing.options import FigureOptions
from srengine.study.publishing.project import Annotation, Project, Slice
from srengine.study.publishing.restacking import (
    earlier_series,
    is_uncertain,
    only_certain,
    slices_of,
)
from srengine.study.publishing.sources import checksum, checksums, locate, match
from srengine.study.rois import Roi
from srengine.study.supplied import Supplied


class Reopened(NamedTuple):
    project: Project
    change: str  # names the files that are not as they were, if there are any
    note: str  # on what had to be left out


def reopen(path: Path, moved: Mapping[str, Path] | None = None) -> Reopened:
    """Raises `Moved` for a file that is not there; `moved` says where such files are now."""
    return _Reader(Path(path), moved or {}).read()


class _Reader:
    def __init__(self, path: Path, moved: Mapping[str, Path]) -> None:
        self._path, self._moved, self._document = path, moved, load(path)
        self._changed: list[str] = []
        self._sources: list[list[list[Slice] | None]] = []  # each saved series' slices
        self._restacked: set[int] = set()

    def read(self) -> Reopened:
        document = self._document
        self._check_panels()
        paths = [self._locate(source) for source in document.sources]
        is_first_format = document.format == 1  # which cut every volume along k
        contents = [
            read(path, "k" if is_first_format else source.slice_axis)
            for source, path in zip(document.sources, paths, strict=True)
        ]
        series = join([each for held in contents for each in held])
        counted = earlier_series(series) if is_first_format else {s: slices_of(s) for s in series}
        for source, path, held in zip(document.sources, paths, contents, strict=True):
            found = checksums(path, list(counted))
            matched = match(source.checksums, found)
            if is_first_format and is_uncertain(source.checksums, found.values(), held):
                self._restacked.add(len(self._sources))
                matched = only_certain(path, source.checksums, matched, found)
            else:
                self._verify(source, found.values())
            self._sources.append([counted[each] if each else None for each in matched])
        for file in document.files:
            self._verify(file, [checksum(self._locate(file))])
        with self._reading("figure"):
            figure = FigureOptions().parsed(document.figure)
        project = Project(
            paths=paths,
            series=series,
            shown=self._slice(document.shown),
            choices=self._choices(),
            display=document.display,
            view=document.view,
            annotations=[
                Annotation(self._slice(d.on), Roi(d.kind, d.start, d.end), d.selected, d.numbers)
                for d in document.measurements
            ],
            figure=figure,
            scores=document.scores,
            other_version=""
            if (document.format, document.program or PROGRAM) == (FORMAT, PROGRAM)
            else f"{document.program or 'SRViewer'}, format {document.format}",
        )
        changed = ", ".join(dict.fromkeys(self._changed))
        unknown = ", ".join(name for name in document.parameters if name not in WITH_OWN)
        return Reopened(
            project,
            changed and f"{changed} changed after {self._path.name} was saved.",
            unknown and f"The parameters of {unknown} are left out: no such method is installed.",
        )

    def _refusal(self, cause: str) -> InputError:
        return InputError(f"{self._path.name} cannot be used as a project: {cause.rstrip('.')}.")

    def _check_panels(self) -> None:
        document = self._document
        pinned = (panel.method for panel in document.panels if isinstance(panel, Pin))
        for name in (*document.methods, *pinned):
            if name not in WITH_OWN:
                raise InputError(
                    f"{self._path.name} uses the method {name!r}, which is not installed; "
                    "install the package that provides it."
                )
        taken: list[str] = []
        for panel in document.panels:
            if own_title(panel.title, taken) != panel.title:
                raise self._refusal(f"two panels have the title {panel.title!r}")
            taken.append(panel.title)
        if (document.mode, document.display.map) == ("enhance", Map.SSIM):
            raise self._refusal("a map of local SSIM needs Evaluate mode")

    def _locate(self, file: File) -> Path:
        return locate(file, self._path, self._moved)

    def _name(self, file: File) -> str:
        """The file's path as the project spells it, or its name if that is only dots."""
        return (file.path or "").rstrip("./") or self._locate(file).name

    def _verify(self, file: File, found: Collection[str]) -> None:
        if not set(file.checksums) <= set(found):
            self._changed.append(self._name(file))

    def _slice(self, place: Place) -> Slice:
        if place.source > len(self._sources):
            raise self._refusal(f"there is no source {place.source}")
        source, held = self._document.sources[place.source - 1], self._sources[place.source - 1]
        slices = held[place.series - 1] if place.series <= len(held) else None
        if not slices or place.slice > len(slices):
            name = self._name(source)
            if place.source - 1 in self._restacked:
                raise self._refusal(
                    f"{name} has changed or is now stacked differently, so slice {place.slice} "
                    f"of series {place.series} cannot be found in it"
                )
            verb = "has changed, and no longer has" if name in self._changed else "does not have"
            raise self._refusal(f"{name} {verb} slice {place.slice} of series {place.series}")
        return slices[place.slice - 1]

    @contextmanager
    def _reading(self, table: str) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            raise self._refusal(f"in [{table}], {str(error)[0].lower()}{str(error)[1:]}") from error

    def _choices(self) -> Choices:
        document, choices = self._document, Choices()
        for name, values in each_table(msgspec.structs.asdict(document)).items():
            with self._reading(name):
                choices = choices.with_table(name, values)
        for panel in document.panels:
            choices = choices.with_extra(self._entry(panel))
        if document.pair:
            paired = replace(choices.evaluate, pair=self._supplied(document.pair))
            paired.degradation_at()  # refuses a pair whose size does not suit
            choices = choices.with_setup(paired)
        return choices.map_files(lambda file: self._locate(File(path=file.as_posix())))

    def _entry(self, panel: Pin | Images) -> Entry:
        if isinstance(panel, Images):
            return self._supplied(panel)
        with self._reading("panels"):
            parameters = WITH_OWN[panel.method].defaults.parsed(panel.parameters)
        return Setting(panel.title, panel.method, parameters)

    def _supplied(self, images: Images) -> Supplied:
        path = self._locate(images.file)
        supplied = Supplied.read(path, *self._slice(images.first), images.title)
        place = images.first
        saved = self._sources[place.source - 1][place.series - 1]
        if len(supplied.images.pixels) > 1 and saved != slices_of(supplied.subject):
            raise self._refusal(
                f"the series that {path.name} belongs to is now stacked differently"
            )
        self._verify(images.file, checksums(path, [supplied.images]).values())
        return supplied
