"""What a derived image keeps of its source's header.

A plain CT, MR, CR or PET image stays what it is, less what the new pixels make stale. An enhanced
one becomes a plain one. All else becomes a secondary capture.
"""

from contextlib import suppress
from copy import deepcopy
from typing import Any

from pydicom import uid
from pydicom.datadict import keyword_for_tag
from pydicom.dataset import Dataset
from pydicom.tag import BaseTag, Tag

from srengine.io.dicom import pet
from srengine.io.dicom.equipment import EQUIPMENT
from srengine.io.dicom.frame import Frame

CT, MR, CR = uid.CTImageStorage, uid.MRImageStorage, uid.ComputedRadiographyImageStorage
PET = uid.PositronEmissionTomographyImageStorage
PLAIN_CLASS = {
    **dict.fromkeys(
        (CT, uid.EnhancedCTImageStorage, uid.LegacyConvertedEnhancedCTImageStorage), CT
    ),
    **dict.fromkeys(
        (MR, uid.EnhancedMRImageStorage, uid.LegacyConvertedEnhancedMRImageStorage), MR
    ),
    **dict.fromkeys(
        (PET, uid.EnhancedPETImageStorage, uid.LegacyConvertedEnhancedPETImageStorage), PET
    ),
    CR: CR,
}
PATIENT_GROUPS = (0x0010, 0x0012)
# The description of the pixels, icons, signatures and the presentation. From 0x5000 on there are
# curves, overlays and functional groups.
STALE_GROUPS = (0x0000, 0x0002, 0x0028, 0x0088, 0x0400, 0x2050, 0x4FFE)
STALE = """
    InstanceCreatorUID InstanceCoercionDateTime SourceImageSequence SourceInstanceSequence
    DerivationCodeSequence RealWorldValueMappingSequence ReferencedPerformedProcedureStepSequence
    SmallestPixelValueInSeries LargestPixelValueInSeries ImagesInAcquisition SpatialResolution
    ShutterShape ShutterLeftVerticalEdge ShutterRightVerticalEdge ShutterUpperHorizontalEdge
    ShutterLowerHorizontalEdge CenterOfCircularShutter RadiusOfCircularShutter
    VerticesOfThePolygonalShutter ShutterPresentationValue ShutterOverlayGroup
    CollimatorShape CollimatorLeftVerticalEdge CollimatorRightVerticalEdge
    CollimatorUpperHorizontalEdge CollimatorLowerHorizontalEdge CenterOfCircularCollimator
    RadiusOfCircularCollimator VerticesOfThePolygonalCollimator
"""
ALWAYS_TRUE = """
    SpecificCharacterSet TimezoneOffsetFromUTC Modality
    StudyInstanceUID StudyDate StudyTime StudyID StudyDescription AccessionNumber
    IssuerOfAccessionNumberSequence ReferringPhysicianName PhysiciansOfRecord
    NameOfPhysiciansReadingStudy ProcedureCodeSequence ReferencedStudySequence
    ReferencedPatientSequence AdmittingDiagnosesDescription AdmissionID RequestingService
    SeriesDate SeriesTime SeriesNumber SeriesDescription ProtocolName BodyPartExamined
    Laterality ImageLaterality ViewPosition PatientPosition PatientOrientation
    ViewCodeSequence AnatomicRegionSequence ContributingEquipmentSequence
    ContentDate ContentTime AcquisitionDate AcquisitionTime AcquisitionDateTime AcquisitionNumber
    FrameOfReferenceUID PositionReferenceIndicator SliceThickness
    ImageOrientationPatient PixelSpacing PixelAspectRatio
    ImagerPixelSpacing NominalScannedPixelSpacing ImagePlanePixelSpacing
    PixelSpacingCalibrationType PixelSpacingCalibrationDescription
    EstimatedRadiographicMagnificationFactor
    WindowCenter WindowWidth WindowCenterWidthExplanation VOILUTFunction
    BurnedInAnnotation RecognizableVisualFeatures LongitudinalTemporalInformationModified
    LossyImageCompression LossyImageCompressionRatio LossyImageCompressionMethod
    Units DecayCorrection CorrectedImage RadiopharmaceuticalInformationSequence SUVType
    DecayFactor FrameReferenceTime ActualFrameDuration SeriesType CountsSource
    DoseUnits DoseType DoseSummationType
"""
OF_PET = """
    NumberOfTimeSlices NumberOfTimeSlots NumberOfRRIntervals TriggerTime FrameTime BeatRejectionFlag
    LowRRValue HighRRValue ReprojectionMethod ReconstructionMethod DoseCalibrationFactor
"""
# These must be present, if only empty.
REQUIRED = """
    PatientName PatientID PatientBirthDate PatientSex StudyDate StudyTime StudyID AccessionNumber
    ReferringPhysicianName Manufacturer
"""
REQUIRED_OF_CLASS = {
    CT: "PatientPosition SliceThickness KVP AcquisitionNumber",
    MR: """PatientPosition SliceThickness ScanOptions MRAcquisitionType RepetitionTime EchoTime
        EchoTrainLength MagneticFieldStrength""",
    PET: """SliceThickness CorrectedImage CollimatorType AcquisitionDate AcquisitionTime
        ActualFrameDuration RadiopharmaceuticalInformationSequence PatientOrientationCodeSequence
        PatientGantryRelationshipCodeSequence""",
}


