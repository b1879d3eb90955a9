"""What every reader returns, and what every writer is told."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from srengine import __version__
from srengine.arrays import Pixels
from srengine.degradation import Degradation
from srengine.errors import InputError
from srengine.imaging.geometry import Geometry
from srengine.io.stack import Stack
from srengine.system.files import version

if TYPE_CHECKING:
    from srengine.io.dicom.frame import Frame


SliceAxis = Literal["i", "j", "k", "sagittal", "coronal", "axial"]

UNPLACED = Geometry.of((1, 1, 1))
MAKER = "SRViewer"


class Cut(NamedTuple):
    """How slices were cut from a file that holds a volume."""

    axis: SliceAxis  # the file's voxel axis across them: i, j or k
    is_chosen: bool  # the file alone would have been cut along another
    volumes: int  # in the file
    affine: Pixels  # from the file's (i, j, k) to the patient
    header: Any  # a NIfTI's


@dataclass(frozen=True, eq=False)
class Series:
    """Slices of one size. Values are in the modality's units; display settings are kept apart.

    `spacing`, `orientation` and `positions` are its geometry's, and None if the file omits them.
    """

    name: str  # never the patient's
    pixels: Pixels | Stack  # (slices, rows, columns[, channels])
    modality: str = ""  # DICOM's code; empty for an ordinary image
    units: str = ""
    geometry: Geometry = field(default=UNPLACED, repr=False)
    padding: float | None = None  # the value of pixels that are not part of the image
    value_range: tuple[float, float] | None = None  # black and white, where the format fixes them
    window: tuple[float, float] | None = None  # the lowest and highest value to display
    inverted: bool = False  # the lowest value is displayed white
    patient: str = field(default="", repr=False)  # name and ID, for display
    voi_lut: Callable[[Pixels], Pixels] | None = None  # values to 0…1, where a window will not do
    spacing_note: str = ""  # where the spacing holds, if not in the patient: "at the detector"
    processed: bool = False  # this program wrote it, so its pixels were not acquired

    # For the writers: the files to leave alone, and each DICOM slice's origin.
    files: tuple[Path, ...] = field(default=(), repr=False)
    frames: "tuple[Frame, ...]" = field(default=(), repr=False)
    cut: Cut | None = field(default=None, repr=False)
    parts: "tuple[Series, ...]" = field(default=(), repr=False)  # the numbered files of a stack
    entry: str = field(default="", repr=False)  # the path of a file that is not DICOM, in any zip
    pages: tuple[int, ...] = field(default=(), repr=False)  # each slice's, in a TIFF
    # For projects: what each file was like when it was read.
    versions: Mapping[Path, object] = field(default_factory=dict, repr=False)

    def __post_init__(self) -> None:
        if len(self.versions) != len(self.files):
            object.__setattr__(self, "versions", {file: version(file) for file in self.files})
        if self.geometry.shape != self.pixels.shape[:3]:
            if self.geometry.known:
                raise InputError(f"The geometry of {self.name} does not fit its pixels.")
            object.__setattr__(self, "geometry", Geometry.of(self.pixels.shape))

    @property
    def spacing(self) -> tuple[float, float] | None:
        return self.geometry.spacing

    @property
    def orientation(self) -> tuple[float, ...] | None:
        return self.geometry.orientation

    @property
    def positions(self) -> Pixels | None:
        return self.geometry.positions

    def spacing_of(self, index: int) -> tuple[float, float] | None:
        """That of one slice. In tomosynthesis each has its own."""
        return self.spacing if self.geometry.spacings is None else self.geometry.only(index).spacing

    def image(self, index: int) -> Pixels:
        """One slice as results are scored against it: with padding, NaN and infinity filled in."""
        from srengine.imaging.outliers import fill_gaps, without_padding  # SciPy is slow to import

        return without_padding(fill_gaps(self.pixels[index]), self.padding)

    def only(self, index: int) -> "Series":
        """One slice as a series of its own, still in its place in the patient."""
        return replace(
            self,
            pixels=self.pixels[index][None],
            geometry=self.geometry.only(index),
            frames=self.frames and (self.frames[index],),
            parts=self.parts and (self.parts[index],),
            pages=self.pages and (self.pages[index],),
        )


def is_own(description: object) -> bool:
    """Whether a header's text holds a `Derivation` of any version."""
    return bool(re.search(rf"{MAKER} \S+ super-resolution", str(description)))


class Contents(list[Series]):
    """The series that a path holds, how many other files were passed over, and a sentence on each
    of those that could not be read. `copies` counts the second copies of DICOM files."""

    def __init__(
        self,
        series: Iterable[Series] = (),
        skipped: int = 0,
        unreadable: Iterable[str] = (),
        copies: int = 0,
    ) -> None:
        super().__init__(series)
        self.skipped, self.unreadable, self.copies = skipped, list(unreadable), copies


@dataclass(frozen=True)
class Derivation:
    """How a result was made: the arguments that `reconstruct` was given."""

    method: str
    degradation: Degradation
    parameters: Mapping[str, Any] = field(default_factory=dict)
    deidentified: bool = False

    @property
    def title(self) -> str:
        """The ratio and the method, such as "x2 amdl". A method's file is not named."""
        ratio = self.degradation.find("scale").format(self.degradation.scale)
        return f"x{ratio} {self._method()}"

    def __str__(self) -> str:
        """The description for a file's header, in ASCII and without the user's paths."""
        from srengine.methods import METHODS  # reading files must not wait for Numba

        described = METHODS[self.method].defaults.describe() if self.method in METHODS else []
        harmless = {each.name for each in described if each.kind is not Path}
        parts = [self.title]
        if self.method not in ("bicubic", "onnx"):  # which assume nothing
            parts = [self._method(), self.degradation.assumption()]
        for name, value in self.parameters.items():
            if name in harmless or not isinstance(value, str | Path):
                parts.append(f"{name}={'auto' if value is None else value}")
            elif value:
                parts.append(f"{name}=custom")
        text = f"{MAKER} {__version__} super-resolution, for research: {', '.join(parts)}"
        return text.replace("×", "x").replace("σ", "sigma").encode("ascii", "replace").decode()

    def _method(self) -> str:
        return "custom" if Path(self.method).suffix or Path(self.method).parts[1:] else self.method
