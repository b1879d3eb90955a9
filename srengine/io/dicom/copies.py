"""Second copies of a file."""

from collections.abc import Callable, Hashable
from operator import attrgetter

from xxhash import xxh3_128_digest

from srengine.io.dicom.frame import Frame
from srengine.io.dicom.instance import Instance
from srengine.io.dicom.ordering import split


def without_copies(frames: list[Frame]) -> list[Frame]:
    """A copy has the same UID, number, place and pixels. Some anonymisers give all one UID."""
    firsts = [group[0] for group in split(frames, attrgetter("instance"))]
    namesakes = [group for group in split(firsts, _name) if len(group) > 1 and _name(group[0])]
    copies: set[Instance] = set()
    for same_name in namesakes:
        for group in split(same_name, _place):
            kept = _distinct(_distinct(group, _file_digest), _pixel_digest)
            copies |= {frame.instance for frame in group if frame not in kept}
    return [frame for frame in frames if frame.instance not in copies]


def _name(frame: Frame) -> bytes:
    return frame.raw("SOPInstanceUID").strip(b"\0 ")


def _place(frame: Frame) -> Hashable:
    return frame.text("SeriesInstanceUID"), frame.number("InstanceNumber"), frame.position


def _distinct(frames: list[Frame], digest: Callable[[Frame], bytes]) -> list[Frame]:
    """The first with each digest. A damaged one gives way to those that are whole."""
    found: dict[bytes, Frame] = {}
    for frame in frames if len(frames) > 1 else ():
        try:
            found.setdefault(digest(frame), frame)
        except Exception:
            continue
    return list(found.values()) or frames[:1]


def _file_digest(frame: Frame) -> bytes:
    with frame.instance.file.open() as stream:
        return b"".join(map(xxh3_128_digest, iter(lambda: stream.read(2**24), b"")))


def _pixel_digest(frame: Frame) -> bytes:
    """A copy may have been compressed on its way."""
    ends = (frame.instance.stored(index) for index in {0, frame.count // 2, frame.count - 1})
    return b"".join(xxh3_128_digest(image.astype(float).tobytes()) for image in ends)
