"""What a method is, what it is given and what it hands back."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from srengine.arrays import Floats, Pixels
from srengine.degradation import Degradation
from srengine.imaging.acquisition import Acquisition
from srengine.imaging.resampling import resize
from srengine.learning.store import Arrays, Recipe
from srengine.parameters import Parameters, parameter

HEDGE = 0.35


@dataclass(frozen=True)
class Problem:
    """One grey image to enlarge, on a scale of 0 to 255 whatever its own units are."""

    low: Floats
    acquisition: Acquisition
    noise: float
    dictionary: Arrays = field(default_factory=dict)
    guessed: bool = False  # the true blur may be another
    products: dict[str, Pixels] = field(default_factory=dict)  # left by the method, to look at
    examples: Sequence[Floats] = ()  # sharp slices of the same volume, if `low` cuts across it

    def bicubic(self) -> Floats:
        return resize(self.low, self.acquisition.shape)


class Step(NamedTuple):
    """An estimate of the result. The last one, and only that, has a progress of 1."""

    image: Floats
    progress: float
    products: Mapping[str, Pixels] = {}
    iteration: int | None = None  # if the method iterates


@dataclass(frozen=True)
class LearningParameters(Parameters):
    dictionary: str = parameter(
        "",
        "Dictionary file",
        "One trained on your own images. Without it, the one from the shipped photographs is used.",
        filter="Dictionary (*.npz)",
    )


@dataclass(frozen=True)
class OnePassParameters(LearningParameters):
    """For methods that predict detail once, and meet the data only afterwards."""

    back_projection: bool = parameter(
        True, "Back-projection", "End by bringing the result into agreement with the data."
    )
    noise_damping: float = parameter(
        0.005,
        "Noise damping",
        "How far back-projection may stop short of noisy data. Without noise it has no effect.",
        bounds=(0.0, 1.0),
    )

    def project(self, problem: Problem, estimate: Floats) -> Floats:
        if self.back_projection:
            damping = self.noise_damping * problem.noise**2
            estimate = problem.acquisition.data_step(estimate, problem.low, damping)
        if problem.guessed:  # nothing here corrects too much sharpening, so go only part way
            estimate = estimate + np.float32(HEDGE) * (problem.bicubic() - estimate)
        return estimate


@dataclass(frozen=True)
class Method:
    name: str
    title: str
    summary: str
    citation: str
    defaults: Parameters
    run: Callable[[Problem, Any], Iterator[Step]] | None = None  # None: interpolation alone
    recipe: Callable[[Degradation, Any], Recipe] | None = None
    presets: Mapping[str, Parameters] = field(default_factory=dict)
    # In place of `run`: from the image, degradation, padding and parameters straight to the result.
    direct: Callable[[Pixels, Degradation, float | None, Any], Floats] | None = None
