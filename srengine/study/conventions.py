"""Ways to score one result. They differ by tens of dB on CT, so every score names its own."""

from enum import StrEnum

import numpy as np
from scipy import ndimage

from srengine.arrays import Pixels
from srengine.imaging.colour import luma
from srengine.metrics import Region, Scorer
from srengine.study.trial import Trial

SKIN = -500.0  # HU, halfway from air to water
AGREEMENT = "the acquired pixels without padding, after blurring and shrinking the result again"


class Convention(StrEnum):
    PAPERS = "Papers' convention"
    WINDOW = "Current window"
    BODY = "Body only"


def scorer_for(trial: Trial, convention: Convention, window: tuple[float, float]) -> Scorer:
    """`window` is the lowest and the highest value on display."""
    match convention:
        case Convention.PAPERS:
            return trial.scorer
        case Convention.WINDOW:
            return Scorer(trial.truth, window, trial.scorer.border)
        case Convention.BODY:
            grey = luma(trial.truth)
            mask = body(grey, trial.original.series.units)
            value_range = float(grey[mask].min()), float(grey[mask].max())
            return Scorer(trial.truth, value_range, trial.scorer.border, Region("body only", mask))


def body(grey: Pixels, units: str) -> Pixels:
    """All within the skin, lungs included; not the air, the padding or a thin table.

    Without Hounsfield units, the skin is at a tenth of the way from the darkest to the brightest.
    """
    darkest, brightest = np.quantile(grey, [0.01, 0.99])
    tissue = grey > (SKIN if units == "HU" else darkest + (brightest - darkest) / 10)
    # Thin things go first, or the hollow of a table would be filled.
    solid = ndimage.binary_opening(
        tissue, np.ones((3, 3)), iterations=max(min(grey.shape) // 170, 1)
    )
    parts, count = ndimage.label(ndimage.binary_fill_holes(solid))
    if not count:
        return np.ones(grey.shape, bool)
    sizes = np.bincount(parts.ravel())
    sizes[0] = 0
    return np.asarray((sizes > sizes.max() / 20)[parts])
