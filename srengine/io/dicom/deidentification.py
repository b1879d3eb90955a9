"""The Basic Application Level Confidentiality Profile (PS3.15 E.1), without options.

Only what is known to be harmless stays. That removes more than the profile's table lists, and
whatever later editions add to it.
"""

from pydicom.dataelem import DataElement
from pydicom.dataset import Dataset

from srengine.io.dicom.items import coded, item
from srengine.io.series import MAKER, Series

# Numbers and coded words, but for those about the patient, a trial, a place or a visit.
HARMLESS_VRS = {"AT", "CS", "DS", "FD", "FL", "IS", "SL", "SS", "UL", "US"}
PERSONAL_GROUPS = {0x0010, 0x0012, 0x0016, 0x0032, 0x0038, 0x0400}
HARMLESS = """
    SOPClassUID AnatomicalOrientationType Manufacturer ManufacturerModelName SoftwareVersions
    ContributingEquipmentSequence PurposeOfReferenceCodeSequence
    CodeValue CodingSchemeDesignator CodingSchemeVersion CodeMeaning
    AnatomicRegionSequence AnatomicRegionModifierSequence ViewCodeSequence ViewModifierCodeSequence
    PatientOrientationCodeSequence PatientOrientationModifierCodeSequence
    PatientGantryRelationshipCodeSequence
    ConvolutionKernel FilterType SequenceName ImagedNucleus ReceiveCoilName TransmitCoilName
    WaterEquivalentDiameterCalculationMethodCodeSequence PixelSpacingCalibrationDescription
    RadiopharmaceuticalInformationSequence Radiopharmaceutical RadionuclideCodeSequence
    RadiopharmaceuticalCodeSequence EnergyWindowRangeSequence ReconstructionMethod
    RescaleType VOILUTSequence LUTData RealWorldValueMappingSequence LUTLabel LUTExplanation
    MeasurementUnitsCodeSequence
    SharedFunctionalGroupsSequence PerFrameFunctionalGroupsSequence PixelMeasuresSequence
    PlaneOrientationSequence PlanePositionSequence
"""
# An export writes these itself, and takes nothing of the source's into them.
NEW = "SOPInstanceUID SeriesInstanceUID SeriesDescription DerivationDescription"
# The image's class needs these, if only empty.
EMPTIED = """
    PatientBirthDate PatientSex StudyDate StudyTime StudyID AccessionNumber ReferringPhysicianName
    AcquisitionDate AcquisitionTime ContrastBolusAgent PositionReferenceIndicator
"""
DUMMIES = {
    **dict.fromkeys(("ContentDate", "SeriesDate"), "19000101"),
    **dict.fromkeys(("ContentTime", "SeriesTime"), "000000"),
}
KEPT = {*HARMLESS.split(), *NEW.split()}


def deidentify(header: Dataset, study: str, space: str) -> None:
    """`study` and `space` are the new UIDs of the study and the frame of reference."""
    replaced = dict.fromkeys(EMPTIED.split()) | DUMMIES | {"FrameOfReferenceUID": space}
    replaced = {keyword: value for keyword, value in replaced.items() if keyword in header}
    header.walk(_remove_unless_harmless)
    header.update(item(**replaced))
    header.StudyInstanceUID = study
    header.PatientID = f"ANON{study[-10:]}"  # so that an archive does not merge two patients
    header.PatientName = f"Anonymous^{header.PatientID}"
    header.PatientIdentityRemoved = "YES"
    header.DeidentificationMethod = [f"{MAKER}: DICOM PS3.15 basic profile", "Pixels not cleaned"]
    header.DeidentificationMethodCodeSequence = coded(
        "113100", "Basic Application Confidentiality Profile"
    )
    header.LongitudinalTemporalInformationModified = "REMOVED"


def _remove_unless_harmless(scope: Dataset, element: DataElement) -> None:
    is_plain = element.VR in HARMLESS_VRS and element.tag.group not in PERSONAL_GROUPS
    is_known = element.keyword and not element.is_retired
    if not (element.keyword in KEPT or (is_plain and is_known)):
        del scope[element.tag]


def caution(series: Series) -> str:
    """What de-identifying `series` does not remove, and what it costs."""
    stated = {frame.text("BurnedInAnnotation") for frame in series.frames}
    if "YES" in stated:
        said = ["The source says that text that identifies the patient is burnt into its pixels."]
        said.append("That text stays in the export.")
    else:
        said = [
            "Any text that is burnt into the pixels stays, so look before you share the export."
        ]
    if series.modality in ("CT", "MR", "PT") or not series.frames:
        said.append("A face can be recognised in a scan of the head.")
    if series.modality == "PT":
        said.append("The weight and the times are removed, so SUV can no longer be computed.")
    if any("PHILIPS" in frame.text("Manufacturer").upper() for frame in series.frames[:1]):
        said.append("Philips' private scale factors are removed.")
    return " ".join(said)
