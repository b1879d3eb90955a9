"""Figures and project files."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QMenu

from srviewer.actions import Actions

if TYPE_CHECKING:
    from srviewer.window import MainWindow


class Publishing:
    def __init__(self, window: "MainWindow") -> None:
        self._window = window

    def add_actions(self, menu: QMenu, actions: Actions) -> None:
        pass

    def open(self, paths: Sequence[Path]) -> None:
        self._window.state.open(*paths)

    def may_close(self) -> bool:
        return True

    def shut_down(self) -> None:
        pass
