"""DICOM that keeps its geometry, its units or its stacks elsewhere than CT does."""

import gzip
import io
import shutil
import warnings
from pathlib import Path

import nibabel
import numpy as np
import pydicom
import pytest
from pydicom import Dataset, uid
from pydicom.data import get_testdata_file

from srengine import InputError, read
from srengine.study.measuring import describe_extent
from srengine.study.rois import Kind, Roi

NIBABEL = Path(nibabel.__file__).parent / "nicom/tests/data"
AXIAL = [1, 0, 0, 0, 1, 0]
UNPLACED = {"ImagePositionPatient": None, "ImageOrientationPatient": None, "PixelSpacing": None}


def item(**attributes):
    dataset = Dataset()
    dataset.update(attributes)
    return dataset


@pytest.fixture
def save(save_ct, tmp_path):
    """Saves axial frames, each filled with one of `values`."""

    def run(name, values, depth=0.0, **changes):
        stored = np.multiply.outer(values, np.ones((4, 6))).astype("u2")
        return save_ct(tmp_path / name, stored, depth, np.eye(3), RescaleIntercept=0, **changes)

    return run


def stacks(path):
    return [series.pixels[:, 0, 0].tolist() for series in read(path)]


@pytest.mark.parametrize("name", ["siemens_dwi_0.dcm.gz", "siemens_dwi_1000.dcm.gz"])
def test_a_real_mosaic_is_unpacked_as_nibabel_does(name, tmp_path, random):
    header = pydicom.dcmread(io.BytesIO(gzip.decompress((NIBABEL / name).read_bytes())))
    header.PixelData = random.integers(4096, size=(896, 896), dtype="u2").tobytes()
    header.save_as(tmp_path / "mosaic.dcm")
    with warnings.catch_warnings(action="ignore"):
        from nibabel.nicom.dicomwrappers import wrapper_from_data
    truth, [series] = wrapper_from_data(header), read(tmp_path / "mosaic.dcm")
    assert np.array_equal(series.pixels, np.moveaxis(truth.get_data(), 2, 0))
    assert np.allclose(series.geometry.affine, truth.affine[:, [2, 0, 1, 3]], atol=1e-3)
    assert read(NIBABEL / name)[0].pixels.shape == (48, 128, 128)


def test_a_mosaic_that_cannot_be_verified_is_never_placed(save):
    with pytest.raises(InputError, match="does not fit its 48 slices"):
        read(NIBABEL / "0.dcm")
    path = save("a.dcm", 1, ImageType=["ORIGINAL", "PRIMARY", "M", "MOSAIC"])
    [picture] = read(path)
    assert "not unpacked" in picture.name
    assert picture.positions is None

    header = pydicom.dcmread(path)
    header.add_new(0x0019100A, "US", 4)
    header.save_as(path)
    with pytest.raises(InputError, match="number and order"):
        read(path)
    header.Manufacturer = "UIH"
    header.add_new(0x00651050, "DS", 4)
    header.save_as(path)
    with pytest.raises(InputError, match="UIH grid"):
        read(path)


@pytest.mark.parametrize(
    ("modality", "start", "numbered", "expected"),
    [
        ("CT", 5.5, True, [[1] * 5, [2] * 5]),
        ("CT", 5.5, False, [[1] * 5, [2] * 5]),
        ("CT", 8, True, [[1] * 5, [2] * 5]),
        ("CT", 8, False, [[1] * 5, [2] * 5]),
        ("CT", 2, True, [[1] * 5, [2] * 5]),
        ("CT", 20, True, [[1] * 5 + [2] * 5]),
        ("MR", 2, True, [[1, 2] * 5]),
    ],
)
def test_passes_are_apart_only_if_they_overlap(modality, start, numbered, expected, save, tmp_path):
    for index in range(10):
        second, step = divmod(index, 5)
        numbers = {"InstanceNumber": index + 1, "AcquisitionNumber": second * numbered}
        save(f"{index}", 1 + second, second * start + 4 * step, Modality=modality, **numbers)
    assert stacks(tmp_path) == expected