def class_of(frame: Frame) -> Any:
    """The SOP class of a frame whose whole header was read. An anonymiser may have emptied it."""
    instance = frame.instance
    return (
        instance.header.get("SOPClassUID")
        or instance.meta.get("MediaStorageSOPClassUID")
        or {"CT": CT, "MR": MR, "PT": PET}.get(frame.text("Modality"))
    )


def inherit(frame: Frame | None, sop_class: uid.UID) -> Dataset:
    header = Dataset()
    required = f"{REQUIRED} {REQUIRED_OF_CLASS.get(sop_class, '')}".split()
    if frame:
        wanted, stale = {*ALWAYS_TRUE.split(), *EQUIPMENT.split(), *required}, set(STALE.split())
        wanted.update(OF_PET.split() if sop_class == PET else ())
        keeps_class = class_of(frame) == sop_class and sop_class in PLAIN_CLASS

        def is_kept(tag: BaseTag) -> bool:
            keyword = keyword_for_tag(tag)
            if not keyword or not tag.element or keyword in stale:
                return False
            is_fresh = keeps_class and tag.group < 0x5000 and tag.group not in STALE_GROUPS
            return is_fresh or keyword in wanted or tag.group in PATIENT_GROUPS

        for scope in frame.scopes:
            for tag in filter(is_kept, list(scope.keys())):
                with suppress(Exception):  # what cannot be parsed cannot be passed on
                    header.add(deepcopy(scope[tag]))
        header.remove_private_tags()
        for element in list(header):
            if element.VR == "SQ" and element.value and not any(element.value):
                del header[element.tag]  # an anonymiser has emptied its items
        if sop_class == MR and not keeps_class:
            _describe_plain_mr(header, frame)
        if class_of(frame) == uid.EnhancedPETImageStorage:
            pet.describe_plain(header, frame)
        if sop_class == PET and not keeps_class:  # its codes take the place of this
            header.pop(Tag("PatientPosition"), None)
        for scope in frame.scopes:
            if side := scope.get("FrameLaterality"):
                header.ImageLaterality = side
                header.pop(Tag("Laterality"), None)
    for keyword in required:
        header.setdefault(keyword, None)
    return header


def _describe_plain_mr(header: Dataset, frame: Frame) -> None:
    echoes = frame.instance.header.get("EchoPulseSequence", "")
    header.ScanningSequence = {"SPIN": "SE", "GRADIENT": "GR"}.get(echoes, "RM")
    header.SequenceVariant = "NONE"
    header.EchoTime = frame.number("EffectiveEchoTime", "EchoTime")
