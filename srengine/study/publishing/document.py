"""The project file: its tables, and their text. See docs/publishing.md.

Everything is counted from 1. Files in earlier formats must stay readable for good.
"""

import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, TypeAlias

import msgspec
import tomli_w
from msgspec import Meta, field

from srengine import __version__
from srengine.display.layers import Point
from srengine.errors import InputError
from srengine.io.guards import reading
from srengine.io.series import SliceAxis
from srengine.study.publishing.display import Display, Section
from srengine.study.rois import Kind

SUFFIX = ".srproj"
FORMAT = 2
PROGRAM = f"SRViewer {__version__}"
HEADING = (
    "# An SRViewer project. Open it with `srviewer`, or run it again with `srengine replay`.\n"
)

Count: TypeAlias = Annotated[int, Meta(ge=1)]
Coordinate: TypeAlias = Annotated[float, Meta(ge=-1e9, le=1e9)]
Spot: TypeAlias = tuple[Coordinate, Coordinate]
Values: TypeAlias = dict[str, bool | int | float | str]
Numbers: TypeAlias = Mapping[str, Mapping[str, float]]  # by panel, then by column


class File(Section, frozen=True):
    """A path from the project's folder, or the name of a built-in sample."""

    path: str | None = None
    sample: str | None = None
    checksums: tuple[str, ...] = ()  # one for each series in it
    slice_axis: SliceAxis | None = None  # if its volumes were not cut the usual way

    def __post_init__(self) -> None:
        if bool(self.path) == bool(self.sample):
            raise InputError("Either a path or a sample is needed")


class Place(Section, frozen=True):
    source: Count = 1
    series: Count = 1  # among the source's checksums
    slice: Count = 1


class Pin(Section, frozen=True, tag="pinned", tag_field="kind"):
    title: str
    method: str
    parameters: Values = field(default_factory=dict)


class Images(Section, frozen=True, tag="supplied", tag_field="kind"):
    title: str
    file: File
    first: Place = Place()  # the slice to which its first image belongs


class Camera(Section, frozen=True):
    centre: Spot
    zoom: Annotated[float, Meta(gt=0, le=1e9)]
    visible: tuple[Spot, Spot] | None = None  # opposite corners, unless all of the image is


class Wipe(Section, frozen=True):
    left: str  # a panel's title
    right: str
    divider: Annotated[float, Meta(ge=0, le=1)] = 0.5


class View(Section, frozen=True):
    camera: Camera | None = None  # None: fitted
    wipe: Wipe | None = None
    maximised: str | None = None  # a panel's title


class Drawing(Section, frozen=True):
    kind: Kind
    start: Point
    end: Point
    on: Place = Place()
    selected: bool = False
    numbers: Numbers = field(default_factory=dict)

    def __post_init__(self) -> None:
        if not all(abs(value) <= 1e6 for value in (*self.start, *self.end)):
            raise InputError("A measurement must lie near the image")


class Document(Section, frozen=True, kw_only=True):
    format: int
    program: str = ""
    mode: Literal["evaluate", "enhance"]
    methods: tuple[str, ...]  # those that are shown
    sources: Annotated[tuple[File, ...], Meta(min_length=1)]
    shown: Place = Place()
    evaluate: Values = field(default_factory=dict)  # a degradation, or a protocol
    assumed: Values = field(default_factory=dict)
    enhance: Values = field(default_factory=dict)
    parameters: dict[str, Values] = field(default_factory=dict)
    files: tuple[File, ...] = ()  # that parameters name
    panels: tuple[Pin | Images, ...] = ()
    pair: Images | None = None
    display: Display = Display()
    view: View = View()
    figure: Values = field(default_factory=dict)
    scores: Numbers = field(default_factory=dict)
    measurements: tuple[Drawing, ...] = ()


def is_project(path: Path) -> bool:
    return path.suffix.lower() == SUFFIX


def encode(document: Document) -> bytes:
    # Read back first: what is written is sure to open, and each number has its field's type.
    checked = msgspec.convert(msgspec.to_builtins(document), Document)
    try:
        return (HEADING + tomli_w.dumps(_filled(msgspec.to_builtins(checked)))).encode()
    except UnicodeEncodeError as error:
        raise InputError("A project cannot name a file whose name is not valid Unicode.") from error


def load(path: Path) -> Document:
    with reading(path.name):
        contents = path.read_bytes()
    try:
        tables = tomllib.loads(contents.decode("utf-8-sig"))
        if isinstance(version := tables.get("format"), int | float) and version > FORMAT:
            raise InputError(f"it is in format {version}, which needs a newer SRViewer")
        if version not in range(1, FORMAT + 1):
            raise InputError(f"it lacks the line `format = {FORMAT}`")
        if version == 1:
            tables["files"] = tables.pop("dictionaries", ())
        document = msgspec.convert(tables, Document, strict=False)
        return _from_format_1(document) if version == 1 else document
    except UnicodeDecodeError as error:
        raise InputError(f"{path.name} is not UTF-8 text; save it as that.") from error
    except (tomllib.TOMLDecodeError, msgspec.ValidationError, InputError) as error:
        cause = str(error).replace("`$.", "`").replace(". - at", " - at").rstrip(".")
        raise InputError(f"{path.name} cannot be used as a project: {cause}.") from error


def _from_format_1(document: Document) -> Document:
    """There, an omitted blur was box, all slices had one noise, and a pair assumed `evaluate`."""
    evaluate, enhance = (
        table if "protocol" in table else {"blur": "box", **table}
        for table in (document.evaluate, document.enhance)
    )
    return msgspec.structs.replace(
        document,
        evaluate={"same_noise": True, **evaluate},
        assumed={"basis": "told"} if document.pair else {},
        enhance=enhance,
    )


def _filled(value: Any) -> Any:
    """Drop the keys that have no value, for which TOML has no word."""
    if isinstance(value, dict):
        return {key: _filled(each) for key, each in value.items() if each is not None}
    return list(map(_filled, value)) if isinstance(value, list | tuple) else value
