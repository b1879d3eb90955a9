"""What is compared: a method with its parameters, or images that came from elsewhere."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any, Self, TypeAlias

from srengine import methods
from srengine.io import Series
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
            f"{(p := parameters.find(name)).symbol or name}={Path(p.format(value)).name}"
            for name, value in parameters.changes(chosen.defaults).items()
        ]
        shown = words[:2] + ["…"] * (len(words) > 2)
        return cls(f"{chosen.title} ({', '.join(shown)})", method, parameters)

    def result(self, trial: Enlargement[Any]) -> Outcome[Any]:
        return trial.result(self.method, self.parameters.values())


Entry: TypeAlias = Setting | Supplied


def shown_entries(
    tuned: Mapping[str, Parameters], extras: Mapping[str, Entry], on: tuple[Series, int] | None
) -> dict[str, Entry]:
    """The methods by name, then the extras that have something to show `on` that slice."""
    return {name: Setting(methods.find(name).title, name, p) for name, p in tuned.items()} | {
        name: entry
        for name, entry in extras.items()
        if isinstance(entry, Setting) or (on and entry.covers(*on))
    }


def own_title(title: str, others: Iterable[str]) -> str:
    """For an extra, among `others` and the panels that are always there."""
    fixed = "Original", "Acquired", "LR", *(method.title for method in methods.METHODS.values())
    return distinct(title, (*fixed, *others))


def distinct(title: str, taken: Iterable[str]) -> str:
    """`title`, numbered if need be, since tables tell their rows apart by title."""
    taken = set(taken)
    candidates = (f"{title} {number}" if number > 1 else title for number in count(1))
    return next(candidate for candidate in candidates if candidate not in taken)
