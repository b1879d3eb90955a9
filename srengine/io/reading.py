"""From a path to its series: which files there are, and which reader each needs."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path

from srengine.errors import InputError
from srengine.io import nifti, npy, picture, tiff
from srengine.io.dicom import instance
from srengine.io.dicom.frame import Frame, read_frames
from srengine.io.dicom.mosaic import unpacked
from srengine.io.dicom.stacks import assemble
from srengine.io.guards import Unreadable, quietly, reading
from srengine.io.series import Contents, Series
from srengine.io.sources import File, files_in_folder, files_in_zip


def read(path: str | PathLike[str]) -> Contents:
    """Find the series in a file, a folder, a DICOMDIR or a zip.

    Parameters
    ----------
    path : str or path
        DICOM, NIfTI, TIFF, NumPy or an ordinary picture. Its contents count, not its name.

    Returns
    -------
    list of Series
        Each has `pixels` of shape (slices, rows, columns[, channels]) in its `units`, the `spacing`
        between rows and columns in mm, each slice's `positions`, and any `padding` value.
        `image(index)` is a slice with its padding filled in. The list's `skipped` counts the files
        that were passed over.

    Notes
    -----
    Only headers are read at once. `pixels` indexes and converts like an array, and loads a slice
    when it is used, so a damaged slice raises `InputError` only then.

    Examples
    --------
    >>> from srengine.io import SAMPLES
    >>> [series] = srengine.read(SAMPLES["Head CT"])
    >>> series.pixels.shape, series.units
    ((1, 512, 512), 'HU')
    """
    name, path = Path(path).name or str(path), Path(path).absolute()
    with reading(name):
        if path.is_dir():
            return _read_all(files_in_folder(path))
        file = File(path)
        if instance.is_directory(file):
            return _read_all(_listed(file))
        if file.head.startswith(b"PK") and not instance.has_preamble(file):
            return _read_all(files_in_zip(path))
        return _read_one(file)


@quietly()
def join(series: Sequence[Series]) -> list[Series]:
    """`series`, with the DICOM files that were read one by one stacked as in a folder."""
    single = [each for each in series if each.frames and len(each.files) == 1]
    if len({each.files for each in single}) < 2:
        return list(series)
    frames = [frame for each in single for frame in each.frames]
    return [*assemble(frames), *(each for each in series if each not in single)]


def _read_one(file: File) -> Contents:
    found = (
        assemble(unpacked(read_frames(file))) if instance.recognises(file) else _read_other(file)
    )
    try:
        found[0].pixels[0]
    except InputError:
        found[-1].pixels[-1]  # if this fails too, the whole file is refused, and at once
    return Contents(found)


def _read_all(files: list[File]) -> Contents:
    frames: list[Frame] = []
    others: dict[File, list[Series]] = {}
    failures = []
    for file in (file for file in files if not file.name.startswith(".")):
        try:
            with reading(file.name):
                if instance.recognises(file):
                    frames += unpacked(read_frames(file))
                else:
                    others[file] = _read_other(file)
        except InputError as error:
            failures.append((file.name, _cause(error)))

    found = assemble(frames)
    if any(len(s.files) > 1 for s in found) or any(f.name.upper() == "DICOMDIR" for f in files):
        # Beside a study, pictures are thumbnails and the icons of a disc's viewer.
        others = {file: series for file, series in others.items() if not picture.recognises(file)}
    found += (series for group in others.values() for series in group)
    if not found:
        example = "".join(f" (in {name}, {cause})" for name, cause in failures[:1])
        raise Unreadable(f"it holds no images that can be read{example}")
    used = len({frame.instance for frame in frames}) + len(others)
    unreadable = (f"Cannot read {n}: {cause}." for n, cause in failures if n.upper() != "DICOMDIR")
    return Contents(found, len(files) - used, unreadable)


def _cause(error: InputError) -> str:
    return str(error).rpartition(": ")[2].rstrip(".")


def _read_other(file: File) -> list[Series]:
    for kind in (picture, tiff, npy, nifti):
        if kind.recognises(file):
            return list(kind.read(file))
    raise Unreadable("it is not an image in a known format")


def _listed(directory: File) -> list[File]:
    """The files that a DICOMDIR lists. A mounted disc often changes the case of their names."""
    folder = directory.path.parent
    present = {str(file.path).upper(): file for file in files_in_folder(folder)}
    listed = dict.fromkeys(folder.joinpath(*parts) for parts in instance.listed_files(directory))
    missing = File(folder / ".missing")  # passed over and counted, like any hidden file
    return [present.get(str(path).upper(), missing) for path in listed]
