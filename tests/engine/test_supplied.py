import re

import nibabel
import numpy as np
import pytest
import tifffile
from PIL import Image
from scipy import ndimage
from skimage.metrics import peak_signal_noise_ratio

from srengine import MTF, Degradation, InputError, read, reconstruct
from srengine.imaging.alignment import mismatch
from srengine.imaging.geometry import Geometry
from srengine.io import SAMPLES, Derivation, Series, write
from srengine.study.exporting import export_degraded
from srengine.study.supplied import Supplied
from srengine.study.trial import Enhancement, Original, Trial

PAPER = Degradation(scale=3, blur="gaussian", noise=0)


@pytest.fixture(scope="module")
def trial():
    return Trial(Original(read(SAMPLES["Head MR"])[0]), PAPER)


@pytest.fixture
def supply(tmp_path, trial):
    def make(image, subject=trial.original.series, index=0):
        np.save(tmp_path / "net.npy", image)
        return Supplied.read(tmp_path / "net.npy", subject, index)

    return make


def test_a_result_is_scored_as_ours_are(trial, supply):
    ours = trial.result("yang", {})
    for image in (ours.image, np.pad(ours.image, (0, 1)), np.dstack([ours.image] * 3)):
        theirs = supply(image).result(trial)
        assert theirs.score == pytest.approx(ours.score, abs=1e-4)
        assert not theirs.remark
    inner, (low, high) = np.s_[3:-3, 3:-3], trial.original.value_range
    expected = peak_signal_noise_ratio(
        trial.truth[inner].astype(float), ours.image[inner].clip(low, high), data_range=high - low
    )
    assert theirs.score.psnr == pytest.approx(expected, abs=1e-3)


def test_another_size_is_named(trial, supply):
    with pytest.raises(InputError, match=r"net\.npy is 250×255 pixels.* must be 255×255"):
        supply(np.ones((255, 250))).result(trial)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda x: ndimage.shift(x, (0.5, 0.5)), "about 0.5 pixels right and 0.5 down"),
        (lambda x: ndimage.shift(x, (0, -1)), "about 1.0 pixels left and 0.0"),
        (lambda x: ndimage.shift(x, (-14, 3)), "about 3.0 pixels right and 14.0 up"),
        (lambda x: x / 255, "other units"),
        (np.flipud, "does not resemble|shifted"),
        (np.zeros_like, "does not resemble"),
    ],
)
def test_what_makes_a_score_meaningless_is_said(change, words, trial, supply):
    image = trial.result("bicubic", {}).image
    assert re.search(words, supply(change(image)).result(trial).remark)


@pytest.mark.parametrize("name", SAMPLES)
def test_blur_and_noise_are_not_taken_for_a_shift(name):
    degradation = Degradation(scale=4, blur="gaussian", sigma=2.5, noise=5)
    trial = Trial(Original(read(SAMPLES[name])[0]), degradation)
    assert not mismatch(trial.result("bicubic", {}).image, trial.truth, name)


def test_sixteen_bits_are_held_against_eight(tmp_path, brain):
    Image.fromarray(brain.astype(np.uint8)).save(tmp_path / "original.png")
    Image.fromarray(brain.astype(np.uint16) * 257).save(tmp_path / "net.png")
    series = read(tmp_path / "original.png")[0]
    outcome = Supplied.read(tmp_path / "net.png", series).result(Trial(Original(series), PAPER))
    assert outcome.score.psnr > 100


def test_an_enlarged_scan_is_judged_by_its_misfit(brain, supply):
    series = Series("brain", brain[None])
    enhancement = Enhancement(Original(series), Degradation(blur="box"))
    outcome = supply(np.kron(brain, np.ones((2, 2))), series).result(enhancement)
    assert (outcome.score.rms, outcome.remark) == (pytest.approx(0, abs=1e-4), "")


