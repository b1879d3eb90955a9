"""A look inside the method that is being tuned: its pyramid, clusters, atoms and layers."""

from collections.abc import Mapping

import pyqtgraph as pg
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QComboBox, QHBoxLayout, QVBoxLayout, QWidget

from srengine.arrays import Pixels
from srengine.display.products import exhibits
from srengine.methods import WITH_OWN
from srviewer.docks.settings import Settings
from srviewer.model.state import State
from srviewer.widgets import theme
from srviewer.widgets.theme import Label, Line


class Products(QWidget):
    def __init__(self, state: State, settings: Settings) -> None:
        super().__init__()
        self._state, self._settings = state, settings
        self._products: Mapping[str, Pixels] = {}
        self._wanted = ""
        self.title, self.note = Line(tone="title"), Label(tone="muted")
        self.note.setWordWrap(True)
        self.choice = QComboBox()
        self.choice.setAccessibleName("Product")
        self.choice.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.choice.textActivated.connect(self.choose)
        self.item = pg.ImageItem(axisOrder="row-major")
        self._box = pg.ViewBox(lockAspect=True, invertY=True, enableMenu=False, defaultPadding=0)
        self._box.addItem(self.item)
        canvas = pg.GraphicsView(background=theme.BACKGROUND)
        canvas.setCentralItem(self._box)
        column, heading = QVBoxLayout(self), QHBoxLayout()
        column.setContentsMargins(8, 4, 8, 4)
        heading.addWidget(self.title, stretch=1)
        heading.addWidget(self.choice)
        column.addLayout(heading)
        column.addWidget(canvas, stretch=1)
        column.addWidget(self.note)
        for signal in (state.result_changed, state.choices_changed, settings.tuned_changed):
            signal.connect(self._refresh)

    def choose(self, title: str) -> None:
        self._wanted = title
        self._draw()

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _refresh(self) -> None:
        if not self.isVisible():
            return
        method = self._settings.method
        result = self._state.results[method]
        self.title.setText(WITH_OWN[method].title)
        self.item.setOpacity(1.0 if result.final else 0.35)
        if result.outcome and not result.final and self._products:
            return
        products = result.outcome.products if result.outcome and result.final else {}
        if products is not self._products:
            self._products = products
            self._draw()

    def _draw(self) -> None:
        found = exhibits(self._products)
        self.choice.clear()
        self.choice.addItems(list(found))
        self.choice.setCurrentText(self._wanted)
        self.choice.setVisible(bool(found))
        if exhibit := found.get(self.choice.currentText()):
            picture, before = exhibit.draw(), self.item.image
            self.item.setImage(picture, levels=(0, 255))
            if before is None or before.shape != picture.shape:
                self._box.enableAutoRange()
        else:
            self.item.clear()
        self.note.setText(exhibit.note if exhibit else self._why_nothing())

    def _why_nothing(self) -> str:
        method = self._settings.method
        if method not in self._state.choices.methods:
            return "Tick this method to look inside it."
        if self._state.results[method].final:
            return "This run left nothing to show; a large image that is made in tiles never does."
        return "Waiting for the result…"
