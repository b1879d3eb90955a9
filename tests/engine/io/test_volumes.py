"""The formats that hold a volume, against the programs that write them."""

import gzip
import shutil
from pathlib import Path

import h5py
import nibabel
import nrrd
import numpy as np
import pytest
import SimpleITK as sitk
from click.testing import CliRunner
from scipy.io import savemat
from scipy.spatial.transform import Rotation

from srengine import InputError, read
from srengine.cli import main

NIBABEL = Path(nibabel.__file__).parent / "tests/data"
LPS = np.diag([-1, -1, 1, 1])


def assert_in_place(series, voxels, affine):
    """Each pixel has the value of the (i, j, k) voxel at its place in the patient."""
    indices = np.indices(series.pixels.shape[:3]).reshape(3, -1)
    to_file = np.linalg.inv(affine) @ series.geometry.affine
    places = to_file[:3, :3] @ indices + to_file[:3, 3:]
    assert np.allclose(places, places.round(), atol=1e-2)
    assert np.size(series.pixels) == voxels.size
    expected = voxels[tuple(places.round().astype(int))]
    assert np.allclose(np.ravel(series.pixels), expected.ravel(), rtol=1e-5)


def from_itk(image):
    affine = np.eye(4)
    affine[:3, :3] = np.reshape(image.GetDirection(), (3, 3)) * image.GetSpacing()
    affine[:3, 3] = image.GetOrigin()
    return np.moveaxis(sitk.GetArrayFromImage(image), (0, 2), (2, 0)), affine


def oblique(array, spacing=(0.5, 0.7, 3), **options):
    image = sitk.GetImageFromArray(array, **options)
    image.SetSpacing(spacing)
    image.SetOrigin((10, -20, 30))
    image.SetDirection(
        Rotation.from_euler("xyz", [100, 15, -170], degrees=True).as_matrix().ravel()
    )
    return image


@pytest.mark.parametrize(
    "name",
    [
        *("test.mgz", "tiny.mnc", "small.mnc", "minc1_4d.mnc", "minc1_1_scale.mnc"),
        *("minc2_4d.mnc", "minc2_1_scale.mnc", "anatomical.nii", "example_nifti2.nii.gz"),
    ],
)
def test_real_files_are_where_nibabel_has_them(name):
    truth, found = nibabel.load(NIBABEL / name), read(NIBABEL / name)
    values = truth.get_fdata()
    volumes = (
        values[None] if values.ndim == 3 else np.moveaxis(values, 0 if "mnc" in name else 3, 0)
    )
    for series, voxels in zip(found, volumes, strict=True):
        assert_in_place(series, voxels, LPS @ truth.affine)


@pytest.mark.parametrize("packed", [False, True])
@pytest.mark.parametrize("suffix", ["nrrd", "nhdr", "mha", "mhd", "hdr", "img.gz"])
def test_what_itk_writes_is_read_alone_or_in_a_zip(suffix, packed, tmp_path, random):
    image = oblique(random.integers(-999, 999, (3, 5, 7), "i2"))
    (folder := tmp_path / "in").mkdir()
    sitk.WriteImage(image, folder / f"a.{suffix}", packed)
    for path in (folder / f"a.{suffix}", folder, shutil.make_archive(folder, "zip", folder)):
        [series] = found = read(path)
        assert_in_place(series, *from_itk(image))
        assert not found.skipped
    assert set(read(folder)[0].files) == set(folder.iterdir())


@pytest.mark.parametrize("suffix", ["nrrd", "mha", "nii"])
@pytest.mark.parametrize("spacing", [(0.5, 0.7, 3), (0.5, 3, 0.7), (3, 0.5, 0.7)])
@pytest.mark.parametrize("channels", [(), (3,)])
def test_itk_reads_an_export_in_the_sources_voxel_order(
    channels, spacing, suffix, tmp_path, random, export
):
    image = oblique(random.integers(255, size=(4, 5, 7, *channels), dtype="u1"), spacing)
    sitk.WriteImage(image, tmp_path / "a.mha")
    [series] = read(tmp_path / "a.mha")
    export(path := tmp_path / f"out.{suffix}", series)
    result, ratios = sitk.ReadImage(path), [1 if mm == 3 else 2 for mm in spacing]
    assert np.allclose(result.GetSpacing(), np.divide(spacing, ratios))
    assert np.allclose(result.GetDirection(), image.GetDirection(), atol=1e-5)
    corners = (each.TransformContinuousIndexToPhysicalPoint([-0.5] * 3) for each in (result, image))
    assert np.allclose(*corners, atol=1e-4)
    assert np.array_equal(
        from_itk(result)[0][:: ratios[0], :: ratios[1], :: ratios[2]], from_itk(image)[0]
    )
    [again] = read(path)
    assert again.processed
    assert_in_place(again, *from_itk(result))


