"""What is drawn over an image: corner text, orientation, scale bar, regions and the crosshair."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import (
    QColor,
    QFontMetrics,
    QGuiApplication,
    QPainter,
    QPainterPath,
    QPen,
    QPixmap,
)

from srengine.display.maps import Map
from srengine.imaging.orientation import sides
from srengine.io import Series
from srengine.study.measuring import decimals, describe_extent, describe_pixel
from srengine.study.previews import Box
from srengine.study.rois import Kind
from srviewer.model.annotations import Rois
from srviewer.model.state import State
from srviewer.model.view import View
from srviewer.panels.content import Picture
from srviewer.panels.pointer import outline
from srviewer.widgets import theme

MARGIN = 5
CROSSHAIR = (5, 20)  # where its arms begin and end


class Texts(NamedTuple):
    top_left: str = ""
    top_right: str = ""
    bottom_left: str = ""


class Overlay:
    def __init__(self, state: State, view: View, rois: Rois) -> None:
        self._state, self._view, self._rois = state, view, rois

    def texts(self, picture: Picture, ratio: float) -> Texts:
        """`ratio` is device pixels to a logical one. The mark on a result cannot be turned off."""
        view, shown = self._view, self._state.shown
        mark = "PROCESSED" if picture.processed and picture.layer else ""
        mark += " PREVIEW" if picture.preview else ""
        if not (shown and view.annotated.value):
            return Texts(top_right=mark)
        series, count = shown.request.series, len(shown.request.series.pixels)
        header = [series.patient if view.identified.value else "", series.name, picture.label]
        place = f"Slice {shown.request.number + 1}/{count}" if count > 1 else ""
        digits = ".0f" if view.levels.width >= 20 else ".3g"
        window = f"W {view.levels.width:{digits}}  L {view.levels.level:{digits}} {series.units}"
        size = f"{view.camera.zoom * ratio:.0%}"
        if series.spacing and picture.layer:
            size += f"  {describe_pixel(series, shown.request.number, picture.layer.pixel_size)}"
        if series.spacing_note:
            size = f"Lengths {series.spacing_note}\n{size}"
        return Texts(
            "\n".join(filter(None, [*(" ".join(text.split()) for text in header), place])),
            mark,
            f"{size}\n{window.strip() if view.levels.curve is None else 'VOI LUT'}",
        )

    def probe(self, picture: Picture) -> str:
        """The value under the cursor."""
        cursor, trial = self._view.cursor.value, self._state.trial
        if cursor is None or not (trial and picture.layer):
            return ""
        if (value := picture.layer.value_at(cursor.x(), cursor.y())) is None:
            return ""
        if picture.map == Map.SSIM:
            return f"SSIM {value:.3f}"
        sign = "" if picture.map == Map.NONE else "+"
        digits = decimals(trial.original.value_range)
        if value.dtype.kind != "f" or (value.ndim and digits == 1):
            digits = 0
        numbers = (f"{number:{sign}z.{digits}f}" for number in np.ravel(value).tolist())
        return " ".join([*numbers, trial.original.series.units]).strip()

    def scale_bar(self, width: float) -> tuple[float, float] | None:
        """A round length in mm of up to a quarter of `width`, and its length on screen."""
        series = self._state.series
        if not (series and (spacing := series.spacing_of(self._number(series)))):
            return None
        per_mm = self._view.camera.zoom / spacing[1]
        most = max(width / 4, 1) / per_mm
        power = 10.0 ** math.floor(math.log10(most))
        length = next((step * power for step in (5, 2) if step * power <= most), power)
        return length, length * per_mm

    def draw(self, painter: QPainter, area: QRectF, parts: list[tuple[Picture, QRectF]]) -> None:
        """Each picture comes with the part of `area` in which it is seen."""
        if not (series := self._state.series):
            return
        pen = _Pen(painter, area.adjusted(MARGIN, MARGIN - 2, -MARGIN, 2 - MARGIN))
        if self._view.crosshair.value and (cursor := self._view.cursor.value) is not None:
            self._draw_crosshair(pen, self._view.camera.transform().map(cursor))
        self._draw_rois(pen, series)
        texts = self.texts(parts[0][0], pen.ratio)
        pen.write(texts.top_left, 0, 0, share=0.45)
        pen.write(texts.bottom_left, 0, 1)
        if self._view.annotated.value:
            self._draw_geometry(pen, series)
        for picture, part in parts:
            if picture.preview:
                self._draw_preview(painter, picture.preview, part)
            corner = _Pen(painter, part.adjusted(MARGIN, MARGIN - 2, -MARGIN, 2 - MARGIN))
            corner.write(self.texts(picture, pen.ratio).top_right, 1, 0, theme.WORKING)
            corner.write(self.probe(picture), 1, 0, "#ffffff", shift=QPointF(0, corner.line))

    def _number(self, series: Series) -> int:
        """Of the slice that is shown."""
        shown = self._state.shown
        return shown.request.number if shown and shown.request.series is series else 0

    def _draw_preview(self, painter: QPainter, box: Box, part: QRectF) -> None:
        frame = self._view.camera.transform().mapRect(QRectF(*(QPointF(*at) for at in box)))
        painter.setPen(QPen(QColor(theme.WORKING), 1, Qt.PenStyle.DashLine))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawRect(frame.intersected(part).adjusted(0, 0, -1, -1))

    def _draw_geometry(self, pen: "_Pen", series: Series) -> None:
        if series.orientation:
            left, top = (float(flip.value) for flip in self._view.camera.flips)
            edges = ((left, 0.5), (1 - left, 0.5), (0.5, top), (0.5, 1 - top))
            for letters, (x, y) in zip(sides(series.orientation), edges, strict=True):
                pen.write(letters, x, y)
        if bar := self.scale_bar(pen.area.width()):
            pen.write(f"{bar[0]:g} mm", 1, 1, shift=QPointF(0, -7))
            end, tick = pen.area.bottomRight() - QPointF(1, 3), QPointF(0, -4)
            start = end - QPointF(bar[1], 0)
            ruler = QPainterPath()
            ruler.addPolygon([start + tick, start, end, end + tick])
            pen.stroke(ruler, theme.TEXT)

    def _draw_rois(self, pen: "_Pen", series: Series) -> None:
        painter, transform = pen.painter, self._view.camera.transform()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for number, roi in enumerate(self._rois.here):
            start, end = (transform.map(QPointF(*point)) for point in (roi.start, roi.end))
            selected = number == self._rois.number
            colour = theme.ROI if selected else theme.ACCENT
            pen.stroke(outline(roi.kind, start, end), colour)
            label = f"{number + 1}"
            if roi.kind == Kind.LINE:
                label += f":  {describe_extent(roi, series, self._number(series))}"
            for handle in (start, end) if selected else ():
                painter.fillRect(QRectF(handle - QPointF(2, 2), QSizeF(4, 4)), QColor(colour))
            lowest = max(start, end, key=QPointF.y)
            pen.write(label, 0, 0, colour, shift=lowest + QPointF(4, 2) - pen.area.topLeft())
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)

    @staticmethod
    def _draw_crosshair(pen: "_Pen", at: QPointF) -> None:
        """Open in the middle, so that it hides nothing of what it points at."""
        arms = QPainterPath()
        for way in (QPointF(1, 0), QPointF(-1, 0), QPointF(0, 1), QPointF(0, -1)):
            arms.addPolygon([at + way * far for far in CROSSHAIR])
        pen.stroke(arms, theme.ACCENT)


class _Pen:
    """Draws plain text and lines with a dark rim, to be seen on any image."""

    def __init__(self, painter: QPainter, area: QRectF) -> None:
        self.painter, self.area = painter, area
        self.ratio = painter.device().devicePixelRatioF()
        self.line = painter.fontMetrics().height()

    def stroke(self, path: QPainterPath, colour: str) -> None:
        self.painter.strokePath(path, QPen(QColor(0, 0, 0, 150), 3))
        self.painter.strokePath(path, QPen(QColor(colour), 1.2))

    def write(
        self,
        text: str,
        x: float,
        y: float,
        colour: str = theme.TEXT,
        shift: QPointF | None = None,
        share: float = 1.0,
    ) -> None:
        """`x` and `y` align it, from 0 to 1. It takes at most `share` of the width."""
        if text:
            stamp = _stamp(text, colour, max(int(self.area.width() * share), 120), self.ratio)
            room = self.area.size() - stamp.deviceIndependentSize()
            place = self.area.topLeft() + QPointF(room.width() * x, room.height() * y)
            self.painter.drawPixmap((place + (shift or QPointF())).toPoint(), stamp)


@lru_cache(maxsize=256)
def _stamp(text: str, colour: str, width: int, ratio: float) -> QPixmap:
    """All panels share it: drawing their text afresh would take much of a frame."""
    font = QGuiApplication.font()
    font.setPointSizeF(font.pointSizeF() * 0.88)
    metrics = QFontMetrics(font)
    lines = (
        metrics.elidedText(line, Qt.TextElideMode.ElideRight, width) for line in text.split("\n")
    )
    text = "\n".join(lines)
    box = QRectF(QPointF(1, 1), metrics.size(0, text))
    stamp = QPixmap((box.size() + QSizeF(3, 2)).toSize() * ratio)
    stamp.setDevicePixelRatio(ratio)
    stamp.fill(QColor(0, 0, 0, 120))  # unseen on the usual black, and needed on bone
    with QPainter(stamp) as painter:
        painter.setFont(font)
        for x, y in ((-1, 0), (1, 0), (0, -1), (0, 1), (0, 0)):
            painter.setPen(QColor("#000000" if x or y else colour))
            painter.drawText(box.translated(x, y), Qt.TextFlag.TextDontClip, text)
    return stamp
