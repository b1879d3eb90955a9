import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from scipy import ndimage, stats

import srengine
from srengine import MTF, Degradation, InputError, Kernel
from srengine.imaging.acquisition import Acquisition
from srengine.imaging.blur import Blur
from srengine.imaging.resampling import resize

BLURS = ["gaussian", "bicubic", "box", "kspace"]
OWN_BLURS = [Kernel([1, 2, 1]), Kernel([1, 1]), MTF([0, 0.3, 0.8], [1, 0.6, 0])]
blurs = st.builds(
    Blur, st.sampled_from(BLURS + OWN_BLURS), st.floats(0, 2), st.sampled_from([None, 0.6])
)
axes = st.tuples(st.integers(1, 5), st.sampled_from([1, 1.3, 1.5, 2, 3, 4]), blurs)
operators = st.lists(axes, min_size=1, max_size=3).map(lambda a: Acquisition(*zip(*a, strict=True)))


def dense(linear_map, shape):
    impulses = np.eye(np.prod(shape), dtype=np.float32).reshape(-1, *shape)
    return np.stack([linear_map(impulse).ravel() for impulse in impulses], axis=1).astype(float)


@given(operators)
def test_adjoint_is_the_transpose(operator):
    forward = dense(operator.forward, operator.shape)
    assert np.allclose(dense(operator.adjoint, operator.forward.shape), forward.T, atol=1e-6)


@given(operators, st.sampled_from([1e-3, 0.1]))
def test_data_step_equals_a_dense_solve(operator, damping):
    random = np.random.default_rng(0)
    estimate, low = (random.random(s, np.float32) for s in (operator.shape, operator.forward.shape))
    h = dense(operator.forward, operator.shape)
    expected = np.linalg.solve(
        h.T @ h + damping * np.eye(estimate.size), h.T @ low.ravel() + damping * estimate.ravel()
    )
    assert np.allclose(operator.data_step(estimate, low, damping).ravel(), expected, atol=1e-3)


@pytest.mark.parametrize("blur", BLURS)
def test_undamped_data_step_reproduces_the_data(blur, brain):
    operator = Degradation(3, blur).acquisition((40, 48))
    low = operator.forward(brain)
    result = operator.data_step(np.zeros_like(brain), low)
    assert np.allclose(operator.forward(result), low, atol=1e-2)


def test_gaussian_is_the_papers_seven_by_seven_kernel(random):
    image = random.random((1602, 33))
    expected = ndimage.gaussian_filter(image, 1.6, radius=3, mode="reflect")[1::3, 1::3]
    assert np.allclose(Degradation(scale=3, blur="gaussian").apply(image), expected, atol=1e-6)


@pytest.mark.parametrize("scale", [2, 3, 4])
def test_box_averages_blocks_and_drops_the_remainder(scale, random):
    image = random.random((5 * scale + 1, 7 * scale + 1))
    expected = image[:-1, :-1].reshape(5, scale, 7, scale).mean(axis=(1, 3))
    assert np.allclose(Degradation(scale=scale).apply(image), expected, atol=1e-6)


@pytest.mark.parametrize(("cycles", "kept"), [(3, 1), (11, 1), (13, 0), (30, 0)])
def test_kspace_keeps_low_frequencies_whole_and_drops_the_rest(cycles, kept):
    def wave(size):
        return np.tile(np.cos(np.pi * cycles * (np.arange(size) + 0.5) / size), (size, 1))

    low = Degradation(scale=3, blur="kspace").apply(wave(36))
    assert np.allclose(low, kept * wave(12), atol=1e-5)


@pytest.mark.parametrize("factor", [2, 3, 4, 1 / 2, 1 / 3, 1 / 4])
def test_bicubic_equals_pillow_on_a_mirrored_image(factor, random):
    image = random.random((24, 36), np.float32)
    padded = Image.fromarray(np.pad(image, 12, mode="symmetric"))
    resized = padded.resize([round(n * factor) for n in padded.size], Image.Resampling.BICUBIC)
    margin = round(12 * factor)
    expected = np.asarray(resized)[margin:-margin, margin:-margin]
    assert np.allclose(resize(image, expected.shape), expected, atol=1e-5)


def test_bicubic_gives_the_published_figure_on_set5(public_data):
    from srengine.study.trial import Original, Trial

    degradation = Degradation(scale=2, blur="bicubic")
    scores = [
        Trial(Original(series), degradation).result("bicubic", {}).score
        for series in srengine.read(public_data / "photos/set5")
    ]
    assert np.mean(scores, axis=0) == pytest.approx([33.66, 0.9299], rel=1.5e-3)


def test_noise_is_seeded_and_in_the_images_units():
    image, noisy = np.full((400, 400), -1000), Degradation(noise=25, seed=7)
    assert noisy.apply(image).std() == pytest.approx(25, rel=0.02)
    assert np.array_equal(noisy.apply(image), noisy.apply(image))
    assert not np.array_equal(noisy.apply(image), noisy.replace(seed=8).apply(image))


