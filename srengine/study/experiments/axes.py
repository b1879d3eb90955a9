"""The values that a sweep gives one parameter."""

import math
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple, Self, TypeVar

import numpy as np

from srengine.degradation import Degradation
from srengine.errors import InputError
from srengine.parameters import Parameter, Parameters
from srengine.study.assumption import ASSUMABLE
from srengine.study.setups import Setup

MOST_POINTS = 2500
SYNTAX = "a list such as 1,2,5, or FIRST:LAST:COUNT, or FIRST:LAST:COUNT:log"
ASSUMED = "assumed_"  # before the name of a field that the methods are told

AnySetup = TypeVar("AnySetup", bound=Setup)


class Axis(NamedTuple):
    parameter: Parameter
    values: tuple[Any, ...]
    degrades: bool  # it is the degradation's, not the method's
    text: str  # that `parse` reads back

    @classmethod
    def parse(cls, text: str, parameters: Parameters) -> Self:
        """Read NAME=VALUES. NAME alone takes the values that `suggestion` gives."""
        name, equals, values = (part.strip() for part in text.partition("="))
        known = variables(parameters)
        if name not in known:
            raise InputError(f"There is no {name!r} to vary; there are {', '.join(known)}.")
        described, degrades = known[name], name not in parameters.values()
        if not equals:
            values = suggestion(described, getattr(parameters, name, described.default))
        if ":" in values and described.kind is not str:
            listed = _range(described, values)
        else:
            listed = [described.parse(word.strip()) for word in values.split(",")]
        return cls(described, tuple(dict.fromkeys(listed)), degrades, f"{name}={values}")

    @property
    def name(self) -> str:
        return self.parameter.name

    @property
    def title(self) -> str:
        return self.parameter.title

    @property
    def labels(self) -> list[str]:
        return [self.parameter.format(value) for value in self.values]

    def ticks(self, most: int) -> list[tuple[int, str]]:
        """No more than `most` of the labels, with their places."""
        return list(enumerate(self.labels))[:: -(-len(self.values) // most)]

    @property
    def numeric(self) -> bool:
        """Whether the values have places on a line."""
        return bool(self.parameter.bounds) and all(isinstance(v, int | float) for v in self.values)

    @property
    def logarithmic(self) -> bool:
        """Whether they lie more evenly on a logarithmic one."""
        if not self.numeric or len(self.values) < 3 or min(self.values) <= 0:
            return False
        gaps = np.diff(sorted(self.values)), np.diff(np.log(sorted(self.values)))
        return bool(gaps[1].std() / gaps[1].mean() < gaps[0].std() / gaps[0].mean() / 2)


def variables(parameters: Parameters) -> dict[str, Parameter]:
    """A method's parameters, then the degradation's, then the assumed ones. Files are not swept."""
    own = {p.name: p for p in parameters.describe() if p.choices or p.kind not in (str, Path)}
    shared = [p for p in Degradation.describe() if p.name != "same_noise"]
    shared += (
        replace(p, name=ASSUMED + p.name, label=f"Assumed {p.label.lower()}")
        for p in map(Degradation.find, ("blur", "sigma", "bandwidth", "noise"))
    )
    return own | {p.name: p for p in shared if p.name not in own}


def is_assumed(name: str, real: bool) -> bool:
    """Whether a sweep of `name` changes only what is assumed. `real` images have no other."""
    return name.startswith(ASSUMED) or name in (ASSUMABLE if real else ("sharpness", "denoising"))


def at_point(
    setup: AnySetup, changes: Mapping[str, Any], value_range: tuple[float, float], real: bool
) -> AnySetup:
    """`setup` at one point of a sweep."""
    assumed, true = {}, {}
    for name, value in changes.items():
        if is_assumed(name, real):
            assumed[name.removeprefix(ASSUMED)] = value
        else:
            true[name] = value
    if true:
        degradation = setup.degradation_at(value_range).replace(**true)
        setup = replace(setup, degradation=degradation, protocol="")
    return setup.assuming(assumed)


def suggestion(described: Parameter, current: Any, span: float = 255) -> str:
    """Values worth trying around `current`, on images whose values have this `span`."""
    if not described.bounds:
        return ",".join(map(described.format, described.choices or (False, True)))
    low, high = described.bounds
    if described.name == "scale":
        return "2,3,4"
    current = max(current) if isinstance(current, tuple) else current
    if described.name.removeprefix(ASSUMED) == "noise":
        return f"0:{float(f'{span / 25:.1g}'):g}:6"
    if described.name == "seed":
        return "0:4:5"
    if not current or described.name == "sharpness" or (described.kind is int and high - low < 8):
        high = min(high, low + 8 if described.kind is int else high)
        return f"{low:g}:{high:g}:{min(int(high - low) + 1, 9) if described.kind is int else 6}"
    if described.name == f"{ASSUMED}sigma":  # too wide a guess soon fails altogether
        return f"{current / 2:.4g}:{min(current * 1.5, high):.4g}:5"
    return f"{max(current / 4, low):.4g}:{min(current * 4, high):.4g}:7:log"


def _range(described: Parameter, text: str) -> list[Any]:
    try:
        start, stop, steps, *spacing = (part.strip() for part in text.split(":"))
        first, last, count = float(start), float(stop), int(steps)
        if spacing not in ([], ["log"]) or count < 2 or not math.isfinite(last - first):
            raise ValueError
    except ValueError:
        raise InputError(f"{described.name} takes {SYNTAX}, not {text!r}.") from None
    check_size(count)
    if spacing and min(first, last) <= 0:
        raise InputError(f"A logarithmic range of {described.name} must lie above 0.")
    values = (np.geomspace if spacing else np.linspace)(first, last, count).tolist()
    if described.kind is int:
        return [described.check(round(value)) for value in values]
    # Few digits, so that a value can be read off a table and typed; more, where they would merge.
    for digits in range(3 if spacing else 4, 13):
        rounded = [first, *(float(f"{value:.{digits}g}") for value in values[1:-1]), last]
        if len(set(rounded)) == count:
            break
    return [described.check(value) for value in rounded]


def check_size(points: int) -> None:
    if points > MOST_POINTS:
        raise InputError(f"A sweep of {points:,} points is beyond the limit of {MOST_POINTS:,}.")
