"""An export keeps what its values and its anatomy mean, and says what made it."""

import shutil
import subprocess
from copy import deepcopy
from datetime import UTC, datetime, timedelta

import nibabel
import numpy as np
import pydicom
import pytest
import SimpleITK as sitk
import tifffile
from click.testing import CliRunner
from PIL import Image
from pydicom import Dataset, uid
from pydicom.data import get_testdata_file
from pydicom.datadict import DicomDictionary
from pydicom.pixels import apply_voi_lut

from srengine import Degradation, read
from srengine.cli import main
from srengine.io import SAMPLES, Derivation, write
from srengine.io.dicom.deidentification import deidentify
from srengine.io.dicom.items import coded, item

RAMP = np.linspace(0, 30000, 64).reshape(8, 8).astype("u2")
SLOPES = (0.002, 8, 0.5)
TARGETS = pytest.mark.parametrize("name", ["series", "file.dcm"])
needs_dciodvfy = pytest.mark.skipif(not shutil.which("dciodvfy"), reason="needs dciodvfy")


def errors(file):
    run = subprocess.run(["dciodvfy", file], capture_output=True, text=True, errors="replace")
    return {line for line in run.stderr.splitlines() if line.startswith("Error")}


def frames(path):
    """Each frame's stored values, and its attributes wherever the file keeps them."""
    for file in sorted(path.iterdir()) if path.is_dir() else [path]:
        header = pydicom.dcmread(file)
        for index, stored in enumerate(header.pixel_array.reshape(-1, header.Rows, header.Columns)):
            flat = deepcopy(header)
            own = header.get("PerFrameFunctionalGroupsSequence", [])[index : index + 1]
            for groups in [*header.get("SharedFunctionalGroupsSequence", []), *own]:
                for element in groups:
                    flat.add(element)
                    if element.VR == "SQ" and element.value:
                        flat.update(element.value[0])
            yield stored.astype(float), flat


def edit(path, change):
    header = pydicom.dcmread(path)
    change(header)
    header.save_as(path)


@pytest.fixture
def pet(tmp_path, save_ct):
    """The second time point of a dynamic scan, an hour after 370 MBq."""
    drug = item(
        RadiopharmaceuticalStartTime="090000",
        RadionuclideTotalDose=370e6,
        RadionuclideHalfLife=6586.2,
        RadionuclideCodeSequence=coded("77004003", "^18^Fluorine", "SCT"),
    )
    for index, slope in enumerate(SLOPES):
        path = save_ct(
            tmp_path / f"pet/{index}",
            RAMP,
            3 * index,
            SOPClassUID=uid.PositronEmissionTomographyImageStorage,
            Modality="PT",
            ImageType=["ORIGINAL", "PRIMARY"],
            Manufacturer="ScannerCo",
            SeriesDate="20200102",
            SeriesTime="100000",
            AcquisitionDate="20200102",
            AcquisitionTime=f"100{index}00",
            SeriesType=["DYNAMIC", "IMAGE"],
            NumberOfTimeSlices=2,
            NumberOfSlices=3,
            ImageIndex=4 + index,
            Units="BQML",
            CountsSource="EMISSION",
            CorrectedImage=["DECY", "ATTN"],
            DecayCorrection="START",
            DecayFactor=1 + index / 8,
            FrameReferenceTime=60000 * index,
            ActualFrameDuration=60000,
            PatientWeight=70,
            RadiopharmaceuticalInformationSequence=[drug],
            RescaleSlope=slope,
            RescaleIntercept=0,
            WindowCenter=500,
            WindowWidth=1000,
        )
        edit(path, add_private(0x7053, "Philips PET Private Group", {0: ("DS", "0.25")}))
    return tmp_path / "pet"


def add_private(group, creator, elements):
    def add(header):
        for offset, (vr, value) in elements.items():
            header.private_block(group, creator, create=True).add_new(offset, vr, value)

    return add


def suv(stored, header):
    drug = header.RadiopharmaceuticalInformationSequence[0]
    scan, injection = map(
        pydicom.valuerep.TM, (header.SeriesTime, drug.RadiopharmaceuticalStartTime)
    )
    waited = 3600 * (scan.hour - injection.hour) + 60 * (scan.minute - injection.minute)
    dose = drug.RadionuclideTotalDose * 0.5 ** (waited / drug.RadionuclideHalfLife)
    assert (header.Units, header.DecayCorrection, header.RescaleIntercept) == ("BQML", "START", 0)
    return stored * header.RescaleSlope * 1000 * header.PatientWeight / dose


