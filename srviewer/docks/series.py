"""The list of what is open, with a thumbnail of each series."""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np
from PySide6.QtCore import QSize, QSizeF, Qt, Signal
from PySide6.QtGui import QIcon, QImage, QPainter, QPixmap
from PySide6.QtWidgets import QListWidget, QListWidgetItem

from srengine.errors import InputError
from srengine.imaging.colour import is_colour, without_alpha
from srengine.io import Series
from srengine.study.trial import Original
from srviewer.model.slices import from_the_middle
from srviewer.model.state import State
from srviewer.model.worker import Job, Worker
from srviewer.widgets.theme import tip

THUMBNAIL = 44
ROW = THUMBNAIL + 6
MOST_ROWS = 3  # at first; the list can be dragged taller


class SeriesList(QListWidget):
    wants_height = Signal(int)

    def __init__(self, state: State) -> None:
        super().__init__()
        self._state = state
        self.worker = Worker(self)
        self.setAccessibleName("Series")
        self.setIconSize(QSize(THUMBNAIL, THUMBNAIL))
        self.setMinimumHeight(ROW)
        self.setVerticalScrollMode(self.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.currentRowChanged.connect(self._choose)
        state.study_changed.connect(self._fill)
        state.trial_changed.connect(self._follow)

    def step(self, rows: int) -> None:
        if self.count():
            self.setCurrentRow((self.currentRow() + rows) % self.count())

    def _choose(self, row: int) -> None:
        if row >= 0:
            self._state.set_series(self._state.study.series[row])

    def _fill(self) -> None:
        study, blank = self._state.study.series, QPixmap(THUMBNAIL, THUMBNAIL)
        blank.fill(Qt.GlobalColor.black)
        self.blockSignals(True)
        self.clear()
        for series in study:
            count, rows, columns = series.pixels.shape[:3]
            facts = (series.modality, f"{columns} × {rows}", f"{count} slices" if count > 1 else "")
            name = " ".join(series.name.split())
            item = QListWidgetItem(_icon(blank), f"{name}\n{'  ·  '.join(filter(None, facts))}")
            item.setSizeHint(QSize(0, ROW))
            item.setToolTip(tip(name))
            self.addItem(item)
        self.blockSignals(False)
        self._follow()
        rows = min(max(round(self.height() / ROW), MOST_ROWS), len(study))
        self.wants_height.emit(rows * ROW + 2 * self.frameWidth())

        def work() -> Iterator[tuple[int, QImage]]:
            for row, series in enumerate(study):
                if image := _thumbnail(series):
                    yield row, image

        def show(done: tuple[int, QImage]) -> None:
            self.item(done[0]).setIcon(_icon(QPixmap.fromImage(done[1])))

        self.worker.submit("thumbnails", Job(work, show, self._state.failed.emit))

    def _follow(self) -> None:
        study, series = self._state.study.series, self._state.series
        if series in study and len(study) == self.count():
            self.blockSignals(True)
            self.setCurrentRow(study.index(series))
            self.blockSignals(False)


def _icon(picture: QPixmap) -> QIcon:
    icon = QIcon(picture)
    icon.addPixmap(picture, QIcon.Mode.Selected)  # or Qt would tint it
    return icon


def _thumbnail(series: Series) -> QImage | None:
    for number in from_the_middle(series):
        with suppress(InputError):
            return _shrink(Original(series, number))
    return None


def _shrink(original: Original) -> QImage:
    series, side = original.series, 3 * THUMBNAIL  # enough for a dense screen
    step = max(max(original.image.shape) // (3 * side), 1)
    image = without_alpha(original.image)[::step, ::step]
    window = series.window or original.value_range
    greys = np.interp(image, window, (255, 0) if series.inverted else (0, 255)).astype(np.uint8)
    form = QImage.Format.Format_RGB888 if is_colour(image) else QImage.Format.Format_Grayscale8
    whole = QImage(greys.data, greys.shape[1], greys.shape[0], greys.strides[0], form)
    down, across = series.geometry.pixel_shape
    size = QSizeF(whole.width() * across, whole.height() * down)
    size = size.scaled(side, side, Qt.AspectRatioMode.KeepAspectRatio)
    square = QImage(side, side, QImage.Format.Format_RGB32)
    square.fill(Qt.GlobalColor.black)
    small = whole.scaled(size.toSize(), mode=Qt.TransformationMode.SmoothTransformation)
    with QPainter(square) as painter:
        painter.drawImage((side - small.width()) // 2, (side - small.height()) // 2, small)
    return square
