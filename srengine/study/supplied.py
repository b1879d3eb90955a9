"""Images from elsewhere: another program's results, or a real low-resolution acquisition."""

import math
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np

from srengine.arrays import Floats, Pixels
from srengine.degradation import MOST_IN_PLANE, Degradation
from srengine.errors import InputError
from srengine.imaging.alignment import mismatch
from srengine.imaging.colour import is_colour, luma
from srengine.imaging.outliers import fill_gaps, without_padding
from srengine.io import Series, read
from srengine.io.volume import AXES
from srengine.pipeline.normalisation import interpolate
from srengine.study.trial import Enlargement, Original, Outcome, Trial

# In quarters, the simplest first.
RATIOS = sorted(
    (n / 4 for n in range(4, 4 * MOST_IN_PLANE + 1)), key=lambda r: r.as_integer_ratio()[1]
)


@dataclass(frozen=True, eq=False)
class Supplied:
    """`images` belong to the slices of `subject` from the `first` on."""

    title: str
    path: Path
    images: Series
    subject: Series
    first: int = 0

    @classmethod
    def read(cls, path: Path, subject: Series, index: int = 0, title: str = "") -> Self:
        """`path` holds one image for each slice of `subject`, or else one for slice `index`."""
        # A volume is cut as its subject was, if that fits.
        for axis in dict.fromkeys([subject.cut.axis if subject.cut else None, None, AXES[0]]):
            found = read(path, axis)
            if not found[0].cut or len(found[0].pixels) in (1, len(subject.pixels)):
                break
        if len(found) > 1:
            raise InputError(f"{path.name} holds {len(found)} series, and only one can be used.")
        count, slices = len(found[0].pixels), len(subject.pixels)
        if count not in (1, slices):
            raise InputError(
                f"{path.name} holds {count} images, and {subject.name} has {slices}; "
                "give one image, or one for each slice."
            )
        return cls(title or path.stem, path, found[0], subject, index if count == 1 else 0)

    def covers(self, series: Series, index: int) -> bool:
        return series is self.subject and 0 <= index - self.first < len(self.images.pixels)

    def result(self, trial: Enlargement[Any]) -> Outcome[Any]:
        """The image, judged as a method's result is. Its `remark` tells of a shift or the like."""
        image, (rows, columns) = self._image(trial.original), trial.shape
        if isinstance(trial, Trial) and image.shape[:2] == trial.original.image.shape[:2]:
            image = image[:rows, :columns]  # as the original was cut
        if image.shape[:2] != (rows, columns):
            raise InputError(
                f"{self.path.name} is {_size(image)} pixels, but a result at "
                f"this scale must be {columns}×{rows}."
            )
        expected = trial.reference.image
        if expected.shape[:2] != trial.shape:
            expected = interpolate(trial.original.image, trial.degradation)
        remark = mismatch(image, expected, self.title)
        return Outcome(image, 1.0, trial.judge(image), math.nan, {}, remark=remark)

    @cached_property
    def scale(self) -> float | tuple[float, float]:
        """The ratio by which these images are smaller than the subject: the simplest that fits
        both axes, or else one in quarters for each."""
        turn = self.images.geometry.turn_like(self.subject.geometry)
        size, full = self.images.geometry.turned(turn).shape[1:], self.subject.pixels.shape[1:3]
        down, across = (
            [ratio for ratio in RATIOS if Degradation(ratio).shrunk((high, high))[0] == low]
            for high, low in zip(full, size, strict=True)
        )
        exact = min(full[0] / size[0], full[1] / size[1])
        for ratio in (*(each for each in down if each in across), exact):
            if 1 <= ratio <= MOST_IN_PLANE and Degradation(ratio).shrunk(full) == size:
                return ratio
        if down and across:
            return down[0], across[0]
        raise InputError(
            f"{self.path.name} is {size[1]}×{size[0]} pixels, which is not the original's "
            f"{full[1]}×{full[0]} divided by a ratio from 1 to {MOST_IN_PLANE} and rounded down."
        )

    def trial(self, original: Original, degradation: Degradation) -> Trial:
        """A trial that starts from this image. The methods assume `degradation`, but for its
        scale, which the sizes give."""
        low = self._image(original)
        trial = Trial(original, degradation.replace(scale=self.scale), low)
        expected = trial.degradation.replace(noise=0).apply(trial.truth)
        trial.remark = mismatch(low, expected, self.title)
        return trial

    def _image(self, original: Original) -> Floats:
        if not self.covers(original.series, original.index):
            raise InputError(f"{self.path.name} has no image for this slice.")
        images, subject, index = self.images, self.subject, original.index - self.first
        turn = images.geometry.turn_like(subject.geometry)
        stored = turn.apply(images.pixels[turn.order(len(images.pixels))[index]])
        image = without_padding(fill_gaps(stored), images.padding)
        if is_colour(image) and not is_colour(original.image):  # networks write grey as RGB
            image = luma(image)
        if subject.value_range == (0, 255) and stored.dtype == np.uint16 and stored.max() > 511:
            image = image / 257  # a 16-bit picture
        return np.ascontiguousarray(image, np.float32)


def _size(image: Pixels) -> str:
    return f"{image.shape[1]}×{image.shape[0]}"
