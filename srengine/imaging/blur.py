"""Descriptions of the blur along one axis. `--help` imports them, so they need no NumPy."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple, Self, TypeAlias

from srengine.errors import InputError

NAMED_BLURS = ("gaussian", "bicubic", "box", "kspace")
MOST_NUMBERS = 1024


@dataclass(frozen=True, init=False)
class Kernel:
    """A blur given by its weights on consecutive high-resolution pixels, on any scale."""

    weights: tuple[float, ...]

    def __init__(self, weights: Iterable[float]) -> None:
        given = _numbers(weights, "A kernel")
        tolerance = 1e-3 * max(map(abs, given))
        if sum(given) <= tolerance:
            raise InputError("A kernel's weights must add up to more than 0.")
        if any(abs(a - b) > tolerance for a, b in zip(given, reversed(given), strict=True)):
            raise InputError("A kernel must be symmetric, or it would shift the image.")
        object.__setattr__(self, "weights", given)

    def __str__(self) -> str:
        return _text("kernel", self.weights)


@dataclass(frozen=True)
class MTF:
    """A measured modulation transfer function. It is 0 beyond its last frequency.

    `frequencies` are in cycles per acquired pixel, where Nyquist's is 0.5, or else `per_mm`.
    """

    frequencies: Sequence[float]
    values: Sequence[float]
    per_mm: bool = False

    def __post_init__(self) -> None:
        frequencies, values = (_numbers(row, "An MTF") for row in (self.frequencies, self.values))
        rising = all(a < b for a, b in pairwise(frequencies))
        if not (rising and frequencies[0] == 0 and len(frequencies) == len(values) > 1):
            raise InputError("An MTF needs frequencies that rise from 0, and a value for each.")
        if values[0] <= 0:
            raise InputError("An MTF must be above 0 at the frequency 0.")
        object.__setattr__(self, "frequencies", frequencies)
        object.__setattr__(self, "values", values)

    def __str__(self) -> str:
        pairs = zip(self.frequencies, self.values, strict=True)
        return _text("mtf/mm" if self.per_mm else "mtf", (n for pair in pairs for n in pair))

    def in_pixels(self, spacing: float) -> Self:
        """The same curve in cycles per pixel, for pixels of `spacing` mm."""
        return replace(self, frequencies=[f * spacing for f in self.frequencies], per_mm=False)


Profile: TypeAlias = str | Kernel | MTF


class Blur(NamedTuple):
    """The blur along one axis. `sigma` and `bandwidth` belong to the Gaussian."""

    profile: Profile = "box"
    sigma: float = 0.0  # in high-resolution pixels
    bandwidth: float | None = None  # the share of the frequencies up to Nyquist's that is passed


def parse_profile(text: str) -> Profile:
    """A name, or a kernel or an MTF as `str` writes it."""
    name, *words = text.split() or [""]
    if name == "kernel":
        return Kernel(_numbers(words, "A kernel"))
    if name in ("mtf", "mtf/mm"):
        numbers = _numbers(words, "An MTF")
        return MTF(numbers[::2], numbers[1::2], per_mm=name == "mtf/mm")
    return text


def _numbers(given: Iterable[float | str], owner: str) -> tuple[float, ...]:
    try:
        numbers = tuple(map(float, given))
    except (TypeError, ValueError):
        numbers = ()
    if not (0 < len(numbers) <= MOST_NUMBERS and all(map(math.isfinite, numbers))):
        raise InputError(f"{owner} needs one row of 1 to {MOST_NUMBERS} finite numbers.")
    return numbers


def _text(name: str, numbers: Iterable[float]) -> str:
    return " ".join([name, *(repr(number).removesuffix(".0") for number in numbers)])
