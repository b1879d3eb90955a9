"""Checks that an installation can read, write and run experiments.

They reach what is imported only on demand, which is what a frozen program may lack.
"""

import csv
import gzip
import shutil
from collections.abc import Iterator
from contextlib import redirect_stderr, redirect_stdout
from io import StringIO
from pathlib import Path
from typing import Any

import click
import h5py
import imagecodecs
import nibabel
import numpy as np
import pydicom
import tifffile
from PIL import Image
from pydicom import uid
from scipy.io import netcdf_file, savemat

from srengine import cli
from srengine.arrays import Pixels
from srengine.degradation import Degradation
from srengine.errors import InputError
from srengine.imaging.alignment import mismatch
from srengine.io import SAMPLES, check_decoders, picture, read, writing
from srengine.pipeline.reconstruction import reconstruct

SCAN = SAMPLES["Head MR"]
RAMP = np.add.outer(range(0, 96, 3), range(0, 144, 3)).astype(np.uint8)
PATIENT = "山田^太郎"  # its character set needs a codec of Python's
TIFF_COMPRESSIONS = (
    *("lzw", "packbits", "zlib", "lzma", "zstd", "lerc"),
    *("png", "webp", "jpeg", "jpeg2000", "jpegxl", "jpegxr"),
)
LINEAR_RGB: dict[str, Any] = {
    "whitepoint": (0.3127, 0.329, 1),
    "primaries": (0.64, 0.33, 1, 0.3, 0.6, 1, 0.15, 0.06, 1),
    "gamma": 1,
}
FIGURES = {".png": b"\x89PNG", ".pdf": b"%PDF", ".svg": b"<?xml"}


def check_engine(folder: Path) -> Iterator[str]:
    """Yields what has passed, and raises at the first failure. It writes in `folder`."""
    yield f"DICOM: {', '.join([*_read_dicom(folder), *check_decoders()])}"
    yield f"Pictures: {', '.join(_read_pictures(folder))}"
    yield f"TIFF: {', '.join(_read_tiff(folder))}"
    yield f"Volumes: {', '.join(_read_volumes(folder))}"
    yield f"Exports: {', '.join(_export(folder))}"
    yield _alignment()
    yield _experiment(folder)


def run(*words: object) -> str:
    """What a `srengine` command prints."""
    with redirect_stdout(StringIO()) as output, redirect_stderr(output):
        try:
            cli.main([str(word) for word in words], "srengine", standalone_mode=False)
        except (click.ClickException, SystemExit) as error:
            raise InputError(f"srengine {words[0]} failed: {output.getvalue()}{error}") from error
    return output.getvalue()


def check_figure(path: Path) -> None:
    if not (path.is_file() and path.read_bytes().startswith(FIGURES[path.suffix])):
        raise InputError(f"The figure {path.name} was not drawn.")


def _expect(path: Path, expected: Pixels, tolerance: float = 0) -> None:
    found = np.asarray(read(path)[0].pixels[0], float)
    if found.shape[:2] != expected.shape[:2] or not np.allclose(
        np.atleast_3d(found), np.atleast_3d(expected), rtol=0, atol=tolerance
    ):
        raise InputError(f"{path.name} is read with wrong values.")


def _read_dicom(folder: Path) -> Iterator[str]:
    for syntax in (*uid.UncompressedTransferSyntaxes, uid.RLELossless):
        dataset = pydicom.Dataset()
        dataset.SOPClassUID = uid.SecondaryCaptureImageStorage
        dataset.SpecificCharacterSet, dataset.PatientName = ["", "ISO 2022 IR 87"], PATIENT
        dataset.set_pixel_data(RAMP, "MONOCHROME2", 8)
        if syntax.is_compressed:
            dataset.compress(syntax)
        dataset.file_meta.TransferSyntaxUID = syntax
        dataset.save_as(path := folder / f"{syntax.keyword}.dcm", enforce_file_format=True)
        _expect(path, RAMP)
        yield syntax.name
    _expect(Path(shutil.make_archive(str(folder / "study"), "zip", folder, path.name)), RAMP)
    yield "in a zip"
    (packed := folder / "packed.dcm.gz").write_bytes(gzip.compress(path.read_bytes()))
    _expect(packed, RAMP)
    yield "gzipped"


