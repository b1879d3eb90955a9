"""What is done to a slice before the methods see it."""

from typing import Any, NamedTuple

from srengine.degradation import Degradation
from srengine.study.protocols import PROTOCOLS
from srengine.study.supplied import Supplied
from srengine.study.trial import Enhancement, Enlargement, Original, Trial


class Setup(NamedTuple):
    enhancing: bool
    degradation: Degradation | str  # or a protocol, whose noise follows the range of each slice
    pair: Supplied | None = None  # a real low-resolution version of this slice

    def degradation_at(self, value_range: tuple[float, float]) -> Degradation:
        if isinstance(chosen := self.degradation, str):
            chosen = PROTOCOLS[chosen].degradation(value_range)
        return chosen.replace(scale=self.pair.scale()) if self.pair else chosen

    def trial(self, original: Original) -> Enlargement[Any]:
        make = Enhancement if self.enhancing else self.pair.trial if self.pair else Trial
        return make(original, self.degradation_at(original.value_range))