@TARGETS
def test_pet_stays_pet_with_its_suv_in_hot_and_cold_slices(name, pet, tmp_path, export):
    export(tmp_path / name, read(pet)[0])
    for index, (old, new) in enumerate(zip(frames(pet), frames(tmp_path / name), strict=True)):
        expected, header = suv(*old), new[1]
        assert np.abs(suv(*new)[::2, ::2] - expected).max() < 1e-4 * expected.max()
        assert "PET" in header.SOPClassUID.name or "Positron" in header.SOPClassUID.name
        for keyword in ("DecayFactor", "FrameReferenceTime", "AcquisitionTime", 0x70531000):
            assert header[keyword].value == old[1][keyword].value
        assert (header.ImageIndex, header.NumberOfTimeSlices) == (index + 1, 1)
    [again] = read(tmp_path / name)
    assert again.units == "Bq/ml"
    assert np.allclose(again.pixels[0][::2, ::2], RAMP * SLOPES[0], atol=0.002)


def test_pet_keeps_its_overshoot_below_zero_and_numbers_its_thinner_slices(pet, tmp_path):
    slices = np.linspace(-40, 900, 6 * 64, dtype=np.float32).reshape(6, 8, 8)
    write(tmp_path / "thin", slices, read(pet)[0], Derivation("bicubic", Degradation((2, 1, 1))))
    for index, (stored, header) in enumerate(frames(tmp_path / "thin")):
        assert np.allclose(stored * header.RescaleSlope, slices[index], atol=0.02)
        assert (header.ImageIndex, header.NumberOfSlices) == (index + 1, 6)


def test_enhanced_pet_becomes_plain_pet_with_its_dose_in_becquerels(pet, tmp_path, export):
    def enhance(header):
        header.SOPClassUID = uid.EnhancedPETImageStorage
        for keyword in ("Units", "DecayCorrection", "CorrectedImage", "RescaleSlope"):
            delattr(header, keyword)
        header.SeriesTime, header.DecayCorrectionDateTime = "113000", "20200102100000"
        header.DecayCorrected = header.AttenuationCorrected = "YES"
        drug = header.RadiopharmaceuticalInformationSequence[0]
        drug.RadionuclideTotalDose, drug.RadiopharmaceuticalStartDateTime = 370, "20200102090000"
        del drug.RadiopharmaceuticalStartTime
        header.SharedFunctionalGroupsSequence = [
            item(RealWorldValueMappingSequence=[value_map(SLOPES[1], 0, "Bq/ml")])
        ]

    [original] = frames(pet / "1")
    edit(pet / "1", enhance)
    export(tmp_path / "out.dcm", read(pet / "1")[0])
    [result] = frames(tmp_path / "out.dcm")
    assert result[1].SOPClassUID == uid.PositronEmissionTomographyImageStorage
    assert result[1].CorrectedImage == ["DECY", "ATTN"]
    assert np.allclose(suv(*result)[::2, ::2], suv(*original), atol=2e-3)


def value_map(slope, intercept, units):
    made = item(RealWorldValueSlope=slope, RealWorldValueIntercept=intercept, LUTLabel="MAP")
    made.LUTExplanation, made.MeasurementUnitsCodeSequence = "A map", coded(units, units, "UCUM")
    made.add_new("RealWorldValueFirstValueMapped", "US", 0)
    made.add_new("RealWorldValueLastValueMapped", "US", 65535)
    return made


@pytest.fixture
def philips(tmp_path, save_ct):
    """An MR whose slices have their own scale slopes, and two real-world quantities."""
    for index in range(2):
        path = save_ct(
            tmp_path / f"mr/{index}",
            RAMP,
            index,
            syntax=uid.ImplicitVRLittleEndian,
            SOPClassUID=uid.MRImageStorage,
            Modality="MR",
            RescaleSlope=1.5,
            RescaleIntercept=-30,
            RealWorldValueMappingSequence=[value_map(0.5, -10, "ms"), value_map(2, 7, "Hz")],
            WindowCenter=120,
            WindowWidth=300,
        )
        scaling = {0x0D: ("FL", 20), 0x0E: ("FL", 0.5 + index), 0x10: ("LO", "secret")}
        edit(path, add_private(0x2005, "Philips MR Imaging DD 001", scaling))
    return tmp_path / "mr"


