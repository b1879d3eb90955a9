"""What stands in for the panels while nothing is open."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QHBoxLayout, QPushButton, QVBoxLayout, QWidget

from srviewer.widgets.theme import Label


class Welcome(QWidget):
    def __init__(self, ways_to_open: Sequence[QAction], samples: Sequence[QAction]) -> None:
        super().__init__()
        self._column = QVBoxLayout(self)
        self._column.setSpacing(10)
        self._column.addStretch()
        self._add(Label("Drop a DICOM folder, a scan or a photograph here", "title"), ways_to_open)
        self._column.addSpacing(16)
        self._add(Label("Or try a sample", "muted"), samples)
        self._column.addStretch()

    def _add(self, label: Label, actions: Sequence[QAction]) -> None:
        self._column.addWidget(label, alignment=Qt.AlignmentFlag.AlignCenter)
        row = QHBoxLayout()
        row.addStretch()
        for action in actions:
            button = QPushButton(action.text().replace("&", ""))
            button.clicked.connect(action.trigger)
            row.addWidget(button)
        row.addStretch()
        self._column.addLayout(row)
