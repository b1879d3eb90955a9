"""The files that a project depends on: where they are, and whether they are still the same."""

from collections.abc import Iterable
from pathlib import Path

from srengine.errors import InputError


def refuse_overwriting(target: Path, inputs: Iterable[Path]) -> None:
    if target.exists() and any(each.exists() and target.samefile(each) for each in inputs):
        raise InputError(f"{target.name} is one of the inputs; choose another name.")
