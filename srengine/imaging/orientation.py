"""Which way the patient lies in a slice."""

from collections.abc import Sequence
from typing import NamedTuple

OBLIQUE = 0.25  # a direction's lesser components are named from this cosine on


class Sides(NamedTuple):
    left: str
    right: str
    top: str
    bottom: str


def sides(orientation: Sequence[float]) -> Sides:
    """The letters for each edge of the image, from DICOM's six direction cosines."""
    across, down = orientation[:3], orientation[3:]
    return Sides(_letters(across, -1), _letters(across, 1), _letters(down, -1), _letters(down, 1))


def _letters(direction: Sequence[float], sign: int) -> str:
    axes = sorted(zip(direction, ("RL", "AP", "FH"), strict=True), key=lambda axis: -abs(axis[0]))
    return "".join(ends[int(sign * cosine > 0)] for cosine, ends in axes if abs(cosine) > OBLIQUE)
