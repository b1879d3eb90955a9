"""Training the network. Most of these need the extra `training`, and are skipped without it."""

import nibabel
import numpy as np
import pytest
from click.testing import CliRunner

from srengine import Degradation, InputError, reconstruct
from srengine.cli import main
from srengine.imaging.acquisition import Acquisition
from srengine.io import SAMPLES
from srengine.learning.network import runtime
from srengine.learning.network.scanners import SIDE, Scanner, random_scanner
from srengine.methods import METHODS
from srengine.problem import Problem
from srengine.study import network_training

PAPER = Degradation(scale=3, blur="gaussian", noise=0)


@pytest.fixture
def torch():
    pytest.importorskip("onnxscript")
    return pytest.importorskip("torch")


def train(*words):
    return CliRunner().invoke(main, ["train-network", *map(str, words)])


def test_the_file_gives_what_the_training_code_gives(torch, brain, random):
    from srengine.learning.network import export, simulation

    network = export.from_onnx(runtime.SHIPPED.read_bytes()).eval()
    sharp = torch.tensor(brain[:SIDE, :SIDE] / 255)[None, None]
    for scanner in (random_scanner(random) for _ in range(20)):
        batch = simulation.stack([scanner])
        low = batch.acquire(sharp)
        expected = 255 * network(batch.pose(low)).detach().numpy()[0, 0]
        rows, columns = scanner.low_shape
        problem = Problem(
            255 * low.numpy()[0, 0, :rows, :columns],
            Acquisition(scanner.low_shape, (SIDE / rows, SIDE / columns), scanner.told),
            float(scanner.told_noise),
            guessed=scanner.guessed,
        )
        *_, last = METHODS["unrolled"].run(problem, METHODS["unrolled"].defaults)
        assert np.abs(last.image - expected).max() < 0.05, scanner[:6]


def test_simulated_scans_are_the_engines_with_the_stated_noise(torch, brain):
    from srengine.learning.network import simulation

    sharp = brain[:SIDE, :SIDE]
    for noise in (0, 5):
        batch = simulation.stack([Scanner((32, 32), PAPER.blurs, PAPER.blurs, noise=noise)])
        low = 255 * batch.acquire(torch.tensor(sharp / 255)[None, None]).numpy()[0, 0, :32, :32]
        assert np.std(low - PAPER.apply(sharp)) == pytest.approx(noise, rel=0.1, abs=0.03)


def test_training_learns_and_goes_on_from_a_checkpoint(torch, brain, tmp_path, monkeypatch):
    from srengine.learning.network import patches, training

    for name, value in {"ROUND": 15, "WARM_UP": 5, "SCORED": 16}.items():
        monkeypatch.setattr(training, name, value)
    images = patches.Images([brain], [[brain]])
    whole, resumed = (training.Training(training.prepared(), images, 30, 2, 0.004) for _ in "ab")
    before, rounds = training.gain(whole.network, [brain]), whole.rounds()
    next(rounds)
    whole.save(tmp_path / "checkpoint")
    losses = list(rounds)
    assert training.gain(whole.network, [brain]) > before + 0.1
    resumed.resume(tmp_path / "checkpoint")
    assert list(resumed.rounds()) == pytest.approx(losses, rel=0.01)
    with pytest.raises(InputError, match="is not a checkpoint"):
        resumed.resume(SAMPLES["Head MR"])


def test_fine_tuning_writes_a_file_that_the_method_takes(torch, brain, tmp_path):
    result = train(SAMPLES["Head CT"], "--out", tmp_path / "mine.onnx", "--steps", 8, "--batch", 2)
    assert result.exit_code == 0, result.output
    assert b"site-packages" not in (tmp_path / "mine.onnx").read_bytes()
    mine, shipped = (
        reconstruct(PAPER.apply(brain), "unrolled", PAPER, weights=weights)
        for weights in (tmp_path / "mine.onnx", "")
    )
    assert 1e-4 < np.abs(mine - shipped).mean() < 0.5


@pytest.mark.parametrize(("thickness", "slices", "planes"), [(1, 0, 108 + 2 * 100), (5, 108, 0)])
def test_only_thin_slices_are_also_cut_across(thickness, slices, planes, tmp_path, random):
    volume = random.integers(100, size=(100, 100, 120), dtype=np.int16)
    nibabel.save(nibabel.Nifti1Image(volume, np.diag([1, 1, thickness, 1])), tmp_path / "a.nii")
    scans = network_training.read_scans([tmp_path / "a.nii"], set_aside=0.1)
    assert list(map(len, scans)) == [slices, planes, 12]
    # What is set aside is in no plane either.
    assert {plane.shape for plane in scans.planes} <= {(100, 100), (108, 100)}


def test_blank_and_small_images_are_refused(tmp_path):
    np.save(tmp_path / "blank.npy", np.zeros((128, 128)))
    np.save(tmp_path / "small.npy", np.eye(64))
    with pytest.raises(InputError, match="with detail, of at least 96 pixels"):
        network_training.read_scans([tmp_path / "blank.npy", tmp_path / "small.npy"], 0)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--out", "mine.npz"], "needs an existing folder and .onnx"),
        (["--out", runtime.SHIPPED], "choose another name"),
        (["--out", "mine.onnx", "--start", "a.onnx", "--from-scratch"], "either --start or"),
        (["--out", "mine.onnx"], "Training needs PyTorch"),
    ],
)
def test_the_command_says_what_is_wrong_before_it_trains(words, message, monkeypatch):
    monkeypatch.setattr(network_training, "find_spec", lambda name: None)
    result = train(SAMPLES["Head MR"], *words)
    assert result.exit_code
    assert message in result.output
