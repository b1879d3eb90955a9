"""From an image in its own units to the grey problem that a method solves, and back."""

import math
from typing import NamedTuple, TypeAlias

import numpy as np

from srengine.arrays import Floats, Pixels
from srengine.degradation import Degradation
from srengine.imaging.acquisition import acquisition
from srengine.imaging.colour import LUMA_WEIGHTS, each_channel, is_colour, luma, without_alpha
from srengine.imaging.noise import estimate_noise
from srengine.imaging.outliers import enlarge_outliers, without_metal, without_padding
from srengine.imaging.resampling import resize
from srengine.learning.store import fetch
from srengine.parameters import Parameters
from srengine.problem import Method, Problem
from srengine.reuse import reusable

Part: TypeAlias = tuple[slice, slice]


class Normalised(NamedTuple):
    """A grey image as image·unit + black + outliers, where `image` spans 0 to 255."""

    image: Floats
    black: float
    unit: float
    outliers: Floats


@reusable
def normalise(grey: Pixels, padding: float | None) -> Normalised:
    anatomy = without_metal(without_padding(grey.astype(np.float64), padding))
    black, unit = float(anatomy.min()), float(np.ptp(anatomy) or 255) / 255
    scaled = ((anatomy - black) / unit).astype(np.float32)
    return Normalised(scaled, black, unit, (grey - anatomy).astype(np.float32))


def interpolate(low: Pixels, scale: int) -> Floats:
    shape = low.shape[0] * scale, low.shape[1] * scale
    return each_channel(lambda plane: resize(plane, shape), low)


class Posed:
    """The `problem` of one `part` of `low`, with the intensity scale and noise of the whole."""

    def __init__(
        self,
        low: Pixels,
        method: Method,
        p: Parameters,
        degradation: Degradation,
        padding: float | None,
        part: Part,
    ) -> None:
        scaled, self._black, self._unit, outliers = normalise(luma(low), padding)
        if degradation.noise is None:
            noise = estimate_noise(scaled)
        else:  # luma averages the independent noise of three channels
            noise = degradation.noise / self._unit
            noise *= math.hypot(*LUMA_WEIGHTS) if is_colour(low) else 1
        scaled, outliers = np.ascontiguousarray(scaled[part]), outliers[part]
        optics = degradation.scale, degradation.blur, degradation.sigma
        recipe = method.recipe(degradation, p) if method.recipe else None
        self.problem = Problem(
            scaled,
            acquisition(scaled.shape, *optics),
            noise,
            fetch(recipe, p.values().get("dictionary", "")) if recipe else {},
            guessed=degradation.unknown,
        )

        # What remains is all but the anatomy's luma: bicubic chroma and alpha, and the outliers.
        self._rest = interpolate(low[part], degradation.scale)
        visible = np.atleast_3d(without_alpha(self._rest))
        visible -= luma(self._rest).astype(np.float32)[..., None]
        if outliers.any():
            visible += enlarge_outliers(outliers, *optics)[..., None]

    def restore(self, estimate: Floats) -> Floats:
        """A method's estimate as an image in the units and colours of the input."""
        image = self._rest.copy()
        np.atleast_3d(without_alpha(image))[...] += (estimate * self._unit + self._black)[..., None]
        return image
