"""A comparison with everything that is needed to make it again."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from srengine import methods
from srengine.degradation import Degradation
from srengine.io import Series
from srengine.parameters import Parameters
from srengine.study.entries import Entry, Setting, shown_entries
from srengine.study.protocols import DEFAULT_PROTOCOL
from srengine.study.publishing.display import Display
from srengine.study.publishing.document import Numbers, View
from srengine.study.publishing.figure import draw_comparison, write_comparison
from srengine.study.publishing.options import FigureOptions
from srengine.study.publishing.sources import refuse_overwriting
from srengine.study.setups import Setup
from srengine.study.shapes import Figure, Kind
from srengine.study.supplied import Supplied
from srengine.study.trial import Enlargement, Original, Outcome

Slice: TypeAlias = tuple[Series, int]


class Mark(NamedTuple):
    """A measurement that was drawn, and what it gave."""

    on: Slice
    figure: Figure
    selected: bool = False  # among those of its slice
    numbers: Numbers = {}  # noqa: RUF012


class Comparison(NamedTuple):
    trial: Enlargement[Any]
    results: Mapping[str, Outcome[Any]]  # by title


@dataclass(frozen=True, kw_only=True)
class Project:
    paths: Sequence[Path]
    series: Sequence[Series]  # all that `paths` hold
    shown: Slice
    methods: Sequence[str]
    enhancing: bool = False
    evaluate: Degradation | str = DEFAULT_PROTOCOL
    enhance: Degradation | str = Degradation()
    parameters: Mapping[str, Parameters] = field(default_factory=dict)  # else the defaults
    extras: Sequence[Entry] = ()
    pair: Supplied | None = None
    display: Display = Display()
    view: View = View()
    marks: Sequence[Mark] = ()
    figure: FigureOptions = FigureOptions()
    scores: Numbers = field(default_factory=dict)

    @property
    def region(self) -> Figure | None:
        """For the insets: the selected rectangle, or else the zoomed view."""
        for on, figure, selected, _ in self.marks:
            if on == self.shown and selected and figure.kind == Kind.RECTANGLE:
                return figure
        visible = self.view.camera and self.view.camera.visible
        return Figure(Kind.RECTANGLE, *visible) if visible else None

    @property
    def parameter_files(self) -> list[Path]:
        pinned = (each.parameters for each in self.extras if isinstance(each, Setting))
        named = (each.files().values() for each in (*self.parameters.values(), *pinned))
        return list(dict.fromkeys(path for paths in named for path in paths))

    def parameters_of(self, method: str) -> Parameters:
        return self.parameters.get(method, methods.find(method).defaults)

    def pair_on(self, on: Slice) -> Supplied | None:
        return self.pair if self.pair and self.pair.covers(*on) and not self.enhancing else None

    def entries(self, on: Slice) -> list[Entry]:
        tuned = {method: self.parameters_of(method) for method in self.methods}
        extras = {f"extra {entry.title}": entry for entry in self.extras}
        return list(shown_entries(tuned, extras, on).values())

    def setup(self, on: Slice) -> Setup:
        degradation = self.enhance if self.enhancing else self.evaluate
        return Setup(self.enhancing, degradation, self.pair_on(on))

    def trial(self, on: Slice) -> Enlargement[Any]:
        return self.setup(on).trial(Original(*on))

    def run(self, on: Slice | None = None) -> Comparison:
        """Reconstruct a slice; by default, the one that is shown."""
        trial = self.trial(on := on or self.shown)
        return Comparison(trial, {entry.title: entry.result(trial) for entry in self.entries(on)})

    def draw_figure(self, kind: str, comparison: Comparison) -> bytes:
        return draw_comparison(
            kind, *comparison, region=self.region, display=self.display, options=self.figure
        )

    def write_figure(self, path: Path, comparison: Comparison) -> None:
        self.spare_inputs(path)
        write_comparison(
            path, *comparison, region=self.region, display=self.display, options=self.figure
        )

    def spare_inputs(self, target: Path) -> None:
        supplied = (each.images for each in (*self.extras, self.pair) if isinstance(each, Supplied))
        files = (file for series in (*self.series, *supplied) for file in series.files)
        refuse_overwriting(Path(target), [*self.paths, *files, *self.parameter_files])
