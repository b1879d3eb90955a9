"""The surface on which a panel's picture is drawn, or two with a divider between them."""

import pyqtgraph as pg
from PySide6.QtCore import QEvent, QLineF, QPointF, QRectF, QSizeF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QMouseEvent,
    QNativeGestureEvent,
    QPainter,
    QPen,
    QResizeEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QGraphicsItem, QGraphicsRectItem

from srviewer.model.view import View
from srviewer.panels.content import Picture
from srviewer.panels.overlay import Overlay
from srviewer.panels.pointer import GRIP, Pointer
from srviewer.panels.shading import PictureItem
from srviewer.widgets import theme


class Canvas(pg.GraphicsView):  # type: ignore[misc]
    """The scene's units are the widget's pixels; the camera places the image in it."""

    clicked = Signal()
    double_clicked = Signal()
    pointed_at = Signal()

    def __init__(self, view: View, overlay: Overlay, pointer: Pointer) -> None:
        super().__init__(background="k")
        self.setAcceptDrops(False)  # the window takes them
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # and the grid takes the keys
        self.setViewportUpdateMode(self.ViewportUpdateMode.FullViewportUpdate)
        self.setCacheMode(self.CacheModeFlag.CacheNone)
        self._view, self._overlay, self._pointer = view, overlay, pointer
        self.item = PictureItem(view)
        self.addItem(self.item)

    def parts(self) -> list[tuple[Picture, QRectF]]:
        return [(self.item.picture, QRectF(self.rect()))]

    def drawForeground(self, painter: QPainter, exposed: QRectF) -> None:
        self._overlay.draw(painter, QRectF(self.rect()), self.parts())

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        self.lead_camera()

    def lead_camera(self) -> None:
        if self.isVisible():
            self._view.camera.set_panel(QSizeF(self.size()))

    def viewportEvent(self, event: QEvent) -> bool:
        pinch = Qt.NativeGestureType.ZoomNativeGesture
        if isinstance(event, QNativeGestureEvent) and event.gestureType() == pinch:
            camera = self._view.camera
            camera.zoom_to(camera.zoom * (1 + event.value()), event.position())
            return True
        return bool(super().viewportEvent(event))

    def wheelEvent(self, event: QWheelEvent) -> None:
        self._pointer.turn(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pointer.press(event)
        self.clicked.emit()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._pointer.move(event)
        if not event.buttons():
            self.viewport().setCursor(self._shape_at(event.position()))
            self.pointed_at.emit()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._pointer.release()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self.double_clicked.emit()
        else:
            self.mousePressEvent(event)

    def leaveEvent(self, event: QEvent) -> None:
        self._view.cursor.reset()

    def _shape_at(self, position: QPointF) -> Qt.CursorShape:
        return self._pointer.shape_at(position)


class WipeCanvas(Canvas):
    """`item` is seen left of the divider, and `right_item` right of it."""

    def __init__(self, view: View, overlay: Overlay, pointer: Pointer) -> None:
        self._cover: QGraphicsRectItem | None = None  # pyqtgraph resizes while it is being built
        super().__init__(view, overlay, pointer)
        self._wiping = False
        self._cover = QGraphicsRectItem()
        self._cover.setBrush(QColor("black"))
        self._cover.setPen(Qt.PenStyle.NoPen)
        self._cover.setFlag(QGraphicsItem.GraphicsItemFlag.ItemClipsChildrenToShape)
        self.addItem(self._cover)
        self.right_item = PictureItem(view)
        self.right_item.setParentItem(self._cover)
        view.divider.changed.connect(self._divide)

    @property
    def divider(self) -> int:
        return round(self._view.divider.value * int(self.width()))

    def parts(self) -> list[tuple[Picture, QRectF]]:
        left, right = QRectF(self.rect()), QRectF(self.rect())
        left.setRight(self.divider)
        right.setLeft(self.divider)
        return [(self.item.picture, left), (self.right_item.picture, right)]

    def drawForeground(self, painter: QPainter, exposed: QRectF) -> None:
        painter.setPen(QPen(QColor(theme.TEXT), 1))
        painter.drawLine(QLineF(self.divider, 0, self.divider, self.height()))
        painter.fillRect(QRectF(self.divider - 3, self.height() * 0.75, 7, 28), QColor(theme.TEXT))
        super().drawForeground(painter, exposed)

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        self._divide()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        left = event.button() == Qt.MouseButton.LeftButton
        self._wiping = left and self._on_divider(event.position())
        if not self._wiping:
            super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._wiping and event.buttons():
            self._view.move_divider(event.position().x() / self.width())
            self._view.cursor.reset()
        else:
            super().mouseMoveEvent(event)

    def _shape_at(self, position: QPointF) -> Qt.CursorShape:
        on_divider = self._on_divider(position)
        return Qt.CursorShape.SplitHCursor if on_divider else super()._shape_at(position)

    def _on_divider(self, position: QPointF) -> bool:
        return abs(position.x() - self.divider) <= 2 * GRIP

    def _divide(self) -> None:
        if self._cover:
            self._cover.setRect(self.parts()[1][1])
