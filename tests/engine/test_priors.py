import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

from srengine import Degradation, Scorer
from srengine.imaging.resampling import resize, smooth
from srengine.learning import clustered
from srengine.learning.clustered import Clusters, SubDictionaries
from srengine.patches.grid import PatchGrid
from srengine.patches.matching import match
from srengine.priors.groups import LowRankPrior
from srengine.priors.prediction import RING, Predictor, learn_taps
from srengine.priors.pyramid import grow, upper_layers
from srengine.priors.similar import Copy, SimilarPatches, mirrored, sharpness
from srengine.priors.sparse import EPSILON, TRUST, SparsePrior
from srengine.problem import Problem

PAPER = Degradation(scale=3, blur="gaussian")


@pytest.mark.parametrize(("size", "stride"), [(5, 1), (6, 2), (5, 3), (7, 2)])
@pytest.mark.parametrize("term", ["non-local", "autoregressive"])
def test_gradient_equals_the_dense_matrices(term, size, stride, random):
    image = random.random((21, 18), np.float32)
    grid = PatchGrid(image.shape, size, stride, band_patches=10)
    if term == "non-local":
        found = match(image, grid, count=8, radius=4)
        others, weights = found.origins, found.weights(0.1)
        predictor = Predictor(grid, others, weights, reach=4)
    else:
        others = grid.origins[:, None] + np.dot(RING, [18, 1])
        weights = random.random(others.shape, np.float32)
        predictor = Predictor.autoregressive(grid, weights)
    identity, inset = np.eye(image.size), (size - stride) // 2
    cell = [(inset + y) * 18 + inset + x for y, x in np.ndindex(stride, stride)]
    rows = np.concatenate([
        identity[grid.origins + at] - np.einsum("ik,ikj->ij", weights, identity[others + at])
        for at in cell
    ])  # fmt: skip
    assert np.allclose(predictor.gradient(image).ravel(), rows.T @ rows @ image.ravel(), atol=1e-4)


def test_taps_follow_the_direction_of_stripes(random):
    vertical_stripes = np.tile(random.standard_normal((500, 6), np.float32), 6)
    taps = learn_taps(Clusters(np.zeros((1, 36)), np.zeros(500, np.int32), vertical_stripes))
    assert np.allclose(taps, [0.5 * (column == 0) for _, column in RING], atol=1e-2)


@pytest.mark.parametrize("centring", [False, True])
def test_shrinkage_equals_its_definition(centring, brain):
    image, level = brain[:30, 40:76].copy(), 6.0
    clusters = clustered.cluster(clustered.sample([brain], 6, 5000), 4, rounds=2)
    dictionaries, grid = SubDictionaries.learn(clusters, 2.0), PatchGrid(image.shape, 6, 2, 1, 60)
    labels = dictionaries.select(image, grid)
    own = match(image, grid, count=5, radius=4)
    similar = SimilarPatches(image, grid, own, 100, [Copy(mirrored, 2, 4)]) if centring else None

    windows = sliding_window_view(np.r_[image, image[:, ::-1]], (6, 6))
    sums, counts, window = np.zeros(image.shape), np.zeros(image.shape), grid.window[:, :6]
    for i, (row, column) in enumerate(zip(*np.divmod(grid.origins, 36), strict=True)):
        basis = dictionaries.bases[labels[i]]
        code, mean = basis @ windows[row, column].ravel(), 0
        size, trust = abs(code), 1
        if centring:
            [others], [weights] = similar.of(np.array([i]))
            codes = windows[np.divmod(others, 36)].reshape(-1, 36) @ basis.T
            mean = weights @ codes
            variance = np.mean((codes[::2] - mean) ** 2, axis=0)
            size = np.sqrt((code - mean) ** 2 / 2 + variance)
            trust = (variance[1:].mean() + 1) ** -TRUST
        threshold = level**2 / (size + EPSILON * level)
        threshold[dictionaries.ranks[labels[i]] :] = np.inf
        removed = np.sign(code - mean) * np.minimum(abs(code - mean), threshold)
        removed[0] *= centring * (3.0 / level) ** 2
        code -= removed
        sums[row : row + 6, column : column + 6] += trust * window * (code @ basis).reshape(6, 6)
        counts[row : row + 6, column : column + 6] += trust * window
    prior = SparsePrior(image, grid, dictionaries, labels, similar, noise=3.0)
    assert np.allclose(prior(image, level), sums / counts, atol=1e-2)


def test_low_rank_step_equals_shrinking_the_singular_values(brain):
    image, level = brain[:30, 40:76].copy(), 5.0
    grid = PatchGrid(image.shape, 8, 5, band_patches=10)
    prior = LowRankPrior(image, grid, count=12, radius=6, level=level)
    sums, counts = np.zeros(image.shape), np.zeros(image.shape)
    for group in prior.groups:
        places = np.divmod(group, 36)
        patches = sliding_window_view(image, (8, 8))[places].reshape(12, 64).astype(float)
        u, s, vh = np.linalg.svd(patches - patches.mean(axis=0), full_matrices=False)
        shrunk = (u * s**3 / (s**2 + 64 * level**2)) @ vh + patches.mean(axis=0)
        for row, column, patch in zip(*places, shrunk, strict=True):
            sums[row : row + 8, column : column + 8] += grid.window * patch.reshape(8, 8)
            counts[row : row + 8, column : column + 8] += grid.window
    assert np.allclose(prior(image), sums / counts, atol=2e-2)


@pytest.mark.parametrize("depth", [1, 2])
def test_pyramid_grows_in_equal_ratios_and_beats_the_data_step_alone(depth, brain):
    low = PAPER.apply(brain)
    problem = Problem(low, PAPER.acquisition(low.shape), noise=0.0)
    layers = upper_layers(low, problem.acquisition, steps=4, depth=depth, tolerance=200, damping=0)
    assert [len(layer) for layer in layers] == [53, 69, 91, 120]
    assert np.allclose(problem.acquisition.forward(layers[-1]), low, atol=1e-2)
    score = Scorer(brain)
    plain = problem.acquisition.data_step(problem.bicubic(), low)
    assert score(layers[-1]).psnr > score(plain).psnr + 0.2


def test_a_second_lower_layer_adds_other_matches_and_a_tiny_one_is_passed_over(brain):
    shallow, deep = (grow(brain, (150, 180), depth, tolerance=200) for depth in (1, 2))
    added = (each - resize(brain, (150, 180)) for each in (shallow, deep))
    assert 0.7 < np.corrcoef(*map(np.ravel, added))[0, 1] < 0.999
    tiny = brain[:8, :8].copy()
    assert np.array_equal(grow(tiny, (32, 32), 2, 200), grow(tiny, (32, 32), 1, 200))


def test_sharpness_tells_a_step_from_a_soft_edge():
    disc = (np.hypot(*np.indices((96, 96)) - 48) < 30).astype(np.float32)
    operator = PAPER.acquisition((32, 32))
    assert (sharpness(disc, operator), sharpness(smooth(disc, 2.0), operator)) == (1, 0)
