"""Where a series' voxels lie in the patient.

Indices are (slice, row, column). Patient coordinates are DICOM's: mm towards the left, the back
and the head. A whole index is a voxel's centre, so n voxels cover the field from −½ to n − ½.
Another number of voxels covers the same field: its outer edges stay put, and its centres move.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Flag, auto
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from srengine.arrays import Pixels, Shape
from srengine.errors import InputError

AXIAL = (1, 0, 0, 0, 1, 0)  # cosines along a row, then down a column
UNEVEN = 0.05  # of a step; rounding in headers moves a slice by less


class Known(Flag):
    """The parts of an affine that the file states. The others are placeholders."""

    NOTHING = 0
    SPACING = auto()
    ORIENTATION = auto()
    POSITION = auto()


class Turn(NamedTuple):
    """A swap of rows and columns or none, then a step of 1 or −1 along each of the three axes."""

    swap: bool = False
    steps: tuple[int, ...] = (1, 1, 1)

    def apply(self, image: Pixels) -> Pixels:
        """Turn one slice."""
        return (image.swapaxes(0, 1) if self.swap else image)[:: self.steps[1], :: self.steps[2]]

    def order(self, count: int) -> range:
        """The old index of each of `count` turned slices."""
        return range(count)[:: self.steps[0]]


@dataclass(frozen=True, eq=False)
class Geometry:
    shape: Shape  # slices, rows, columns
    affine: Pixels  # 4×4, from an index to the patient
    known: Known = Known.SPACING | Known.ORIENTATION | Known.POSITION
    thickness: float | None = None  # of a slice in mm; slices may overlap or leave gaps
    uneven: Pixels | None = None  # each slice's position, if the affine misses any
    spacings: Pixels | None = None  # each slice's spacing, if they differ
    file_axes: Pixels | None = None  # `axes` as a file has them, if it was turned for display

    def __post_init__(self) -> None:
        with np.errstate(all="ignore"):
            if not (np.isfinite(self.affine).all() and abs(np.linalg.det(self.axes)) > 1e-9):
                raise InputError("The geometry does not describe a volume.")

    @classmethod
    def of(
        cls,
        shape: Shape,
        spacing: Sequence[float] | None = None,
        orientation: Sequence[float] | None = None,
        positions: Pixels | None = None,
        thickness: float | None = None,
        pixel_shape: Sequence[float] | None = None,
    ) -> Self:
        """From as much as a header states, in the form of the properties of these names."""
        known = Known.SPACING if spacing else Known.NOTHING
        if orientation:
            known |= Known.ORIENTATION if positions is None else Known.ORIENTATION | Known.POSITION
        across, down = _unit(np.reshape(orientation or AXIAL, (2, 3)).T).T
        affine = np.eye(4)
        affine[:3, :3] = np.c_[np.cross(across, down), down, across]
        height, width = pixel_shape or (1, 1)
        affine[:3, :3] *= (thickness or 1, *(spacing or (height / width, 1)))
        geometry = cls(shape[:3], affine, known, thickness)
        return geometry if positions is None else geometry._at(positions)

    @cached_property
    def axes(self) -> Pixels:
        """The direction of each index, as the columns of a 3×3 matrix."""
        return _unit(self.affine[:3, :3])

    @cached_property
    def spacing(self) -> tuple[float, float] | None:
        """The mm between rows and between columns."""
        return self.pixel_shape if Known.SPACING in self.known else None

    @cached_property
    def pixel_shape(self) -> tuple[float, float]:
        """A pixel's height and width: in mm if the spacing is known, or else only in proportion."""
        _, down, across = np.linalg.norm(self.affine[:3, :3], axis=0).round(12).tolist()
        return down, across

    @cached_property
    def orientation(self) -> tuple[float, ...] | None:
        """The cosines along a row, then down a column."""
        cosines = self.axes[:, [2, 1]].T.ravel()
        return tuple(cosines.tolist()) if Known.ORIENTATION in self.known else None

    @cached_property
    def positions(self) -> Pixels | None:
        """(slices, 3): the centre of each slice's first pixel."""
        if Known.POSITION not in self.known:
            return None
        return self._even_positions() if self.uneven is None else self.uneven

    @property
    def slice_spacing(self) -> float | None:
        """The mm between slices, at right angles to them."""
        is_measured = self.thickness or Known.POSITION in self.known
        return float(self.affine[:3, 0] @ self._normal()) if is_measured else None

    @property
    def is_even(self) -> bool:
        """Whether the affine alone places every slice."""
        if self.uneven is None or self.spacings is not None:
            return self.spacings is None
        error = np.abs(self.uneven - self._even_positions()).max()
        return bool(error <= UNEVEN * np.linalg.norm(self.affine[:3, 0]))

    def only(self, index: int) -> Self:
        """One slice, still in its place."""
        affine = self.affine.copy()
        affine[:3, 0] = self._normal() * (self.thickness or 1)
        if self.positions is not None:
            affine[:3, 3] = self.positions[index]
        if self.spacings is not None:
            affine[:3, 1:3] = self.axes[:, 1:] * self.spacings[index]
        return replace(self, shape=(1, *self.shape[1:]), affine=affine, uneven=None, spacings=None)

    def cropped(self, shape: Shape) -> Self:
        """Without the last slices, rows and columns beyond `shape`."""
        uneven = None if self.uneven is None else self.uneven[: shape[0]]
        spacings = None if self.spacings is None else self.spacings[: shape[0]]
        return replace(self, shape=shape, uneven=uneven, spacings=spacings)

    def resized(self, shape: Shape) -> Self:
        """The same field, divided into `shape` voxels. New slices are as thick as their step."""
        sizes = np.divide(self.shape, shape)
        if not self.spacing:  # a pixel of unknown size stays one unit wide
            sizes[1:] /= sizes[2]
        to_old = np.diag([*sizes, 1.0])
        to_old[:3, 3] = (sizes - 1) / 2
        affine = self.affine @ to_old
        if shape[0] == self.shape[0] and self.spacings is not None:
            moves = (self.spacings * to_old[1:3, 3]) @ self.axes[:, 1:].T
            uneven = None if self.positions is None else self.positions + moves
            spacings = self.spacings * sizes[1:]
            return replace(self, shape=shape, affine=affine, uneven=uneven, spacings=spacings)
        if shape[0] == self.shape[0]:
            moved = affine[:3, 3] - self.affine[:3, 3]
            uneven = None if self.uneven is None else self.uneven + moved
            return replace(self, shape=shape, affine=affine, uneven=uneven)
        if not self.is_even:
            raise InputError("The slices are unevenly spaced, so their number cannot be changed.")
        thickness = self.slice_spacing and self.slice_spacing * float(sizes[0])
        return replace(self, shape=shape, affine=affine, thickness=thickness, uneven=None)

    def turn_to(self, axes: Pixels) -> Turn:
        """The turn that brings the indices closest to the directions in the columns of `axes`."""
        cosines = _unit(axes).T @ self.axes
        swap = abs(cosines[1, 2]) + abs(cosines[2, 1]) > abs(cosines[1, 1]) + abs(cosines[2, 2])
        along = (cosines[:, [0, 2, 1]] if swap else cosines).diagonal()
        return Turn(bool(swap), tuple(-1 if cosine < 0 else 1 for cosine in along))

    def turn_like(self, other: "Geometry") -> Turn:
        """The turn that makes these slices lie as `other`'s do, as far as both know."""
        both = self.known & other.known
        turn = self.turn_to(other.axes) if Known.ORIENTATION in both else Turn()
        return turn if Known.POSITION in both else turn._replace(steps=(1, *turn.steps[1:]))

    def turned(self, turn: Turn) -> Self:
        """The same voxels, indexed as they are after `turn`. The slices must be evenly spaced."""
        order = [0, 2, 1] if turn.swap else [0, 1, 2]
        shape = tuple(self.shape[axis] for axis in order)
        to_old = np.diag([*turn.steps, 1.0])
        to_old[:3, 3] = np.where(np.less(turn.steps, 0), np.subtract(shape, 1), 0)
        affine = self.affine[:, [*order, 3]] @ to_old
        return replace(self, shape=shape, affine=affine, uneven=None, file_axes=self.axes)

    def _at(self, positions: Pixels) -> Self:
        affine = self.affine.copy()
        affine[:3, 3] = positions[0]
        if len(positions) > 1:
            affine[:3, 0] = (positions[-1] - positions[0]) / (len(positions) - 1)
        even = replace(self, affine=affine)
        is_exact = np.allclose(positions, even._even_positions(), rtol=0, atol=1e-9)
        return even if is_exact else replace(even, uneven=positions)

    def _even_positions(self) -> Pixels:
        return self.affine[:3, 3] + np.outer(np.arange(self.shape[0]), self.affine[:3, 0])

    def _normal(self) -> Pixels:
        """The slices' normal, towards the next slice. A gantry's tilt turns it off their axis."""
        normal = _unit(np.cross(self.axes[:, 2], self.axes[:, 1]))
        return normal if normal @ self.axes[:, 0] > 0 else -normal


def _unit(columns: Pixels) -> Pixels:
    return np.asarray(columns / np.linalg.norm(columns, axis=0))
