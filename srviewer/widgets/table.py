"""One of a report's tables on screen."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import QAbstractTableModel, Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QTableView

from srengine.tables.table import Table
from srviewer.widgets import theme

Role = Qt.ItemDataRole
EMPTY = Table("")
WIDEST_LABEL = 30  # in characters


class TableView(QTableView):
    def __init__(self, name: str) -> None:
        super().__init__()
        self._model = _Model(self)
        self.setModel(self._model)
        self.setAccessibleName(name)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.setStyleSheet(
            "QTableView { border: none; background: transparent; }"
            "QScrollBar:horizontal { background: transparent; height: 8px; }"
            f"QScrollBar::handle:horizontal {{ background: {theme.LINE}; border-radius: 3px; }}"
            "QScrollBar::add-line, QScrollBar::sub-line { width: 0; }"
            f"QTableView::item:selected {{ background: {theme.LINE}; color: {theme.TEXT}; }}"
        )
        self.verticalHeader().hide()
        self.verticalHeader().setMinimumSectionSize(0)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 4)
        self.horizontalHeader().setHighlightSections(False)
        self.horizontalHeader().setResizeContentsPrecision(50)

    @property
    def table(self) -> Table:
        return self._model.table

    def show_table(self, table: Table) -> None:
        """The selection and the scroll position stay while only the numbers change."""
        model, cells = self._model, table.cells()
        if (self.table.columns, len(model.cells)) == (table.columns, len(cells)):
            model.table, model.cells = table, cells
            model.dataChanged.emit(
                model.index(0, 0), model.index(len(cells) - 1, len(table.columns) - 1)
            )
        else:
            model.beginResetModel()
            model.table, model.cells = table, cells
            model.endResetModel()
        self.resizeColumnsToContents()
        widest = WIDEST_LABEL * self.fontMetrics().averageCharWidth()
        for column in range(len(table.columns)):
            self.setColumnWidth(column, min(self.columnWidth(column) + 4, widest))

    def fit_height(self, most_rows: int) -> None:
        rows = min(self._model.rowCount(), most_rows) * self.verticalHeader().defaultSectionSize()
        self.setFixedHeight(self.horizontalHeader().sizeHint().height() + rows + 4)


class _Model(QAbstractTableModel):
    table = EMPTY
    cells: Sequence[Sequence[str]] = ()

    def rowCount(self, parent: Any = None) -> int:
        return len(self.cells)

    def columnCount(self, parent: Any = None) -> int:
        return len(self.table.columns)

    def data(self, index: Any, role: int = Role.DisplayRole) -> Any:
        row, column = index.row(), index.column()
        if role == Role.ForegroundRole and (row, column) in self.table.best:
            return QColor(theme.ACCENT)
        return self._cell(self.cells[row][column], column, role)

    def headerData(self, section: int, way: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        across = way == Qt.Orientation.Horizontal and section < len(self.table.columns)
        return self._cell(str(self.table.columns[section]), section, role) if across else None

    def _cell(self, text: str, column: int, role: int) -> Any:
        words = self.table.columns[column].decimals is None
        if role == Role.TextAlignmentRole:
            side = Qt.AlignmentFlag.AlignLeft if words else Qt.AlignmentFlag.AlignRight
            return side | Qt.AlignmentFlag.AlignVCenter
        if role == Role.ToolTipRole and words:
            return theme.tip(text)
        return text if role == Role.DisplayRole else None
