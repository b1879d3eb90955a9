"""How a comparison is shown and scored: what a figure takes over from the screen."""

import math
from typing import Any, Literal

from msgspec import Struct

from srengine.display.maps import Map
from srengine.display.shades import Shades, curve_shades
from srengine.errors import InputError
from srengine.metrics import Scorer
from srengine.study.conventions import Convention, scorer_for
from srengine.study.trial import Enlargement, Original, Trial


class Section(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """Base of the tables in a project file."""


class Window(Section, frozen=True):
    level: float
    width: float

    def __post_init__(self) -> None:
        if not (math.isfinite(self.level + self.width) and self.span[0] < self.span[1]):
            raise InputError("A window needs a finite level and a width above 0.")

    @property
    def span(self) -> tuple[float, float]:
        return self.level - self.width / 2, self.level + self.width / 2


class Display(Section, frozen=True):
    window: Window | None = None  # None: the file's own window or curve
    inverted: bool = False  # against what the file asks for
    flip_horizontally: bool = False
    flip_vertically: bool = False
    map: Map = Map.NONE
    convention: Convention = Convention.PAPERS
    hidden: tuple[Literal["original", "low"], ...] = ()

    def window_on(self, original: Original) -> Window:
        low, high = original.series.window or original.value_range
        return self.window or Window((low + high) / 2, (high - low) or 1.0)

    def shades(self, original: Original) -> Shades:
        series, window = original.series, self.window_on(original)
        shades = Shades(window.span)
        if series.voi_lut and not self.window:
            shades = curve_shades(series.voi_lut, window.level, window.width)
        return shades.negative() if series.inverted != self.inverted else shades

    def scorer(self, trial: Enlargement[Any]) -> Scorer | None:
        if not isinstance(trial, Trial):
            return None
        return scorer_for(trial, self.convention, self.window_on(trial.original).span)
