"""One frame's attributes, wherever its file keeps them."""

from collections.abc import Sequence
from functools import cache, cached_property, lru_cache
from itertools import chain
from math import isfinite
from typing import Any

from pydicom.datadict import dictionary_VR, keyword_dict
from pydicom.dataelem import DataElement, RawDataElement, convert_raw_data_element
from pydicom.dataset import Dataset
from pydicom.multival import MultiValue
from pydicom.tag import BaseTag

from srengine.arrays import Pixels
from srengine.io.dicom import placing
from srengine.io.dicom.instance import Instance
from srengine.io.guards import DAMAGED, Unreadable, check_shape
from srengine.io.sources import File

# All that is kept of a header while a series is open.
KEYWORDS = """
    PatientName PatientID StudyInstanceUID SeriesInstanceUID SeriesNumber SeriesDescription
    FrameOfReferenceUID Modality ImageType FrameType InstanceNumber AcquisitionNumber
    AcquisitionDate AcquisitionTime FrameAcquisitionDateTime TriggerTime
    NominalCardiacTriggerDelayTime TemporalPositionIdentifier TemporalPositionIndex StackID
    ConvolutionKernel AcquisitionMatrix PercentPhaseFieldOfView
    EchoNumbers EchoTime EffectiveEchoTime DiffusionBValue
    ImagePositionPatient ImageOrientationPatient SliceThickness
    PixelSpacing ImagerPixelSpacing NominalScannedPixelSpacing
    Rows Columns NumberOfFrames SamplesPerPixel PhotometricInterpretation PlanarConfiguration
    BitsAllocated BitsStored PixelRepresentation ExtendedOffsetTable ExtendedOffsetTableLengths
    PixelPaddingValue PixelPaddingRangeLimit FloatPixelPaddingValue DoubleFloatPixelPaddingValue
    RescaleSlope RescaleIntercept RescaleType Units ModalityLUTSequence
    WindowCenter WindowWidth VOILUTFunction VOILUTSequence PresentationLUTShape
    DerivationDescription BurnedInAnnotation
    SOPInstanceUID Manufacturer InversionTime FlipAngle HighBit ICCProfile
    DiffusionGradientOrientation DiffusionGradientDirectionSequence RealWorldValueMappingSequence
    PixelSpacingCalibrationType ImagePlanePixelSpacing PixelAspectRatio SpacingBetweenSlices
    DoseGridScaling DoseUnits GridFrameOffsetVector SequenceOfUltrasoundRegions
    DetectorInformationSequence EnergyWindowVector DetectorVector PhaseVector RotationVector
    RRIntervalVector TimeSlotVector SliceVector AngularViewVector
    SharedFunctionalGroupsSequence PerFrameFunctionalGroupsSequence
"""
TAGS = {keyword: BaseTag(keyword_dict[keyword]) for keyword in KEYWORDS.split()}
# Each maker's b-value and gradient direction.
PRIVATE_DIFFUSION = {
    "SIEMENS": (0x0019100C, 0x0019100E),
    "GE": (0x00431039, 0x001910BB, 0x001910BC, 0x001910BD),
    "PHILIPS": (0x20011003, 0x200510B0, 0x200510B1, 0x200510B2),
    "UIH": (0x00651009, 0x00651037),
}
UIH_TILES = 0x00651050
KEPT = [*map(int, TAGS.values()), *chain(*PRIVATE_DIFFUSION.values()), UIH_TILES]
KEPT += (tag for keyword, tag in keyword_dict.items() if "PaletteColorLookupTable" in keyword)
# Converting these takes the header's character set or pixel representation.
NEED_CONTEXT = {"PatientName", "PatientID", "SeriesDescription"}
NEED_CONTEXT |= {keyword for keyword in TAGS if keyword.endswith("Sequence")}