def _read_pictures(folder: Path) -> Iterator[str]:
    for kind in picture.FORMATS:
        Image.fromarray(RAMP).save(path := folder / f"ramp.{kind}", quality=100)
        _expect(path, RAMP, tolerance=3)
        yield kind
    linear = imagecodecs.cms_profile("rgb", **LINEAR_RGB)
    Image.fromarray(np.dstack([RAMP] * 3)).save(path := folder / "linear.png", icc_profile=linear)
    light = RAMP / 255
    _expect(path, 255 * np.where(light > 0, 1.055 * light ** (1 / 2.4) - 0.055, 0), tolerance=3)
    yield "a colour profile"


def _read_volumes(folder: Path) -> Iterator[str]:
    """Those that are not written too."""
    voxels, affine = RAMP.T[..., None], np.diag([-1.0, -1, 1, 1])
    nibabel.save(nibabel.Nifti1Pair(voxels, affine), folder / "pair.hdr")  # type: ignore[no-untyped-call]
    nibabel.save(nibabel.MGHImage(voxels, affine), folder / "ramp.mgz")  # type: ignore[no-untyped-call]
    savemat(folder / "ramp.mat", {"ramp": RAMP}, do_compression=True)
    with netcdf_file(folder / "ramp.mnc", "w") as minc:
        for axis, size, step in zip("zyx", (1, *RAMP.shape), (1, -1, -1), strict=True):
            minc.createDimension(f"{axis}space", size)
            dimension = minc.createVariable(f"{axis}space", "i", ())
            dimension.spacing, dimension.step = "regular__", step
        minc.createVariable("image", "f", ("zspace", "yspace", "xspace"))[:] = RAMP
        for end in ("image-min", "image-max"):
            minc.createVariable(end, "d", ())
    with h5py.File(path := folder / "hdf5.mat", "w", userblock_size=512) as tree:
        tree.create_dataset("ramp", data=RAMP.T, compression="gzip").attrs["MATLAB_class"] = "uint8"
    path.write_bytes(b"MATLAB 7.3".ljust(512) + path.read_bytes()[512:])
    titles = {"pair.hdr": "NIfTI pair", "ramp.mgz": "MGZ", "ramp.mnc": "MINC", "ramp.mat": "MATLAB"}
    for name, title in (titles | {path.name: "MATLAB 7.3"}).items():
        _expect(folder / name, RAMP)
        yield title


def _read_tiff(folder: Path) -> Iterator[str]:
    for compression in TIFF_COMPRESSIONS:
        path = folder / f"{compression}.tif"
        tifffile.imwrite(path, np.dstack([RAMP] * 3), compression=compression)
        _expect(path, RAMP, tolerance=3)
        yield compression


def _export(folder: Path) -> Iterator[str]:
    expected = reconstruct(read(SCAN)[0].pixels[0], "bicubic", Degradation())
    for suffix in ("", *writing.FORMATS):
        run("upscale", SCAN, path := folder / f"enlarged{suffix}", "--method", "bicubic")
        _expect(path, expected.clip(0) if suffix == ".png" else expected, tolerance=1)
        yield suffix or "a DICOM series"


def _alignment() -> str:
    image = read(SCAN)[0].pixels[0]
    if "2.0 pixels right" not in mismatch(np.roll(image, 2, axis=1), image, "It"):
        raise InputError("The shift of a supplied image is not found.")
    return "Supplied images: a shift is found"


def _experiment(folder: Path) -> str:
    """Two processes must give the scores that this one gives."""
    reports = []
    for jobs in (1, 2):
        table, chart = folder / f"sweep-{jobs}.csv", folder / f"sweep-{jobs}.pdf"
        sweep = ("sweep", SCAN, "--method", "asds", "--vary", "iterations=2,4", "--fresh")
        run(*sweep, "--jobs", jobs, "--csv", table, "--figure", chart)
        check_figure(chart)
        rows = csv.DictReader(table.read_text("utf-8-sig").splitlines())
        reports.append([row["psnr"] for row in rows])
    if reports[0] != reports[1] or not all(reports[0]):
        raise InputError("Worker processes give other scores than this one.")
    return "Experiments: a sweep in worker processes, with its table and chart"
