"""From an image in its own units to the grey problem that a method solves, and back."""

import math
from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from srengine.arrays import Floats, Pixels
from srengine.degradation import Degradation
from srengine.imaging.colour import each_channel, luma, luma_noise, without_alpha
from srengine.imaging.outliers import enlarge_outliers, without_metal, without_padding
from srengine.imaging.resampling import resize
from srengine.learning.store import fetch
from srengine.parameters import Parameters
from srengine.pipeline.estimation import filled_in, grain_of
from srengine.pipeline.safeguards import Safeguards
from srengine.problem import LearningParameters, Method, Problem
from srengine.reuse import reusable

Part: TypeAlias = tuple[slice, slice]

# No model fits a real scan exactly. The methods hear of that as of this much more noise.
MODEL_ERROR = 0.5


class Normalised(NamedTuple):
    """A grey image as image·unit + black + outliers, where `image` spans 0 to 255."""

    image: Floats
    black: float
    unit: float
    outliers: Floats


@reusable
def normalise(grey: Pixels, padding: float | None, with_metal: bool = False) -> Normalised:
    """Padding is an outlier. So is metal, unless it is to stay in `image`, far above 255."""
    unpadded = without_padding(grey.astype(np.float64), padding)
    anatomy = without_metal(unpadded)
    black, unit = float(anatomy.min()), float(np.ptp(anatomy) or 255) / 255
    kept = unpadded if with_metal else anatomy
    scaled = ((kept - black) / unit).astype(np.float32)
    return Normalised(scaled, black, unit, (grey - kept).astype(np.float32))


def interpolate(low: Pixels, degradation: Degradation) -> Floats:
    shape = degradation.enlarged(low.shape)
    return each_channel(lambda plane: resize(plane, shape), low)


class Normalisation:
    """The `problem` for one `part` of `low`, and the way back from its estimates to results.

    The intensity scale, the blur and the noise are those of the whole image.
    """

    def __init__(
        self,
        low: Pixels,
        method: Method,
        p: Parameters,
        degradation: Degradation,
        padding: float | None,
        part: Part,
        examples: Sequence[Pixels] = (),
    ) -> None:
        of_a_series = degradation.complete and not examples
        degradation = filled_in(degradation, low, padding)
        # A stated acquisition holds for metal too. In a real scan, metal is clipped and fits none.
        stated = not degradation.estimated
        scaled, self._black, self._unit, outliers = normalise(luma(low), padding, stated)
        scaled, outliers = np.ascontiguousarray(scaled[part]), outliers[part]
        to_scale = luma_noise(low) / self._unit
        noise = (degradation.noise or 0) * to_scale
        acquisition = degradation.acquisition(scaled.shape)
        recipe = method.recipe(degradation, p) if method.recipe else None
        own = p.dictionary if isinstance(p, LearningParameters) else ""
        self.problem = Problem(
            scaled,
            acquisition,
            noise if stated else math.hypot(noise, MODEL_ERROR),
            fetch(recipe, own) if recipe else {},
            guessed=not degradation.states("blur"),
            examples=[self._on_scale(without_padding(image, padding)) for image in examples],
        )

        self._sharpness, self._safeguards = degradation.sharpness, None
        if not stated:
            grain = degradation.grain
            if of_a_series:  # a slice through the skull base or the shoulders is noisier than most
                grain = max(grain, grain_of(low, padding))
            self._safeguards = Safeguards(scaled, acquisition, grain * to_scale, degradation)

        # What remains is all but the anatomy's luma: bicubic chroma and alpha, and the outliers.
        self._rest = interpolate(low[part], degradation)
        visible = np.atleast_3d(without_alpha(self._rest))
        visible -= luma(self._rest).astype(np.float32)[..., None]
        if outliers.any():
            visible += enlarge_outliers(outliers, acquisition, stated)[..., None]

    def restore(self, estimate: Floats) -> Floats:
        """A method's estimate as an image in the units and colours of the input."""
        if self._safeguards:
            estimate = self._safeguards(estimate)
        elif self._sharpness != 1:
            estimate = estimate + (1 - self._sharpness) * (self.problem.bicubic() - estimate)
        image = self._rest.copy()
        np.atleast_3d(without_alpha(image))[...] += (estimate * self._unit + self._black)[..., None]
        return image

    def _on_scale(self, grey: Pixels) -> Floats:
        return np.asarray(
            np.clip((grey.astype(float) - self._black) / self._unit, 0, 255), np.float32
        )
