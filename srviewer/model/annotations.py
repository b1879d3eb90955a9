"""The regions and lines that were drawn, each on its own slice. No widgets."""

from collections import defaultdict
from collections.abc import Iterable

from PySide6.QtCore import QObject, Signal

from srengine.study.publishing.project import Mark, Slice
from srengine.study.shapes import Figure
from srviewer.model.state import State


class Figures(QObject):
    """One of the slice's figures is selected: the one that was touched last."""

    changed = Signal()
    drawn = Signal()  # the user let go of one

    def __init__(self, state: State) -> None:
        super().__init__()
        self._state = state
        self._figures: defaultdict[Slice | None, list[Figure]] = defaultdict(list)
        self._selected: dict[Slice | None, int] = {}
        state.study_changed.connect(self._forget)

    @property
    def here(self) -> list[Figure]:
        return self._figures[self._slice]

    @property
    def number(self) -> int:
        """Of the selected one, or −1."""
        return self._selected.get(self._slice, -1)

    @property
    def selected(self) -> Figure | None:
        return self.here[self.number] if self.here else None

    @property
    def marks(self) -> list[Mark]:
        """Those of every slice, in the study's order."""
        marks = (
            Mark(on, figure, selected=number == self._selected[on])
            for on, figures in self._figures.items()
            for number, figure in enumerate(figures)
            if on
        )
        study = self._state.study.series
        return sorted(marks, key=lambda mark: (study.index(mark.on[0]), mark.on[1]))

    def restore(self, marks: Iterable[Mark]) -> None:
        for on, figure, selected, _ in marks:
            if selected or on not in self._selected:
                self._selected[on] = len(self._figures[on])
            self._figures[on].append(figure)
        self.changed.emit()
        if self.here:
            self.drawn.emit()

    def add(self, figure: Figure) -> None:
        self.here.append(figure)
        self.select(len(self.here) - 1)

    def select(self, number: int) -> None:
        self._selected[self._slice] = number
        self.changed.emit()

    def select_next(self) -> None:
        if self.here:
            self.select((self.number + 1) % len(self.here))

    def replace_selected(self, figure: Figure) -> None:
        if self.here:
            self.here[self.number] = figure
            self.changed.emit()

    def delete_selected(self) -> None:
        if self.here:
            del self.here[self.number]
            self.select(len(self.here) - 1)

    @property
    def _slice(self) -> Slice | None:
        shown = self._state.shown
        return (shown.request.series, shown.request.number) if shown else None

    def _forget(self) -> None:
        self._figures.clear()
        self._selected.clear()
        self.changed.emit()
