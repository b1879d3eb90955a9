"""Hyperstacks, pixel sizes in TIFF, and folders of numbered slices."""

import numpy as np
import pytest
import tifffile
from PIL import Image

from srengine import InputError, read
from srengine.study.experiments.selection import Selection


@pytest.mark.parametrize("axes", ["TZCYX", "CTZYX"])
def test_each_channel_and_time_of_an_ome_hyperstack_is_a_series(axes, tmp_path, random):
    values = random.integers(999, size=(2, 2, 3, 5, 7), dtype="u2")
    sizes = {"PhysicalSizeX": 250, "PhysicalSizeXUnit": "nm", "PhysicalSizeY": 0.5}
    stored = values if axes == "CTZYX" else values.swapaxes(1, 2)
    metadata = {"axes": axes, "PhysicalSizeZ": 2, **sizes}
    tifffile.imwrite(tmp_path / "a.ome.tif", stored, metadata=metadata, photometric="minisblack")
    found = read(tmp_path / "a.ome.tif")
    assert np.array_equal([series.pixels for series in found], values.reshape(4, 3, 5, 7))
    assert np.allclose([*found[0].spacing, found[0].geometry.thickness], [5e-4, 2.5e-4, 2e-3])


def test_imagej_keeps_its_sizes_and_signed_values(tmp_path, random):
    values = random.integers(-1000, 1000, size=(3, 2, 5, 7))
    metadata = {"axes": "ZCYX", "unit": "micron", "spacing": 3, "vunit": "HU"}
    metadata |= {"cf": 0, "c0": -32768.0, "c1": 1.0}
    stored = (values + 32768).astype("u2")
    tifffile.imwrite(tmp_path / "a.tif", stored, imagej=True, resolution=(2, 4), metadata=metadata)
    _, second = read(tmp_path / "a.tif")
    assert np.array_equal(second.pixels, values[:, 1])
    assert (second.name, second.units, second.pixels.dtype) == ("a.tif (channel 2)", "HU", "i2")
    assert np.allclose([*second.spacing, second.geometry.thickness], [2.5e-4, 5e-4, 3e-3])
    tifffile.imwrite(tmp_path / "b.tif", stored, imagej=True, metadata=metadata | {"cf": 7})
    with pytest.raises(InputError, match="calibration"):
        read(tmp_path / "b.tif")


@pytest.mark.parametrize(
    ("resolution", "unit", "spacing", "shape"),
    [
        ((20, 40), "centimeter", (0.25, 0.5), (0.25, 0.5)),
        ((254, 254), "inch", (0.1, 0.1), (0.1, 0.1)),
        ((72, 72), "inch", None, (1, 1)),
        ((2, 1), "none", None, (2, 1)),
    ],
)
def test_a_resolution_is_a_size_unless_it_is_for_print(resolution, unit, spacing, shape, tmp_path):
    path = tmp_path / "a.tif"
    tifffile.imwrite(path, np.eye(8), resolution=resolution, resolutionunit=unit)
    [series] = read(path)
    assert (series.spacing, series.geometry.pixel_shape) == (spacing, shape)


def test_a_page_is_loaded_without_those_before_it(tmp_path, monkeypatch):
    tifffile.imwrite(tmp_path / "a.tif", np.arange(50.0).repeat(64).reshape(50, 8, 8))
    [series] = read(tmp_path / "a.tif")
    monkeypatch.delattr(tifffile.TiffPages, "_seek")
    assert series.pixels[40, 0, 0] == 40


def test_numbered_slices_are_stacked_up_to_a_gap(tmp_path):
    for number in (8, 9, 10, 12, 13, 14, 15):
        for channel in (1, 2):
            image = np.full((8, 8), 100 * channel + number, "u2")
            tifffile.imwrite(tmp_path / f"z{number}_c{channel}.tif", image)
    stacks = [series.pixels[:, 0, 0].tolist() for series in read(tmp_path)]
    assert stacks == [[108, 109, 110], [208, 209, 210], [112, 113, 114, 115], [212, 213, 214, 215]]


def test_the_slices_of_two_subjects_are_never_stacked(tmp_path):
    for subject in range(1, 5):
        for number in range(3):
            image = np.full((8, 8), subject, "u2")
            tifffile.imwrite(tmp_path / f"p{subject}_{number}.tif", image)
        tifffile.imwrite(tmp_path / f"subject{subject}.tif", image)
    stacks = [series.pixels[:, 0, 0].tolist() for series in read(tmp_path)]
    assert stacks == [[1] * 3, [2] * 3, [3] * 3, [4] * 3, [1], [2], [3], [4]]


def test_a_pictures_resolution_is_no_size(tmp_path):
    exif = Image.Exif()
    exif.update({282: 300, 283: 300, 296: 2})
    Image.new("L", (8, 8)).save(tmp_path / "a.jpg", exif=exif)
    Image.new("L", (8, 8)).save(tmp_path / "b.png", dpi=(254, 127))
    found = [(series.spacing, series.geometry.pixel_shape) for series in read(tmp_path)]
    assert found == [(None, (1, 1)), (None, (2, 1))]


@pytest.mark.parametrize("mode", ["L", "RGB"])
def test_numbered_photographs_are_compared_apart(mode, tmp_path):
    for number in (9, 10, 11):
        Image.new(mode, (8, 8)).save(tmp_path / f"{number}.png")
    cases = Selection([tmp_path], slices="middle").gather().cases
    assert [case.name for case in cases] == ["9.png", "10.png", "11.png"]
