"""FreeSurfer's MGH and MGZ."""

from struct import unpack_from

from srengine.imaging.geometry import Known
from srengine.io.sources import File
from srengine.io.volume import PLACED, RAS_TO_LPS, Voxels, raw_volumes

HEADER_BYTES = 284


def recognises(file: File) -> bool:
    """It has no signature but its version, its sizes and its type."""
    if len(file.head) < HEADER_BYTES:
        return False
    version, *sizes, kind = unpack_from(">6i", file.head)
    return bool(version == 1 and min(sizes) > 0 and 0 <= kind <= 10)


def voxels(file: File) -> Voxels:
    from nibabel.freesurfer.mghformat import MGHHeader

    with file.open() as stream:
        header = MGHHeader.from_fileobj(stream)  # type: ignore[no-untyped-call]
    columns, rows, depth, count = map(int, header["dims"])
    shape, dtype = (depth, rows, columns, 1), header.get_data_dtype()
    is_placed = unpack_from(">h", file.head, 28)[0] > 0  # nibabel fills in what is not
    return Voxels(
        shape,
        dtype,
        raw_volumes(file, HEADER_BYTES, dtype, shape),
        RAS_TO_LPS @ header.get_affine(),
        PLACED if is_placed else Known.NOTHING,
        count,
    )
