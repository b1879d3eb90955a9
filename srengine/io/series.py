"""What every reader returns, and what every writer is told."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from srengine import __version__
from srengine.arrays import Pixels
from srengine.degradation import Degradation
from srengine.io.stack import Stack

if TYPE_CHECKING:
    from srengine.io.dicom.frame import Frame


@dataclass(frozen=True, eq=False)
class Series:
    """Slices of one size. Values are in the modality's units; display settings are kept apart.

    Patient coordinates are DICOM's: mm towards the left, the back and the head.
    """

    name: str  # never the patient's
    pixels: Pixels | Stack  # (slices, rows, columns[, channels])
    modality: str = ""  # DICOM's code; empty for an ordinary image
    units: str = ""
    spacing: tuple[float, float] | None = None  # mm between rows and between columns
    padding: float | None = None  # the value of pixels that are not part of the image
    value_range: tuple[float, float] | None = None  # black and white, where the format fixes them
    window: tuple[float, float] | None = None  # the lowest and highest value to display
    inverted: bool = False  # the lowest value is displayed white
    orientation: tuple[float, ...] | None = None  # cosines along a row, then down a column
    positions: Pixels | None = None  # (slices, 3): the centre of each slice's first pixel
    patient: str = field(default="", repr=False)  # name and ID, for display
    voi_lut: Callable[[Pixels], Pixels] | None = None  # values to 0…1, where a window will not do
    thickness: float | None = None  # of a slice, in mm

    # For the writers: the files to leave alone, each DICOM slice's origin, a NIfTI's voxel axes.
    files: tuple[Path, ...] = field(default=(), repr=False)
    frames: "tuple[Frame, ...]" = field(default=(), repr=False)
    voxel_axes: Pixels | None = field(default=None, repr=False)

    def only(self, index: int) -> "Series":
        """One slice as a series of its own, still in its place in the patient."""
        return replace(
            self,
            pixels=self.pixels[index][None],
            positions=None if self.positions is None else self.positions[[index]],
            frames=self.frames and (self.frames[index],),
        )


class Contents(list[Series]):
    """The series that a path holds, how many other files were passed over, and a sentence on each
    of those that could not be read."""

    def __init__(
        self, series: Iterable[Series] = (), skipped: int = 0, unreadable: Iterable[str] = ()
    ) -> None:
        super().__init__(series)
        self.skipped, self.unreadable = skipped, list(unreadable)


@dataclass(frozen=True)
class Derivation:
    """How a result was made: the arguments that `reconstruct` was given."""

    method: str
    degradation: Degradation
    parameters: Mapping[str, Any] = field(default_factory=dict)

    def __str__(self) -> str:
        """For a file's header: ASCII, and without the user's paths."""
        from srengine.methods import METHODS  # reading files must not wait for Numba

        described = METHODS[self.method].defaults.describe() if self.method in METHODS else []
        harmless = {each.name for each in described if each.kind is not Path}
        settings = [*self.degradation.optics(), ("noise", self.degradation.noise)]
        for name, value in self.parameters.items():
            if name in harmless or not isinstance(value, str | Path):
                settings.append((name, value))
            elif value:
                settings.append((name, "custom"))
        listed = ", ".join(f"{name}={'auto' if v is None else v}" for name, v in settings)
        return f"SRViewer {__version__} super-resolution, for research: {self.method}, {listed}"
