"""What is done to a slice before the methods see it, and what they are told about it."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, replace
from enum import StrEnum
from typing import Any, Self

from srengine.degradation import TRIAL_DEFAULT, Degradation
from srengine.errors import InputError
from srengine.io import Series
from srengine.study.assumption import Assumption, Basis, stating
from srengine.study.protocols import PROTOCOLS, protocol_named
from srengine.study.supplied import Supplied
from srengine.study.trial import Enhancement, Enlargement, Original, Trial, as_simulated

EIGHT_BITS = (0, 255)
SAMPLING = ("seed", "same_noise")  # all that a protocol leaves open


class Mode(StrEnum):
    EVALUATE = "evaluate"
    ENHANCE = "enhance"


@dataclass(frozen=True)
class Setup:
    """Evaluate mode simulates `degradation`, or starts from the real low-resolution `pair`. In
    Enhance mode, `degradation` is what is known of the scan. A `protocol` takes its place."""

    degradation: Degradation = TRIAL_DEFAULT
    protocol: str = ""
    _: KW_ONLY
    assumed: Assumption = Assumption()
    pair: Supplied | None = None
    mode: Mode = Mode.EVALUATE

    def __post_init__(self) -> None:
        if self.degradation.axes != 2:
            raise InputError("A slice takes one scale, or two: down and across.")
        if self.protocol:
            object.__setattr__(self, "protocol", protocol_named(self.protocol))
            object.__setattr__(self, "degradation", TRIAL_DEFAULT.replace(**self._sampling()))

    def degradation_at(self, value_range: tuple[float, float] = EIGHT_BITS) -> Degradation:
        """The degradation of a slice with this range of values, which sets a protocol's noise."""
        chosen = self.degradation
        if self.protocol:
            chosen = PROTOCOLS[self.protocol].degradation(value_range).replace(**self._sampling())
        return chosen.replace(scale=self.pair.scale) if self.pair else chosen

    def basis(self, real: bool = False) -> Basis:
        """The one rule for what is assumed: unless the user says otherwise, a simulated degradation
        is told, and that of a `real` low-resolution image is estimated. Undoing a blur that an
        image does not have would amplify its noise."""
        return self.assumed.basis or (Basis.ESTIMATED if real or self.pair else Basis.TOLD)

    def assumption(
        self, value_range: tuple[float, float] = EIGHT_BITS, real: bool = False
    ) -> Degradation:
        """What the methods are told. What it leaves out is estimated."""
        known = self.degradation_at(value_range)
        if self.mode == Mode.EVALUATE:
            told = self.basis(real) == Basis.TOLD
            known = as_simulated(known) if told else Degradation(known.scale)
        return stating(known, dict(self.assumed.changes))

    def trial(self, original: Original) -> Enlargement[Any]:
        assumed = self.assumption(original.value_range)
        if self.mode == Mode.ENHANCE:
            return Enhancement(original, assumed)
        if self.pair:
            return self.pair.trial(original, assumed)
        return Trial(original, self.degradation_at(original.value_range), assumed=assumed)

    def on(self, series: Series, index: int) -> Self:
        """The setup of one slice: without the pair, unless that has an image for it."""
        return (
            replace(self, pair=None) if self.pair and not self.pair.covers(series, index) else self
        )

    def assuming(self, changes: Mapping[str, Any]) -> Self:
        if self.mode == Mode.ENHANCE:
            return replace(self, degradation=stating(self.degradation_at(), changes), protocol="")
        return replace(self, assumed=self.assumed.updated(changes))

    def portable(self) -> Self:
        """A copy for another series, without the levels of noise that are in this one's units."""
        degradation = self.degradation
        if degradation.noise:
            degradation = degradation.replace(noise=None if self.mode == Mode.ENHANCE else 0)
        kept = tuple(
            (k, value) for k, value in self.assumed.changes if not (k == "noise" and value)
        )
        return replace(self, degradation=degradation, assumed=self.assumed._replace(changes=kept))

    def plain(self) -> dict[str, Any]:
        """The degradation or the protocol, for a file."""
        if self.protocol:
            return {"protocol": self.protocol, **self.degradation.changes(TRIAL_DEFAULT)}
        return self.degradation.plain()

    def parsed(self, values: Mapping[str, Any]) -> Self:
        """A copy with the degradation or the protocol that `plain` wrote."""
        fields = dict(values)
        protocol = str(fields.pop("protocol", ""))
        if protocol and fields.keys() - SAMPLING:
            raise InputError(f"A protocol takes only {' and '.join(SAMPLING)} beside it.")
        return replace(self, degradation=Degradation().parsed(fields), protocol=protocol)

    def _sampling(self) -> dict[str, Any]:
        return {name: getattr(self.degradation, name) for name in SAMPLING}
