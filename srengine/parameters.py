"""Settings as frozen dataclasses whose fields describe themselves.

Forms, command-line options and the parameter reference all derive from these descriptions.
"""

import dataclasses
import numbers
import re
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from os import PathLike, fspath
from pathlib import Path
from typing import Any, Self, TypeVar, cast

from srengine.errors import InputError

Value = TypeVar("Value")


@dataclass(frozen=True)
class Parameter:
    name: str
    default: Any  # None on a value that the engine works out when it is not given
    label: str
    help: str
    bounds: tuple[float, float] | None = None
    choices: tuple[Any, ...] = ()
    symbol: str = ""  # in the method's paper
    only_if: tuple[str, Any] | None = None  # the other setting without which this has no effect
    per_axis: bool = False  # it takes one value, or a tuple with one for each axis
    custom: Callable[[Any], Any] | None = None  # reads a value that is none of `choices`, or None
    filter: str = ""  # of the dialog that picks its file, such as "Dictionary (*.npz)"
    plain_text: bool = False  # otherwise, text without choices names a file

    @property
    def kind(self) -> type:
        """`Path` marks a file. Its value is the path as text, which is empty for no file."""
        if isinstance(self.default, str | PathLike) and not (self.choices or self.plain_text):
            return Path
        if self.default is None:
            return type(self.choices[0]) if self.choices else float
        return type(self.default)

    @property
    def title(self) -> str:
        return self.label + (self.symbol and f" ({self.symbol})")

    @property
    def allowed(self) -> str:
        if self.choices:
            *others, last = map(str, (*self.choices, *(["auto"] if self.default is None else [])))
            return f"{', '.join(others)} or {last}"
        if self.bounds:
            noun = "a whole number" if self.kind is int else "a number"
            span = f"{noun} from {self.bounds[0]:g} to {self.bounds[1]:g}"
            return f"{span}, or auto" if self.default is None else span
        return {bool: "true or false", Path: "a file's path"}.get(self.kind, "text")

    def check(self, value: Any) -> Any:
        """`value` as this parameter's own type, if it is allowed."""
        if value is None and self.default is None:
            return None
        if self.custom and (own := self.custom(value)):
            return own
        if self.per_axis and isinstance(value, Iterable) and not isinstance(value, str):
            return tuple(map(self._check_one, value))
        return self._check_one(value)

    def format(self, value: Any) -> str:
        """The text that `parse` reads back."""
        if isinstance(value, tuple):
            return ",".join(map(self.format, value))
        if isinstance(value, float):
            return text if float(text := f"{value:.12g}") == value else repr(value)
        return "auto" if value is None else str(value).lower() if self.kind is bool else str(value)

    def plain(self, value: Any) -> bool | int | float | str:
        return value if isinstance(value, int | float) else self.format(value)

    def parse(self, text: str) -> Any:
        """The value that a user means by typing `text`. Axes are written as 2,1 or 2x1."""
        parts = re.split("," if self.kind is str else "[,x×]", text) if self.per_axis else [text]
        values = [self._read(part.strip() if self.per_axis else part) for part in parts]
        return self.check(tuple(values) if len(values) > 1 else values[0])

    def _check_one(self, value: Any) -> Any:
        if value is None and self.default is None and self.bounds:  # auto, on one of the axes
            return None
        if self.custom and (own := self.custom(value)):
            return own
        if self.kind is Path and isinstance(value, str | PathLike):
            return fspath(value)
        if self.choices:
            valid = isinstance(value, Hashable) and value in self.choices
        elif self.bounds:
            valid = (
                isinstance(value, numbers.Real)
                and self.bounds[0] <= float(value) <= self.bounds[1]
                and (self.kind is float or float(value).is_integer())
            )
        else:
            valid = self.kind is str or (self.kind is bool and value in (True, False))
        if not valid:
            raise InputError(f"{self.name} must be {self.allowed}, not {value!r}.")
        return self.kind(value)

    def _read(self, text: str) -> Any:
        if self.kind in (str, Path):
            return None if self.default is None and text.lower() == "auto" else text
        try:
            return int(text) if self.kind is int else float(text)
        except ValueError:
            return {"auto": None, "true": True, "false": False}.get(text.strip().lower(), text)


def parameter(default: Value, label: str, help: str, **details: Any) -> Value:
    """A field of a `Parameters` dataclass. `details` are the other fields of `Parameter`."""
    if type(default) in (int, float) and not details.keys() & {"bounds", "choices"}:
        raise TypeError(f"the parameter {label!r} is a number, and needs bounds or choices")
    return dataclasses.field(default=default, metadata={"label": label, "help": help, **details})


@dataclass(frozen=True)
class Parameters:
    """Base of all settings. Values are checked on construction."""

    def __post_init__(self) -> None:
        for described in self.describe():
            object.__setattr__(self, described.name, described.check(getattr(self, described.name)))

    @classmethod
    def describe(cls) -> list[Parameter]:
        return list(_described(cast(Hashable, cls)).values())

    @classmethod
    def find(cls, name: str) -> Parameter:
        known = _described(cast(Hashable, cls))
        if name not in known:
            hint = f"the parameters are {', '.join(known)}" if known else "this method has none"
            raise InputError(f"There is no parameter {name!r}; {hint}.")
        return known[name]

    def replace(self, **changes: Any) -> Self:
        for name in changes:
            self.find(name)
        return dataclasses.replace(self, **changes)

    def rough(self) -> Self:
        """Quicker parameters with much the same effect, for a preview."""
        return self

    def changes(self, defaults: "Parameters") -> dict[str, Any]:
        """The values that differ from those of `defaults`."""
        return {k: value for k, value in self.values().items() if value != getattr(defaults, k)}

    def parsed(self, values: Mapping[str, Any]) -> Self:
        """A copy with `values` as `plain` gives them, or as a user types them."""
        texts = {name: text for name, text in values.items() if isinstance(text, str)}
        return self.replace(**{**values, **{k: self.find(k).parse(v) for k, v in texts.items()}})

    def plain(self) -> dict[str, Any]:
        """The values for a file: numbers and switches as they are, and all else as text."""
        return {name: self.find(name).plain(value) for name, value in self.values().items()}

    def applies(self, name: str) -> bool:
        """Whether this parameter has an effect, given the others."""
        if not (condition := self.find(name).only_if):
            return True
        other = getattr(self, condition[0])
        return condition[1] in (other if isinstance(other, tuple) else (other,))

    def files(self) -> dict[str, Path]:
        """The files that are chosen, by the name of their parameter."""
        named = {p.name: getattr(self, p.name) for p in self.describe() if p.kind is Path}
        return {name: Path(path) for name, path in named.items() if path}

    def map_files(self, convert: Callable[[Path], str | Path]) -> Self:
        """A copy with `convert` applied to the path of each chosen file."""
        return self.replace(**{name: convert(path) for name, path in self.files().items()})

    def values(self) -> dict[str, Any]:
        return {described.name: getattr(self, described.name) for described in self.describe()}


@cache
def _described(settings: Any) -> dict[str, Parameter]:
    fields = (field for field in dataclasses.fields(settings) if field.metadata)
    return {field.name: Parameter(field.name, field.default, **field.metadata) for field in fields}
