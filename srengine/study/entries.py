"""What is compared: a method with its parameters, or images that came from elsewhere."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any, Self, TypeAlias

from srengine import methods
from srengine.parameters import Parameters
from srengine.study.supplied import Supplied
from srengine.study.trial import Enlargement, Outcome


@dataclass(frozen=True)
class Setting:
    title: str
    method: str
    parameters: Parameters

    @classmethod
    def described(cls, method: str, parameters: Parameters) -> Self:
        """Titled by how it differs from the method's defaults."""
        chosen = methods.find(method)
        presets = {"default": chosen.defaults, **chosen.presets}
        words = [name for name, preset in presets.items() if preset == parameters][:1] or [
            f"{p.symbol or p.name}={Path(p.format(value)).name}"
            for p in parameters.describe()
            if (value := getattr(parameters, p.name)) != getattr(chosen.defaults, p.name)
        ]
        shown = words[:2] + ["…"] * (len(words) > 2)
        return cls(f"{chosen.title} ({', '.join(shown)})", method, parameters)

    def result(self, trial: Enlargement[Any]) -> Outcome[Any]:
        return trial.result(self.method, self.parameters.values())


Entry: TypeAlias = Setting | Supplied


def distinct(title: str, taken: Iterable[str]) -> str:
    """`title`, numbered if need be, since tables tell their rows apart by title."""
    taken = set(taken)
    candidates = (f"{title} {number}" if number > 1 else title for number in count(1))
    return next(candidate for candidate in candidates if candidate not in taken)
