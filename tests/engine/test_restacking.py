"""Format-1 projects on files that are now stacked differently."""

import hashlib
import shutil

import nibabel
import numpy as np
import pytest
import tifffile
import tomli_w
from pydicom import Dataset, uid

from srengine import InputError
from srengine.study.publishing.opening import reopen
from srengine.study.publishing.saving import save


def digest(*files):
    parts = sorted(f"sha256:{hashlib.sha256(file.read_bytes()).hexdigest()}" for file in files)
    return (
        f"sha256:{hashlib.sha256(' '.join(parts).encode()).hexdigest()}" if parts[1:] else parts[0]
    )


def measured(source, checksums, series, number):
    """The pixels under a measurement on that slice, which must survive saving again."""
    line = {"kind": "Line", "start": [0, 0], "end": [2, 2]}
    place = {"series": series, "slice": number}
    tables = {"format": 1, "mode": "enhance", "methods": ["bicubic"], "shown": place}
    tables |= {"sources": [{"path": source.name, "checksums": checksums}]}
    path = source.parent / "old.srproj"
    path.write_text(tomli_w.dumps(tables | {"measurements": [line | {"on": place}]}))
    images = []
    for _ in range(2):
        project, change, _ = reopen(path)
        assert not change
        held, index = project.annotations[0].on
        images.append(held.pixels[index])
        save(project, path)
    assert np.array_equal(*images)
    return images[0]


def dicom(path, values, depth=0, **attributes):
    header = Dataset()
    header.set_pixel_data(
        np.multiply.outer(values, np.ones((8, 8))).astype("u2"), "MONOCHROME2", 16
    )
    header.SOPClassUID, header.SeriesInstanceUID = uid.CTImageStorage, "2.25.1"
    header.ImageOrientationPatient, header.ImagePositionPatient = [1, 0, 0, 0, 1, 0], [0, 0, depth]
    header.update({"Modality": "CT"} | attributes)
    path.parent.mkdir(exist_ok=True)
    header.save_as(path, enforce_file_format=True)
    return path


def test_a_thick_nifti_is_still_cut_along_its_third_axis(tmp_path, random):
    values = random.random((4, 6, 8))
    nibabel.Nifti1Image(values, np.diag([-5, -1, 1, 1])).to_filename(path := tmp_path / "a.nii")
    assert np.array_equal(measured(path, [digest(path)], 1, 3), values[:, :, 2].T)


def test_the_pages_of_a_hyperstack(tmp_path):
    pages = np.arange(6, dtype="u2").repeat(64).reshape(3, 2, 8, 8)
    tifffile.imwrite(path := tmp_path / "a.tif", pages, imagej=True)
    assert measured(path, [digest(path)], 1, 4)[0, 0] == 3


def test_numbered_files(tmp_path):
    (folder := tmp_path / "slices").mkdir()
    for number in (9, 10, 11):
        tifffile.imwrite(folder / f"{number}.tif", np.full((8, 8), number, "u2"))
    assert measured(folder, list(map(digest, sorted(folder.iterdir()))), 3, 1)[0, 0] == 9


def test_passes_that_were_shuffled_together(tmp_path):
    depths = [0, 4, 8, 12, 5, 9, 13, 17]
    files = [
        dicom(tmp_path / f"ct/{index}", depth, depth, AcquisitionNumber=index // 4)
        for index, depth in enumerate(depths)
    ]
    assert measured(tmp_path / "ct", [digest(*files)], 1, 3)[0, 0] == 5


def test_a_dose_grid_that_now_runs_the_other_way(tmp_path):
    path = dicom(tmp_path / "dose", [1, 2, 3], GridFrameOffsetVector=[0, -1, -2])
    assert measured(path, [digest(path)], 1, 1)[0, 0] == 1


def test_slices_that_were_counted_with_a_copy_are_refused(tmp_path):
    unplaced = {"ImagePositionPatient": None}
    files = [dicom(tmp_path / f"sc/{n}", n, InstanceNumber=n, **unplaced) for n in range(4)]
    files.append(shutil.copy(files[0], tmp_path / "sc/copy"))
    with pytest.raises(InputError, match="stacked differently"):
        measured(tmp_path / "sc", [digest(*files)], 1, 3)
    shutil.make_archive(tmp_path / "sc", "zip", tmp_path / "sc")
    with pytest.raises(InputError, match="stacked differently"):
        measured(tmp_path / "sc.zip", [digest(tmp_path / "sc.zip")], 1, 3)
