"""A comparison with everything that is needed to make it again."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from srengine.io import Series
from srengine.study.choices import Choices
from srengine.study.publishing.display import Display
from srengine.study.publishing.document import Numbers, View
from srengine.study.publishing.figure import draw_comparison, write_comparison
from srengine.study.publishing.options import FigureOptions
from srengine.study.publishing.sources import refuse_overwriting
from srengine.study.rois import Kind, Roi
from srengine.study.trial import Enlargement, Original, Outcome

Slice: TypeAlias = tuple[Series, int]


class Annotation(NamedTuple):
    """A measurement that was drawn, and what it gave."""

    on: Slice
    roi: Roi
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
    choices: Choices = field(default_factory=Choices)
    display: Display = Display()
    view: View = View()
    annotations: Sequence[Annotation] = ()
    figure: FigureOptions = FigureOptions()
    scores: Numbers = field(default_factory=dict)
    other_version: str = ""  # of the program that saved it, if that is not this one

    @property
    def region(self) -> Roi | None:
        """The region that the insets show: the selected rectangle, or else the zoomed view."""
        for on, roi, selected, _ in self.annotations:
            if on == self.shown and selected and roi.kind == Kind.RECTANGLE:
                return roi
        visible = self.view.camera and self.view.camera.visible
        return Roi(Kind.RECTANGLE, *visible) if visible else None

    def trial(self, on: Slice) -> Enlargement[Any]:
        choices = self.choices if on[0] is self.shown[0] else self.choices.portable()
        return choices.setup.on(*on).trial(Original(*on))

    def run(self, on: Slice | None = None) -> Comparison:
        """Reconstruct a slice; by default, the one that is shown."""
        trial = self.trial(on := on or self.shown)
        entries = self.choices.entries(on).values()
        return Comparison(trial, {entry.title: entry.result(trial) for entry in entries})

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
        """Refuse a `target` that is one of the project's own inputs."""
        supplied = (each.images for each in self.choices.supplied())
        files = (file for series in (*self.series, *supplied) for file in series.files)
        refuse_overwriting(Path(target), [*self.paths, *files, *self.choices.files()])
