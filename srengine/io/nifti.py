"""NIfTI-1 and NIfTI-2, in one file or as a pair, and their forerunner Analyze."""

import gzip
from collections.abc import Callable, Sequence
from math import prod
from pathlib import Path
from typing import Any

import numpy as np

from srengine.arrays import Pixels, Shape
from srengine.errors import InputError
from srengine.imaging.geometry import Known
from srengine.io import volume
from srengine.io.guards import Unreadable, check_unpacked
from srengine.io.series import Derivation, Series
from srengine.io.sources import File, Gzipped, unzipped
from srengine.io.volume import PLACED, RAS_TO_LPS, Voxels

MILLIMETRES = {1: 1000.0, 3: 0.001}  # in a metre and a micron, by the header's code
TIME_UNITS = 0b111000  # the bits of `xyzt_units`
SCANNER, ALIGNED = 1, 2  # the codes of those spaces
CIFTI = range(3000, 3100)  # its intent codes


def recognises(file: File) -> bool:
    head = file.head
    is_analyze = 348 in (int.from_bytes(head[:4], "big"), int.from_bytes(head[:4], "little"))
    return is_analyze or head[4:7] in (b"n+2", b"ni2") or head[344:347] == b"n+1"


def voxels(file: File) -> Voxels:
    import nibabel

    head, is_version_2 = file.head, file.head[4:7] in (b"n+2", b"ni2")
    magic = head[4:7] if is_version_2 else head[344:347]
    is_nifti = is_version_2 or magic in (b"n+1", b"ni1")
    kind: Any = nibabel.Nifti2Header if is_version_2 else nibabel.Nifti1Header
    kind = kind if is_nifti else nibabel.Spm2AnalyzeHeader
    block = head[: kind.sizeof_hdr]
    has_zooms = all(kind(block, check=False)["pixdim"][1:3])  # checking turns 0 into 1
    header = kind(block)
    if is_nifti and header["intent_code"] in CIFTI:
        raise Unreadable("it is a CIFTI table, not an image")
    columns, rows, depth, *more = [*map(int, header.get_data_shape()), 1, 1]
    stored = header.get_data_dtype()
    shape = depth, rows, columns, len(stored.names or "L")
    dtype = np.dtype("u1") if stored.names else stored
    slope, intercept = (None, None) if stored.names else header.get_slope_inter()
    data, offset = file, header.get_data_offset()
    if magic in (b"n+1", b"n+2"):
        offset = max(offset, kind.single_vox_offset)
    else:
        data = unzipped(file.companion(*other_half(file.name, "hdr", "img")))
    affine, known = _placed(header) if is_nifti else _placed_by_spm(file, header)
    window = float(header["cal_min"]), float(header["cal_max"])
    return Voxels(
        shape,
        dtype,
        _loader(data, offset, dtype, shape),
        affine,
        known | (Known.SPACING if has_zooms else Known.NOTHING),
        prod(more),
        (slope or 1, intercept or 0),
        window if window[1] > window[0] else None,
        description=header["descrip"].item().decode("latin-1"),
        header=header,
    )


def other_half(name: str, own: str, other: str) -> list[str]:
    """What the file that ends in `other` may be called, beside the one that ends in `own`."""
    stem = name[: name.lower().rfind(f".{own}")] if f".{own}" in name.lower() else name
    return [f"{stem}.{end}" for end in (other, other.upper(), f"{other}.gz")]


def _loader(file: File, offset: int, dtype: np.dtype[Any], shape: Shape) -> Callable[[int], Pixels]:
    if not isinstance(file, Gzipped):
        return volume.raw_volumes(file, offset, dtype, shape)
    check_unpacked(size := prod(shape) * dtype.itemsize)

    def load(number: int) -> Pixels:  # one volume at a time, since all may not fit
        with file.packed.open() as raw, gzip.open(raw) as stream:
            stream.seek(offset + number * size)
            data = stream.read(size)
            stream.read(1)  # at its end, gzip verifies the checksum
        return np.frombuffer(data, dtype).reshape(shape)

    return volume.kept(load)


