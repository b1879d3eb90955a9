"""Maps, regions, profiles and conventions, against what is known without them."""

import numpy as np
import pytest
from scipy import ndimage, special
from skimage import metrics

from srengine import Degradation, Scorer
from srengine.display.layers import Layer
from srengine.imaging.geometry import Geometry
from srengine.imaging.orientation import sides
from srengine.io import Series
from srengine.metrics import Region
from srengine.study.conventions import body
from srengine.study.maps import unconfirmed
from srengine.study.measuring import measure
from srengine.study.rois import Kind, Roi
from srengine.study.trial import Enhancement, Original, Trial


def original(image, spacing=None, **facts):
    return Original(
        Series("test", image[None], geometry=Geometry.of((1, *image.shape), spacing), **facts)
    )


def test_local_ssim_and_a_regions_score_equal_scikit_images(brain, random):
    result = (brain + random.normal(0, 6, brain.shape)).clip(0, brain.max())
    wang = {"gaussian_weights": True, "sigma": 1.5, "use_sample_covariance": False}
    _, local = metrics.structural_similarity(
        brain, result, data_range=brain.max(), full=True, **wang
    )
    assert Scorer(brain).local_ssim(result) == pytest.approx(local, abs=1e-3)
    mask = np.zeros(brain.shape, bool)
    mask[20:50, 70:90] = True
    psnr = metrics.peak_signal_noise_ratio(brain[mask], result[mask], data_range=brain.max())
    score = Scorer(brain, region=Region("box", mask))(result)
    assert score == pytest.approx((psnr, local[mask].mean()), abs=1e-4)


@pytest.mark.parametrize("blur", ["box", "gaussian", "bicubic", "kspace"])
def test_the_unconfirmed_part_is_the_projection_on_the_null_space(random, blur):
    degradation = Degradation(scale=2, blur=blur, sigma=1.0)
    trial = Enhancement(original(random.normal(-1000, 50, (6, 5))), degradation)
    matrix = np.stack([degradation.apply(unit.reshape(12, 10)).ravel() for unit in np.eye(120)], 1)
    added = random.normal(0, 20, 120)
    found = unconfirmed(trial, trial.result("bicubic", {}).image + added.reshape(12, 10))
    assert found.ravel() == pytest.approx(added - np.linalg.pinv(matrix) @ matrix @ added, abs=0.01)


def test_agreement_is_in_the_images_units_and_leaves_padding_out(brain):
    padded = brain.copy()
    padded[:20] = -2000
    trial = Enhancement(original(padded, padding=-2000), Degradation(blur="box"))
    assert trial.judge(np.kron(brain, np.ones((2, 2))) - 3) == pytest.approx((3, -3), abs=1e-4)


def test_the_body_has_its_lungs_but_no_air_padding_or_table():
    rows, columns = np.mgrid[:200, :200]
    trunk = np.hypot(rows - 90, columns - 100) < 70
    image = np.where(trunk, 40, -1000)
    image[60:110, 60:90], image[175:177, 20:180], image[:10] = -850, 300, -2000
    assert np.mean(body(image, "HU") != trunk) < 0.001
    assert np.mean(body(np.where(trunk, 500, 5), "") != trunk) < 0.001
    assert body(np.zeros((9, 9)), "").all()


def test_an_ellipse_has_its_area_and_a_ramps_mean():
    ramp = np.add.outer(100 * np.arange(60.0), np.arange(90.0))
    trial = Enhancement(original(ramp, spacing=(2, 0.5), units="HU"), Degradation(scale=3))
    ellipse = Roi(Kind.ELLIPSE, (70, 10), (20, 40))
    assert ellipse.extent((2, 0.5)) == (pytest.approx(np.pi * 12.5 * 30), "mm²")
    assert ellipse.mask((180, 270), (1 / 3, 1 / 3)).sum() / 9 == pytest.approx(
        np.pi * 25 * 15, rel=0.005
    )
    brighter = Layer(np.kron(ramp, np.ones((3, 3))) + 7, 1 / 3)
    table = measure(ellipse, trial, {"a": trial.reference}, {"b": brighter}, None).table
    rows = {name: row for name, *row in table.rows}
    assert rows["a"] == pytest.approx([100 * 24.5 + 44.5, 100 * 15 / 2, 0], rel=0.005)
    assert rows["b"] == pytest.approx(np.add(rows["a"], [7, 0, 7]))


@pytest.mark.parametrize("ends", [((10, 5), (70, 25)), ((70, 25), (10, 5))])
def test_the_width_of_a_gaussian_edge_is_2_563_sigma(ends):
    def edge(sigma):
        return np.tile(500 * special.ndtr((np.arange(80) - 39.5) / sigma), (30, 1))

    trial = Trial(original(edge(3), spacing=(2, 0.5)), Degradation(scale=2))
    layers = {"sharp": trial.reference, "soft": Layer(edge(6)), "flat": Layer(0 * edge(1))}
    layers["coarse"] = Layer(ndimage.zoom(edge(6), 0.5, order=1, grid_mode=True, mode="nearest"), 2)
    table, distances, *_ = measure(Roi(Kind.LINE, *ends), trial, layers, {}, None)
    assert distances[-1] == pytest.approx(50)  # 30 mm across and 40 down
    widths = np.array([3, 6, np.nan, 6]) * 2.563 * 50 / 60
    assert [row[1] for row in table.rows] == pytest.approx(widths, rel=0.03, nan_ok=True)
    assert table.rows[0][2] == pytest.approx(500, rel=0.02)


@pytest.mark.parametrize("kind", Kind)
def test_a_figure_outside_the_image_measures_nothing(brain, kind):
    trial = Trial(original(brain), Degradation(scale=2))
    figure = Roi(kind, (-30, -30), (-5, -9))
    assert not measure(figure, trial, {"a": trial.reference}, {}, trial.scorer).table.rows


@pytest.mark.parametrize(
    ("cosines", "letters"),
    [
        ((1, 0, 0, 0, 1, 0), ("R", "L", "A", "P")),
        ((0, 1, 0, 0, 0, -1), ("A", "P", "H", "F")),
        ((-1, 0, 0, 0, 0.6, -0.8), ("L", "R", "HA", "FP")),
    ],
)
def test_orientation_letters(cosines, letters):
    assert sides(cosines) == letters
