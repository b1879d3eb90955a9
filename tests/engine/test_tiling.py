import numpy as np
import pytest

from srengine import Degradation, Scorer, reconstruct, steps
from srengine.pipeline import tiling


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
