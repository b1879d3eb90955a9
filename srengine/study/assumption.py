"""What the methods take a degradation to be, which need not be what it is."""

from collections.abc import Iterable, Mapping
from enum import StrEnum
from typing import Any, NamedTuple, Self

from srengine.degradation import ESTIMATES, Degradation
from srengine.errors import InputError

ASSUMABLE = (*ESTIMATES["blur"], *ESTIMATES["noise"], "sharpness", "denoising")


class Basis(StrEnum):
    TOLD = "told"
    ESTIMATED = "estimated"


class Assumption(NamedTuple):
    """The true degradation or an estimate of it, with `changes` to any of the `ASSUMABLE` fields.

    Without a `basis`, `Setup.assumption` chooses one.
    """

    basis: Basis | None = None
    changes: tuple[tuple[str, Any], ...] = ()

    @classmethod
    def parse(cls, words: Iterable[str]) -> Self:
        """Read words as `--assume` takes them: told, estimated or NAME=VALUE."""
        parts = (word.partition("=") for word in words)
        return cls.parsed(
            dict((k.strip(), v) if is_pair else ("basis", k) for k, is_pair, v in parts)
        )

    @classmethod
    def parsed(cls, values: Mapping[str, Any]) -> Self:
        """Read the values that `plain` gives."""
        fields = dict(values)
        if (basis := fields.pop("basis", None)) not in (None, *Basis):
            raise InputError(f"The methods assume told, estimated or NAME=VALUE, not {basis!r}.")
        _check_names(fields)
        read = Degradation().parsed(fields)
        return cls(basis and Basis(basis)).updated({name: getattr(read, name) for name in fields})

    def plain(self) -> dict[str, Any]:
        changes = {name: Degradation.find(name).plain(value) for name, value in self.changes}
        return {"basis": str(self.basis), **changes} if self.basis else changes

    def words(self) -> list[str]:
        """What `parse` reads back."""
        changes = [f"{name}={Degradation.find(name).format(v)}" for name, v in self.changes]
        return [self.basis, *changes] if self.basis else changes

    def updated(self, changes: Mapping[str, Any]) -> Self:
        _check_names(changes)
        return self._replace(changes=tuple(sorted({**dict(self.changes), **changes}.items())))


def stating(degradation: Degradation, changes: Mapping[str, Any]) -> Degradation:
    """`degradation` with `changes`, where a width without a blur means a Gaussian."""
    widths = changes.get("sigma") is not None or changes.get("bandwidth") is not None
    if widths and not degradation.applies("sigma"):
        changes = {"blur": "gaussian", **changes}
    return degradation.replace(**changes)


def _check_names(names: Iterable[str]) -> None:
    for name in names:
        if name not in ASSUMABLE:
            raise InputError(f"{name!r} cannot be assumed; {', '.join(ASSUMABLE)} can.")
