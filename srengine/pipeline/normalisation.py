"""From an image in its own units to the grey problem that a method solves, and back."""

from typing import NamedTuple, TypeAlias

import numpy as np

from srengine.arrays import Floats, Pixels
from srengine.degradation import Degradation
from srengine.imaging.colour import each_channel, luma, luma_noise, without_alpha
from srengine.imaging.outliers import enlarge_outliers, without_metal, without_padding
from srengine.imaging.resampling import resize
from srengine.learning.store import fetch
from srengine.parameters import Parameters
from srengine.pipeline.estimation import filled_in
from srengine.problem import LearningParameters, Method, Problem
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


def interpolate(low: Pixels, degradation: Degradation) -> Floats:
    shape = degradation.enlarged(low.shape)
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
        degradation = filled_in(degradation, [low], padding)
        noise = (degradation.noise or 0) * luma_noise(low) / self._unit
        scaled, outliers = np.ascontiguousarray(scaled[part]), outliers[part]
        recipe = method.recipe(degradation, p) if method.recipe else None
        self.problem = Problem(
            scaled,
            degradation.acquisition(scaled.shape),
            noise,
            fetch(recipe, p.dictionary if isinstance(p, LearningParameters) else "")
            if recipe
            else {},
            guessed=not degradation.states("blur"),
        )

        # What remains is all but the anatomy's luma: bicubic chroma and alpha, and the outliers.
        self._rest = interpolate(low[part], degradation)
        visible = np.atleast_3d(without_alpha(self._rest))
        visible -= luma(self._rest).astype(np.float32)[..., None]
        if outliers.any():
            visible += enlarge_outliers(outliers, self.problem.acquisition)[..., None]

    def restore(self, estimate: Floats) -> Floats:
        """A method's estimate as an image in the units and colours of the input."""
        image = self._rest.copy()
        np.atleast_3d(without_alpha(image))[...] += (estimate * self._unit + self._black)[..., None]
        return image
