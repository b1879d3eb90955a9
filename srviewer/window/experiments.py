"""Sweeps and comparisons over sets of images. Their docks are filled when first shown."""

from functools import cached_property, partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDockWidget, QMenu

import srengine.study.experiments  # noqa: F401  (it notes when the program started)
from srviewer.window.actions import Actions

if TYPE_CHECKING:
    from srviewer.docks.experiments.base import ExperimentDock
    from srviewer.docks.experiments.compare import CompareDock
    from srviewer.docks.experiments.sweep import SweepDock
    from srviewer.window.main_window import MainWindow

RIGHT = Qt.DockWidgetArea.RightDockWidgetArea
WIDTH = 400


class Experiments:
    def __init__(self, window: "MainWindow") -> None:
        self._window = window
        self._filled: list[ExperimentDock] = []
        self.docks = {name: QDockWidget(name) for name in ("Sweep", "Compare")}
        for name, dock in self.docks.items():
            dock.setObjectName(name)
            window.addDockWidget(RIGHT, dock)
            dock.hide()
            dock.visibilityChanged.connect(partial(self._fill, name))  # as when it is restored

    @cached_property
    def sweep(self) -> "SweepDock":
        from srviewer.docks.experiments.sweep import SweepDock

        self._place("Sweep", panel := SweepDock(self._window.state, self._window.view))
        return panel

    @cached_property
    def compare(self) -> "CompareDock":
        from srviewer.docks.experiments.compare import CompareDock

        self._place("Compare", panel := CompareDock(self._window.state, self._window.view))
        return panel

    def add_actions(self, menu: QMenu, actions: Actions) -> None:
        for name, text, key, meaning in (
            ("Sweep", "&Sweep Parameters…", "Ctrl+Shift+W", "Score a method over their values."),
            ("Compare", "&Compare over a Set…", "Ctrl+Shift+M", "Means and paired differences."),
        ):
            actions.add(menu, text, partial(self.show, name), key, meaning=meaning)
        menu.addSeparator()

    def show(self, name: str) -> None:
        """Show a dock as a tab of whatever is on the right, so that the panels keep their room."""
        window, dock = self._window, self.docks[name]
        self._fill(name, True)
        if dock.isHidden() and not dock.isFloating():
            for other in window.findChildren(QDockWidget):
                beside = window.dockWidgetArea(other) == RIGHT and not other.isFloating()
                if beside and other.isVisible():
                    window.tabifyDockWidget(other, dock)
                    break
            dock.show()
            window.resizeDocks([dock], [WIDTH], Qt.Orientation.Horizontal)
        dock.show()
        dock.raise_()

    def may_close(self) -> bool:
        """Nothing is lost, since a run continues where it stopped."""
        return True

    def shut_down(self) -> None:
        for panel in self._filled:
            panel.shut_down()

    def _fill(self, name: str, visible: bool) -> None:
        if visible:
            getattr(self, name.lower())

    def _place(self, name: str, panel: "ExperimentDock") -> None:
        self._filled.append(panel)
        self.docks[name].setWidget(panel)
