"""The defaults on real scans: what a radiologist must be able to rely on."""

import numpy as np
import pytest
from scipy import ndimage

from srengine import Degradation, Scorer, reconstruct
from srengine.imaging.noise import estimate_noise
from srengine.methods import METHODS

PAPER = Degradation(scale=3, blur="gaussian", noise=0)
UNKNOWN = Degradation(scale=2)
LEARNED = [name for name in METHODS if name != "bicubic"]
learned_methods = pytest.mark.parametrize("method", LEARNED)
RADIUS = np.hypot(*(np.indices((180, 180)) - 89.5))


def enlarged(mask, scale=2):
    return np.kron(mask, np.ones((scale, scale))) > 0


@pytest.fixture(scope="module")
def phantom():
    """A head in HU: brain of 35, skull, scalp and air, with a scanner's blur."""
    tissues = np.select([RADIUS < 62, RADIUS < 70, RADIUS < 76], [35.0, 1400.0, 20.0], -1024.0)
    return ndimage.gaussian_filter(tissues, 1.0)


@pytest.fixture(scope="module")
def head(sample):
    """A real head CT at half its size, with air where its padding was."""
    return UNKNOWN.apply(sample("Head CT").clip(-1024))[20:236, 36:222]


@learned_methods
@pytest.mark.parametrize("blur", ["gaussian", "bicubic", "box", "kspace"])
@pytest.mark.parametrize("noise", [0, 6])
def test_unknown_blur_and_noise_are_never_worse_than_bicubic(method, blur, noise, brain, head):
    for image in (brain, head[:120, 32:152]):
        low = Degradation(blur=blur, noise=noise * np.ptp(image) / 255).apply(image)
        ours, bicubic = (
            Scorer(image, border=2)(reconstruct(low, name, UNKNOWN)).psnr
            for name in (method, "bicubic")
        )
        assert ours >= bicubic


@pytest.mark.parametrize("deviation", [2, 5, 15])
def test_noise_is_estimated(deviation, sample, random):
    image = UNKNOWN.apply(sample("Photograph")[..., 1])
    noisy = image + deviation * random.standard_normal(image.shape, np.float32)
    assert estimate_noise(noisy) == pytest.approx(deviation, rel=0.15)


@pytest.mark.parametrize("method", ["asds", "amdl", "lowrank"])
@pytest.mark.parametrize("degradation", [PAPER, UNKNOWN], ids=["known", "unknown"])
def test_the_skull_does_not_ring_into_a_brain_window(method, degradation, phantom):
    """Grey and white matter differ by about 8 HU. Back-projection alone rings by 50 HU."""
    result = reconstruct(degradation.apply(phantom), method, degradation)
    assert np.abs(result - phantom)[RADIUS < 57].max() < 8


@learned_methods
@pytest.mark.parametrize(
    "degradation", [PAPER.replace(noise=10), UNKNOWN], ids=["known", "unknown"]
)
def test_the_mean_of_a_uniform_region_moves_less_than_one_hu(method, degradation, phantom):
    low = degradation.replace(noise=10).apply(phantom)
    change = reconstruct(low, method, degradation) - reconstruct(low, "bicubic", degradation)
    assert abs(change[RADIUS < 15].mean()) < 1
    assert abs(change[RADIUS < 50].mean()) < 1


@learned_methods
@pytest.mark.parametrize("degradation", [PAPER, UNKNOWN], ids=["known", "unknown"])
def test_a_faint_small_lesion_keeps_its_contrast(method, degradation, head):
    lesion = np.hypot(*(np.indices(head.shape) - np.reshape([150, 80], (2, 1, 1)))) <= 3

    def contrast(name):
        plain, marked = (
            reconstruct(degradation.apply(image), name, degradation)
            for image in (head, head + 12 * lesion)
        )
        return (marked - plain)[lesion].mean() / 12

    assert contrast(method) > max(0.7, 0.97 * contrast("bicubic"))


