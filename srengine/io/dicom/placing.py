"""Where a frame lies and how large its pixels are, wherever its kind of image says so."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from srengine.imaging.geometry import AXIAL
from srengine.io.guards import Unreadable

if TYPE_CHECKING:
    from srengine.io.dicom.frame import Frame

Numbers = tuple[float, ...]

AT_DETECTOR = "at the detector"
OTHER_SPACINGS = {
    "ImagerPixelSpacing": AT_DETECTOR,
    "ImagePlanePixelSpacing": AT_DETECTOR,
    "NominalScannedPixelSpacing": "on the film",
}
PROJECTIONS = ("CR", "DX", "MG", "XA", "RF", "IO", "PX")
# An ultrasound region's formats, and its code for centimetres.
TISSUE, M_MODE, SPECTRUM, CENTIMETRES = 1, 2, 3, 3


class Spacing(NamedTuple):
    mm: tuple[float, float] | None = None  # between rows and between columns
    note: str = ""  # where that holds, if not in the patient


def spacing(frame: "Frame") -> Spacing:
    """PS3.3 10.7.1.1: a projection's Pixel Spacing is the patient's only if it was calibrated."""
    stated = _lengths(frame, "PixelSpacing")
    if stated and (frame.position or frame.text("PixelSpacingCalibrationType")):
        return Spacing(stated)
    for keyword, note in OTHER_SPACINGS.items():
        if other := _lengths(frame, keyword):
            is_corrected = stated and not np.allclose(stated, other, rtol=1e-4, atol=0)
            return Spacing(stated) if is_corrected else Spacing(other, note)
    if stated and frame.text("Modality") in PROJECTIONS:
        return Spacing(stated, f"perhaps {AT_DETECTOR}")
    return Spacing(stated or _ultrasound_spacing(frame))


def _lengths(frame: "Frame", keyword: str) -> tuple[float, float] | None:
    lengths = frame.numbers(keyword, 2)
    return (lengths[0], lengths[1]) if lengths and min(lengths) > 0 else None


def pixel_shape(frame: "Frame") -> tuple[float, float] | None:
    return _lengths(frame, "PixelAspectRatio")


def _ultrasound_spacing(frame: "Frame") -> tuple[float, float] | None:
    """PS3.3 C.8.5.5: the regions' scale, if they agree on one and none has time as an axis."""
    scales = set()
    try:
        for region in frame.get("SequenceOfUltrasoundRegions") or []:
            if region.RegionSpatialFormat in (M_MODE, SPECTRUM):
                return None
            units = {region.PhysicalUnitsXDirection, region.PhysicalUnitsYDirection}
            if region.RegionSpatialFormat == TISSUE and units == {CENTIMETRES}:
                corner = region.RegionLocationMaxY1, region.RegionLocationMaxX1
                if np.greater(corner, frame.shape[:2]).any():  # the image was shrunk afterwards
                    return None
                steps = region.PhysicalDeltaY, region.PhysicalDeltaX
                scales.add(tuple(round(10 * abs(step), 9) for step in steps))
    except Exception:  # the pixels are right without it
        return None
    down, across = scales.pop() if len(scales) == 1 else (0, 0)
    return (down, across) if 0 < down * across < np.inf else None


def place(frame: "Frame", has_own_position: bool) -> tuple[Numbers, Numbers]:
    """The orientation and the position, each empty if it is not known."""
    orientation = frame.numbers("ImageOrientationPatient", 6)
    if not (orientation and _is_orthonormal(orientation)):
        return (), ()
    first = frame.numbers("ImagePositionPatient", 3)
    if not first or has_own_position:
        return orientation, first
    depth = _depth(frame, orientation, first)
    if depth is None:
        return orientation, ()
    return orientation, along(first, np.cross(orientation[:3], orientation[3:]), depth)


def along(start: Numbers, direction: Numbers | np.ndarray, distance: float) -> Numbers:
    return tuple(np.add(start, np.multiply(direction, distance)).tolist())


def _depth(frame: "Frame", orientation: Numbers, first: Numbers) -> float | None:
    """The mm from the first frame along the normal, in a file without functional groups."""
    if frame.has("GridFrameOffsetVector"):
        # PS3.3 C.8.8.3.2: the offsets start at 0, or are the z of axial planes.
        offsets = frame.numbers("GridFrameOffsetVector", frame.count)
        is_axial = np.allclose(orientation, AXIAL, atol=1e-3)
        if not offsets or (offsets[0] and not (is_axial and abs(offsets[0] - first[2]) < 0.01)):
            raise Unreadable("the offsets of its dose planes do not fit its position and frames")
        return offsets[frame.index] - offsets[0]
    # PS3.3 C.8.4.15: the step's sign says on which side of the first slice the others lie.
    step = frame.number("SpacingBetweenSlices")
    if step and "RECON" in frame.text("ImageType") and frame.text("Modality") == "NM":
        return step * ((frame.entry("SliceVector") or frame.index + 1) - 1)
    return None


def _is_orthonormal(cosines: Numbers) -> bool:
    a, b, c, d, e, f = cosines
    errors = (a * a + b * b + c * c - 1, d * d + e * e + f * f - 1, a * d + b * e + c * f)
    return max(map(abs, errors)) < 0.05
