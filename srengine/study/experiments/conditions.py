"""How each image of an experiment is degraded and scored."""

import math
from dataclasses import dataclass
from typing import Self

from srengine.errors import InputError
from srengine.metrics import SSIM_VARIANT, Scorer
from srengine.study.conventions import Convention, scorer_for
from srengine.study.setups import Setup
from srengine.study.trial import Trial

WORDS = {"papers": Convention.PAPERS, "body": Convention.BODY}


@dataclass(frozen=True)
class Scoring:
    convention: Convention = Convention.PAPERS
    window: tuple[float, float] = (0, 0)  # for that convention alone

    def __post_init__(self) -> None:
        if self.convention != Convention.WINDOW:
            object.__setattr__(self, "window", (0, 0))

    @classmethod
    def parse(cls, text: str) -> Self:
        if text in WORDS:
            return cls(WORDS[text])
        try:
            low, high = map(float, text.split(":"))
        except ValueError:
            low = high = math.nan
        if not -math.inf < low < high < math.inf:
            raise InputError(f"Scoring is papers, body or a window such as -160:240, not {text!r}.")
        return cls(Convention.WINDOW, (low, high))

    def format(self) -> str:
        """The text that `parse` reads back."""
        words = {convention: word for word, convention in WORDS.items()}
        return words.get(self.convention) or "{!r}:{!r}".format(*map(float, self.window))

    def scorer(self, trial: Trial) -> Scorer:
        return scorer_for(trial, self.convention, self.window)

    def __str__(self) -> str:
        extent = {
            Convention.PAPERS: "whole image, range of the format if it has one (0 to 255 for 8 "
            "bits), else of each original",
            Convention.WINDOW: "whole image, range {:g} to {:g}".format(*self.window),
            Convention.BODY: "body only, range of each original's body",
        }[self.convention]
        return (
            f"{extent}; grey values, or studio-range luma of colour; "
            f"a border as wide as the scale left out; {SSIM_VARIANT}"
        )


@dataclass(frozen=True)
class Conditions(Setup):
    """A setup of Evaluate mode, and how its results are scored."""

    scoring: Scoring = Scoring()

    @classmethod
    def of(cls, setup: Setup, scoring: Scoring) -> Self:
        """Conditions from `setup`, but for its pair, which an experiment's selection gives."""
        return cls(setup.degradation, setup.protocol, scoring, assumed=setup.assumed)