@TARGETS
@pytest.mark.parametrize("gain", [1, 5])  # the latter does not fit the source's steps
def test_value_maps_and_philips_signal_follow_the_new_pixels(name, gain, philips, tmp_path):
    stored = gain * (RAMP - 100.0)  # as the source would hold the result
    result = np.float32([0.5 * stored - 10] * 2)
    write(tmp_path / name, result, read(philips)[0], Derivation("bicubic", Degradation(1)))
    for index, (levels, header) in enumerate(frames(tmp_path / name)):
        ms, hz = (
            levels * each.RealWorldValueSlope + each.RealWorldValueIntercept
            for each in header.RealWorldValueMappingSequence
        )
        assert np.allclose(ms, result[0], atol=1) and np.allclose(hz, 2 * stored + 7, atol=3)
        assert np.allclose(levels * header.RescaleSlope + header.RescaleIntercept, ms)
        signal = (levels - header[0x2005100D].value) / header[0x2005100E].value
        assert np.allclose(signal, (stored - 20) / (0.5 + index), atol=3)
        assert (header.WindowCenter, header.WindowWidth) == pytest.approx((40, 100))
        assert 0x20051010 not in header
    assert read(tmp_path / name)[0].units == "ms"


@TARGETS
def test_a_dose_stays_in_gray(name, tmp_path, export):
    path = get_testdata_file("rtdose.dcm")
    source = pydicom.dcmread(path)
    export(tmp_path / name, read(path)[0])
    found = [s * h.RescaleSlope + h.RescaleIntercept for s, h in frames(tmp_path / name)]
    expected = source.pixel_array * float(source.DoseGridScaling)
    assert np.allclose(np.array(found)[:, ::2, ::2], expected, atol=1e-4)
    assert read(tmp_path / name)[0].units == read(path)[0].units != ""


@TARGETS
@pytest.mark.parametrize("sign", [1, -1])
def test_left_and_right_survive_from_a_nifti(name, sign, tmp_path, export):
    voxels = np.zeros((8, 8, 3), "f4")
    voxels[7 if sign > 0 else 0] = 100  # on the patient's right
    nibabel.Nifti1Image(voxels, np.diag([sign, 1, 2, 1])).to_filename(tmp_path / "in.nii")
    export(tmp_path / name, read(tmp_path / "in.nii")[0])
    stored, header = next(frames(tmp_path / name))
    assert header.PatientOrientation == ["L", "P"] and stored[:, 0].min() > stored[:, -1].max()


def test_a_side_survives_without_a_position(tmp_path, save_ct, export):
    changes = {
        "SOPClassUID": uid.BreastTomosynthesisImageStorage,
        "ImagePositionPatient": None,
        "ImageOrientationPatient": [0, -1, 0, -1, 0, 0],
        "ViewCodeSequence": coded("399162004", "cranio-caudal", "SCT"),
        "SharedFunctionalGroupsSequence": [item(FrameAnatomySequence=[item(FrameLaterality="L")])],
    }
    export(tmp_path / "out.dcm", read(save_ct(tmp_path / "in.dcm", RAMP, **changes))[0])
    header = pydicom.dcmread(tmp_path / "out.dcm")
    assert (header.ImageLaterality, header.PatientOrientation) == ("L", ["A", "R"])
    assert header.ViewCodeSequence[0].CodeValue == "399162004"


@pytest.mark.parametrize("name", ["a.nii", "a.nrrd", "a.mha"])
def test_a_volume_without_a_position_keeps_its_sides(name, tmp_path, save_ct, export):
    stored = np.zeros((8, 8), "u2")
    stored[0, 0] = 9  # with these cosines, the corner towards the left and the head
    changes = {"ImagePositionPatient": None, "ImageOrientationPatient": [-1, 0, 0, 0, 0, -1]}
    export(tmp_path / name, read(save_ct(tmp_path / "in.dcm", stored, **changes))[0])
    image = sitk.DICOMOrient(sitk.ReadImage(tmp_path / name), "LPS")
    assert image[15, 0, 15] == -1015


