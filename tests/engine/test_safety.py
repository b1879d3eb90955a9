"""The defaults on real scans: what a radiologist must be able to rely on."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import ndimage

from srengine import Degradation, Scorer, estimate, reconstruct, steps
from srengine.methods import METHODS
from srengine.pipeline.normalisation import normalise
from srengine.pipeline.safeguards import removed
from srengine.reuse import Stages, reusing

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
def test_unknown_blur_and_noise_are_no_worse_than_bicubic(method, blur, noise, sample):
    """On originals that are sharp. One that is soft itself comes out sharper than it was."""
    photograph, scan = Degradation().apply(sample("Photograph")[..., 1]), sample("Abdomen CT")
    for image in (photograph[20:116, 70:166], Degradation(3).apply(scan)[40:136, 36:132]):
        low = Degradation(blur=blur, noise=noise * np.ptp(image) / 255).apply(image)
        ours, bicubic = (
            Scorer(image, border=2)(reconstruct(low, name, UNKNOWN)).psnr
            for name in (method, "bicubic")
        )
        assert ours >= bicubic


@pytest.fixture(scope="module")
def grainy():
    """Tissue, bone and air with a soft kernel's blur and grain; and where the result is flat."""
    radius = RADIUS[50:130, 50:130] / 2
    fine = np.kron(np.where(np.roll(radius, (22, 22), (0, 1)) < 7, 1400.0, 35), np.ones((2, 2)))
    fine[:40, 120:] = -1000
    scanner = Degradation(2, "gaussian", sigma=1.8, noise=4, noise_kind="coloured")
    return scanner.apply(fine), np.s_[8:72, 8:72]


@learned_methods
def test_edges_get_steeper_and_the_grain_stays_as_it_is(method, grainy):
    scan, flat = grainy
    ours, plain = (reconstruct(scan, name, UNKNOWN) for name in (method, "bicubic"))
    assert np.hypot(*np.gradient(ours)).max() > 1.15 * np.hypot(*np.gradient(plain)).max()
    assert (ours - plain)[flat].std() < 0.15 * plain[flat].std()  # so there is no herringbone
    assert abs((ours - plain)[flat].mean()) < 0.1


def test_a_slice_that_is_noisier_than_its_series_keeps_its_grain(grainy):
    scan, flat = grainy
    of_calmer_slices = estimate(35 + (scan - 35) / 4)
    ours, plain = (reconstruct(scan, name, of_calmer_slices) for name in ("amdl", "bicubic"))
    assert (ours - plain)[flat].std() < 0.15 * plain[flat].std()


@learned_methods
@pytest.mark.parametrize("contrast", [-30, -8, 8, 30, 300])
def test_no_finding_is_weaker_than_under_bicubic(method, contrast, grainy):
    scan, found = grainy[0][:48, :48], estimate(grainy[0])
    spot = contrast * np.exp(-np.sum((np.indices(scan.shape) - 20) ** 2, axis=0) / 2)
    ours, plain = (
        (reconstruct(scan + spot, name, found) - reconstruct(scan, name, found))[
            40:42, 40:42
        ].mean()
        for name in (method, "bicubic")
    )
    assert ours / plain > 0.97


@learned_methods
def test_too_wide_a_blur_leaves_no_dark_rim_beside_bone(method, phantom):
    """The brain is 35 HU. Bicubic itself dips below that, and nothing may dip further."""
    scan, too_wide = phantom[10:90, 10:90], Degradation(2, "gaussian", sigma=2.8)
    ours, plain = (reconstruct(scan, name, too_wide) for name in (method, "bicubic"))
    brain = enlarged(RADIUS[10:90, 10:90] < 62)
    assert ours[brain].min() > min(plain[brain].min(), 35) - 0.5


@pytest.mark.parametrize("method", ["yang", "amdl"])
def test_sharpness_runs_from_bicubic_to_more_than_the_default(method, grainy):
    scan = grainy[0][32:, 32:]
    results = [
        reconstruct(scan, method, estimate(grainy[0]).replace(sharpness=s)) for s in (0, 0.5, 1, 2)
    ]
    assert np.allclose(results[0], reconstruct(scan, "bicubic", UNKNOWN), atol=0.01)
    assert np.all(np.diff([np.hypot(*np.gradient(each)).max() for each in results]) > 0)


def test_the_two_controls_do_not_run_the_method_again(grainy):
    scan, stages = grainy[0][32:, 32:], Stages()
    counts = []
    for controls in (UNKNOWN, UNKNOWN.replace(sharpness=1.5, denoising=0.5)):
        with reusing(stages, whole_runs=True):
            taken = list(steps(scan, "asds", controls))
        assert np.array_equal(taken[-1].image, reconstruct(scan, "asds", controls))
        counts.append(len(taken))
    assert counts[0] > counts[1] == 1


