"""How all panels look at the image: one camera, one window/level, one cursor. No widgets."""

from collections.abc import Callable
from typing import Generic, TypeVar

from PySide6.QtCore import QObject, QPointF, QRectF, QSizeF, Signal
from PySide6.QtGui import QTransform

from srengine.arrays import Pixels
from srengine.display.maps import Map
from srengine.display.shades import Shades, curve_shades
from srengine.study.conventions import Convention
from srengine.study.rois import Kind

ZOOM_LIMITS = (0.01, 128.0)
CT_WINDOWS = {  # width and level, in HU
    "Soft Tissue": (400, 40),
    "Lung": (1500, -600),
    "Bone": (2500, 480),
    "Brain": (80, 40),
    "Liver": (150, 90),
}

Value = TypeVar("Value")


class Option(QObject, Generic[Value]):
    """A value that says when it changes."""

    changed = Signal()

    def __init__(self, value: Value) -> None:
        super().__init__()
        self.value = self._initial = value

    def set(self, value: Value) -> None:
        if value != self.value:
            self.value = value
            self.changed.emit()

    def reset(self) -> None:
        self.set(self._initial)


class Camera(QObject):
    """Maps the field, in the slice's own pixels, to a panel.

    The centre and the zoom are the whole state, so resizing cannot make the view drift.
    """

    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._field, self._panel = QSizeF(1, 1), QSizeF(1, 1)
        self._aspect = 1.0
        self._manual: tuple[QPointF, float] | None = None  # None while the field is fitted
        self.flips = Option(False), Option(False)  # left to right, and top to bottom
        for flip in self.flips:
            flip.changed.connect(self.changed)

    @property
    def centre(self) -> QPointF:
        fitted = QPointF(self._field.width() / 2, self._field.height() / 2)
        return self._manual[0] if self._manual else fitted

    @property
    def zoom(self) -> float:
        """The width of an image pixel, in the window's logical pixels."""
        if self._manual:
            return self._manual[1]
        return self.zoom_to_fit(self._panel)

    @property
    def fitted(self) -> bool:
        return self._manual is None

    @property
    def visible(self) -> QRectF | None:
        """The part of the field that a panel shows, unless that is all of it or none."""
        field = QRectF(QPointF(), self._field)
        seen = self.transform().inverted()[0].mapRect(QRectF(QPointF(), self._panel))
        part = seen.intersected(field)
        cropped = part.width() < field.width() - 1 or part.height() < field.height() - 1
        return part if cropped and min(part.width(), part.height()) >= 1 else None

    def zoom_to_fit(self, panel: QSizeF) -> float:
        height = self._field.height() * self._aspect
        return max(min(panel.width() / self._field.width(), panel.height() / height), 1e-3)

    def transform(self) -> QTransform:
        across, down = self._scales(self.zoom)
        # Whole pixels keep the image's pixels even at whole zooms.
        left = round(self._panel.width() / 2 - self.centre.x() * across)
        top = round(self._panel.height() / 2 - self.centre.y() * down)
        return QTransform(across, 0, 0, down, left, top)

    def place_at(self, position: QPointF) -> QPointF:
        """The place in the field that a position in a panel shows."""
        return self.transform().inverted()[0].map(position)

    def set_field(self, size: QSizeF, aspect: float) -> None:
        """`aspect` is a pixel's height over its width."""
        if (size, aspect) != (self._field, self._aspect):
            self._field, self._aspect = size, aspect
            self.changed.emit()

    def set_panel(self, size: QSizeF) -> None:
        if size != self._panel:
            self._panel = size
            self.changed.emit()

    def fit(self) -> None:
        self._move(None)

    def reset(self) -> None:
        self.fit()
        for flip in self.flips:
            flip.reset()

    def look_at(self, centre: QPointF, zoom: float) -> None:
        self._move((centre, zoom))

    def pan(self, shift: QPointF) -> None:
        self._move((self.centre - self._in_field(shift, self.zoom), self.zoom))

    def zoom_to(self, zoom: float, anchor: QPointF | None = None) -> None:
        """Whatever is at `anchor` in the panel stays there."""
        zoom = min(max(zoom, ZOOM_LIMITS[0]), ZOOM_LIMITS[1])
        middle = QPointF(self._panel.width() / 2, self._panel.height() / 2)
        arm = QPointF() if anchor is None else anchor - middle
        self._move((self.centre + self._in_field(arm, self.zoom) - self._in_field(arm, zoom), zoom))

    def _in_field(self, shift: QPointF, zoom: float) -> QPointF:
        across, down = self._scales(zoom)
        return QPointF(shift.x() / across, shift.y() / down)

    def _scales(self, zoom: float) -> tuple[float, float]:
        across, down = (-zoom if flip.value else zoom for flip in self.flips)
        return across, down * self._aspect

    def _move(self, manual: tuple[QPointF, float] | None) -> None:
        if manual != self._manual:
            self._manual = manual
            self.changed.emit()


