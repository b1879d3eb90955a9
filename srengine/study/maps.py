"""Where a result is wrong, and where it cannot be checked."""

from enum import StrEnum
from typing import Any, NamedTuple

import numpy as np

from srengine.arrays import Floats
from srengine.display.layers import Layer
from srengine.imaging.colour import luma
from srengine.imaging.resampling import resize
from srengine.metrics import Scorer
from srengine.study.trial import Enlargement

# Black is always "nothing to see". Blue and orange stay apart for the colour-blind.
SIGNED = ("#b8e6ff", "#2a78d0", "#000000", "#d0602a", "#ffe0a8")
LIKENESS = ("#fcf6b0", "#f08020", "#b03060", "#401068", "#000000")


class Map(StrEnum):
    NONE = "Image"
    DIFFERENCE = "Difference"
    SSIM = "Local SSIM"
    UNCONFIRMED = "Unconfirmed"

    def heading(self, enhancing: bool) -> str:
        difference = "acquired again, less the scan" if enhancing else "less the original"
        return {
            Map.DIFFERENCE: f"Difference: each result {difference}",
            Map.SSIM: "Local SSIM against the original",
            Map.UNCONFIRMED: "Unconfirmed: added detail that the acquired data cannot check",
        }[self]

    def label(self, value: float, units: str) -> str:
        """For an end of the colour bar."""
        return f"{value:g}" if self == Map.SSIM else f"{value:+g} {units}".strip()


class Scale(NamedTuple):
    low: float
    high: float
    colours: tuple[str, ...]


def scale_of(kind: Map, window_width: float) -> Scale:
    """Differences span a share of the window, so that they follow the contrast being judged."""
    if kind == Map.SSIM:
        return Scale(0, 1, LIKENESS)
    limit = float(f"{window_width / (4 if kind == Map.DIFFERENCE else 10):.2g}")
    return Scale(-limit, limit, SIGNED)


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
            return Layer(unconfirmed(trial, image), trial.pixel_size)
    return None


def unconfirmed(trial: Enlargement[Any], image: Floats) -> Floats:
    """Of what `image` adds to interpolation, the part in the null space of the acquisition.

    It could be taken away, or doubled, and not one acquired value would change.
    """
    low = np.ascontiguousarray(luma(trial.low), np.float32)
    added = (luma(image) - resize(low, trial.shape)).astype(np.float32)
    return trial.operator.data_step(added, np.zeros_like(low))
