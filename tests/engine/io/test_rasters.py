from concurrent.futures import ThreadPoolExecutor

import imagecodecs
import nibabel
import numpy as np
import pytest
import tifffile
from PIL import Image, ImageOps

from srengine import InputError, read
from srengine.io import SAMPLES
from srengine.io.stack import Stack


@pytest.fixture
def photograph(random):
    return Image.fromarray(random.integers(256, size=(6, 9, 3), dtype=np.uint8))


@pytest.mark.parametrize("depth", ["u1", "u2"])
@pytest.mark.parametrize("shape", [(5, 7), (5, 7, 2), (5, 7, 3), (5, 7, 4)])
def test_png_keeps_its_depth_and_alpha(shape, depth, tmp_path, random, export):
    image = random.integers(np.iinfo(depth).max, size=shape, dtype=depth)
    (tmp_path / "größe 1.PNG").write_bytes(imagecodecs.png_encode(image))
    [series] = read(tmp_path / "größe 1.PNG")
    assert np.array_equal(series.pixels[0], image)
    for name in ("out.png", "out.tif", "out.npy"):
        slices = export(tmp_path / name, series)
        assert np.array_equal(read(tmp_path / name)[0].pixels, slices)
    assert imagecodecs.imread(tmp_path / "out.png").dtype == depth


def test_png_refuses_negative_values(tmp_path, export):
    with pytest.raises(InputError, match="whole numbers from 0"):
        export(tmp_path / "ct.png", read(SAMPLES["Abdomen CT"])[0])


@pytest.mark.parametrize("suffix", ["jpg", "png", "webp", "tif"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_photograph_is_turned_upright(orientation, suffix, photograph, tmp_path):
    exif, path = Image.Exif(), tmp_path / f"turned.{suffix}"
    exif[0x0112] = orientation
    photograph.save(path, exif=exif)
    with Image.open(path) as image:
        assert np.array_equal(read(path)[0].pixels[0], ImageOps.exif_transpose(image))


@pytest.mark.parametrize("name", ["P.png", "P.bmp", "P.tif", "CMYK.jpg", "CMYK.tif"])
def test_other_colour_models_become_rgb(name, photograph, tmp_path):
    photograph.convert(name[:-4]).save(tmp_path / name)
    with Image.open(tmp_path / name) as image:
        assert np.array_equal(read(tmp_path / name)[0].pixels[0], image.convert("RGB"))


def test_a_planar_tiff_stack(tmp_path, random):
    stack = random.random((2, 3, 5, 7), np.float32)
    tifffile.imwrite(tmp_path / "a.tif", stack, photometric="rgb", planarconfig="separate")
    assert np.array_equal(read(tmp_path / "a.tif")[0].pixels, np.moveaxis(stack, 1, 3))


@pytest.mark.parametrize("kind", [nibabel.Nifti1Image, nibabel.Nifti2Image])
def test_each_volume_of_a_scaled_nifti_is_a_series(kind, tmp_path, random):
    values = random.normal(500, 100, (7, 5, 3, 2))
    kind(values, np.diag([-1, -1, 2, 1]), dtype="i2").to_filename(tmp_path / "a.nii")
    assert np.allclose([series.pixels for series in read(tmp_path / "a.nii")], values.T, atol=0.01)


def test_a_stack_indexes_like_an_array_from_any_thread(random):
    array = random.random((5, 4, 3))
    stack = Stack(array.shape, array.dtype, array.__getitem__)
    keys = [2, -1, np.s_[1:4], np.s_[::-2, 1], np.s_[3, 1:, 2], np.s_[..., 0], [4, 0], np.s_[:0]]
    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(lambda key: np.array_equal(stack[key], array[key]), keys * 5))


def test_a_stack_forgets_old_slices():
    loaded = []
    stack = Stack((40, 1024, 1024), "f4", lambda i: loaded.append(i) or np.zeros((1024, 1024)))
    for index in [*range(40), 39, 0]:
        stack[index]
    assert loaded == [*range(40), 0]


def test_an_open_array_can_be_replaced_and_is_then_refused(tmp_path):
    np.save(path := tmp_path / "stack.npy", np.ones((3, 8, 8)))
    pixels = read(path)[0].pixels
    first = pixels[0]
    np.save(path, np.zeros((4, 8, 8)))
    assert first.all()
    with pytest.raises(InputError, match="changed"):
        pixels[1]
