"""The shipped network and its files. test_methods.py and test_safety.py hold the general tests."""

import os
import subprocess
import sys

import numpy as np
import onnx
import pytest

from srengine import Degradation, InputError, Scorer, reconstruct
from srengine.learning.network import runtime, scanners
from srengine.learning.network.conditions import describe

PAPER = Degradation(scale=3, blur="gaussian", noise=0)
THICK = Degradation(scale=(4, 1), blur="gaussian", sigma=(1.7, 0), noise=0)
EXACT = [
    PAPER,
    THICK,
    Degradation(scale=(1, 6), blur="box", noise=0),
    Degradation(scale=1.5, blur="bicubic", noise=0),
    Degradation(scale=(2.5, 4), blur=("kspace", "box"), noise=0),
    Degradation(scale=8, blur="box", noise=0),
]


def psnr(truth, method, degradation, assumed=None):
    truth = degradation.crop(truth)
    result = reconstruct(degradation.apply(truth), method, assumed or degradation)
    return Scorer(truth, border=5)(result).psnr


@pytest.mark.parametrize("degradation", EXACT, ids=str)
def test_one_network_serves_every_ratio_and_agrees_with_the_data(degradation, sample):
    truth = sample("Head MR")
    low = degradation.apply(truth)
    result = reconstruct(low, "unrolled", degradation)
    assert np.abs(degradation.apply(result) - low).max() < 1e-4 * np.ptp(low)
    assert psnr(truth, "unrolled", degradation) > psnr(truth, "bicubic", degradation) + 0.5


@pytest.mark.parametrize("degradation", [PAPER, PAPER.replace(noise=5), THICK], ids=str)
def test_it_beats_the_papers_method(degradation, sample):
    truth = sample("Head MR")
    assert psnr(truth, "unrolled", degradation) > psnr(truth, "amdl", degradation)


def test_it_makes_use_of_the_noise_level(brain):
    noisy = PAPER.replace(noise=6)
    assert psnr(brain, "unrolled", noisy) > psnr(brain, "unrolled", noisy, assumed=PAPER) + 2


def test_either_axis_may_be_the_thick_one(brain):
    low, turned = THICK.apply(brain), THICK.replace(scale=(1, 4), sigma=(0, 1.7))
    result = reconstruct(low.T, "unrolled", turned).T
    assert np.allclose(result, reconstruct(low, "unrolled", THICK), atol=0.01)


def test_tiles_leave_no_seams(brain, monkeypatch):
    whole = reconstruct(PAPER.apply(brain), "unrolled", PAPER)
    monkeypatch.setattr(runtime, "TILE", (7, 9))
    assert np.allclose(reconstruct(PAPER.apply(brain), "unrolled", PAPER), whole, atol=1e-3)


def test_the_shipped_file_is_small_and_names_no_paths():
    contents = runtime.SHIPPED.read_bytes()
    assert len(contents) < 5_000_000
    assert b"site-packages" not in contents
    assert b"model.py" not in contents


def test_onnxruntime_starts_only_when_needed_and_without_telemetry():
    program = """
import os, sys, numpy, srengine
def watch(event, arguments):
    if event == "import" and arguments[0] == "onnxruntime":
        print("telemetry off:", os.environ.get("ORT_DISABLE_TELEMETRY"))
sys.addaudithook(watch)
for method in ("bicubic", "unrolled"):
    srengine.reconstruct(numpy.eye(9), method, srengine.Degradation(blur="box", noise=0))
    print(method)
print("torch" in sys.modules)
"""
    environment = os.environ | {"ORT_DISABLE_TELEMETRY": "0"}
    said = subprocess.check_output([sys.executable, "-c", program], env=environment, text=True)
    assert said.splitlines() == ["bicubic", "telemetry off: 1", "unrolled", "False"]


def other_model(**metadata):
    text = "<ir_version: 8, opset_import: ['' : 17]> g (float[1] x) => (float[1] y) {y = Relu(x)}"
    model = onnx.parser.parse_model(text.replace("'", '"'))
    onnx.helper.set_model_props(model, metadata)
    return model.SerializeToString()


@pytest.mark.parametrize(
    ("contents", "message"),
    [
        (None, "The network mine.onnx cannot be read"),
        (b"", "mine.onnx is not an ONNX file, or it is damaged"),
        (runtime.SHIPPED.read_bytes()[:100_000], "is not an ONNX file, or it is damaged"),
        (other_model(), "mine.onnx was not made by this version of"),
        (other_model(**runtime.MARK), "mine.onnx cannot be run"),
    ],
    ids=["missing", "empty", "cut short", "foreign", "other inputs"],
)
def test_a_bad_file_gets_one_sentence(contents, message, tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    if contents is not None:
        (tmp_path / "mine.onnx").write_bytes(contents)
    with pytest.raises(InputError, match=message):
        reconstruct(np.eye(9), "unrolled", PAPER, weights="mine.onnx")
    assert capfd.readouterr() == ("", "")


def test_a_file_is_read_again_when_it_changes(tmp_path):
    (path := tmp_path / "mine.onnx").write_bytes(contents := runtime.SHIPPED.read_bytes())
    result = reconstruct(np.eye(9), "unrolled", PAPER, weights=path)
    assert np.array_equal(result, reconstruct(np.eye(9), "unrolled", PAPER))
    middle = len(contents) // 8  # among the first stage's weights; all bits set is not a number
    path.write_bytes(contents[:middle] + b"\xff" * 64 + contents[middle + 64 :])
    os.utime(path, (0, 0))
    with pytest.raises(InputError, match="may be damaged"):
        reconstruct(np.eye(9), "unrolled", PAPER, weights=path)


def test_training_meets_all_that_the_engine_can_ask(random):
    drawn = [scanners.random_scanner(random) for _ in range(1000)]
    ratios = {tuple(scanners.SIDE / side for side in each.low_shape) for each in drawn}
    assert ratios >= {(2, 2), (3, 3), (4, 4), (8, 8), (4, 1), (16, 1)}
    assert all(down >= across for down, across in ratios)
    assert {each.told[0].profile for each in drawn} >= {"gaussian", "bicubic", "box", "kspace"}
    for each in drawn[:100]:
        scales = tuple(scanners.SIDE / side for side in each.low_shape)
        assert np.abs(describe(scales, each.told, each.guessed)).max() < 3
        assert each.guessed or (each.told, each.told_noise) == (each.true, each.noise)
