"""Thick slices made thin."""

import nibabel
import numpy as np
import pytest
import SimpleITK as sitk
from click.testing import CliRunner
from scipy import ndimage

import srengine
from srengine import Degradation, InputError, estimate, reconstruct, steps
from srengine.cli import main
from srengine.imaging.geometry import Geometry
from srengine.io import Series
from srengine.study.reslicing import across_slices

THICK = Degradation((4, 1, 1), "gaussian", sigma=(1.7, 0, 0), noise=0)


@pytest.fixture(scope="module")
def balls():
    """Bright balls of several sizes in tissue, with air at one side."""
    places, volume = np.indices((48, 24, 28)), np.full((48, 24, 28), 400.0)
    for *centre, radius in [(12, 9, 11, 7), (30, 14, 17, 9), (41, 6, 8, 4)]:
        volume[np.linalg.norm(places - np.reshape(centre, (3, 1, 1, 1)), axis=0) < radius] = 1000
    volume[..., :2] = 0
    return ndimage.gaussian_filter(volume, 0.5)


def error(result, truth):
    return np.sqrt(np.mean((result - truth) ** 2))


@pytest.mark.parametrize("scale", [(4, 1, 1), (2.5, 1, 1), (3, 2, 1.5)])
def test_the_baseline_is_a_cubic_spline(scale, random):
    thick = random.random((6, 5, 8))
    expected = ndimage.zoom(thick, scale, order=3, mode="reflect", grid_mode=True)
    assert np.allclose(reconstruct(thick, "bicubic", Degradation(scale)), expected, atol=1e-4)


@pytest.mark.parametrize("method", ["asds", "amdl", "lowrank"])
def test_methods_beat_the_spline_and_agree_with_the_slices(method, balls):
    thick = THICK.apply(balls)
    ours, spline = (reconstruct(thick, name, THICK) for name in (method, "bicubic"))
    assert error(ours, balls) < 0.7 * error(spline, balls)
    assert error(THICK.apply(ours), thick) < 0.5


def test_a_fraction_across_slices_together_with_the_plane(balls):
    known = Degradation((2.4, 2, 2), "box", noise=0)
    *_, last = taken = list(steps(known.apply(balls), "asds", known, iterations=8))
    assert np.all(np.diff([step.progress for step in taken]) > 0)
    spline = reconstruct(known.apply(balls), "bicubic", known)
    assert error(last.image, balls) < 0.8 * error(spline, balls)


def test_the_largest_ratio_across_slices(balls):
    known = Degradation((16, 1, 1), "box", noise=0)
    thick = balls[::6, :8, :8]
    assert error(known.apply(reconstruct(thick, "asds", known, iterations=2)), thick) < 0.5


def test_untold_it_keeps_the_means_and_draws_no_dark_rim(balls, random):
    thick = Degradation((4, 1, 1), "box").apply(balls + random.normal(0, 10, balls.shape))
    ours, spline = (reconstruct(thick, m, Degradation((4, 1, 1))) for m in ("amdl", "bicubic"))
    assert error(ours, balls) < error(spline, balls)
    assert ours[..., 5:].min() >= spline[..., 5:].min()
    assert ours.mean() == pytest.approx(thick.mean(), abs=1)


@pytest.mark.parametrize("ratio", [3, 6])
def test_the_profile_is_found_from_the_grain_and_not_exceeded(ratio, random):
    thin, sigma = random.normal(500, 20, (16 * ratio, 64, 64)), ratio / 2.355
    thin[..., :4] = 0
    soft = Degradation((ratio, 1, 1), "gaussian", sigma=(sigma, 0, 0))
    assert estimate(Degradation(soft.scale, "box").apply(thin), soft.scale).blur == "box"
    found = estimate(soft.apply(thin), soft.scale).blurs
    assert [blur.profile for blur in found] == ["gaussian", "box", "box"]
    assert 0.75 * sigma < found[0].sigma <= sigma


def stack(count=10, step=4.0, thickness=None, missing=None):
    positions = np.delete(np.outer(range(count), (0, 0, step)), missing or [], axis=0)
    shape, axial = (len(positions), 12, 12), (1, 0, 0, 0, 1, 0)
    geometry = Geometry.of(shape, (1.0, 0.8), axial, positions, thickness)
    return Series("stack", np.zeros(shape), geometry=geometry)


def test_a_gap_between_slices_narrows_the_box():
    found = estimate(stack(thickness=2.0), (4, 1, 1))
    row = found.acquisition((10, 12, 12)).matrices[0].toarray()[2]
    assert row[8:12] == pytest.approx([0, 0.5, 0.5, 0])


def test_the_ratio_follows_the_spacing():
    assert across_slices(stack(), Degradation(1)).scale == (5, 1, 1)
    assert across_slices(stack(), Degradation(2)).scale == (10, 2, 2)
    assert across_slices(stack(), Degradation(1), 1.5).scale == (2.7, 1, 1)
    stated = across_slices(stack(), Degradation(1, "gaussian", sigma=2))
    assert stated.sigma == (2, 0, 0)


@pytest.mark.parametrize(
    ("series", "spacing", "cause"),
    [
        (stack(missing=4), None, "unevenly spaced, from 4 to 8 mm"),
        (stack(count=1), None, "one slice"),
        (stack(), 5, "not to 5 mm"),
        (stack(), 0.1, "not to 0.1 mm"),
        (Series("plain", np.zeros((9, 9, 9))), None, "does not say how far apart"),
    ],
)
def test_a_stack_that_cannot_be_made_thinner_is_refused(series, spacing, cause):
    with pytest.raises(InputError, match=cause):
        across_slices(series, Degradation(1), spacing)


@pytest.mark.parametrize(
    ("shape", "cause"),
    [((5, 20, 20), "at least 8 slices"), ((9, 9, 9, 3), "colour"), ((900, 512, 512), "the limit")],
)
def test_a_volume_that_cannot_be_taken_is_refused_at_once(shape, cause):
    with pytest.raises(InputError, match=cause):
        reconstruct(np.broadcast_to(np.float32(0), shape), "amdl", Degradation((4, 1, 1)))


@pytest.mark.parametrize("name", ["thin", "thin.nii.gz"])
def test_an_oblique_stack_is_made_isotropic_in_its_place(name, balls, tmp_path):
    turn = nibabel.eulerangles.euler2mat(0.2, 0.1, -0.15)
    affine = nibabel.affines.from_matvec(turn @ np.diag([1, 1, 4]), (10, -20, 30))
    thick = Degradation((4, 1, 1), "box").apply(balls)
    nibabel.save(nibabel.Nifti1Image(thick.T, affine), source := tmp_path / "thick.nii.gz")
    words = ["upscale", source, tmp_path / name, "--isotropic", "--set", "iterations=6"]
    said = CliRunner().invoke(main, list(map(str, words)))
    assert "×4,1,1, estimated box blur" in said.output

    [series] = srengine.read(tmp_path / name)
    assert (len(series.pixels), series.geometry.thickness) == (48, pytest.approx(1))
    files = sorted(map(str, (tmp_path / name).glob("*.dcm"))) or str(tmp_path / name)
    before, after = sitk.ReadImage(source), sitk.ReadImage(files)
    assert after.GetSpacing() == pytest.approx((1, 1, 1), abs=1e-3)

    def centre_of_balls(image):
        index = ndimage.center_of_mass(np.maximum(sitk.GetArrayFromImage(image) - 400.0, 0))
        return image.TransformContinuousIndexToPhysicalPoint(index[::-1])

    assert centre_of_balls(after) == pytest.approx(centre_of_balls(before), abs=0.15)
