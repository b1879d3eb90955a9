"""From a path to its series: which files there are, and which reader each needs."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path

from srengine.errors import InputError
from srengine.io import matlab, metaimage, mgh, minc, nifti, npy, nrrd, picture, tiff
from srengine.io.dicom import instance
from srengine.io.dicom.frame import Frame, read_frames
from srengine.io.dicom.mosaic import unpacked
from srengine.io.dicom.stacks import assemble
from srengine.io.guards import NOT_AN_IMAGE, Unreadable, quietly, reading
from srengine.io.numbered import stack_numbered
from srengine.io.series import Contents, Series, SliceAxis
from srengine.io.sources import File, files_in_folder, files_in_zip, unzipped
from srengine.io.volume import check_axis, cut


def read(path: str | PathLike[str], slice_axis: SliceAxis | None = None) -> Contents:
    """Find the series in a file, a folder, a DICOMDIR or a zip.

    Parameters
    ----------
    path : str or path
        DICOM, a volume such as NIfTI or NRRD, TIFF, an array or an ordinary picture. Its contents
        count, not its name.
    slice_axis : {"i", "j", "k", "sagittal", "coronal", "axial"}, optional
        How a volume is cut into slices: across its first, second or third voxel axis, or in the
        plane nearest to the one named. By default it is cut across its thick axis, or else k.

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
    check_axis(slice_axis)
    with reading(name):
        if path.is_dir():
            return _read_all(files_in_folder(path), slice_axis)
        file = File(path)
        if instance.is_directory(file):
            return _read_all(_listed(file), slice_axis)
        if file.head.startswith(b"PK") and not instance.has_preamble(file):
            return _read_all(files_in_zip(path), slice_axis)
        return _read_one(unzipped(file), slice_axis)


@quietly()
def join(series: Sequence[Series]) -> list[Series]:
    """`series`, with the DICOM files that were read one by one stacked as in a folder."""
    single = [each for each in series if each.frames and len(each.files) == 1]
    if len({each.files for each in single}) < 2:
        return list(series)
    frames = [frame for each in single for frame in each.frames]
    return [*assemble(frames), *(each for each in series if each not in single)]


def _read_one(file: File, slice_axis: SliceAxis | None) -> Contents:
    if file.name.lower().endswith((".img", ".img.gz")) and not instance.has_preamble(file):
        file = unzipped(File(file.path).find(*nifti.other_half(file.name, "img", "hdr")) or file)
    if instance.recognises(file):
        found = assemble(unpacked(read_frames(file)))
    else:
        found = _read_other(file, slice_axis)
    try:
        found[0].pixels[0]
    except InputError:
        found[-1].pixels[-1]  # if this fails too, the whole file is refused, and at once
    return Contents(found)


def _read_all(files: list[File], slice_axis: SliceAxis | None) -> Contents:
    frames: list[Frame] = []
    others: dict[File, list[Series]] = {}
    failures: dict[File, str] = {}
    for stored in (file for file in files if not file.name.startswith(".")):
        try:
            with reading(stored.name):
                if instance.recognises(file := unzipped(stored)):
                    frames += unpacked(read_frames(file))
                else:
                    others[file] = _read_other(file, slice_axis)
        except InputError as error:
            failures[stored] = _cause(error)

    found = assemble(frames)
    halves = {half.entry for file in others for half in file.companions}
    others = {file: held for file, held in others.items() if file.entry not in halves}
    causes = [(f.name, cause) for f, cause in failures.items() if f.entry not in halves]
    if any(len(s.files) > 1 for s in found) or any(f.name.upper() == "DICOMDIR" for f in files):
        # Beside a study, pictures are thumbnails and the icons of a disc's viewer.
        others = {file: series for file, series in others.items() if not picture.recognises(file)}
    instances = {frame.instance for frame in frames}
    copies = len(instances) - len({frame.instance for each in found for frame in each.frames})
    found += stack_numbered(others)
    if not found:
        example = "".join(f" (in {name}, {cause})" for name, cause in causes[:1])
        raise Unreadable(f"it holds no images that can be read{example}")
    unreadable = (f"Cannot read {n}: {cause}." for n, cause in causes if n.upper() != "DICOMDIR")
    skipped = len(files) - len(instances) - len(others) - len(halves)
    return Contents(found, max(skipped, 0), unreadable, copies)


def _cause(error: InputError) -> str:
    return str(error).rpartition(": ")[2].rstrip(".")


def _read_other(file: File, slice_axis: SliceAxis | None) -> list[Series]:
    for kind in (picture, tiff, npy, matlab):
        if kind.recognises(file):
            return list(kind.read(file))
    for kind in (nrrd, metaimage, nifti, minc, mgh):
        if kind.recognises(file):
            return cut(file, kind.voxels(file), slice_axis)
    raise Unreadable(NOT_AN_IMAGE)


def _listed(directory: File) -> list[File]:
    """The files that a DICOMDIR lists. A mounted disc often changes the case of their names."""
    folder = directory.path.parent
    present = {str(file.path).upper(): file for file in files_in_folder(folder)}
    listed = dict.fromkeys(folder.joinpath(*parts) for parts in instance.listed_files(directory))
    missing = File(folder / ".missing")  # passed over and counted, like any hidden file
    return [present.get(str(path).upper(), missing) for path in listed]
