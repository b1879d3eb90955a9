"""The table of the selected region or line, and a line's profiles."""

from html import escape

import pyqtgraph as pg
from PySide6.QtCore import QLocale, Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import (
    QHBoxLayout,
    QHeaderView,
    QTableWidget,
    QTableWidgetItem,
    QVBoxLayout,
    QWidget,
)

from srengine.study.measuring import Measurement
from srengine.tables.table import Table
from srviewer.model.analysis import Analysis
from srviewer.model.annotations import Rois
from srviewer.widgets.plots import colours, new_plot, swatch
from srviewer.widgets.theme import Label, Line, QuietButton

NOTHING = Measurement(
    Table("Nothing is measured on this slice", note="Choose Ellipse, Rectangle or Line, and drag.")
)


class Measurements(QWidget):
    def __init__(self, analysis: Analysis, rois: Rois) -> None:
        super().__init__()
        self._analysis, self._shown = analysis, NOTHING
        self.title, self.note = Line(tone="title"), Label(tone="muted")
        self.note.setWordWrap(True)
        self.note.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.table = QTableWidget()
        self.table.setShowGrid(False)
        self.table.setTabKeyNavigation(False)
        self.table.setAccessibleName("Measurements")
        self.table.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.table.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.table.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignRight)
        self.table.verticalHeader().setMinimumSectionSize(0)
        self.table.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 3)
        self.plot = new_plot("Profiles along the line")

        heading = QHBoxLayout()
        heading.addWidget(self.title, stretch=1)
        self.buttons = {text: QuietButton(text) for text in ("Copy", "Delete", "Hide")}
        self.buttons["Copy"].clicked.connect(self.copy)
        self.buttons["Delete"].clicked.connect(rois.delete_selected)
        for button in self.buttons.values():
            heading.addWidget(button)
        self._body = QHBoxLayout()
        self._body.setSpacing(16)
        self._body.addWidget(self.table)
        self._body.addWidget(self.plot, stretch=5)
        self._body.addWidget(self.note, stretch=2)
        column = QVBoxLayout(self)
        column.setContentsMargins(8, 2, 8, 2)
        column.setSpacing(2)
        column.addLayout(heading)
        column.addLayout(self._body)
        analysis.measured.connect(self._refresh)
        self._fill()

    def height_for(self, rows: int) -> int:
        return (rows + 3) * self.table.verticalHeader().defaultSectionSize()

    def copy(self) -> None:
        if self._shown.table.rows and not self._analysis.measuring:
            text = self._shown.table.tab_separated(QLocale().decimalPoint())
            QGuiApplication.clipboard().setText(text)

    def _refresh(self) -> None:
        analysis = self._analysis
        self.table.setEnabled(not analysis.measuring)
        pending = Measurement(Table("Measuring…"))
        measurement = analysis.measurement or (pending if analysis.measuring else NOTHING)
        if measurement is not self._shown:
            self._shown = measurement
            self._fill()

    def _fill(self) -> None:
        table, distances, profiles, units = self._shown
        colour = colours([name for name, *_ in table.rows])
        self.title.setText(table.title)
        self.note.setText(table.note)
        for text in ("Copy", "Delete"):
            self.buttons[text].setEnabled(self._shown is not NOTHING)
        self.table.setVisible(bool(table.rows))
        self.table.setRowCount(len(table.rows))
        self.table.setColumnCount(len(table.columns[1:]))
        self.table.setHorizontalHeaderLabels(table.header[1:])
        for row, (name, *cells) in enumerate(table.cells()):
            label = QTableWidgetItem(name)
            if profiles:  # the table is the plot's legend
                label.setData(Qt.ItemDataRole.DecorationRole, swatch(colour[table.rows[row][0]]))
            self.table.setVerticalHeaderItem(row, label)
            for column, text in enumerate(cells):
                cell = QTableWidgetItem(text)
                cell.setTextAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
                self.table.setItem(row, column, cell)
        self._body.setStretch(0, 4 if profiles else 5)
        self.plot.setVisible(bool(profiles))
        self.plot.clear()
        self.plot.setLabel("left", escape(units))
        self.plot.getAxis("left").showLabel(bool(units))
        self.plot.getAxis("left").enableAutoSIPrefix(False)
        for name, values in profiles.items():
            pen = pg.mkPen(colour[name], width=self.devicePixelRatioF())
            self.plot.addItem(pg.PlotCurveItem(distances, values, pen=pen, antialias=True))