def test_images_belong_to_their_slices(brain, supply):
    series = Series("stack", np.stack([brain] * 3))
    assert [supply(brain, series, 1).covers(series, i) for i in range(3)] == [False, True, False]
    assert all(supply(series.pixels, series, 1).covers(series, i) for i in range(3))
    with pytest.raises(InputError, match="holds 2 images"):
        supply(series.pixels[:2], series)


def test_a_real_low_resolution_image_is_what_the_methods_start_from(trial, supply):
    low = Degradation(scale=4).apply(trial.original.image)
    paired = supply(low).trial(trial.original, Degradation(scale=2, noise=9))
    assert (paired.degradation.scale, paired.remark) == (4, "")
    expected = reconstruct(low, "bicubic", Degradation(scale=4))
    assert np.array_equal(paired.result("bicubic", {}).image, expected)
    decimated = ndimage.gaussian_filter(trial.original.image, 1.5)[::4, ::4]
    assert "shifted" in supply(decimated).trial(trial.original, Degradation()).remark
    with pytest.raises(InputError, match="divided by a ratio from 1 to 8"):
        supply(low[1:]).trial(trial.original, Degradation())


@pytest.mark.parametrize("scale", [1.5, 2.25, 8, (2, 1), (1.5, 4)])
def test_a_pairs_ratio_may_be_a_fraction_or_one_for_each_axis(scale, trial, supply):
    pair = supply(Degradation(scale).apply(trial.original.image))
    paired = pair.trial(trial.original, Degradation())
    assert (pair.scale, paired.remark, paired.shape) == (scale, "", paired.truth.shape)
    assert supply(trial.original.image).result(paired).score.psnr == np.inf


def test_the_degraded_image_is_written_exactly_and_in_its_place(tmp_path):
    series = read(SAMPLES["Abdomen CT"])[0]
    for name in ("low.tif", "low.nii"):
        export_degraded(tmp_path / name, series, PAPER)
    assert np.array_equal(tifffile.imread(tmp_path / "low.tif"), Trial(Original(series), PAPER).low)
    assert nibabel.load(tmp_path / "low.nii").header.get_zooms()[0] == pytest.approx(
        3 * series.spacing[0]
    )
    first_voxel = nibabel.load(tmp_path / "low.nii").affine[:3, 3] * [-1, -1, 1]
    second_pixel = series.positions[0] + series.spacing[0] * np.add(
        *np.reshape(series.orientation, (2, 3))
    )
    assert first_voxel == pytest.approx(second_pixel, abs=1e-3)


@pytest.mark.parametrize("orientation", [(1, 0, 0, 0, -1, 0), (0, 1, 0, -1, 0, 0)])
def test_a_volume_is_matched_by_its_place_in_the_patient(orientation, brain, tmp_path):
    pixels = np.stack([brain, 2 * brain, 3 * brain])
    positions = np.array([[0, 0, 9.0], [0, 0, 6], [0, 0, 3]])
    series = Series(
        "scan", pixels, geometry=Geometry.of(pixels.shape, (1, 1), orientation, positions)
    )
    write(tmp_path / "net.nii", pixels, series, Derivation("net", PAPER))
    outcome = Supplied.read(tmp_path / "net.nii", series).result(Trial(Original(series), PAPER))
    assert outcome.score.psnr == np.inf


def test_an_mtf_in_cycles_per_mm_is_simulated_at_the_series_spacing():
    series = read(SAMPLES["Head CT"])[0]
    frequencies = np.linspace(0, 1, 101)
    values = np.exp(-2 * (np.pi * frequencies * 1.6 * series.spacing[0]) ** 2)
    measured, gaussian = (
        Trial(Original(series), PAPER.replace(blur=blur))
        for blur in (MTF(frequencies, values, per_mm=True), "gaussian")
    )
    assert measured.told and np.std(measured.low - gaussian.low) < 0.02 * np.std(gaussian.low)
    assert measured.result("asds", {"iterations": 2}).score > measured.result("bicubic", {}).score
