"""PSNR, SSIM and the residual over the iterations."""

from collections.abc import Callable
from html import escape

import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QVBoxLayout, QWidget

from srengine.study.entries import Setting
from srengine.study.trial import Iterate
from srviewer.model.state import State
from srviewer.widgets.plots import colours, new_plot
from srviewer.widgets.theme import Label

QUANTITIES: dict[str, Callable[[Iterate], float]] = {
    "PSNR (dB)": lambda mark: mark.score.psnr,
    "SSIM": lambda mark: mark.score.ssim,
    "Residual": lambda mark: mark.residual,
}
NOTE = (
    "Scores follow the papers' convention. The residual is the RMS misfit to the data, in the "
    "image's units. Methods that do not iterate are dashed."
)


class Convergence(QWidget):
    """Scoring every iteration takes time, so it is done only while this is in sight."""

    def __init__(self, state: State) -> None:
        super().__init__()
        self._state = state
        self.plots = {name: new_plot(f"{name} over the iterations") for name in QUANTITIES}
        self.curves: dict[tuple[str, str], pg.PlotDataItem] = {}  # by quantity and panel
        self.legend, note = Label(), Label(NOTE, "muted")
        self.legend.setTextFormat(Qt.TextFormat.RichText)
        column = QVBoxLayout(self)
        column.setContentsMargins(6, 4, 8, 4)
        for label in (self.legend, note):
            label.setWordWrap(True)
        column.addWidget(self.legend)
        for name, plot in self.plots.items():
            plot.setLabel("left", name)
            plot.getAxis("left").enableAutoSIPrefix(False)
            plot.getAxis("left").setWidth(62)
            plot.setMouseEnabled(False, True)
            plot.showButtons()
            column.addWidget(plot, stretch=1)
        plot.setLabel("bottom", "Iteration")
        column.addWidget(note)
        for signal in (state.result_changed, state.choices_changed):
            signal.connect(self._refresh)

    def showEvent(self, event: QShowEvent) -> None:
        self._state.set_tracing(True)
        self._refresh()

    def hideEvent(self, event: QHideEvent) -> None:
        self._state.scheduler.tracing = False

    def _refresh(self) -> None:
        if not self.isVisible():
            return
        state, entries = self._state, self._state.entries
        histories = {
            name: result.outcome.history
            for name in entries
            if (result := state.results[name]).outcome and not result.outdated
            if result.outcome.history
        }
        colour = colours(entry.title for entry in entries.values())
        titles = (entry.title for entry in entries.values() if isinstance(entry, Setting))
        self.legend.setText(
            " ".join(f'<nobr style="color: {colour[t]}">━ {escape(t)}&nbsp;</nobr>' for t in titles)
        )
        last = max((history[-1].iteration for history in histories.values()), default=0) or 1
        for quantity, plot in self.plots.items():
            plot.setVisible(quantity == "Residual" or not state.enhancing)
            drawn = histories if plot.isVisible() else {}
            for key in [key for key in self.curves if key[0] == quantity and key[1] not in drawn]:
                plot.removeItem(self.curves.pop(key))
            for name, history in drawn.items():
                steps = [mark.iteration for mark in history]
                values = list(map(QUANTITIES[quantity], history))
                level = not history[-1].iteration
                style = Qt.PenStyle.DashLine if level else Qt.PenStyle.SolidLine
                pen = pg.mkPen(colour[entries[name].title], style=style)
                if (quantity, name) not in self.curves:
                    self.curves[quantity, name] = plot.plot(antialias=True)
                points = ([0, last], values * 2) if level else (steps, values)
                self.curves[quantity, name].setData(*points, pen=pen, connect="finite")
