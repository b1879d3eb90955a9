"""What turns stored values into quantities, restated for a result's stored values."""

from collections.abc import Iterable
from contextlib import suppress
from copy import deepcopy
from typing import Any

import numpy as np
from pydicom.dataset import Dataset
from pydicom.tag import Tag

from srengine.io.dicom import values
from srengine.io.dicom.encoding import Encoding
from srengine.io.dicom.frame import Frame
from srengine.io.dicom.items import item, taken
from srengine.io.dicom.real_world import map_of

# A private attribute is a group, its creator and an offset.
Private = tuple[int, str, int]
SCALE_INTERCEPT, SCALE_SLOPE = ((0x2005, "Philips MR Imaging DD 001", n) for n in (0x0D, 0x0E))
PHILIPS_FRAME = 0x2005, "Philips MR Imaging DD 005", 0x0F  # holds those two in enhanced files
# These do not depend on how the values are stored: Philips' factors follow the rescale.
FOR_SUV = {
    (0x7053, "Philips PET Private Group", 0x00): "DS",  # to SUV
    (0x7053, "Philips PET Private Group", 0x09): "DS",  # to Bq/ml
    (0x0009, "GEMS_PETD_01", 0x0D): "DT",  # the time that the decay is corrected to
    (0x0071, "SIEMENS MED PT", 0x22): "DT",  # likewise
}
OF_A_MAP = (
    "LUTExplanation",
    "LUTLabel",
    "MeasurementUnitsCodeSequence",
    "QuantityDefinitionSequence",
)


def restate(header: Dataset, frame: Frame, encoding: Encoding) -> None:
    """Add the real-world maps and the makers' own factors of `frame` to `header`."""
    for private, vr in FOR_SUV.items():
        with suppress(Exception):  # what cannot be parsed cannot be passed on
            if value := _private(frame.scopes, private):
                _add(
                    header,
                    private,
                    vr,
                    value.decode().strip("\0 ") if isinstance(value, bytes) else value,
                )

    if mapped := map_of(frame):  # the result's values are this quantity
        header.RealWorldValueMappingSequence = [
            _map(mapped.pieces[0], encoding.slope, encoding.intercept, encoding)
        ]
    if values.is_tabulated(frame) or (frame.get("ModalityLUTSequence") and not mapped):
        return  # no line leads back to the source's stored values
    slope, intercept = values.rescale(frame)
    step, start = encoding.slope / slope, (encoding.intercept - intercept) / slope
    # The source would have stored a level of the result as `step * level + start`.
    for other in frame.get("RealWorldValueMappingSequence") or []:
        factor, offset = other.get("RealWorldValueSlope"), other.get("RealWorldValueIntercept") or 0
        if factor and not (mapped and other in mapped.pieces):
            restated = _map(other, factor * step, factor * start + offset, encoding)
            header.setdefault("RealWorldValueMappingSequence", []).value.append(restated)
    with suppress(Exception):
        _restate_philips(header, frame, step, start)


def _map(source: Dataset, slope: float, intercept: float, encoding: Encoding) -> Dataset:
    made = item(RealWorldValueSlope=slope, RealWorldValueIntercept=intercept)
    made.update(taken(deepcopy(source), *OF_A_MAP))
    made.remove_private_tags()
    limits = np.iinfo(encoding.dtype)
    vr = "SS" if limits.min else "US"
    made.add_new("RealWorldValueFirstValueMapped", vr, int(limits.min))
    made.add_new("RealWorldValueLastValueMapped", vr, int(limits.max))
    return made


def _restate_philips(header: Dataset, frame: Frame, step: float, start: float) -> None:
    """Philips' signal is (stored − scale intercept) / scale slope, which compares between scans."""
    groups = (frame.get("PerFrameFunctionalGroupsSequence") or [])[frame.index :][:1]
    scopes = [*frame.scopes, *(_private(groups, PHILIPS_FRAME) or [])]
    slope, intercept = (
        float(np.frombuffer(value, "<f4")[0] if isinstance(value, bytes) else value or 0)
        for value in (_private(scopes, SCALE_SLOPE), _private(scopes, SCALE_INTERCEPT))
    )
    if slope:
        _add(header, SCALE_SLOPE, "FL", slope / step)
        _add(header, SCALE_INTERCEPT, "FL", (intercept - start) / step)


def restate_by_frame(header: Dataset, frames: Iterable[Frame], encoding: Encoding) -> None:
    """Where the frames of one file differ in these, each gets its own in its functional groups."""
    owns = []
    for frame in frames:
        owns.append(own := Dataset())
        restate(own, frame, encoding)
    if all(own == owns[0] for own in owns):
        return
    for tag in list(owns[0].keys()):
        del header[tag]
    for own, groups in zip(owns, header.PerFrameFunctionalGroupsSequence, strict=True):
        groups.update(taken(own, "RealWorldValueMappingSequence"))
        if _private([own], SCALE_SLOPE):
            _add(groups, PHILIPS_FRAME, "SQ", [own])


def _private(scopes: list[Dataset], private: Private) -> Any:
    """Its value in the last scope that has it. Anonymisers often remove its creator."""
    group, creator, offset = private
    for scope in reversed(scopes):
        creators = {
            str(scope[tag].value).strip().upper(): tag.element
            for tag in list(scope.keys())
            if tag.group == group and tag.is_private_creator
        }
        is_usual = not creators and "PHILIPS" in creator.upper()  # whose groups are its own
        block = creators.get(creator.upper(), 0x10 if is_usual else None)
        if block and (tag := Tag(group, block << 8 | offset)) in scope:
            return scope[tag].value
    return None


def _add(header: Dataset, private: Private, vr: str, value: Any) -> None:
    """In the block that its maker uses, since many programs never look at the creator."""
    group, creator, offset = private
    block = 0x14 if private == PHILIPS_FRAME else 0x10
    header.add_new(Tag(group, block), "LO", creator)
    header.add_new(Tag(group, block << 8 | offset), vr, value)
