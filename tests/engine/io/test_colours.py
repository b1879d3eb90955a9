"""Colour profiles, and the colour under transparent pixels."""

import io
import struct

import imagecodecs
import numpy as np
import pytest
import tifffile
from PIL import Image, ImageCms

from srengine import Degradation, read, reconstruct

SRGB = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB"))


@pytest.fixture
def colours(random):
    return Image.fromarray(random.integers(40, 216, size=(8, 8, 3), dtype="u1"))


@pytest.mark.parametrize("suffix", ["png", "jpg", "tif", "webp", "avif"])
def test_a_wide_gamut_becomes_srgb(suffix, colours, tmp_path):
    profile = imagecodecs.cms_profile("adobergb")
    colours.save(path := tmp_path / f"a.{suffix}", icc_profile=profile)
    with Image.open(path) as stored:
        expected = np.asarray(ImageCms.profileToProfile(stored, io.BytesIO(profile), SRGB), int)
        assert np.abs(expected - stored).max() > 5
    assert np.abs(read(path)[0].pixels[0] - expected).max() <= 1


def press_profile():
    """A CMYK profile whose table has only corners: each ink darkens, and cyan is green."""
    inks = np.indices([2] * 4).reshape(4, -1)
    lab = np.c_[255 - 50 * inks.sum(axis=0), 128 - 30 * inks[0], np.full(16, 128)]
    table = b"mft1" + bytes(4) + bytes([4, 3, 2, 0]) + (np.eye(3) * 2**16).astype(">i4").tobytes()
    table += bytes(range(256)) * 4 + lab.astype("u1").tobytes() + bytes(range(256)) * 3
    header = bytearray(SRGB.tobytes()[:128])
    header[:4], header[8:24] = struct.pack(">I", 144 + len(table)), b"\2\0\0\0prtrCMYKLab "
    return bytes(header) + struct.pack(">I4s2I", 1, b"A2B0", 144, len(table)) + table


@pytest.mark.parametrize("suffix", ["jpg", "tif"])
def test_inks_follow_their_profile(suffix, colours, tmp_path):
    colours.convert("CMYK").save(path := tmp_path / f"a.{suffix}", icc_profile=press_profile())
    with Image.open(path) as stored:
        shown = ImageCms.profileToProfile(stored, io.BytesIO(press_profile()), SRGB, 0, "RGB")
    assert np.abs(read(path)[0].pixels[0] - np.asarray(shown, int)).max() <= 2


def test_sixteen_bits_survive_a_profile(tmp_path):
    grey = np.arange(30000, 30064, dtype="u2").repeat(3).reshape(8, 8, 3)
    tifffile.imwrite(tmp_path / "a.tif", grey, iccprofile=imagecodecs.cms_profile("adobergb"))
    assert len(np.unique(read(tmp_path / "a.tif")[0].pixels[0, :, :, 1])) > 50


def test_srgb_is_left_exactly_as_it_is(colours, tmp_path):
    colours.save(tmp_path / "a.png", icc_profile=SRGB.tobytes())
    assert np.array_equal(read(tmp_path / "a.png")[0].pixels[0], colours)


def test_associated_alpha_is_divided_out(tmp_path):
    stored = np.full((8, 8, 4), (40, 20, 10, 51), "u1")
    tifffile.imwrite(tmp_path / "a.tif", stored, extrasamples=["assocalpha"])
    assert read(tmp_path / "a.tif")[0].pixels[0, 0, 0].tolist() == [200, 100, 50, 51]


def test_hidden_colour_does_not_reach_the_result():
    cutout = np.full((16, 16, 4), (0, 255, 0, 0), "u1")
    cutout[5:11, 5:11] = 200, 30, 30, 255
    result = reconstruct(cutout, "bicubic", Degradation())
    assert np.allclose(result[result[..., 3] > 1, :3], (200, 30, 30), atol=1)
