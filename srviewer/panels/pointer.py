"""What the mouse and the trackpad do in any panel."""

from collections.abc import Callable
from typing import TypeAlias

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QMouseEvent, QPainterPath, QPainterPathStroker, QWheelEvent

from srengine.display.layers import Point
from srengine.imaging.colour import is_colour
from srengine.study.rois import Kind, Roi
from srviewer.model.annotations import Rois
from srviewer.model.state import State
from srviewer.model.view import View

NOTCH = 120  # of a wheel, in Qt's eighths of a degree
GRIP = 5  # how near a region the pointer must be to take hold of it

Drag: TypeAlias = Callable[[QPointF, QPointF], None]  # takes the position and the latest shift


class Pointer:
    def __init__(self, state: State, view: View, rois: Rois) -> None:
        self._state, self._view, self._rois = state, view, rois
        self._drag: Drag | None = None
        self._last = QPointF()
        self._turned = 0  # toward the next notch
        self._drew = False

    def press(self, event: QMouseEvent) -> None:
        self._last = pressed = event.position()
        camera, modifiers = self._view.camera, event.modifiers()
        if event.button() == Qt.MouseButton.RightButton:
            self._drag = lambda _, shift: camera.zoom_to(camera.zoom * 1.01 ** -shift.y(), pressed)
        elif event.button() == Qt.MouseButton.MiddleButton or (
            modifiers & Qt.KeyboardModifier.ShiftModifier
        ):
            self._drag = self._pan
        elif modifiers & Qt.KeyboardModifier.ControlModifier:
            self._drag = self._window
        elif grip := self._grip_at(pressed):
            self._rois.select(grip[0])
            self._drag = self._reshaping(self._rois.here[grip[0]], pressed, *grip[1:])
        elif kind := self._view.tool.value:
            place = self._place(pressed)
            self._drag = self._reshaping(Roi(kind, place, place), pressed, False, True, new=True)
        else:
            self._drag = self._pan if self._is_photograph() else self._window

    def move(self, event: QMouseEvent) -> None:
        shift, self._last = event.position() - self._last, event.position()
        if self._drag and event.buttons():
            self._drag(event.position(), shift)
        self._view.cursor.set(self._view.camera.place_at(event.position()))

    def release(self) -> None:
        drew, self._drag, self._drew = self._drew, None, False
        if drew:
            self._rois.drawn.emit()

    def turn(self, event: QWheelEvent) -> None:
        turn, series, camera = event.angleDelta().y(), self._state.series, self._view.camera
        zooming = event.modifiers() & Qt.KeyboardModifier.ControlModifier
        if zooming or not series or len(series.pixels) == 1:
            camera.zoom_to(camera.zoom * 1.25 ** (turn / NOTCH), event.position())
            return
        # A trackpad sends a notch in many small parts.
        self._turned = turn + (self._turned if self._turned * turn >= 0 else 0)
        notches = int(self._turned / NOTCH)
        self._turned -= notches * NOTCH
        self._state.step_slice(-notches)

    def shape_at(self, position: QPointF) -> Qt.CursorShape:
        if self._grip_at(position):
            return Qt.CursorShape.SizeAllCursor
        return Qt.CursorShape.CrossCursor if self._view.tool.value else Qt.CursorShape.ArrowCursor

    def _pan(self, position: QPointF, shift: QPointF) -> None:
        self._view.camera.pan(shift)

    def _window(self, position: QPointF, shift: QPointF) -> None:
        self._view.levels.drag(shift)

    def _is_photograph(self) -> bool:
        if not (trial := self._state.trial):
            return False
        series = trial.original.series
        return is_colour(trial.low) or (not series.modality and series.value_range is not None)

    def _place(self, position: QPointF) -> Point:
        place = self._view.camera.place_at(position)
        return place.x(), place.y()

    def _grip_at(self, position: QPointF) -> tuple[int, bool, bool] | None:
        """The number of the region there, and whether its start and its end would move."""
        transform = self._view.camera.transform()
        for number, roi in reversed(list(enumerate(self._rois.here))):
            start, end = (transform.map(QPointF(*point)) for point in (roi.start, roi.end))
            for handle in (end, start):
                if (handle - position).manhattanLength() <= 2 * GRIP:
                    return number, handle is start, handle is end
            stroker = QPainterPathStroker()
            stroker.setWidth(2 * GRIP)
            if stroker.createStroke(outline(roi.kind, start, end)).contains(position):
                return number, True, True
        return None

    def _reshaping(
        self, roi: Roi, pressed: QPointF, start: bool, end: bool, new: bool = False
    ) -> Drag:
        rois, shown, (x0, y0) = self._rois, self._state.shown, self._place(pressed)

        def drag(position: QPointF, shift: QPointF) -> None:
            x, y = self._place(position)
            moved = [
                (point[0] + x - x0, point[1] + y - y0) if moves else point
                for point, moves in ((roi.start, start), (roi.end, end))
            ]
            if self._state.shown is not shown:  # the wheel was turned meanwhile
                return
            if self._drew or not new:
                rois.replace_selected(Roi(roi.kind, *moved))
            elif (position - pressed).manhattanLength() > GRIP:  # a click draws nothing
                rois.add(Roi(roi.kind, *moved))
            else:
                return
            self._drew = True

        return drag


def outline(kind: Kind, start: QPointF, end: QPointF) -> QPainterPath:
    path = QPainterPath(start)
    if kind == Kind.LINE:
        path.lineTo(end)
    elif kind == Kind.ELLIPSE:
        path.addEllipse(QRectF(start, end))
    else:
        path.addRect(QRectF(start, end))
    return path