@pytest.mark.parametrize(
    "bad",
    [
        {"scale": 9},
        {"scale": 0.5},
        {"scale": (17, 1, 1)},
        {"sigma": (1, 2, 3)},
        {"blur": "motion"},
        {"sigma": -1},
        {"noise": -1},
        {"noise": np.nan},
    ],
)
def test_bad_settings_are_named(bad):
    with pytest.raises(InputError, match=f"^{next(iter(bad))} must be"):
        Degradation(**bad)


@given(st.floats(1, 8), st.floats(1, 8), st.integers(8, 90), st.sampled_from(BLURS))
def test_any_ratio_keeps_the_field_and_the_level(down, across, size, blur):
    degradation, image = Degradation((down, across), blur), np.full((size, size + 3), 5.0)
    low, kept = degradation.apply(image), degradation.crop(image)
    assert kept.shape == (round(len(low) * down), round(low.shape[1] * across))
    assert round((len(low) + 1) * down) > size
    assert degradation.crop(kept).shape == kept.shape
    assert np.allclose(low, 5, atol=1e-4)


def test_a_box_at_a_fraction_averages_what_each_pixel_covers(random):
    image = random.random((9, 10))
    expected = np.kron(image, np.ones((2, 2))).reshape(6, 3, 4, 5).mean(axis=(1, 3))
    assert np.allclose(Degradation((1.5, 2.5), "box").apply(image), expected, atol=1e-6)


def test_each_axis_of_a_volume_has_its_own_blur(random):
    volume = random.random((15, 6, 8))
    thick = Degradation((3, 1, 2), ("gaussian", "gaussian", "box"), sigma=(1.6, 0, 0))
    blurred = ndimage.gaussian_filter1d(volume, 1.6, axis=0, radius=3, mode="reflect")[1::3]
    assert np.allclose(thick.apply(volume), blurred.reshape(5, 6, 4, 2).mean(axis=3), atol=1e-6)


def test_a_kernel_is_a_convolution(random):
    image, weights = random.random((12, 15)), np.array([-1, 4, 10, 4, -1])
    expected = ndimage.convolve(image, np.outer(weights, weights) / 256, mode="reflect")[1::3, 1::3]
    assert np.allclose(Degradation(3, weights).apply(image), expected, atol=1e-6)


@pytest.mark.parametrize("scale", [1, 1.5, 2, 4])
@pytest.mark.parametrize("frequency", [0.1, 0.25, 0.4])
def test_an_mtf_weakens_each_wave_by_its_value(scale, frequency):
    def wave(size):
        return np.tile(np.cos(2 * np.pi * frequency * 60 * (np.arange(size) + 0.5) / size), (8, 1))

    curve = np.linspace(0, 0.5, 11)
    low = Degradation((1, scale), MTF(curve, np.cos(np.pi * curve))).apply(wave(round(60 * scale)))
    assert np.allclose(low, np.cos(np.pi * frequency) * wave(60), atol=0.02)


@pytest.mark.parametrize(
    "values",
    [{"scale": (1.5, 2)}, {"blur": (Kernel([1, 2.5, 1]), "box")}, {"blur": OWN_BLURS[2]}, {}],
)
def test_settings_are_read_back_from_their_text(values):
    degradation = Degradation(**values)
    for described in degradation.describe():
        value = getattr(degradation, described.name)
        assert described.parse(described.format(value)) == value


def test_a_chosen_box_is_not_an_unstated_blur():
    assert Degradation(blur="box").states("blur")
    assert not Degradation().states("blur")


def test_each_slice_has_its_own_noise():
    image, noisy = np.zeros((200, 200)), Degradation(noise=1, seed=3)
    first, second, of_next_seed = noisy.apply(image), noisy.apply(image, 1), noisy.replace(seed=4)
    for other in (first, of_next_seed.apply(image)):
        assert abs(np.mean(second * other)) < 0.04  # four standard errors
    assert np.array_equal(second, noisy.apply(image, 1))
    assert np.array_equal(first, noisy.replace(same_noise=True).apply(image, 1))


def test_coloured_noise_has_the_spectrum_of_filtered_back_projection():
    noisy = Degradation(2, "gaussian", sigma=1.2, noise=7, noise_kind="coloured", bandwidth=2)
    noise = noisy.apply(np.zeros((800, 800)))
    assert noise.std() == pytest.approx(7, rel=0.02)
    radius = np.hypot(*np.meshgrid(*[np.fft.fftfreq(400)] * 2))
    shares = np.abs(np.fft.fft2(noise)) ** 2 / (
        radius * np.exp(-((2 * np.pi * radius * 0.6) ** 2)) + 1e-12
    )
    rings = [shares[abs(radius - middle) < 0.04].mean() for middle in (0.1, 0.25, 0.4)]
    assert rings == pytest.approx([rings[0]] * 3, rel=0.1)


@pytest.mark.parametrize("signal", [0, 20])
def test_rician_noise_has_rices_distribution(signal):
    noisy = Degradation(noise=10, noise_kind="rician")
    values = noisy.apply(np.full((200, 200), signal)).ravel()
    assert stats.kstest(values, stats.rice(signal / 10, scale=10).cdf).pvalue > 0.01
    with pytest.raises(InputError, match="negative values"):
        noisy.apply(np.full((4, 4), -1000))
