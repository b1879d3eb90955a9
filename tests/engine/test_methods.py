"""What must hold for every method, through the public interface."""

import os
import subprocess
import sys
import threading
from functools import cache

import numpy as np
import pytest

from srengine import Degradation, InputError, Scorer, reconstruct, steps
from srengine.errors import Cancelled
from srengine.methods import METHODS
from srengine.monitor import watch
from srengine.reuse import Stages, reusing

PAPER = Degradation(scale=3, blur="gaussian", noise=0)
LEARNED = [name for name in METHODS if name != "bicubic"]
every_method = pytest.mark.parametrize("method", METHODS)
learned_methods = pytest.mark.parametrize("method", LEARNED)


def psnr(truth, method, degradation=PAPER, **parameters):
    truth = degradation.crop(truth)
    result = reconstruct(degradation.apply(truth), method, degradation, **parameters)
    return Scorer(truth, border=5)(result).psnr


@every_method
@pytest.mark.parametrize("scale", [2, 3, 4])
def test_a_spot_keeps_its_centroid(method, scale):
    """A spot as wide as an acquired pixel is resolved, so the data fix its centroid.

    Aligning corners instead of centres moves it by (scale − 1) / 2. The bound is a tenth of the
    least such error, in the result's pixels.
    """
    degradation = Degradation(scale, "box", noise=0)
    places, centre = np.indices(degradation.enlarged((22, 26))), scale * np.array([9.3, 14.6])
    spot = 100 * np.exp(-np.sum((places.T - centre).T ** 2, axis=0) / (2 * scale**2))
    result = reconstruct(degradation.apply(spot), method, degradation)
    centroid = [np.average(axis, weights=result) for axis in places]
    assert centroid == pytest.approx(centre, abs=0.05)


