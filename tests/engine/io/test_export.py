import dataclasses
import shutil
import socket
import subprocess
import time
from itertools import product

import nibabel
import numpy as np
import pydicom
import pytest
import SimpleITK as sitk
from hypothesis import given
from hypothesis import strategies as st
from pydicom.data import get_testdata_file

from srengine import Degradation, InputError, read
from srengine.errors import Cancelled
from srengine.io import SAMPLES, Derivation, write

BICUBIC = Derivation("bicubic", Degradation())


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"needs {program}")


def errors(program, *files):
    """These programs exit with 0 whatever they find."""
    run = subprocess.run([program, *files], capture_output=True, text=True, errors="replace")
    return {line for line in (run.stdout + run.stderr).splitlines() if line.startswith("Error")}


def by_itk(path):
    return sitk.ReadImage(
        sitk.ImageSeriesReader.GetGDCMSeriesFileNames(path) if path.is_dir() else path
    )


def mark(path):
    """Where SimpleITK finds the brightest spot in the patient, and its value."""
    image = by_itk(path)
    values = sitk.GetArrayFromImage(image)
    centre = np.argwhere(values == values.max()).mean(axis=0)[::-1]
    return [*image.TransformContinuousIndexToPhysicalPoint(centre.tolist()), values.max()]


def save_marked(folder, save_ct, **options):
    volume = np.zeros((3, 8, 10), np.uint16)
    volume[2, 1, 7] = 3000
    for index, image in enumerate(volume):
        save_ct(folder / f"{-index % 3}", image, 2.5 * index, **options)
    return folder


@pytest.fixture
def marked(tmp_path, save_ct):
    return save_marked(tmp_path / "source", save_ct)


@pytest.mark.parametrize("scale", [2, 3])
@pytest.mark.parametrize("name", ["series", "frames.dcm", "volume.nii.gz"])
def test_a_mark_stays_at_its_place_in_the_patient(name, scale, marked, tmp_path, export):
    export(tmp_path / name, read(marked)[0], scale)
    assert mark(tmp_path / name) == pytest.approx(mark(marked), abs=1e-3)


def corners(path):
    """The outer corners of the field, as SimpleITK places them in the patient."""
    image = by_itk(path)
    ends = product(*((-0.5, size - 0.5) for size in image.GetSize()))
    return np.array([image.TransformContinuousIndexToPhysicalPoint(end) for end in ends])


@pytest.mark.parametrize(
    ("scale", "shape"),
    [
        (1, (3, 8, 10)),
        (1.33, (3, 11, 13)),
        ((8, 1), (3, 64, 10)),
        ((1.5, 2.71), (3, 12, 27)),
        ((2.4, 1, 2), (7, 8, 20)),
    ],
)
@pytest.mark.parametrize("name", ["series", "frames.dcm", "volume.nii.gz"])
def test_a_result_covers_the_field_of_its_source(name, scale, shape, marked, tmp_path):
    how = Derivation("bicubic", Degradation(scale))
    write(tmp_path / name, np.ones(shape, np.float32), read(marked)[0], how)
    assert by_itk(tmp_path / name).GetSize() == shape[::-1]
    assert corners(tmp_path / name) == pytest.approx(corners(marked), abs=1e-3)


def test_thinner_slices_say_so_and_name_their_nearest_source(marked, tmp_path):
    [series], how = read(marked), Derivation("bicubic", Degradation((2, 1, 1)))
    write(tmp_path / "thin", np.ones((6, 8, 10), np.float32), series, how)
    headers = [pydicom.dcmread(path) for path in sorted((tmp_path / "thin").iterdir())]
    assert [header.SliceThickness for header in headers] == pytest.approx([1.25] * 6)
    named = [header.SourceImageSequence[0].ReferencedSOPInstanceUID for header in headers]
    assert named[::2] == named[1::2] == [pydicom.dcmread(f).SOPInstanceUID for f in series.files]


def test_a_degraded_image_and_its_reconstruction_cover_the_cropped_field(marked, tmp_path):
    [series], how = read(marked), Derivation("bicubic", Degradation((1.5, 3)))
    sitk.WriteImage(by_itk(marked)[:9, :8], tmp_path / "cropped.nii")
    write(tmp_path / "low.nii", np.ones((3, 5, 3), np.float32), series, how, shrunk=True)
    write(tmp_path / "back.nii", np.ones((3, 8, 9), np.float32), series, how)
    for name in ("low.nii", "back.nii"):
        assert corners(tmp_path / name) == pytest.approx(
            corners(tmp_path / "cropped.nii"), abs=1e-3
        )
    with pytest.raises(InputError, match="enlarged by"):
        write(tmp_path / "wrong.nii", np.ones((3, 12, 29), np.float32), series, how)


