"""Which frames belong together, and in what order."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable
from typing import Any

import numpy as np

from srengine.arrays import Pixels
from srengine.imaging.geometry import Geometry
from srengine.io.dicom import values
from srengine.io.dicom.frame import Frame
from srengine.io.guards import reading
from srengine.io.series import Series
from srengine.io.stack import Stack

SAME_PLANE = 5e-4  # the most by which cosines, and spacings in mm, differ within a stack
SAME_PLACE = 0.005  # mm along the normal
# What may tell apart the frames at one place, most telling first.
CONTRASTS = (
    "ImageType",
    "EchoTime",
    "StackID",
    "TemporalPositionIdentifier",
    "TemporalPositionIndex",
    "DiffusionBValue",
    "AcquisitionNumber",
    "NominalCardiacTriggerDelayTime",
    "TriggerTime",
)


def assemble(frames: list[Frame]) -> list[Series]:
    found = []
    groups = _split(sorted(frames, key=_sequence), _series_key)
    for group in sorted(
        groups, key=lambda g: (g[0].text("StudyInstanceUID"), g[0].number("SeriesNumber") or 0)
    ):
        stacks = [
            stack
            for kind in _split(group, _kind)
            for parallel in _split(kind, _plane_finder())
            for stack in _ordered(parallel)
        ]
        for number, stack in enumerate(stacks, start=1):
            name = _name(stack[0], f"{number} of {len(stacks)}" if len(stacks) > 1 else "")
            found.append(_series(name, stack))
    return found


def _split(frames: Iterable[Frame], key: Callable[[Frame], Hashable]) -> list[list[Frame]]:
    groups = defaultdict(list)
    for frame in frames:
        groups[key(frame)].append(frame)
    return list(groups.values())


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


def _is_localiser(frame: Frame) -> bool:
    return "LOCALIZER" in frame.text("ImageType")


def _plane_finder() -> Callable[[Frame], Hashable]:
    """A key that is the same for frames whose orientation and spacing differ only by rounding."""
    planes: list[tuple[float, ...]] = []

    def find(frame: Frame) -> Hashable:
        own = (*frame.orientation, *(frame.spacing or ()))
        for plane in planes:
            if len(plane) == len(own) and all(
                abs(a - b) < SAME_PLANE for a, b in zip(plane, own, strict=True)
            ):
                return plane
        planes.append(own)
        return own

    return find


def _ordered(frames: list[Frame]) -> list[list[Frame]]:
    """Parallel frames as stacks that run along the normal and pass each place once."""
    if not frames[0].position:
        return [frames]
    normal = np.cross(*np.reshape(frames[0].orientation, (2, 3)))
    depths = np.array([frame.position for frame in frames]) @ normal
    levels = np.sort(depths)
    starts = levels[np.diff(levels, prepend=-np.inf) > SAME_PLACE]
    place = dict(zip(frames, np.searchsorted(starts, depths, "right").tolist(), strict=True))
    repeats = max(Counter(place.values()).values())
    if repeats == 1:
        return [sorted(frames, key=place.__getitem__)]

    for keyword in CONTRASTS:
        parts = _split(frames, lambda frame: frame.text(keyword))  # noqa: B023
        separates = sum(len({place[frame] for frame in part}) for part in parts) > len(starts)
        # With more values than a place has frames, it varies from slice to slice.
        if separates and len(parts) <= repeats:
            if keyword != "ImageType":
                parts.sort(key=lambda part: part[0].number(keyword) or 0)
            return [stack for part in parts for stack in _ordered(part)]

    # Nothing but time is left: the n-th visit to each place makes the n-th stack.
    clocks = ("AcquisitionDate", "AcquisitionTime", "FrameAcquisitionDateTime")
    in_time = sorted(frames, key=lambda f: (*map(f.text, clocks), f.number("TriggerTime") or 0))
    visits = sorted(_split(in_time, place.__getitem__), key=lambda group: place[group[0]])
    return [[group[n] for group in visits if n < len(group)] for n in range(repeats)]


def _name(frame: Frame, part: str) -> str:
    """The series' description or number. A file's name is not used: it is often the patient's."""
    words = (frame.text("Modality") or "DICOM", "series", frame.text("SeriesNumber"))
    name = frame.text("SeriesDescription") or " ".join(words).strip()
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
    thickness = middle.number("SliceThickness")
    shape = (len(frames), *middle.shape)
    positions = np.array([frame.position for frame in frames]) if middle.position else None
    geometry = Geometry.of(
        shape, middle.spacing, middle.orientation, positions, abs(thickness) if thickness else None
    )
    return Series(
        name,
        Stack(shape, dtype, load),
        middle.text("Modality") or "OT",
        values.units(middle),
        geometry,
        padding,
        value_range,
        _unless_damaged(values.window, middle),
        values.is_inverted(middle),
        patient=", ".join(filter(None, (who, middle.text("PatientID")))),
        voi_lut=_unless_damaged(values.voi_lut, middle),
        files=tuple(dict.fromkeys(frame.instance.file.path for frame in frames)),
        frames=tuple(frames),
    )


def _unless_damaged(describe: Callable[[Frame], Any], frame: Frame) -> Any:
    """`describe(frame)`, or None if that fails. Loading the slice will tell what is wrong."""
    try:
        return describe(frame)
    except Exception:
        return None
