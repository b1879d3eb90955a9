"""Reconstruct a slice and judge the result: against the slice itself after degrading it (`Trial`),
or by its agreement with the slice after enlarging it (`Enhancement`)."""

import math
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np
from scipy import ndimage

from srengine.arrays import Floats, Pixels
from srengine.degradation import Degradation
from srengine.display.layers import Layer, Point
from srengine.imaging.acquisition import Acquisition
from srengine.imaging.colour import luma, without_alpha
from srengine.imaging.outliers import fill_gaps, without_padding
from srengine.io.series import Series
from srengine.metrics import Score, Scorer
from srengine.pipeline.reconstruction import steps
from srengine.study.estimation import estimate, in_pixels

Verdict = TypeVar("Verdict")


class Iterate(NamedTuple):
    """The score and the residual after one iteration."""

    iteration: int
    score: Any  # as `judge` gives it
    residual: float  # the RMS difference of the estimate, acquired again, from the data


class Outcome(NamedTuple, Generic[Verdict]):
    image: Floats
    progress: float
    score: Verdict
    seconds: float  # spent reconstructing so far; scoring and waiting do not count
    products: Mapping[str, Pixels]
    remark: str = ""  # why the score may mislead
    history: Sequence[Iterate] = ()  # if it was asked for; only the result, if nothing iterates


class Agreement(NamedTuple):
    """How a result, acquired again, differs from the data. Both are in the image's units."""

    rms: float
    bias: float


def as_simulated(degradation: Degradation) -> Degradation:
    """`degradation` with the blur that a simulation uses: box, unless another is stated."""
    return degradation.replace(blur=degradation.blur or "box")


class Original:
    """One slice of a series. `acquired` keeps its padding; `image`, against which results are
    scored, has the padding filled in."""

    def __init__(self, series: Series, index: int = 0) -> None:
        self.series, self.index = series, index
        self.acquired = fill_gaps(series.pixels[index])
        self.image = without_padding(self.acquired, series.padding)
        visible = without_alpha(self.image)
        self.value_range = series.value_range or (float(visible.min()), float(visible.max()))

    def degraded(self, degradation: Degradation) -> Floats:
        """The low-resolution version of `image`, with this slice's own noise."""
        return self.at_low_spacing(degradation).apply(self.image, self.index)

    def at_low_spacing(self, degradation: Degradation) -> Degradation:
        """`degradation` with any MTF in cycles per mm put in the low-resolution image's pixels."""
        spacing = self.series.spacing
        return in_pixels(
            degradation, spacing and tuple(np.multiply(spacing, degradation.scales).tolist())
        )


