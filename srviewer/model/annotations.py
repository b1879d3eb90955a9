"""The regions and lines that were drawn, each on its own slice. No widgets."""

from collections import defaultdict
from collections.abc import Iterable

from PySide6.QtCore import QObject, Signal

from srengine.study.publishing.project import Annotation, Slice
from srengine.study.rois import Roi
from srviewer.model.state import State


class Rois(QObject):
    """One of the slice's regions is selected: the one that was touched last."""

    changed = Signal()
    drawn = Signal()  # the user let go of one

    def __init__(self, state: State) -> None:
        super().__init__()
        self._state = state
        self._rois: defaultdict[Slice | None, list[Roi]] = defaultdict(list)
        self._selected: dict[Slice | None, int] = {}
        state.study_changed.connect(self._forget)

    @property
    def here(self) -> list[Roi]:
        return self._rois[self._slice]

    @property
    def number(self) -> int:
        """The index of the selected region, or −1."""
        return self._selected.get(self._slice, -1)

    @property
    def selected(self) -> Roi | None:
        return self.here[self.number] if self.here else None

    @property
    def annotations(self) -> list[Annotation]:
        """The regions of every slice, in the study's order."""
        annotations = (
            Annotation(on, roi, selected=number == self._selected[on])
            for on, rois in self._rois.items()
            for number, roi in enumerate(rois)
            if on
        )
        study = self._state.study.series
        return sorted(
            annotations, key=lambda annotation: (study.index(annotation.on[0]), annotation.on[1])
        )

    def restore(self, annotations: Iterable[Annotation]) -> None:
        for on, roi, selected, _ in annotations:
            if selected or on not in self._selected:
                self._selected[on] = len(self._rois[on])
            self._rois[on].append(roi)
        self.changed.emit()
        if self.here:
            self.drawn.emit()

    def add(self, roi: Roi) -> None:
        self.here.append(roi)
        self.select(len(self.here) - 1)

    def select(self, number: int) -> None:
        self._selected[self._slice] = number
        self.changed.emit()

    def select_next(self) -> None:
        if self.here:
            self.select((self.number + 1) % len(self.here))

    def replace_selected(self, roi: Roi) -> None:
        if self.here:
            self.here[self.number] = roi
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
        self._rois.clear()
        self._selected.clear()
        self.changed.emit()
