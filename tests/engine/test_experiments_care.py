"""An experiment stops when told, scores each image against its own, and names no patient."""

import signal
from dataclasses import replace

import numpy as np
import pytest

import srengine
from srengine.io import SAMPLES
from srengine.study.experiments import task
from srengine.study.experiments.selection import Selection
from srengine.study.measuring import measure
from srengine.study.redaction import discreet, identifiers
from srengine.study.rois import Kind, Roi
from srengine.study.trial import Original, Trial

NOISE = np.random.default_rng(0).random((24, 24))


@pytest.mark.parametrize("becomes", [SystemError, None])
@pytest.mark.parametrize("side", [task.REHEARSAL_SIDE, 16])
def test_ctrl_c_stops_a_run_whatever_a_library_makes_of_it(becomes, side, monkeypatch):
    def reconstruct(low, *arguments):
        try:
            if len(low) == side:
                signal.raise_signal(signal.SIGINT)
        except KeyboardInterrupt:
            if becomes:
                raise becomes from None
        return srengine.reconstruct(low, *arguments)

    monkeypatch.setattr(task, "reconstruct", reconstruct)
    monkeypatch.setattr(task, "_rehearsed", set())
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            srengine.compare(np.eye(32), "bicubic", srengine.Degradation(2), fresh=True)
    finally:
        signal.signal(signal.SIGINT, before)


@pytest.mark.parametrize(
    ("originals", "results", "pairs"),
    [
        ("s1/t1 s2/t1 s10/t1", "s1/t1", {"s1/t1": "s1/t1"}),
        ("s1/anat/t1 s2/anat/t1", "s2/anat/t1", {"s2/anat/t1": "s2/anat/t1"}),
        ("s1/anat/t1 s2/anat/t1", "s1/t1 s2/t1", {"s1/anat/t1": "s1/t1", "s2/anat/t1": "s2/t1"}),
        ("s1/t1 s10/t1", "t1_s10", {"s10/t1": "t1_s10"}),
        ("s1/t1 s2/t1", "s2_net/t1_x2", {"s2/t1": "s2_net/t1_x2"}),
        ("s1/t1 s2/t2", "s2/t1 s2/t2", {"s2/t2": "s2/t2"}),
        ("a b", "x2/a_net x2/b_net", {"a": "x2/a_net", "b": "x2/b_net"}),
        ("s1/t1 s2/t1", "t1 t2", {}),
        ("s1/t1 s2/t1", "s3/t1", {}),
    ],
)
def test_a_result_is_scored_against_its_own_subject_alone(originals, results, pairs, tmp_path):
    for folder, names in (("in", originals), ("out", results)):
        for name in names.split():
            (path := tmp_path / folder / f"{name}.npy").parent.mkdir(parents=True, exist_ok=True)
            np.save(path, NOISE)

    def short(path, folder):
        return path.relative_to(tmp_path / folder).with_suffix("").as_posix()

    found = {}
    for number in range(1, len(originals.split()) + 1):  # those not chosen still count as rivals
        try:
            images = Selection([tmp_path / "in"], number, others={"": tmp_path / "out"}).gather()
        except srengine.InputError:
            continue
        series = images.cases[0].series
        found[short(series.files[0], "in")] = short(images.others[""].find(series, 0).path, "out")
    assert found == pairs


@pytest.mark.parametrize(
    ("patient", "text", "shown"),
    [
        ("Li Na, P1", "Li Na liver, p1", "… … liver, …"),
        ("Li Na", "LINA_chestLiNa2", "…_chest…2"),
        ("王 小明", "王小明胸部CT", "…胸部CT"),
        ("김 민수", "김민수님", "…님"),
        ("Smith-Jones Anna", "Smith Jones, Jones", "…, …"),
        ("O'Neil J", "ONeil neil J", "… … J"),
        ("Müller Éa", "Mueller MULLER Mu\u0308ller ea", "… … … …"),
        ("Ann Wu, 42", "Cannot read 42 of 1420", "Cannot read … of 1420"),
        ("CT-0001", "CT of ct_0001", "CT of …"),
    ],
)
def test_names_are_found_in_any_spelling_and_other_words_stay(patient, text, shown):
    assert discreet(text, identifiers([patient])) == shown


def test_a_measurement_names_no_patient():
    [series] = srengine.read(SAMPLES["Head MR"])
    series = replace(series, name="Wu head", patient="Wu Di")
    trial = Trial(Original(series, 0), srengine.Degradation(2))
    table = measure(Roi(Kind.RECTANGLE, (9, 9), (40, 40)), trial, {}, {}, None).table
    assert table.title.endswith("; … head, slice 1")


def test_every_table_names_its_ssim():
    for images in ([NOISE], [NOISE, 2 * NOISE]):  # scored on one range, and on one each
        assert "Wang's SSIM with an 11×11 Gaussian" in str(srengine.compare(images, "bicubic"))
