"""Checks that an installation can read, write and run experiments.

They reach what is imported only on demand, which is what a frozen program may lack.
"""

import csv
import shutil
from collections.abc import Iterator
from contextlib import redirect_stderr, redirect_stdout
from io import StringIO
from pathlib import Path

import click
import numpy as np
import pydicom
import tifffile
from PIL import Image
from pydicom import uid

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
FIGURES = {".png": b"\x89PNG", ".pdf": b"%PDF", ".svg": b"<?xml"}


def check_engine(folder: Path) -> Iterator[str]:
    """Yields what has passed, and raises at the first failure. It writes in `folder`."""
    yield f"DICOM: {', '.join([*_read_dicom(folder), *check_decoders()])}"
    yield f"Pictures: {', '.join(_read_pictures(folder))}"
    yield f"TIFF: {', '.join(_read_tiff(folder))}"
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


def _read_pictures(folder: Path) -> Iterator[str]:
    for kind in picture.FORMATS:
        Image.fromarray(RAMP).save(path := folder / f"ramp.{kind}", quality=100)
        _expect(path, RAMP, tolerance=3)
        yield kind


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
