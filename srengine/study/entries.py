"""What is compared: a method with its parameters, or images that came from elsewhere."""

from collections.abc import Iterable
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
        """A setting whose title says how it differs from the method's defaults."""
        chosen = methods.find(method)
        presets = {"default": chosen.defaults, **chosen.presets}
        words = [name for name, preset in presets.items() if preset == parameters][:1] or [
            f"{(p := parameters.find(name)).symbol or name}={Path(p.format(value)).name}"
            for name, value in parameters.changes(chosen.defaults).items()
        ]
        shown = [*words[:2], "…"] if len(words) > 2 else words
        return cls(f"{chosen.title} ({', '.join(shown)})", method, parameters)

    def changes(self) -> dict[str, Any]:
        """The parameters that differ from the method's defaults."""
        return self.parameters.changes(methods.find(self.method).defaults)

    def result(self, trial: Enlargement[Any]) -> Outcome[Any]:
        return trial.result(self.method, self.parameters.values())


Entry: TypeAlias = Setting | Supplied
REFERENCE_TITLES = ORIGINAL, ACQUIRED, PROCESSED = "Original", "Acquired", "Processed input"


def reference_title(series: Series | None, enhancing: bool) -> str:
    if series and series.processed:
        return PROCESSED
    return ACQUIRED if enhancing else ORIGINAL


def own_title(title: str, others: Iterable[str]) -> str:
    """`title`, numbered if it is among `others` or is that of a standard panel."""
    fixed = *REFERENCE_TITLES, "LR", *(method.title for method in methods.WITH_OWN.values())
    return distinct(title, (*fixed, *others))


def distinct(title: str, taken: Iterable[str]) -> str:
    """`title`, numbered if need be, since tables tell their rows apart by title."""
    taken = set(taken)
    candidates = (f"{title} {number}" if number > 1 else title for number in count(1))
    return next(candidate for candidate in candidates if candidate not in taken)
