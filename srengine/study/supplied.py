"""Images from elsewhere: another program's results, or a real low-resolution acquisition."""

import math
from dataclasses import dataclass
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
from srengine.pipeline.normalisation import interpolate
from srengine.study.trial import Enlargement, Original, Outcome, Trial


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
        found = read(path)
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
                f"×{trial.degradation.scale} must be {columns}×{rows}."
            )
        expected = trial.reference.image
        if expected.shape[:2] != trial.shape:
            expected = interpolate(trial.original.image, trial.degradation)
        remark = mismatch(image, expected, self.title)
        return Outcome(image, 1.0, trial.judge(image), math.nan, {}, remark=remark)

    def scale(self) -> int:
        """By which these images, as a low-resolution acquisition, are smaller than the subject."""
        turn = self.images.geometry.turn_like(self.subject.geometry)
        size, full = self.images.geometry.turned(turn).shape[1:], self.subject.pixels.shape[1:3]
        for scale in range(2, MOST_IN_PLANE + 1):
            if size == (full[0] // scale, full[1] // scale):
                return scale
        raise InputError(
            f"{self.path.name} is {size[1]}×{size[0]} pixels, which is not the original's "
            f"{full[1]}×{full[0]} divided by 2 to {MOST_IN_PLANE} and rounded down."
        )

    def trial(self, original: Original, degradation: Degradation) -> Trial:
        """The methods start from this image. `degradation` is how it is taken to have come about,
        but for the scale, which the sizes give."""
        low = self._image(original)
        trial = Trial(original, degradation.replace(scale=self.scale()), low)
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