@pytest.mark.parametrize("is_private", [False, True])
def test_each_diffusion_direction_is_a_stack(is_private, save, tmp_path, random):
    for number, index in enumerate(random.permutation(9)[:-1]):
        depth, way = divmod(int(index), 3)
        path = save(f"{index}", way, depth, InstanceNumber=number, Manufacturer="SIEMENS")
        header = pydicom.dcmread(path)
        header.add_new(0x0019100E if is_private else 0x00189089, "FD", np.eye(3)[way].tolist())
        header.save_as(path)
    assert sorted(map(set, stacks(tmp_path)), key=min) == [{0}, {1}, {2}]


@pytest.mark.parametrize("order", ["C", "F"])
def test_a_missing_file_does_not_mix_time_points(order, save, tmp_path):
    for (time, depth), number in np.ndenumerate(np.arange(1, 13).reshape(3, 4, order=order)):
        if (time, depth) != (0, 2):
            save(f"{number}", time, depth, InstanceNumber=int(number))
    assert stacks(tmp_path) == [[0] * 3, [1] * 4, [2] * 4]


def test_a_second_copy_is_left_out_even_if_compressed(save, tmp_path):
    paths = [save(f"{depth}", depth, depth) for depth in range(3)]
    shutil.copy(paths[0], tmp_path / "copy")
    header = pydicom.dcmread(paths[1])
    header.compress(uid.RLELossless, generate_instance_uid=False)
    header.save_as(tmp_path / "packed")
    assert (stacks(tmp_path), read(tmp_path).copies) == ([[0, 1, 2]], 2)


@pytest.mark.parametrize(("name", "values"), [("2.25.9", [1, 2]), ("", [1, 1])])
def test_a_shared_or_empty_uid_marks_no_copy(name, values, save, tmp_path):
    for number, value in enumerate(values):
        header = pydicom.dcmread(path := save(f"{number}", value, **UNPLACED))
        header.SOPInstanceUID = name
        header.save_as(path)
    assert stacks(tmp_path) == [values]


def test_each_slice_of_a_tomosynthesis_has_its_own_spacing(save):
    frames = [
        item(
            PlanePositionSequence=[item(ImagePositionPatient=[0, 0, depth])],
            PixelMeasuresSequence=[item(PixelSpacing=[size, size])],
        )
        for depth, size in enumerate([0.11, 0.1, 0.09])
    ]
    [series] = read(save("a", [1, 2, 3], Modality="MG", PerFrameFunctionalGroupsSequence=frames))
    line = Roi(Kind.LINE, (0, 0), (100, 0))
    assert [describe_extent(line, series, n) for n in (0, 2)] == ["11.0 mm", "9.0 mm"]
    last = series.geometry.resized((3, 8, 12)).only(2)
    assert np.allclose([*last.spacing, *last.positions[0]], [0.045, 0.045, -0.0225, -0.0225, 2])


def test_a_real_dose_grid():
    path = get_testdata_file("rtdose.dcm", download=False)
    header, [series] = pydicom.dcmread(path), read(path)
    assert np.allclose(series.pixels, header.pixel_array * float(header.DoseGridScaling))
    assert np.allclose(series.positions[:, 2] - series.positions[0, 2], np.arange(15) * 5)


@pytest.mark.parametrize("offsets", [[0, -2, -4], [5, 3, 1]])
def test_dose_planes_are_relative_or_absolute(offsets, save):
    dose = {"Modality": "RTDOSE", "DoseGridScaling": 0.5, "DoseUnits": "GY"}
    [series] = read(save("a", [2, 4, 6], GridFrameOffsetVector=offsets, **dose))
    assert (series.pixels[:, 0, 0].tolist(), series.units) == ([3, 2, 1], "Gy")
    assert series.positions[:, 2].tolist() == [1, 3, 5]
    with pytest.raises(InputError, match="dose planes"):
        read(save("b", [2, 4, 6], GridFrameOffsetVector=[7, 8, 9], **dose))


