"""The one colour bar of the maps, and what each of them means."""

from PySide6.QtWidgets import QHBoxLayout, QWidget

from srengine.display.maps import Map, scale_of
from srviewer.model.state import State
from srviewer.model.view import View
from srviewer.widgets.theme import LINE, Label, Line, tip

MEANINGS = {
    Map.NONE: "The results themselves.",
    Map.DIFFERENCE: "Each result less the original: orange is too bright and blue too dark. "
    "In Enhance mode, each result is first blurred and shrunk again, and held against the scan.",
    Map.SSIM: "SSIM around each pixel: black is identical to the original. It needs Evaluate mode.",
    Map.UNCONFIRMED: "What each method adds to interpolation that the acquired data cannot "
    "confirm: it could be taken away without changing any acquired value, if the blur is as set.\n"
    "Colour does not prove that a detail is false, only that it comes from the method. Black does "
    "not prove that nothing was missed.",
    Map.REMOVED: "Where a result has less contrast than the interpolated scan: orange where a "
    "bright detail became weaker, blue where a dark one did. Denoising shows here as grain.",
}


class Legend(QWidget):
    def __init__(self, state: State, view: View) -> None:
        super().__init__()
        self._state, self._view = state, view
        self.title, self.low, self.high, self._bar = Line(), Label(), Label(), Label()
        self._bar.setFixedSize(240, 10)
        self._bar.setAccessibleName("Colour bar")
        row = QHBoxLayout(self)
        row.setContentsMargins(8, 3, 8, 3)
        row.addWidget(self.title, stretch=1)
        for part in (self.low, self._bar, self.high):
            row.addWidget(part)
        for signal in (view.map.changed, view.levels.changed, state.trial_changed):
            signal.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        kind, series = self._view.map.value, self._state.series
        self.setVisible(kind != Map.NONE and series is not None)
        if kind == Map.NONE or not series:
            return
        low, high, colours = scale_of(kind, self._view.levels.width)
        self.title.setText(kind.heading(self._state.enhancing))
        self.setToolTip(tip(MEANINGS[kind]))
        for label, value in ((self.low, low), (self.high, high)):
            label.setText(kind.label(value, series.units))
        stops = ", ".join(f"stop:{i / (len(colours) - 1)} {c}" for i, c in enumerate(colours))
        style = (
            f"QLabel {{ border: 1px solid {LINE}; background: qlineargradient(x2:1, {stops}); }}"
        )
        if style != self._bar.styleSheet():
            self._bar.setStyleSheet(style)
