import subprocess
import sys
import zipfile
from pathlib import Path

import nibabel
import numpy as np
import pytest
import tifffile
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from pydicom import uid
from pydicom.data import get_testdata_file

from srengine import InputError, read
from srengine.io import guards


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    folder = tmp_path_factory.mktemp("whole")
    stack = np.random.default_rng(0).integers(256, size=(5, 20, 30), dtype=np.uint8)
    for suffix in ("png", "jpg", "bmp", "webp"):
        Image.fromarray(stack[0]).save(folder / f"a.{suffix}")
    tifffile.imwrite(folder / "a.tif", stack)
    np.save(folder / "a.npy", stack)
    for suffix in ("nii", "nii.gz"):
        nibabel.Nifti1Image(stack, np.eye(4)).to_filename(folder / f"a.{suffix}")
    names = ["CT_small", "JPGExtended", "MR_small_RLE", "MR_small_jp2klossless", "image_dfl"]
    return [*sorted(folder.iterdir()), *(Path(get_testdata_file(f"{n}.dcm")) for n in names)]


@given(share=st.floats(0, 1, exclude_max=True))
def test_a_truncated_file_is_refused_or_right(share, whole, tmp_path_factory):
    folder = tmp_path_factory.mktemp("cut")
    for path in whole:
        contents = path.read_bytes()
        (folder / path.name).write_bytes(contents[: int(share * len(contents))])
        try:
            pixels = np.asarray(read(folder / path.name)[0].pixels)
        except InputError as error:
            assert str(error).startswith(f"Cannot read {path.name}: ")
        else:
            assert np.array_equal(pixels, read(path)[0].pixels), path.name


@pytest.mark.parametrize(
    ("contents", "cause"),
    [(b"", "empty"), (b"just words", "not an image"), (None, "no such file|not found")],
)
def test_an_unreadable_file_is_named_with_the_cause(contents, cause, tmp_path):
    if contents is not None:
        (tmp_path / "scan.dcm").write_bytes(contents)
    with pytest.raises(InputError, match=f"scan.dcm.*({cause})"):
        read(tmp_path / "scan.dcm")


@pytest.mark.parametrize(
    ("lie", "cause"),
    [
        ({"Rows": 60000, "Columns": 60000}, "limit of 120 megapixels"),
        ({"NumberOfFrames": 2**30}, "limit of 100,000"),
        ({"Rows": 5, "DataSetTrailingPadding": bytes(100)}, "damaged"),
    ],
)
def test_a_header_that_lies_is_refused(lie, cause, tmp_path, save_ct):
    with pytest.raises(InputError, match=cause):
        read(save_ct(tmp_path / "a", np.zeros((4, 4), "u2"), **lie))


def test_unpacking_has_a_limit(tmp_path, save_ct, monkeypatch):
    monkeypatch.setattr(guards, "MOST_UNPACKED", 10_000)
    image = np.zeros((100, 100), "u2")
    save_ct(tmp_path / "deflated", image, syntax=uid.DeflatedExplicitVRLittleEndian)
    with zipfile.ZipFile(tmp_path / "a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write(save_ct(tmp_path / "plain", image), "plain")
    for name in ("deflated", "a.zip"):
        with pytest.raises(InputError, match="unpacks to more"):
            read(tmp_path / name)


def test_a_file_replaced_after_opening_is_not_misread(tmp_path, save_ct):
    save_ct(tmp_path / "a", np.zeros((4, 4), "u2"))
    [series] = read(tmp_path)
    save_ct(tmp_path / "a", np.zeros((8, 8), "u2"))
    with pytest.raises(InputError, match="changed"):
        series.pixels[0]


def test_a_garbled_attribute_does_not_cost_the_folder(tmp_path, save_ct):
    image = np.zeros((4, 4), "u2")
    paths = [
        save_ct(tmp_path / f"{n}", image, n, SpecificCharacterSet="ISO_IR 100") for n in range(3)
    ]
    paths[0].write_bytes(paths[0].read_bytes().replace(b"\x08\0\x08\0CS", b"\x08\0\x08\0Cn"))
    assert [len(series.pixels) for series in read(tmp_path)] == [3]


def test_only_the_readers_own_warnings_are_hidden(tmp_path, save_ct):
    """In a new process, since pytest replaces the filters."""
    with pytest.warns(UserWarning, match="exceeds the maximum length"):
        path = save_ct(tmp_path / "a.dcm", np.ones((4, 4), "u2"), SeriesDescription="long" * 20)
    program = f"""
import io, sys, pydicom, srengine
from PIL import Image
srengine.read({str(path)!r})[0].pixels[0]
print("read", file=sys.stderr)
pydicom.dcmread({str(path)!r}).SeriesDescription
Image.new("L", (2, 2)).save(png := io.BytesIO(), "PNG")
Image.MAX_IMAGE_PIXELS = 3
Image.open(png)
"""
    told = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stderr
    assert told.startswith("read")
    assert "exceeds the maximum length" in told
    assert "DecompressionBombWarning" in told
