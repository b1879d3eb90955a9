"""The panels, laid out so that the images are as large as they can be."""

from functools import partial
from weakref import WeakKeyDictionary

from PySide6.QtCore import QRect, QSizeF, Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QAbstractSpinBox, QApplication, QWidget

from srengine.display.maps import Map
from srengine.io import Series
from srengine.methods import WITH_OWN
from srviewer.model.analysis import Analysis
from srviewer.model.annotations import Rois
from srviewer.model.state import State
from srviewer.model.view import View
from srviewer.panels.canvas import Canvas, WipeCanvas
from srviewer.panels.content import contents
from srviewer.panels.overlay import Overlay
from srviewer.panels.panel import Framed, Panel, Wipe
from srviewer.panels.pointer import Pointer
from srviewer.widgets.theme import tip

GAP = 2


class PanelGrid(QWidget):
    method_clicked = Signal(str)

    def __init__(self, state: State, view: View, analysis: Analysis, rois: Rois) -> None:
        super().__init__()
        self.setMinimumSize(480, 240)
        self.setFocusPolicy(Qt.FocusPolicy.WheelFocus)
        self.setAccessibleName("Images")
        self._state, self._view, self._analysis = state, view, analysis
        self._series: Series | None = None  # for which the view was set
        self._windows = WeakKeyDictionary[Series, tuple[float, float]]()
        self._shown: list[Framed] = []
        self._pointed_at = "original"
        self.overlay = Overlay(state, view, rois)
        self._parts = view, self.overlay, Pointer(state, view, rois)
        self.panels: dict[str, Panel] = {}
        for name in (*view.sources, *WITH_OWN):
            self._add_panel(name)
        self.wipe = Wipe(WipeCanvas(*self._parts), self)
        self.wipe.canvas.double_clicked.connect(view.wiping.reset)
        self.wipe.canvas.pointed_at.connect(self._take_keys)

        state.trial_changed.connect(self._follow_trial)
        for signal in (
            state.choices_changed,
            analysis.appraised,
            self.wipe.chosen,
            view.maximised.changed,
        ):
            signal.connect(self._refresh)
        for option in (view.wiping, view.peeking, *view.sources.values()):
            option.changed.connect(self._refresh)
        for option in (view.annotated, view.crosshair, view.identified):
            option.changed.connect(self._repaint)
        for signal in (
            view.camera.changed,
            view.levels.changed,
            view.cursor.changed,
            rois.changed,
        ):
            signal.connect(self._repaint)

    def toggle_maximised(self, name: str = "") -> None:
        """Maximise or restore a panel; by default, the one that was pointed at last."""
        maximised = self._view.maximised
        maximised.set(None if maximised.value else name or self._pointed_at)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def _add_panel(self, name: str) -> None:
        panel = self.panels[name] = Panel(Canvas(*self._parts), self)
        panel.title.setToolTip(tip(WITH_OWN[name].summary) if name in WITH_OWN else "")
        panel.canvas.clicked.connect(partial(self.method_clicked.emit, name))
        panel.canvas.double_clicked.connect(partial(self.toggle_maximised, name))
        panel.canvas.pointed_at.connect(partial(self._take_keys, name))

    def _take_keys(self, name: str = "") -> None:
        """Keys go to the images under the pointer, unless a number is being typed."""
        self._pointed_at = name or self._pointed_at
        if not isinstance(QApplication.focusWidget(), QAbstractSpinBox):
            self.setFocus()

    def _follow_trial(self) -> None:
        view = self._view
        if self._state.enhancing and view.map.value == Map.SSIM:
            view.map.reset()
        if trial := self._state.trial:
            series = trial.original.series
            rows, columns = trial.reference.image.shape[:2]
            down, across = series.geometry.pixel_shape
            view.camera.set_field(QSizeF(columns, rows), down / across)
            if series is not self._series:
                self._enter(series, series.window or trial.original.value_range)
        self._refresh()
        self._arrange()
        self._repaint()

    def _enter(self, series: Series, window: tuple[float, float]) -> None:
        """A series that was seen before comes back in the window in which it was left."""
        levels = self._view.levels
        if self._series:
            self._windows[self._series] = levels.level, levels.width
        self._series = series
        levels.start_from(window, series.inverted, series.voi_lut)
        if series in self._windows:
            levels.set(*self._windows[series])
        self._view.camera.reset()

    def _refresh(self) -> None:
        view = self._view
        found = contents(self._state, self._analysis, view)
        for name in found.keys() - self.panels.keys():
            self._add_panel(name)
        hidden = [name for name, shown in view.sources.items() if not shown.value]
        names = [name for name in found if name not in hidden] or ["original"]
        if view.maximised.value not in found:
            view.maximised.reset()
        shown: list[Framed]
        if view.wiping.value:
            shown = [self.wipe]
            if not view.peeking.value:
                self.wipe.offer({name: content.caption.title for name, content in found.items()})
            self.wipe.show_contents(found)
        else:
            names = [view.maximised.value] if view.maximised.value else names
            shown = [self.panels[name] for name in names]
            for name in names:
                self.panels[name].show_content(found[name])
        if shown != self._shown:
            for panel in set(self._shown) - set(shown):
                panel.hide()
                panel.clear()
            self._shown = shown
            self._arrange()

    def _repaint(self) -> None:
        for panel in self._shown:
            panel.canvas.viewport().update()

    def _arrange(self) -> None:
        """All panels get exactly one size, since one camera serves them all."""
        if not (shown := self._shown):
            return
        header = shown[0].sides[0].header.sizeHint().height()

        def cell(columns: int) -> tuple[int, int]:
            rows = -(-len(shown) // columns)
            return (self.width() + GAP) // columns - GAP, (self.height() + GAP) // rows - GAP

        def merit(columns: int) -> tuple[float, int]:
            width, height = cell(columns)
            return self._view.camera.zoom_to_fit(QSizeF(width, height - header)), -columns

        columns = max(range(1, len(shown) + 1), key=merit)
        width, height = cell(columns)
        for place, panel in enumerate(shown):
            row, column = divmod(place, columns)
            panel.setGeometry(QRect(column * (width + GAP), row * (height + GAP), width, height))
            panel.show()
        shown[0].canvas.lead_camera()  # a panel that comes back at its old size is not resized
