"""From a file to its project."""

from collections.abc import Collection, Mapping
from pathlib import Path
from typing import NamedTuple, TypeVar

from srengine.degradation import Degradation
from srengine.errors import InputError
from srengine.io import Series, join, read
from srengine.methods import METHODS
from srengine.parameters import Parameters
from srengine.study.entries import Entry, Setting, own_title
from srengine.study.maps import Map
from srengine.study.protocols import PROTOCOLS
from srengine.study.publishing.document import File, Images, Pin, Place, Values, load
from srengine.study.publishing.options import FigureOptions
from srengine.study.publishing.project import Mark, Project, Slice
from srengine.study.publishing.sources import checksum, checksums, locate, match
from srengine.study.shapes import Figure
from srengine.study.supplied import Supplied

Settings = TypeVar("Settings", bound=Parameters)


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
        self._sources: list[list[Series | None]] = []

    def read(self) -> Reopened:
        document = self._document
        self._check_panels()
        paths = [self._locate(source) for source in document.sources]
        series = join([each for path in paths for each in read(path)])
        for source, path in zip(document.sources, paths, strict=True):
            found = checksums(path, series)
            self._verify(source, found.values())
            self._sources.append(match(source.checksums, found))
        for dictionary in document.dictionaries:
            self._verify(dictionary, [checksum(self._locate(dictionary))])
        project = Project(
            paths=paths,
            series=series,
            shown=self._slice(document.shown),
            methods=[name for name in METHODS if name in document.methods],
            enhancing=document.mode == "enhance",
            evaluate=self._degradation(document.evaluate, "evaluate"),
            enhance=self._degradation(document.enhance, "enhance"),
            parameters={
                name: self._settings(
                    method.defaults, document.parameters.get(name, {}), f"parameters.{name}"
                )
                for name, method in METHODS.items()
            },
            extras=[self._entry(panel) for panel in document.panels],
            pair=self._supplied(document.pair) if document.pair else None,
            display=document.display,
            view=document.view,
            marks=[
                Mark(self._slice(d.on), Figure(d.kind, d.start, d.end), d.selected, d.numbers)
                for d in document.measurements
            ],
            figure=self._settings(FigureOptions(), document.figure, "figure"),
            scores=document.scores,
        )
        if project.pair:
            project.pair.scale()  # refuses one whose size does not suit
        changed = ", ".join(dict.fromkeys(self._changed))
        unknown = ", ".join(name for name in document.parameters if name not in METHODS)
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
            if name not in METHODS:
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
        """As the project spells it, unless that is only dots."""
        return (file.path or "").rstrip("./") or self._locate(file).name

    def _verify(self, file: File, found: Collection[str]) -> None:
        if not set(file.checksums) <= set(found):
            self._changed.append(self._name(file))

    def _slice(self, place: Place) -> Slice:
        if place.source > len(self._sources):
            raise self._refusal(f"there is no source {place.source}")
        source, held = self._document.sources[place.source - 1], self._sources[place.source - 1]
        series = held[place.series - 1] if place.series <= len(held) else None
        if not series or place.slice > len(series.pixels):
            name = self._name(source)
            verb = "has changed, and no longer has" if name in self._changed else "does not have"
            raise self._refusal(f"{name} {verb} slice {place.slice} of series {place.series}")
        return series, place.slice - 1

    def _settings(self, defaults: Settings, values: Values, table: str) -> Settings:
        try:
            settings = defaults.replace(
                **{
                    name: defaults.find(name).parse(value) if isinstance(value, str) else value
                    for name, value in values.items()
                }
            )
        except InputError as error:
            raise self._refusal(f"in [{table}], {str(error)[0].lower()}{str(error)[1:]}") from error
        return settings.map_files(lambda file: self._locate(File(path=file.as_posix())))

    def _degradation(self, values: Values, table: str) -> Degradation | str:
        if "protocol" not in values:
            return self._settings(Degradation(), values, table)
        if len(values) > 1 or values["protocol"] not in PROTOCOLS:
            known = ", ".join(map(repr, PROTOCOLS))
            raise self._refusal(f"in [{table}], a protocol stands alone and is one of {known}")
        return str(values["protocol"])

    def _entry(self, panel: Pin | Images) -> Entry:
        if isinstance(panel, Images):
            return self._supplied(panel)
        parameters = self._settings(METHODS[panel.method].defaults, panel.parameters, "panels")
        return Setting(panel.title, panel.method, parameters)

    def _supplied(self, images: Images) -> Supplied:
        path = self._locate(images.file)
        supplied = Supplied.read(path, *self._slice(images.first), images.title)
        self._verify(images.file, checksums(path, [supplied.images]).values())
        return supplied
