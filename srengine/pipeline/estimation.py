"""Filling in what a degradation leaves unstated, from the images themselves."""

import dataclasses
from collections.abc import Sequence

import numpy as np

from srengine.arrays import Pixels
from srengine.degradation import Degradation
from srengine.imaging.colour import luma, luma_noise
from srengine.imaging.noise import estimate_noise
from srengine.imaging.outliers import without_padding


def filled_in(
    degradation: Degradation, images: Sequence[Pixels], padding: float | None = None
) -> Degradation:
    """`degradation` with one estimate, for all `images`, of its blur and noise if it has none."""
    found: dict[str, object] = {}
    if degradation.blur is None:
        found["blur"] = "box"
    if degradation.noise is None:
        greys = (without_padding(luma(image), padding).astype(np.float32) for image in images)
        noise = np.median([estimate_noise(grey) for grey in greys]) / luma_noise(images[0])
        found["noise"] = float(noise)
    return dataclasses.replace(
        degradation.replace(**found), estimated=(*degradation.estimated, *found)
    )
