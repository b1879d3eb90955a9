"""Parallel frames as stacks that run along the normal and pass each place once."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping
from itertools import pairwise

import numpy as np

from srengine.imaging.geometry import UNEVEN
from srengine.io.dicom.frame import PRIVATE_DIFFUSION, Frame

Stacks = list[list[Frame]]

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
FINER_CONTRASTS = ("InversionTime", "FlipAngle", "ConvolutionKernel", "SliceThickness")


def split(frames: Iterable[Frame], key: Callable[[Frame], Hashable]) -> Stacks:
    groups = defaultdict(list)
    for frame in frames:
        groups[key(frame)].append(frame)
    return list(groups.values())


def ordered(frames: list[Frame], basic: bool = False) -> Stacks:
    """With `basic`, only `CONTRASTS` and time tell stacks apart."""
    if not frames[0].position:
        return [frames]
    normal = np.cross(*np.reshape(frames[0].orientation, (2, 3)))
    depths = np.array([frame.position for frame in frames]) @ normal
    levels = np.sort(depths)
    starts = levels[np.diff(levels, prepend=-np.inf) > SAME_PLACE]
    place = dict(zip(frames, np.searchsorted(starts, depths, "right").tolist(), strict=True))
    counts = set(Counter(place.values()).values())
    repeats = max(counts)

    def further(parts: Stacks) -> Stacks:
        return [stack for part in parts for stack in ordered(part, basic)]

    def tells_apart(parts: Stacks) -> bool:
        separates = sum(len({place[frame] for frame in part}) for part in parts) > len(starts)
        # With more values than a place has frames, it varies from slice to slice.
        return separates and len(parts) <= repeats

    if repeats == 1:
        passes = [] if basic else _passes(frames, place, np.diff(starts))
        return further(passes) if len(passes) > 1 else [sorted(frames, key=place.__getitem__)]

    for keyword in CONTRASTS if basic else CONTRASTS + FINER_CONTRASTS:
        if tells_apart(parts := split(frames, lambda frame: frame.text(keyword))):  # noqa: B023
            if keyword != "ImageType":
                parts.sort(key=lambda part: part[0].number(keyword) or 0)
            return further(parts)
        is_next = keyword == "DiffusionBValue" and not basic
        if is_next and tells_apart(parts := split(frames, _diffusion)):
            return further(parts)

    if len(counts) > 1 and not basic:  # counting the visits to each place would mix the stacks
        if len(parts := _by_number(frames, place, repeats)) > 1:
            return further(parts)
        if len(parts := _passes(frames, place, np.diff(starts), shares_places=True)) > 1:
            return further(parts)

    # Nothing but time is left: the n-th visit to each place makes the n-th stack.
    clocks = ("AcquisitionDate", "AcquisitionTime", "FrameAcquisitionDateTime")
    in_time = sorted(frames, key=lambda f: (*map(f.text, clocks), f.number("TriggerTime") or 0))
    visits = sorted(split(in_time, place.__getitem__), key=lambda group: place[group[0]])
    return [[group[n] for group in visits if n < len(group)] for n in range(repeats)]


def _diffusion(frame: Frame) -> Hashable:
    """The gradient's direction, and the b-value where a vendor keeps that to itself."""
    if direction := frame.numbers("DiffusionGradientOrientation", 3):
        return tuple(round(cosine, 3) for cosine in direction)
    maker = frame.text("Manufacturer").upper()
    tags = next((tags for name, tags in PRIVATE_DIFFUSION.items() if maker.startswith(name)), ())
    return tuple(map(frame.raw, tags))


def _by_number(frames: list[Frame], place: Mapping[Frame, int], repeats: int) -> Stacks:
    """Stacks from which files are missing, if the instance numbers still show the pattern."""
    numbers = {frame: int(frame.number("InstanceNumber") or 0) - 1 for frame in frames}
    places = len(set(place.values()))
    if len(set(numbers.values())) < len(frames):
        return []
    # The numbers run through the places and then the stacks, or the other way round.
    for position in (lambda n: divmod(n, places), lambda n: divmod(n, repeats)[::-1]):
        found = {frame: position(number) for frame, number in numbers.items()}  # type: ignore[no-untyped-call]
        pairs = {(place[frame], at) for frame, (_, at) in found.items()}
        if len(pairs) == len({at for _, at in pairs}) == places:
            stack = {frame: number for frame, (number, _) in found.items()}
            return sorted(split(frames, stack.__getitem__), key=lambda part: stack[part[0]])
    return []


def _passes(
    frames: list[Frame], place: Mapping[Frame, int], gaps: np.ndarray, shares_places: bool = False
) -> Stacks:
    """Acquisitions that overlap, kept apart. Those that follow on from each other stay together."""
    if len(gaps) < 2:
        return []
    is_even = not shares_places and np.mean(gaps < gaps.min() * (1 + UNEVEN)) > 0.8
    if is_even and frames[0].text("Modality") != "CT":  # MR interleaves the parts of one stack
        return []
    parts = split(frames, lambda frame: frame.number("AcquisitionNumber"))
    if len(parts) == 1 and not is_even:
        parts = _runs(frames)
    if 2 * len(parts) > len(frames):  # the number counts slices
        return []
    passes: Stacks = []
    covered: set[int] = set()
    for part in parts:
        places = [place[frame] for frame in part]
        span = range(min(places), max(places) + 1)
        if not passes or not covered.isdisjoint(span):
            passes.append([])
            covered.clear()
        passes[-1] += part
        covered.update(span)
    return passes


def _runs(frames: list[Frame]) -> Stacks:
    """The stretches in which numbered frames move one way in even steps, if all are in one."""
    if len({(frame.number("InstanceNumber"), frame.index) for frame in frames}) < len(frames):
        return [frames]
    runs = [frames[:1]]
    for before, frame in pairwise(frames):
        run = runs[-1]
        step = np.subtract(frame.position, before.position)
        usual = np.subtract(run[1].position, run[0].position) if len(run) > 1 else step
        if np.linalg.norm(step - usual) < UNEVEN * np.linalg.norm(usual):
            run.append(frame)
        else:
            runs.append([frame])
    return runs if min(map(len, runs)) >= 3 else [frames]