class Frame:
    def __init__(self, instance: Instance, index: int) -> None:
        self.instance, self.index = instance, index
        header = instance.header
        self.scopes = [header]  # each overrides those before it
        self._elements = _by_tag(header)
        shared = self.get("SharedFunctionalGroupsSequence") or []
        own = self.get("PerFrameFunctionalGroupsSequence") or []
        for groups in [*shared[:1], *([own[index]] if own else [])]:
            for tag in groups.keys():  # noqa: SIM118  (iterating would parse the private ones)
                if not tag.is_private and groups[tag].VR == "SQ" and groups[tag].value:
                    self._enter(groups[tag].value[0])
                    self._elements[int(tag)] = groups[tag]  # value maps have several items
        if own and (directions := self.get("DiffusionGradientDirectionSequence")):
            self._enter(directions[0])
        if self.has("DetectorInformationSequence"):
            self._take_place_of_detector()
        # Without functional groups, one position cannot be that of several frames.
        self.orientation, self.position = placing.place(self, bool(own) or self.count == 1)

    def _enter(self, scope: Dataset) -> None:
        self.scopes.append(scope)
        self._elements |= _by_tag(scope)

    def _take_place_of_detector(self) -> None:
        """Nuclear medicine keeps it there (PS3.3 C.8.4.11). A turning detector has no one place."""
        detectors, kind = self.get("DetectorInformationSequence") or [], self.text("ImageType")
        keywords = [
            "ImageOrientationPatient",
            *(["ImagePositionPatient"] if "RECON" in kind else []),
        ]
        number = self.entry("DetectorVector") or 1
        if number <= len(detectors) and ("RECON" in kind or "TOMO" not in kind):
            item = detectors[number - 1]
            self._elements |= {keyword_dict[k]: item[k] for k in keywords if item.get(k)}

    def stored(self) -> Pixels:
        return self.instance.stored(self.index)

    def has(self, keyword: str) -> bool:
        return keyword_dict[keyword] in self._elements

    def raw(self, name: str | int) -> bytes:
        """An attribute's bytes, by keyword or tag, where they need only be compared."""
        element = self._elements.get(keyword_dict[name] if isinstance(name, str) else name)
        value = b"" if element is None or element.value is None else element.value
        return value if isinstance(value, bytes) else str(value).encode()

    def entry(self, vector: str) -> int | None:
        """This frame's entry in one of nuclear medicine's vectors."""
        entries = _listed(self.get(vector))
        return int(entries[self.index]) if self.index < len(entries) else None

    def get(self, keyword: str) -> Any:
        """An attribute's value, or None if it is absent or empty."""
        element = self._elements.get(keyword_dict[keyword])
        if not isinstance(element, RawDataElement):
            return None if element is None or element.is_empty else element.value
        if keyword in NEED_CONTEXT:
            value = next(s for s in reversed(self.scopes) if element.tag in s)[element.tag].value
            return value or None
        return _convert(keyword, element.VR, element.value, element.is_little_endian)

    def text(self, keyword: str) -> str:
        try:
            value = self.get(keyword)
        except Exception:  # one garbled attribute must not cost the folder
            return "?"
        return "" if value is None else "\\".join(map(str, _listed(value))).strip()

    def numbers(self, keyword: str, count: int) -> tuple[float, ...]:
        """The first `count` values, or none if they are not all there and numbers."""
        element = self._elements.get(keyword_dict[keyword])
        if element is None:
            return ()
        try:  # positions differ in every slice, and pydicom is slow to convert them
            is_text = isinstance(element, RawDataElement) and _is_decimal(keyword)
            data = (
                (element.value or b"").rstrip(b"\0").split(b"\\") if is_text else self.get(keyword)
            )
            numbers = tuple(map(float, _listed(data)[:count]))
        except Exception:
            return ()
        return numbers if len(numbers) == count and all(map(isfinite, numbers)) else ()

    def number(self, *keywords: str) -> float | None:
        """The value of the first attribute that has one."""
        return next((n for keyword in keywords for n in self.numbers(keyword, 1)), None)

    @property
    def count(self) -> int:
        """The number of frames in its file."""
        return int(self.get("NumberOfFrames") or 1)

    @property
    def shape(self) -> tuple[int, ...]:
        is_palette = self.get("PhotometricInterpretation") == "PALETTE COLOR"
        channels = 3 if is_palette else self.get("SamplesPerPixel") or 1
        return (self.get("Rows"), self.get("Columns"), channels)[: 3 if channels > 1 else 2]

    @cached_property
    def spacing(self) -> tuple[float, float] | None:
        return placing.spacing(self).mm


def read_frames(file: File) -> list[Frame]:
    instance = Instance(file, KEPT)
    first = Frame(instance, 0)
    if any(first.get(keyword) is None for keyword in ("Rows", "Columns", "BitsAllocated")):
        raise Unreadable(
            DAMAGED if instance.pixel_keyword else "it holds no image, or is incomplete"
        )
    check_shape((first.count, *first.shape))
    return [first, *(Frame(instance, index) for index in range(1, first.count))]


def _by_tag(scope: Dataset) -> dict[int, DataElement | RawDataElement]:
    return {int(element.tag): element for element in scope.values()}


@lru_cache(1024)
def _convert(keyword: str, vr: str | None, data: bytes | None, little_endian: bool) -> Any:
    """An attribute's value from its bytes. It is cached, since slices repeat most values."""
    if not data:
        return None
    raw = RawDataElement(TAGS[keyword], vr, len(data), data, 0, vr is None, little_endian)
    element = convert_raw_data_element(raw)
    return None if element.is_empty else element.value


@cache
def _is_decimal(keyword: str) -> bool:
    return dictionary_VR(keyword) in ("DS", "IS")


def _listed(value: Any) -> Sequence[Any]:
    return [] if value is None else value if type(value) in (MultiValue, list) else [value]
