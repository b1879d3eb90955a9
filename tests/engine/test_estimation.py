"""Estimates of the blur and the noise, on phantoms whose acquisition is known."""

import numpy as np
import pydicom
import pytest
from scipy import fft, ndimage, special

import srengine
from srengine import MTF, Degradation, InputError, Kernel, estimate, reconstruct
from srengine.io import SAMPLES, Series
from srengine.io.blur_file import read_blur
from srengine.learning import store
from srengine.study.estimation import blur_from_edge

SIDE = 160
DOWN, ACROSS = np.indices((SIDE, SIDE)) / SIDE  # each cosine's frequency, where Nyquist's is 1


@pytest.fixture(scope="module")
def discs():
    """Soft tissue with bright discs, drawn four times as fine as it is acquired."""
    rows, columns = np.indices((4 * SIDE, 4 * SIDE)) / 4
    tissue = np.where(np.hypot(rows - 80, columns - 80) < 74, 1000.0, 0)
    for row, column in [(45, 50), (50, 108), (105, 45), (110, 110)]:
        tissue[np.hypot(rows - row, columns - column) < 14] = 1600
    return tissue


def through(discs, window=1.0, noise=0.0, colour=1.0, seed=0):
    """As a scanner images them: anatomy and noise pass through one `window` on the spectrum."""
    spectrum = fft.dctn(discs, norm="ortho")[:SIDE, :SIDE] / 4
    white = np.random.default_rng(seed).standard_normal(spectrum.shape)
    grain = fft.idctn(white * colour * window, norm="ortho")
    return fft.idctn(spectrum * window, norm="ortho") + noise * grain / grain.std()


def gaussian(down, across):
    return np.exp(-(np.pi**2) / 2 * ((down * DOWN) ** 2 + (across * ACROSS) ** 2))


def widths(found):
    """In acquired pixels, as the operator has them."""
    kept = [found.acquisition((9, 9)).mtf(axis, np.array([0.1]))[0] for axis in (0, 1)]
    return np.sqrt(-np.log(kept) / 2) / (np.pi * 0.1)


@pytest.mark.parametrize("true", [(0.7, 0.7), (1.1, 1.1), (1.1, 0.6), (0.6, 1.1)])
@pytest.mark.parametrize("noise", [0, 10])
def test_the_blur_of_each_axis_is_found_and_not_exceeded(true, noise, discs, random):
    scan = through(discs, gaussian(*true)) + random.normal(0, noise, (SIDE, SIDE))
    share = widths(estimate(scan, 2)) / true
    assert share.min() > 0.7
    assert share.max() < 1.05


@pytest.mark.parametrize("scale", [1.5, 2, 4, (3, 1)])
def test_the_estimate_is_of_the_scan_whatever_the_scale(scale, discs):
    scan = through(discs, gaussian(1, 1))
    assert widths(estimate(scan, scale)) == pytest.approx(widths(estimate(scan, 3)), rel=0.1)


@pytest.mark.parametrize("level", [3, 12, 40])
@pytest.mark.parametrize("kind", ["white", "coloured"])
def test_the_level_and_the_colour_of_the_noise_are_found(kind, level, discs):
    radius = np.hypot(DOWN, ACROSS)
    soft = np.cos(np.pi / 2 * np.minimum(radius, 1)) ** 2
    grain = through(0 * discs, *((soft, level, radius**0.5) if kind == "coloured" else (1, level)))
    found = estimate(through(discs, soft) + grain, 2)
    assert (found.noise_kind, found.noise) == (kind, pytest.approx(level, rel=0.15))


@pytest.mark.parametrize("deviation", [5, 15])
def test_white_noise_is_found_on_a_photograph(deviation, sample, random):
    image = Degradation().apply(sample("Photograph"))
    found = estimate(image + random.normal(0, deviation, image.shape), 2)
    assert found.noise == pytest.approx(deviation, rel=0.15)


def test_the_acquired_matrix_of_an_mr_is_found(discs):
    found = estimate(np.abs(through(discs, 1.0 * (DOWN < 0.75) * (ACROSS < 0.5), noise=10)), 2)
    assert found.bandwidth == pytest.approx((0.75, 0.5), abs=0.03)
    assert estimate(through(discs, gaussian(0.8, 0.8), noise=10), 2).bandwidth == 1


@pytest.mark.parametrize("kind", ["sharp", "noise", "flat", "tiny"])
def test_without_evidence_of_blur_it_is_a_box(kind, discs, random):
    image = {
        "sharp": Degradation(4).apply(discs),
        "noise": random.normal(100, 10, (SIDE, SIDE)),
        "flat": np.full((40, 40), 7),
        "tiny": through(discs, gaussian(1, 1))[30:38, 40:48],
    }[kind]
    assert estimate(image, 2).blur == "box"


def test_a_series_has_one_estimate_that_keeps_the_safeguards(discs):
    slices = np.array([through(discs, gaussian(1, 1), 10, seed=seed) for seed in range(7)])
    found = estimate(Series("discs", slices), 2)
    assert found.estimated == ("blur", "noise")
    assert found.noise == pytest.approx(10, rel=0.2)
    part, calm = slices[0, 40:104, 48:112], np.s_[64:96, 48:80]
    plain, kept, denoised = (
        reconstruct(part, method, degradation)[calm].std()
        for method, degradation in [
            ("bicubic", found),
            ("asds", found),
            ("asds", found.replace(noise=10)),
        ]
    )
    assert kept == pytest.approx(plain, rel=0.1)
    assert denoised < 0.7 * plain