def _placed(header: Any) -> tuple[Pixels, Known]:
    """By the sform, or else by the qform."""
    if header["sform_code"] == header["qform_code"] != 0:
        hands = np.linalg.det([header.get_sform(), header.get_qform()])
        if hands.prod() < 0:
            raise Unreadable("its sform and its qform disagree about left and right")
    known = Known.ORIENTATION | Known.POSITION if header["qform_code"] else Known.NOTHING
    return _in_patient(header.get_best_affine(), header), PLACED if header["sform_code"] else known


def _in_patient(affine: Pixels, header: Any) -> Pixels:
    mm = MILLIMETRES.get(header["xyzt_units"] & 7, 1)
    return np.asarray(np.diag([mm, mm, mm, 1]) @ RAS_TO_LPS @ affine)


def _placed_by_spm(file: File, header: Any) -> tuple[Pixels, Known]:
    """Analyze does not tell left from right, unless SPM has left its matrix beside it."""
    from scipy.io import loadmat

    if beside := file.find(*other_half(file.name, "hdr", "mat")[:2]):
        with beside.open() as stream:
            matrix = loadmat(stream, variable_names=["mat"]).get("mat")
        if matrix is not None and matrix.shape == (4, 4):
            from_one = np.eye(4)
            from_one[:3, 3] = 1  # as MATLAB counts
            return RAS_TO_LPS @ matrix @ from_one, PLACED
    return RAS_TO_LPS @ header.get_best_affine(), Known.NOTHING


def check(source: Series, name: str) -> None:
    if source.pixels.ndim == 4 and (source.pixels.shape[3] < 3 or source.pixels.dtype != "u1"):
        raise InputError(f"Cannot write {name}: NIfTI holds only grey or 8-bit colour; use .tif.")
    volume.check_writable(source, name)


def write(path: Path, result: Series, source: Series, derivation: Derivation) -> None:
    write_volumes(path, [result], derivation)


def write_volumes(path: Path, results: Sequence[Series], derivation: Derivation) -> None:
    """Write NIfTI-1. Several results are all the volumes of one file."""
    with gzip.open(path, "wb", 1) if path.suffix.lower() == ".gz" else path.open("wb") as stream:
        for result in results:
            planes, affine = volume.in_file_order(result, upwards=True)
            if result is results[0]:
                header = _header(result, planes.shape, affine, len(results))
                header["descrip"] = str(derivation)[:79]
                header.write_to(stream)
            stream.writelines(plane.tobytes() for plane in planes)


def _header(result: Series, shape: Shape, affine: Pixels, count: int) -> Any:
    from nibabel import Nifti1Header

    old: Any = result.cut.header if result.cut else None
    is_nifti = isinstance(old, Nifti1Header)
    more = old.get_data_shape()[3:] if old is not None else (count,)
    header: Any = Nifti1Header()  # type: ignore[no-untyped-call]
    header.set_data_shape((*shape[2::-1], *(more if count > 1 else ())))
    header.set_data_dtype("RGBA"[: shape[3]] if shape[3:] else np.float32)
    unplaced = ALIGNED if volume.has_axes(result) else 0  # it keeps left and right
    sform_code = qform_code = unplaced if result.positions is None else SCANNER
    qform = affine
    if result.cut and is_nifti:  # each transform keeps its own space
        sform_code, qform_code = int(old["sform_code"]), int(old["qform_code"])
        if sform_code and qform_code:
            qform = _in_patient(old.get_qform(), old) @ np.linalg.inv(result.cut.affine) @ affine
    axes = qform[:3, :3] / np.linalg.norm(qform[:3, :3], axis=0)
    is_sheared = not np.allclose(axes.T @ axes, np.eye(3), atol=1e-3)  # by a tilt
    header.set_sform(RAS_TO_LPS @ affine, code=sform_code)
    header.set_qform(RAS_TO_LPS @ qform, code=0 if is_sheared else qform_code)
    header.set_xyzt_units("mm" if result.spacing else "unknown")
    if count > 1 and old is not None:
        header["pixdim"][4:] = old["pixdim"][4:]
        if is_nifti:
            header["xyzt_units"] |= old["xyzt_units"] & TIME_UNITS
            header["toffset"] = old["toffset"]
    return header
