"""How each image of an experiment is degraded and scored."""

import math
import re
from dataclasses import dataclass
from typing import Self

from srengine.degradation import TRIAL_DEFAULT, Degradation
from srengine.errors import InputError
from srengine.metrics import Scorer
from srengine.study.conventions import Convention, scorer_for
from srengine.study.protocols import PROTOCOLS
from srengine.study.trial import Trial

WORDS = {"papers": Convention.PAPERS, "body": Convention.BODY}


@dataclass(frozen=True)
class Scoring:
    convention: Convention = Convention.PAPERS
    window: tuple[float, float] = (0, 0)  # for that convention alone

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
            "a border as wide as the scale left out"
        )


@dataclass(frozen=True)
class Conditions:
    """With a `protocol`, whose noise follows each image's range, `degradation` gives the seed."""

    degradation: Degradation = TRIAL_DEFAULT
    protocol: str = ""
    scoring: Scoring = Scoring()

    def __post_init__(self) -> None:
        if self.protocol:
            names = {_letters(name): name for name in PROTOCOLS}
            if _letters(self.protocol) not in names:
                known = ", ".join(map(repr, PROTOCOLS))
                raise InputError(f"There is no protocol {self.protocol!r}; there are {known}.")
            object.__setattr__(self, "protocol", names[_letters(self.protocol)])

    def at(self, value_range: tuple[float, float] = (0, 255)) -> Degradation:
        if not self.protocol:
            return self.degradation
        return PROTOCOLS[self.protocol].degradation(value_range).replace(seed=self.degradation.seed)


def _letters(name: str) -> str:
    return re.sub(r"[\W_]", "", name.lower())