@pytest.mark.parametrize("suffix", ["nrrd", "mha", "nii"])
@pytest.mark.parametrize("source", ["a.nii", "a.nrrd", "a.png"])
def test_an_image_without_orientation_stays_the_same_way_up(
    source, suffix, tmp_path, random, export
):
    values = random.integers(255, size=(5, 7), dtype="u1")
    nibabel.Nifti1Image(values, None).to_filename(tmp_path / "a.nii")
    nrrd.write(str(tmp_path / "a.nrrd"), values)
    sitk.WriteImage(sitk.GetImageFromArray(values), tmp_path / "a.png")
    slices = export(tmp_path / f"out.{suffix}", read(tmp_path / source)[0])
    [result] = read(tmp_path / f"out.{suffix}")
    assert (np.array_equal(result.pixels, slices), result.orientation) == (True, None)


@pytest.mark.parametrize("encoding", ["raw", "ascii", "bzip2"])
def test_a_diffusion_nrrd_in_ras_and_centimetres(encoding, tmp_path, random):
    values = random.integers(999, size=(2, 7, 5, 3)).astype(">u2")
    header = {
        "space": "right-anterior-superior",
        "space directions": [[np.nan] * 3, *np.diag([0.1, 0.1, 0.3])],
        "space origin": [1, 2, 3],
        "space units": ["cm"] * 3,
        "kinds": ["list", "space", "space", "space"],
        "encoding": encoding,
    }
    nrrd.write(str(tmp_path / "a.nrrd"), values, header)
    affine = LPS @ nibabel.affines.from_matvec(np.diag([1, 1, 3]), [10, 20, 30])
    for series, voxels in zip(read(tmp_path / "a.nrrd"), values, strict=True):
        assert_in_place(series, voxels, affine)


def test_a_header_reaches_only_files_beside_it(tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "other").write_bytes(bytes(64))
    lines = "NDims = 2\nDimSize = 8 8\nElementType = MET_UCHAR\nElementDataFile = ../other\n"
    (tmp_path / "in/a.mhd").write_text(lines)
    with pytest.raises(InputError, match="other, is missing"):
        read(tmp_path / "in/a.mhd")


def test_analyze_has_a_left_and_right_only_with_spms_matrix(tmp_path, random):
    values, affine = random.random((7, 5, 3)), np.diag([2, 2, 4, 1])
    nibabel.Spm2AnalyzeImage(values, affine, dtype="f4").to_filename(tmp_path / "a.img")
    assert_in_place(*read(tmp_path), values, LPS @ affine)
    (tmp_path / "a.mat").unlink()
    [series] = read(tmp_path / "a.img")
    assert (series.spacing, series.orientation) == ((2, 2), None)


@pytest.mark.parametrize(
    ("choice", "slices"), [(None, 4), ("k", 8), ("j", 6), ("axial", 8), ("sagittal", 4)]
)
def test_the_slice_axis_is_the_thick_one_unless_it_is_chosen(choice, slices, tmp_path, random):
    values, affine = random.random((4, 6, 8)), np.diag([5, 1, 1, 1])
    nibabel.Nifti1Image(values, affine).to_filename(tmp_path / "a.nii.gz")
    [series] = read(tmp_path / "a.nii.gz", slice_axis=choice)
    assert len(series.pixels) == slices
    assert_in_place(series, values, LPS @ affine)


