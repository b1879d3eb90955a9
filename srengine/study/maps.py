"""Maps of where a result is wrong, what it added that cannot be checked, and what it removed."""

from typing import Any

import numpy as np

from srengine.arrays import Floats
from srengine.display.layers import Layer
from srengine.display.maps import Map
from srengine.imaging.colour import luma
from srengine.imaging.resampling import resize
from srengine.metrics import Scorer
from srengine.pipeline.safeguards import removed
from srengine.study.trial import Enlargement


def draw_map(
    kind: Map, trial: Enlargement[Any], image: Floats, scorer: Scorer | None
) -> Layer | None:
    """Local SSIM needs a `scorer`, and so an original."""
    match kind:
        case Map.DIFFERENCE:
            return trial.difference(image)
        case Map.SSIM if scorer:
            return Layer(scorer.local_ssim(image))
        case Map.UNCONFIRMED:
            return trial.layer(unconfirmed(trial, image))
        case Map.REMOVED:
            return trial.layer(removed(trial.low, image))
    return None


def unconfirmed(trial: Enlargement[Any], image: Floats) -> Floats:
    """The part of what `image` adds to interpolation that is in the acquisition's null space.

    It could be taken away, or doubled, and not one acquired value would change.
    """
    low = np.ascontiguousarray(luma(trial.low), np.float32)
    added = (luma(image) - resize(low, trial.shape)).astype(np.float32)
    return trial.operator.data_step(added, np.zeros_like(low))
