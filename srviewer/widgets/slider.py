"""A slider over the round values of a parameter."""

from bisect import bisect
from itertools import pairwise

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QMouseEvent, QWheelEvent
from PySide6.QtWidgets import QSlider, QStyle

from srengine.parameters import Parameter

STOPS = 101
HANDLE = 10  # its width in the theme


def stops(described: Parameter, default: float) -> list[float]:
    """Logarithmic if the default would otherwise be squeezed against the lower end."""
    assert described.bounds
    low, high = described.bounds
    if default > 0 and low >= 0 and high >= 6 * default:
        values = [float(f"{v:.2g}") for v in np.geomspace(low or default / 30, high, STOPS)]
    else:
        values = np.linspace(low, high, STOPS).round(2 - round(np.log10(high - low or 1))).tolist()
    rounded = map(round, values) if described.kind is int else values
    return sorted({low, high, default, *(v for v in rounded if low <= v <= high)})


class ParameterSlider(QSlider):
    slid = Signal(float)

    def __init__(self, described: Parameter, default: float) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self.stops = stops(described, default)
        self._midpoints = [(low + high) / 2 for low, high in pairwise(self.stops)]
        self.setRange(0, len(self.stops) - 1)
        self.setPageStep(max(len(self.stops) // 10, 1))
        self.setAccessibleName(f"{described.label} slider")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.valueChanged.connect(lambda stop: self.slid.emit(self.stops[stop]))

    def show_value(self, value: float) -> None:
        if not self.isSliderDown():
            self.blockSignals(True)
            self.setValue(bisect(self._midpoints, value))
            self.blockSignals(False)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        """The handle comes to the pointer, rather than a step toward it."""
        at, span = round(event.position().x()) - HANDLE // 2, self.width() - HANDLE
        away = abs(at - span * self.value() / self.maximum()) > HANDLE / 2
        if away and event.button() == Qt.MouseButton.LeftButton:
            self.setSliderDown(True)
            self.setValue(QStyle.sliderValueFromPosition(0, self.maximum(), at, span))
        super().mousePressEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        self.setSliderDown(False)  # Qt does so only if it saw the handle pressed

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # it scrolls the form