def test_a_radiograph_keeps_its_detectors_spacing_and_its_look(tmp_path, save_ct, export):
    table = Dataset()
    table.add_new("LUTDescriptor", "US", [4096, 0, 12])
    table.add_new("LUTData", "OW", (np.arange(4096) ** 2 // 4096).astype("<u2").tobytes())
    changes = dict.fromkeys(["ImagePositionPatient", "ImageOrientationPatient", "PixelSpacing"])
    changes |= {"SOPClassUID": uid.DigitalXRayImageStorageForPresentation, "Modality": "DX"}
    changes |= {"ImagerPixelSpacing": [0.2, 0.2], "VOILUTSequence": [table], "RescaleIntercept": 0}
    export(tmp_path / "out.dcm", read(save_ct(tmp_path / "in.dcm", RAMP // 8, **changes))[0])
    [result], header = read(tmp_path / "out.dcm"), pydicom.dcmread(tmp_path / "out.dcm")
    assert (result.spacing, result.spacing_note) == ((0.1, 0.1), "at the detector")
    shown = apply_voi_lut(header.pixel_array, header)[::2, ::2] / 65535
    assert np.allclose(shown, (RAMP // 8 / 4096) ** 2, atol=1e-3)


def test_the_equipment_and_the_date_are_those_of_the_new_pixels(tmp_path, save_ct, export):
    scanner = {"Manufacturer": "ScannerCo", "DeviceSerialNumber": "42", "StationName": "CT1"}
    dates = {"ContentDate": "20010101", "AcquisitionDate": "20010101"}
    save_ct(tmp_path / "0.dcm", RAMP, TimezoneOffsetFromUTC="+1300", **scanner, **dates)
    for number in (1, 2):
        export(tmp_path / f"{number}.dcm", read(tmp_path / f"{number - 1}.dcm")[0])
    header = pydicom.dcmread(tmp_path / "2.dcm")
    assert (header.Manufacturer, header.AcquisitionDate) == ("SRViewer", "20010101")
    assert not {"DeviceSerialNumber", "StationName"} & set(header.dir())
    first, second = header.ContributingEquipmentSequence
    assert {keyword: first.get(keyword) for keyword in scanner} == scanner
    purposes = [each.PurposeOfReferenceCodeSequence[0].CodeValue for each in (first, second)]
    assert purposes == ["109101", "109102"]
    made = datetime.strptime(f"{header.ContentDate}{header.ContentTime}+1300", "%Y%m%d%H%M%S%z")
    assert abs(datetime.now(UTC) - made) < timedelta(minutes=30)


@pytest.mark.parametrize("dtype", ["u1", "u2"])
def test_a_colour_tiff_opens_right_elsewhere(dtype, tmp_path):
    white = np.iinfo(dtype).max
    tifffile.imwrite(tmp_path / "in.tif", np.zeros((8, 8, 3), dtype), photometric="rgb")
    result = np.full((1, 16, 16, 3), [-5, 0.4 * white, white + 9], np.float32)
    how = Derivation("bicubic", Degradation())
    write(tmp_path / "out.tif", result, read(tmp_path / "in.tif")[0], how)
    assert Image.open(tmp_path / "out.tif").getpixel((3, 3)) == (0, 102, 255)
    assert sitk.ReadImage(tmp_path / "out.tif")[3, 3] == (0, 0.4 * white, white)


@pytest.mark.parametrize(
    "name", ["series", "a.dcm", "a.tif", "a.png", "a.nii.gz", "a.nrrd", "a.mha"]
)
def test_its_own_output_is_known_as_processed(name, tmp_path, export):
    [source] = read(SAMPLES["Head MR"])
    export(tmp_path / name, source)
    assert read(tmp_path / name)[0].processed and not source.processed


# Numbers and coded words that PS3.15's Table E.1-1 lists. All else in it is text, a date, a UID,
# bytes or a sequence.
PERSONAL = """
    PatientSex PatientSexNeutered PatientSize PatientWeight PregnancyStatus SmokingStatus
    GPSStatus LensSpecification InstanceOriginStatus ReasonForTheAttributeModification
    ModifyingDeviceID GPSLatitude
"""
TELLING = """
    PatientName OtherPatientIDs PatientAge PatientBirthDate InstitutionName StationName DeviceUID
    DeviceSerialNumber OperatorsName StudyDescription ProtocolName ImageComments AccessionNumber
    StudyDate SeriesTime ContentDate AcquisitionDateTime RadiopharmaceuticalStartTime DetectorID
    ContrastBolusAgent IrradiationEventUID FrameOfReferenceUID StudyInstanceUID
    SourceImageSequence RequestAttributesSequence OriginalAttributesSequence IconImageSequence
    EncapsulatedDocument TimezoneOffsetFromUTC
"""


def test_nothing_personal_stays_at_any_depth():
    def everything():
        header, keywords = Dataset(), f"{PERSONAL} {TELLING}".split()
        for tag, (vr, *_, keyword) in DicomDictionary.items():
            if keyword in keywords or vr in ("PN", "DA", "DT", "TM", "LT", "UT"):
                value = [item(Rows=7)] if vr == "SQ" else 7 if vr in ("US", "DS") else "7"
                header.add(pydicom.DataElement(tag, vr, value, already_converted=vr != "SQ"))
        return header

    header = everything()
    header.RadiopharmaceuticalInformationSequence = [everything()]
    assert len(header) > 300
    deidentify(header, "2.25.1", "2.25.2")
    assert not [each.keyword for each in header.iterall() if each.value in (7, "7")]


@TARGETS
@pytest.mark.parametrize("source", ["pet", "philips", "siemens", "enhanced"])
def test_a_deidentified_export_holds_no_name_date_or_uid(name, source, request, tmp_path, export):
    files = {"siemens": "MR-SIEMENS-DICOM-WithOverlays.dcm", "enhanced": "eCT_Supplemental.dcm"}
    path = get_testdata_file(files[source]) if source in files else request.getfixturevalue(source)
    [series] = read(path)
    with pytest.warns(UserWarning, match="burnt into the pixels"):
        slices = export(tmp_path / name, series, deidentify=True)
    [result] = read(tmp_path / name)
    assert np.allclose(result.pixels, slices, atol=1e-4 * slices.max()) and result.processed
    assert np.allclose(
        result.geometry.affine, series.geometry.resized(slices.shape).affine, atol=1e-3
    )
    secrets = {
        str(element.value)
        for element in pydicom.dcmread(series.files[0]).iterall()
        if (element.VR in ("PN", "DA", "DT", "TM", "UI") or element.keyword in TELLING.split())
        and len(str(element.value)) > 5
        and not str(element.value).startswith("1.2.840.10008")
    }
    headers = [pydicom.dcmread(file, stop_before_pixels=True) for file in result.files]
    for header in headers:
        left = [*header.iterall(), *header.file_meta]
        assert secrets and not secrets & {str(element.value) for element in left}
        assert not any(element.is_private for element in left)
        assert header.PatientIdentityRemoved == "YES"
        assert header.DeidentificationMethodCodeSequence[0].CodeValue == "113100"
    assert len({(h.StudyInstanceUID, h.FrameOfReferenceUID, h.PatientID) for h in headers}) == 1


def test_upscale_deidentifies_and_warns_of_text_that_is_known(tmp_path, save_ct):
    source = save_ct(
        tmp_path / "in.dcm", RAMP, BurnedInAnnotation="YES", SeriesDescription="Phantom"
    )
    arguments = ["upscale", source, tmp_path / "out.dcm", "--method", "bicubic", "--deidentify"]
    assert "The source says that text" in CliRunner().invoke(main, list(map(str, arguments))).stderr
    assert b"Phantom" not in (tmp_path / "out.dcm").read_bytes()
    assert pydicom.dcmread(tmp_path / "out.dcm").BurnedInAnnotation == "YES"


@needs_dciodvfy
@TARGETS
@pytest.mark.filterwarnings("ignore:Any text")
@pytest.mark.parametrize("source", ["pet", "philips"])
@pytest.mark.parametrize("hidden", [False, True])
def test_the_validator_finds_no_new_error(name, source, hidden, request, tmp_path, export):
    [series] = read(request.getfixturevalue(source))
    export(tmp_path / name, series, deidentify=hidden)
    assert errors(read(tmp_path / name)[0].files[0]) <= errors(series.files[0])
