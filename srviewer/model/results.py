"""What a panel's result is, and what it depends on. No widgets."""

from collections.abc import Hashable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

from srengine.display.layers import Point
from srengine.parameters import Parameters
from srengine.study.previews import Box
from srengine.study.supplied import Supplied
from srengine.study.trial import Outcome
from srviewer.model.slices import Slice


class Tuning(NamedTuple):
    """A method with its parameters."""

    method: str
    parameters: Parameters
    editions: Hashable = ()  # of its files, which may be written again under one name

    @classmethod
    def of(cls, method: str, parameters: Parameters) -> "Tuning":
        editions = []
        for path in parameters.files().values():
            with suppress(OSError):  # the method will say so
                file = path.stat()
                editions.append((file.st_ino, file.st_mtime_ns, file.st_size))
        return cls(method, parameters, tuple(editions))


Maker: TypeAlias = Tuning | Supplied


class Run(NamedTuple):
    """Everything that a result depends on."""

    subject: Hashable  # the slice and the mode
    degradation: Hashable  # the simulated and the assumed one, and the pair
    maker: Maker

    @classmethod
    def of(cls, ready: Slice, maker: Maker) -> "Run":
        series, number, setup = ready.request
        degradations = ready.trial and (ready.trial.simulated, ready.trial.degradation)
        return cls((series, number, setup.mode), (degradations, setup.pair), maker)


@dataclass(frozen=True, eq=False)
class Result:
    """What a method's panel has to show."""

    outcome: Outcome[Any] | None = None
    run: Run | None = None  # that gave the outcome
    pixel_size: Point = (1, 1)
    outdated: bool = True  # the outcome belongs to earlier settings
    activity: str = ""
    activity_done: float = 0.0
    error: str = ""
    preview: Box | None = None  # the outcome is an earlier one, roughly redone within this

    @property
    def final(self) -> bool:
        return not self.outdated and self.outcome is not None and self.outcome.progress == 1