class Levels(QObject):
    """The values that are shown as black and as white, or else the file's own curve."""

    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.level, self.width = 0.5, 1.0
        self.inverted = Option(False)  # by the user, against what the file asks for
        self.inverted.changed.connect(self.changed)
        self._initial, self._negative = (self.level, self.width), False
        self._curve: Shades | None = None

    @property
    def window(self) -> tuple[float, float]:
        return self.level - self.width / 2, self.level + self.width / 2

    @property
    def curve(self) -> Shades | None:
        """The file's own, until the user chooses a window."""
        return self._curve if (self.level, self.width) == self._initial else None

    @property
    def shades(self) -> Shades:
        shades = self.curve or Shades(self.window)
        return shades.negative() if self._negative != self.inverted.value else shades

    def start_from(
        self,
        window: tuple[float, float],
        negative: bool,
        curve: Callable[[Pixels], Pixels] | None = None,
    ) -> None:
        low, high = window
        self.level, self.width = self._initial = ((low + high) / 2, (high - low) or 1.0)
        self._negative = negative
        self._curve = curve_shades(curve, self.level, self.width) if curve else None
        self.inverted.reset()
        self.changed.emit()

    def reset(self) -> None:
        self.set(*self._initial)

    def drag(self, shift: QPointF) -> None:
        """Right widens and down darkens, in proportion: a narrow window moves finely."""
        width = min(max(self.width * 1.005 ** shift.x() / self._initial[1], 1e-4), 1e4)
        self.set(self.level + shift.y() * self.width / 300, width * self._initial[1])

    def set(self, level: float, width: float) -> None:
        if (level, width) != (self.level, self.width):
            self.level, self.width = level, width
            self.changed.emit()


class View:
    """All that changes how the results are shown, but not the results."""

    def __init__(self) -> None:
        self.camera, self.levels = Camera(), Levels()
        self.cursor = Option[QPointF | None](None)  # in the field
        self.tool = Option[Kind | None](None)  # what a left drag draws
        self.map = Option(Map.NONE)
        self.convention = Option(Convention.PAPERS)
        self.sources = {"original": Option(True), "low": Option(True)}  # whether each is shown
        self.maximised = Option[str | None](None)
        self.wiping = Option(False)
        self.divider = Option(0.5)  # of the wipe, as a share of its width
        self.peeking = Option(False)  # every panel shows the reference
        self.annotated = Option(True)
        self.crosshair = Option(True)
        self.identified = Option(False)  # the patient is named

    def move_divider(self, share: float) -> None:
        self.divider.set(min(max(share, 0.01), 0.99))

    def reset(self) -> None:
        self.camera.reset()
        self.levels.reset()
        for option in (self.levels.inverted, self.map, self.maximised, self.wiping, self.peeking):
            option.reset()