@every_method
@pytest.mark.parametrize("scale", [2, 3, 4])
def test_an_impulse_peaks_within_its_pixel(method, scale):
    """The data say no more than that of where it is."""
    low = np.zeros((21, 25))
    low[9, 14] = 100
    result = reconstruct(low, method, Degradation(scale, "box", noise=0))
    assert (np.argwhere(result == result.max()) // scale == (9, 14)).all()


@every_method
@pytest.mark.parametrize("noise", [0, 3, None])
def test_units_do_not_matter(method, noise, brain):
    degradation = PAPER.replace(noise=noise)
    low = degradation.apply(brain).astype(float)
    expected = reconstruct(low, method, degradation)
    for slope, offset in [(300, 0), (10, -2000), (1e-6, 1e-5)]:
        in_other_units = degradation.replace(noise=noise and noise * slope)
        result = reconstruct(slope * low + offset, method, in_other_units)
        assert result.dtype == np.float32
        assert np.abs((result - offset) / slope - expected).mean() < 0.02, (slope, offset)


@every_method
@pytest.mark.parametrize("noise", [0, 5, None])
def test_a_constant_stays_constant(method, noise):
    result = reconstruct(np.full((9, 12), -700, np.int16), method, Degradation(noise=noise))
    assert result.shape == (18, 24)
    assert np.allclose(result, -700, atol=1e-3)


@every_method
def test_a_step_of_one_in_sixteen_bits_survives(method):
    low = np.full((24, 48), 30_000, np.uint16)
    low[:, :4], low[:, 4:8], low[:, 32:] = 0, 65_535, 30_001
    result = reconstruct(low, method, Degradation(noise=0))
    assert result[:, 72:].mean() - result[:, 44:56].mean() == pytest.approx(1, abs=0.05)


@learned_methods
@pytest.mark.parametrize("blur", ["gaussian", "bicubic", "box", "kspace"])
@pytest.mark.parametrize("scale", [2, 3, 4])
def test_beats_bicubic_under_every_degradation(method, blur, scale, brain):
    degradation = Degradation(scale=scale, blur=blur, noise=0)
    assert psnr(brain, method, degradation) > psnr(brain, "bicubic", degradation) + 0.2


@learned_methods
def test_colour_gets_the_methods_luma_and_bicubic_chroma_and_alpha(method, sample):
    low = PAPER.apply(sample("Photograph")[60:150, 180:270])
    low = np.dstack([low, low[::-1, :, 0]])
    result, bicubic = (reconstruct(low, name, PAPER) for name in (method, "bicubic"))
    weights = [0.299, 0.587, 0.114]
    assert np.allclose(
        result[..., :3] @ weights, reconstruct(low[..., :3] @ weights, method, PAPER)
    )
    assert np.allclose(np.diff(result[..., :3]), np.diff(bicubic[..., :3]), atol=1e-3)
    assert np.array_equal(result[..., 3], bicubic[..., 3])


@learned_methods
@pytest.mark.parametrize("shape", [(8, 8), (8, 131), (67, 9)])
def test_small_and_narrow_images_work(method, shape, random):
    low = random.random(shape)
    box = Degradation(blur="box", noise=0)
    assert np.allclose(box.apply(reconstruct(low, method, box)), low, atol=1e-3)


@pytest.fixture
def shared_stages():
    """What runs have in common is computed once. That changes no result; see test_tuning."""
    with reusing(Stages()):
        yield


@learned_methods
def test_every_parameter_works_at_its_bounds(method, brain, shared_stages):
    low, retrains = PAPER.apply(brain[30:78, 30:78]), {"patch_size", "delta"}
    for described in METHODS[method].defaults.describe():
        values = (
            described.bounds or described.choices or ([False] if described.kind is bool else [])
        )
        for value in values if described.name not in retrains else []:
            value = min(value, 60) if described.name == "iterations" else value
            result = reconstruct(low, method, PAPER.replace(noise=1), **{described.name: value})
            assert np.abs(result - brain[30:78, 30:78]).mean() < 30, (described.name, value)


@learned_methods
def test_steps_advance_to_the_result_and_leave_the_input_alone(method, sample):
    low = PAPER.apply(sample("Head MR"))
    before = low.copy()
    taken = list(steps(low, method, PAPER))
    progress = [step.progress for step in taken]
    assert len(taken) > 1
    assert progress == sorted(set(progress))
    assert progress[-1] == 1
    assert np.array_equal(taken[-1].image, reconstruct(low, method, PAPER))
    assert np.array_equal(low, before)


@learned_methods
def test_a_run_stops_when_cancelled(method, sample):
    stop, run = threading.Event(), steps(PAPER.apply(sample("Head MR")), method, PAPER)
    with watch(stop):
        next(run)
        stop.set()
        with pytest.raises(Cancelled):
            list(run)


def test_the_stopping_rule_ends_a_run_early(brain):
    counts = [len(list(steps(PAPER.apply(brain), "asds", PAPER, tolerance=e))) for e in (0, 0.1)]
    assert counts[0] == METHODS["asds"].defaults.iterations > counts[1]


@pytest.fixture(scope="module")
def total_psnr(sample):
    images = sample("Head MR"), sample("Photograph")[:288, 100:388]
    return cache(lambda method, **changes: sum(psnr(each, method, **changes) for each in images))


@pytest.mark.parametrize(
    ("method", "off"),
    [
        ("yang", {"back_projection": False}),
        ("yang", {"penalty": 1.0}),  # codes every patch as zero
        ("mca", {"back_projection": False}),
        ("mca", {"penalty": 1.0}),
        ("asds", {"centring": False}),
        ("amdl", {"centring": False}),
        ("amdl", {"nonlocal_term": False}),
        ("amdl", {"relearn": False}),
        ("amdl", {"cross_scale": 0}),
        ("amdl", {"own_patches": False, "photograph_patches": False}),
    ],
)
def test_each_stage_earns_its_place(method, off, total_psnr):
    assert total_psnr(method) > total_psnr(method, **off)


@pytest.mark.parametrize("weight", ["autoregressive_weight", "nonlocal_weight"])
def test_the_quadratic_terms_act_in_proportion_to_their_weights(weight, brain):
    without, half, whole = (
        reconstruct(PAPER.apply(brain), "asds", PAPER, iterations=1, **{weight: w})
        for w in (0, 0.05, 0.1)
    )
    assert np.std(whole - without) / np.std(half - without) == pytest.approx(2, rel=0.1)


def test_results_do_not_depend_on_the_number_of_threads():
    program = """
import hashlib, srengine, srengine.io, srengine.methods
degradation = srengine.Degradation(scale=2, blur="bicubic", noise=2)
low = degradation.apply(srengine.read(srengine.io.SAMPLES["Photograph"])[0].pixels[0][:300])
for name in srengine.methods.METHODS:
    print(hashlib.sha256(srengine.reconstruct(low, name, degradation).tobytes()).hexdigest())
"""
    one, three = (
        subprocess.check_output(
            [sys.executable, "-c", program],
            env=os.environ | {"SRENGINE_THREADS": count, "OPENBLAS_NUM_THREADS": count},
        ).split()
        for count in "13"
    )
    assert len(one) == len(METHODS)
    assert one == three


@pytest.mark.parametrize(
    ("low", "method", "parameters", "message"),
    [
        (np.ones((5, 40)), "amdl", {}, "at least 8×8 pixels, and this one is 40×5"),
        (np.ones(40), "amdl", {}, "rows, columns"),
        (np.ones((9, 9), complex), "amdl", {}, "real numbers"),
        (np.broadcast_to(0, (9000, 9000)), "bicubic", {}, "beyond the limit"),
        (np.ones((9, 9)), "srcnn", {}, "no method 'srcnn'"),
        (np.ones((9, 9)), "amdl", {"eta": 1}, "no parameter 'eta'"),
        (np.ones((9, 9)), "amdl", {"iterations": 0}, "whole number from 1 to 5000, not 0"),
    ],
)
def test_bad_input_gets_one_sentence(low, method, parameters, message):
    with pytest.raises(InputError, match=message):
        reconstruct(low, method, PAPER, **parameters)
