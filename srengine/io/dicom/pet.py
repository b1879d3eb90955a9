"""A derived PET series, with all that SUV needs (PS3.3 C.8.9)."""

from collections.abc import Sequence
from contextlib import suppress
from copy import deepcopy

from pydicom import uid
from pydicom.dataset import Dataset
from pydicom.valuerep import DT

from srengine.io.dicom.frame import Frame
from srengine.io.dicom.items import item, taken
from srengine.io.dicom.real_world import map_of
from srengine.io.dicom.values import WINDOW

UNITS = {
    "Bq/ml": "BQML",
    "counts": "CNTS",
    "{counts}/s": "CPS",
    "{propcounts}": "PROPCNTS",
    "{propcounts}/s": "PROPCPS",
    "g/ml{SUVbw}": "GML",
}
CORRECTIONS = {
    "DecayCorrected": "DECY",
    "AttenuationCorrected": "ATTN",
    "ScatterCorrected": "SCAT",
    "DeadTimeCorrected": "DTIM",
    "GantryMotionCorrected": "MOTN",
    "PatientMotionCorrected": "PMOT",
    "CountLossNormalizationCorrected": "CLN",
    "RandomsCorrected": "RAN",
    "NonUniformRadialSamplingCorrected": "RADL",
    "SensitivityCalibrated": "DCAL",
    "DetectorNormalizationCorrection": "NORM",
}
# What each functional group holds of a plain image's attributes.
GROUPS = {
    "PixelMeasuresSequence": ("PixelSpacing", "SliceThickness"),
    "PlaneOrientationSequence": ("ImageOrientationPatient",),
    "PlanePositionSequence": ("ImagePositionPatient",),
    "PixelValueTransformationSequence": ("RescaleSlope", "RescaleIntercept", "RescaleType"),
    "FrameVOILUTSequence": WINDOW,
}


def number(header: Dataset, index: int, count: int) -> None:
    """Place a slice in the new series, which is one volume of a dynamic or gated source."""
    header.ImageIndex, header.NumberOfSlices = index + 1, count
    for keyword in ("NumberOfTimeSlices", "NumberOfTimeSlots", "NumberOfRRIntervals"):
        if keyword in header:
            header[keyword].value = 1


def describe_plain(header: Dataset, frame: Frame) -> None:
    """Say what an enhanced PET frame says, in the attributes and units of a plain one."""
    stated = Dataset()
    for scope in frame.scopes:
        stated.update(scope)
    mapped = map_of(frame)
    header.Units = UNITS.get(mapped.units if mapped else "", "NONE")
    header.SeriesType = ["STATIC", "IMAGE"]
    header.CorrectedImage = [
        word for name, word in CORRECTIONS.items() if stated.get(name) == "YES"
    ]
    header.DecayCorrection = "START" if stated.get("DecayCorrected") == "YES" else "NONE"
    if duration := stated.get("FrameAcquisitionDuration"):
        header.ActualFrameDuration = round(duration)
    began = stated.get("FrameAcquisitionDateTime") or stated.get("AcquisitionDateTime")
    reference = stated.get("DecayCorrectionDateTime") or began
    if began:
        header.AcquisitionDate, header.AcquisitionTime = _split(began)
    if reference:
        header.SeriesDate, header.SeriesTime = _split(reference)
    header.FrameReferenceTime = 0
    with suppress(TypeError, ValueError):
        since = DT(stated.get("FrameReferenceDateTime") or began) - DT(reference)
        header.FrameReferenceTime = 1000 * since.total_seconds()
    for drug in header.get("RadiopharmaceuticalInformationSequence") or []:
        if drug.get("RadionuclideTotalDose"):
            drug.RadionuclideTotalDose = 1e6 * float(drug.RadionuclideTotalDose)  # from MBq to Bq
        if start := drug.get("RadiopharmaceuticalStartDateTime"):
            drug.RadiopharmaceuticalStartTime = _split(start)[1]


def _split(moment: str) -> tuple[str, str]:
    """The date and the time, without the zone."""
    local = str(moment).replace("-", "+").partition("+")[0]
    return local[:8], local[8:]


def joined(slices: Sequence[Dataset], source_series: str) -> Dataset:
    """Plain PET headers as one of the class that is made for them, with a slope for each frame."""
    header, frames = slices[0], []
    named = (source for each in slices for source in each.get("SourceImageSequence", []))
    sources = {
        each.ReferencedSOPInstanceUID: taken(
            deepcopy(each), "ReferencedSOPClassUID", "ReferencedSOPInstanceUID"
        )
        for each in named
    }
    for each in slices:
        frames.append(item(**{group: [taken(each, *held)] for group, held in GROUPS.items()}))
        frames[-1].FrameContentSequence = [Dataset()]
        frames[-1].update(taken(each, "RealWorldValueMappingSequence"))
        each.SOPInstanceUID, each.InstanceNumber = header.SOPInstanceUID, 1
    tags = {tag for each in slices for tag in each.keys()}  # noqa: SIM118  (a Dataset yields values)
    varying = [t for t in tags if t.is_private or any(s.get(t) != header.get(t) for s in slices)]
    for each, frame in zip(slices, frames, strict=True):
        own = Dataset({tag: each.pop(tag) for tag in varying if tag in each})
        frame.UnassignedPerFrameConvertedAttributesSequence = [own]

    header.SOPClassUID = uid.LegacyConvertedEnhancedPETImageStorage
    header.ImageType = ["DERIVED", "PRIMARY", "VOLUME", "NONE"]
    volume = {
        "PixelPresentation": "MONOCHROME",
        "VolumetricProperties": "VOLUME",
        "VolumeBasedCalculationTechnique": "NONE",
    }
    header.update(item(**volume))
    header.ContentQualification, header.PresentationLUTShape = "RESEARCH", "IDENTITY"
    if sources:
        series = item(SeriesInstanceUID=source_series, ReferencedSOPSequence=[*sources.values()])
        header.SourceImageEvidenceSequence = [
            item(StudyInstanceUID=header.StudyInstanceUID, ReferencedSeriesSequence=[series])
        ]
    header.NumberOfFrames = len(slices)
    header.setdefault("AcquisitionContextSequence", [])
    header.SharedFunctionalGroupsSequence = [
        item(
            PETFrameTypeSequence=[item(FrameType=header.ImageType, **volume)],
            UnassignedSharedConvertedAttributesSequence=[Dataset()],
        )
    ]
    header.PerFrameFunctionalGroupsSequence = frames
    return header
