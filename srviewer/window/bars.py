"""The strips above and below the images: messages, how scores are computed, and work under way."""

from collections.abc import Callable

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import (
    QFrame,
    QHBoxLayout,
    QSlider,
    QStatusBar,
    QWidget,
)

from srengine.metrics import Score
from srengine.system.words import counted
from srviewer.dialogs.export import Exporter
from srviewer.model.analysis import Analysis
from srviewer.model.state import State
from srviewer.widgets.theme import Label, Line, QuietButton, tip


class Banner(QFrame):
    """One message in place of a dialog. A later one replaces it."""

    dismissed = Signal()

    def __init__(self, tone: str) -> None:
        super().__init__()
        self.hide()
        self.setProperty("tone", tone)
        self.message = Label(tone=tone)
        self.message.setWordWrap(True)
        self.message.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.dismiss = QuietButton("Dismiss")
        self.dismiss.clicked.connect(self.hide)
        self.dismiss.clicked.connect(self.dismissed)
        row = QHBoxLayout(self)
        row.setContentsMargins(8, 4, 8, 4)
        row.addWidget(self.message, stretch=1)
        row.addWidget(self.dismiss)

    def say(self, message: str) -> None:
        self.message.setText(message)
        self.show()


class Task(QWidget):
    """Work that takes a while, and can be cancelled."""

    def __init__(self, name: str, cancel: Callable[[], None]) -> None:
        super().__init__()
        self.label, self.cancel = Label(tone="working"), QuietButton("Cancel")
        self.cancel.setAccessibleName(f"Cancel {name}")
        self.cancel.clicked.connect(cancel)
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        row.addWidget(self.label)
        row.addWidget(self.cancel)

    def report(self, text: str, running: bool) -> None:
        self.label.setText(text)
        self.label.set_tone("working" if running else "muted")
        self.cancel.setVisible(running)
        self.setVisible(bool(text))


class StatusBar(QStatusBar):
    def __init__(self, state: State, analysis: Analysis, exporter: Exporter) -> None:
        super().__init__(sizeGripEnabled=False)
        self._state, self._analysis = state, analysis
        self.basis = Line(tone="muted")
        self.opening = Task("opening", state.cancel_opening)
        self.export = Task("the export", exporter.cancel)
        self.slices = QSlider(Qt.Orientation.Horizontal)
        self.slices.setAccessibleName("Slice")
        self.slices.setFixedWidth(240)
        self.slices.valueChanged.connect(state.set_slice)
        self.setContentsMargins(6, 0, 6, 0)
        self.setMinimumHeight(
            self.export.sizeHint().height() + 6
        )  # or a task would move the images
        self.addWidget(self.basis, stretch=1)
        for widget in (self.opening, self.export, self.slices):
            self.addPermanentWidget(widget)
            widget.hide()
        state.trial_changed.connect(self._show_slice)
        state.opening_changed.connect(self._show_opening)
        analysis.appraised.connect(self._show_basis)
        exporter.reported.connect(self.export.report)

    def _show_opening(self) -> None:
        skipped = self._state.study.skipped
        note = f"{counted(skipped, 'other file')} skipped" if skipped else ""
        self.opening.report("Opening…" if self._state.opening else note, self._state.opening)

    def _show_slice(self) -> None:
        shown = self._state.shown
        count = len(shown.request.series.pixels) if shown else 1
        self.slices.setVisible(count > 1)
        if shown and not self.slices.isSliderDown():
            self.slices.blockSignals(True)
            self.slices.setRange(0, count - 1)
            self.slices.setValue(shown.request.number)
            self.slices.blockSignals(False)

    def _show_basis(self) -> None:
        found = next(filter(None, map(self._analysis.appraisal, self._state.entries)), None)
        if not found:
            text = ""
        elif isinstance(found.score, Score):
            text = f"Evaluate: degraded, reconstructed and scored on {found.basis}"
        else:
            text = f"Enhance: there is no original. Misfit is the RMS difference from {found.basis}"
        self.basis.setText(text)
        self.basis.setToolTip(tip(text))
