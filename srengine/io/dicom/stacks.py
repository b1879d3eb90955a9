"""Which frames belong together, and in what order."""

from collections.abc import Callable, Hashable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from srengine.arrays import Pixels
from srengine.imaging.geometry import Geometry
from srengine.io.dicom import placing, values
from srengine.io.dicom.copies import without_copies
from srengine.io.dicom.frame import Frame
from srengine.io.dicom.mosaic import is_left_whole
from srengine.io.dicom.ordering import Stacks, ordered, split
from srengine.io.guards import reading
from srengine.io.series import Series, is_own
from srengine.io.stack import Stack

SAME_PLANE = 5e-4  # the most by which cosines, and spacings in mm, differ within a stack
# Nuclear medicine keeps several images in one file, and these say which a frame belongs to.
VECTORS = (
    "EnergyWindowVector",
    "DetectorVector",
    "PhaseVector",
    "RotationVector",
    "RRIntervalVector",
)


def assemble(frames: list[Frame]) -> list[Series]:
    found = []
    for stacks in stacked(without_copies(frames)):
        for number, stack in enumerate(stacks, start=1):
            name = _name(stack[0], f"{number} of {len(stacks)}" if len(stacks) > 1 else "")
            found.append(_series(name, stack))
    return found


def stacked(frames: list[Frame], basic: bool = False) -> Iterator[Stacks]:
    """The stacks of each DICOM series. `basic` gives those that format-1 projects count."""
    groups = split(sorted(frames, key=_sequence), _series_key)
    for group in sorted(
        groups, key=lambda g: (g[0].text("StudyInstanceUID"), g[0].number("SeriesNumber") or 0)
    ):
        yield [
            stack
            for kind in split(group, _kind)
            for image in ([kind] if basic else split(kind, _image_in_file))
            for parallel in split(image, _plane_finder(basic))
            for stack in ordered(parallel, basic)
        ]


def _sequence(frame: Frame) -> tuple[float, int]:
    return frame.number("InstanceNumber") or 0, frame.index


def _series_key(frame: Frame) -> Hashable:
    if series := frame.text("SeriesInstanceUID"):
        return series
    # An anonymiser has emptied it.
    hints = ("PatientID", "PatientName", "StudyInstanceUID", "FrameOfReferenceUID")
    hints_of_series = ("Modality", "SeriesNumber", "SeriesDescription")
    return frame.instance.file.folder, *map(frame.text, hints + hints_of_series)


def _kind(frame: Frame) -> Hashable:
    return (
        frame.shape,
        values.is_inverted(frame),
        _is_localiser(frame),
        frame.text("EchoNumbers"),
        frame.text("EffectiveEchoTime"),
        frame.text("FrameType"),
        frame.text("FrameOfReferenceUID"),
        bool(frame.position),
        frame.instance if not frame.position and frame.count > 1 else None,  # a clip stays whole
    )


def _image_in_file(frame: Frame) -> Hashable:
    if frame.count == 1 or frame.text("Modality") != "NM":
        return None
    # The phases of a beat are a stack's slices, unless each has slices or views of its own.
    is_gated_volume = frame.has("SliceVector") or frame.has("AngularViewVector")
    vectors = (*VECTORS, "TimeSlotVector") if is_gated_volume else VECTORS
    return frame.instance, *map(frame.entry, vectors)


def _is_localiser(frame: Frame) -> bool:
    return "LOCALIZER" in frame.text("ImageType")


def _plane_finder(basic: bool) -> Callable[[Frame], Hashable]:
    """A key that is the same for frames whose orientation and spacing differ only by rounding."""
    planes: list[tuple[float, ...]] = []

    def find(frame: Frame) -> Hashable:
        # Tomosynthesis is reconstructed in a cone, so each slice has its own spacing.
        is_cone = not basic and frame.position and frame.text("Modality") == "MG"
        own = (*frame.orientation, *(() if is_cone else frame.spacing or ()))
        for plane in planes:
            if len(plane) == len(own) and all(
                abs(a - b) < SAME_PLANE for a, b in zip(plane, own, strict=True)
            ):
                return plane
        planes.append(own)
        return own

    return find


def _name(frame: Frame, part: str) -> str:
    """The series' description or number. A file's name is not used: it is often the patient's."""
    words = (frame.text("Modality") or "DICOM", "series", frame.text("SeriesNumber"))
    name = frame.text("SeriesDescription") or " ".join(words).strip()
    name += " (mosaic, not unpacked)" if is_left_whole(frame) else ""
    if not part:
        return name
    echo = frame.number("EchoTime", "EffectiveEchoTime")
    note = ", localiser" if _is_localiser(frame) else f", TE {echo:g} ms" if echo else ""
    return f"{name} ({part}{note})"


def _series(name: str, frames: list[Frame]) -> Series:
    """A stack as a series. What varies by slice, such as the window, is the middle one's."""
    whole = [frame for frame in frames if frame.instance.pixel_keyword] or frames
    middle = whole[len(whole) // 2]
    dtype = np.result_type(*{_unless_damaged(values.dtype_of, f) or np.dtype("u1") for f in frames})
    padding = _unless_damaged(values.padding, middle)

    def load(index: int) -> Pixels:
        with reading(frames[index].instance.file.name):
            return values.load(frames[index], padding)

    value_range = None
    if middle.get("PhotometricInterpretation") == "PALETTE COLOR":
        value_range = (0, 256**dtype.itemsize - 1)
    elif len(middle.shape) == 3 or (dtype == "u1" and middle.number("BitsStored") == 8):
        value_range = (0, 2 ** int(middle.number("BitsStored") or 8 * dtype.itemsize) - 1)
    who = " ".join(middle.text("PatientName").replace("^", " ").replace("=", " ").split())
    shape = (len(frames), *middle.shape)
    return Series(
        name,
        Stack(shape, dtype, load),
        middle.text("Modality") or "OT",
        _unless_damaged(values.units, middle) or "",
        _geometry(frames, middle),
        padding,
        value_range,
        _unless_damaged(values.window, middle),
        values.is_inverted(middle),
        patient=", ".join(filter(None, (who, middle.text("PatientID")))),
        voi_lut=_unless_damaged(values.voi_lut, middle),
        spacing_note=placing.spacing(middle).note,
        processed=is_own(middle.raw("DerivationDescription")),
        files=tuple(dict.fromkeys(frame.instance.file.path for frame in frames)),
        frames=tuple(frames),
    )


def _geometry(frames: list[Frame], middle: Frame) -> Geometry:
    positions = np.array([frame.position for frame in frames]) if middle.position else None
    step = None if middle.position or middle.count == 1 else middle.number("SpacingBetweenSlices")
    geometry = Geometry.of(
        (len(frames), *middle.shape),
        middle.spacing,
        middle.orientation,
        positions,
        abs(step or middle.number("SliceThickness") or 0) or None,
        placing.pixel_shape(middle),
    )
    if not middle.spacing:
        return geometry
    spacings = np.array([frame.spacing or middle.spacing for frame in frames])
    is_same = np.ptp(spacings, axis=0).max() < 1e-3 * spacings.min()
    return (
        geometry
        if is_same or middle.text("Modality") != "MG"
        else replace(geometry, spacings=spacings)
    )


def _unless_damaged(describe: Callable[[Frame], Any], frame: Frame) -> Any:
    """`describe(frame)`, or None if that fails. Loading the slice will tell what is wrong."""
    try:
        return describe(frame)
    except Exception:
        return None
