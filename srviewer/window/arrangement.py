"""Where the docks are, and how much room each gets."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDockWidget, QTabWidget, QWidget

if TYPE_CHECKING:
    from srviewer.window.main_window import MainWindow

AREA, ACROSS, DOWN = Qt.DockWidgetArea, Qt.Orientation.Horizontal, Qt.Orientation.Vertical


class Docks(dict[str, QDockWidget]):
    def __init__(self, window: "MainWindow") -> None:
        self._window = window
        window.setTabPosition(AREA.RightDockWidgetArea, QTabWidget.TabPosition.North)
        window.setCorner(Qt.Corner.BottomLeftCorner, AREA.LeftDockWidgetArea)
        for name, widget, area in (
            ("Series", window.series, AREA.LeftDockWidgetArea),
            ("Settings", window.settings, AREA.LeftDockWidgetArea),
            ("Measurements", window.measurements, AREA.BottomDockWidgetArea),
            ("Iterations", window.convergence, AREA.RightDockWidgetArea),
            ("Inside", window.products, AREA.RightDockWidgetArea),
        ):
            dock = self[name] = QDockWidget(name)
            dock.setObjectName(name)
            dock.setTitleBarWidget(QWidget())  # the images get the space
            dock.setWidget(widget)
            window.addDockWidget(area, dock)
        window.tabifyDockWidget(self["Iterations"], self["Inside"])
        for name in ("Measurements", "Iterations", "Inside"):
            self[name].hide()
        for name in ("Iterations", "Inside"):
            self[name].toggleViewAction().triggered.connect(partial(self._reveal, name))
        window.measurements.buttons["Hide"].clicked.connect(self["Measurements"].hide)
        window.series.wants_height.connect(self._size_series)
        window.rois.drawn.connect(self._show_measurements)

    def narrow(self) -> None:
        """Leave the images all the room that the side bar can spare."""
        for name in ("Series", "Settings"):  # in a window on screen, they would come too late
            self[name].show()
        self._window.resizeDocks([self["Settings"]], [1], ACROSS)
        self._size_series(1)

    def _reveal(self, name: str) -> None:
        if not (dock := self[name]).isHidden():
            dock.raise_()
            self._window.resizeDocks([dock], [self._window.width() // 4], ACROSS)

    def _size_series(self, height: int) -> None:
        """The settings get the rest, or Qt would shrink both in proportion."""
        docks = [self["Series"], self["Settings"]]
        rest = sum(dock.height() for dock in docks) - height
        self._window.resizeDocks(docks, [max(height, 1), max(rest, 1)], DOWN)

    def _show_measurements(self) -> None:
        window = self._window
        if (dock := self["Measurements"]).isHidden():
            dock.show()
            rows = len(window.view.sources) + len(window.state.entries)
            window.resizeDocks([dock], [window.measurements.height_for(rows)], DOWN)