def test_denoising_is_asked_for_and_the_map_shows_what_it_took(grainy):
    scan, flat = grainy
    scan = scan + np.random.default_rng(0).normal(0, 10, scan.shape)  # no blur explains this
    results = [reconstruct(scan, "amdl", Degradation(denoising=share)) for share in (0, 0.5, 1)]
    grain = [each[flat].std() for each in results]
    assert grain[0] > grain[1] > grain[2]
    assert grain[2] < 0.7 * grain[0]
    assert results[2][flat].mean() == pytest.approx(results[0][flat].mean(), abs=0.1)
    kept, _, taken = (removed(scan, each) for each in results)
    assert np.abs(kept[flat]).max() < 0.5
    assert np.corrcoef(taken[flat].ravel(), (results[0] - results[2])[flat].ravel())[0, 1] > 0.8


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
    plain = reconstruct(low, "bicubic", UNKNOWN).std()
    assert result.std() < (0.8 if known == {"noise": 10} else 1.1) * plain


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
    head = head[:120, :100]
    outside = np.hypot(*(np.indices(head.shape) - np.reshape([108, 92], (2, 1, 1)))) > 100
    background = head[~outside].min() if declared else -1024
    with_air, padded = (np.where(outside, fill, head) for fill in (background, value))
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
    """Grey and white matter differ by about 8 HU, and a mean is read to 1 HU."""
    head, metal = head[100:, :110], np.zeros((116, 110), bool)
    metal[50:52, 80:83] = True
    found = estimate(head)
    result = reconstruct(np.where(metal, value, head), method, found)
    change = result - reconstruct(head, method, found)
    brain = enlarged(ndimage.binary_erosion(np.abs(head - 30) < 50, iterations=3) & ~metal)
    assert np.abs(change[brain]).max() < 8
    assert abs(change[enlarged(~metal)].mean()) < 1
    assert result[enlarged(metal)].mean() == pytest.approx(value, rel=0.01)
    assert result.max() < 1.06 * value


@pytest.mark.parametrize("method", ["yang", "amdl"])
def test_blurred_and_clipped_metal_gets_no_halo(method, phantom):
    """The brain around it is 35 HU, and a thousandth of the range, 2.4 HU, counts as no skirt."""
    radius = np.hypot(*(np.indices(phantom.shape) - 90.3))
    scan = np.minimum(phantom + ndimage.gaussian_filter(12_000.0 * (radius < 3), 0.9), 3071)
    result = reconstruct(scan, method, UNKNOWN)
    assert result.max() < 1.06 * 3071
    assert result[enlarged(radius < 15)].min() > 34
    assert result[enlarged((radius > 7) & (radius < 15))].max() < 35 + 2.4


@pytest.mark.parametrize("method", ["asds", "amdl"])
def test_an_estimate_that_does_not_fit_the_image_does_no_harm(method, brain):
    """As with text that was burnt into a zero-filled MR."""
    scan = brain[:60, :60].copy()
    scan[::2, 10:50:2] = scan.max()
    wrong = replace(estimate(scan), blur="gaussian", sigma=2.5, bandwidth=0.5, noise=0)
    result = reconstruct(scan, method, wrong)
    assert scan.min() - 0.2 * np.ptp(scan) < result.min() < result.max() < 1.3 * scan.max()


@learned_methods
@pytest.mark.parametrize("degradation", [PAPER, UNKNOWN], ids=["known", "unknown"])
def test_a_hot_lesion_neither_overshoots_nor_turns_into_blocks(method, degradation, sample):
    brain = sample("Head MR")[20:230, 20:230]
    lesion = 8 * brain.max() * np.exp(-np.sum((np.indices(brain.shape) - 60.4) ** 2, axis=0) / 8)
    truth, around = brain + lesion, np.s_[51:71, 51:71]
    assert normalise(degradation.apply(truth), None).outliers.any() or degradation == PAPER
    ours, plain = (
        reconstruct(degradation.apply(truth), name, degradation)[around]
        for name in (method, "bicubic")
    )
    assert 0.97 * plain.max() < ours.max() < 1.3 * truth.max()
    assert np.abs(ours - truth[around]).max() < max(np.abs(plain - truth[around]).max(), 1)


@pytest.mark.parametrize("method", METHODS)
def test_nan_and_infinity_do_not_spread(method, brain):
    low = UNKNOWN.apply(brain)
    damaged = low.copy()
    damaged[30, 30], damaged[10, 50], damaged[40, 20] = np.nan, np.inf, -np.inf
    change = reconstruct(damaged, method, UNKNOWN) - reconstruct(low, method, UNKNOWN)
    assert np.abs(change).mean() < 0.5
    assert not reconstruct(np.full((9, 9), np.nan), method, UNKNOWN).any()