def test_an_unstated_degradation_is_that_estimate(brain):
    low = brain[:48, :48]
    assert np.array_equal(*(reconstruct(low, "mca", d) for d in (Degradation(), estimate(low))))


def test_what_is_stated_is_kept(discs):
    scan = through(discs, gaussian(1, 1), 10)
    assert estimate(scan, Degradation(3, "box")).optics() == (("scale", 3), ("blur", "box"))
    found = estimate(scan, Degradation(3, noise=1.5))
    assert (found.noise, found.blur, found.estimated) == (1.5, "gaussian", ("blur",))
    assert found.replace(sigma=1).states("blur")


def with_header(tmp_path, pixels, **attributes):
    header = pydicom.dcmread(SAMPLES["Head MR"])
    header.set_pixel_data(pixels.round().astype(np.int16), "MONOCHROME2", 16)
    header.update(attributes)
    header.save_as(tmp_path / "scan.dcm")
    return srengine.read(tmp_path / "scan.dcm")[0]


def test_the_header_tells_what_the_pixels_do_not(discs, tmp_path, random):
    scan = through(discs, gaussian(1, 1)) + random.normal(0, 10, (SIDE, SIDE))
    assert estimate(with_header(tmp_path, scan, ConvolutionKernel="B30f")).blur == "gaussian"
    assert estimate(with_header(tmp_path, scan, ConvolutionKernel="B70f")).blur == "box"
    series = with_header(tmp_path, scan, AcquisitionMatrix=[160, 0, 0, 96])
    assert estimate(series).bandwidth == (0.6, 1)


def test_an_mtf_in_cycles_per_mm_follows_the_pixel_spacing(discs, tmp_path):
    measured = Degradation(blur=MTF([0, 0.5, 1], [1, 0.5, 0], per_mm=True), noise=0)
    series = with_header(tmp_path, through(discs), PixelSpacing=[0.5, 0.8])
    operator = estimate(series, measured).acquisition((9, 9))
    kept = [operator.mtf(axis, np.array([0.2]))[0] for axis in (0, 1)]
    assert kept == pytest.approx([1 - 0.2 / 0.5, 1 - 0.2 / 0.8], abs=0.01)
    with pytest.raises(InputError, match="pixel spacing"):
        reconstruct(through(discs), "asds", measured)


@pytest.mark.parametrize("method", ["yang", "mca"])
def test_no_dictionary_is_trained_for_an_estimate(method, discs, monkeypatch):
    monkeypatch.setattr(store.Recipe, "build", lambda *_: pytest.fail("it trained"))
    scan = through(discs, gaussian(1, 0.8), 5)
    found, part = estimate(scan, 3), scan[20:60, 30:70]
    assert found.blur == "gaussian"
    [own] = store.SHIPPED.glob(f"{method}-scale=3-blur=gaussian*")
    shipped, other = (reconstruct(part, method, found, dictionary=d) for d in ("", str(own)))
    assert not np.array_equal(shipped, other)
    with pytest.raises(InputError, match="trained for blur gaussian"):
        reconstruct(part, method, Degradation(3, "box"), dictionary=str(own))


@pytest.mark.parametrize("width", [0.6, 1.0, 1.8])
@pytest.mark.parametrize("end", [(44, 42), (48, 30)], ids=["square", "oblique"])
def test_a_line_across_an_edge_gives_its_width(width, end, random):
    rows, columns = np.indices((64, 64)) - 31.5
    image = 500 * special.ndtr((0.6 * rows + 0.8 * columns) / width) + random.normal(0, 2, (64, 64))
    found = blur_from_edge(image, (20, 24), end, Degradation(3))
    assert found.states("blur")
    assert found.sigma == pytest.approx(3 * width, rel=0.12)


def test_an_edge_halfway_between_two_pixels_is_found():
    image = np.tile(special.ndtr((np.arange(40) - 19.5) / 1.2), (40, 1))
    assert blur_from_edge(image, (9, 20), (30, 20), Degradation()).sigma == pytest.approx(2.4, 0.05)


@pytest.mark.parametrize("end", [(50, 40), (10, 10), (-90, -90)])
def test_a_line_without_an_edge_is_refused(end, random):
    image = ndimage.gaussian_filter(random.normal(0, 10, (64, 64)), 1)
    with pytest.raises(InputError, match="no clear, sharp edge"):
        blur_from_edge(image, (10, 10), end, Degradation())


@pytest.mark.parametrize(
    "text",
    [
        "0 1\n0.5 0.25\n",
        '\ufeff"cycles/mm","MTF"\r\n0,1\r\n0.5,0.25\r\n\r\n',
        "f;MTF\n0;1\n0,5;0,25",
        "# measured\n0\t1\n0,5\t0,25\t\n",
    ],
)
def test_an_mtf_is_read_as_people_save_it(text, tmp_path):
    (path := tmp_path / "mtf.csv").write_bytes(text.encode())
    assert read_blur(path) == MTF([0, 0.5], [1, 0.25], per_mm=True)


def test_a_kernel_is_read_and_other_tables_are_refused(tmp_path):
    path = tmp_path / "psf.txt"
    for text in ("1\n2\n1\n", "1, 2, 1"):
        path.write_text(text)
        assert read_blur(path) == Kernel([1, 2, 1])
    for text, cause in {
        "1 2 3": "symmetric",
        "1 2 1\n2 4 2\n1 2 1": "one column",
        "1\ntwo\n1": "line 2",
        "0.1 1\n0.5 0.2": "rise from 0",
        "": "finite numbers",
    }.items():
        path.write_text(text)
        with pytest.raises(InputError, match=f"psf.txt.*{cause}"):
            read_blur(path)