@learned_methods
@pytest.mark.parametrize("known", [{}, {"noise": 10}, {"noise": 0}], ids=["auto", "told", "denied"])
def test_pure_noise_does_not_grow_into_structure(method, known, random):
    low = random.normal(40, 10, (64, 64))
    result = reconstruct(low, method, Degradation(**known)) - 40
    # Structure would show as outliers, or as power at scales above the pixel.
    assert np.abs(result).max() < 1.5 * np.abs(low - 40).max()
    coarse, expected = (
        ndimage.gaussian_filter(image, 3).std() for image in (result, np.kron(low, np.ones((2, 2))))
    )
    assert coarse < 1.1 * expected
    assert result.std() < (12 if known == {"noise": 0} else 7)


@learned_methods
def test_soft_tissue_beside_bone_gets_no_stripes(method, sample):
    low = sample("Head CT")[196:344, 110:234]
    result = reconstruct(low, method, UNKNOWN)
    brain = ndimage.binary_erosion(enlarged(np.abs(low - 30) < 60), iterations=5)
    for axis in (0, 1):
        finest = ndimage.correlate1d(result, np.array([1, -4, 6, -4, 1]) / 16, axis)
        stripes = ndimage.uniform_filter(finest * (-1) ** np.indices(result.shape)[axis], 9)
        assert np.abs(stripes)[brain].max() < 1


@learned_methods
@pytest.mark.parametrize(("value", "declared"), [(-2000, None), (-3024, None), (32767, 32767)])
def test_padding_neither_rings_nor_changes_the_anatomy(method, value, declared, head):
    outside = np.hypot(*(np.indices(head.shape) - np.reshape([108, 92], (2, 1, 1)))) > 100
    with_air, padded = (np.where(outside, fill, head) for fill in (-1024, value))
    result = reconstruct(padded, method, UNKNOWN, padding=declared)
    difference = result - reconstruct(with_air, method, UNKNOWN)
    assert np.abs(difference[enlarged(~outside)]).max() < 0.5
    assert np.median(result[enlarged(outside)]) == pytest.approx(value, abs=1)


@learned_methods
def test_padding_is_recognised_after_blurring(method, phantom):
    air, padded = (
        reconstruct(PAPER.apply(np.where(RADIUS > 86, fill, phantom)), method, PAPER)
        for fill in (-1024, -3024)
    )
    assert np.abs(padded - air)[RADIUS < 76].mean() < 1
    assert np.abs(padded - air)[RADIUS < 57].max() < 2


@learned_methods
@pytest.mark.parametrize("value", [3071, 30_000])
def test_metal_neither_rings_nor_changes_the_rest(method, value, head):
    metal = np.zeros(head.shape, bool)
    metal[150:152, 80:83] = True
    result = reconstruct(np.where(metal, value, head), method, UNKNOWN)
    change = np.abs(result - reconstruct(head, method, UNKNOWN))
    near = enlarged(ndimage.binary_dilation(metal, iterations=8) & ~metal)
    assert change[near].max() < 15
    # Learned dictionaries shift a little with any change, which shows only on edges of 1000 HU.
    soft_tissue = ndimage.binary_erosion(np.abs(head) < 100) & ~metal
    assert np.quantile(change[enlarged(soft_tissue)], 0.99) < 1
    assert change[enlarged(~metal)].mean() < 0.3
    assert result[enlarged(metal)].mean() == pytest.approx(value, rel=0.01)


@pytest.mark.parametrize("method", METHODS)
def test_nan_and_infinity_do_not_spread(method, brain):
    low = UNKNOWN.apply(brain)
    damaged = low.copy()
    damaged[30, 30], damaged[10, 50], damaged[40, 20] = np.nan, np.inf, -np.inf
    change = reconstruct(damaged, method, UNKNOWN) - reconstruct(low, method, UNKNOWN)
    assert np.abs(change).mean() < 0.5
    assert not reconstruct(np.full((9, 9), np.nan), method, UNKNOWN).any()