def test_uneven_slices_keep_their_own_positions(tmp_path, save_ct, export):
    for depth in (0, 2, 9):
        save_ct(tmp_path / f"ct/{depth}", np.ones((4, 4), "u2"), depth)
    [series] = read(tmp_path / "ct")
    export(tmp_path / "out", series, 3)
    for source, result in zip(series.files, sorted((tmp_path / "out").iterdir()), strict=True):
        assert corners(result) == pytest.approx(corners(source), abs=1e-3)
    how = Derivation("bicubic", Degradation((2, 1, 1)))
    with pytest.raises(InputError, match="unevenly"):
        write(tmp_path / "thin", np.ones((6, 4, 4), np.float32), series, how)


@pytest.mark.parametrize("spacing", [[0.6, 0.9], None])
def test_pixels_without_a_place_keep_their_size_or_shape(spacing, tmp_path, save_ct):
    unplaced = {"ImagePositionPatient": None, "PixelSpacing": None, "ImagerPixelSpacing": spacing}
    [series] = read(save_ct(tmp_path / "in.dcm", np.ones((4, 4), "u2"), **unplaced))
    how = Derivation("bicubic", Degradation((3, 1.5)))
    write(tmp_path / "out.dcm", np.ones((1, 12, 6), np.float32), series, how)
    header = pydicom.dcmread(tmp_path / "out.dcm")
    assert "ImagePositionPatient" not in header
    if spacing:
        assert list(header.PixelSpacing) == pytest.approx([0.2, 0.6])
    else:
        assert header.PixelAspectRatio == [1, 2]


def test_the_header_says_what_was_estimated_and_asked_for(marked, tmp_path):
    found = Degradation((2, 1), "gaussian", 0.9, 4.5, sharpness=1.5, denoising=0.25)
    how = Derivation("amdl", dataclasses.replace(found, estimated=("blur", "noise")))
    write(tmp_path / "out.dcm", np.ones((3, 16, 10), np.float32), read(marked)[0], how)
    header = pydicom.dcmread(tmp_path / "out.dcm")
    assert header.SeriesDescription == "Research reconstruction x2,1 amdl"
    assert header.DerivationDescription.endswith(
        "amdl, x2,1, estimated gaussian blur of sigma 0.9, estimated noise 4.5, "
        "sharpness 1.5, denoising 0.25"
    )
    assert "estimated" not in str(Derivation("amdl", found)) + str(BICUBIC)
    assert "estimated blur" in str(Derivation("amdl", Degradation()))
    assert "secret" not in str(Derivation("/secret/mine.onnx", found))


@pytest.mark.parametrize("order", [(0, 1, 2), (1, 0, 2)])
@pytest.mark.parametrize("flips", [(1, 1, 1), (1, -1, 1), (-1, 1, -1)])
@pytest.mark.parametrize("plane", ["oblique", "sagittal"])
def test_a_nifti_is_shown_like_its_dicom(plane, order, flips, tmp_path, save_ct, export):
    axes = {"axes": np.array([[0.0, 1, 0], [0, 0, -1], [-1, 0, 0]])} if plane == "sagittal" else {}
    folder = save_marked(tmp_path / "source", save_ct, **axes)
    sitk.WriteImage(by_itk(folder), tmp_path / "itk.nii")
    turned = nibabel.load(tmp_path / "itk.nii").as_reoriented(np.c_[order, flips])
    turned.to_filename(tmp_path / "turned.nii.gz")
    [dicom], [nifti] = read(folder), read(tmp_path / "turned.nii.gz")
    assert np.array_equal(nifti.pixels, dicom.pixels)
    for name in ("orientation", "positions", "spacing"):
        assert np.allclose(getattr(nifti, name), getattr(dicom, name), atol=1e-4)
    export(tmp_path / "out.nii", nifti)
    assert mark(tmp_path / "out.nii") == pytest.approx(mark(folder), abs=1e-3)
    assert np.array_equal(nibabel.load(tmp_path / "out.nii").dataobj[::2, ::2], turned.dataobj)


def test_nifti_takes_a_tilt_but_not_uneven_spacing(tmp_path, save_ct, export):
    for index, z in enumerate([0, 2, 4]):
        save_ct(tmp_path / f"ct/{index}", np.ones((4, 4), "u2"), ImagePositionPatient=[0, 0, z])
    export(tmp_path / "tilted.nii", read(tmp_path / "ct")[0])
    assert np.allclose(nibabel.load(tmp_path / "tilted.nii").affine[:3, 2], [0, 0, 2])
    save_ct(tmp_path / "ct/3", np.ones((4, 4), "u2"), ImagePositionPatient=[0, 0, 9])
    with pytest.raises(InputError, match="unevenly"):
        export(tmp_path / "uneven.nii", read(tmp_path / "ct")[0])