class Enlargement(ABC, Generic[Verdict]):
    """What every method is given for one slice, and how its results are judged."""

    original: Original
    degradation: Degradation  # what the methods are told, with the estimates filled in
    simulated: Degradation | None = None  # what made `low`, unless that is a real acquisition
    told = False  # the methods assume just what was simulated
    low: Pixels
    reference: Layer  # what results are compared with
    padding: float | None = None  # in `low`
    remark = ""  # why all scores may mislead

    @property
    def operator(self) -> Acquisition:
        return self.degradation.acquisition(self.low.shape)

    @property
    def shape(self) -> tuple[int, int]:
        """The rows and columns of a result."""
        rows, columns = self.degradation.enlarged(self.low.shape)
        return rows, columns

    @property
    def pixel_size(self) -> Point:
        """The width and height of a result's pixel, in the slice's pixels."""
        return self._pixel_size(self.shape)

    def assumption_in_words(self) -> str:
        """A sentence on the blur and the noise that the methods work with."""
        words = self.degradation.replace(sharpness=1, denoising=0).assumption().partition(", ")[2]
        return f"{words[0].upper()}{words[1:]} {self.original.series.units}".strip() + "."

    def layer(self, image: Pixels) -> Layer:
        """An image of any resolution, placed over the reference."""
        return Layer(image, self._pixel_size(image.shape))

    @abstractmethod
    def judge(self, image: Floats) -> Verdict: ...

    @abstractmethod
    def difference(self, image: Floats) -> Layer:
        """The luma of a result less that of the reference."""

    def misfit(self, image: Floats) -> Floats:
        """The luma of a result, acquired again, less that of the data."""
        again = self.operator.forward(np.ascontiguousarray(luma(image), np.float32))
        return np.asarray(again - luma(self.low), np.float32)

    def residual(self, image: Floats) -> float:
        return float(np.sqrt(np.mean(np.square(self.misfit(image), dtype=np.float64))))

    def run(
        self, method: str, parameters: Mapping[str, Any], every: float, traced: bool = False
    ) -> Iterator[Outcome[Verdict]]:
        """Scored estimates at least `every` seconds of work apart, and then the result."""
        seconds, reported, resumed = 0.0, 0.0, time.perf_counter()
        history: tuple[Iterate, ...] = ()
        for step in steps(self.low, method, self.degradation, padding=self.padding, **parameters):
            seconds += time.perf_counter() - resumed
            image, due = step.image, step.progress == 1 or seconds - reported >= every
            marked = traced and (step.iteration is not None or step.progress == 1)
            if due or marked:
                score = self.judge(image)
            if marked:
                history += (Iterate(step.iteration or 0, score, self.residual(image)),)
            if due:
                reported = seconds
                yield Outcome(image, step.progress, score, seconds, step.products, "", history)
            resumed = time.perf_counter()

    def result(self, method: str, parameters: Mapping[str, Any]) -> Outcome[Verdict]:
        [outcome] = self.run(method, parameters, every=float("inf"))
        return outcome

    def _pixel_size(self, shape: Sequence[int]) -> Point:
        rows, columns = self.reference.image.shape[:2]
        return columns / shape[1], rows / shape[0]


class Trial(Enlargement[Score]):
    """Scores results against the slice. They start from `degradation` applied to it, or from a
    real `low`. The methods are told `assumed`, which by default is `degradation`."""

    def __init__(
        self,
        original: Original,
        degradation: Degradation,
        low: Pixels | None = None,
        assumed: Degradation | None = None,
    ) -> None:
        self.original, self.truth = original, degradation.crop(original.image)
        if low is None:
            self.simulated = degradation = as_simulated(degradation)
            self.told = assumed in (None, degradation)
            low = original.degraded(degradation)
        self.low, self.degradation = (
            low,
            estimate(low, original.at_low_spacing(assumed or degradation)),
        )
        self.reference = Layer(self.truth)
        self.scorer = Scorer(self.truth, original.value_range, math.ceil(max(degradation.scales)))

    def judge(self, image: Floats) -> Score:
        return self.scorer(image)

    def difference(self, image: Floats) -> Layer:
        return Layer((luma(image) - luma(self.truth)).astype(np.float32))


class Enhancement(Enlargement[Agreement]):
    """Enlarges the slice itself. What `degradation` leaves out is estimated from its series."""

    def __init__(self, original: Original, degradation: Degradation) -> None:
        self.original, self.degradation = original, estimate(original.series, degradation)
        self.low, self.padding = original.acquired, original.series.padding
        self.reference = Layer(self.low)
        # The step down to the padding is no anatomy, and would outweigh all that is.
        padding = luma(original.acquired) != luma(original.image)
        measured = ~ndimage.maximum_filter(padding, 5) if padding.any() else ~padding
        self._measured = measured if measured.any() else ~padding

    def judge(self, image: Floats) -> Agreement:
        residual = self.difference(image).image[self._measured].astype(np.float64)
        return Agreement(float(np.sqrt(np.mean(residual**2))), float(residual.mean()))

    def difference(self, image: Floats) -> Layer:
        return Layer(self.misfit(image))

    def residual(self, image: Floats) -> float:
        return self.judge(image).rms
