import numpy as np
import pytest

from srengine import Degradation, Scorer, reconstruct, steps
from srengine.pipeline import tiling
from srengine.pipeline.reconstruction import preview


@pytest.mark.parametrize("method", ["mca", "amdl"])
@pytest.mark.parametrize("blur", ["gaussian", "box", "kspace"])
def test_tiles_are_as_good_as_the_whole_and_leave_no_seam(method, blur, sample, monkeypatch):
    truth = sample("Photograph")[:240, 120:400, 1]
    degradation = Degradation(blur=blur, noise=0)
    low = degradation.apply(truth)
    whole = reconstruct(low, method, degradation)
    monkeypatch.setattr(tiling, "WHOLE_PIXELS", 0)
    monkeypatch.setattr(tiling, "TILE_SIDE", 140)
    taken = list(steps(low, method, degradation))
    assert [step.progress for step in taken] == [0.25, 0.5, 0.75, 1]

    result = taken[-1].image
    assert Scorer(truth)(result).psnr > Scorer(truth)(whole).psnr - 0.15
    for seam in (np.s_[117:123], np.s_[:, 137:143]):
        assert np.std((result - truth)[seam]) < 1.05 * np.std((whole - truth)[seam])


@pytest.mark.parametrize("scale", [1.37, (2.5, 1)])
def test_tiles_and_previews_lie_in_their_place_at_any_ratio(scale, sample, monkeypatch):
    """A shift of a quarter of a pixel would cost more than 1 dB."""
    degradation = Degradation(scale, "box", noise=0)
    truth = degradation.crop(sample("Photograph")[:201, 150:351, 1])
    low, score = degradation.apply(truth), Scorer(truth)
    whole, part = reconstruct(low, "asds", degradation, iterations=6), np.s_[31:70, 53:102]
    assert score(whole).psnr > score(reconstruct(low, "bicubic", degradation)).psnr + 1

    place = tiling.enlarged(part, low.shape, whole.shape)
    seen, there = preview(low, "asds", degradation, part, iterations=6), Scorer(truth[place])
    assert there(seen).psnr > there(whole[place]).psnr - 1
    monkeypatch.setattr(tiling, "WHOLE_PIXELS", 0)
    monkeypatch.setattr(tiling, "TILE_SIDE", 110)
    assert score(reconstruct(low, "asds", degradation, iterations=6)).psnr > score(whole).psnr - 0.5