def test_the_header_says_what_the_image_is(tmp_path):
    path = get_testdata_file("MR-SIEMENS-DICOM-WithOverlays.dcm", download=False)
    source, [series] = pydicom.dcmread(path), read(path)
    how = Derivation("amdl", Degradation(), {"iterations": 7, "dictionary": "/secret/place"})
    write(tmp_path / "out.dcm", [np.zeros((968, 968), np.float32)], series, how)
    header = pydicom.dcmread(tmp_path / "out.dcm")
    for keyword in ("StudyInstanceUID", "FrameOfReferenceUID", "PatientName", "SOPClassUID"):
        assert header[keyword] == source[keyword]
    assert header.SeriesInstanceUID != source.SeriesInstanceUID
    assert (
        header.file_meta.MediaStorageSOPInstanceUID
        == header.SOPInstanceUID
        != source.SOPInstanceUID
    )
    assert header.SourceImageSequence[0].ReferencedSOPInstanceUID == source.SOPInstanceUID
    assert header.ImageType == ["DERIVED", "SECONDARY", source.ImageType[2]]
    assert header.SeriesDescription.startswith("Research reconstruction")
    assert "amdl" in header.DerivationDescription and "iterations=7" in header.DerivationDescription
    assert b"secret" not in (tmp_path / "out.dcm").read_bytes()
    assert not any(e.is_private or e.tag.group == 0x6000 for e in header.iterall())
    assert not {"IconImageSequence", "LargestImagePixelValue"} & set(header.dir())


def test_one_slice_keeps_its_place_and_a_lossy_source_is_declared(marked, tmp_path, export):
    export(tmp_path / "one.dcm", read(marked)[0].only(2))
    assert mark(tmp_path / "one.dcm") == pytest.approx(mark(marked), abs=1e-3)
    export(tmp_path / "lossy.dcm", read(get_testdata_file("JPGExtended.dcm"))[0])
    assert pydicom.dcmread(tmp_path / "lossy.dcm").LossyImageCompression == "01"


@given(
    low=st.integers(-70_000, 0),
    high=st.integers(1, 70_000),
    name=st.sampled_from(["series", "a.dcm", "a.nii", "a.NII.GZ", "a.tif", "a.npy"]),
)
def test_what_is_written_reads_back(low, high, name, tmp_path_factory, save_ct):
    folder = tmp_path_factory.mktemp("round")
    [source] = read(save_marked(folder / "source", save_ct))
    slices = np.linspace(low, high, 960, dtype=np.float32).reshape(3, 16, 20)
    write(folder / name, iter(slices), source, BICUBIC)
    step = max(1, (high - low) / 65535) if name in ("series", "a.dcm") else 0
    assert np.abs(read(folder / name)[0].pixels[:] - slices).max() <= 0.51 * step


@needs("dciodvfy")
@pytest.mark.parametrize(
    "name",
    [
        *("CT_small", "MR_small_bigendian", "eCT_Supplemental", "emri_small", "vlut_04", "mlut_18"),
        *("SC_rgb_2frame", "examples_palette", "JPGExtended", "photograph"),
    ],
)
def test_an_export_adds_no_error(name, tmp_path, export):
    is_dicom = name != "photograph"
    path = get_testdata_file(f"{name}.dcm", download=False) if is_dicom else SAMPLES["Photograph"]
    [series] = read(path)
    sources = [path] * is_dicom
    for target in (tmp_path / "series", tmp_path / "file.dcm"):
        slices = export(target, series)
        [result] = read(target)
        assert np.array_equal(result.pixels, slices)
        assert errors("dciodvfy", result.files[0]) <= errors("dciodvfy", path)
        assert errors("dcentvfy", *sources, *result.files) <= errors("dcentvfy", path)


@needs("storescp")
def test_an_export_travels_to_an_archive(marked, tmp_path, export):
    slices = export(tmp_path / "out", read(marked)[0])
    (archive := tmp_path / "archive").mkdir()
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = str(free.getsockname()[1])
    with subprocess.Popen(["storescp", "-od", archive, port]) as server:
        try:
            for _ in range(50):
                if not subprocess.call(["storescu", "+sd", "127.0.0.1", port, tmp_path / "out"]):
                    break
                time.sleep(0.1)
        finally:
            server.terminate()
    assert np.array_equal(read(archive)[0].pixels, slices)


def test_nothing_is_overwritten_unasked_and_a_source_never(marked, tmp_path, export):
    [series] = read(marked)
    with pytest.raises(InputError, match="not empty"):
        export(marked, series, overwrite=True)
    (tmp_path / "link.dcm").hardlink_to(marked / "1")
    with pytest.raises(InputError, match="is the input"):
        export(tmp_path / "link.dcm", series.only(0), overwrite=True)
    (tmp_path / "old.npy").write_text("old")
    with pytest.raises(InputError, match="exists"):
        export(tmp_path / "old.npy", series)
    slices = export(tmp_path / "old.npy", series, overwrite=True)
    assert np.array_equal(np.load(tmp_path / "old.npy"), slices)


@pytest.mark.parametrize("name", ["series", "a.nii"])
@pytest.mark.parametrize("failure", [Cancelled(), OSError(28, "No space left on device")])
def test_a_failed_write_leaves_nothing(name, failure, marked, tmp_path):
    def slices():
        yield np.zeros((16, 20), np.float32)
        raise failure

    with pytest.raises((Cancelled, InputError)):
        write(tmp_path / name, slices(), read(marked)[0], BICUBIC)
    assert list(tmp_path.iterdir()) == [marked]