@pytest.mark.parametrize(("step", "first", "depths"), [(3, [1, 2], [9, 12]), (-3, [2, 1], [6, 9])])
def test_a_gated_spect_has_a_volume_for_each_phase(step, first, depths, save):
    path = save(
        "a",
        [1, 2, 3, 4],
        Modality="NM",
        ImageType=["ORIGINAL", "PRIMARY", "RECON GATED TOMO"],
        DetectorInformationSequence=[
            item(ImageOrientationPatient=AXIAL, ImagePositionPatient=[0, 0, 9])
        ],
        TimeSlotVector=[1, 1, 2, 2],
        SliceVector=[1, 2, 1, 2],
        SpacingBetweenSlices=step,
        **UNPLACED,
    )
    assert stacks(path) == [first, [value + 2 for value in first]]
    assert read(path)[1].positions[:, 2].tolist() == depths


@pytest.mark.parametrize(
    ("regions", "spacing"),
    [
        ([(1, 0.02), (1, 0.02), (4, 0.5)], (0.4, 0.2)),
        ([(1, 0.02), (1, 0.01)], None),
        ([(1, 0.02), (3, 0.02)], None),
    ],
)
def test_ultrasound_has_a_spacing_if_its_regions_agree(regions, spacing, save):
    common = {"RegionLocationMaxX1": 5, "RegionLocationMaxY1": 3}
    common |= {"PhysicalUnitsXDirection": 3, "PhysicalUnitsYDirection": 3}
    items = [
        item(RegionSpatialFormat=kind, PhysicalDeltaX=cm, PhysicalDeltaY=2 * cm, **common)
        for kind, cm in regions
    ]
    assert read(save("a", 1, SequenceOfUltrasoundRegions=items, **UNPLACED))[0].spacing == spacing


def test_pixels_may_have_only_a_shape(save):
    [series] = read(save("a", 1, PixelAspectRatio=[3, 2], **UNPLACED))
    assert (series.spacing, series.geometry.resized((1, 8, 12)).pixel_shape) == (None, (1.5, 1))


@pytest.mark.parametrize(
    ("detector", "stated", "length"),
    [
        ([0.2, 0.2], None, "2.0 mm at the detector"),
        ([0.2, 0.2], [0.2, 0.2], "2.0 mm at the detector"),
        ([0.2, 0.2], [0.1, 0.1], "1.0 mm"),
        (None, [0.1, 0.1], "1.0 mm perhaps at the detector"),
    ],
)
def test_a_length_says_where_it_holds(detector, stated, length, save):
    spacings = UNPLACED | {"ImagerPixelSpacing": detector, "PixelSpacing": stated}
    [series] = read(save("a", 1, Modality="DX", **spacings))
    assert describe_extent(Roi(Kind.LINE, (0, 0), (10, 0)), series, 0) == length


def mapping(first, last, **attributes):
    units = item(CodeValue="ms", CodingSchemeDesignator="UCUM", CodeMeaning="millisecond")
    piece = item(MeasurementUnitsCodeSequence=[units], **attributes)
    piece.add_new("RealWorldValueFirstValueMapped", "US", first)
    piece.add_new("RealWorldValueLastValueMapped", "US", last)
    return piece


def test_a_real_world_map_starts_from_the_stored_values(save):
    line = mapping(0, 4095, RealWorldValueSlope=0.25, RealWorldValueIntercept=1.0)
    display = {"RescaleSlope": 2, "WindowCenter": 200, "WindowWidth": 80}
    [series] = read(save("a", 100, Modality="MR", RealWorldValueMappingSequence=[line], **display))
    assert (series.pixels[0, 0, 0], series.units, series.window) == (26, "ms", (21, 31))


def test_a_real_world_map_in_pieces(save):
    pieces = [
        mapping(1, 2, RealWorldValueLUTData=[0.5, 7.0]),
        mapping(3, 9, RealWorldValueSlope=10.0, RealWorldValueIntercept=0.0),
    ]
    [values] = stacks(save("a", [0, 1, 2, 3], RealWorldValueMappingSequence=pieces))
    assert np.array_equal(values, [np.nan, 0.5, 7, 30], equal_nan=True)


@pytest.mark.parametrize(("cell", "signed", "value"), [(0x1235, 0, 0x123), (0xFFE5, 1, -2)])
def test_high_bit_says_where_the_value_is(cell, signed, value, save):
    path = save("a", cell, BitsStored=12, HighBit=15, PixelRepresentation=signed)
    assert stacks(path) == [[value]]
