"""All that the user chose about what is computed. Undo, saved settings and projects hold one."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

from srengine import methods as registry
from srengine.degradation import Degradation
from srengine.io import Series
from srengine.parameters import Parameters
from srengine.study.assumption import Assumption
from srengine.study.entries import Entry, Setting, distinct, own_title
from srengine.study.protocols import DEFAULT_PROTOCOL
from srengine.study.setups import Mode, Setup
from srengine.study.supplied import Supplied

PAPER_PANELS = ("bicubic", "asds", "yang", "amdl")
DEFAULT_PANELS = {Mode.EVALUATE: PAPER_PANELS, Mode.ENHANCE: (*PAPER_PANELS, "unrolled")}


@dataclass(frozen=True, kw_only=True)
class Choices:
    mode: Mode = Mode.EVALUATE
    evaluate: Setup = Setup(protocol=DEFAULT_PROTOCOL)
    enhance: Setup = Setup(Degradation(), mode=Mode.ENHANCE)
    methods: tuple[str, ...] = PAPER_PANELS  # those that have a panel
    parameters: Mapping[str, Parameters] = field(default_factory=dict)  # filled with the defaults
    extras: Mapping[str, Entry] = field(default_factory=dict)  # pins and supplied images, by panel

    def __post_init__(self) -> None:
        defaults = {name: method.defaults for name, method in registry.WITH_OWN.items()}
        object.__setattr__(self, "parameters", {**defaults, **self.parameters})
        object.__setattr__(self, "methods", tuple(n for n in defaults if n in self.methods))

    @property
    def setup(self) -> Setup:
        """The setup of the chosen mode."""
        return self.enhance if self.mode == Mode.ENHANCE else self.evaluate

    @property
    def settings(self) -> list[Setting]:
        """The methods that have a panel, then the pins."""
        return [entry for entry in self.entries(None).values() if isinstance(entry, Setting)]

    def setting(self, method: str) -> Setting:
        return Setting(registry.find(method).title, method, self.parameters[method])

    def entries(self, on: tuple[Series, int] | None) -> dict[str, Entry]:
        """What each panel of results shows `on` that slice, by the panel's name."""
        return {name: self.setting(name) for name in self.methods} | {
            name: entry
            for name, entry in self.extras.items()
            if isinstance(entry, Setting) or (on and entry.covers(*on))
        }

    def with_mode(self, mode: Mode) -> Self:
        """A copy in that mode, with its default panels unless the user has chosen others."""
        untouched = self.methods == DEFAULT_PANELS[self.mode]
        return replace(self, mode=mode, methods=DEFAULT_PANELS[mode] if untouched else self.methods)

    def with_setup(self, setup: Setup) -> Self:
        """A copy in which `setup` replaces the one of its mode."""
        if setup.mode == Mode.ENHANCE:
            return replace(self, enhance=setup)
        return replace(self, evaluate=setup)

    def with_parameters(self, method: str, parameters: Parameters) -> Self:
        return replace(self, parameters={**self.parameters, method: parameters})

    def with_extra(self, entry: Entry) -> Self:
        """A copy with `entry` as the last panel, under a title that no other has."""
        entry = replace(
            entry, title=own_title(entry.title, (e.title for e in self.extras.values()))
        )
        return replace(self, extras={**self.extras, distinct("extra", self.extras): entry})

    def with_tuning_of(self, other: "Choices") -> Self:
        """A copy with the degradations and parameters of `other`, but the same mode and panels."""
        evaluate = replace(other.evaluate, pair=self.evaluate.pair)
        return replace(self, evaluate=evaluate, enhance=other.enhance, parameters=other.parameters)

    def without_images(self) -> Self:
        """A copy for another study, without the images that were supplied for this one."""
        pins = {name: entry for name, entry in self.extras.items() if isinstance(entry, Setting)}
        return replace(self, evaluate=replace(self.evaluate, pair=None), extras=pins)

    def portable(self) -> Self:
        """A copy for another series, without the levels of noise that are in this one's units."""
        return replace(self, evaluate=self.evaluate.portable(), enhance=self.enhance.portable())

    def supplied(self) -> list[Supplied]:
        """The images from elsewhere: the panels' and the pair."""
        others = *self.extras.values(), self.evaluate.pair
        return [each for each in others if isinstance(each, Supplied)]

    def files(self) -> list[Path]:
        """The files that the parameters name."""
        used = (*self.parameters.values(), *(setting.parameters for setting in self.settings))
        return list(dict.fromkeys(path for each in used for path in each.files().values()))

    def map_files(self, convert: Callable[[Path], str | Path]) -> Self:
        """A copy with `convert` applied to each path of `files`."""
        extras = {
            name: replace(e, parameters=e.parameters.map_files(convert))
            if isinstance(e, Setting)
            else e
            for name, e in self.extras.items()
        }
        parameters = {name: each.map_files(convert) for name, each in self.parameters.items()}
        return replace(self, parameters=parameters, extras=extras)

    def tables(self) -> dict[str, Any]:
        """The choices as plain values for a file, all but the extras and the pair."""
        return {
            "mode": str(self.mode),
            "methods": self.methods,
            "evaluate": self.evaluate.plain(),
            "assumed": self.evaluate.assumed.plain(),
            "enhance": self.enhance.plain(),
            "parameters": {name: each.plain() for name, each in self.parameters.items()},
        }

    def with_table(self, name: str, values: Any) -> Self:
        """A copy with one of `tables` read back. A method's table is named like parameters.yang."""
        match name.split(".", 1):
            case ["mode"]:
                return replace(self, mode=Mode(values))
            case ["methods"]:
                return replace(self, methods=tuple(values))
            case ["evaluate"]:
                return self.with_setup(self.evaluate.parsed(values))
            case ["assumed"]:
                return self.with_setup(replace(self.evaluate, assumed=Assumption.parsed(values)))
            case ["enhance"]:
                return self.with_setup(self.enhance.parsed(values))
            case ["parameters", method]:
                return self.with_parameters(method, registry.find(method).defaults.parsed(values))
        raise KeyError(name)


def each_table(tables: Mapping[str, Any]) -> dict[str, Any]:
    """The parts of `Choices.tables` that `tables` holds, as `Choices.with_table` takes them."""
    names = "mode", "methods", "evaluate", "assumed", "enhance"
    parameters = tables.get("parameters", {}).items()
    return {name: tables[name] for name in names if name in tables} | {
        f"parameters.{name}": values for name, values in parameters if name in registry.WITH_OWN
    }