def test_a_4d_nifti_keeps_its_time_and_both_its_spaces(tmp_path, random):
    image = nibabel.Nifti1Image(random.random((8, 8, 3, 4)) + np.arange(4) * 10, None)
    image.set_qform(nibabel.affines.from_matvec(np.diag([2, 2, 5]), [1, 2, 3]), "scanner")
    image.set_sform(nibabel.affines.from_matvec(np.diag([2.2, 2, 5]), [-9, 0, 0]), "mni")
    image.header.set_zooms((2, 2, 5, 1.5))
    image.header.set_xyzt_units("mm", "sec")
    image.to_filename(source := tmp_path / "a.nii")

    def upscale(name):
        words = ["upscale", str(source), str(tmp_path / name), "--method", "bicubic"]
        return CliRunner().invoke(main, words)

    assert "only NIfTI" in upscale("out.tif").output
    assert upscale("out.nii").exit_code == 0
    result = nibabel.load(tmp_path / "out.nii")
    assert np.allclose(result.get_fdata().mean((0, 1)), image.get_fdata().mean((0, 1)), atol=0.02)
    assert (result.header.get_zooms()[3], result.header.get_xyzt_units()) == (1.5, ("mm", "sec"))
    halved = nibabel.affines.from_matvec(np.diag([0.5, 0.5, 1]), [-0.25, -0.25, 0])
    for transform in ("get_sform", "get_qform"):
        (new, code), (old, old_code) = (getattr(each, transform)(True) for each in (result, image))
        assert np.allclose(new, old @ halved, atol=1e-5)
        assert code == old_code


def test_transforms_that_mirror_each_other_are_refused(tmp_path):
    image = nibabel.Nifti1Image(np.ones((4, 4, 4)), None)
    image.set_qform(np.diag([-1, 1, 1, 1]), 1)
    image.set_sform(np.eye(4), 1)
    image.to_filename(tmp_path / "a.nii")
    with pytest.raises(InputError, match="left and right"):
        read(tmp_path / "a.nii")


def test_matlabs_images_are_series(tmp_path, random):
    volume, photograph = random.random((6, 7, 2)), random.integers(255, size=(6, 7, 3), dtype="u1")
    savemat(tmp_path / "a.mat", {"volume": volume, "affine": np.eye(4), "rgb": photograph})
    with h5py.File(path := tmp_path / "b.mat", "w", userblock_size=512) as tree:
        tree.create_dataset("volume", data=volume.T).attrs["MATLAB_class"] = np.bytes_("double")
    path.write_bytes(b"MATLAB 7.3".ljust(512) + path.read_bytes()[512:])
    first, second, third = read(tmp_path)
    assert np.array_equal([first.pixels, third.pixels], [np.moveaxis(volume, 2, 0)] * 2)
    assert (second.name, np.array_equal(second.pixels[0], photograph)) == ("a.mat: rgb", True)
    savemat(tmp_path / "c.mat", {"k": volume * 1j})
    with pytest.raises(InputError, match="complex"):
        read(tmp_path / "c.mat")


@pytest.mark.parametrize("suffix", ["nrrd", "mha", "mgh"])
def test_a_volume_that_breaks_off_is_never_filled_in(suffix, tmp_path, random):
    values, path = random.random((9, 9, 9), "f4"), tmp_path / f"a.{suffix}"
    if suffix == "mgh":
        nibabel.MGHImage(values, np.eye(4)).to_filename(path)
    else:
        sitk.WriteImage(sitk.GetImageFromArray(values), path)
    for data in (path.read_bytes()[:-200], gzip.compress(path.read_bytes())[:-200]):
        (tmp_path / "short").write_bytes(data)
        with pytest.raises(InputError, match="damaged"):
            np.asarray(read(tmp_path / "short")[0].pixels)


@pytest.mark.parametrize("suffix", ["nrrd", "mha", "nii"])
def test_left_and_right_survive_without_a_position(suffix, save_ct, tmp_path, export):
    [series] = read(save_ct(tmp_path / "a", np.eye(6, dtype="u2"), ImagePositionPatient=None))
    export(path := tmp_path / f"out.{suffix}", series)
    directions = np.reshape(sitk.ReadImage(path).GetDirection(), (3, 3))
    assert np.allclose(directions.T[:2].ravel(), series.orientation, atol=1e-5)
