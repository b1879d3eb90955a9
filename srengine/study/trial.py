"""Reconstruct a slice and judge the result: against the slice itself after degrading it (`Trial`),
or by its agreement with the slice after enlarging it (`Enhancement`)."""

import time
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np
from scipy import ndimage

from srengine.arrays import Floats, Pixels
from srengine.degradation import Degradation
from srengine.display.layers import Layer
from srengine.imaging.acquisition import Acquisition
from srengine.imaging.colour import luma, without_alpha
from srengine.imaging.outliers import fill_gaps, without_padding
from srengine.io.series import Series
from srengine.metrics import Score, Scorer
from srengine.pipeline.reconstruction import steps

Verdict = TypeVar("Verdict")


class Iterate(NamedTuple):
    """Where an iteration stood."""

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


class Original:
    """A slice as it was `acquired`, and as the `image` that results are held against, of which
    padding is no part."""

    def __init__(self, series: Series, index: int = 0) -> None:
        self.series, self.index = series, index
        self.acquired = fill_gaps(series.pixels[index])
        self.image = without_padding(self.acquired, series.padding)
        visible = without_alpha(self.image)
        self.value_range = series.value_range or (float(visible.min()), float(visible.max()))


class Enlargement(ABC, Generic[Verdict]):
    """What every method is given for one slice, and how its results are judged."""

    original: Original
    degradation: Degradation
    low: Pixels
    reference: Layer  # what results are compared with
    pixel_size: float  # of a result, in the slice's pixels
    padding: float | None = None  # in `low`
    remark = ""  # why all scores may mislead

    @property
    def operator(self) -> Acquisition:
        return self.degradation.acquisition(self.low.shape)

    @property
    def shape(self) -> tuple[int, int]:
        """The rows and columns of a result."""
        scale = self.degradation.scale
        return self.low.shape[0] * scale, self.low.shape[1] * scale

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


class Trial(Enlargement[Score]):
    """Given a real `low`, `degradation` is only how that is taken to have come about."""

    def __init__(
        self, original: Original, degradation: Degradation, low: Pixels | None = None
    ) -> None:
        self.original, self.degradation, self.paired = original, degradation, low is not None
        self.truth = degradation.crop(original.image)
        self.low = degradation.apply(self.truth) if low is None else low
        self.reference, self.pixel_size = Layer(self.truth), 1
        self.scorer = Scorer(self.truth, original.value_range, border=degradation.scale)

    def judge(self, image: Floats) -> Score:
        return self.scorer(image)

    def difference(self, image: Floats) -> Layer:
        return Layer((luma(image) - luma(self.truth)).astype(np.float32))


class Enhancement(Enlargement[Agreement]):
    """Here `degradation` is how the slice is taken to have been acquired."""

    def __init__(self, original: Original, degradation: Degradation) -> None:
        self.original, self.degradation = original, degradation
        self.low, self.padding = original.acquired, original.series.padding
        self.reference, self.pixel_size = Layer(self.low), 1 / degradation.scale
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
