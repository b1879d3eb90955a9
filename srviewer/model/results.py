"""What a panel's result is, and what it depends on. No widgets."""

from collections.abc import Hashable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from srengine.parameters import Parameters
from srengine.study.previews import Box
from srengine.study.supplied import Supplied
from srengine.study.trial import Outcome
from srviewer.model.slices import Slice


class Tuning(NamedTuple):
    """A method with its parameters."""

    method: str
    parameters: Parameters
    edition: Hashable = None  # of its dictionary file, which may be trained again under one name

    @classmethod
    def of(cls, method: str, parameters: Parameters) -> "Tuning":
        if path := parameters.values().get("dictionary"):
            with suppress(OSError):  # the method will say so
                file = Path(path).stat()
                return cls(method, parameters, (file.st_ino, file.st_mtime_ns, file.st_size))
        return cls(method, parameters)


Maker: TypeAlias = Tuning | Supplied


class Run(NamedTuple):
    """Everything that a result depends on."""

    subject: Hashable  # the slice and the mode
    degradation: Hashable
    maker: Maker

    @classmethod
    def of(cls, ready: Slice, maker: Maker) -> "Run":
        series, number, setup = ready.request
        degradation = ready.trial and ready.trial.degradation
        return cls((series, number, setup.enhancing), (degradation, setup.pair), maker)


@dataclass(frozen=True, eq=False)
class Result:
    """What a method's panel has to show."""

    outcome: Outcome[Any] | None = None
    run: Run | None = None  # that gave the outcome
    pixel_size: float = 1
    outdated: bool = True  # the outcome belongs to earlier settings
    activity: str = ""
    activity_done: float = 0.0
    error: str = ""
    preview: Box | None = None  # the outcome is an earlier one, roughly redone within this

    @property
    def final(self) -> bool:
        return not self.outdated and self.outcome is not None and self.outcome.progress == 1
